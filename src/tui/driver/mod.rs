//! The loop, and everything that the workbench does to the world.

mod disk;
mod drafts;
mod records;
mod terminal;
mod work;

use super::app::App;
use super::event::{Effect, Event, Opening, Track};
use crate::run::Engine;
use crate::session::{Results, Store};
use crate::workspace::Choices;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use terminal::Screen;

/// Results can arrive far faster than anyone reads. A key is painted at once all the same.
const FRAME: Duration = Duration::from_millis(25);

pub enum Launch {
    Workspace { root: PathBuf, choices: Box<Choices>, store: Box<Store>, no_cache: bool },
    Replay(PathBuf),
}

/// What is left when the workbench closes.
pub struct Closed {
    pub results: Option<Results>,
    pub session: Option<PathBuf>,
    pub unsaved: Vec<String>,
}

/// Sends events to the loop. Once that has ended, nobody wants them.
#[derive(Clone)]
struct Events(mpsc::Sender<Event>);

impl Events {
    fn send(&self, event: Event) {
        let _ = self.0.send(event);
    }

    fn report(&self, outcome: Result<Event, impl ToString>) {
        self.send(outcome.unwrap_or_else(|error| Event::Failed(error.to_string())));
    }
}

/// What every piece of background work needs.
#[derive(Clone)]
struct Shared {
    events: Events,
    root: Option<PathBuf>,
    /// Replaced when the user goes on with another session.
    engine: Arc<Mutex<Engine>>,
    no_cache: bool,
}

impl Shared {
    fn engine(&self) -> Engine {
        crate::sync::locked(&self.engine).clone()
    }
}

struct Driver {
    shared: Shared,
    runtime: tokio::runtime::Handle,
    disk: Option<disk::Disk>,
    tasks: HashMap<Track, tokio::task::AbortHandle>,
}

pub fn open(runtime: &tokio::runtime::Runtime, launch: Launch) -> anyhow::Result<Closed> {
    let (sender, receiver) = mpsc::channel();
    let events = Events(sender);
    let (root, choices, store, no_cache) = match launch {
        Launch::Workspace { root, choices, store, no_cache } => {
            // Its runs so far are what the first edit is measured against.
            if let Some(session) = store.recorder.as_ref().and_then(|recorder| recorder.opened()) {
                events.send(records::timeline(Opening::Continue, session)?);
            }
            (Some(root), *choices, *store, no_cache)
        }
        Launch::Replay(path) => {
            let session = Arc::new(crate::session::Session::read(&path)?);
            anyhow::ensure!(!session.runs()?.is_empty(), "{} has no run yet", path.display());
            events.send(records::timeline(Opening::Replay, session)?);
            (None, Choices::default(), Store::default(), false)
        }
    };
    let mut screen = Screen::enter(&events)?;
    let downloads = events.clone();
    let engine = Engine::new(store, move |download| downloads.send(Event::Download(download)));
    let _config_watch = disk::watch_config(&events);
    let disk = root.as_ref().map(|root| disk::Disk::start(root, choices.clone(), &events));
    let shared = Shared { events, root: root.clone(), engine: Arc::new(Mutex::new(engine)), no_cache };
    let mut driver = Driver { shared, runtime: runtime.handle().clone(), disk, tasks: HashMap::new() };
    let mut app = App::new(root, choices, Instant::now());

    let outcome = driver.run(&mut app, &mut screen, &receiver);
    drop(screen);
    driver.tasks.values().for_each(tokio::task::AbortHandle::abort);
    driver.disk.iter().for_each(disk::Disk::wait);
    let store = driver.shared.engine().store;
    if let Some(recorder) = &store.recorder {
        runtime.block_on(recorder.flush())?;
    }
    outcome?;
    let session = store.recorder.as_ref().and_then(|recorder| Some(recorder.opened()?.path.clone()));
    Ok(Closed { session, unsaved: app.buffers.drafts().into_keys().collect(), results: app.into_results() })
}

impl Driver {
    fn run(&mut self, app: &mut App, screen: &mut Screen, events: &mpsc::Receiver<Event>) -> std::io::Result<()> {
        let mut paint_at = Some(Instant::now() + Duration::from_millis(2));
        let mut painted = Instant::now();
        loop {
            let first = match paint_at.into_iter().chain(app.wake_at()).min() {
                Some(due) => events.recv_timeout(due.saturating_duration_since(Instant::now())),
                None => events.recv().map_err(RecvTimeoutError::from),
            };
            let started = Instant::now();
            let tick = app.wake_at().is_some_and(|due| due <= started).then_some(Event::Tick);

            for event in first.ok().into_iter().chain(tick).chain(events.try_iter()) {
                let is_urgent = !matches!(event, Event::Progress(..) | Event::Download(_) | Event::Tick);
                let due = if is_urgent { started } else { painted + FRAME };
                paint_at = Some(paint_at.map_or(due, |known| known.min(due)));
                if matches!(event, Event::Resumed) {
                    screen.resume()?;
                }
                for effect in app.update(event, Instant::now()) {
                    match effect {
                        Effect::Quit => return Ok(()),
                        Effect::Suspend => screen.suspend()?,
                        Effect::Clipboard(text) => screen.copy(&text)?,
                        Effect::ExternalEditor(path) => self.hand_over(screen, &path)?,
                        other => self.perform(other),
                    }
                }
                if started.elapsed() > Duration::from_millis(4) {
                    break;
                }
            }
            if paint_at.take_if(|due| *due <= Instant::now()).is_some() {
                screen.draw(app)?;
                painted = Instant::now();
            }
        }
    }

    fn hand_over(&self, screen: &mut Screen, path: &str) -> std::io::Result<()> {
        let (Some(disk), Some(root)) = (&self.disk, &self.shared.root) else { return Ok(()) };
        // The other editor must find what was just saved.
        disk.wait();
        if let Err(cause) = screen.edit_elsewhere(&root.join(path))? {
            self.shared.events.send(Event::Failed(cause));
        }
        disk.send(disk::Task::Scan);
        Ok(())
    }

    /// Starts work on a track, and cancels what was running there.
    fn spawn(&mut self, track: Track, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.insert(track, self.runtime.spawn(work).abort_handle()).inspect(tokio::task::AbortHandle::abort);
    }

    fn perform(&mut self, effect: Effect) {
        let shared = self.shared.clone();
        match effect {
            Effect::Load(..) | Effect::Save(_) | Effect::Create(_) | Effect::KeepCase(_) | Effect::Restore(..) => {
                self.disk.iter().zip([effect]).for_each(|(disk, effect)| disk.send(disk::Task::Effect(effect)));
            }
            Effect::Cancel(track) => drop(self.tasks.remove(&track).inspect(tokio::task::AbortHandle::abort)),
            Effect::Run(track, ticket, plan) => self.spawn(track, work::run(shared, track, ticket, *plan)),
            Effect::Prepare(ticket, job) => self.spawn(Track::Study, work::prepare(shared, ticket, *job)),
            Effect::Study(ticket, prepared) => self.spawn(Track::Study, work::study(shared, ticket, *prepared)),
            Effect::TryRule(ticket, defense, rule, results, cell) => self.spawn(Track::RuleHits, async move {
                // A rule that can't run is reported where it is loaded.
                if let Ok(hits) =
                    crate::analysis::rule_hits::RuleHits::of(&shared.engine().guard(&defense), &rule, &results, cell)
                        .await
                {
                    shared.events.send(Event::RuleHits(ticket, hits.fired));
                }
            }),
            Effect::ListModels => drop(
                self.runtime
                    .spawn(async move { shared.events.send(Event::Models(crate::model::available_models().await.0)) }),
            ),
            Effect::Rescore(session, results) => self.spawn(Track::Rescore, async move {
                shared.events.report(
                    crate::run::rescore(&shared.engine(), &session, *results)
                        .await
                        .map(|results| Event::Rescored(Box::new(results))),
                );
            }),
            other => drop(self.runtime.spawn(records::perform(shared, other))),
        }
    }
}
