//! `casehard audit`.

use super::Exit;
use super::arguments::{Audit, defense_paths};
use super::output::{self, Bar, Origin};
use crate::corpus::import::Reading;
use crate::files::{Files, from_here};
use crate::logs::{Logs, Mapping};
use crate::report::{self, Format, Report};
use crate::run::{Audited, Engine, Plan, Targets};
use crate::session::{EXTENSION, Recorder, Session, Store, Write};
use crate::stored::RunKind;
use crate::wording::counted;
use crate::workspace::{Choices, LOGS, Revision};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub async fn run(folder: Option<&Path>, audit: &Audit) -> anyhow::Result<Exit> {
    let (root, known) = super::setup::workspace_for_logs(folder)?;
    let paths = if audit.paths.is_empty() { vec![root.join(LOGS)] } else { audit.paths.clone() };
    anyhow::ensure!(
        !audit.paths.is_empty() || paths[0].is_dir(),
        "name the logs to audit, or put them in {LOGS}/ of a workspace"
    );
    let files = Files::on_disk(&root, known);
    let mapping = audit.logs.mapping();
    let choices = Choices {
        defenses: defense_paths(&root, &audit.defenses)?,
        logs: Some(audit.paths.iter().map(|path| Files::key(&root, path)).collect()),
        reading: Reading { kind: mapping.kind, map: mapping.keys.clone() },
        limit: audit.limit,
        ..Choices::default()
    };
    let mut revision = Revision::without_cases(&files, &choices)?;
    revision.load_defenses(&files)?;
    let (mut logs, thresholds) = (open(paths, mapping)?, audit.thresholds.load()?);

    let (bar, mut store) = (Bar::new(), Store::default());
    store.recorder = audit.session.as_deref().map(Recorder::named).transpose()?;
    let download_bar = bar.clone();
    let engine = Engine::new(store, move |download| download_bar.download(&download));
    engine.prepare(&revision).await?;
    let plan = Plan::bench(&Arc::new(revision), &Targets::default());

    let (format, mut printed, mut batches) = (audit.output.format, Ok(Exit::Done), 0);
    let audited = engine
        .audit(&plan, &mut logs, |batch| {
            bar.count("conversations", batch.cases.len());
            if let Some(rows) = report::rows(format, batch, batches == 0).filter(|_| !batch.cases.is_empty()) {
                (printed, batches) = (bar.suspend(|| output::print_pieces(rows)), batches + 1);
            }
            printed.is_ok()
        })
        .await?;
    bar.clear();
    printed?;

    let skipped = (logs.broken_count > 0)
        .then(|| format!("{} couldn't be read, and may hide anything.", counted(logs.broken_count, "record")));
    let undescribed = plan.revision.note_on_undescribed(&audited.tools_used);
    if let Some(note) = undescribed.as_ref().filter(|_| format != Format::Table) {
        output::say(note);
    }
    if !audited.results.cases.is_empty() && !matches!(format, Format::Jsonl | Format::Csv) {
        let mut report = Report::of(&audited.results);
        report.json["calls"] = audited.calls.into();
        report.json["broken_records"] = logs.broken_count.into();
        for sentence in skipped.iter().chain(&undescribed) {
            report.document.text(sentence);
        }
        output::report_run(&report, format, &audited.results, Origin::of_run(&root, &plan.revision, &engine)).await?;
    }
    for note in logs.broken.iter().map(ToString::to_string).chain(logs.notes()) {
        output::say(&note);
    }
    for problem in &logs.unreadable {
        output::say(&format!("error: {problem}"));
    }
    if audited.results.cases.is_empty() {
        anyhow::ensure!(!logs.unreadable.is_empty(), "there is no conversation to audit");
        return Ok(Exit::BadInput);
    }
    finish(&engine, &plan, &audited, skipped.as_deref()).await?;
    Ok(match output::conclude(&thresholds, &audited.results) {
        _ if !logs.unreadable.is_empty() => Exit::BadInput,
        Exit::Done if skipped.is_some() => Exit::Inconclusive,
        exit => exit,
    })
}

/// A session among the paths gives the traffic that `serve` recorded in it.
fn open(paths: Vec<PathBuf>, mapping: Mapping) -> anyhow::Result<Logs> {
    let (sessions, files): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| path.is_file() && path.extension().is_some_and(|end| end == EXTENSION));
    let mut logs = Logs::open(&files, mapping)?;
    for path in sessions {
        let session = Session::read(&path)?;
        let traffic: Vec<_> = session.runs()?.into_iter().filter(|(_, kind)| *kind == RunKind::Traffic).collect();
        anyhow::ensure!(!traffic.is_empty(), "{} holds no traffic. `serve --session` records some", path.display());
        for (run, _) in traffic {
            logs.add_traffic(&session.results(run, None)?.cases);
        }
    }
    Ok(logs)
}

/// Says what the user should know of the rules and of the whole.
async fn finish(engine: &Engine, plan: &Plan, audited: &Audited, skipped: Option<&str>) -> anyhow::Result<()> {
    for note in plan
        .revision
        .notes_on_logs(&audited.tools_used)
        .into_iter()
        .chain(plan.keys_that_cannot_act().iter().map(report::words::blind_spot))
    {
        output::say(&note);
    }
    let (conversations, calls) = (counted(audited.results.cases.len(), "conversation"), counted(audited.calls, "call"));
    let mut totals = format!("{conversations} with {calls}. {}", skipped.unwrap_or_default());
    if let Some(recorder) = &engine.store.recorder {
        if let Some(text) = skipped.map(str::to_owned) {
            recorder.record(Write::Note { run: audited.results.run, slot: None, text, outcome: None })?;
        }
        recorder.flush().await?;
        totals = format!("{} Saved in {}", totals.trim_end(), from_here(&recorder.session()?.path));
    }
    output::say(totals.trim_end());
    Ok(())
}
