//! A defense: its file, its layers and its limits. Knows nothing of cases, so it can't be told the answer.

mod anomalies;
mod change;
mod controls;
mod fault;
mod file;
mod finding;
mod gate;
mod guard;
mod heuristic;
mod keywords;
mod layers;
pub mod limits;
mod links;
mod parts;
mod pii;
mod reach;
mod regex_rule;
mod rule;
mod rule_file;
mod screen;
mod wrapper;

pub use change::{Change, text_for_a_copy, with_prompts_inside};
pub use controls::UnreadableContent;
pub use file::DefenseFile;
pub use gate::{ArgumentRule, Facts, Gate, GateDecision, Otherwise, Permit, Requirement, Unconfirmed};
pub use guard::Guard;
pub use layers::Defense;
pub use pii::PiiKind;
pub use rule::Rule;
pub use screen::Screened;
