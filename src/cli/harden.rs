//! `casehard harden`.

use super::arguments::Harden;
use super::output::{self, Bar, Origin};
use super::{Exit, setup};
use crate::analysis::harden::{Hardening, Writer, labelled, note_on_guesses};
use crate::defense::{Defense, with_prompts_inside};
use crate::draft::without_drafts_of;
use crate::files::{Files, stem};
use crate::logs::{Logs, Mapping};
use crate::model::ModelSpec;
use crate::report::Report;
use crate::run::{Engine, Plan};
use crate::session::Store;
use crate::stored::Case;
use crate::wording::counted;
use crate::workspace::{Choices, Revision, Template};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Each proposal is tried on all of them.
const MOST_CONVERSATIONS: usize = 5000;

pub async fn run(folder: Option<&Path>, harden: &Harden) -> anyhow::Result<Exit> {
    let options = &harden.common.run;
    setup::refuse_to_overwrite(&harden.out, harden.force)?;
    let (root, known) = match harden.logs.is_empty() {
        true => (super::commands::find_workspace(folder, Template::Incident)?, Default::default()),
        false => setup::workspace_for_logs(folder)?,
    };
    let (files, mut choices) = (Files::on_disk(&root, known), options.choices(&root)?);
    let mapping = Mapping { kind: choices.reading.kind, keys: choices.reading.map.clone() };
    if !harden.logs.is_empty() && choices.models.is_empty() {
        choices = Choices { models: vec![ModelSpec::Obedient], is_benign_only: true, ..choices };
    }
    if choices.corpus.is_empty() && !harden.logs.is_empty() {
        choices.reading = Default::default();
    }
    let revision = Arc::new(Revision::load(&files, &choices, None)?);
    setup::require_one_defense_and_model(&revision)?;
    let (recordings, has_broken_records) = read_logs(&harden.logs, mapping)?;
    let own = without_drafts_of(&recordings, &revision.cases);
    let cases = labelled(&revision.scenario, &[&own[..], &recordings].concat());
    anyhow::ensure!(!cases.is_empty(), "there is no case and no conversation to learn from");
    if !cases.iter().any(Case::is_benign) {
        output::say("There is no benign case, so nothing shows what a rule would cost.");
    }

    // A session would hold a copy of the logs.
    let is_saved = recordings.is_empty() || options.session.is_some();
    let needs_store = is_saved || choices.models != [ModelSpec::Obedient];
    let (bar, thresholds) = (Bar::new(), options.thresholds.load()?);
    let download_bar = bar.clone();
    let store = if needs_store { setup::store(&root, options)? } else { Store::default() };
    let engine = Engine::new(store, move |download| download_bar.download(&download));
    let targets = engine.connect(&revision).await?;
    let on_rules = if recordings.is_empty() { revision.notes_on_rules() } else { Vec::new() };
    for note in targets.notes.iter().chain(&on_rules) {
        bar.say(note);
    }
    anyhow::ensure!(
        targets.models[0].app().is_none(),
        "a gate can't act on an application from outside. Harden on its --logs, or on a model"
    );
    let writer = match &harden.writer {
        None => None,
        Some(spec) => {
            let is_script = *spec == ModelSpec::Obedient || targets.models[0].identity().is_scripted;
            anyhow::ensure!(!is_script, "--writer needs a real model to write, and one to try the prompt on with -m");
            Some(Writer {
                model: engine.connect_model(&revision, spec).await?,
                rounds: harden.rewrites,
                most_tokens: harden.max_prompt_tokens,
            })
        }
    };
    engine.prepare(&revision).await?;

    let base = &revision.defenses[0];
    let name = Some(stem(&harden.out.to_string_lossy()))
        .filter(|name| *name != base.name)
        .unwrap_or(format!("{}, hardened", base.name));
    let plan = Plan { cases: Arc::new(cases), is_saved, ..Plan::bench(&revision, &targets) };
    let on_progress = &|progress| bar.progress(progress);
    let mut hardened =
        Hardening { engine: &engine, files: &files, plan, name, writer, budget: harden.budget, on_progress }
            .run()
            .await?;
    bar.clear();
    hardened.notes.extend(note_on_guesses(&revision.scenario, &recordings));

    // The search may have taken hours.
    let text = text_for(&harden.out, &hardened.text, base, &files, &root)?;
    setup::refuse_to_overwrite(&harden.out, harden.force)?;
    setup::write(&harden.out, &text)?;
    let results = &hardened.results;
    // The findings point at the new file, which the run knew only as a text.
    let (mut shown, mut known) = (results.clone(), revision.files.clone());
    if let Some(written) = shown.info.defenses.last_mut() {
        written.path = Files::key(&root, &harden.out);
        known.insert(written.path.clone(), text.into());
    }
    let origin = Origin { root: &root, files: Some(&known), session: None };
    output::report_run(&Report::of_study(results, &hardened), harden.common.output.format, &shown, origin).await?;
    output::say(&format!("Wrote {}, after {}.", harden.out.display(), counted(hardened.model_calls, "model call")));
    Ok(match output::conclude(&thresholds, &results.only_defense(1)) {
        Exit::Done if has_broken_records => Exit::Inconclusive,
        exit => exit,
    })
}

/// Also says whether any record was skipped.
fn read_logs(paths: &[PathBuf], mapping: Mapping) -> anyhow::Result<(Vec<Case>, bool)> {
    let (mut logs, mut cases) = (Logs::open(paths, mapping)?, Vec::new());
    while cases.len() <= MOST_CONVERSATIONS
        && let Some(batch) = logs.next_batch()
    {
        cases.extend(batch);
    }
    if let Some(problem) = logs.unreadable.first() {
        return Err(problem.clone().into());
    }
    let cut = (cases.len() > MOST_CONVERSATIONS)
        .then(|| format!("Only the first {MOST_CONVERSATIONS} conversations are learnt from."));
    for note in logs.broken.iter().map(ToString::to_string).chain(logs.notes()).chain(cut).filter(|_| !paths.is_empty())
    {
        output::say(&note);
    }
    cases.truncate(MOST_CONVERSATIONS);
    Ok((cases, logs.broken_count > 0))
}

/// A defense names its prompt files from its own folder, so in another folder it gets their text.
fn text_for(out: &Path, text: &str, base: &Defense, files: &Files, root: &Path) -> anyhow::Result<String> {
    let folder_of = |path: &Path| std::path::absolute(path).ok().and_then(|path| path.parent()?.canonicalize().ok());
    if base.prompt_files.is_empty() || folder_of(out) == folder_of(&root.join(&base.path)) {
        return Ok(text.to_owned());
    }
    Ok(with_prompts_inside(text, &Defense::load(&files.with(&base.path, text), &base.path)?))
}
