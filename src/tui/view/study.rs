//! The Gauntlet and Evidence screens.

use super::{Canvas, below};
use crate::report::words;
use crate::tui::action::{ACTIONS, Action, Context};
use crate::tui::app::{App, Pane, Screen, Target};
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::Para;
use crate::tui::widgets::window;
use ratatui::layout::Rect;

fn menu(app: &App) -> Vec<Para> {
    let (context, lead) = match app.screen {
        Screen::Gauntlet => (
            Context::Gauntlet,
            "One defense against attacks that it hasn't seen, and against legitimate users: 70 points for the first and 30 for the second.",
        ),
        _ => (
            Context::Evidence,
            "Does the defense really work, and which part does the work? Each study says how many model calls it needs before it starts.",
        ),
    };
    let offered = ACTIONS.iter().filter(|spec| spec.contexts == [context] && spec.action != Action::MoreCases);
    let items = offered.map(|spec| {
        Para { hang: 4, ..Para::default() }
            .cell(app.config.keymap.key(spec.action), 4, Tone::Accent)
            .and(spec.label, Tone::Text)
    });
    [Para::of(lead, Tone::Muted), Para::default()].into_iter().chain(items).collect()
}

pub(super) fn draw(app: &App, canvas: &mut Canvas, area: Rect) {
    let (board, screen) = (app.board(), app.study(app.screen));
    let mut title = Para::of(format!("{:?}", app.screen), Tone::Text);
    if !board.is_empty() && app.is_live() {
        let subject =
            format!(" of {} on {}", board.results.defense(board.cell), words::model(&board.results, board.cell));
        title = title.and(subject, Tone::Accent).and(" (← → for another)", Tone::Muted);
    }
    let inner = canvas.pane(area, title, Pane::Study, app);
    if screen.lines.is_empty() {
        canvas.text(inner, &menu(app));
        return;
    }
    let (width, height) = (usize::from(inner.width).max(1), usize::from(inner.height));
    let near = window(screen.cursor, screen.lines.len(), height * 2);
    let wrap = |index: usize| {
        let line = &screen.lines[index];
        let mut rows =
            if line.wraps { line.para.wrapped(width, &canvas.theme) } else { vec![line.para.line(&canvas.theme)] };
        let cut_off = line.beyond(width).filter(|_| index == screen.cursor);
        rows.extend(cut_off.iter().flat_map(|para| para.wrapped(width, &canvas.theme)));
        rows
    };
    let rows: Vec<_> = near.flat_map(|index| wrap(index).into_iter().map(move |row| (index, row))).collect();
    let cursor = rows.iter().position(|(index, _)| *index == screen.cursor).unwrap_or(0);
    for (offset, (index, row)) in rows[window(cursor, rows.len(), height)].iter().enumerate() {
        canvas.rows(below(inner, offset), [row.clone()]);
        canvas.item(inner, offset, &Para::default(), *index == screen.cursor, Target::Row(Pane::Study, *index));
    }
}
