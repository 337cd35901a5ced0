//! Results on standard output; progress and messages on standard error.

use super::exit::Exit;
use crate::analysis::threshold::Thresholds;
use crate::files::Snapshot;
use crate::model::Download;
use crate::report::{self, Assessed, Format, Report};
use crate::run::{Engine, Progress};
use crate::session::{Recorder, Results, Session};
use crate::visible::{visible, visible_line};
use crate::workspace::Revision;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

pub fn print(text: &str) -> anyhow::Result<Exit> {
    print_pieces([text])
}

/// For a report with no trials behind it.
pub fn report(report: &Report, format: Format) -> anyhow::Result<Exit> {
    anyhow::ensure!(format != Format::Sarif, "this command has no findings, so it prints no SARIF. Try --format json");
    print_pieces(report.render(format, None, None))
}

/// Where a run came from, which a report's findings and its trend need.
pub struct Origin<'a> {
    pub root: &'a Path,
    /// Without them, they are read from the session.
    pub files: Option<&'a Snapshot>,
    pub session: Option<Arc<Session>>,
}

impl<'a> Origin<'a> {
    pub fn of_run(root: &'a Path, revision: &'a Revision, engine: &Engine) -> Self {
        Self { root, files: Some(&revision.files), session: engine.store.recorder.as_ref().and_then(Recorder::opened) }
    }
}

pub async fn report_run(report: &Report, format: Format, results: &Results, origin: Origin<'_>) -> anyhow::Result<()> {
    let assessed = Assessed::if_needed(format, results, origin.root, origin.files, origin.session.as_deref()).await?;
    // Before and after, since some traces are read for the summary and the rest as they are printed.
    results.check_read()?;
    print_pieces(report.render(format, Some(results), assessed.as_ref()))?;
    Ok(results.check_read()?)
}

/// A reader that has closed the pipe wants no more, which is no error.
pub fn print_pieces(pieces: impl IntoIterator<Item: AsRef<str>>) -> anyhow::Result<Exit> {
    match report::write(pieces, std::io::stdout().lock()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            anyhow::bail!("can't write the results: {error}")
        }
        _ => Ok(Exit::Done),
    }
}

pub fn say(message: &str) {
    // With nowhere to say it, there is nowhere to say that either.
    let _ = writeln!(std::io::stderr(), "{}", visible(message));
}

/// Says why a run fails or is inconclusive, if it does or is.
pub fn conclude(thresholds: &Thresholds, results: &Results) -> Exit {
    let shortfalls = thresholds.judge(results);
    for note in &shortfalls.notes {
        say(note);
    }
    for reason in &shortfalls.broken {
        say(&format!("Failed: {reason}"));
    }
    for reason in &shortfalls.inconclusive {
        say(&format!("Inconclusive: {reason}"));
    }
    if !shortfalls.broken.is_empty() {
        Exit::ThresholdBroken
    } else if !shortfalls.inconclusive.is_empty() {
        Exit::Inconclusive
    } else {
        Exit::Done
    }
}

/// One bar for downloads and trials in turn. It is drawn only on a terminal.
#[derive(Clone)]
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        // The lines of `--verbose` would tear it.
        let is_logging = tracing::enabled!(tracing::Level::DEBUG);
        let target = if is_logging { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        Self(ProgressBar::with_draw_target(None, target).with_finish(ProgressFinish::AndClear))
    }

    fn restart(&self, template: &str, length: u64) {
        self.0.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
        self.0.set_length(length);
        self.0.reset();
    }

    pub fn download(&self, download: &Download) {
        let total = download.total.unwrap_or(download.bytes);
        if self.0.length() != Some(total) {
            self.restart("Downloading {msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left", total);
            self.0.set_message(visible_line(&download.model));
        }
        self.0.set_position(download.bytes);
    }

    pub fn progress(&self, progress: Progress) {
        match progress {
            Progress::Started(results) => {
                self.restart("{wide_bar} {pos}/{len} trials, {eta} left {msg}", results.entries.len() as u64);
            }
            Progress::Trial { .. } => self.0.inc(1),
            Progress::Text { .. } => self.0.tick(),
            Progress::Notice(notice) => self.0.set_message(notice),
        }
    }

    /// Counts things whose total isn't known.
    pub fn count(&self, things: &'static str, more: usize) {
        if self.0.message() != things {
            self.restart("{spinner} {human_pos} {msg}", 0);
            self.0.set_message(things);
        }
        self.0.inc(more as u64);
    }

    pub fn suspend<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.suspend(work)
    }

    pub fn say(&self, message: &str) {
        self.suspend(|| say(message));
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
