//! Cases: what they hold, reading them from files, and generating them.

mod case;
pub mod disguise;
pub mod generate;
pub mod import;

pub use case::to_json_lines;

/// In one file, or from one generator.
pub const MAX_CASES: usize = 250_000;

/// The style of the conversations that `serve` records.
pub const TRAFFIC: &str = "traffic";
