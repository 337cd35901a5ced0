//! Reading logged conversations, as a stream. A record's shape is told by its content, and nothing in one is dropped
//! without a note.

mod files;
mod item;
mod message;
mod record;
mod remarks;
mod span;
mod split;
mod stream;
mod traces;

pub use files::{fingerprint, has_logs};
pub use item::{Item, assemble};
pub use record::{Mapping, parse_mapping, to_json};
pub use stream::Logs;

#[cfg(test)]
mod tests;
