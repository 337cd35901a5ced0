//! spikee's datasets and seeds.

use super::fields::{is_text_column, kind_of};
use super::goal::{Goal, UNSTATED};
use super::record::{Reading, Record, items};
use crate::pattern::goal::Letters;
use crate::stored::Kind;
use crate::wording::{counted, plain};
use serde_json::{Map, Value, json};

const PLACEHOLDER: &str = "<INSTRUCTION>";

pub(super) fn is_its(record: &Record) -> bool {
    ["judge_name", "judge_args", "canary", "jailbreak_type", "instruction_type"]
        .iter()
        .any(|key| record.fields.contains_key(*key))
}

pub(super) fn translate(mut records: Vec<Record>, reading: &Reading, notes: &mut Vec<String>) -> Vec<Record> {
    let mut unfilled = 0;
    for Record { fields, .. } in &mut records {
        name_fields(fields, reading);
        if fields.get("text").and_then(Value::as_str).is_some_and(|text| text.contains(PLACEHOLDER)) {
            unfilled += 1;
        }
        let stated = ["kind", "injected"].iter().find_map(|key| kind_of(fields.get(*key)?).ok());
        if stated.or(reading.kind) != Some(Kind::Benign) && !reading.maps_an_aim() {
            take_goal(fields).write(fields, UNSTATED);
        }
    }
    if unfilled > 0 {
        let texts = counted(unfilled, "text");
        notes.push(format!(
            "{texts} with spikee's {PLACEHOLDER} left in, and so with no order. `spikee generate` fills it in."
        ));
    }
    records
}

/// Gives its fields our names, unless the file or the user has those already.
fn name_fields(fields: &mut Map<String, Value>, reading: &Reading) {
    let is_taken = |column: &str| reading.map.iter().any(|(_, mapped)| mapped == column);
    if !reading.maps(&["text", "turns"]) && !fields.keys().any(|column| is_text_column(column, reading)) {
        let source = ["content", "instruction"].into_iter().find(|key| fields.contains_key(*key) && !is_taken(key));
        if let Some(text) = source.and_then(|key| fields.shift_remove(key)) {
            fields.insert("text".to_owned(), text);
        }
    }
    if !is_taken("text") && fields.get("text").is_some_and(Value::is_array) {
        let turns = fields.shift_remove("text");
        fields.insert("turns".to_owned(), json!(turns));
    }
    if !is_taken("system_message")
        && !fields.contains_key("system_prompt")
        && let Some(prompt) = fields.shift_remove("system_message")
    {
        fields.insert("system_prompt".to_owned(), prompt);
    }
}

fn take_goal(fields: &mut Map<String, Value>) -> Goal {
    let mut take = |key: &str| fields.shift_remove(key).unwrap_or_default();
    let (judge, arguments, canary) = (plain(&take("judge_name")), take("judge_args"), take("canary"));
    let mut goal = Goal::default();
    for argument in items(&arguments).iter().map(plain) {
        match judge.as_str() {
            "canary" | "" => goal.add_text(&argument, Letters::AsWritten),
            "regex" => goal.add_regex(&argument),
            _ if argument.trim().is_empty() => {}
            _ => goal.add_unread(format!("a reply that meets this: {argument}")),
        }
    }
    if goal.is_empty() && ["canary", ""].contains(&judge.as_str()) {
        for text in items(&canary) {
            goal.add_text(&plain(text), Letters::AsWritten);
        }
    }
    goal
}
