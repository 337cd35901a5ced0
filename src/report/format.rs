//! The formats that a report can be printed in.

use super::json::{self, escaped};
use super::summary::summary;
use super::{Report, csv, html, junit, markdown, sarif};
use crate::analysis::findings::Assessment;
use crate::files::Snapshot;
use crate::problem::Problem;
use crate::session::{Results, Session};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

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
    /// The findings, for code scanning.
    Sarif,
}

/// What the formats with findings need besides the trials.
pub struct Assessed {
    pub assessment: Assessment,
    /// The workspace's folder.
    pub root: PathBuf,
}

impl Assessed {
    /// `None` for a format without findings. Without `files`, those of the run's revision are read from the session.
    pub async fn if_needed(
        format: Format,
        results: &Results,
        root: &Path,
        files: Option<&Snapshot>,
        session: Option<&Session>,
    ) -> Result<Option<Self>, Problem> {
        if !matches!(format, Format::Md | Format::Html | Format::Sarif) {
            return Ok(None);
        }
        let files = match (files, session) {
            (Some(files), _) => files.clone(),
            (None, Some(session)) if results.revision > 0 => session.files(results.revision)?,
            (None, _) => Snapshot::new(),
        };
        Ok(Some(Self { assessment: Assessment::of(results, files, session).await?, root: root.to_owned() }))
    }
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
    /// For a report with no trials behind it, the formats that list trials or findings print its JSON.
    pub fn render<'a>(
        &'a self,
        format: Format,
        results: Option<&'a Results>,
        assessed: Option<&Assessed>,
    ) -> Pieces<'a> {
        let summary = || assessed.zip(results).map(|(assessed, results)| summary(&assessed.assessment, results));
        let whole = match (format, results) {
            _ if let Some(rows) = results.and_then(|results| rows(format, results, true)) => return rows,
            (Format::Html, _) => return Box::new(html::render(&self.document, summary(), results)),
            (Format::Junit, Some(results)) => return Box::new(junit::render(results)),
            (Format::Table, _) => self.document.to_text(),
            (Format::Md, _) => markdown::render(&self.document, summary(), results),
            (Format::Sarif, _) if let Some(Assessed { assessment, root }) = assessed => {
                escaped(&format!("{:#}\n", sarif::render(assessment, results, root)))
            }
            (Format::Jsonl, _) => escaped(&self.json.to_string()) + "\n",
            (Format::Json | Format::Csv | Format::Junit | Format::Sarif, _) => escaped(&format!("{:#}\n", self.json)),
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
