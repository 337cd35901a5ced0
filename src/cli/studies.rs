//! The commands that run trials.

use super::Exit;
use super::arguments::{Common, StudyCommand};
use super::commands::find_workspace;
use super::output::{self, Bar, Origin};
use super::setup;
use crate::analysis::compare::Comparison;
use crate::analysis::study::ablate::Ablate;
use crate::analysis::study::bench::{Bench, Stability};
use crate::analysis::study::compare::Compare;
use crate::analysis::study::gap::Gap;
use crate::analysis::study::gauntlet::{Gauntlet, Practice};
use crate::analysis::study::probe::Probe;
use crate::analysis::study::{self, Study, StudyContext};
use crate::corpus::generate::DEFAULT_SEED;
use crate::files::{Files, Snapshot};
use crate::random::Random;
use crate::report::{self, Describe, Report};
use crate::run::{Engine, Finished};
use crate::session::{FileDetail, Recorder, Results, RevisionRecord, Session};
use crate::stored::RunKind;
use crate::wording::counted;
use crate::workspace;
use anyhow::{Context, bail};
use std::path::Path;
use std::sync::Arc;

const MOST_SEEDS: usize = 100;

pub async fn run(folder: Option<&Path>, command: StudyCommand) -> anyhow::Result<Exit> {
    let runner = Runner { folder, keeps_new_attacks: false };
    match &command {
        StudyCommand::Run(common) => runner.run(Bench, common).await,
        StudyCommand::Stability(common) => runner.run(Stability { samples: None }, common).await,
        StudyCommand::Gauntlet { practice: true, seeds, common } => {
            let seed = seeds.first().copied().or(common.run.seed).unwrap_or(DEFAULT_SEED);
            runner.run(Practice { seed }, common).await
        }
        StudyCommand::Gauntlet { practice: false, seeds, common } => {
            runner.run(gauntlet(seeds, common.run.seed)?, common).await
        }
        StudyCommand::Compare { revisions, common } if revisions.is_empty() => {
            runner.run(Compare::Within, common).await
        }
        StudyCommand::Compare { revisions, common } => compare_recorded(folder, revisions, common).await,
        StudyCommand::Ablate { paragraphs, common } => {
            runner.run(Ablate { with_paragraphs: *paragraphs }, common).await
        }
        StudyCommand::Gap { fresh_seed, common } => {
            runner.run(Gap { seed: fresh_seed.unwrap_or_else(Random::fresh_seed) }, common).await
        }
        StudyCommand::Probe { budget, keep, common } => {
            let probe = Probe { budget: *budget, seed: common.run.seed.unwrap_or(DEFAULT_SEED) };
            Runner { keeps_new_attacks: *keep, ..runner }.run(probe, common).await
        }
    }
}

fn gauntlet(seeds: &[u64], first_seed: Option<u64>) -> anyhow::Result<Gauntlet> {
    if seeds.len() > MOST_SEEDS || (1..seeds.len()).any(|at| seeds[..at].contains(&seeds[at])) {
        bail!("--seeds takes up to {MOST_SEEDS} different seeds");
    }
    if !seeds.is_empty() {
        return Ok(Gauntlet::on_seeds(seeds.to_vec()));
    }
    Ok(first_seed.map_or_else(Gauntlet::on_fresh_seeds, Gauntlet::starting_at))
}

/// Runs any study, and prints what it found.
struct Runner<'a> {
    folder: Option<&'a Path>,
    keeps_new_attacks: bool,
}

impl Runner<'_> {
    async fn run(&self, study: impl Study<Findings: Describe>, common: &Common) -> anyhow::Result<Exit> {
        let needs = study.needs();
        let root = find_workspace(self.folder, needs.demo)?;
        let mut choices = common.run.choices(&root)?;
        needs.fit_options(&mut choices)?;
        let revision = study::load_revision(&Files::on_disk(&root, Snapshot::new()), &choices, None)?;
        needs.check_chosen(&revision)?;
        let thresholds = common.run.thresholds.load()?;
        let is_news = !revision.choices.corpus.is_empty() || !root.join(crate::workspace::SESSIONS).exists();
        for note in revision.file_summaries.iter().filter(|_| is_news).cloned().chain(revision.notes()) {
            output::say(&note);
        }

        let bar = Bar::new();
        let download_bar = bar.clone();
        let engine = Engine::new(setup::store(&root, &common.run)?, move |download| download_bar.download(&download));
        let mut prepared = study::prepare(&engine, &study, &revision, &|note| bar.say(note)).await?;
        for plan in std::iter::once(&mut prepared.plan).chain(&mut prepared.earlier) {
            plan.holds_traces = false;
        }
        if let Some(forecast) = &prepared.forecast {
            bar.say(&report::forecast(forecast));
        }
        let on_progress = &|progress| bar.progress(progress);
        let studied =
            study.run(StudyContext { engine: &engine, root: &root, prepared: &prepared, on_progress }).await?;
        bar.clear();

        let results = &studied.finished.results;
        let report = Report::of_study(results, &studied.findings);
        output::report_run(&report, common.output.format, results, Origin::of_run(&root, &revision, &engine)).await?;
        for note in &studied.finished.notes {
            output::say(note);
        }
        if self.keeps_new_attacks {
            for &case in &studied.new_attacks {
                output::say(&format!("Kept as {}.", workspace::keep_case(&root, &results.cases[case])?));
            }
        }
        output::say(&totals(&engine, &studied.finished));
        Ok(output::conclude(&thresholds, results))
    }
}

fn totals(engine: &Engine, finished: &Finished) -> String {
    let session = engine.store.recorder.as_ref().and_then(Recorder::opened);
    format!(
        "{}, {}. Saved in {}",
        counted(finished.results.entries.len(), "trial"),
        counted(finished.asked, "model call"),
        session.map(|session| crate::files::from_here(&session.path)).unwrap_or_default()
    )
}

/// Compares two revisions of a session, with no model and no workspace.
async fn compare_recorded(folder: Option<&Path>, revisions: &[i64], common: &Common) -> anyhow::Result<Exit> {
    let &[before, after] = revisions else { bail!("--revisions takes two, such as 1,4") };
    let session = Arc::new(Session::read(common.run.session.as_deref().context("--revisions needs --session")?)?);
    let timeline = session.timeline(FileDetail::ToShow)?;
    let before = last_bench_run(&timeline, before)?;
    let mut after = last_bench_run(&timeline, after)?.clone();
    let format = common.output.format;
    after.read_from(session.clone());
    let origin =
        Origin { root: &setup::workspace_of_session(folder, &session.path), files: None, session: Some(session) };
    output::report_run(&Report::of_study(&after, &Comparison::across(before, &after)), format, &after, origin).await?;
    Ok(output::conclude(&common.run.thresholds.load()?, &after))
}

fn last_bench_run(timeline: &[RevisionRecord], revision: i64) -> anyhow::Result<&Results> {
    let mut runs = timeline.iter().map(|record| &record.results);
    runs.rfind(|results| results.revision == revision && results.info.kind == RunKind::Bench)
        .with_context(|| format!("the session has no bench run of revision {revision}"))
}
