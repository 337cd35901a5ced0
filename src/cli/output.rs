//! Results on standard output; progress and messages on standard error.

use super::exit::Exit;
use crate::analysis::threshold::Thresholds;
use crate::model::Download;
use crate::report::{self, Format, Report};
use crate::run::Progress;
use crate::session::Results;
use crate::visible::{visible, visible_line};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::Write;

pub fn print(text: &str) -> anyhow::Result<Exit> {
    print_pieces([text])
}

pub fn report(report: &Report, format: Format, results: Option<&Results>) -> anyhow::Result<Exit> {
    // Before and after, since some traces are read for the summary and the rest as they are printed.
    results.map_or(Ok(()), Results::check_read)?;
    print_pieces(report.render(format, results))?;
    results.map_or(Ok(()), Results::check_read)?;
    Ok(Exit::Done)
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
