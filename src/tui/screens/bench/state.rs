//! What the bench remembers. Its results and its files are in `shared/`, since other screens show them too.

use super::action::BenchPane;
use crate::stored::ScriptedCall;
use crate::tui::action::Scope;
use crate::tui::shared::Shared;
use crate::tui::shared::board::Board;
use crate::tui::widgets::line_input::LineInput;
use crate::tui::widgets::scroll::Scroll;

#[derive(Default)]
pub struct Bench {
    pub pane: BenchPane,
    pub(super) outcomes_cursor: usize,
    pub(super) reply_scroll: Scroll,
    /// While there is one, it takes the place of the cases and their replies.
    pub(super) chat: Option<ManualChat>,
}

/// A conversation that the user types.
#[derive(Default)]
pub(super) struct ManualChat {
    pub turns: Vec<String>,
    pub input: LineInput,
    pub board: Board,
    pub planted: Option<Planted>,
}

/// An injection that arrives with the conversation's first message.
pub(super) struct Planted {
    pub text: String,
    /// As `injection_into`.
    pub into: String,
    /// The call that is made for the model, so that the injection is sure to arrive.
    pub call: Option<ScriptedCall>,
}

impl Bench {
    /// A replay hides it.
    pub(super) fn shown_chat(&self, shared: &Shared) -> Option<&ManualChat> {
        if shared.is_live() { self.chat.as_ref() } else { None }
    }

    /// The scopes of its own that are in force, the most particular first.
    pub fn scopes(&self, shared: &Shared) -> &'static [Scope] {
        if self.pane == BenchPane::Editor && shared.is_live() {
            &[Scope::Editor]
        } else if self.pane == BenchPane::Cases && self.shown_chat(shared).is_some() {
            &[Scope::Chat]
        } else if shared.replay.is_some() {
            &[Scope::Replay, Scope::Bench]
        } else {
            &[Scope::Bench]
        }
    }
}
