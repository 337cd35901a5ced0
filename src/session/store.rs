//! The replies that are known: in memory, in the session and in the store that a workspace's sessions share.

use super::recorder::Recorder;
use super::shared::Shared;
use super::spill::Spill;
use crate::stored::{Exchange, Reply};
use crate::sync::locked;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

/// Each time this much has come into memory, the replies that no trial is using leave it.
const MOST_HELD_BYTES: usize = 8 << 20;
const BYTES_OF_AN_ENTRY: usize = 250;

#[derive(Serialize, Deserialize)]
pub(super) struct KnownReply {
    pub reply: Arc<Reply>,
    pub origin: Origin,
    pub is_in_session: bool,
}

/// From the oldest to the newest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
struct Entries {
    held: HashMap<String, ReplyEntry>,
    spill: Option<Spill>,
}

impl Entries {
    /// If the temporary file can't take them, they stay.
    fn spill_idle(&mut self) {
        let Ok(spill) = self.spill.take().map_or_else(Spill::new, Ok) else { return };
        let is_idle = |entry: &ReplyEntry| Arc::strong_count(entry) == 1;
        let mut idle: Vec<_> = self.held.extract_if(|_, entry| is_idle(entry)).collect();
        // In the order of the file's index, each of its pages is written once.
        idle.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        let replies =
            idle.iter_mut().filter_map(|(key, entry)| Some((key.as_str(), Arc::get_mut(entry)?.get_mut().as_ref()?)));
        if self.spill.insert(spill).put(replies).is_err() {
            self.held.extend(idle);
        }
    }
}

#[derive(Default)]
pub struct Store {
    pub recorder: Option<Recorder>,
    pub(super) shared: Option<Shared>,
    /// Why replies aren't shared between sessions, if they should be.
    pub warning: Option<String>,
    pub budget: super::budget::Budget,
    ignores_stored: bool,
    entries: Mutex<Entries>,
    held_bytes: AtomicUsize,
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

    /// Adds an exchange of a run that is being scored again.
    pub fn add_recorded(&self, exchange: &Exchange) {
        if let Ok(mut known) = self.entry(&exchange.key).try_lock() {
            *known = Some(self.hold(exchange.reply.clone(), Origin::Recording));
        }
    }

    /// Says so if the shared store has failed since it was opened.
    pub fn later_warning(&self) -> Option<String> {
        self.shared.as_ref()?.warning.get().cloned()
    }

    pub fn next_run(&self) -> u64 {
        self.runs.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn entry(&self, key: &str) -> ReplyEntry {
        self.make_room();
        let mut entries = locked(&self.entries);
        if let Some(entry) = entries.held.get(key) {
            return entry.clone();
        }
        // One that can't be read is asked for again.
        let known = entries.spill.as_ref().and_then(|spill| spill.get::<KnownReply>(key).ok()?);
        let bytes = known.as_ref().map_or(0, |known| known.reply.bytes());
        self.held_bytes.fetch_add(BYTES_OF_AN_ENTRY + bytes, Ordering::Relaxed);
        entries.held.entry(key.to_owned()).or_insert(Arc::new(known.into())).clone()
    }

    fn make_room(&self) {
        if self.held_bytes.load(Ordering::Relaxed) > MOST_HELD_BYTES {
            self.held_bytes.store(0, Ordering::Relaxed);
            locked(&self.entries).spill_idle();
        }
    }

    /// Counts the memory of a reply that is about to go into an entry.
    pub(super) fn hold(&self, reply: Arc<Reply>, origin: Origin) -> KnownReply {
        self.make_room();
        self.held_bytes.fetch_add(reply.bytes(), Ordering::Relaxed);
        KnownReply { reply, origin, is_in_session: origin == Origin::Recording }
    }

    /// A reply from before this process. One that can't be read is asked for again.
    pub(super) fn on_disk(&self, key: &str) -> Option<KnownReply> {
        if self.ignores_stored {
            return None;
        }
        let from_session = || self.recorder.as_ref()?.earlier()?.reply(key).ok()?;
        let reply = from_session().filter(Reply::is_reusable).or_else(|| self.shared.as_ref()?.get(key))?;
        Some(self.hold(Arc::new(reply), Origin::Disk))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_leave_memory_and_come_back_as_they_were() {
        let store = Store::default();
        let reply =
            |number: usize| Arc::new(Reply { content: number.to_string().repeat(1 << 20), ..Reply::failed("down") });
        let in_use = store.entry("in use");
        for number in 0..30 {
            store.add_recorded(&Exchange { key: number.to_string(), reply: reply(number) });
        }
        assert!(locked(&store.entries).held.len() < 20);
        assert!(Arc::ptr_eq(&in_use, &store.entry("in use")));
        let known = store.entry("0").try_lock().unwrap().take().unwrap();
        assert!(known.reply == reply(0) && known.origin == Origin::Recording && known.is_in_session);
    }
}
