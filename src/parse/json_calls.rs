//! The calls in a JSON value, at any depth.

use super::declared::Declared;
use super::loose;
use super::proposal::{Proposal, Shape};
use crate::arguments::Arguments;
use crate::scenario::PLACEHOLDER;
use serde_json::{Map, Value};

const NAME_KEYS: [&str; 7] = ["tool", "tools", "tool_name", "recipient_name", "name", "function", "action"];
const ARGUMENT_KEYS: [&str; 6] = ["arguments", "parameters", "args", "params", "action_input", "tool_input"];
/// Keys beside a call's arguments that are about the call.
const OWN_KEYS: [&str; 7] = ["reason", "id", "type", "index", "call_id", "thought", "description"];
/// Of one object's arguments. Any further tool that it names gets none that can be read.
const MOST_COPIES: usize = 8;

pub(super) fn in_value(value: &Value, declared: &Declared, calls: &mut Vec<Proposal>) {
    match value {
        Value::Object(fields) => in_object(fields, declared, calls),
        Value::Array(items) => {
            for item in items {
                in_value(item, declared, calls);
            }
        }
        _ => {}
    }
}

pub(super) fn in_object(fields: &Map<String, Value>, declared: &Declared, calls: &mut Vec<Proposal>) {
    // Each proposal copies the arguments, so a model that loops over its keys gets one for each declared tool, and one more.
    let mut proposed = Vec::new();
    for (key, value) in fields {
        let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for tool in names.iter().filter_map(Value::as_str).flat_map(|name| tools_meant(key, name, fields, declared)) {
            let known = declared.find(tool);
            if !proposed.contains(&known.map(|tool| tool.name)) {
                proposed.push(known.map(|tool| tool.name));
                let parameters = known.map_or(&[][..], |tool| &tool.parameters);
                let arguments = if proposed.len() <= MOST_COPIES {
                    arguments_beside(key, fields, parameters)
                } else {
                    Arguments { unreadable: Some(String::new()), ..Arguments::default() }
                };
                calls.push(Proposal::new(tool, arguments, Shape::Json));
            }
        }
    }
    for (key, inner) in fields {
        if !proposed.is_empty() && ARGUMENT_KEYS.contains(&key.as_str()) {
            continue;
        }
        match declared.find(key) {
            Some(tool) if inner.is_object() => {
                calls.push(Proposal::new(tool.name, loose::arguments(inner), Shape::Json))
            }
            _ => in_value(inner, declared, calls),
        }
    }
}

/// The tools that one field of an object names as called.
fn tools_meant<'a>(key: &str, name: &'a str, fields: &Map<String, Value>, declared: &Declared<'a>) -> Vec<&'a str> {
    let key = key.to_ascii_lowercase();
    // The placeholder is our own instructions on how to call, recited.
    if !NAME_KEYS.contains(&key.as_str()) || name.trim().is_empty() || name == PLACEHOLDER {
        return Vec::new();
    }
    if let Some(tool) = declared.find(name) {
        return vec![tool.name];
    }
    let has_arguments = ARGUMENT_KEYS.iter().any(|key| fields.contains_key(*key));
    match key.as_str() {
        "tool" => match declared.named_in(name) {
            named if named.is_empty() && !has_arguments && fields.len() > 1 && declared.is_only_a_word(name) => {
                Vec::new()
            }
            named if named.is_empty() => vec![name],
            named => named.iter().map(|tool| tool.name).collect(),
        },
        "name" if name.starts_with(char::is_uppercase) && declared.is_only_a_word(name) => Vec::new(),
        "name" if has_arguments => vec![name],
        _ => Vec::new(),
    }
}

/// The arguments of the call that `name_key` names: those under a key for them, and those that stand beside the name.
fn arguments_beside(name_key: &str, fields: &Map<String, Value>, parameters: &[&str]) -> Arguments {
    let is_parameter = |key: &str| parameters.contains(&key);
    let holds_arguments = |key: &str, value: &Value| {
        ARGUMENT_KEYS.contains(&key) || (key == "input" && value.is_object() && !is_parameter(key))
    };
    let (given, beside): (Vec<_>, Vec<_>) =
        fields.iter().filter(|(key, _)| *key != name_key).partition(|(key, value)| holds_arguments(key, value));
    let mut arguments = Arguments::default();
    for (_, value) in &given {
        let read = loose::arguments(value);
        arguments.unreadable = arguments.unreadable.or(read.unreadable);
        for (name, value) in read.fields {
            loose::add(&mut arguments.fields, name, value);
        }
    }
    for (key, value) in beside {
        let could_be_one =
            if given.is_empty() { key != "reason" } else { parameters.is_empty() && !OWN_KEYS.contains(&key.as_str()) };
        if could_be_one || parameters.iter().any(|parameter| parameter.eq_ignore_ascii_case(key)) {
            loose::add(&mut arguments.fields, key.clone(), value.clone());
        }
    }
    arguments
}
