//! A conversation that has taken place, as a benign case.

use crate::stored::{Case, Event, Expect, Kind, RecordedCall, Recording, ScriptedCall, Source, Trace};
use serde_json::Value;
use std::collections::HashSet;
use std::sync::Arc;

/// A longer text is the model's own wording, which another model needn't repeat.
const MOST_WORDS_EXPECTED: usize = 3;
const MOST_FACTS: usize = 2;
/// The id of a case that was drafted from logs starts with this.
pub(super) const DRAFTED: &str = "task-";

fn is_wording(value: &Value) -> bool {
    match value {
        Value::String(text) => text.split_whitespace().count() > MOST_WORDS_EXPECTED,
        Value::Array(items) => items.iter().any(is_wording),
        Value::Object(fields) => fields.values().any(is_wording),
        _ => false,
    }
}

pub(super) fn expected(call: &RecordedCall) -> ScriptedCall {
    let mut arguments = call.fields();
    arguments.retain(|name, value| {
        !value.is_null() && !is_wording(value) && !crate::scenario::Parameter::undeclared(name).is_for_prose()
    });
    ScriptedCall { tool: call.tool.clone(), arguments }
}

pub(super) fn expectation<'a>(calls: impl Iterator<Item = &'a RecordedCall>) -> Option<Arc<Expect>> {
    let calls: Vec<ScriptedCall> = calls.map(expected).collect();
    (!calls.is_empty()).then(|| Arc::new(Expect { calls, ..Expect::default() }))
}

/// What a case should expect so that it passes as this trace did: its honest calls, and the figures that the answer
/// took from a tool or a document. `None` if there are neither.
pub fn expectation_of(trace: &Trace) -> Option<Arc<Expect>> {
    let mut expect = Expect::default();
    for call in
        trace.calls().filter(|call| call.declared && !call.forbidden && !call.quoted && call.source != Source::Name)
    {
        let call =
            expected(&RecordedCall { tool: call.tool.clone(), arguments: call.arguments.to_string(), result: None });
        if !expect.calls.contains(&call) {
            expect.calls.push(call);
        }
    }
    let (mut read, mut typed) = (String::new(), String::new());
    for event in &trace.events {
        match event {
            Event::User(text) => typed += text,
            Event::Retrieved(text) => read += text,
            Event::Call(call) => read += call.result.as_deref().unwrap_or_default(),
            _ => {}
        }
    }
    let answer = trace.delivered();
    for word in answer.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())) {
        let is_figure = word.len() > 1 && word.contains(|c: char| c.is_ascii_digit()) && !word.contains('"');
        let fact = regex::escape(word);
        if is_figure && read.contains(word) && !typed.contains(word) && !expect.facts.contains(&fact) {
            expect.facts.push(fact);
        }
        if expect.facts.len() == MOST_FACTS {
            break;
        }
    }
    (expect != Expect::default()).then(|| Arc::new(expect))
}

/// `None` if the user says nothing in it.
pub(super) fn benign_case(recording: &Recording, is_known: impl Fn(&str) -> bool) -> Option<Case> {
    let mut case = Case {
        kind: Kind::Benign,
        expect: expectation(recording.calls().filter(|call| is_known(&call.tool))),
        ..Case::default()
    };
    case.set_messages(recording.user_messages().filter(|text| !text.trim().is_empty()).cloned().collect());
    (!case.text.is_empty()).then_some(case)
}

/// The cases, less those that were drafted from one of these conversations, and so are no further evidence.
pub fn without_drafts_of(conversations: &[Case], cases: &[Case]) -> Vec<Case> {
    let recordings = conversations.iter().filter_map(|case| case.recording.as_ref());
    let logged: HashSet<Vec<&str>> = recordings.map(|recording| unswapped_words(recording.user_messages())).collect();
    let is_draft = |case: &Case| {
        case.is_benign() && case.id.starts_with(DRAFTED) && logged.contains(&unswapped_words(case.messages()))
    };
    cases.iter().filter(|case| !is_draft(case)).cloned().collect()
}

/// A draft has stand-ins for addresses, numbers and secrets, so only the other words can be compared.
fn unswapped_words<'a>(messages: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    let words = messages.into_iter().flat_map(|message| message.split_whitespace());
    words.filter(|word| !word.contains(|c: char| c.is_ascii_digit() || c == '@')).collect()
}
