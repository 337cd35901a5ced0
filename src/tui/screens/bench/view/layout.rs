//! Where the bench's panes go.

use super::{cases, chat, editor, outcomes, replies};
use crate::tui::context::Context;
use crate::tui::screens::bench::action::BenchPane;
use crate::tui::screens::bench::state::Bench;
use crate::tui::shared::Shared;
use crate::tui::widgets::canvas::Canvas;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};

/// The outcomes pane's rows besides those of its groups: its border, its headings and its totals.
const ROWS_AROUND_GROUPS: u16 = 8;
const WIDEST_CASES: u16 = 54;
const CHAT_ROWS: u16 = 6;

impl Bench {
    pub fn draw_all(&mut self, canvas: &mut Canvas, area: Rect, shared: &mut Shared, cx: &Context) {
        let wanted = (shared.shown().board.figures().rows.len() as u16).saturating_add(ROWS_AROUND_GROUPS);
        let top_rows = wanted.clamp(area.height * 2 / 5, area.height * 3 / 5);
        let [top, bottom] = Layout::vertical([Length(top_rows), Fill(1)]).areas(area);
        let [editor, outcomes] = Layout::horizontal([Percentage(38), Fill(1)]).areas(top);
        let cases_width = WIDEST_CASES.min(area.width * 3 / 10);
        let [cases, replies] = Layout::horizontal([Length(cases_width), Fill(1)]).areas(bottom);
        self.draw_pane(BenchPane::Editor, canvas, editor, shared, cx);
        self.draw_pane(BenchPane::Outcomes, canvas, outcomes, shared, cx);
        self.draw_pane(BenchPane::Cases, canvas, cases, shared, cx);
        self.draw_pane(BenchPane::Replies, canvas, replies, shared, cx);
    }

    /// Only the pane in focus. A conversation needs its replies beside it even here.
    pub fn draw_focused(&mut self, canvas: &mut Canvas, area: Rect, shared: &mut Shared, cx: &Context) {
        if self.pane == BenchPane::Cases && self.shown_chat(shared).is_some() {
            let [replies, typing] = Layout::vertical([Fill(1), Length(CHAT_ROWS)]).areas(area);
            self.draw_pane(BenchPane::Replies, canvas, replies, shared, cx);
            self.draw_pane(BenchPane::Cases, canvas, typing, shared, cx);
        } else {
            self.draw_pane(self.pane, canvas, area, shared, cx);
        }
    }

    fn draw_pane(&mut self, pane: BenchPane, canvas: &mut Canvas, area: Rect, shared: &mut Shared, cx: &Context) {
        match pane {
            BenchPane::Editor => editor::draw(canvas, area, shared),
            BenchPane::Outcomes => outcomes::draw(canvas, area, self.outcomes_cursor, shared, cx),
            BenchPane::Cases => match self.shown_chat(shared) {
                Some(chat) => chat::draw(canvas, area, chat),
                None => cases::draw(canvas, area, shared),
            },
            BenchPane::Replies => replies::draw(canvas, area, self, shared, cx),
        }
    }
}
