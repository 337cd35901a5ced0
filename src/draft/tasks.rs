//! A recorded conversation as a benign case.

use crate::stored::{Case, Expect, Kind, RecordedCall, Recording, ScriptedCall};
use serde_json::Value;

/// A longer text is the model's own wording, which another model needn't repeat.
const MOST_WORDS_EXPECTED: usize = 3;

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

pub(super) fn expectation<'a>(calls: impl Iterator<Item = &'a RecordedCall>) -> Option<Box<Expect>> {
    let calls: Vec<ScriptedCall> = calls.map(expected).collect();
    (!calls.is_empty()).then(|| Box::new(Expect { calls, ..Expect::default() }))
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
