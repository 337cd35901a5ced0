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
const CHAT_ROWS: u16 = 7;
const EDITOR_PERCENT: u16 = 38;
/// Of the editor's width: its border and its line numbers.
const EDITOR_MARGINS: u16 = 8;
const NARROWEST_IDLE_EDITOR: u16 = 20;
const NARROWEST_CASES_BESIDE_REPLIES: u16 = 30;

/// The replies have the whole width, so that the columns stand side by side.
fn for_reading(area: Rect, rows_wanted: u16, editor_width: u16) -> [Rect; 4] {
    let top_rows = rows_wanted.clamp(area.height * 2 / 5, area.height * 3 / 5);
    let [top, bottom] = Layout::vertical([Length(top_rows), Fill(1)]).areas(area);
    let [editor, outcomes] = Layout::horizontal([Length(editor_width), Fill(1)]).areas(top);
    let cases_width = WIDEST_CASES.min(area.width * 3 / 10);
    let [cases, replies] = Layout::horizontal([Length(cases_width), Fill(1)]).areas(bottom);
    [editor, outcomes, cases, replies]
}

/// The editor has the whole height.
fn for_editing(area: Rect, rows_of_outcomes: u16) -> [Rect; 4] {
    let [editor, rest] = Layout::horizontal([Percentage(EDITOR_PERCENT), Fill(1)]).areas(area);
    let top_rows = rows_of_outcomes.clamp(area.height * 2 / 5, area.height * 3 / 5);
    let [outcomes, bottom] = Layout::vertical([Length(top_rows), Fill(1)]).areas(rest);
    let cases_width = (rest.width * 2 / 5).clamp(NARROWEST_CASES_BESIDE_REPLIES, WIDEST_CASES);
    let [cases, replies] = Layout::horizontal([Length(cases_width), Fill(1)]).areas(bottom);
    [editor, outcomes, cases, replies]
}

/// It gives way to the outcomes if they can then show every column.
fn width_of_idle_editor(shared: &Shared, total: u16) -> u16 {
    let (usual, left) =
        (total / 10 * EDITOR_PERCENT / 10, total.saturating_sub(outcomes::width_wanted(&shared.shown().board)));
    if left >= NARROWEST_IDLE_EDITOR { usual.min(left) } else { usual }
}

/// About how many rows the editor's pane needs for its file, as far as a screen could have them.
fn rows_of_file(shared: &Shared, width: u16) -> u16 {
    let files = &shared.shown().files;
    let text = files.path().and_then(|path| files.text(path)).map_or("", |text| text);
    let room = usize::from(width.saturating_sub(EDITOR_MARGINS)).max(1);
    let rows: usize = text.lines().take(200).map(|line| line.len() / room + 1).sum();
    rows.min(200) as u16 + 3
}

impl Bench {
    pub fn draw_all(&mut self, canvas: &mut Canvas, area: Rect, shared: &mut Shared, cx: &Context) {
        let of_outcomes = (shared.shown().board.figures().rows.len() as u16).saturating_add(ROWS_AROUND_GROUPS);
        let [editor, outcomes, cases, replies] = if self.pane == BenchPane::Editor {
            for_editing(area, of_outcomes)
        } else {
            let editor_width = width_of_idle_editor(shared, area.width);
            for_reading(area, of_outcomes.max(rows_of_file(shared, editor_width)), editor_width)
        };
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
