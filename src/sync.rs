//! Locking shared state.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Our locks guard caches and counters, which stay valid if a holder panics.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
