//! Going from the workspace's cases to its logs, and back. Each has baselines of its own.

use super::state::Workspace;
use crate::tui::context::{Context, Request};
use crate::tui::shared::board::Board;
use crate::tui::theme::Tone;
use crate::workspace::LOGS;

impl Workspace {
    pub fn shows_logs(&self) -> bool {
        self.choices.logs.is_some()
    }

    pub fn has_logs(&self) -> bool {
        self.revision.as_ref().is_some_and(|revision| revision.has_logs)
    }

    pub(super) fn toggle_logs(&mut self, cx: &mut Context) {
        cx.stop_runs();
        self.choices.logs = if self.shows_logs() { None } else { Some(Vec::new()) };
        std::mem::swap(&mut self.baselines, &mut self.other_baselines);
        self.defense_to_focus = self.session.board.defense().map(str::to_owned);
        self.session.board = Board::default();
        if self.shows_logs() {
            cx.messages.flash(format!("These are the conversations in {LOGS}/. No model is asked."), Tone::Muted);
        }
        cx.request(Request::ReturnToBench);
        self.load_and_run(cx);
    }
}
