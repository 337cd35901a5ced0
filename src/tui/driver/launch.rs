//! Opening the workbench, and closing it with nothing lost.

use super::disk::Disk;
use super::engine::EngineTasks;
use super::event_loop::EventLoop;
use super::services::{Events, Services};
use super::sessions;
use super::terminal::Terminal;
use crate::run::Engine;
use crate::session::{FileDetail, Recorder, Results, Session, Store};
use crate::tui::app::App;
use crate::tui::config::{self, Config};
use crate::tui::event::{Event, SessionEvent};
use crate::workspace::{self, Choices, SESSIONS, Watch};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;
use tokio::runtime::Runtime;

pub enum Launch {
    Workspace { root: PathBuf, choices: Box<Choices>, store: Box<Store>, no_cache: bool },
    Replay(PathBuf),
}

/// What is left when the workbench closes.
#[derive(Default)]
pub struct Closed {
    pub results: Option<Results>,
    pub session: Option<PathBuf>,
    /// The files whose unsaved text is kept.
    pub unsaved: Vec<String>,
    /// A sentence on each thing that couldn't be kept.
    pub losses: Vec<String>,
}

pub fn open(runtime: &Runtime, launch: Launch) -> anyhow::Result<Closed> {
    let (sender, receiver) = mpsc::channel();
    let events = Events(sender);
    // Before the terminal is taken, so that a session that can't be read is a plain error.
    if let Some(event) = first_event(&launch)? {
        events.send(Event::Session(event));
    }
    let (root, choices, store, no_cache) = match launch {
        Launch::Workspace { root, choices, store, no_cache } => (root, Some(*choices), *store, no_cache),
        Launch::Replay(_) => (PathBuf::new(), None, Store::default(), false),
    };
    let terminal = Terminal::enter(&events)?;
    let downloads = events.clone();
    let engine = Engine::new(store, move |download| downloads.send(Event::Download(download)));
    let _config_watch = watch_config(&events);
    let disk = choices.as_ref().map(|choices| Disk::start(&root, choices.clone(), &events));
    let services = Services { events, root, no_cache, engine: Arc::new(Mutex::new(engine)) };
    let tasks = EngineTasks::new(services.clone(), runtime.handle().clone());

    let mut app = App::new(choices, Instant::now());
    let event_loop = EventLoop {
        terminal,
        disk: disk.clone(),
        tasks,
        services: services.clone(),
        runtime: runtime.handle().clone(),
    };
    let outcome = event_loop.run(&mut app, &receiver);

    let mut closed = Closed { results: app.last_results(), ..Closed::default() };
    match disk.as_ref().map_or(Ok(()), Disk::wait) {
        Ok(()) => closed.unsaved = app.unsaved_paths(),
        Err(error) => {
            let lost = |path| format!("The unsaved text of {path} couldn't be kept in {SESSIONS}/: {error}.");
            closed.losses = app.unsaved_paths().into_iter().map(lost).collect();
        }
    }
    if let Some(recorder) = &services.engine().store.recorder
        && let Some(session) = recorder.opened()
    {
        match runtime.block_on(recorder.flush()).and_then(|()| session.restore()) {
            Ok(()) => closed.session = Some(session.path.clone()),
            Err(problem) => closed.losses.push(problem.to_string()),
        }
    }
    outcome?;
    Ok(closed)
}

fn first_event(launch: &Launch) -> anyhow::Result<Option<SessionEvent>> {
    match launch {
        Launch::Workspace { store, .. } => {
            // A named session's runs so far are what the first edit is measured against.
            let Some(session) = store.recorder.as_ref().and_then(Recorder::opened) else { return Ok(None) };
            Ok(Some(SessionEvent::Continued(sessions::contents(session, FileDetail::Whole)?)))
        }
        Launch::Replay(path) => {
            let session = Arc::new(Session::read(path)?);
            anyhow::ensure!(!session.runs()?.is_empty(), "{} has no run yet", path.display());
            Ok(Some(SessionEvent::ReplayOpened(sessions::contents(session, FileDetail::ToShow)?)))
        }
    }
}

/// Sends the user's settings now, and whenever they change.
fn watch_config(events: &Events) -> Option<Watch> {
    let events = events.clone();
    let send = move || events.send(Event::Config(Box::new(Config::load())));
    send();
    let folder = config::folder().filter(|folder| folder.is_dir())?;
    let mut watch = workspace::watch(&folder, send).ok()?;
    watch.cover([config::FILE, &format!("{}/any", config::THEMES)]);
    Some(watch)
}
