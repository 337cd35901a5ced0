//! Pickers, questions, help and the drill-down, drawn over the screen.

use super::{Canvas, below};
use crate::report::words;
use crate::tui::app::Target;
use crate::tui::state::overlay::{Choice, Overlay};
use crate::tui::state::viewer::Viewer;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::Picker;
use crate::tui::widgets::rich::{self, Para, Scroll};
use crate::tui::widgets::window;
use ratatui::layout::{Constraint, Layout, Rect};

const WIDTH: u16 = 100;

fn boxed(canvas: &mut Canvas, screen: Rect, title: Para, width: u16, rows: usize) -> Rect {
    let (width, height) = (width.min(screen.width), (rows + 2).min(screen.height.into()) as u16);
    let area = Rect::new(screen.x + (screen.width - width) / 2, screen.y + (screen.height - height) / 3, width, height);
    canvas.clear(area);
    canvas.frame(area, title, true)
}

fn scrolled(canvas: &mut Canvas, area: Rect, paras: &[Para], scroll: &mut Scroll) {
    let (rows, place) = scroll.rows(paras, area.width.into(), area.height.into(), &canvas.theme);
    canvas.rows(area, rows);
    // On the border under the text.
    let corner = Rect::new(area.right().saturating_sub(7), area.bottom(), 7, 1).intersection(canvas.buffer.area);
    place.into_iter().for_each(|percent| canvas.para(corner, 0, &Para::of(format!(" {percent}% "), Tone::Accent)));
}

pub(super) fn draw(overlay: &mut Overlay, canvas: &mut Canvas, screen: Rect) {
    match overlay {
        Overlay::Pick(picker) => pick(picker, canvas, screen),
        Overlay::Ask { title, input, .. } => {
            let inner = boxed(canvas, screen, Para::of(title, Tone::Text), WIDTH * 3 / 4, 1);
            canvas.para(inner, 0, &input.shown(usize::from(inner.width).saturating_sub(4)));
        }
        Overlay::Read { title, paras, scroll } => {
            let rows = rich::rows(
                paras,
                WIDTH.min(screen.width).saturating_sub(4).into(),
                screen.height.into(),
                &canvas.theme,
            )
            .len();
            let inner = boxed(canvas, screen, Para::of(title, Tone::Text), WIDTH, rows.max(1));
            scrolled(canvas, inner, paras, scroll);
        }
        Overlay::View(viewer) => view(viewer, canvas, screen),
    }
}

fn pick(picker: &Picker<Choice>, canvas: &mut Canvas, screen: Rect) {
    let text = Vec::from_iter((!picker.text.is_empty()).then(|| Para::of(&picker.text, Tone::Text)));
    let text_rows = rich::rows(&text, WIDTH.min(screen.width).saturating_sub(4).into(), 6, &canvas.theme).len();
    let inner = boxed(
        canvas,
        screen,
        Para::of(&picker.title, Tone::Text),
        WIDTH,
        text_rows + 1 + picker.items.len().clamp(1, 20),
    );
    canvas.text(inner, &text);
    // A question with two answers needs no search.
    if text.is_empty() || !picker.query.text.is_empty() {
        canvas.para(inner, text_rows, &picker.query.shown(60));
    }
    let body = below(inner, text_rows + 1);
    let note_width =
        picker.items.iter().map(|item| item.note.len()).max().unwrap_or(0).min(usize::from(body.width) / 2);
    for (row, at) in window(picker.cursor, picker.shown.len(), body.height.into()).enumerate() {
        let item = &picker.items[picker.shown[at]];
        let check = item.checked.map_or("", |checked| if checked { "[x] " } else { "[ ] " });
        let label = format!("{} {check}{}", if at == picker.cursor { "▸" } else { " " }, item.label);
        let line =
            Para::default().cell(&label, usize::from(body.width) - note_width, Tone::Text).and(&item.note, Tone::Muted);
        canvas.item(body, row, &line, at == picker.cursor, Target::Choice(at));
    }
}

fn view(viewer: &mut Viewer, canvas: &mut Canvas, screen: Rect) {
    let (results, slot) = (&viewer.results, viewer.page().slot);
    let (cell, case) = (results.place(slot).0, results.case_at(slot));
    let kind = if viewer.baseline.is_some() { "change" } else { "trial" };
    let place = format!(
        " · {kind} {} of {} · {} · {} · {}",
        viewer.index + 1,
        viewer.pages.len(),
        case.style_name(),
        results.defense(cell),
        words::model(results, cell)
    );
    let mut inner =
        boxed(canvas, screen, Para::of(&case.id, Tone::Accent).and(place, Tone::Text), u16::MAX, screen.height.into());
    if !viewer.lead.is_empty() {
        let used = canvas.text(Rect { height: inner.height / 3, ..inner }, &viewer.lead);
        canvas.para(inner, used, &Para::of("─".repeat(inner.width.into()), Tone::Border));
        inner = below(inner, used + 1);
    }
    let areas = Layout::horizontal(vec![Constraint::Fill(1); viewer.columns.len()]).spacing(3).split(inner);
    for ((paras, scroll), area) in viewer.columns.iter_mut().zip(areas.iter()) {
        scrolled(canvas, *area, paras, scroll);
    }
}
