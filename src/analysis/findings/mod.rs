//! A run as someone would act on it: each harm that reached or is open, the trend, and what honest users paid.

mod assess;
mod damage;
mod finding;
mod honest_users;
mod trend;

pub use assess::Assessment;
pub use damage::{Damage, Severity};
pub use finding::{Example, Exposure, Finding, Setup};
pub use honest_users::{Breaker, broken_by, failures_of_the_model};
