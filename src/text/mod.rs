//! Text as it comes from files, users and models. Knows nothing of the rest of the crate.

mod files;
pub mod pattern;
mod problem;
mod random;
pub mod template;
pub mod tokens;
mod visible;
pub mod yaml;

pub use files::{Files, Snapshot, read_text, stem, write_atomically};
pub use problem::{Problem, did_you_mean};
pub use random::Random;
pub use visible::{is_hidden, marker, visible, visible_line};

use sha2::{Digest, Sha256};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The SHA-256 of the bytes, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The first `limit` characters, with an ellipsis where there were more.
pub fn excerpt(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The time as records keep it: RFC 3339 in UTC, to the second.
pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

/// "1 case", "2 cases".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A JSON value as a person would write it: strings lose their quotes.
pub fn plain(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// Our locks guard caches and counters, which stay valid if a holder panics.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
