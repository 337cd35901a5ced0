//! Reading sessions and writing reports, off the interface's thread.

use super::services::Services;
use super::session_list;
use crate::analysis::leaderboard;
use crate::corpus::to_json_lines;
use crate::files::Snapshot;
use crate::model::ModelSpec;
use crate::problem::Problem;
use crate::report::{self, Assessed, Format, Report};
use crate::session::{self, FileDetail, Note, Recorder, Session, Store, Write};
use crate::tables::Table;
use crate::tui::effect::{Export, RecordedRun, SessionEffect};
use crate::tui::event::{Event, SessionContents, SessionEvent, TaskEvent};
use crate::wording::counted;
use crate::workspace::{self, SESSIONS};
use std::path::Path;
use std::sync::Arc;

pub(super) async fn perform(services: Services, effect: SessionEffect) {
    if let Some(recorder) = &services.engine().store.recorder
        && let Err(problem) = write_through(recorder, &effect).await
    {
        services.events.fail(problem);
    }
    tokio::task::spawn_blocking(move || match answer(&services, effect) {
        Ok(Some(event)) => services.events.send(event),
        Ok(None) => {}
        Err(problem) => services.events.fail(problem),
    });
}

/// What is about to be read may still be on its way to the file.
async fn write_through(recorder: &Recorder, effect: &SessionEffect) -> Result<(), Problem> {
    if let SessionEffect::RecordNote(note) = effect {
        let Note { run, slot, text, outcome } = note.clone();
        recorder.record(Write::Note { run, slot, text, outcome })?;
    }
    recorder.flush().await
}

/// `None` where there is nothing to tell.
fn answer(services: &Services, effect: SessionEffect) -> Result<Option<Event>, Problem> {
    let event = match effect {
        SessionEffect::List => Event::Session(SessionEvent::Listed(session_list::rows(&services.root))),
        SessionEffect::ReadLeaderboards => {
            Event::Session(SessionEvent::Leaderboards(report::leaderboards(&leaderboard::boards(&services.root)?)))
        }
        SessionEffect::ReadTimeline => {
            let Some(session) = services.engine().store.recorder.as_ref().and_then(Recorder::opened) else {
                return Ok(None);
            };
            Event::Session(SessionEvent::TimelineRead(contents(session, FileDetail::Whole)?))
        }
        SessionEffect::Continue(path) => continue_session(services, &path)?,
        SessionEffect::Replay(path) => replay(&path)?,
        SessionEffect::ReplayExample(name) => {
            replay(&session::example(&name, &workspace::demo_folder().unwrap_or_else(std::env::temp_dir))?)?
        }
        SessionEffect::ReadTrial { session, run, slot } => {
            let Some(trial) = session.trial(run, slot)? else { return Ok(None) };
            Event::Session(SessionEvent::TrialRead { session: session.path.clone(), run, slot, trial })
        }
        SessionEffect::ReadRequest { session, key } => {
            let Some(body) = session.request(&key)? else { return Ok(None) };
            Event::Session(SessionEvent::RequestRead { key, body })
        }
        SessionEffect::Search { ticket, session, run, text } => {
            Event::Task(ticket, TaskEvent::Found(session.search(run, &text)?))
        }
        SessionEffect::RecordNote(_) => return Ok(None),
        SessionEffect::Fork { folder, run, in_use } => fork(&folder, &run, &services.root, &in_use)?,
        SessionEffect::Delete(paths) => {
            let deleted = session_list::delete(&paths);
            services.events.send(Event::Session(SessionEvent::Listed(session_list::rows(&services.root))));
            deleted.map(|()| {
                Event::Done(format!("Deleted {}. The stored replies are kept.", counted(paths.len(), "session")))
            })?
        }
        SessionEffect::Export(export) => write_report(*export, &services.root)?,
        SessionEffect::SaveText { path, text } => write_new(&path, [text])?,
    };
    Ok(Some(event))
}

/// A session that goes on needs its files whole, since they are compared with the workspace's.
pub(super) fn contents(session: Arc<Session>, detail: FileDetail) -> Result<SessionContents, Problem> {
    Ok(SessionContents { records: session.timeline(detail)?, notes: session.notes()?, session })
}

/// A run's files as they may be written under `root`.
pub(super) fn portable_files(run: &RecordedRun, root: &Path) -> Result<Snapshot, Problem> {
    let defenses: Vec<&str> = run.results.info.defenses.iter().map(|defense| defense.path.as_str()).collect();
    workspace::portable(&run.session.files(run.results.revision)?, &defenses, root)
}

fn continue_session(services: &Services, path: &Path) -> Result<Event, Problem> {
    let recorder = Recorder::named(path)?;
    let contents = contents(recorder.session()?, FileDetail::Whole)?;
    services.use_store(Store::new(recorder, &services.root.join(SESSIONS), services.no_cache));
    Ok(Event::Session(SessionEvent::Continued(contents)))
}

fn replay(path: &Path) -> Result<Event, Problem> {
    Ok(Event::Session(SessionEvent::ReplayOpened(contents(Arc::new(Session::read(path)?), FileDetail::ToShow)?)))
}

fn fork(folder: &Path, run: &RecordedRun, root: &Path, in_use: &[ModelSpec]) -> Result<Event, Problem> {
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

fn write_report(export: Export, root: &Path) -> Result<Event, Problem> {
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
    let saved = write_new(&path, report.render(format, trials, assessed.as_ref()))?;
    results.check_read().map(|()| saved)
}

fn write_new(path: &Path, pieces: impl IntoIterator<Item = String>) -> Result<Event, Problem> {
    let name = std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).display().to_string();
    let written = std::fs::File::create_new(path).and_then(|file| report::write(pieces, file));
    written.map_err(|error| Problem::new(&name, format!("can't be written: {error}. Choose another name")))?;
    Ok(Event::Done(format!("Saved {name}")))
}
