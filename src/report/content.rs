//! A report, before it has a format.

use super::document::Document;
use crate::session::Results;
use serde_json::Value;

/// What a command found, in words and as data.
#[derive(Debug, Clone, Default)]
pub struct Report {
    pub document: Document,
    pub json: Value,
}

/// A study's findings, which can be put into words.
pub trait Describe {
    /// Adds them to a report of the results that they were found in.
    fn describe(&self, report: &mut Report, results: &Results);
}
