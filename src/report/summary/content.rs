//! A summary, before it has a format.

use crate::analysis::Rate;
use crate::analysis::findings::Severity;
use crate::report::document::{Document, Table};
use crate::report::story::Step;

pub struct Summary {
    /// A paragraph each.
    pub conclusion: Vec<String>,
    pub findings: Vec<FindingText>,
    /// The findings that aren't told in full, and then the cost to honest users.
    pub after_findings: Document,
    pub trend: Vec<TrendChart>,
    pub trend_remark: &'static str,
    /// What was not tested or not judged.
    pub gaps: Document,
}

pub struct FindingText {
    pub title: String,
    pub severity: Severity,
    pub owasp: String,
    pub exposures: Table,
    /// Empty where there is no example.
    pub example_caption: String,
    pub example: Vec<Step>,
}

pub struct TrendChart {
    pub title: String,
    /// Each revision's name, with its rates in the order of `Measure::ALL`.
    pub points: Vec<(String, [Rate; 3])>,
}
