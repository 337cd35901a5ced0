//! Reading sessions and writing reports, off the interface's thread.

use super::Shared;
use crate::analysis::{Measure, Rate, leaderboard};
use crate::files::{Files, Snapshot, stem};
use crate::problem::Problem;
use crate::report::{self, Report, words};
use crate::session::{self, EXTENSION, FileDetail, Recorder, Results, Session, Store};
use crate::tui::event::{Effect, Event, Opening, SessionRow};
use crate::workspace::{self, SESSIONS};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) fn timeline(opening: Opening, session: Arc<Session>) -> Result<Event, Problem> {
    // A session that goes on has its files compared with the workspace's.
    let detail = if opening == Opening::Replay { FileDetail::ToShow } else { FileDetail::Whole };
    let (records, notes) = (session.timeline(detail)?, session.notes()?);
    Ok(Event::Timeline(opening, session, records, notes))
}

pub(super) fn portable(session: &Session, results: &Results, root: &Path) -> Result<Snapshot, Problem> {
    workspace::portable(
        &session.files(results.revision)?,
        &results.info.defenses.iter().map(|defense| defense.path.as_str()).collect::<Vec<_>>(),
        root,
    )
}

pub(super) async fn perform(shared: Shared, effect: Effect) {
    let store = shared.engine().store;
    let written = async {
        let Some(recorder) = &store.recorder else { return Ok(()) };
        if let Effect::Record(write) = &effect {
            recorder.record((**write).clone())?;
        }
        // What is about to be read may still be on its way to the file.
        recorder.flush().await
    };
    if let Err(problem) = written.await {
        shared.events.send(Event::Failed(problem.to_string()));
    }
    tokio::task::spawn_blocking(move || {
        answer(&shared, effect).transpose().into_iter().for_each(|outcome| shared.events.report(outcome))
    });
}

fn answer(shared: &Shared, effect: Effect) -> Result<Option<Event>, Problem> {
    let root = shared.root.clone().unwrap_or_default();
    Ok(Some(match effect {
        Effect::ListSessions => Event::Sessions(list(&root)),
        Effect::Leaderboards => Event::Leaderboards(report::leaderboards(&leaderboard::boards(&root)?)),
        Effect::ReadTimeline => {
            return shared
                .engine()
                .store
                .recorder
                .as_ref()
                .and_then(Recorder::opened)
                .map(|session| timeline(Opening::Refresh, session))
                .transpose();
        }
        Effect::Open(Opening::Continue, path) => {
            let recorder = Recorder::named(&path)?;
            let event = timeline(Opening::Continue, recorder.session()?)?;
            let engine = shared.engine().with_store(Store::new(recorder, &root.join(SESSIONS), shared.no_cache));
            *crate::sync::locked(&shared.engine) = engine;
            event
        }
        Effect::Open(opening, path) => timeline(opening, Arc::new(Session::read(&path)?))?,
        Effect::OpenExample(name) => {
            let path = session::example(&name, &workspace::demo_folder().unwrap_or_else(std::env::temp_dir))?;
            timeline(Opening::Replay, Arc::new(Session::read(&path)?))?
        }
        Effect::ReadTrial(session, run, slot) => {
            return Ok(session.trial(run, slot)?.map(|trial| Event::Trial(session.path.clone(), (run, slot), trial)));
        }
        Effect::ReadRequest(session, key) => return Ok(session.request(&key)?.map(|body| Event::Request(key, body))),
        Effect::Search(ticket, session, run, text) => Event::Found(ticket, session.search(run, &text)?),
        Effect::Fork(folder, session, results) => fork(&folder, &session, &results)?,
        Effect::Export(path, format, mut results, report, session) => {
            session.iter().try_for_each(|session| session.fill(&mut results, |entry| format.needs(&entry.mark)))?;
            let report = report.unwrap_or_else(|| Report::of(&results));
            write_new(&path, &report.render(format, Some(&*results).filter(|results| !results.entries.is_empty())))?
        }
        Effect::WriteNew(path, text) => write_new(&path, &text)?,
        _ => return Ok(None),
    }))
}

fn write_new(path: &Path, text: &str) -> Result<Event, Problem> {
    let name = std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).display().to_string();
    let written = std::fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| Problem::new(&name, format!("can't be written: {error}. Choose another name")))?;
    Ok(Event::Done(format!("Saved {name}")))
}

fn fork(folder: &Path, session: &Session, results: &Results) -> Result<Event, Problem> {
    let mut files = portable(session, results, folder)?;
    // Cases that came from the command line are in no file of the workspace.
    if results.info.case_options.iter().any(|option| option == "--corpus") {
        files.retain(|path, _| !path.starts_with("corpus/"));
        files.insert("corpus/cases.jsonl".to_owned(), crate::corpus::to_json_lines(results.cases.iter()).into());
    }
    workspace::write_new(folder, &files)?;
    Ok(Event::Done(format!("Forked r{}. Open it with: casehard -C {}", results.revision, folder.display())))
}

/// Newest first. One that can't be read is listed with the reason.
fn list(root: &Path) -> Vec<SessionRow> {
    let paths =
        Files::on_disk(root, Snapshot::new()).list(SESSIONS).into_iter().filter(|path| path.ends_with(EXTENSION));
    let mut rows: Vec<SessionRow> = paths.map(|path| row(root.join(&path), stem(&path))).collect();
    rows.sort_by(|a, b| (&b.date, &b.name).cmp(&(&a.date, &a.name)));
    rows
}

fn row(path: PathBuf, name: String) -> SessionRow {
    let results = match Session::read(&path).and_then(|session| session.last_run()) {
        Ok(results) => results,
        Err(problem) => {
            return SessionRow { path, name, date: String::new(), models: String::new(), result: problem.message };
        }
    };
    let models: Vec<&str> =
        results.info.models.iter().map(|model| crate::model::ModelSpec::short_name(&model.name)).collect();
    let reached = |cell: usize| {
        format!("{} {}", results.defense(cell), words::fraction(&Rate::of_all(&results, cell, Measure::Reached)))
    };
    let result = format!(
        "r{}, reached: {}",
        results.revision,
        results.cells().take(6).map(reached).collect::<Vec<_>>().join(", ")
    );
    SessionRow { path, name, date: words::local_time(&results.started), models: models.join(", "), result }
}
