//! Going from screen to screen and from pane to pane, and back.

use super::state::App;
use crate::tui::focus::{Pane, Screen};
use crate::tui::screens::bench::action::BenchPane;
use crate::tui::screens::sessions::action::SessionsPane;
use crate::tui::widgets::list::{Move, cycle};

const EDITOR: Pane = Pane::Bench(BenchPane::Editor);

impl App {
    pub(super) fn show_screen(&mut self, screen: Screen) {
        self.screen = screen;
        self.is_zoomed = false;
        self.overlays.close_all();
        // On every screen, so that the editor never has the focus while it is out of sight.
        self.bench.pane = BenchPane::default();
        self.sessions.pane = SessionsPane::default();
        if screen == Screen::Sessions && self.shared.has_workspace {
            self.sessions.refresh(&mut self.cx);
        }
    }

    /// A pane of another screen is ignored: a click is on the last drawing, which a key may have outdated.
    pub(super) fn focus_on(&mut self, pane: Pane) {
        match (self.screen, pane) {
            (Screen::Bench, Pane::Bench(pane)) => self.bench.pane = pane,
            (Screen::Sessions, Pane::Sessions(pane)) => self.sessions.pane = pane,
            _ => {}
        }
    }

    pub(super) fn step_pane(&mut self, forwards: bool) {
        let mut panes = self.panes();
        // Tab is text in the editor, so it passes that by. Going back, or `edit`, leads there.
        if forwards && self.shared.is_live() {
            panes.retain(|pane| *pane != EDITOR);
        }
        let at = panes.iter().position(|pane| *pane == self.focus()).unwrap_or(0);
        self.focus_on(panes[cycle(at, panes.len(), forwards)]);
    }

    pub(super) fn move_in(&mut self, pane: Pane, step: Move) {
        match pane {
            Pane::Bench(pane) => self.bench.move_in(pane, step, &mut self.shared),
            Pane::Study(tab) => self.studies.move_in(tab, step),
            Pane::Sessions(pane) => self.sessions.move_in(pane, step, &mut self.shared),
        }
    }

    /// Undoes the innermost thing. Cancelling the run comes last, so that closing something never does it.
    pub(super) fn back(&mut self) {
        if self.overlays.close_top().is_some() {
            return;
        }
        if self.focus() == EDITOR {
            self.bench.pane = BenchPane::default();
            self.is_zoomed = false;
            return;
        }
        if self.is_zoomed {
            self.is_zoomed = false;
            return;
        }
        if self.screen == Screen::Bench && self.bench.back(&mut self.shared, &mut self.cx) {
            return;
        }
        if self.shared.can_leave_replay() {
            self.shared.replay = None;
        } else if self.shared.workspace.is_busy(&self.cx) {
            self.shared.workspace.cancel(&mut self.cx);
        }
    }
}
