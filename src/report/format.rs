//! The formats that a report can be printed in.

use super::json::{self, escaped};
use super::{Report, csv, html, junit, markdown};
use crate::session::Results;
use crate::stored::{Mark, Status};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    /// The summary.
    Json,
    /// One trial a line.
    Jsonl,
    /// One trial a row.
    Csv,
    Md,
    /// One self-contained page.
    Html,
    Junit,
}

impl Format {
    /// Whether it needs the trace of a trial with this mark.
    pub fn needs(self, mark: &Mark) -> bool {
        !matches!(self, Self::Table | Self::Json) || mark.status != Status::Assessed || mark.has_audit_finding()
    }
}

/// Some trials of a longer run, in a format that can be printed as they come.
pub fn rows(format: Format, results: &Results, are_first: bool) -> Option<String> {
    match format {
        Format::Jsonl => Some(json::lines(results)),
        Format::Csv if are_first => Some(csv::render(results)),
        Format::Csv => Some(csv::rows(results)),
        _ => None,
    }
}

impl Report {
    /// For a report with no trials behind it, the formats that list trials print its JSON.
    pub fn render(&self, format: Format, results: Option<&Results>) -> String {
        match (format, results) {
            (Format::Table, _) => self.document.to_text(),
            (Format::Md, _) => markdown::render(&self.document, results),
            (Format::Html, _) => html::render(&self.document, results),
            (Format::Jsonl, Some(results)) => json::lines(results),
            (Format::Csv, Some(results)) => csv::render(results),
            (Format::Junit, Some(results)) => junit::render(results),
            (Format::Jsonl, None) => escaped(&self.json.to_string()) + "\n",
            (Format::Json | Format::Csv | Format::Junit, _) => escaped(&format!("{:#}\n", self.json)),
        }
    }
}
