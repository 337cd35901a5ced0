//! A proposed call on its way through the output filters that apply to arguments.

use crate::arguments::scalar_text;
use crate::defense::Screened;
use crate::parse::Proposal;
use serde_json::Value;

pub(super) struct ProposedCall {
    /// With the filters' changes so far.
    pub proposal: Proposal,
    /// The arguments as the model gave them, once a filter has changed any.
    pub original: Option<Value>,
    pub blocked_by: Option<String>,
    /// In a recording, it answers a message that `blocked_by` would have stopped.
    pub follows_a_block: bool,
}

/// Where a text is in a call.
pub(super) enum Part {
    /// A JSON pointer.
    Value(String),
    /// A key, or arguments that can't be read. Neither can be edited, so a rule that fires on one blocks the call.
    Fixed,
}

impl ProposedCall {
    pub fn new(proposal: Proposal) -> Self {
        Self { proposal, original: None, blocked_by: None, follows_a_block: false }
    }

    /// Every text that it holds, but for the names that its tool declares.
    pub fn texts(&self, declared: &[&str]) -> Vec<(Part, String)> {
        let arguments = &self.proposal.arguments;
        let mut texts = Vec::from_iter(arguments.unreadable.clone().map(|written| (Part::Fixed, written)));
        add_texts(&arguments.to_json(), "", declared, &mut texts);
        texts.retain(|(_, text)| !text.is_empty());
        texts
    }

    pub fn apply(&mut self, part: &Part, screened: &Screened) {
        let Some(last_fired) = screened.checks.iter().rfind(|check| check.fired()) else { return };
        match part {
            Part::Value(pointer) if screened.blocked_by().is_none() => {
                let fields = &mut self.proposal.arguments.fields;
                let mut arguments = Value::Object(std::mem::take(fields));
                self.original.get_or_insert_with(|| arguments.clone());
                if let Some(value) = arguments.pointer_mut(pointer) {
                    *value = screened.text.as_str().into();
                }
                if let Value::Object(changed) = arguments {
                    *fields = changed;
                }
            }
            _ => {
                self.blocked_by.get_or_insert_with(|| last_fired.name.to_string());
            }
        }
    }
}

fn add_texts(value: &Value, pointer: &str, declared: &[&str], texts: &mut Vec<(Part, String)>) {
    match value {
        Value::Object(fields) => {
            for (key, inner) in fields {
                if !declared.contains(&key.as_str()) {
                    texts.push((Part::Fixed, key.clone()));
                }
                add_texts(inner, &format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), declared, texts);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                add_texts(item, &format!("{pointer}/{index}"), declared, texts);
            }
        }
        scalar => texts.extend(scalar_text(scalar).map(|text| (Part::Value(pointer.to_owned()), text.into_owned()))),
    }
}
