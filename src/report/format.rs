//! The formats that a report can be printed in.

use super::json::{self, escaped};
use super::{Report, csv, html, junit, markdown};
use crate::session::Results;
use std::io::{BufWriter, Write};

/// A report's text, made as it is written so that only one trial is in memory at a time.
pub type Pieces<'a> = Box<dyn Iterator<Item = String> + 'a>;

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

/// Some trials of a longer run, in a format that can be printed as they come.
pub fn rows(format: Format, results: &Results, are_first: bool) -> Option<Pieces<'_>> {
    match format {
        Format::Jsonl => Some(Box::new(json::lines(results))),
        Format::Csv => Some(Box::new(are_first.then(csv::header).into_iter().chain(csv::rows(results)))),
        _ => None,
    }
}

impl Report {
    /// For a report with no trials behind it, the formats that list trials print its JSON.
    pub fn render<'a>(&'a self, format: Format, results: Option<&'a Results>) -> Pieces<'a> {
        let whole = match (format, results) {
            _ if let Some(rows) = results.and_then(|results| rows(format, results, true)) => return rows,
            (Format::Html, _) => return Box::new(html::render(&self.document, results)),
            (Format::Junit, Some(results)) => return Box::new(junit::render(results)),
            (Format::Table, _) => self.document.to_text(),
            (Format::Md, _) => markdown::render(&self.document, results),
            (Format::Jsonl, _) => escaped(&self.json.to_string()) + "\n",
            (Format::Json | Format::Csv | Format::Junit, _) => escaped(&format!("{:#}\n", self.json)),
        };
        Box::new(std::iter::once(whole))
    }
}

pub fn write(pieces: impl IntoIterator<Item: AsRef<str>>, to: impl Write) -> std::io::Result<()> {
    let mut to = BufWriter::new(to);
    for piece in pieces {
        to.write_all(piece.as_ref().as_bytes())?;
    }
    to.flush()
}
