//! Opening the workbench, and closing it with nothing lost.

use super::disk::Disk;
use super::engine::EngineTasks;
use super::event_loop::EventLoop;
use super::services::{Events, Services};
use super::sessions;
use super::terminal::Terminal;
use crate::files::{Snapshot, from_here};
use crate::run::Engine;
use crate::session::{FileDetail, Recorder, Results, Session, Store};
use crate::tui::app::App;
use crate::tui::config::{self, Config};
use crate::tui::event::{Event, SessionEvent};
use crate::tui::start::action::{Greeting, Made};
use crate::workspace::{self, Choices, SESSIONS, Watch};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;
use tokio::runtime::Runtime;

pub enum Launch {
    Workspace { root: PathBuf, choices: Box<Choices>, store: Box<Store>, no_cache: bool, greeting: Greeting },
    Replay(PathBuf),
}

/// What is left when the workbench closes.
#[derive(Default)]
pub struct Closed {
    /// The last workspace, and what the bench last showed of it.
    pub root: PathBuf,
    pub results: Option<Results>,
    /// The results are of an earlier text of the files, or of only some of the logs.
    pub is_doubtful: bool,
    pub files: Option<Snapshot>,
    pub session: Option<Arc<Session>>,
    /// The command that opens it again, if a form made it.
    pub way_back: Option<String>,
    /// The files whose unsaved text is kept.
    pub unsaved: Vec<String>,
    /// A sentence on each thing that couldn't be kept.
    pub losses: Vec<String>,
}

/// One workspace or replay, from its opening to its closing.
struct Sitting {
    app: App,
    services: Services,
    disk: Option<Disk>,
    receiver: mpsc::Receiver<Event>,
    _config_watch: Option<Watch>,
}

pub fn open(runtime: &Runtime, launch: Launch) -> anyhow::Result<Closed> {
    // Before the terminal is taken, so that a session that can't be read is a plain error.
    let mut sitting = Sitting::begin(launch, &[])?;
    let (input, _) = Events::channel();
    input.redirect(&sitting.services.events);
    let mut terminal = Terminal::enter(&input)?;
    let mut closed = Closed::default();
    let outcome = loop {
        match sitting.run(&mut terminal, runtime) {
            Ok(Some(made)) => {
                closed.way_back = Some(way_back(&made));
                let next = Sitting::begin(launch_of(&made), &made.guesses)?;
                input.redirect(&next.services.events);
                std::mem::replace(&mut sitting, next).end(runtime, &mut closed);
            }
            ended => break ended,
        }
    };
    drop(terminal);
    sitting.end(runtime, &mut closed);
    outcome?;
    Ok(closed)
}

fn launch_of(Made { root, model, .. }: &Made) -> Launch {
    let (folder, models) = (root.join(SESSIONS), Vec::from_iter(model.clone()));
    let logs = (models.is_empty() && workspace::opens_on_logs(root)).then(Vec::new);
    Launch::Workspace {
        root: root.clone(),
        choices: Box::new(Choices { models, logs, ..Choices::default() }),
        store: Box::new(Store::new(Recorder::new_in(&folder), &folder, false)),
        no_cache: false,
        greeting: Greeting::None,
    }
}

fn way_back(Made { root, model, .. }: &Made) -> String {
    let mut words = vec!["casehard".to_owned(), "-C".to_owned(), from_here(root)];
    words.extend(model.iter().flat_map(|model| ["-m".to_owned(), model.to_string()]));
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

impl Sitting {
    fn begin(launch: Launch, guesses: &[String]) -> anyhow::Result<Self> {
        let (events, receiver) = Events::channel();
        if let Some(event) = first_event(&launch)? {
            events.send(Event::Session(event));
        }
        let (root, choices, store, no_cache, greeting) = match launch {
            Launch::Workspace { root, choices, store, no_cache, greeting } => {
                (root, Some(*choices), *store, no_cache, greeting)
            }
            Launch::Replay(_) => (PathBuf::new(), None, Store::default(), false, Greeting::None),
        };
        let downloads = events.clone();
        let engine = Engine::new(store, move |download| downloads.send(Event::Download(download)));
        let _config_watch = watch_config(&events);
        let disk = choices.as_ref().map(|choices| Disk::start(&root, choices.clone(), &events));
        let services = Services { events, root, no_cache, engine: Arc::new(Mutex::new(engine)) };
        let mut app = App::new(choices, Instant::now());
        app.greet(greeting, guesses);
        Ok(Self { app, services, disk, receiver, _config_watch })
    }

    fn run(&mut self, terminal: &mut Terminal, runtime: &Runtime) -> std::io::Result<Option<Box<Made>>> {
        let (services, runtime) = (self.services.clone(), runtime.handle().clone());
        let tasks = EngineTasks::new(services.clone(), runtime.clone());
        EventLoop { terminal, disk: self.disk.clone(), tasks, services, runtime }.run(&mut self.app, &self.receiver)
    }

    fn end(self, runtime: &Runtime, closed: &mut Closed) {
        let Self { app, services, disk, .. } = self;
        (closed.results, closed.files, closed.session) = (app.last_results(), app.last_files(), None);
        closed.is_doubtful = app.are_results_doubtful();
        match disk.as_ref().map_or(Ok(()), Disk::wait) {
            Ok(()) => closed.unsaved.extend(app.unsaved_paths()),
            Err(error) => {
                let lost = |path| format!("The unsaved text of {path} couldn't be kept in {SESSIONS}/: {error}.");
                closed.losses.extend(app.unsaved_paths().into_iter().map(lost));
            }
        }
        if let Some(recorder) = &services.engine().store.recorder
            && let Some(session) = recorder.opened()
        {
            match runtime.block_on(recorder.flush()).and_then(|()| session.restore()) {
                Ok(()) => closed.session = Some(session),
                Err(problem) => closed.losses.push(problem.to_string()),
            }
        }
        closed.root = services.root;
    }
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
