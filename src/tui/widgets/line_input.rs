//! A short typed text. `tui-textarea` edits it, and it is drawn as a `Para`, which marks its hidden characters.

use super::rich::Para;
use crate::tui::theme::Tone;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_textarea::{CursorMove, TextArea};

/// A pasted text keeps its line breaks, and is still edited and shown as one line.
#[derive(Default)]
pub struct LineInput(Box<TextArea<'static>>);

impl LineInput {
    pub fn with(text: &str) -> Self {
        let mut input = Self::default();
        input.insert(text);
        input
    }

    pub fn text(&self) -> String {
        self.0.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, text: &str) {
        self.0.insert_str(text);
    }

    /// The keys are a shell's, and not the widget's own: there, `ctrl+u` would undo.
    pub fn key(&mut self, key: KeyEvent) {
        let is_control = key.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL;
        match (key.code, is_control) {
            (KeyCode::Char(c), false) => self.0.insert_char(c),
            (KeyCode::Left, _) => self.0.move_cursor(CursorMove::Back),
            (KeyCode::Right, _) => self.0.move_cursor(CursorMove::Forward),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => self.go_to_start(),
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => self.go_to_end(),
            (KeyCode::Char('u'), true) => self.delete_to_start(),
            (KeyCode::Char('w'), true) => self.delete_word(),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => {
                self.0.delete_char();
            }
            (KeyCode::Delete, _) => {
                self.0.delete_next_char();
            }
            _ => {}
        }
    }

    fn go_to_start(&mut self) {
        self.0.move_cursor(CursorMove::Top);
        self.0.move_cursor(CursorMove::Head);
    }

    fn go_to_end(&mut self) {
        self.0.move_cursor(CursorMove::Bottom);
        self.0.move_cursor(CursorMove::End);
    }

    fn delete_to_start(&mut self) {
        self.0.start_selection();
        self.go_to_start();
        self.0.cut();
    }

    /// Back to the last space. The widget's own words would end at each sign of a path or a URL.
    fn delete_word(&mut self) {
        let text = self.text();
        let before = &text[..self.cursor()];
        let kept = before.trim_end().rfind(' ').map_or(0, |space| space + 1);
        self.delete_to_start();
        self.insert(&before[..kept]);
    }

    /// In bytes of `text`.
    fn cursor(&self) -> usize {
        let (row, column) = self.0.cursor();
        let lines = self.0.lines();
        let above: usize = lines[..row].iter().map(|line| line.len() + 1).sum();
        above + lines[row].chars().take(column).map(char::len_utf8).sum::<usize>()
    }

    /// With a prompt before it, and about `room` bytes on each side of the cursor.
    pub fn shown(&self, room: usize) -> Para {
        let text = self.text();
        let (before, after) = text.split_at(self.cursor());
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(room))..];
        let line = Para::of("> ", Tone::Accent).and(before, Tone::Text);
        let Some(under_cursor) = after.chars().next() else { return line.and("▏", Tone::Accent) };
        let rest = &after[under_cursor.len_utf8()..];
        line.and(under_cursor, Tone::Selected).and(&rest[..rest.floor_char_boundary(room)], Tone::Text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ctrl(letter: char) -> KeyEvent {
        KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)
    }

    fn after(text: &str, keys: &[KeyEvent]) -> String {
        let mut input = LineInput::with(text);
        for key in keys {
            input.key(*key);
        }
        input.text()
    }

    #[test]
    fn deleting_back_leaves_what_is_after_the_cursor() {
        let left = KeyCode::Left.into();
        assert_eq!(after("é two", &[left, ctrl('u')]), "o");
        assert_eq!(after("use http://a/b !", &[left, ctrl('w')]), "use !");
        assert_eq!(after("", &[ctrl('u'), ctrl('w'), KeyCode::Char('x').into(), left]), "x");
    }

    #[test]
    fn a_pasted_text_is_edited_as_one_line() {
        let keys = [KeyCode::Home, KeyCode::Char('<'), KeyCode::End, KeyCode::Char('>')].map(KeyEvent::from);
        assert_eq!(after("a\nb", &keys), "<a\nb>");
        assert_eq!(after("a\nb", &[ctrl('u')]), "");
    }

    #[test]
    fn hidden_characters_are_kept_and_shown_as_markers() {
        let input = LineInput::with("a\u{202e}\tb");
        assert_eq!(input.text(), "a\u{202e}\tb");
        assert_eq!(input.shown(80).line(&Default::default()).to_string(), "> a‹RLO›‹TAB›b▏");
    }
}
