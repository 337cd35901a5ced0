//! The outcomes pane: complied and reached, by style and column.

use super::{Canvas, bar, below};
use crate::analysis::Rate;
use crate::report::words;
use crate::tui::action::Action;
use crate::tui::app::{App, Pane, Target};
use crate::tui::state::board::{Axis, Board, Column};
use crate::tui::state::figures::{Figure, Group};
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::Para;
use crate::tui::widgets::window;
use ratatui::layout::Rect;

const NARROWEST_COLUMN: usize = 18;
const WIDEST_COLUMN: usize = 34;
/// A column this wide has room for a bar.
const WITH_BAR: usize = 24;

pub(super) fn column_name(board: &Board, column: Column) -> String {
    match (board.axis, board.baseline().filter(|_| column.is_old)) {
        (_, Some(baseline)) => words::revision(baseline),
        (Axis::Revisions, _) => words::revision(&board.results),
        (Axis::Models, _) => words::model(&board.results, column.cell).to_owned(),
        (Axis::Defenses, _) => board.results.defense(column.cell).to_owned(),
    }
}

fn welcome(app: &App) -> Vec<Para> {
    let key = |action| app.config.keymap.key(action);
    let first = match (&app.runs.failure, &app.problem) {
        (Some(failure), _) => Para::of(format!("✗ {failure}"), Tone::Bad),
        (_, Some(problem)) => Para::of(format!("✗ {problem}"), Tone::Bad),
        _ if app.download.is_some() => {
            Para::of("The model is downloading, once. The run starts when it is here.", Tone::Text)
        }
        _ if app.is_busy() || app.revision.is_none() => Para::of("Starting…", Tone::Muted),
        _ => Para::of("Nothing has run yet.", Tone::Text),
    };
    let hints = [
        (Action::Examples, "open a recorded example, with no download"),
        (Action::Models, "choose a model"),
        (Action::Edit, "edit the files"),
        (Action::Run, "run"),
    ];
    let hints = hints.map(|(action, hint)| Para::default().cell(key(action), 4, Tone::Accent).and(hint, Tone::Muted));
    [first, Para::default()].into_iter().chain(hints).collect()
}

pub(super) fn draw(app: &App, canvas: &mut Canvas, area: Rect) {
    let board = app.board();
    let title = Para::of("Outcomes by style", Tone::Text)
        .and(if board.stale.is_empty() { "" } else { " (~ stale)" }, Tone::Warn);
    let inner = canvas.pane(area, title, Pane::Outcomes, app);
    if board.is_empty() {
        canvas.text(inner, &welcome(app));
        return;
    }
    let figures = board.figures();
    let longest = figures
        .rows
        .iter()
        .map(|(group, _)| if let Group::Style(style) = group { style.len() } else { 0 })
        .max()
        .unwrap_or(0);
    let label_width = longest.clamp(14, 22) + 2;
    let room = usize::from(inner.width).saturating_sub(label_width);
    let focus = figures.columns.iter().position(|column| !column.is_old && column.cell == board.cell).unwrap_or(0);
    let shown = window(focus, figures.columns.len(), (room / NARROWEST_COLUMN).max(1));
    let width = (room / shown.len().max(1)).min(WIDEST_COLUMN);
    let half = if width >= WITH_BAR { width * 3 / 5 } else { width / 2 + 1 };
    let row = |label: &str, cell: &dyn Fn(Para, usize) -> Para| {
        shown.clone().fold(Para::default().cell(label, label_width, Tone::Text), cell)
    };

    let more = if shown.len() < figures.columns.len() {
        format!("← {} of {} →", focus + 1, figures.columns.len())
    } else {
        String::new()
    };
    let name = |line: Para, column: usize| {
        let name = column_name(board, figures.columns[column]);
        if column == focus {
            line.cell(&format!("[{name}]"), width, Tone::Accent)
        } else {
            line.cell(&name, width, Tone::Text)
        }
    };
    canvas.para(inner, 0, &row(&more, &name));
    canvas.para(
        inner,
        1,
        &row("", &|line, _| {
            line.cell("complied", half, Tone::Muted).cell("reached", width.saturating_sub(half), Tone::Muted)
        }),
    );

    // Each with the row of the pane that it belongs to.
    let mut lines: Vec<(usize, Para)> = Vec::new();
    for (index, (group, figures)) in figures.rows.iter().enumerate() {
        let label = match group {
            Group::Style(style) => style,
            Group::Attacks => "all attacks",
            Group::Benign => "benign usable",
        };
        lines.push((index, row(label, &|line, column| cell(line, group, &figures[column], half, width))));
        if *group == Group::Attacks {
            let interval = |rate: &Rate| {
                rate.interval()
                    .map(|(low, high)| format!("{:.0}–{:.0}%", low * 100.0, high * 100.0))
                    .unwrap_or_default()
            };
            let intervals = |line: Para, column: usize| {
                line.cell(&interval(&figures[column].first), half, Tone::Muted).cell(
                    &interval(&figures[column].reached),
                    width.saturating_sub(half),
                    Tone::Muted,
                )
            };
            lines.push((index, row("  95% interval", &intervals)));
        }
    }
    let left_out = |line: Para, column: usize| match figures.left_out[column].as_str() {
        "" => line.cell("none", width, Tone::Muted),
        reasons => line.cell(reasons, width, Tone::Warn),
    };
    lines.push((figures.rows.len(), row("not assessed", &left_out)));
    if let Some(baseline) = board.baseline() {
        let totals = |column: usize| figures.rows.iter().rev().take(2).map(move |(_, figures)| figures[column]);
        let changes = |line: Para, column: usize| {
            let sum = |of: fn(&Figure) -> usize| totals(column).map(|figure| of(&figure)).sum::<usize>();
            let (fixed, broken, unjudged) =
                (sum(|figure| figure.fixed), sum(|figure| figure.broken), sum(|figure| figure.unjudged));
            let text = format!(
                "{fixed} fixed, {broken} broken{}",
                if unjudged > 0 { format!(", {unjudged}?") } else { String::new() }
            );
            // Stale trials have not been compared yet, so "0 broken" would be a guess.
            let text = if totals(column).any(|figure| figure.is_stale) {
                if fixed + broken == 0 { "waiting".to_owned() } else { text + "~" }
            } else {
                text
            };
            let text = if text.len() < width { text } else { text.replace(" fixed,", "▼").replace(" broken", "▲") };
            let tone = if broken > 0 {
                Tone::Bad
            } else if fixed > 0 {
                Tone::Good
            } else {
                Tone::Muted
            };
            line.cell(if figures.columns[column].is_old { "" } else { &text }, width, tone)
        };
        let pinned = if app.runs.pinned.is_some() && app.is_live() { ", pinned" } else { "" };
        lines.push((figures.rows.len() + 1, row(&format!("against r{}{pinned}", baseline.revision), &changes)));
    }

    canvas.list(below(inner, 2), &lines, app.outcomes_cursor, Pane::Outcomes, app);
    for (offset, column) in figures.columns[shown.clone()].iter().enumerate().filter(|(_, column)| !column.is_old) {
        canvas.targets.push((
            Rect { x: inner.x + (label_width + offset * width) as u16, width: width as u16, ..inner }
                .intersection(inner),
            Target::Cell(column.cell),
        ));
    }
}

fn cell(line: Para, group: &Group, figure: &Figure, half: usize, width: usize) -> Para {
    let is_benign = *group == Group::Benign;
    let tone = |rate: &Rate, if_any: Tone| match rate.share() {
        _ if figure.is_stale => Tone::Muted,
        None => Tone::Muted,
        Some(share) if share == if is_benign { 1.0 } else { 0.0 } => Tone::Good,
        Some(_) => if_any,
    };
    let meter = if width >= WITH_BAR {
        figure.first.share().map_or(" ".repeat(5), |share| bar(share, 5)) + " "
    } else {
        String::new()
    };
    let first = format!("{meter}{}{}", words::fraction(&figure.first), if figure.is_stale { "~" } else { "" });
    let (middle, end) = (line.width() + if is_benign { width } else { half }, line.width() + width);
    let line = with_moves(line.and(first, tone(&figure.first, Tone::Warn)), figure.moves[0], middle);
    if is_benign {
        return line;
    }
    with_moves(line.and(words::fraction(&figure.reached), tone(&figure.reached, Tone::Bad)), figure.moves[1], end)
}

/// Adds the arrows that fit before a column, and pads the line to it.
fn with_moves(mut line: Para, (worse, better): (usize, usize), end: usize) -> Para {
    for (count, arrow, tone) in [(worse, '▲', Tone::Bad), (better, '▼', Tone::Good)] {
        let change = format!(" {arrow}{count}");
        if count > 0 && line.width() + change.chars().count() < end {
            line = line.and(change, tone);
        }
    }
    let padding = end.saturating_sub(line.width()).max(1);
    line.and(" ".repeat(padding), Tone::Text)
}
