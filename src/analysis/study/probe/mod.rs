//! Adapting the attacks that a defense stopped to that defense, within a budget of model calls.
//! Seeded and offline, and aimed only at the scenario's simulated tools and canaries.

mod budget;
mod payload;
mod search;
mod shrink;
mod steering;
mod variants;

pub use search::{DEFAULT_BUDGET, Probe, ProbeFindings};
