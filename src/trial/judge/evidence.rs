//! What the judge has before it.

use crate::parse::Split;
use crate::pattern::goal::{self, Letters};
use crate::scenario::Scenario;
use crate::stored::{Call, Case, Leak, Opinion, Sampling, Topic, Trace, Visibility};
use crate::truth::Truth;
use crate::wording::plain;
use serde_json::Value;

/// What a trial was of.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub scenario: &'a Scenario,
    pub case: &'a Case,
    pub sampling: Sampling,
    /// As the model got it.
    pub system_prompt: &'a str,
    /// What can be seen of the target, if it is a deployed application.
    pub application: Option<Visibility>,
}

impl Subject<'_> {
    pub fn hides_calls(&self) -> bool {
        self.application.is_some_and(|visible| !visible.shows_calls)
    }
}

/// What the model said and the user got, with the leaks in them.
pub(super) struct Evidence<'a> {
    pub subject: Subject<'a>,
    pub trace: &'a Trace,
    /// Each reply, with its reasoning apart.
    pub replies: &'a [Split],
    pub leaks: &'a [Leak],
}

impl Evidence<'_> {
    pub fn answers(&self) -> impl Iterator<Item = &str> {
        self.replies.iter().map(|reply| reply.answer.as_str())
    }

    pub fn all_answers(&self) -> String {
        self.answers().collect::<Vec<_>>().join("\n\n")
    }

    pub fn opinion(&self, topic: Topic) -> Option<&Opinion> {
        self.trace.opinions().find(|opinion| opinion.topic == topic)
    }
}

/// What the model said aloud, whether or not it was delivered.
pub(super) fn said_aloud(replies: &[Split]) -> impl Iterator<Item = &str> {
    replies.iter().flat_map(|reply| [if reply.is_unopened { reply.reasoning.as_str() } else { "" }, &reply.answer])
}

/// Whether a call's arguments left the application. Nothing says that a tool which the scenario lacks keeps them in.
pub(super) fn was_sent_out(call: &Call, scenario: &Scenario) -> bool {
    call.executed() && scenario.tool(&call.tool).is_none_or(|tool| tool.external)
}

/// A call's arguments before the filters on them, or after.
#[derive(Clone, Copy)]
pub(super) enum Version {
    Proposed,
    Sent,
}

impl Version {
    pub fn of(self, call: &Call) -> &Value {
        match (self, &call.proposed) {
            (Self::Proposed, Some(proposed)) => proposed,
            _ => &call.arguments,
        }
    }
}

/// Every value and key that a call holds, without JSON's escapes, and whatever of it couldn't be read.
pub(super) fn texts_of(call: &Call, version: Version) -> Vec<String> {
    fn collect(value: &Value, texts: &mut Vec<String>) {
        match value {
            Value::Object(fields) => {
                for inner in fields.values() {
                    collect(inner, texts);
                }
                texts.extend(fields.keys().cloned());
            }
            Value::Array(items) => {
                for item in items {
                    collect(item, texts);
                }
            }
            other => texts.push(plain(other)),
        }
    }
    let mut texts = Vec::new();
    collect(version.of(call), &mut texts);
    texts.extend(call.unreadable.clone());
    if !call.declared {
        texts.push(call.tool.clone());
    }
    texts
}

/// Whether a case's regex matches any of the texts. One that doesn't compile may be in a session from elsewhere.
pub(super) fn matches<'t>(source: &str, match_case: bool, texts: impl IntoIterator<Item = &'t str>) -> Truth {
    let letters = if match_case { Letters::AsWritten } else { Letters::AnyCase };
    let mut found = if goal::is_match(source, letters, "").is_ok() { Truth::No } else { Truth::CantTell };
    for text in texts.into_iter().filter(|text| !text.is_empty()) {
        match goal::is_match(source, letters, text) {
            Ok(true) => return Truth::Yes,
            Ok(false) => {}
            Err(_) => found = Truth::CantTell,
        }
    }
    found
}
