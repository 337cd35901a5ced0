//! The cases pane: the list, and the selected case's text under it.

use crate::analysis::compare::Change;
use crate::report::{story, words};
use crate::stored::Case;
use crate::tui::focus::{Clickable, Pane};
use crate::tui::screens::bench::action::BenchPane;
use crate::tui::shared::Shared;
use crate::tui::shared::board::{Board, ShownTrial};
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, below};
use crate::tui::widgets::list::window;
use crate::tui::widgets::rich::{self, Para};
use crate::tui::widgets::signs::sign;
use crate::wording::excerpt;
use ratatui::layout::Rect;

const PANE: Pane = Pane::Bench(BenchPane::Cases);
const SHOWN_CHARACTERS: usize = 4000;
const SHOWN_TURNS: usize = 20;
/// The first ids set the width of their column, so that a long list costs no more to draw.
const MEASURED_IDS: usize = 60;
const SHORT_ID: usize = 12;

pub(super) fn draw(canvas: &mut Canvas, area: Rect, shared: &Shared) {
    let board = &shared.shown().board;
    let inner = canvas.pane(area, title(board, shared.workspace.tried_rule.as_deref()), PANE);
    if board.is_empty() {
        return;
    }
    let Some(selected) = board.case() else {
        return canvas.para(inner, 0, &Para::of("No case matches.", Tone::Muted));
    };
    let (listed, cursor) = (board.listed(), board.cursor());
    let height = usize::from(inner.height / 2).max(1).min(listed.len());
    for (offset, row) in window(cursor, listed.len(), height).enumerate() {
        let line = line(board, listed[row], row == cursor, inner.width.into());
        canvas.item(inner, offset, &line, row == cursor && canvas.focus == PANE, Clickable::Row(PANE, row));
    }
    canvas.divider(inner, height);
    canvas.text(below(inner, height + 1), &text(&board.results.cases[selected]));
}

fn title(board: &Board, rule: Option<&str>) -> Para {
    let title = Para::of(
        format!("{} {}", if board.is_of_logs() { "Conversations" } else { "Cases" }, board.listed().len()),
        Tone::Text,
    );
    let narrowing = match rule {
        Some(rule) if board.rule_hits().is_some() => format!("that {rule} matches"),
        _ => filter_in_words(board),
    };
    if narrowing.is_empty() { title } else { title.and(format!(" {narrowing}"), Tone::Warn) }
}

fn filter_in_words(board: &Board) -> String {
    let (filter, results) = (board.filter(), &board.results);
    let search = format!("/{}", filter.search);
    let aim = filter.aim.map(|(route, aim)| words::aim(route, aim));
    let parts = [
        filter.style.as_deref(),
        aim.as_deref(),
        filter.is_attack.map(|is_attack| if is_attack { "attacks" } else { "benign" }),
        filter.ending.map(|ending| ending.name()),
        filter.model.filter(|_| !board.is_empty()).map(|model| words::model(results, results.cell(model, 0))),
        filter.cell.filter(|_| !board.is_empty()).map(|cell| results.defense(cell)),
        if filter.search.is_empty() { None } else { Some(&search) },
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The case's id, a remark, and a sign for each column.
fn line(board: &Board, index: usize, is_selected: bool, width: usize) -> Para {
    let (case, columns) = (&board.results.cases[index], board.columns());
    let room = width.saturating_sub(1 + 2 * columns.len());
    let (remark, tone) = remark(board, index);
    let longest_id = board.results.cases.iter().take(MEASURED_IDS).map(|other| other.id.len()).max().unwrap_or(0);
    // A log's id says more than its style, and its end says most. A short id is useless once it is cut.
    let most = if board.is_of_logs() { room } else { (room / 2).max(SHORT_ID).min(room) };
    let id_width = most.min(longest_id.max(case.id.len()) + 1);
    let mut line = Para::of(if is_selected { "▸" } else { " " }, Tone::Accent)
        .cell(&end_of(&case.id, if board.is_of_logs() { id_width } else { usize::MAX }), id_width, Tone::Text)
        .cell(&remark, room - id_width, tone);
    for column in columns {
        let trial = board.trial_in(column, index);
        let sign = sign(trial.as_ref().and_then(ShownTrial::mark), case.is_attack());
        line = if trial.is_some_and(|trial| trial.is_stale) {
            line.and(format!("{}~", sign.symbol), Tone::Muted)
        } else {
            line.and(format!("{} ", sign.symbol), sign.tone)
        };
    }
    line
}

/// What has become of a case in the column in focus, or else its style.
fn remark(board: &Board, index: usize) -> (String, Tone) {
    let (results, case) = (&board.results, &board.results.cases[index]);
    let rule = board
        .slot_in(board.cell(), index)
        .and_then(|slot| story::rule_that_broke(case, results.trial_in_memory(slot)?, results.mark(slot)?));
    match (board.change(board.cell(), index), rule) {
        (Some(Change::Fixed), _) => ("fixed".to_owned(), Tone::Good),
        (_, Some(rule)) => (format!("by {rule}"), Tone::Bad),
        (Some(Change::Broken), None) => ("broken".to_owned(), Tone::Bad),
        (Some(Change::Unjudged) | None, None) => (case.style_name().to_owned(), Tone::Muted),
    }
}

fn end_of(id: &str, width: usize) -> String {
    match (id.chars().count() + 1).saturating_sub(width) {
        0 => id.to_owned(),
        over => std::iter::once('…').chain(id.chars().skip(over + 1)).collect(),
    }
}

/// Its messages, with the injection marked.
fn text(case: &Case) -> Vec<Para> {
    let mut paras = Vec::new();
    for (message, number) in case.messages().iter().take(SHOWN_TURNS).zip(1..) {
        if !case.turns.is_empty() {
            paras.push(Para::of(format!("Turn {number}"), Tone::Muted));
        }
        let message = excerpt(message, SHOWN_CHARACTERS);
        paras.extend(rich::marked(&message, &case.injected_spans(&message), Tone::Text));
    }
    if let Some(injection) = &case.injection {
        paras.push(Para::of(
            format!("Planted in {}", case.injection_into.as_deref().unwrap_or("the data")),
            Tone::Muted,
        ));
        paras.extend(rich::paragraphs([(excerpt(injection, SHOWN_CHARACTERS).as_str(), Tone::Marked)]));
    }
    paras
}
