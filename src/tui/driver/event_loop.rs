//! The loop: wait for events, update the app, start its effects, and paint when something has changed.

use super::disk::Disk;
use super::engine::EngineTasks;
use super::services::Services;
use super::sessions;
use super::terminal::Terminal;
use crate::tui::app::App;
use crate::tui::effect::{Effect, TerminalEffect};
use crate::tui::event::Event;
use crate::tui::start::action::Made;
use std::io;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

/// Results can arrive far faster than anyone reads. A key is painted at once all the same.
const FRAME: Duration = Duration::from_millis(25);
/// The first frame waits this long for the first events, so that it isn't blank.
const FIRST_FRAME: Duration = Duration::from_millis(2);
/// The longest that a flood of events keeps a frame waiting.
const LONGEST_BATCH: Duration = Duration::from_millis(4);

pub(super) struct EventLoop<'a> {
    pub terminal: &'a mut Terminal,
    /// `None` with no workspace.
    pub disk: Option<Disk>,
    pub tasks: EngineTasks,
    pub services: Services,
    pub runtime: tokio::runtime::Handle,
}

impl EventLoop<'_> {
    /// Returns when the user has quit, or with the workspace to open next.
    pub fn run(mut self, app: &mut App, events: &Receiver<Event>) -> io::Result<Option<Box<Made>>> {
        let outcome = self.until_closed(app, events);
        self.tasks.cancel_all();
        outcome
    }

    fn until_closed(&mut self, app: &mut App, events: &Receiver<Event>) -> io::Result<Option<Box<Made>>> {
        let mut painted = Instant::now();
        let mut paint_at = Some(painted + FIRST_FRAME);
        loop {
            let first = wait(events, earliest(paint_at, app.wake_at()));
            let started = Instant::now();
            let tick = app.wake_at().is_some_and(|due| due <= started).then_some(Event::Tick);

            for event in first.into_iter().chain(tick).chain(events.try_iter()) {
                let due = if event.is_urgent() { started } else { painted + FRAME };
                paint_at = earliest(paint_at, Some(due));
                if matches!(event, Event::Resumed) {
                    self.terminal.resume()?;
                }
                for effect in app.update(event, Instant::now()) {
                    match effect {
                        Effect::Quit => return Ok(None),
                        Effect::Open(made) => return Ok(Some(made)),
                        Effect::Terminal(effect) => self.use_terminal(effect)?,
                        Effect::Engine(effect) => self.tasks.start(effect),
                        Effect::Session(effect) => {
                            self.runtime.spawn(sessions::perform(self.services.clone(), effect));
                        }
                        Effect::Disk(effect) => {
                            if let Some(disk) = &self.disk {
                                disk.perform(effect);
                            }
                        }
                    }
                }
                if started.elapsed() > LONGEST_BATCH {
                    break;
                }
            }
            if paint_at.is_some_and(|due| due <= Instant::now()) {
                self.terminal.draw(app)?;
                painted = Instant::now();
                paint_at = None;
            }
        }
    }

    fn use_terminal(&mut self, effect: TerminalEffect) -> io::Result<()> {
        match effect {
            TerminalEffect::Suspend => self.terminal.suspend(),
            TerminalEffect::Clipboard(text) => self.terminal.copy(&text),
            TerminalEffect::ExternalEditor(path) => self.edit_elsewhere(&path),
        }
    }

    fn edit_elsewhere(&mut self, path: &str) -> io::Result<()> {
        let Some(disk) = &self.disk else { return Ok(()) };
        // The other editor must find what was just saved.
        if let Err(error) = disk.wait() {
            self.services.events.fail(format!("Unsaved text can't be kept: {error}"));
        }
        self.terminal.edit_elsewhere(&self.services.root.join(path), &self.services.events)?;
        disk.scan();
        Ok(())
    }
}

/// The next event, unless the deadline comes first. With no deadline it sleeps.
fn wait(events: &Receiver<Event>, deadline: Option<Instant>) -> Option<Event> {
    match deadline {
        Some(deadline) => events.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
        None => events.recv().ok(),
    }
}

fn earliest(a: Option<Instant>, b: Option<Instant>) -> Option<Instant> {
    a.into_iter().chain(b).min()
}
