//! Users' regular expressions: bounded in size, and linear in time.

mod compile;
mod example;
pub mod goal;

pub use compile::{MAX_SOURCE_BYTES, Pattern, compile, fixed, for_a_stranger, is_for_a_stranger, whole};
pub use example::example;
