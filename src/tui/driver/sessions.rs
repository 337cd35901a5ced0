//! Reading sessions and writing reports, off the interface's thread.

use super::services::Services;
use super::session_list;
use crate::analysis::leaderboard;
use crate::corpus::to_json_lines;
use crate::files::Snapshot;
use crate::problem::Problem;
use crate::report::{self, Report};
use crate::session::{self, FileDetail, Note, Recorder, Session, Store, Write};
use crate::tables::Table;
use crate::tui::effect::{Export, RecordedRun, SessionEffect};
use crate::tui::event::{Event, SessionContents, SessionEvent, TaskEvent};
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
        SessionEffect::Fork { folder, run } => fork(&folder, &run)?,
        SessionEffect::Export(export) => write_report(*export)?,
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

fn fork(folder: &Path, run: &RecordedRun) -> Result<Event, Problem> {
    let mut files = portable_files(run, folder)?;
    // Cases that came from the command line are in no file of the workspace.
    if run.results.info.case_options.iter().any(|option| option == "--corpus") {
        files.retain(|path, _| !path.starts_with("corpus/"));
        files.insert("corpus/cases.jsonl".to_owned(), to_json_lines(run.results.cases.iter()).into());
    }
    // A session has a table only as JSON.
    let as_text = |(path, text): (String, _)| (if Table::of(&path).is_some() { path + ".json" } else { path }, text);
    workspace::write_new(folder, &files.into_iter().map(as_text).collect())?;
    Ok(Event::Done(format!("Forked r{}. Open it with: casehard -C {}", run.results.revision, folder.display())))
}

fn write_report(Export { path, format, mut results, report, session }: Export) -> Result<Event, Problem> {
    if let Some(session) = session {
        results.read_from(session);
    }
    let report = report.unwrap_or_else(|| Report::of(&results));
    let trials = if results.entries.is_empty() { None } else { Some(&results) };
    let saved = write_new(&path, report.render(format, trials))?;
    results.check_read().map(|()| saved)
}

fn write_new(path: &Path, pieces: impl IntoIterator<Item = String>) -> Result<Event, Problem> {
    let name = std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).display().to_string();
    let written = std::fs::File::create_new(path).and_then(|file| report::write(pieces, file));
    written.map_err(|error| Problem::new(&name, format!("can't be written: {error}. Choose another name")))?;
    Ok(Event::Done(format!("Saved {name}")))
}
