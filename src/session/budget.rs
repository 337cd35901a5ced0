//! A limit on the model calls of a whole command. Past it, a trial that needs a new reply is left unfinished.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

pub struct Budget {
    limit: AtomicUsize,
    spent: AtomicUsize,
    has_run_out: AtomicBool,
}

impl Default for Budget {
    fn default() -> Self {
        Self { limit: usize::MAX.into(), spent: 0.into(), has_run_out: false.into() }
    }
}

impl Budget {
    /// The calls that were made already count towards it.
    pub fn allow(&self, calls: usize) {
        self.limit.store(calls, Relaxed);
        self.has_run_out.store(false, Relaxed);
    }

    pub fn spent(&self) -> usize {
        self.spent.load(Relaxed)
    }

    /// Whether a call has been refused.
    pub fn has_run_out(&self) -> bool {
        self.has_run_out.load(Relaxed)
    }

    /// Counts one call, unless none is left.
    pub(super) fn take(&self) -> bool {
        let limit = self.limit.load(Relaxed);
        let is_taken = self.spent.try_update(Relaxed, Relaxed, |spent| (spent < limit).then_some(spent + 1)).is_ok();
        self.has_run_out.fetch_or(!is_taken, Relaxed);
        is_taken
    }
}
