//! A few labelled lines that are filled in together.

use super::line_input::LineInput;
use super::list::cycle;
use super::rich::Para;
use crate::tui::theme::Tone;
use crossterm::event::{KeyCode, KeyEvent};
use std::fmt::Display;
use std::str::FromStr;

const LABEL_WIDTH: usize = 12;

pub struct Field {
    label: &'static str,
    input: LineInput,
    hint: &'static str,
}

impl Field {
    pub fn new(label: &'static str, text: &str, hint: &'static str) -> Self {
        Self { label, input: LineInput::with(text), hint }
    }
}

#[derive(Debug, PartialEq)]
pub enum FormState {
    Open,
    Working,
    Refused(String),
}

pub struct Form<T> {
    pub title: String,
    pub purpose: T,
    pub state: FormState,
    text: &'static str,
    /// Never empty.
    fields: Vec<Field>,
    cursor: usize,
}

impl<T> Form<T> {
    pub fn new(title: String, text: &'static str, fields: Vec<Field>, purpose: T) -> Self {
        Self { title, purpose, state: FormState::Open, text, fields, cursor: 0 }
    }

    pub fn key(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Down | KeyCode::Tab => self.cursor = cycle(self.cursor, self.fields.len(), true),
            KeyCode::Up | KeyCode::BackTab => self.cursor = cycle(self.cursor, self.fields.len(), false),
            _ => self.fields[self.cursor].input.key(key),
        }
    }

    pub fn paste(&mut self, text: &str) {
        self.fields[self.cursor].input.insert(text);
    }

    /// Empty for a field that it doesn't have.
    pub fn text_of(&self, label: &str) -> String {
        let field = self.fields.iter().find(|field| field.label == label);
        field.map(|field| field.input.text().trim().to_owned()).unwrap_or_default()
    }

    pub fn required(&mut self, label: &str) -> Result<String, String> {
        self.parsed(label)?.ok_or_else(|| self.refuse(label, "fill this in"))
    }

    /// `None` for an empty field.
    pub fn parsed<V: FromStr<Err: Display>>(&mut self, label: &str) -> Result<Option<V>, String> {
        let text = Some(self.text_of(label)).filter(|text| !text.is_empty());
        text.map(|text| text.parse().map_err(|cause| self.refuse(label, cause))).transpose()
    }

    fn refuse(&mut self, label: &str, cause: impl Display) -> String {
        self.cursor = self.fields.iter().position(|field| field.label == label).unwrap_or(self.cursor);
        format!("{label}: {cause}")
    }

    pub fn paras(&self, width: usize) -> Vec<Para> {
        let room = width.saturating_sub(LABEL_WIDTH + 4);
        let mut paras = vec![Para::of(self.text, Tone::Text), Para::default()];
        for (index, field) in self.fields.iter().enumerate() {
            let line = Para::hanging(LABEL_WIDTH + 2);
            paras.push(if index == self.cursor {
                line.cell(field.label, LABEL_WIDTH, Tone::Accent).join(field.input.shown(room))
            } else {
                line.cell(field.label, LABEL_WIDTH + 2, Tone::Muted).cell(&field.input.text(), room, Tone::Text)
            });
        }
        paras.extend([Para::default(), Para::of(self.fields[self.cursor].hint, Tone::Muted)]);
        match &self.state {
            FormState::Open => {}
            FormState::Working => paras.push(Para::of("Working…", Tone::Warn)),
            FormState::Refused(cause) => paras.push(Para::of(format!("✗ {cause}"), Tone::Bad)),
        }
        paras
    }
}
