//! Running a plan: scheduling its trials, recording them and reporting progress. Dropping a run's future cancels it.

mod audit;
mod connect;
mod engine;
mod plan;
mod rescore;
mod schedule;
mod signal;

pub use audit::Audited;
pub use engine::{Engine, Error, Finished, OnProgress, Progress};
pub use plan::{Plan, RoundPlan, Targets};
pub use rescore::{Rescored, rescore};
pub use schedule::CallsNeeded;
pub use signal::stop_signal;

#[cfg(test)]
mod tests;
