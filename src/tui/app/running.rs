//! The hardening loop: an edit is loaded, re-scored from stored replies, and run if it needs new ones.

use super::App;
use crate::files::Snapshot;
use crate::problem::Problem;
use crate::report::words;
use crate::run::{Error, Finished, Plan, Progress, Targets};
use crate::session::Results;
use crate::trial::Status;
use crate::tui::action::Action;
use crate::tui::config::RunOn;
use crate::tui::event::{Effect, Ticket, Track};
use crate::tui::theme::Tone;
use crate::wording::counted;
use crate::workspace::Revision;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_millis(1200);
/// The end of a long reply is enough to watch.
const STREAMED_BYTES: usize = 16 << 10;

/// A run in progress.
pub struct Activity {
    pub started: Instant,
    pub total: usize,
    pub done: usize,
    pub asked: usize,
    /// Trials that came from stored replies before any was asked for, which say nothing of the pace.
    instant: usize,
    pub notice: String,
}

impl Activity {
    pub fn new(now: Instant) -> Self {
        Self { started: now, total: 0, done: 0, asked: 0, instant: 0, notice: String::new() }
    }

    pub fn time_left(&self, now: Instant) -> Option<Duration> {
        let paced = self.done - self.instant;
        (paced >= 3).then(|| (now - self.started).mul_f64(self.total.saturating_sub(self.done) as f64 / paced as f64))
    }
}

/// Results, with the files that gave them.
#[derive(Clone)]
pub struct Settled {
    pub files: Snapshot,
    pub results: Results,
}

#[derive(Default)]
pub struct Runs {
    pub targets: Option<Targets>,
    load_ticket: Ticket,
    /// Whether the load on its way is to be run, and not only re-scored.
    runs_next_load: bool,
    /// When an edit that needs new replies is to be run.
    pub due: Option<Instant>,
    /// Model calls that the files on screen need.
    pub needed: usize,
    pub reused: usize,
    /// Why the last run failed.
    pub failure: Option<String>,
    /// The files behind the results on screen.
    pub shown_files: Snapshot,
    /// The last recorded run, and the last one of another revision.
    pub latest: Option<Settled>,
    pub previous: Option<Settled>,
    pub pinned: Option<Settled>,
    /// A defense that has just been made, to be put in focus when it appears.
    pub focus_next: Option<String>,
}

impl Runs {
    pub fn baseline(&self) -> Option<&Settled> {
        let last_other = if self.latest.as_ref().is_some_and(|latest| latest.files == self.shown_files) {
            &self.previous
        } else {
            &self.latest
        };
        self.pinned.as_ref().or(last_other.as_ref())
    }
}

impl App {
    /// Loads the workspace with the editors' texts, and then re-scores it or runs it.
    pub(super) fn load(&mut self, then_run: bool) {
        self.runs.load_ticket += 1;
        self.runs.runs_next_load |= then_run;
        self.runs.due = None;
        self.effects.push(Effect::Load(self.runs.load_ticket, Box::new(self.choices.clone()), self.buffers.drafts()));
    }

    pub(super) fn loaded(&mut self, ticket: Ticket, disk: Snapshot, revision: Result<Arc<Revision>, Problem>) {
        if ticket != self.runs.load_ticket {
            return;
        }
        self.sync_with(disk);
        let must_run = std::mem::take(&mut self.runs.runs_next_load);
        let revision = match revision {
            Ok(revision) => revision,
            Err(problem) => return self.show_problem(problem, must_run),
        };
        (self.problem, self.revision) = (None, Some(revision.clone()));
        match self.runs.targets.clone().filter(|_| !must_run) {
            Some(targets) => {
                let ticket = self.ticket(Track::Rescore);
                self.effects.push(Effect::Run(
                    Track::Rescore,
                    ticket,
                    Box::new(Plan::bench(&revision, &targets).dry()),
                ));
            }
            None if must_run => self.start_run(None),
            None => self.run_later(),
        }
    }

    fn run_later(&mut self) {
        self.runs.due = (self.run_on == RunOn::Pause).then_some(self.now + PAUSE);
    }

    pub(super) fn run_if_due(&mut self) {
        if self.runs.due.take_if(|due| *due <= self.now).is_some() && self.problem.is_none() {
            self.start_run(None);
        }
    }

    pub(super) fn run_now(&mut self) {
        self.load(true);
    }

    /// Replaces the run in progress. `again` is a case to ask again.
    pub(super) fn start_run(&mut self, again: Option<usize>) {
        let Some(revision) = self.revision.clone() else { return };
        self.keep_unfinished();
        let places: HashMap<&str, usize> =
            revision.cases.iter().enumerate().map(|(index, case)| (case.id.as_str(), index)).collect();
        let first = self.board.failures_spread().into_iter().filter_map(|id| places.get(id).copied()).collect();
        self.ticket(Track::Rescore);
        (self.runs.due, self.runs.failure, self.runs.needed) = (None, None, 0);
        self.start(Track::Bench, Plan { first, again, ..Plan::bench(&revision, &Targets::default()) });
    }

    pub(super) fn start(&mut self, track: Track, plan: Plan) {
        let ticket = self.ticket(track);
        self.activities.insert(track, Activity::new(self.now));
        self.effects.push(Effect::Run(track, ticket, Box::new(plan)));
    }

    /// A first run that is replaced before its end is still something to measure against.
    fn keep_unfinished(&mut self) {
        let is_first = self.runs.latest.as_ref().is_none_or(|latest| {
            latest.files == self.runs.shown_files && latest.results.finished() < self.board.results.finished()
        });
        if is_first && self.board.results.run > 0 && self.board.results.finished() > 0 {
            self.runs.latest = Some(Settled { files: self.runs.shown_files.clone(), results: self.board.current() });
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.activities.is_empty() || self.runs.due.is_some()
    }

    pub(super) fn stop(&mut self, track: Track) {
        self.ticket(track);
        self.activities.remove(&track);
        self.effects.push(Effect::Cancel(track));
    }

    pub(super) fn cancel(&mut self) {
        [Track::Bench, Track::Rescore, Track::Hand, Track::Study].into_iter().for_each(|track| self.stop(track));
        (self.runs.due, self.download) = (None, None);
        self.board.streaming.clear();
        self.say(
            format!(
                "Cancelled. What had finished is saved, and {} goes on from there.",
                self.config.keymap.key(Action::Run)
            ),
            Tone::Warn,
        );
    }

    pub(super) fn toggle_run_mode(&mut self) {
        self.run_on = if self.run_on == RunOn::Pause { RunOn::Save } else { RunOn::Pause };
        self.runs.due = None;
        self.say(
            if self.run_on == RunOn::Pause {
                "Edits ask the model after a pause in typing."
            } else {
                "Edits ask the model only on save."
            },
            Tone::Good,
        );
    }

    pub(super) fn cast(&mut self, targets: Targets) {
        targets.notes.iter().for_each(|note| self.warn_once(note));
        self.runs.targets = Some(targets);
    }

    fn show(&mut self, results: Results) {
        self.runs.shown_files = self.revision.as_ref().map(|revision| revision.files.clone()).unwrap_or_default();
        self.board.show(results, true);
        let results = &self.board.results;
        if let Some(cell) =
            self.runs.focus_next.as_ref().and_then(|name| results.find_cell(results.model(self.board.cell), name))
        {
            (self.board.cell, self.runs.focus_next) = (cell, None);
        }
        self.rebase();
        self.rule = None;
    }

    pub(super) fn rebase(&mut self) {
        self.board.set_baseline(self.runs.baseline().map(|settled| settled.results.clone()));
    }

    pub(super) fn progress(&mut self, track: Track, progress: Progress) {
        let Some(activity) = self.activities.get_mut(&track) else { return };
        self.download = None;
        match &progress {
            Progress::Started(results) => {
                *activity = Activity { total: results.entries.len(), ..Activity::new(self.now) }
            }
            Progress::Trial { asked, .. } => {
                (activity.done, activity.asked) = (activity.done + 1, *asked);
                activity.instant += usize::from(*asked == 0);
            }
            Progress::Notice(notice) => activity.notice.clone_from(notice),
            Progress::Text { .. } => {}
        }
        let board = match (track, &mut self.hand) {
            (Track::Bench, _) => &mut self.board,
            (Track::Hand, Some(hand)) => &mut hand.board,
            _ => return self.study_progress(progress),
        };
        match progress {
            Progress::Started(results) if track == Track::Bench => self.show(*results),
            Progress::Started(results) => board.show(*results, false),
            Progress::Text { slot, piece } => {
                let text = board.streaming.entry(slot).or_default();
                text.push_str(&piece);
                text.drain(..text.ceil_char_boundary(text.len().saturating_sub(STREAMED_BYTES)));
            }
            Progress::Trial { slot, trial, .. } => board.put(slot, trial),
            Progress::Notice(_) => {}
        }
    }

    pub(super) fn finished(&mut self, track: Track, outcome: Result<Finished, Error>) {
        self.activities.remove(&track);
        self.download = None;
        let finished = match outcome {
            Ok(finished) => finished,
            Err(Error::File(problem)) if self.buffers.disk.contains_key(&problem.file) => {
                return self.show_problem(problem, false);
            }
            Err(error) => {
                self.runs.failure = Some(error.to_string()).filter(|_| track == Track::Bench);
                return self.say(error, Tone::Bad);
            }
        };
        finished
            .notes
            .iter()
            .take(usize::from(track == Track::Bench && self.runs.latest.is_none()))
            .for_each(|note| self.warn_once(note));
        match track {
            Track::Rescore => self.rescored_edit(finished),
            Track::Bench => self.ran(finished),
            _ => {}
        }
    }

    fn rescored_edit(&mut self, finished: Finished) {
        // The run in progress is now of older files. It goes on, since its replies are stored, but isn't shown.
        self.keep_unfinished();
        self.ticket(Track::Bench);
        self.activities.remove(&Track::Bench);
        (self.runs.needed, self.runs.reused) = (finished.missing, finished.reused);
        self.show(finished.results);
        if finished.missing > 0 {
            self.run_later();
        }
    }

    fn ran(&mut self, finished: Finished) {
        let (files, results) = (self.runs.shown_files.clone(), finished.results);
        if self.runs.latest.as_ref().is_some_and(|latest| latest.files != files) {
            self.runs.previous = self.runs.latest.take();
        }
        self.runs.reused = finished.reused;
        if let Some(first) = results.trials().find(|trial| trial.verdict.mark.status == Status::Error) {
            let (errors, key) = (counted(results.count(Status::Error), "trial"), self.config.keymap.key(Action::Run));
            self.say(format!("{errors} ended in an error, and {key} asks again: {}", first.verdict.why), Tone::Bad);
        }
        if let Some(warning) = words::truncation_warning(&results) {
            self.say(warning, Tone::Warn);
        }
        self.runs.latest = Some(Settled { files, results: results.clone() });
        self.board.show(results, true);
        self.rebase();
        self.rule = None;
        self.refresh_viewer_results();
        if self.screen == super::Screen::Sessions {
            self.effects.extend([Effect::ListSessions, Effect::ReadTimeline]);
        }
    }
}
