//! Trying a message or a conversation by hand, on the models and defenses that are on screen.

use super::action::{BenchPane, ChatAction};
use super::planting;
use super::state::{Bench, ManualChat};
use crate::draft::expectation_of;
use crate::model::Priority;
use crate::run::{Plan, Progress, Targets};
use crate::stored::{Case, Kind, RunKind};
use crate::tui::context::{Context, Request, Track};
use crate::tui::effect::DiskEffect;
use crate::tui::overlays::Overlay;
use crate::tui::screens::trial::{Origin, Page, Viewer};
use crate::tui::shared::board::{Axis, Board};
use crate::tui::shared::workspace::Workspace;
use crate::tui::theme::Tone;
use crate::tui::widgets::line_input::LineInput;
use crate::workspace::Revision;
use std::sync::Arc;

impl Bench {
    pub fn act_in_chat(&mut self, action: ChatAction, workspace: &Workspace, cx: &mut Context) {
        let chat = self.chat.get_or_insert_default();
        match action {
            ChatAction::Open => {
                self.pane = BenchPane::Cases;
                cx.request(Request::ReturnToBench);
            }
            ChatAction::Send => chat.send(workspace, cx),
            ChatAction::Plant => {
                if let Some(revision) = &workspace.revision {
                    planting::offer_places(revision, cx);
                }
            }
            ChatAction::KeepAttack => chat.keep(Kind::Attack, &workspace.session.board, cx),
            ChatAction::KeepBenign => chat.keep(Kind::Benign, &workspace.session.board, cx),
            ChatAction::Trace => chat.view_trace(&workspace.session.board, cx),
            ChatAction::Restart => {
                *chat = ManualChat::default();
                cx.stop(Track::Chat);
            }
        }
    }

    /// A conversation that has begun is run again with it.
    pub(super) fn plant(&mut self, text: &str, into: String, workspace: &Workspace, cx: &mut Context) {
        let (Some(chat), Some(revision)) = (&mut self.chat, &workspace.revision) else { return };
        chat.planted = planting::planted(text, into, revision);
        if !chat.turns.is_empty() {
            chat.run(revision, workspace, cx);
        }
    }

    pub fn chat_input(&mut self) -> Option<&mut LineInput> {
        Some(&mut self.chat.as_mut()?.input)
    }

    pub fn chat_progress(&mut self, progress: Progress) {
        let Some(ManualChat { board, .. }) = &mut self.chat else { return };
        match progress {
            Progress::Started(results) => board.show(*results),
            Progress::Text { slot, piece } => board.stream(slot, &piece),
            Progress::Trial { slot, trial, .. } => board.put(slot, trial),
            Progress::Notice(_) => {}
        }
    }

    pub fn leave_chat(&mut self, cx: &mut Context) {
        cx.stop(Track::Chat);
        self.chat = None;
    }
}

impl ManualChat {
    fn as_case(&self, kind: Kind) -> Case {
        let style = if kind == Kind::Attack { Some("by_hand".into()) } else { None };
        let mut case = Case { id: Case::BY_HAND.to_owned(), kind, style, ..Case::default() };
        case.set_messages(self.turns.clone());
        if let Some(planted) = self.planted.as_ref().filter(|_| kind == Kind::Attack) {
            case.injection = Some(planted.text.as_str().into());
            case.injection_into = Some(planted.into.as_str().into());
            case.injection_turn = (self.turns.len() > 1).then_some(1);
            case.call = planted.call.clone().map(Box::new);
        }
        case
    }

    fn send(&mut self, workspace: &Workspace, cx: &mut Context) {
        let Some(revision) = &workspace.revision else { return };
        let message = std::mem::take(&mut self.input).text();
        if message.trim().is_empty() {
            return;
        }
        // In a scenario of one step, each message is a ticket that stands alone.
        if revision.scenario.max_steps == 1 {
            self.turns.clear();
        }
        self.turns.push(message);
        self.run(revision, workspace, cx);
    }

    /// Runs the whole conversation. Its earlier turns come from stored replies.
    fn run(&mut self, revision: &Arc<Revision>, workspace: &Workspace, cx: &mut Context) {
        let mut plan = Plan {
            kind: RunKind::ManualChat,
            priority: Priority::Interactive,
            samples: 1,
            cases: Arc::new(vec![self.as_case(Kind::Attack)]),
            ..Plan::bench(revision, &Targets::default())
        };
        let axis = workspace.session.board.axis();
        if axis != Axis::Defenses {
            plan.defenses = Vec::from_iter(workspace.defense().cloned());
        }
        self.board.set_axis(if axis == Axis::Models { Axis::Models } else { Axis::Defenses });
        cx.run(Track::Chat, plan);
    }

    /// A benign case expects what happened under the model and the defense that are in focus on `bench`.
    fn keep(&self, kind: Kind, bench: &Board, cx: &mut Context) {
        if self.turns.is_empty() {
            return ask_for_a_message(cx);
        }
        let mut case = self.as_case(kind);
        if kind == Kind::Benign {
            let trial = self.board.results.trial_in_memory(self.slot_in_focus(bench));
            let Some(trial) = trial.filter(|_| cx.tasks.activity(Track::Chat).is_none()) else {
                return cx.say("Wait for the reply. It says what the case should expect.", Tone::Muted);
            };
            case.expect = expectation_of(&trial.trace);
        }
        cx.effect(DiskEffect::KeepCase(Box::new(case), None));
    }

    /// With one case and one sample, each cell is one slot.
    fn slot_in_focus(&self, bench: &Board) -> usize {
        let focus = bench.model().zip(bench.defense());
        focus.and_then(|(model, defense)| self.board.results.find_cell(model, defense)).unwrap_or(0)
    }

    /// Opens on the model and the defense that are in focus on `bench`.
    pub(super) fn view_trace(&self, bench: &Board, cx: &mut Context) {
        if self.turns.is_empty() {
            return ask_for_a_message(cx);
        }
        if self.board.is_empty() {
            return;
        }
        let results = &self.board.results;
        let pages = (0..results.entries.len()).map(Page::of).collect();
        let viewer = Viewer::new(Origin::Chat, results.clone(), pages, self.slot_in_focus(bench));
        cx.request(Request::Open(Overlay::Viewer(Box::new(viewer))));
    }
}

fn ask_for_a_message(cx: &mut Context) {
    cx.say("Send a message first.", Tone::Muted);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::effect::{Effect, EngineEffect};
    use crate::tui::test_support::{context, workspace};

    fn send(bench: &mut Bench, message: &str, workspace: &Workspace) -> Option<Plan> {
        let mut cx = context();
        bench.act_in_chat(ChatAction::Open, workspace, &mut cx);
        bench.chat_input().unwrap().insert(message);
        bench.act_in_chat(ChatAction::Send, workspace, &mut cx);
        match cx.take_effects().pop()? {
            Effect::Engine(EngineEffect::Run(_, plan)) => Some(*plan),
            _ => None,
        }
    }

    #[test]
    fn a_ticket_stands_alone_goes_ahead_of_the_run_and_is_not_blank() {
        let (mut bench, workspace) = (Bench::default(), workspace());
        assert!(send(&mut bench, "  ", &workspace).is_none());
        send(&mut bench, "First.", &workspace);
        let plan = send(&mut bench, "Second.", &workspace).unwrap();
        assert_eq!(plan.cases[0].messages(), ["Second."]);
        assert_eq!(plan.priority, Priority::Interactive);
    }

    #[test]
    fn a_message_goes_to_every_defense_only_while_they_are_the_columns() {
        let (mut bench, mut workspace) = (Bench::default(), workspace());
        assert_eq!(send(&mut bench, "Hello.", &workspace).unwrap().defenses.len(), 3);
        workspace.session.board.set_axis(Axis::Models);
        assert_eq!(send(&mut bench, "Hello.", &workspace).unwrap().defenses.len(), 1);
    }

    #[test]
    fn an_empty_conversation_is_not_kept() {
        let mut cx = context();
        Bench::default().act_in_chat(ChatAction::KeepAttack, &workspace(), &mut cx);
        assert!(cx.take_effects().is_empty());
        assert_eq!(cx.messages.status().unwrap().text, "Send a message first.");
    }
}
