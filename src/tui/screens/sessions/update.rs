//! Opening a session, and what can be done with one of its revisions: replaying, restoring, forking and running it.

use super::action::{SessionsAction, SessionsPane, SessionsQuestion};
use super::state::Sessions;
use crate::analysis::study::compare::Compare;
use crate::model::ModelSpec;
use crate::session::{Note, Results};
use crate::tui::context::{Context, Request};
use crate::tui::dialog::Question;
use crate::tui::effect::{DiskEffect, EngineEffect, RecordedRun, SessionEffect};
use crate::tui::event::SessionRow;
use crate::tui::focus::Screen;
use crate::tui::shared::{Replay, SessionReader, Shared};
use crate::tui::study_job::{JobFiles, StudyJob};
use crate::tui::theme::Tone;
use crate::tui::widgets::list::Move;
use crate::workspace::Choices;
use std::sync::Arc;

impl Sessions {
    pub fn act(&mut self, action: SessionsAction, shared: &mut Shared, cx: &mut Context) {
        let revision = shared.shown().timeline.current().map(|record| record.results.revision);
        match (action, revision) {
            (SessionsAction::Replay, _) => {
                if let Some(path) = self.list.path_at(self.cursor) {
                    cx.effect(SessionEffect::Replay(path));
                }
            }
            (SessionsAction::Unfold, _) => self.cursor = self.list.toggle(self.cursor),
            (SessionsAction::Prune, _) => self.list.offer_pruning(self.cursor, &shared.workspace.session.reader, cx),
            (_, None) => say_timeline_is_empty(cx),
            (SessionsAction::Mark, Some(_)) => shared.shown_mut().timeline.toggle_mark(),
            (SessionsAction::Restore, Some(_)) => restore(shared, cx),
            (SessionsAction::RunElsewhere, Some(_)) => cx.effect(EngineEffect::ListModels),
            (SessionsAction::Fork, Some(revision)) => {
                let question = Question::Sessions(SessionsQuestion::ForkFolder);
                cx.ask("Fork into the new folder", format!("fork-r{revision}"), question);
            }
        }
    }

    pub fn ask_for_note(&self, cx: &mut Context) {
        cx.ask("Note on this revision", "", Question::Sessions(SessionsQuestion::NoteOnRevision));
    }

    pub fn answer(&self, question: SessionsQuestion, answer: &str, shared: &mut Shared, cx: &mut Context) {
        match question {
            SessionsQuestion::ForkFolder => {
                if let Some(run) = shared.shown().selected_run() {
                    cx.effect(SessionEffect::Fork {
                        folder: answer.into(),
                        run,
                        in_use: shared.workspace.models_in_use(),
                    });
                }
            }
            SessionsQuestion::NoteOnRevision => {
                if let Some(record) = shared.workspace.session.timeline.current() {
                    let note = Note { run: record.results.run, slot: None, text: answer.to_owned(), outcome: None };
                    shared.workspace.add_note(note, cx);
                }
            }
        }
    }

    /// Goes on with the session under the cursor, or replays from the revision under it.
    pub fn open(&self, shared: &mut Shared, cx: &mut Context) {
        match self.pane {
            SessionsPane::Sessions => {
                if let Some(path) = self.list.path_at(self.cursor) {
                    cx.effect(SessionEffect::Continue(path));
                }
            }
            SessionsPane::Timeline | SessionsPane::Diff => replay_from_cursor(shared, cx),
        }
    }

    /// Runs the revision under the cursor on other models, and compares that with what was recorded.
    pub fn run_elsewhere(&self, models: Vec<ModelSpec>, shared: &Shared, cx: &mut Context) {
        let Some(RecordedRun { session, results }) = shared.shown().selected_run() else { return };
        let job = StudyJob {
            choices: Choices { models, ..choices_of(&results) },
            cases: Some(results.cases.clone()),
            files: JobFiles::Recorded { session, revision: results.revision },
            study: Arc::new(Compare::WithRun(results)),
            is_always_saved: true,
        };
        cx.request(Request::StartStudy(Box::new(job)));
    }

    /// Asks for the list and the timeline as they now are.
    pub fn refresh(&self, cx: &mut Context) {
        cx.effect(SessionEffect::List);
        cx.effect(SessionEffect::ReadTimeline);
    }

    pub fn listed(&mut self, rows: Vec<SessionRow>) {
        self.list.replace(rows);
        self.cursor = self.cursor.min(self.list.listed().len().saturating_sub(1));
    }

    pub fn move_in(&mut self, pane: SessionsPane, step: Move, shared: &mut Shared) {
        let timeline = &mut shared.shown_mut().timeline;
        match pane {
            SessionsPane::Sessions => self.cursor = step.apply(self.cursor, self.list.listed().len()),
            SessionsPane::Timeline => timeline.go_to(step.apply(timeline.cursor(), timeline.records.len())),
            SessionsPane::Diff => timeline.diff_scroll.apply(step),
        }
    }

    pub fn click_row(&mut self, pane: SessionsPane, row: usize, shared: &mut Shared) {
        match pane {
            SessionsPane::Sessions => self.cursor = row,
            SessionsPane::Timeline => shared.shown_mut().timeline.go_to(row),
            SessionsPane::Diff => {}
        }
    }
}

fn say_timeline_is_empty(cx: &mut Context) {
    cx.say("This session has no revision yet.", Tone::Muted);
}

fn restore(shared: &Shared, cx: &mut Context) {
    if !shared.has_workspace {
        let fork = cx.key(SessionsAction::Fork);
        return cx.say(format!("There is no workspace to restore into. {fork} forks a new one."), Tone::Warn);
    }
    if let Some(run) = shared.shown().selected_run() {
        cx.effect(DiskEffect::Restore(run));
    }
}

fn replay_from_cursor(shared: &mut Shared, cx: &mut Context) {
    let timeline = &shared.shown().timeline;
    if timeline.current().is_none() {
        return say_timeline_is_empty(cx);
    }
    let record = timeline.cursor();
    let live = &shared.workspace.session;
    let replay = shared.replay.get_or_insert_with(|| {
        let reader = SessionReader::new(live.reader.session.clone(), live.reader.notes.clone());
        Replay::new(reader, live.timeline.records.clone())
    });
    replay.show_run(record);
    cx.request(Request::Show(Screen::Bench));
    cx.request(Request::ReplayMoved);
}

/// The defenses and the sampling of a recorded run.
fn choices_of(results: &Results) -> Choices {
    let paths = results.info.defenses.iter().map(|defense| defense.path.clone());
    let mut defenses: Vec<String> = paths.filter(|path| !path.is_empty()).collect();
    // An ablation has the same file many times.
    defenses.dedup();
    Choices {
        defenses,
        max_tokens: Some(results.info.sampling.max_tokens),
        temperature: Some(results.info.sampling.temperature),
        ..Choices::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::effect::Effect;
    use crate::tui::shared::Timeline;
    use crate::tui::test_support::{context, records, shared};

    #[test]
    fn a_replay_starts_at_the_cursor_and_leaves_the_workspaces_timeline_where_it_was() {
        let (mut sessions, mut shared, mut cx) = (Sessions::default(), shared(), context());
        shared.workspace.session.timeline = Timeline::new(records(3));
        sessions.move_in(SessionsPane::Timeline, Move::Up, &mut shared);
        sessions.open(&mut shared, &mut cx);
        assert_eq!(shared.shown().board.results.revision, 2);
        sessions.move_in(SessionsPane::Timeline, Move::Top, &mut shared);
        assert_eq!((shared.shown().timeline.cursor(), shared.workspace.session.timeline.cursor()), (0, 1));
    }

    #[test]
    fn an_empty_timeline_has_nothing_to_replay_or_fork() {
        let (mut sessions, mut shared, mut cx) = (Sessions::default(), shared(), context());
        sessions.open(&mut shared, &mut cx);
        sessions.act(SessionsAction::Fork, &mut shared, &mut cx);
        assert!(shared.replay.is_none() && cx.next_request().is_none());
        assert_eq!(cx.messages.status().unwrap().text, "This session has no revision yet.");
    }

    #[test]
    fn the_cursor_stays_on_a_session_when_the_list_shrinks() {
        let row = |name: &str| SessionRow { path: name.into(), ..SessionRow::default() };
        let (mut sessions, mut shared, mut cx) = (Sessions::default(), shared(), context());
        sessions.listed(vec![row("new"), row("old")]);
        sessions.move_in(SessionsPane::Sessions, Move::Bottom, &mut shared);
        sessions.listed(vec![row("new")]);
        sessions.act(SessionsAction::Replay, &mut shared, &mut cx);
        assert!(matches!(&cx.take_effects()[..], [Effect::Session(SessionEffect::Replay(path))] if path == "new"));
    }
}
