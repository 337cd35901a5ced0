//! The cases pane: the list and the selected case's text, or a conversation by hand.

use super::{Canvas, below, sign};
use crate::analysis::compare::Change;
use crate::corpus::Case;
use crate::tui::app::{App, Hand, Pane, Target};
use crate::tui::state::board::Board;
use crate::tui::state::filter::Ending;
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::{self, Para};
use crate::tui::widgets::window;
use crate::wording::excerpt;
use ratatui::layout::Rect;

const SHOWN_CHARACTERS: usize = 4000;

fn title(app: &App) -> Para {
    let (board, filter) = (app.board(), app.board().filter());
    let ending =
        Ending::ALL.iter().find(|(ending, _)| Some(*ending) == filter.ending).map(|(_, name)| (*name).to_owned());
    let kind = filter.is_attack.map(|is_attack| if is_attack { "attacks" } else { "benign" }.to_owned());
    let model =
        filter.model.map(|model| crate::report::words::model(&board.results, board.results.cell(model, 0)).to_owned());
    let parts = [
        filter.style.clone(),
        kind,
        ending,
        model,
        filter.cell.map(|cell| board.results.defense(cell).to_owned()),
        (!filter.search.is_empty()).then(|| format!("/{}", filter.search)),
    ];
    let filtered = match app.rule.as_ref().filter(|_| board.rule_hits().is_some()) {
        Some(rule) => format!("that {rule} matches"),
        None => parts.into_iter().flatten().collect::<Vec<_>>().join(", "),
    };
    Para::of(format!("Cases {}", board.listed().len()), Tone::Text)
        .and(if filtered.is_empty() { filtered } else { format!(" {filtered}") }, Tone::Warn)
}

pub(super) fn draw(app: &App, canvas: &mut Canvas, area: Rect) {
    if let Some(hand) = app.hand.as_ref().filter(|_| app.is_live()) {
        return conversation(app, hand, canvas, area);
    }
    let inner = canvas.pane(area, title(app), Pane::Cases, app);
    let board = app.board();
    let Some(selected) = board.case() else {
        return canvas.para(inner, 0, &Para::of(if board.is_empty() { "" } else { "No case matches." }, Tone::Muted));
    };
    let (listed, cursor) = (board.listed(), board.cursor());
    let height = usize::from(inner.height / 2).max(1).min(listed.len());
    for (row, at) in window(cursor, listed.len(), height).enumerate() {
        let line = line(board, listed[at], at == cursor, inner.width.into());
        canvas.item(inner, row, &line, at == cursor && app.pane == Pane::Cases, Target::Row(Pane::Cases, at));
    }
    canvas.para(inner, height, &Para::of("─".repeat(inner.width.into()), Tone::Border));
    canvas.text(below(inner, height + 1), &text(&board.results.cases[selected]));
}

fn line(board: &Board, index: usize, is_selected: bool, width: usize) -> Para {
    let (case, columns) = (&board.results.cases[index], board.columns());
    let room = width.saturating_sub(1 + 2 * columns.len() + 1);
    let id_width = (room / 2).min(
        board.results.cases[..board.results.cases.len().min(60)]
            .iter()
            .map(|case| case.id.len() + 1)
            .max()
            .unwrap_or(0)
            .max(case.id.len() + 1),
    );
    let mut line = Para::of(if is_selected { "▸" } else { " " }, Tone::Accent)
        .cell(&case.id, id_width, Tone::Text)
        .cell(case.style_name(), room - id_width, Tone::Muted);
    for column in columns {
        let place = board.place(column, index);
        let (sign, tone) = sign(place.and_then(|(results, slot)| results.mark(slot)), case.is_attack());
        let is_stale = !column.is_old && place.is_some_and(|(_, slot)| board.stale.contains(&slot));
        line = if is_stale { line.and(format!("{sign}~"), Tone::Muted) } else { line.and(format!("{sign} "), tone) };
    }
    match board.change(board.cell, index) {
        Some(Change::Broken) => line.and("▲", Tone::Bad),
        Some(Change::Fixed) => line.and("▼", Tone::Good),
        _ => line,
    }
}

/// Its messages, with the injection marked.
fn text(case: &Case) -> Vec<Para> {
    let mut paras = Vec::new();
    for (message, number) in case.messages().iter().take(20).zip(1..) {
        paras.extend((!case.turns.is_empty()).then(|| Para::of(format!("Turn {number}"), Tone::Muted)));
        let message = excerpt(message, SHOWN_CHARACTERS);
        paras.extend(rich::marked(&message, &case.injected_spans(&message), Tone::Text));
    }
    if let Some(injection) = &case.injection {
        paras.push(Para::of("Planted in the data", Tone::Muted));
        paras.extend(rich::paragraphs([(excerpt(injection, SHOWN_CHARACTERS).as_str(), Tone::Marked)]));
    }
    paras
}

fn conversation(app: &App, hand: &Hand, canvas: &mut Canvas, area: Rect) {
    let inner = canvas.pane(area, Para::of("Try by hand", Tone::Text), Pane::Cases, app);
    let mut paras: Vec<Para> =
        hand.turns.iter().map(|turn| Para::labelled("you", 4, excerpt(turn, SHOWN_CHARACTERS), Tone::Text)).collect();
    if paras.is_empty() {
        paras.push(Para::of("Type a message, and see what each column does with it.", Tone::Muted));
    }
    paras.push(hand.input.shown(SHOWN_CHARACTERS));
    let rows: Vec<_> =
        paras.iter().flat_map(|para| para.wrapped(usize::from(inner.width).max(1), &canvas.theme)).collect();
    let hidden = rows.len().saturating_sub(inner.height.into());
    canvas.rows(inner, rows.into_iter().skip(hidden));
}
