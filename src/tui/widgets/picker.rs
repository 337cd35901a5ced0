//! A list that narrows as one types.

use super::line_input::LineInput;
use super::list::Move;
use super::rich::Para;
use crate::wording::excerpt;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use std::cmp::Reverse;

/// Matching is slow on a long query, and no label is this long.
const LONGEST_QUERY: usize = 100;

pub struct Item<T> {
    pub label: String,
    pub note: String,
    /// In a picker of several: whether it is one of them.
    pub checked: Option<bool>,
    /// Shown under the list while the cursor is on it.
    pub detail: Vec<Para>,
    pub value: T,
}

impl<T> Item<T> {
    pub fn new(label: impl ToString, value: T) -> Self {
        Self { label: label.to_string(), note: String::new(), checked: None, detail: Vec::new(), value }
    }

    pub fn with_note(self, note: impl ToString) -> Self {
        Self { note: note.to_string(), ..self }
    }

    pub fn with_detail(self, detail: Vec<Para>) -> Self {
        Self { detail, ..self }
    }

    pub fn with_checkbox(self, is_checked: bool) -> Self {
        Self { checked: Some(is_checked), ..self }
    }
}

pub struct Picker<T> {
    pub title: String,
    /// Said above the list.
    pub text: String,
    pub items: Vec<Item<T>>,
    pub query: LineInput,
    /// The items that match, best first.
    pub shown: Vec<usize>,
    pub cursor: usize,
    /// Whether the user has checked or unchecked any.
    pub was_toggled: bool,
}

impl<T> Picker<T> {
    pub fn new(title: impl ToString, items: impl IntoIterator<Item = Item<T>>) -> Self {
        let items = Vec::from_iter(items);
        Self {
            title: title.to_string(),
            text: String::new(),
            shown: (0..items.len()).collect(),
            items,
            query: LineInput::default(),
            cursor: 0,
            was_toggled: false,
        }
    }

    pub fn with_text(self, text: impl ToString) -> Self {
        Self { text: text.to_string(), ..self }
    }

    pub fn takes_several(&self) -> bool {
        self.items.iter().any(|item| item.checked.is_some())
    }

    pub fn current(&self) -> Option<&Item<T>> {
        self.items.get(*self.shown.get(self.cursor)?)
    }

    pub fn is_on_checkbox(&self) -> bool {
        self.current().is_some_and(|item| item.checked.is_some())
    }

    /// What Enter picks: the checked items once any box was changed, and otherwise the one under the cursor alone.
    pub fn chosen(&self) -> Vec<&T> {
        if self.was_toggled && self.is_on_checkbox() {
            return self.items.iter().filter(|item| item.checked == Some(true)).map(|item| &item.value).collect();
        }
        Vec::from_iter(self.current().map(|item| &item.value))
    }

    pub fn key(&mut self, key: KeyEvent) {
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Up | KeyCode::BackTab, _) | (KeyCode::Char('p' | 'k'), true) => self.move_cursor(Move::Up),
            (KeyCode::Down | KeyCode::Tab, _) | (KeyCode::Char('n' | 'j'), true) => self.move_cursor(Move::Down),
            (KeyCode::PageUp, _) => self.move_cursor(Move::PageUp),
            (KeyCode::PageDown, _) => self.move_cursor(Move::PageDown),
            (KeyCode::Char(' '), _) if self.is_on_checkbox() => self.toggle(),
            _ => {
                self.query.key(key);
                self.narrow();
            }
        }
    }

    pub fn paste(&mut self, text: &str) {
        self.query.insert(text);
        self.narrow();
    }

    pub fn move_cursor(&mut self, step: Move) {
        self.cursor = step.apply(self.cursor, self.shown.len());
    }

    pub fn toggle(&mut self) {
        if let Some(is_checked) = &mut self.items[self.shown[self.cursor]].checked {
            *is_checked = !*is_checked;
            self.was_toggled = true;
        }
    }

    fn narrow(&mut self) {
        let matcher = SkimMatcherV2::default().ignore_case();
        let query = excerpt(self.query.text().trim(), LONGEST_QUERY);
        let mut matches = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            if let Some(score) = matcher.fuzzy_match(&item.label, &query) {
                matches.push((Reverse(score), index));
            }
        }
        matches.sort_unstable();
        self.shown = matches.into_iter().map(|(_, index)| index).collect();
        self.cursor = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defenses() -> Picker<&'static str> {
        Picker::new("", ["prompted", "hardened", "gated"].map(|name| Item::new(name, name).with_checkbox(true)))
    }

    #[test]
    fn enter_means_this_one_alone_until_a_box_is_changed() {
        let mut picker = defenses();
        picker.key(KeyCode::Down.into());
        assert_eq!(picker.chosen(), [&"hardened"]);
        picker.key(KeyCode::Char(' ').into());
        assert_eq!(picker.chosen(), [&"prompted", &"gated"]);
    }

    #[test]
    fn typing_narrows_the_list_and_may_leave_nothing_to_pick() {
        let mut picker = defenses();
        picker.paste("GAT");
        assert_eq!(picker.chosen(), [&"gated"]);
        picker.paste("x");
        assert!(picker.chosen().is_empty());
    }
}
