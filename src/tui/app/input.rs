//! Keys, pastes and the mouse, on their way to actions.

use super::state::App;
use crate::tui::action::Scope;
use crate::tui::context::Track;
use crate::tui::focus::{Clickable, Pane};
use crate::tui::overlays::Overlay;
use crate::tui::start::Start;
use crate::tui::widgets::list::Move;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

/// How far one notch of the wheel scrolls an overlay's text.
const WHEEL_ROWS: usize = 3;

impl App {
    pub(super) fn on_input(&mut self, input: Event) {
        match input {
            // Windows reports releases too.
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            Event::Key(key) => self.on_key(key),
            Event::Paste(text) => self.on_paste(&text),
            Event::Mouse(mouse) => self.on_mouse(mouse),
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
    }

    fn on_key(&mut self, key: KeyEvent) {
        self.cx.messages.clear_status();
        // A picker or a question takes every key, whatever the key map says.
        match self.overlays.top_mut() {
            Some(Overlay::Picker(_) | Overlay::Prompt(_)) if key.code == KeyCode::Enter => self.accept_dialog(),
            Some(Overlay::Picker(_) | Overlay::Prompt(_)) if is_cancel(key) => {
                self.overlays.close_top();
            }
            Some(Overlay::Form(form)) if key.code == KeyCode::Enter => Start::submit(form, &mut self.cx),
            Some(Overlay::Form(_)) if is_cancel(key) => {
                self.cx.stop(Track::Start);
                self.overlays.close_top();
            }
            Some(Overlay::Form(form)) => form.key(key),
            Some(Overlay::Picker(picker)) => picker.key(key),
            Some(Overlay::Prompt(prompt)) => prompt.input.key(key),
            Some(Overlay::Text(_) | Overlay::Viewer(_)) | None => self.on_mapped_key(key),
        }
    }

    /// A key is its action if it has one here, and otherwise text if the user is typing.
    fn on_mapped_key(&mut self, key: KeyEvent) {
        let scopes = self.scopes();
        if let Some(action) = self.cx.keymap.action(key, &scopes) {
            self.act(action);
        } else if scopes[0] == Scope::Editor {
            self.bench.type_in_editor(key, &mut self.shared.workspace, &mut self.cx);
        } else if scopes[0] == Scope::Chat
            && let Some(input) = self.bench.chat_input()
        {
            input.key(key);
        }
    }

    fn on_paste(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let scope = self.scopes()[0];
        match self.overlays.top_mut() {
            Some(Overlay::Form(form)) => form.paste(text.trim()),
            Some(Overlay::Picker(picker)) => picker.paste(text.trim()),
            Some(Overlay::Prompt(prompt)) => prompt.input.insert(text.trim()),
            Some(Overlay::Text(_) | Overlay::Viewer(_)) => {}
            None if scope == Scope::Editor => {
                self.bench.paste_in_editor(&text, &mut self.shared.workspace, &mut self.cx)
            }
            None => {
                if scope == Scope::Chat
                    && let Some(input) = self.bench.chat_input()
                {
                    input.insert(&text);
                }
            }
        }
    }

    fn on_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let under: Vec<Clickable> =
            self.clickables.iter().filter(|(area, _)| area.contains(position)).map(|(_, what)| *what).collect();
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => {
                for clickable in under {
                    self.on_click(clickable);
                }
            }
            MouseEventKind::ScrollUp => self.on_wheel(Move::Up, &under),
            MouseEventKind::ScrollDown => self.on_wheel(Move::Down, &under),
            _ => {}
        }
    }

    /// The wheel moves the top overlay, or else the pane under the pointer.
    fn on_wheel(&mut self, step: Move, under: &[Clickable]) {
        match self.overlays.top_mut() {
            Some(Overlay::Picker(picker)) => picker.move_cursor(step),
            Some(Overlay::Form(_)) => {}
            Some(Overlay::Prompt(_) | Overlay::Text(_) | Overlay::Viewer(_)) => {
                for _ in 0..WHEEL_ROWS {
                    self.act(step.into());
                }
            }
            None => {
                if let Some(Clickable::Pane(pane)) = under.iter().find(|what| matches!(what, Clickable::Pane(_))) {
                    self.move_in(*pane, step);
                }
            }
        }
    }

    fn on_click(&mut self, clickable: Clickable) {
        match clickable {
            Clickable::Screen(screen) => self.show_screen(screen),
            Clickable::Pane(pane) => self.focus_on(pane),
            Clickable::Row(Pane::Bench(pane), row) => self.bench.click_row(pane, row, &mut self.shared),
            Clickable::Row(Pane::Study(tab), row) => self.studies.click_row(tab, row),
            Clickable::Row(Pane::Sessions(pane), row) => self.sessions.click_row(pane, row, &mut self.shared),
            Clickable::Cell(cell) => self.shared.shown_mut().board.focus_cell(cell),
            Clickable::FileTab(index) => self.shared.shown_mut().files.active = index,
            Clickable::PickerRow(row) => self.click_in_picker(row),
        }
    }

    fn click_in_picker(&mut self, row: usize) {
        let Some(Overlay::Picker(picker)) = self.overlays.top_mut() else { return };
        picker.cursor = row;
        if picker.is_on_checkbox() {
            picker.toggle();
        } else {
            self.accept_dialog();
        }
    }
}

fn is_cancel(key: KeyEvent) -> bool {
    key.code == KeyCode::Esc || (key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL)
}
