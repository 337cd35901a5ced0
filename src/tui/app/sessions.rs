//! The Sessions screen and replay: opening, pinning, restoring, forking and playing.

use super::running::Settled;
use super::{App, Pane, Screen};
use crate::analysis::study::compare::Compare;
use crate::model::ModelSpec;
use crate::report::Report;
use crate::session::{Results, RevisionRecord, RunKind, Session};
use crate::tui::action::Action;
use crate::tui::event::{Effect, Job, JobFiles, Opening, SessionRow, Track};
use crate::tui::state::board::Board;
use crate::tui::state::overlay::Question;
use crate::tui::state::replay::Replay;
use crate::tui::state::source::Source;
use crate::tui::state::timeline::Timeline;
use crate::tui::theme::Tone;
use crate::tui::widgets::moved;
use crate::wording::counted;
use crate::workspace::Choices;
use std::sync::Arc;

fn settled(record: &RevisionRecord) -> Settled {
    Settled { files: record.files.clone(), results: record.results.clone() }
}

impl App {
    pub(super) fn list_sessions(&mut self, rows: Vec<SessionRow>) {
        self.sessions_cursor = self.sessions_cursor.min(rows.len().saturating_sub(1));
        self.sessions = rows;
    }

    pub(super) fn move_in_sessions(&mut self, pane: Pane, action: Action) {
        if pane == Pane::Sessions {
            self.sessions_cursor = moved(self.sessions_cursor, self.sessions.len(), action).unwrap_or(0);
            return;
        }
        let timeline = self.timeline_mut();
        match pane {
            Pane::Timeline => timeline.go_to(moved(timeline.cursor, timeline.records.len(), action).unwrap_or(0)),
            _ => drop(timeline.scroll.apply(action)),
        }
    }

    pub(super) fn opened(&mut self, opening: Opening, source: Source, records: Vec<RevisionRecord>) {
        match opening {
            Opening::Refresh => {
                let cursor = Some(self.timeline.cursor).filter(|cursor| cursor + 1 < self.timeline.records.len());
                self.timeline = Timeline::new(records);
                cursor.into_iter().for_each(|cursor| self.timeline.go_to(cursor));
                (self.source.session, self.source.notes) = (source.session, source.notes);
            }
            Opening::Replay if records.is_empty() => self.say("That session has no run yet.", Tone::Warn),
            Opening::Replay => {
                self.replay = Some(Replay::new(source, records));
                self.show_screen(Screen::Bench);
                self.follow_replay();
            }
            Opening::Continue => self.go_on_with(source, records),
        }
    }

    /// Shows the session's last results. No model is asked until the user says so.
    fn go_on_with(&mut self, source: Source, records: Vec<RevisionRecord>) {
        [Track::Bench, Track::Rescore, Track::Hand, Track::Study].into_iter().for_each(|track| self.stop(track));
        let mut benches = records.iter().rev().filter(|record| record.results.info.kind == RunKind::Bench);
        let last = benches.next();
        self.runs.previous = benches.find(|record| Some(&record.files) != last.map(|last| &last.files)).map(settled);
        (self.runs.latest, self.runs.pinned, self.runs.due) = (last.map(settled), None, None);
        self.runs.shown_files = last.map(|last| last.files.clone()).unwrap_or_default();
        (self.board, self.replay, self.hand, self.source) = (Board::default(), None, None, source);
        (self.gauntlet, self.evidence) = Default::default();
        last.into_iter().for_each(|last| self.board.show(last.results.clone(), false));
        self.rebase();
        self.timeline = Timeline::new(records);
        if self.screen == Screen::Sessions {
            self.show_screen(Screen::Bench);
            self.say(
                format!(
                    "Going on with this session. {} runs the workspace's files in it.",
                    self.config.keymap.key(Action::Run)
                ),
                Tone::Good,
            );
        }
    }

    pub(super) fn sessions_action(&mut self, action: Action) {
        let row = self.sessions.get(self.sessions_cursor).map(|row| row.path.clone());
        let record = if self.screen == Screen::Sessions { self.timeline().current().cloned() } else { None };
        match (action, record) {
            (Action::Open, _) if self.pane == Pane::Sessions => {
                self.effects.extend(row.map(|path| Effect::Open(Opening::Continue, path)))
            }
            (Action::ReplaySession, _) => self.effects.extend(row.map(|path| Effect::Open(Opening::Replay, path))),
            (Action::Pin, record) => self.pin(record.as_ref().map(settled)),
            (_, None) => self.say("This session has no revision yet.", Tone::Muted),
            (Action::Open, _) => {
                let cursor = self.timeline().cursor;
                let source = self
                    .source
                    .session
                    .clone()
                    .map(|session| Source::new(session, self.source.notes.clone()))
                    .unwrap_or_default();
                self.replay
                    .get_or_insert_with(|| Replay::new(source, self.timeline.records.clone()))
                    .go_to(cursor, usize::MAX);
                self.show_screen(Screen::Bench);
                self.follow_replay();
            }
            (Action::Mark, _) => self.timeline_mut().toggle_mark(),
            (Action::Fork, Some(record)) => {
                self.ask("Fork into the new folder", format!("fork-r{}", record.results.revision), Question::ForkPath)
            }
            (Action::Restore, Some(_)) if self.root.is_none() => self.say(
                format!(
                    "There is no workspace to restore into. {} forks a new one.",
                    self.config.keymap.key(Action::Fork)
                ),
                Tone::Warn,
            ),
            (Action::Restore, _) => {
                self.effects.extend(self.recorded_run().map(|(session, results)| Effect::Restore(session, results)))
            }
            _ => self.effects.push(Effect::ListModels),
        }
    }

    /// The run under the timeline's cursor, with its session.
    pub(super) fn recorded_run(&self) -> Option<(Arc<Session>, Box<Results>)> {
        Some((self.source().session.clone()?, Box::new(self.timeline().current()?.results.clone())))
    }

    fn pin(&mut self, chosen: Option<Settled>) {
        if let Some(replay) = &mut self.replay {
            let pinned = chosen.map_or_else(|| replay.board.results.clone(), |chosen| chosen.results);
            let message = format!("Changes are measured against r{}.", pinned.revision);
            replay.pin(pinned);
            return self.say(message, Tone::Good);
        }
        let chosen = chosen.or_else(|| self.runs.latest.clone().filter(|_| self.runs.pinned.is_none()));
        self.runs.pinned = chosen
            .filter(|chosen| self.runs.pinned.as_ref().is_none_or(|pinned| pinned.results.run != chosen.results.run));
        self.rebase();
        let against = self
            .runs
            .pinned
            .as_ref()
            .map_or("the last revision".to_owned(), |pinned| format!("r{}", pinned.results.revision));
        self.say(format!("Changes are measured against {against}."), Tone::Good);
    }

    /// Puts a revision's files into the editors, where they can be undone or saved.
    pub(super) fn restore(&mut self, revision: i64, disk: crate::files::Snapshot, files: crate::files::Snapshot) {
        self.replay = None;
        self.buffers.sync(disk);
        let differs = |path: &String, text| {
            self.buffers.get(path).map(|buffer| buffer.editor.text()).or(self.buffers.disk.get(path)) != Some(text)
        };
        let changed: Vec<_> = files.iter().filter(|(path, text)| differs(path, text)).collect();
        changed.iter().for_each(|(path, text)| self.buffers.open(path).editor.replace(text));
        self.show_screen(Screen::Bench);
        self.say(
            format!(
                "Restored r{revision} in {}, unsaved. {} saves.",
                counted(changed.len(), "file"),
                self.config.keymap.key(Action::Save)
            ),
            Tone::Good,
        );
        self.load(false);
    }

    pub(super) fn run_revision_on(&mut self, models: Vec<ModelSpec>) {
        let Some((session, results)) = self.recorded_run() else { return };
        let mut defenses: Vec<String> =
            results.info.defenses.iter().map(|defense| defense.path.clone()).filter(|path| !path.is_empty()).collect();
        defenses.dedup();
        let sampling = results.info.sampling;
        let choices = Choices {
            models,
            defenses,
            max_tokens: Some(sampling.max_tokens),
            temperature: Some(sampling.temperature),
            ..Choices::default()
        };
        self.prepare(
            Screen::Evidence,
            Job {
                cases: Some(results.cases.clone()),
                files: JobFiles::Recorded { session, revision: results.revision },
                study: Arc::new(Compare::WithRun(results)),
                choices,
                is_always_saved: true,
            },
        );
    }

    pub(super) fn replay_action(&mut self, action: Action) {
        let Some(replay) = &mut self.replay else { return };
        let tenth = (replay.length() / 10).max(1) as isize;
        match action {
            Action::Play => replay.toggle_play(self.now),
            Action::Faster | Action::Slower => replay.change_speed(action == Action::Faster),
            Action::NextRun => replay.go_to(replay.record + 1, usize::MAX),
            Action::PreviousRun => replay.go_to(replay.record.saturating_sub(1), usize::MAX),
            Action::Rescore => {
                let results = replay.timeline.records.get(replay.record).map(|record| Box::new(record.results.clone()));
                self.effects.extend(
                    replay
                        .source
                        .session
                        .clone()
                        .zip(results)
                        .map(|(session, results)| Effect::Rescore(session, results)),
                );
            }
            Action::SeekOn | Action::SeekBack => {
                replay.step(if action == Action::SeekOn { tenth } else { -tenth });
            }
            _ => {
                replay.next_step = None;
                replay.step(if action == Action::NextTrial { 1 } else { -1 });
            }
        }
        self.follow_replay();
    }

    /// With no workspace, the Gauntlet screen shows the recorded run's score.
    fn follow_replay(&mut self) {
        let results = &self.board().results;
        if self.root.is_none() && matches!(results.info.kind, RunKind::Practice | RunKind::Gauntlet) {
            let results = results.clone();
            self.gauntlet.show(Report::of(&results));
            self.gauntlet.results = results;
        }
    }

    pub(super) fn rescored(&mut self, results: Results) {
        let Some(replay) = self.replay.as_mut().filter(|replay| replay.board.results.run == results.run) else {
            return;
        };
        let recorded = &replay.timeline.records[replay.record].results;
        let changed = (0..results.entries.len()).filter(|slot| results.mark(*slot) != recorded.mark(*slot)).count();
        replay.board.show(results, false);
        (replay.is_rescored, replay.shown, replay.next_step) = (true, replay.length(), None);
        self.say(
            format!("Re-scored from the recorded replies: {} changed. The file has not.", counted(changed, "verdict")),
            Tone::Good,
        );
    }
}
