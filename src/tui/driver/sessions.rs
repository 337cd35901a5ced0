//! Reading and changing sessions, off the interface's thread.

use super::services::Services;
use super::session_list;
use super::writing::{fork, save, write_report};
use crate::analysis::leaderboard;
use crate::problem::Problem;
use crate::report;
use crate::session::{self, FileDetail, Note, Recorder, Session, Store, Write};
use crate::tui::effect::SessionEffect;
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
        SessionEffect::SaveText { path, text } => save(&path, [text])?,
    };
    Ok(Some(event))
}

/// A session that goes on needs its files whole, since they are compared with the workspace's.
pub(super) fn contents(session: Arc<Session>, detail: FileDetail) -> Result<SessionContents, Problem> {
    Ok(SessionContents { records: session.timeline(detail)?, notes: session.notes()?, session })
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
