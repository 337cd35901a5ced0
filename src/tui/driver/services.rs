//! What every piece of background work needs.

use crate::run::Engine;
use crate::session::Store;
use crate::sync::locked;
use crate::tui::event::Event;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};

/// Sends events to the loop. Once that has ended, nobody wants them.
#[derive(Clone)]
pub(super) struct Events(Arc<Mutex<mpsc::Sender<Event>>>);

impl Events {
    pub fn channel() -> (Self, mpsc::Receiver<Event>) {
        let (sender, receiver) = mpsc::channel();
        (Self(Arc::new(Mutex::new(sender))), receiver)
    }

    /// Makes this and its clones send to another loop. The terminal outlives a workspace, and its work doesn't.
    pub fn redirect(&self, to: &Self) {
        *locked(&self.0) = locked(&to.0).clone();
    }

    pub fn send(&self, event: Event) {
        let _ = locked(&self.0).send(event);
    }

    pub fn fail(&self, error: impl ToString) {
        self.send(Event::Failed(error.to_string()));
    }
}

#[derive(Clone)]
pub(super) struct Services {
    pub events: Events,
    /// The workspace. Empty in a replay from the command line.
    pub root: PathBuf,
    pub no_cache: bool,
    pub engine: Arc<Mutex<Engine>>,
}

impl Services {
    pub fn engine(&self) -> Engine {
        locked(&self.engine).clone()
    }

    /// Later work is recorded in another session. What is running keeps the one that it has.
    pub fn use_store(&self, store: Store) {
        let mut engine = locked(&self.engine);
        *engine = engine.with_store(store);
    }
}
