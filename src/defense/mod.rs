//! A defense: its file, its layers and its limits. Knows nothing of cases, so it can't be told the answer.

mod controls;
mod fault;
mod file;
mod finding;
mod gate;
mod heuristic;
mod layers;
pub mod limits;
mod parts;
mod rule;
mod rule_file;
mod screen;

pub use file::DefenseFile;
pub use gate::{Denial, Facts, Gate, GateDecision, Permit, Reason};
pub use layers::Defense;
pub use rule::Rule;
pub use screen::{Guard, Screened};
