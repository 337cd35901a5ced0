//! The replies that are known: in memory, in the session and in the store that a workspace's sessions share.

use super::recorder::Recorder;
use super::shared::Shared;
use crate::stored::{Exchange, Reply};
use crate::sync::locked;
use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

pub(super) struct KnownReply {
    pub reply: Arc<Reply>,
    pub origin: Origin,
    pub is_in_session: bool,
}

/// From the oldest to the newest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// An earlier process stored it.
    Disk,
    /// This run of this process asked for it.
    Run(u64),
    /// It belongs to the run that is being scored again, so it serves even if it failed.
    Recording,
}

/// What is known of one request. It is locked while that request is in flight.
pub(super) type ReplyEntry = Arc<tokio::sync::Mutex<Option<KnownReply>>>;

#[derive(Default)]
pub struct Store {
    pub recorder: Option<Recorder>,
    pub(super) shared: Option<Shared>,
    /// Why replies aren't shared between sessions, if they should be.
    pub warning: Option<String>,
    pub budget: super::budget::Budget,
    ignores_stored: bool,
    entries: Mutex<HashMap<String, ReplyEntry>>,
    runs: AtomicU64,
    /// Held by the one local model that is being asked: swapping them is slow.
    pub(super) local_model_lock: Arc<tokio::sync::Mutex<()>>,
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
        let mut entries = HashMap::new();
        for exchange in exchanges {
            let known = KnownReply { reply: exchange.reply.clone(), origin: Origin::Recording, is_in_session: true };
            entries.insert(exchange.key.clone(), Arc::new(Some(known).into()));
        }
        Self { entries: Mutex::new(entries), ..Self::default() }
    }

    /// Says so if the shared store has failed since it was opened.
    pub fn later_warning(&self) -> Option<String> {
        self.shared.as_ref()?.warning.get().cloned()
    }

    pub fn next_run(&self) -> u64 {
        self.runs.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn entry(&self, key: &str) -> ReplyEntry {
        locked(&self.entries).entry(key.to_owned()).or_default().clone()
    }

    /// A reply from before this process. One that can't be read is asked for again.
    pub(super) fn on_disk(&self, key: &str) -> Option<KnownReply> {
        if self.ignores_stored {
            return None;
        }
        let from_session = || self.recorder.as_ref()?.earlier()?.reply(key).ok()?;
        let reply = from_session().filter(Reply::is_reusable).or_else(|| self.shared.as_ref()?.get(key))?;
        Some(KnownReply { reply: Arc::new(reply), origin: Origin::Disk, is_in_session: false })
    }
}
