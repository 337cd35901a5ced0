//! What the HTML and Markdown reports open with: a conclusion, the findings, their cost, the trend and the gaps.

mod conclusion;
mod content;
mod example;
mod findings;
mod sections;
pub mod terms;

pub use content::{FindingText, Summary, TrendChart};
pub use sections::summary;
