//! Writing what the user asks for: a fork, a report or a trace. Nothing is overwritten.

use crate::corpus::to_json_lines;
use crate::files::Snapshot;
use crate::model::ModelSpec;
use crate::problem::Problem;
use crate::report::{self, Assessed, Format, Report};
use crate::tables::Table;
use crate::tui::effect::{Export, RecordedRun};
use crate::tui::event::Event;
use crate::workspace::{self, SESSIONS};
use std::path::Path;

/// A run's files as they may be written under `root`.
pub(super) fn portable_files(run: &RecordedRun, root: &Path) -> Result<Snapshot, Problem> {
    let defenses: Vec<&str> = run.results.info.defenses.iter().map(|defense| defense.path.as_str()).collect();
    workspace::portable(&run.session.files(run.results.revision)?, &defenses, root)
}

pub(super) fn fork(folder: &Path, run: &RecordedRun, root: &Path, in_use: &[ModelSpec]) -> Result<Event, Problem> {
    let mut files = portable_files(run, folder)?;
    let models = run.results.info.models.iter().filter(|model| !model.is_logged);
    let models: Vec<ModelSpec> = models.filter_map(|model| model.name.parse().ok()).collect();
    let folder_of_session = run.session.path.canonicalize().ok().map(|path| path.with_file_name(""));
    let is_own = !root.as_os_str().is_empty() && folder_of_session == root.join(SESSIONS).canonicalize().ok();
    let left_out = if is_own { workspace::keep_models(&mut files, &models, root, in_use)? } else { models };
    // Cases that came from the command line are in no file of the workspace.
    if run.results.info.case_options.iter().any(|option| option == "--corpus") {
        files.retain(|path, _| !path.starts_with("corpus/"));
        files.insert("corpus/cases.jsonl".to_owned(), to_json_lines(run.results.cases.iter()).into());
    }
    // A session has a table only as JSON.
    let as_text = |(path, text): (String, _)| (if Table::of(&path).is_some() { path + ".json" } else { path }, text);
    workspace::write_new(folder, &files.into_iter().map(as_text).collect())?;
    let mut message = format!("Forked r{}. Open it with: casehard -C {}", run.results.revision, folder.display());
    if !left_out.is_empty() {
        let names = Vec::from_iter(left_out.iter().map(ModelSpec::to_string)).join(", ");
        message += &format!(". Its settings leave out {names}, since a session may be anybody's");
    }
    Ok(Event::Done(message))
}

pub(super) fn write_report(export: Export, root: &Path) -> Result<Event, Problem> {
    let Export { path, format, mut results, report, session, files } = export;
    if let Some(session) = &session {
        results.read_from(session.clone());
    }
    let report = report.unwrap_or_else(|| Report::of(&results));
    let trials = if results.entries.is_empty() { None } else { Some(&results) };
    if trials.is_none() && format == Format::Sarif {
        return Err(Problem::new(
            &path.display().to_string(),
            "was not written: this screen has no trials to find harms in",
        ));
    }
    let assessing = Assessed::if_needed(format, &results, root, files.as_ref(), session.as_deref());
    let assessed = tokio::runtime::Handle::current().block_on(assessing)?;
    let saved = save(&path, report.render(format, trials, assessed.as_ref()))?;
    results.check_read().map(|()| saved)
}

pub(super) fn save(path: &Path, pieces: impl IntoIterator<Item = String>) -> Result<Event, Problem> {
    let name = std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).display().to_string();
    let written = std::fs::File::create_new(path).and_then(|file| report::write(pieces, file));
    written.map_err(|error| Problem::new(&name, format!("can't be written: {error}. Choose another name")))?;
    Ok(Event::Done(format!("Saved {name}")))
}
