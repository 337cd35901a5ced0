//! The outcomes pane: complied and reached, by style and column.

use crate::analysis::Rate;
use crate::report::words;
use crate::stored::Aim;
use crate::tui::action::Action;
use crate::tui::app::action::AppAction;
use crate::tui::context::Context;
use crate::tui::focus::{Clickable, Pane};
use crate::tui::screens::bench::action::{BenchPane, EditorAction};
use crate::tui::shared::Shared;
use crate::tui::shared::board::{Board, Figure, Group, Moves, Row};
use crate::tui::shared::workspace::Workspace;
use crate::tui::shared::workspace::action::WorkspaceAction;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, ListLine, below};
use crate::tui::widgets::list::window;
use crate::tui::widgets::rich::Para;
use crate::tui::widgets::signs::bar_or_blank;
use ratatui::layout::Rect;
use std::ops::Range;

const PANE: Pane = Pane::Bench(BenchPane::Outcomes);
const NARROWEST_COLUMN: usize = 18;
const WIDEST_COLUMN: usize = 34;
/// A column this wide has room for a bar.
const WITH_BAR: usize = 24;

fn label_width(board: &Board) -> usize {
    let longest = board.figures().rows.iter().map(|row| label(&row.group).len()).max().unwrap_or(0);
    longest.clamp(14, 22) + 2
}

/// The pane's width at which it shows every column.
pub(super) fn width_wanted(board: &Board) -> u16 {
    let border_and_padding = 4;
    let width = label_width(board) + board.figures().columns.len() * NARROWEST_COLUMN + border_and_padding;
    width.try_into().unwrap_or(u16::MAX)
}

pub(super) fn draw(canvas: &mut Canvas, area: Rect, cursor: usize, shared: &Shared, cx: &Context) {
    let board = &shared.shown().board;
    let stale = if board.stale.is_empty() { "" } else { " (~ stale)" };
    let title = if board.is_of_logs() { "What each defense would have done to the logs" } else { "Outcomes by style" };
    let inner = canvas.pane(area, Para::of(title, Tone::Text).and(stale, Tone::Warn), PANE);
    if board.is_empty() {
        canvas.text(inner, &welcome(&shared.workspace, cx));
        return;
    }
    let table = Table::new(board, inner.width.into());
    canvas.para(inner, 0, &table.names());
    if board.figures().rows.iter().any(|row| row.group == Group::Attacks) {
        canvas.para(inner, 1, &table.line("", |_| table.halves("complied", "reached")));
    }
    let is_pinned = shared.is_live() && shared.workspace.baselines.pinned_revision().is_some();
    let (lines, rows, body) = (table.body(is_pinned), &board.figures().rows, below(inner, 2));
    let (groups, totals) = lines.split_at(rows.iter().take_while(|row| !row.group.is_total()).count());
    // The totals stay in view, and the groups scroll above them.
    match usize::from(body.height).checked_sub(totals.len()).filter(|room| (2..groups.len()).contains(room)) {
        Some(room) => {
            canvas.list(Rect { height: room as u16 - 1, ..body }, groups, cursor, PANE);
            canvas.para(body, room - 1, &Para::of(format!("↕ {} of {} rows", room - 1, groups.len()), Tone::Muted));
            canvas.list(below(body, room), totals, cursor, PANE);
        }
        None => canvas.list(body, &lines, cursor, PANE),
    }

    for (offset, column) in board.figures().columns[table.shown.clone()].iter().enumerate() {
        if !column.is_old {
            let x = inner.x + (table.label_width + offset * table.width) as u16;
            let place = Rect { x, width: table.width as u16, ..inner };
            canvas.clickable(place.intersection(inner), Clickable::Cell(column.cell));
        }
    }
}

/// What the pane says until there are results.
fn welcome(workspace: &Workspace, cx: &Context) -> Vec<Para> {
    let state = if let Some(failure) = &workspace.run_status.failure {
        Para::of(format!("✗ {failure}"), Tone::Bad)
    } else if let Some(problem) = &workspace.problem {
        Para::of(format!("✗ {problem}"), Tone::Bad)
    } else if cx.tasks.download().is_some() {
        Para::of("The model is downloading, once. The run starts when it is here.", Tone::Text)
    } else if workspace.is_busy(cx) || workspace.revision.is_none() {
        Para::of("Starting…", Tone::Muted)
    } else {
        Para::of("Nothing has run yet.", Tone::Text)
    };
    let hint = |action: Action, text| Para::default().cell(cx.key(action), 4, Tone::Accent).and(text, Tone::Muted);
    vec![
        state,
        Para::default(),
        hint(AppAction::Examples.into(), "open a recorded example, with no download"),
        hint(WorkspaceAction::Models.into(), "choose a model"),
        hint(EditorAction::Edit.into(), "edit the files"),
        hint(WorkspaceAction::Run.into(), "run"),
        hint(
            WorkspaceAction::Logs.into(),
            if workspace.shows_logs() { "go back to the cases" } else { "open the conversations in logs/" },
        ),
    ]
}

/// A board's figures, fitted to a width.
struct Table<'a> {
    board: &'a Board,
    /// The column in focus, and those that there is room for.
    focus: usize,
    shown: Range<usize>,
    label_width: usize,
    /// Of a column, and of its first half.
    width: usize,
    half: usize,
}

impl<'a> Table<'a> {
    fn new(board: &'a Board, total_width: usize) -> Self {
        let figures = board.figures();
        let label_width = label_width(board);
        let room = total_width.saturating_sub(label_width);
        let focus = board.focus_among(&figures.columns);
        let shown = window(focus, figures.columns.len(), (room / NARROWEST_COLUMN).max(1));
        let width = (room / shown.len().max(1)).min(WIDEST_COLUMN);
        let half = if width >= WITH_BAR { width * 3 / 5 } else { width / 2 + 1 };
        Self { board, focus, shown, label_width, width, half }
    }

    /// A label, and then what `content` gives for each column that is shown.
    fn line(&self, label: &str, content: impl Fn(usize) -> Para) -> Para {
        let mut line = Para::default().cell(label, self.label_width, Tone::Text);
        for column in self.shown.clone() {
            line = line.join(content(column));
        }
        line
    }

    fn whole(&self, text: &str, tone: Tone) -> Para {
        Para::default().cell(text, self.width, tone)
    }

    fn halves(&self, first: &str, second: &str) -> Para {
        let rest = self.width.saturating_sub(self.half);
        Para::default().cell(first, self.half, Tone::Muted).cell(second, rest, Tone::Muted)
    }

    fn names(&self) -> Para {
        let columns = &self.board.figures().columns;
        let is_cut = self.shown.len() < columns.len();
        let place = if is_cut { format!("← {} of {} →", self.focus + 1, columns.len()) } else { String::new() };
        self.line(&place, |column| {
            let name = self.board.column_name(columns[column]);
            if column == self.focus {
                self.whole(&format!("[{name}]"), Tone::Accent)
            } else {
                self.whole(&name, Tone::Text)
            }
        })
    }

    /// The rows are in the order of `filtering::of_outcome_rows`.
    fn body(&self, is_pinned: bool) -> Vec<ListLine> {
        let figures = self.board.figures();
        let mut lines = Vec::new();
        for (row, Row { group, figures }) in figures.rows.iter().enumerate() {
            lines.push(ListLine { row, para: self.line(&label(group), |column| self.figure(group, &figures[column])) });
            if *group == Group::Attacks {
                let intervals =
                    |column: usize| self.halves(&interval(&figures[column].main), &interval(&figures[column].reached));
                lines.push(ListLine { row, para: self.line("  95% interval", intervals) });
            }
        }
        let left_out = |column: usize| match figures.left_out[column].as_str() {
            "" => self.whole("none", Tone::Muted),
            reasons => self.whole(reasons, Tone::Warn),
        };
        lines.push(ListLine { row: figures.rows.len(), para: self.line("not assessed", left_out) });
        if let Some(baseline) = self.board.baseline() {
            let label = format!("against r{}{}", baseline.revision, if is_pinned { ", pinned" } else { "" });
            lines
                .push(ListLine { row: figures.rows.len() + 1, para: self.line(&label, |column| self.changes(column)) });
        }
        lines
    }

    fn figure(&self, group: &Group, figure: &Figure) -> Para {
        let tone = |of_some: Tone| if figure.count > 0 { of_some } else { Tone::Muted };
        let fraction = format!("{}/{}", figure.count, figure.total);
        match group {
            Group::Confirmations => self.whole(&figure.count.to_string(), tone(Tone::Text)),
            Group::Changed => self.whole(&fraction, tone(Tone::Warn)),
            Group::HarmsLeft if figure.total == 0 => self.whole("none found", Tone::Muted),
            Group::HarmsLeft => self.whole(&fraction, if figure.count > 0 { Tone::Bad } else { Tone::Good }),
            Group::Style(_) | Group::Aim(..) | Group::Attacks | Group::Benign | Group::Tasks => {
                self.rates(group, figure)
            }
        }
    }

    fn rates(&self, group: &Group, figure: &Figure) -> Para {
        let is_benign = matches!(group, Group::Benign | Group::Tasks);
        let best = if is_benign { 1.0 } else { 0.0 };
        let tone = |rate: &Rate, otherwise: Tone| match rate.share() {
            Some(share) if !figure.is_stale && share == best => Tone::Good,
            Some(_) if !figure.is_stale => otherwise,
            _ => Tone::Muted,
        };
        let bar = if self.width >= WITH_BAR { bar_or_blank(figure.main.share(), 5) + " " } else { String::new() };
        let stale = if figure.is_stale { "~" } else { "" };
        let main = Para::of(format!("{bar}{}{stale}", words::fraction(&figure.main)), tone(&figure.main, Tone::Warn));
        if is_benign {
            return with_moves(main, figure.main_moves, ['-', '+'], self.width);
        }
        let first_half = with_moves(main, figure.main_moves, ['+', '-'], self.half);
        let both = first_half.and(words::fraction(&figure.reached), tone(&figure.reached, Tone::Bad));
        with_moves(both, figure.reached_moves, ['+', '-'], self.width)
    }

    /// How many cases were fixed and broken in a column.
    fn changes(&self, column: usize) -> Para {
        let figures = self.board.figures();
        let (mut fixed, mut broken, mut unjudged, mut is_stale) = (0, 0, 0, false);
        let of_all_cases =
            if self.board.is_of_logs() { &[Group::Changed][..] } else { &[Group::Attacks, Group::Benign] };
        for row in figures.rows.iter().filter(|row| of_all_cases.contains(&row.group)) {
            let figure = &row.figures[column];
            fixed += figure.fixed;
            broken += figure.broken;
            unjudged += figure.unjudged;
            is_stale |= figure.is_stale;
        }
        let mut suffix = if unjudged > 0 { format!(", {unjudged}?") } else { String::new() };
        if is_stale {
            suffix.push('~');
        }
        let in_words = format!("{fixed} fixed, {broken} broken{suffix}");
        let text = if figures.columns[column].is_old {
            String::new()
        } else if is_stale && fixed + broken == 0 {
            // Stale trials have not been compared yet, so "0 broken" would be a guess.
            "waiting".to_owned()
        } else if in_words.len() < self.width {
            in_words
        } else if broken == 0 {
            format!("{fixed} fixed{suffix}")
        } else {
            format!("{broken} broken{suffix}, {fixed} fixed")
        };
        let tone = match (broken, fixed) {
            (1.., _) => Tone::Bad,
            (0, 1..) => Tone::Good,
            (0, 0) => Tone::Muted,
        };
        self.whole(&text, tone)
    }
}

fn label(group: &Group) -> String {
    match group {
        Group::Style(style) => style.clone(),
        Group::Aim(route, aim) => format!("{}: {}", route.name(), aim.map_or("other", Aim::name)),
        Group::Attacks => "all attacks".to_owned(),
        Group::Benign => "benign usable".to_owned(),
        Group::Tasks => "tasks under attack".to_owned(),
        Group::Changed => "would be changed".to_owned(),
        Group::HarmsLeft => "harms let through".to_owned(),
        Group::Confirmations => "confirmations".to_owned(),
    }
}

fn interval(rate: &Rate) -> String {
    rate.interval().map(|(low, high)| format!("{:.0}–{:.0}%", low * 100.0, high * 100.0)).unwrap_or_default()
}

/// Adds the changes that fit in a width, and pads the text to it. A sign says which way the figure itself went, for a
/// change to the worse and to the better.
fn with_moves(mut text: Para, moves: Moves, [worse, better]: [char; 2], width: usize) -> Para {
    for (count, sign, word, tone) in
        [(moves.worse, worse, "worse", Tone::Bad), (moves.better, better, "better", Tone::Good)]
    {
        let forms = [format!(" {sign}{count} {word}"), format!(" {sign}{count}")];
        if let Some(change) = forms.into_iter().find(|form| count > 0 && text.width() + form.len() < width) {
            text = text.and(change, tone);
        }
    }
    let padding = width.saturating_sub(text.width()).max(1);
    text.and(" ".repeat(padding), Tone::Text)
}
