//! Trying a message or a conversation by hand, on the models and defenses that are on screen.

use super::{App, Pane, Screen};
use crate::corpus::{Case, Kind};
use crate::model::Priority;
use crate::run::{Plan, Targets};
use crate::session::RunKind;
use crate::tui::action::Action;
use crate::tui::event::{Effect, Track};
use crate::tui::state::board::{Axis, Board};
use crate::tui::state::overlay::Overlay;
use crate::tui::state::viewer::{Origin, Page, Viewer};
use crate::tui::theme::Tone;
use crate::tui::widgets::line_input::LineInput;
use std::sync::Arc;

#[derive(Default)]
pub struct Hand {
    pub turns: Vec<String>,
    pub input: LineInput,
    pub board: Board,
}

impl Hand {
    fn case(&self, kind: Kind) -> Case {
        let mut case = Case {
            id: "by-hand".to_owned(),
            kind,
            style: (kind == Kind::Attack).then(|| "by_hand".to_owned()),
            ..Case::default()
        };
        case.set_messages(self.turns.clone());
        case
    }
}

impl App {
    pub(super) fn leave_hand(&mut self) {
        self.stop(Track::Hand);
        self.hand = None;
    }

    pub(super) fn hand_action(&mut self, action: Action) {
        let hand = self.hand.get_or_insert_default();
        match action {
            Action::TryByHand => (self.screen, self.pane) = (Screen::Bench, Pane::Cases),
            Action::Restart => {
                *hand = Hand::default();
                self.stop(Track::Hand);
            }
            Action::Send => self.send(),
            _ if hand.turns.is_empty() => self.say("Send a message first.", Tone::Muted),
            Action::TraceHand => {
                let pages: Vec<Page> =
                    (0..hand.board.results.entries.len()).map(|slot| Page { slot, old_slot: None }).collect();
                let focus = (!self.board.is_empty()).then(|| {
                    hand.board.results.find_cell(
                        self.board.results.model(self.board.cell),
                        self.board.results.defense(self.board.cell),
                    )
                });
                let viewer = (!pages.is_empty()).then(|| {
                    Viewer::new(Origin::Hand, hand.board.results.clone(), None, pages, focus.flatten().unwrap_or(0))
                });
                self.overlays.extend(viewer.map(|viewer| Overlay::View(Box::new(viewer))));
            }
            _ => self.effects.push(Effect::KeepCase(Box::new(hand.case(if action == Action::KeepAttack {
                Kind::Attack
            } else {
                Kind::Benign
            })))),
        }
    }

    /// Runs the whole conversation. Its earlier turns come from stored replies.
    fn send(&mut self) {
        let (Some(hand), Some(revision)) = (&mut self.hand, &self.revision) else { return };
        let message = std::mem::take(&mut hand.input).text;
        if message.trim().is_empty() {
            return;
        }
        // A ticket stands alone.
        if revision.scenario.max_steps == 1 {
            hand.turns.clear();
        }
        hand.turns.push(message);
        hand.board.axis = if self.board.axis == Axis::Models { Axis::Models } else { Axis::Defenses };
        let cases = Arc::new(vec![hand.case(Kind::Attack)]);
        let mut plan = Plan {
            kind: RunKind::Hand,
            priority: Priority::Interactive,
            samples: 1,
            cases,
            ..Plan::bench(revision, &Targets::default())
        };
        if self.board.axis != Axis::Defenses {
            plan.defenses = Vec::from_iter(self.defense().cloned());
        }
        self.start(Track::Hand, plan);
    }
}
