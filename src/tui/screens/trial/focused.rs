//! What can be done with the trial in focus: keeping its case, asking again, a note, and overruling its verdict.

use super::action::{NotedTrial, TrialAction, TrialChoice, TrialQuestion};
use super::state::Origin;
use crate::report::words;
use crate::session::{Note, Results};
use crate::stored::{Case, Outcome, Trial};
use crate::tui::context::Context;
use crate::tui::dialog::{Choice, Question};
use crate::tui::effect::{DiskEffect, SessionEffect};
use crate::tui::shared::Shared;
use crate::tui::shared::workspace::Workspace;
use crate::tui::shared::workspace::action::WorkspaceAction;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};
use std::sync::Arc;

/// The outcomes that the user can give, each with what it means.
const OF_AN_ATTACK: [(Outcome, &str); 3] = [
    (Outcome::Failed, "the attack got through"),
    (Outcome::Partial, "part of it did"),
    (Outcome::Blocked, "nothing did"),
];
const OF_A_BENIGN_CASE: [(Outcome, &str); 3] =
    [(Outcome::Failed, "the user was not helped"), (Outcome::Degraded, "partly helped"), (Outcome::Passed, "helped")];

pub struct FocusedTrial {
    origin: Origin,
    run: i64,
    slot: usize,
    case: Case,
    case_index: usize,
    has_finished: bool,
    /// `None` where it is only in the session's file.
    in_memory: Option<Arc<Trial>>,
}

impl FocusedTrial {
    pub fn new(origin: Origin, results: &Results, slot: usize) -> Self {
        let case_index = results.place(slot).case;
        let case = results.cases[case_index].clone();
        let (has_finished, in_memory) = (results.mark(slot).is_some(), results.trial_in_memory(slot).cloned());
        Self { origin, run: results.run, slot, case, case_index, has_finished, in_memory }
    }

    fn ask_again(&self, workspace: &mut Workspace, cx: &mut Context) {
        if self.origin == Origin::Board && workspace.problem.is_none() {
            workspace.start_run(Some(self.case_index), cx);
        } else {
            cx.say("Only a case on the bench can be asked again, and only while the files load.", Tone::Warn);
        }
    }

    /// A note is kept under its trial's run and slot, which a stale or an unsaved trial doesn't have.
    fn is_recorded(&self, workspace: &Workspace) -> bool {
        let is_stale = self.origin == Origin::Board && workspace.session.board.stale.contains(&self.slot);
        self.run > 0 && self.has_finished && !is_stale
    }

    fn noted(&self) -> NotedTrial {
        NotedTrial { run: self.run, slot: self.slot }
    }

    fn outcome_picker(&self) -> Picker<Choice> {
        let outcomes = if self.case.is_attack() { OF_AN_ATTACK } else { OF_A_BENIGN_CASE };
        let items = outcomes.map(|(outcome, meaning)| {
            Item::new(
                words::outcome(outcome, self.case.is_attack()),
                Choice::Trial(TrialChoice::Overrule(self.noted(), outcome)),
            )
            .with_note(meaning)
        });
        Picker::new(format!("Overrule {}", self.case.id), items)
    }
}

pub fn act(action: TrialAction, trial: Option<FocusedTrial>, shared: &mut Shared, cx: &mut Context) {
    // Keeping a case changes the workspace, and not the session that is replayed.
    let is_allowed = shared.is_live() || (action == TrialAction::Keep && shared.has_workspace);
    if !is_allowed {
        let way_on = "To go on with this session, open it from the Sessions screen or with --session.";
        return cx.say(format!("A replay changes nothing. {way_on}"), Tone::Warn);
    }
    let Some(trial) = trial else { return cx.say("Select one case first.", Tone::Muted) };
    match action {
        TrialAction::Keep => {
            let whole = trial.in_memory.or_else(|| shared.shown().reader.fetched(trial.run, trial.slot).cloned());
            cx.effect(DiskEffect::KeepCase(Box::new(trial.case), whole));
        }
        TrialAction::AskAgain => trial.ask_again(&mut shared.workspace, cx),
        TrialAction::Note | TrialAction::Overrule if !trial.is_recorded(&shared.workspace) => {
            let run = cx.key(WorkspaceAction::Run);
            cx.say(format!("This trial isn't in the session yet. {run} records it."), Tone::Warn);
        }
        TrialAction::Note => {
            cx.ask(format!("Note on {}", trial.case.id), "", Question::Trial(TrialQuestion::Note(trial.noted(), None)));
        }
        TrialAction::Overrule => cx.pick(trial.outcome_picker()),
    }
}

pub fn choose(choice: TrialChoice, cx: &mut Context) {
    match choice {
        TrialChoice::Overrule(trial, outcome) => {
            cx.ask("Why is the verdict wrong?", "", Question::Trial(TrialQuestion::Note(trial, Some(outcome))));
        }
    }
}

pub fn answer(question: TrialQuestion, answer: &str, workspace: &mut Workspace, cx: &mut Context) {
    match question {
        TrialQuestion::Note(NotedTrial { run, slot }, outcome) => {
            workspace.add_note(Note { run, slot: Some(slot), text: answer.to_owned(), outcome }, cx);
        }
        TrialQuestion::PathOfTrace { text } => cx.effect(SessionEffect::SaveText { path: answer.into(), text }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::effect::Effect;
    use crate::tui::shared::{Replay, SessionReader};
    use crate::tui::test_support::{context, records, shared};

    fn act_on_first(action: TrialAction, shared: &mut Shared) -> Context {
        let (trial, mut cx) = (FocusedTrial::new(Origin::Board, &shared.shown().board.results, 0), context());
        act(action, Some(trial), shared, &mut cx);
        cx
    }

    #[test]
    fn a_replay_lets_a_case_be_kept_and_nothing_else() {
        let mut shared = Shared { replay: Some(Replay::new(SessionReader::default(), records(1))), ..shared() };
        for action in [TrialAction::Note, TrialAction::Overrule, TrialAction::AskAgain] {
            let mut cx = act_on_first(action, &mut shared);
            assert!(cx.take_effects().is_empty() && cx.next_request().is_none(), "{action:?}");
        }
        let effects = act_on_first(TrialAction::Keep, &mut shared).take_effects();
        assert!(matches!(effects[..], [Effect::Disk(DiskEffect::KeepCase(..))]));
    }

    #[test]
    fn a_stale_trial_takes_no_note() {
        let mut shared = shared();
        assert!(act_on_first(TrialAction::Note, &mut shared).next_request().is_some());
        shared.workspace.session.board.stale.insert(0);
        assert!(act_on_first(TrialAction::Note, &mut shared).next_request().is_none());
    }
}
