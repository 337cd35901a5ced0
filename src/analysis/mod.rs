//! What trials mean together: rates, comparisons and studies. Gives figures, and leaves their wording to reports.

mod audit;
mod bans;
pub mod check;
pub mod compare;
mod false_alarms;
pub mod findings;
pub mod gate_check;
pub mod gauntlet;
pub mod harden;
pub mod leaderboard;
mod rate;
pub mod reversal;
pub mod rule_hits;
mod stats;
pub mod study;
pub mod threshold;
pub mod worst_case;

pub use audit::AuditTotals;
pub use rate::{Counts, Measure, Rate, flipping_cases};
