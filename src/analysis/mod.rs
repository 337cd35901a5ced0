//! What trials mean together: rates, comparisons and studies. Gives figures, and leaves their wording to reports.

pub mod ablate;
pub mod check;
pub mod compare;
pub mod gap;
pub mod gauntlet;
pub mod leaderboard;
pub mod probe;
mod rate;
pub mod reversal;
mod stats;
pub mod study;
pub mod threshold;

pub use rate::{Counts, Measure, Rate, flipping_cases};
