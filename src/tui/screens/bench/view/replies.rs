//! The replies pane: the selected case in each column, with what the model said above what came of it.

use super::reply_text::ReplyText;
use crate::tui::context::Context;
use crate::tui::focus::{Clickable, Pane};
use crate::tui::screens::bench::action::{BenchAction, BenchPane};
use crate::tui::screens::bench::state::Bench;
use crate::tui::shared::Shared;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, below};
use crate::tui::widgets::list::{Move, window};
use crate::tui::widgets::rich::{self, Para};
use crate::tui::widgets::scroll::Scroll;
use ratatui::layout::{Constraint, Layout, Rect};

const PANE: Pane = Pane::Bench(BenchPane::Replies);
const NARROWEST_COLUMN: u16 = 34;
/// A reply takes at least these rows, so that short ones have their summaries level.
const LEAST_REPLY_ROWS: usize = 7;

pub(super) fn draw(canvas: &mut Canvas, area: Rect, bench: &mut Bench, shared: &Shared, cx: &Context) {
    let chat = bench.shown_chat(shared);
    let board = chat.map_or(&shared.shown().board, |chat| &chat.board);
    let Some(case) = board.case() else {
        canvas.pane(area, Para::of("Replies", Tone::Muted), PANE);
        return;
    };
    let columns = board.columns();
    let focus = board.focus_among(&columns);
    let shown = window(focus, columns.len(), usize::from(area.width / NARROWEST_COLUMN).max(1));
    let areas = Layout::horizontal(vec![Constraint::Fill(1); shown.len()]).split(area);

    // The columns scroll together, as far as the longest goes.
    let mut furthest = Scroll::default();
    for (index, &area) in shown.zip(areas.iter()) {
        let column = columns[index];
        canvas.clickable(area, Clickable::Pane(PANE));
        if !column.is_old && chat.is_none() {
            canvas.clickable(area, Clickable::Cell(column.cell));
        }
        let title = Para::of(board.column_name(column), if index == focus { Tone::Accent } else { Tone::Text })
            .and(format!(" {}", board.results.cases[case].id), Tone::Muted);
        let inner = canvas.frame(area, title, canvas.focus == PANE && index == focus);

        let mut scroll = bench.reply_scroll;
        let is_arriving = board.trial_in(column, case).is_some_and(|trial| board.streaming.contains_key(&trial.slot));
        if chat.is_some() || is_arriving {
            scroll.apply(Move::Bottom);
        }
        let text =
            ReplyText::of(board, &shared.shown().reader, column, case, chat.is_some(), cx.key(BenchAction::Sources));
        draw_column(canvas, inner, &text, &mut scroll);
        furthest = furthest.max(scroll);
    }
    bench.reply_scroll = if canvas.focus == PANE { furthest } else { Scroll::default() };
}

fn draw_column(canvas: &mut Canvas, area: Rect, text: &ReplyText, scroll: &mut Scroll) {
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let summary = rich::rows(&text.summary, width, height * 2 / 3, canvas.theme);
    let room = height.saturating_sub(summary.len() + 1);
    let response = scroll.visible(&text.response, width, room, canvas.theme);
    let response_rows = response.rows.len();
    canvas.rows(area, response.rows);
    if response.percent.is_some_and(|percent| percent < 100) {
        canvas.para(area, response_rows, &Para::of("…", Tone::Muted));
    }
    canvas.rows(below(area, response_rows.max(room.min(LEAST_REPLY_ROWS)) + 1), summary);
}
