//! One target's requests in one run: how many may be in flight, and what came of them.

use super::store::Store;
use crate::model::Priority;
use crate::problem::Problem;
use crate::sync::locked;
use crate::target::Target;
use std::collections::HashSet;
use std::hash::BuildHasher;
use std::sync::Mutex;
use tokio::sync::{OnceCell, OwnedMutexGuard, Semaphore, SemaphorePermit};

/// Exchanges' keys, which are only counted. So a short hash stands for each.
#[derive(Debug, Clone, Default)]
pub struct Keys(HashSet<u64>);

impl Keys {
    pub(super) fn insert(&mut self, key: &str) {
        self.0.insert(self.0.hasher().hash_one(key));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// The distinct exchanges of a run, by where they came from.
#[derive(Debug, Clone, Default)]
pub struct CallTally {
    pub asked: usize,
    /// From before this run.
    pub reused: Keys,
    pub missing: Keys,
    /// Why an exchange couldn't be recorded.
    pub(super) failure: Option<Problem>,
    /// Those of `asked` that progress has counted.
    reported: usize,
}

pub struct RequestQueue<'a> {
    pub target: &'a Target,
    pub tally: Mutex<CallTally>,
    /// Whether it waits until no other local model is being asked.
    pub takes_turns: bool,
    pub(super) store: &'a Store,
    pub(super) run: u64,
    pub(super) priority: Priority,
    in_flight: Semaphore,
    arrivals: tokio::sync::Mutex<()>,
    turn: OnceCell<OwnedMutexGuard<()>>,
}

impl<'a> RequestQueue<'a> {
    pub fn new(store: &'a Store, target: &'a Target, run: u64, priority: Priority) -> Self {
        Self {
            target,
            tally: Mutex::default(),
            takes_turns: priority == Priority::Batch && target.model().is_some_and(|model| model.takes_turns()),
            store,
            run,
            priority,
            in_flight: Semaphore::new(target.identity().concurrency.clamp(1, 1 << 16)),
            arrivals: Default::default(),
            turn: OnceCell::new(),
        }
    }

    /// For a judge, which is asked while the model under test may still hold the turn.
    pub fn without_turns(self) -> Self {
        Self { takes_turns: false, ..self }
    }

    /// Fails, once, if an exchange couldn't be recorded.
    pub fn check_recording(&self) -> Result<(), Problem> {
        locked(&self.tally).failure.take().map_or(Ok(()), Err)
    }

    /// The requests that were answered since the last time that this was called.
    pub fn take_newly_asked(&self) -> usize {
        let mut tally = locked(&self.tally);
        let newly_asked = tally.asked - tally.reported;
        tally.reported = tally.asked;
        newly_asked
    }

    /// Waits until one more trial may send requests.
    pub(super) async fn admission(&self) -> Option<SemaphorePermit<'_>> {
        if self.takes_turns {
            self.turn.get_or_init(|| self.store.local_model_lock.clone().lock_owned()).await;
        }
        self.in_flight.acquire().await.ok()
    }

    /// Lets replies that arrive together go on one at a time, so that the next request is sent between any two.
    /// Otherwise the server would be idle until all of them were judged, and they would arrive together again.
    pub(super) async fn stagger(&self) {
        let _one_at_a_time = self.arrivals.lock().await;
        tokio::task::yield_now().await;
    }
}
