//! A list that narrows as one types.

use super::line_input::LineInput;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

pub struct Item<T> {
    pub label: String,
    pub note: String,
    /// In a picker of several: whether it is one of them.
    pub checked: Option<bool>,
    pub value: T,
}

impl<T> Item<T> {
    pub fn new(label: impl ToString, note: impl ToString, value: T) -> Self {
        Self { label: label.to_string(), note: note.to_string(), checked: None, value }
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
    pub fn new(title: impl ToString, items: Vec<Item<T>>) -> Self {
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

    pub fn takes_several(&self) -> bool {
        self.items.iter().any(|item| item.checked.is_some())
    }

    pub fn current(&self) -> Option<&Item<T>> {
        self.items.get(*self.shown.get(self.cursor)?)
    }

    pub fn narrow(&mut self) {
        let (matcher, query) =
            (SkimMatcherV2::default().ignore_case(), crate::wording::excerpt(self.query.text.trim(), 100));
        let mut scored: Vec<(i64, usize)> = self
            .items
            .iter()
            .enumerate()
            .filter_map(|(index, item)| Some((-matcher.fuzzy_match(&item.label, &query)?, index)))
            .collect();
        scored.sort_unstable();
        (self.shown, self.cursor) = (scored.into_iter().map(|(_, index)| index).collect(), 0);
    }

    pub fn key(&mut self, key: KeyEvent) {
        let last = self.shown.len().saturating_sub(1);
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Up | KeyCode::BackTab, _) | (KeyCode::Char('p' | 'k'), true) => {
                self.cursor = self.cursor.saturating_sub(1)
            }
            (KeyCode::Down | KeyCode::Tab, _) | (KeyCode::Char('n' | 'j'), true) => {
                self.cursor = last.min(self.cursor + 1)
            }
            (KeyCode::PageUp, _) => self.cursor = self.cursor.saturating_sub(10),
            (KeyCode::PageDown, _) => self.cursor = last.min(self.cursor + 10),
            (KeyCode::Char(' '), _) if self.current().is_some_and(|item| item.checked.is_some()) => {
                let checked = &mut self.items[self.shown[self.cursor]].checked;
                (*checked, self.was_toggled) = (checked.map(|checked| !checked), true);
            }
            _ => {
                self.query.key(key);
                self.narrow();
            }
        }
    }
}
