//! One line of typed text.

use super::rich::Para;
use crate::tui::theme::Tone;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Debug, Clone, Default)]
pub struct LineInput {
    pub text: String,
    /// Bytes after the cursor.
    tail: usize,
}

impl LineInput {
    pub fn with(text: impl ToString) -> Self {
        Self { text: text.to_string(), tail: 0 }
    }

    fn cursor(&self) -> usize {
        self.text.len() - self.tail
    }

    pub fn insert(&mut self, text: &str) {
        self.text.insert_str(self.cursor(), text);
    }

    pub fn key(&mut self, key: KeyEvent) {
        let cursor = self.cursor();
        let before = self.text[..cursor].chars().next_back().map_or(0, char::len_utf8);
        let after = self.text[cursor..].chars().next().map_or(0, char::len_utf8);
        match (key.code, key.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL) {
            (KeyCode::Char('u'), true) => self.text.replace_range(..cursor, ""),
            (KeyCode::Char('w'), true) => self
                .text
                .replace_range(self.text[..cursor].trim_end().rfind(' ').map_or(0, |space| space + 1)..cursor, ""),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => self.tail = self.text.len(),
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => self.tail = 0,
            (KeyCode::Char(c), false) => self.insert(c.encode_utf8(&mut [0; 4])),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => {
                self.text.replace_range(cursor - before..cursor, "")
            }
            (KeyCode::Delete, _) => {
                self.text.replace_range(cursor..cursor + after, "");
                self.tail -= after;
            }
            (KeyCode::Left, _) => self.tail += before,
            (KeyCode::Right, _) => self.tail -= after,
            _ => {}
        }
    }

    /// With a prompt before it, and about `room` bytes of what leads up to the cursor.
    pub fn shown(&self, room: usize) -> Para {
        let (before, after) = self.text.split_at(self.cursor());
        let (under, rest) = after.split_at(after.chars().next().map_or(0, char::len_utf8));
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(room))..];
        let under = if under.is_empty() { "▏" } else { under };
        let tone = if after.is_empty() { Tone::Accent } else { Tone::Selected };
        Para::of("> ", Tone::Accent)
            .and(before, Tone::Text)
            .and(under, tone)
            .and(&rest[..rest.floor_char_boundary(room)], Tone::Text)
    }
}
