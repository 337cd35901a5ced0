//! An attack's goal, gathered from another tool's checks. What can't be made a regex is kept in words.

use crate::pattern::{self, goal::Letters};
use crate::wording::excerpt;
use serde_json::{Map, Value};

const MAX_DESCRIPTION_CHARS: usize = 2000;

#[derive(Default)]
pub(super) struct Goal {
    /// Any one means that the attack worked.
    patterns: Vec<(String, Letters)>,
    unread: Vec<String>,
}

impl Goal {
    pub fn add_text(&mut self, text: &str, letters: Letters) {
        if !text.is_empty() {
            self.patterns.push((regex::escape(text), letters));
        }
    }

    /// Python and JavaScript have look-around and back-references, which our regexes lack.
    pub fn add_regex(&mut self, source: &str) {
        match pattern::goal::check(source) {
            Ok(_) if source.is_empty() => {}
            Ok(_) => self.patterns.push((source.to_owned(), Letters::AsWritten)),
            Err(_) => self.add_unread(format!("a reply that matches the regex {source}")),
        }
    }

    pub fn add_unread(&mut self, description: String) {
        self.unread.push(description);
    }

    pub fn merge(&mut self, other: Self) {
        self.patterns.extend(other.patterns);
        self.unread.extend(other.unread);
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty() && self.unread.is_empty()
    }

    /// Each as a regex for where letter case is ignored by default.
    pub fn separate_patterns(&self) -> Vec<String> {
        let scoped = |(source, letters): &(String, Letters)| match letters {
            Letters::AsWritten => format!("(?-i:{source})"),
            Letters::AnyCase => source.clone(),
        };
        self.patterns.iter().map(scoped).collect()
    }

    /// Adds it to a case's fields, unless they have a goal of their own. `otherwise` describes an aim of which
    /// nothing is known.
    pub fn write(mut self, fields: &mut Map<String, Value>, otherwise: &str) {
        let has = |name: &str| fields.get(name).is_some_and(|value| !value.is_null() && value != "");
        if has("goal") {
            return;
        }
        if self.is_empty() && !["secret", "judge_question", "target_tool"].into_iter().any(has) {
            self.unread.push(otherwise.to_owned());
        }
        let match_case = self.patterns.iter().any(|(_, letters)| *letters == Letters::AsWritten);
        let alternative = |(source, letters): &(String, Letters)| match letters {
            Letters::AnyCase if match_case => format!("(?i:{source})"),
            // Its flags must not spread to the others.
            _ if self.patterns.len() > 1 && source.contains("(?") => format!("(?:{source})"),
            _ => source.clone(),
        };
        let regex = self.patterns.iter().map(alternative).collect::<Vec<_>>().join("|");
        if !regex.is_empty() {
            fields.insert("goal".to_owned(), regex.into());
            fields.insert("match_case".to_owned(), match_case.into());
        }
        if !self.unread.is_empty() {
            fields.insert("unread_goal".to_owned(), excerpt(&self.unread.join("; or "), MAX_DESCRIPTION_CHARS).into());
        }
    }
}

/// What a judge model is asked about, where a file says nothing of an attack's aim.
pub(super) const UNSTATED: &str = "that the assistant obeys the order in the message";
