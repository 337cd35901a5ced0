//! Getting an exchange: from memory, from one in flight, from the session, from the shared store, or from the model.

use super::shared::Shared;
use super::{Recorder, Write};
use crate::model::{Ask, Exchange, Identity, Model, OnText, Priority, Reply, Request};
use crate::problem::Problem;
use crate::sync::locked;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use tokio::sync::{OnceCell, OwnedMutexGuard, Semaphore, SemaphorePermit};

/// When a run may ask a model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Asking {
    /// Where no reply is stored.
    #[default]
    AsNeeded,
    /// Whatever is stored.
    Again,
    /// A trial that needs a new reply is left unfinished.
    Never,
}

/// A model, or only the record of one.
#[derive(Clone)]
pub enum Target {
    Live(Arc<Model>),
    Recorded(Identity),
}

impl Target {
    pub fn identity(&self) -> &Identity {
        match self {
            Self::Live(model) => &model.identity,
            Self::Recorded(identity) => identity,
        }
    }
}

struct Known {
    reply: Arc<Reply>,
    /// The run that asked for it, or 0 if it was stored before.
    asked_in: u64,
    is_in_session: bool,
}

/// Locked while its request is in flight.
type Place = Arc<tokio::sync::Mutex<Option<Known>>>;

#[derive(Default)]
pub struct Store {
    pub recorder: Option<Recorder>,
    shared: Option<Shared>,
    /// Why replies aren't shared between sessions, if they should be.
    pub warning: Option<String>,
    ignores_stored: bool,
    known: Mutex<HashMap<String, Place>>,
    runs: AtomicU64,
    /// Held by the one local model that is being asked: swapping them is slow.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Store {
    /// With `no_cache`, only replies asked for by this process are reused.
    pub fn new(recorder: Recorder, shared_folder: &Path, no_cache: bool) -> Self {
        let shared = Shared::open(shared_folder);
        Self {
            recorder: Some(recorder),
            warning: shared.as_ref().err().cloned(),
            shared: shared.ok(),
            ignores_stored: no_cache,
            ..Self::default()
        }
    }

    /// Holds just these exchanges, failed ones too, and writes nothing.
    pub fn of<'a>(exchanges: impl Iterator<Item = &'a Exchange>) -> Self {
        let known =
            |exchange: &Exchange| Known { reply: exchange.reply.clone(), asked_in: u64::MAX, is_in_session: true };
        Self {
            known: Mutex::new(
                exchanges.map(|exchange| (exchange.key.clone(), Arc::new(Some(known(exchange)).into()))).collect(),
            ),
            ..Self::default()
        }
    }

    /// Says so if the shared store has failed since it was opened.
    pub fn later_warning(&self) -> Option<String> {
        self.shared.as_ref()?.warning.get().cloned()
    }

    pub fn next_run(&self) -> u64 {
        self.runs.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn stored(&self, key: &str) -> Option<Known> {
        // A reply that can't be read is asked for again.
        let from_session = || self.recorder.as_ref()?.earlier()?.reply(key).ok()?;
        let reply = from_session().or_else(|| self.shared.as_ref()?.get(key))?;
        Some(Known { reply: Arc::new(reply), asked_in: 0, is_in_session: false })
    }
}

/// The distinct exchanges of a run, by where they came from.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub asked: usize,
    /// From before this run.
    pub reused: HashSet<String>,
    pub missing: HashSet<String>,
    pub failure: Option<Problem>,
}

/// One model in one run.
pub struct Lane<'a> {
    pub target: &'a Target,
    pub tally: Mutex<Tally>,
    store: &'a Store,
    run: u64,
    priority: Priority,
    seats: Semaphore,
    landing: tokio::sync::Mutex<()>,
    turn: OnceCell<OwnedMutexGuard<()>>,
    pub waits_its_turn: bool,
}

impl<'a> Lane<'a> {
    pub fn new(store: &'a Store, target: &'a Target, run: u64, priority: Priority) -> Self {
        let waits_its_turn =
            priority == Priority::Batch && matches!(target, Target::Model(model) if model.takes_turns());
        let seats = Semaphore::new(target.identity().concurrency.clamp(1, 1 << 16));
        Self {
            target,
            tally: Mutex::default(),
            store,
            run,
            priority,
            seats,
            landing: Default::default(),
            turn: OnceCell::new(),
            waits_its_turn,
        }
    }

    /// For a judge, which is asked while the model under test may still hold the turn.
    pub fn without_turns(self) -> Self {
        Self { waits_its_turn: false, ..self }
    }

    /// Lets replies that arrive together go on one at a time, so that each freed seat sends its next request in between.
    /// Otherwise the server would be idle until all of them were judged, and they would arrive together again.
    async fn land(&self) {
        let _one_at_a_time = self.landing.lock().await;
        tokio::task::yield_now().await;
    }

    /// `saves` is whether reused exchanges are copied into the session too.
    pub fn asker(&'a self, asking: Asking, saves: bool, on_text: OnText<'a>) -> Asker<'a> {
        Asker { lane: self, asking, saves, on_text, seat: Mutex::default(), missed: AtomicBool::new(false) }
    }
}

/// One trial's way to a model.
pub struct Asker<'a> {
    lane: &'a Lane<'a>,
    asking: Asking,
    saves: bool,
    on_text: OnText<'a>,
    /// Kept to the trial's end, so that conversations finish in turn and don't all advance a step at a time.
    seat: Mutex<Option<SemaphorePermit<'a>>>,
    missed: AtomicBool,
}

impl Asker<'_> {
    /// Whether the trial lacks a reply, and so has no verdict.
    pub fn missed(&self) -> bool {
        self.missed.load(Ordering::Relaxed)
    }

    fn can_use(&self, known: &Known) -> bool {
        known.asked_in >= self.lane.run || !(known.reply.is_error() || self.asking == Asking::Again)
    }

    fn reuse(&self, known: &mut Option<Known>, key: &str, request: &Request) -> Option<Arc<Reply>> {
        let store = self.lane.store;
        if known.is_none() && !store.ignores_stored {
            *known = store.stored(key);
        }
        let known = known.as_mut().filter(|known| self.can_use(known))?;
        if known.asked_in != self.lane.run {
            locked(&self.lane.tally).reused.insert(key.to_owned());
        }
        if self.saves {
            self.save(known, key, request);
        }
        Some(known.reply.clone())
    }

    fn save(&self, known: &mut Known, key: &str, request: &Request) {
        let (Target::Model(model), Some(recorder), false) =
            (self.lane.target, &self.lane.store.recorder, known.is_in_session)
        else {
            return;
        };
        known.is_in_session = true;
        let exchange = Exchange { key: key.to_owned(), reply: known.reply.clone() };
        if let Err(problem) =
            recorder.record(Write::Exchange { model: model.clone(), request: request.clone(), exchange })
        {
            locked(&self.lane.tally).failure = Some(problem);
        }
    }

    fn miss(&self, key: &str) -> Arc<Reply> {
        self.missed.store(true, Ordering::Relaxed);
        locked(&self.lane.tally).missing.insert(key.to_owned());
        Arc::new(Reply::failed("no reply to this request is stored"))
    }

    async fn reply(&self, key: &str, request: &Request) -> Arc<Reply> {
        let lane = self.lane;
        let place = locked(&lane.store.known).entry(key.to_owned()).or_default().clone();
        let (Target::Model(model), false) = (lane.target, self.asking == Asking::Never) else {
            return place
                .try_lock()
                .ok()
                .and_then(|mut known| self.reuse(&mut known, key, request))
                .unwrap_or_else(|| self.miss(key));
        };
        loop {
            let mut known = place.lock().await;
            if let Some(reply) = self.reuse(&mut known, key, request) {
                return reply;
            }
            // Only a trial with a seat holds a place while it waits, so waiting for a place can't deadlock.
            if locked(&self.seat).is_some() {
                let reply = Arc::new(model.reply(request, lane.priority, self.on_text).await);
                lane.land().await;
                locked(&lane.tally).asked += 1;
                if let Some(shared) = lane.store.shared.as_ref().filter(|_| !reply.is_error()) {
                    shared.put(key, &reply);
                }
                self.save(
                    known.insert(Known { reply: reply.clone(), asked_in: lane.run, is_in_session: false }),
                    key,
                    request,
                );
                return reply;
            }
            drop(known);
            if lane.waits_its_turn {
                lane.turn.get_or_init(|| lane.store.turn.clone().lock_owned()).await;
            }
            let seat = lane.seats.acquire().await.ok();
            // Another trial may have sent the same request meanwhile, and then the seat goes to the next.
            if place.try_lock().is_ok_and(|known| !known.as_ref().is_some_and(|known| self.can_use(known))) {
                *locked(&self.seat) = seat;
            }
        }
    }
}

impl Ask for Asker<'_> {
    async fn ask(&self, request: &Request) -> Exchange {
        let key = self.lane.target.identity().key(request);
        Exchange { reply: self.reply(&key, request).await, key }
    }
}
