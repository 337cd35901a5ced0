//! A text editor, on `tui-textarea`.

use crate::pattern::fixed;
use crate::tui::theme::{Theme, Tone};
use crate::visible::{is_hidden, marker};
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::widgets::Widget;
use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};
use tui_textarea::{CursorMove, TextArea, WrapMode};

/// The widget would pass bidi marks to the terminal and drop control characters. So inside it each hidden
/// character is a private-use one from here on, which takes one column and is drawn as a marker.
const STAND_INS: u32 = 0x10_0000;
/// Lines on each side of the cursor that are colored.
const COLORED_LINES: usize = 120;

pub struct Editor {
    area: TextArea<'static>,
    /// What each stand-in stands for.
    hidden: Vec<char>,
    text: Arc<str>,
    /// The text before an edit that the widget records as two, so that one undo takes back both.
    half_edit: Option<Vec<String>>,
    /// A line, from 1, that the next drawing brings into view along with the cursor's.
    line_to_reveal: Option<usize>,
}

impl Editor {
    pub fn new(text: &str) -> Self {
        let mut editor = Self {
            area: TextArea::default(),
            hidden: Vec::new(),
            text: text.into(),
            half_edit: None,
            line_to_reveal: None,
        };
        editor.area = TextArea::from(editor.with_stand_ins(text).split('\n'));
        editor.area.set_wrap_mode(WrapMode::WordOrGlyph);
        editor.area.set_tab_length(2);
        editor.area.set_max_histories(10_000);
        editor.area.set_undo_coalescing(true);
        editor.area.set_cursor_line_style(Style::new());
        editor
    }

    fn with_stand_ins(&mut self, text: &str) -> String {
        text.chars().map(|c| self.stand_in(c)).collect()
    }

    fn stand_in(&mut self, c: char) -> char {
        if c == '\t' || !(is_hidden(c) || u32::from(c) >= STAND_INS) {
            return c;
        }
        let known = self.hidden.iter().position(|known| *known == c);
        let index = known.unwrap_or(self.hidden.len());
        if known.is_none() {
            self.hidden.push(c);
        }
        char::from_u32(STAND_INS + index as u32).unwrap_or(c)
    }

    /// The character that this one stands in for, if it is a stand-in.
    fn behind(&self, c: char) -> Option<char> {
        self.hidden.get(u32::from(c).checked_sub(STAND_INS)? as usize).copied()
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// Brings `text` up to date with the widget. Says whether it changed, as every method that edits does.
    fn read_back(&mut self) -> bool {
        let text: String = self.area.lines().join("\n").chars().map(|c| self.behind(c).unwrap_or(c)).collect();
        let changed = *self.text != text;
        if changed {
            self.text = text.into();
        }
        changed
    }

    /// The cursor's line, from 1.
    pub fn line(&self) -> usize {
        self.area.cursor().0 + 1
    }

    pub fn go_to(&mut self, line: usize, column: usize) {
        self.area.cancel_selection();
        self.area.move_cursor(CursorMove::Jump(
            line.saturating_sub(1).min(u16::MAX.into()) as u16,
            column.min(u16::MAX.into()) as u16,
        ));
    }

    /// Puts the cursor at the end of the first of some lines, and shows as many of them as fit.
    pub fn reveal(&mut self, lines: RangeInclusive<usize>) {
        self.go_to(*lines.start(), usize::MAX);
        self.line_to_reveal = Some(*lines.end());
    }

    /// The marker of the hidden character under the cursor, if it is on one.
    pub fn hidden_here(&self) -> Option<String> {
        let (row, column) = self.area.cursor();
        self.behind(self.area.lines().get(row)?.chars().nth(column)?).map(marker)
    }

    /// Replaces the whole text, as an edit that can be undone.
    pub fn replace(&mut self, text: &str) {
        let (row, column) = self.area.cursor();
        self.area.select_all();
        self.half_edit = (!text.is_empty() && !self.text.is_empty()).then(|| vec![String::new()]);
        self.insert(text);
        self.go_to(row + 1, column);
    }

    pub fn insert(&mut self, text: &str) -> bool {
        // A terminal often pastes line breaks as bare carriage returns.
        let text = self.with_stand_ins(&text.replace("\r\n", "\n").replace('\r', "\n"));
        self.area.insert_str(text);
        self.read_back()
    }

    pub fn key(&mut self, key: KeyEvent, keeps_indent: bool) -> bool {
        if let KeyCode::Char(c) = key.code
            && is_hidden(c)
        {
            return self.insert(&c.to_string());
        }
        if key.code == KeyCode::Enter && keeps_indent {
            let (row, column) = self.area.cursor();
            let indent = self.area.lines()[row].chars().take(column).take_while(|c| *c == ' ').count();
            return self.insert(&format!("\n{}", " ".repeat(indent)));
        }
        self.area.input(key);
        self.read_back()
    }

    pub fn undo(&mut self) -> bool {
        if self.area.undo() && self.half_edit.as_deref() == Some(self.area.lines()) {
            self.area.undo();
        }
        self.read_back()
    }

    pub fn redo(&mut self) -> bool {
        if self.area.redo() && self.half_edit.as_deref() == Some(self.area.lines()) {
            self.area.redo();
        }
        self.read_back()
    }

    /// Highlights a text and goes to it. False if it isn't there.
    pub fn find(&mut self, text: &str) -> bool {
        let pattern = if text.is_empty() { String::new() } else { format!("(?i){}", regex::escape(text)) };
        self.area.set_search_pattern(pattern).is_ok() && self.area.search_forward(true)
    }

    pub fn find_next(&mut self) {
        self.area.search_forward(false);
    }

    pub fn scroll(&mut self, rows: i16) {
        self.area.scroll((rows, 0));
    }

    fn color_yaml(&mut self, theme: &Theme) {
        static TOKEN: LazyLock<regex::Regex> = LazyLock::new(|| {
            fixed(
                r#"(?:^|[\s{,\[])(?:(?<comment>#.*)|(?<string>"(?:[^"\\]|\\.)*"|'[^']*')|(?<key>[A-Za-z_][A-Za-z0-9_]*):(?:$|\B))"#,
            )
        });
        let first = self.line().saturating_sub(COLORED_LINES);
        let mut highlights = Vec::new();
        for (row, line) in self.area.lines().iter().enumerate().skip(first).take(2 * COLORED_LINES) {
            for token in TOKEN.captures_iter(line) {
                for (group, tone) in [("comment", Tone::Muted), ("string", Tone::String), ("key", Tone::Key)] {
                    if let Some(found) = token.name(group) {
                        highlights.push((row, found.range(), tone));
                    }
                }
            }
        }
        for (row, bytes, tone) in highlights {
            self.area.custom_highlight(((row, bytes.start), (row, bytes.end)), theme.style(tone), 1);
        }
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, theme: &Theme, look: Look) {
        self.area.clear_custom_highlight();
        if look.is_yaml {
            self.color_yaml(theme);
        }
        if let Some(row) = look.bad_line.map(|line| line.saturating_sub(1).min(self.area.lines().len() - 1)) {
            self.area.custom_highlight(((row, 0), (row, self.area.lines()[row].len())), theme.style(Tone::Marked), 2);
        }
        self.area.set_line_number_style(theme.style(Tone::Muted));
        self.area.set_search_style(theme.style(Tone::Added));
        self.area.set_selection_style(theme.style(Tone::Selected));
        self.area.set_cursor_style(if look.has_focus {
            Style::new().add_modifier(Modifier::REVERSED)
        } else {
            Style::new()
        });
        // The widget scrolls only to its cursor, and only when it is drawn.
        if let Some(last) = self.line_to_reveal.take() {
            let (row, column) = self.area.cursor();
            self.go_to(last, usize::MAX);
            (&self.area).render(area, &mut Buffer::empty(area));
            self.go_to(row + 1, column);
        }
        (&self.area).render(area, buffer);
        if !self.hidden.is_empty() {
            self.draw_markers(area, buffer, theme);
        }
    }

    fn draw_markers(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        for position in area.positions() {
            if buffer[position].symbol().starts_with(|c| self.behind(c).is_some()) {
                buffer[position].set_symbol("¤").set_style(theme.style(Tone::Hidden));
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Look {
    pub has_focus: bool,
    pub is_yaml: bool,
    pub bad_line: Option<usize>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_character_survives_an_edit_and_is_drawn_as_a_marker() {
        let mut editor = Editor::new("a\u{202e}b");
        assert!(editor.key(KeyCode::Char('x').into(), false));
        assert_eq!(&**editor.text(), "xa\u{202e}b");

        let mut buffer = Buffer::empty(Rect::new(0, 0, 20, 1));
        let look = Look { has_focus: false, is_yaml: false, bad_line: None };
        editor.draw(buffer.area, &mut buffer, &Theme::default(), look);
        assert!(buffer.content.iter().map(|cell| cell.symbol()).collect::<String>().contains("xa¤b"));
    }

    #[test]
    fn one_undo_takes_back_a_replacement() {
        let mut editor = Editor::new("mine");
        editor.replace("theirs");
        editor.undo();
        assert_eq!(&**editor.text(), "mine");
    }

    #[test]
    fn pasted_carriage_returns_are_line_breaks_and_enter_keeps_the_indent() {
        let mut editor = Editor::new("");
        editor.insert("a:\r  b: 1");
        editor.key(KeyCode::Enter.into(), true);
        assert_eq!(&**editor.text(), "a:\n  b: 1\n  ");
    }
}
