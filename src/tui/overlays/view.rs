//! Drawing the overlays, each over those before it.

use super::stack::{Overlay, Overlays, TextPage};
use crate::tui::dialog::{Choice, Prompt};
use crate::tui::focus::Clickable;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, below};
use crate::tui::widgets::list::window;
use crate::tui::widgets::picker::Picker;
use crate::tui::widgets::rich::{self, Para};
use ratatui::layout::Rect;

const WIDTH: u16 = 100;
const MOST_ITEMS_SHOWN: usize = 20;
const MOST_ROWS_ABOVE_ITEMS: usize = 6;

impl Overlays {
    pub fn draw(&mut self, canvas: &mut Canvas, screen: Rect) {
        if !self.is_empty() {
            // A click must not reach the panes under them.
            canvas.clickables.clear();
        }
        for overlay in &mut self.stack {
            match overlay {
                Overlay::Picker(picker) => draw_picker(canvas, screen, picker),
                Overlay::Prompt(prompt) => draw_prompt(canvas, screen, prompt),
                Overlay::Form(form) => {
                    let paras = form.paras(WIDTH.min(screen.width).saturating_sub(4).into());
                    let rows = rows_needed(canvas, screen, &paras, screen.height.into());
                    let inner = canvas.popup(screen, Para::of(&form.title, Tone::Text), WIDTH, rows);
                    canvas.text(inner, &paras);
                }
                Overlay::Text(page) => draw_text(canvas, screen, page),
                Overlay::Viewer(viewer) => viewer.draw(canvas, screen),
            }
        }
    }
}

/// The rows that a text takes inside a popup's border, up to `most`.
fn rows_needed(canvas: &Canvas, screen: Rect, paras: &[Para], most: usize) -> usize {
    rich::rows(paras, WIDTH.min(screen.width).saturating_sub(4).into(), most, canvas.theme).len()
}

fn draw_prompt(canvas: &mut Canvas, screen: Rect, prompt: &Prompt) {
    let inner = canvas.popup(screen, Para::of(&prompt.title, Tone::Text), WIDTH * 3 / 4, 1);
    canvas.para(inner, 0, &prompt.input.shown(usize::from(inner.width).saturating_sub(4)));
}

fn draw_text(canvas: &mut Canvas, screen: Rect, page: &mut TextPage) {
    let rows = rows_needed(canvas, screen, &page.paras, screen.height.into());
    let inner = canvas.popup(screen, Para::of(page.title, Tone::Text), WIDTH, rows.max(1));
    canvas.scrolled(inner, &page.paras, &mut page.scroll);
}

fn draw_picker(canvas: &mut Canvas, screen: Rect, picker: &Picker<Choice>) {
    let text = if picker.text.is_empty() { Vec::new() } else { vec![Para::of(&picker.text, Tone::Text)] };
    let text_rows = rows_needed(canvas, screen, &text, MOST_ROWS_ABOVE_ITEMS);
    // The longest detail decides, so that the list stays in its place as the cursor moves.
    let with_details = picker.items.iter().filter(|item| !item.detail.is_empty());
    let detail_rows = with_details.map(|item| 1 + rows_needed(canvas, screen, &item.detail, MOST_ITEMS_SHOWN)).max();
    let most_items = if detail_rows.is_some() { usize::from(screen.height / 4).max(1) } else { MOST_ITEMS_SHOWN };
    let list_rows = text_rows + 1 + picker.items.len().clamp(1, most_items);
    let whole = canvas.popup(screen, Para::of(&picker.title, Tone::Text), WIDTH, list_rows + detail_rows.unwrap_or(0));
    if let Some(item) = picker.current().filter(|item| !item.detail.is_empty()) {
        canvas.divider(whole, list_rows);
        canvas.text(below(whole, list_rows + 1), &item.detail);
    }
    let inner = Rect { height: whole.height.min(list_rows as u16), ..whole };
    canvas.text(inner, &text);
    // A question with two answers needs no search.
    if text.is_empty() || !picker.query.is_empty() {
        canvas.para(inner, text_rows, &picker.query.shown(60));
    }
    draw_items(canvas, below(inner, text_rows + 1), picker);
}

fn draw_items(canvas: &mut Canvas, area: Rect, picker: &Picker<Choice>) {
    let width = usize::from(area.width);
    let note_width = picker.items.iter().map(|item| item.note.len()).max().unwrap_or(0).min(width / 2);
    for (offset, row) in window(picker.cursor, picker.shown.len(), area.height.into()).enumerate() {
        let item = &picker.items[picker.shown[row]];
        let pointer = if row == picker.cursor { "▸" } else { " " };
        let checkbox = match item.checked {
            Some(true) => "[x] ",
            Some(false) => "[ ] ",
            None => "",
        };
        let label = format!("{pointer} {checkbox}{}", item.label);
        let line = Para::default().cell(&label, width - note_width, Tone::Text).and(&item.note, Tone::Muted);
        canvas.item(area, offset, &line, row == picker.cursor, Clickable::PickerRow(row));
    }
}
