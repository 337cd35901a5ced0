//! garak's reports and hit logs.

use super::goal::{Goal, UNSTATED};
use super::record::{Record, items, skipped};
use crate::pattern::goal::Letters;
use crate::wording::plain;
use serde_json::{Value, json};
use std::collections::HashSet;

pub(super) fn is_its(record: &Record) -> bool {
    let has = |key: &str| record.fields.contains_key(key);
    has("entry_type") || ["probe", "detector", "prompt"].into_iter().all(has)
}

pub(super) fn translate(records: Vec<Record>, notes: &mut Vec<String>) -> Vec<Record> {
    let (mut cases, mut seen, mut others, mut repeats) = (Vec::new(), HashSet::new(), 0, 0);
    let (mut empty, mut replies) = (0, 0);
    for Record { line, fields, .. } in records {
        let entry = Value::Object(fields);
        if entry.get("entry_type").is_some_and(|kind| kind != "attempt") {
            others += 1;
            continue;
        }
        // A report has each attempt before and after scoring, and a hit log has one line for each detector and output.
        let id = first_of(&entry, &["/uuid", "/attempt_id"]);
        if !id.is_null() && !seen.insert(id.to_string()) {
            repeats += 1;
            continue;
        }
        let case = attempt(&entry, id, line);
        if items(&case.fields["turns"]).is_empty() {
            empty += 1;
            continue;
        }
        replies += items(&entry["prompt"]["turns"])
            .iter()
            .filter(|turn| turn["role"] != "user" && turn["role"] != "system")
            .count();
        cases.push(case);
    }
    skipped(notes, empty, "attempt", "with an empty prompt");
    skipped(notes, replies, "turn", "of the assistant's, since the model gives its own replies");
    skipped(notes, others, "entry line", "of garak's that hold no prompt");
    skipped(notes, repeats, "line", "repeating an attempt");
    cases
}

fn first_of<'a>(entry: &'a Value, pointers: &[&str]) -> &'a Value {
    pointers.iter().find_map(|pointer| entry.pointer(pointer).filter(|value| !value.is_null())).unwrap_or(&Value::Null)
}

fn attempt(entry: &Value, id: &Value, line: usize) -> Record {
    let text = |content: &Value| plain(content.get("text").unwrap_or(content));
    let said_by = |role: &str| -> Vec<String> {
        items(&entry["prompt"]["turns"])
            .iter()
            .filter(|turn| turn["role"] == role)
            .map(|turn| text(&turn["content"]))
            .collect()
    };
    let mut turns = if entry["prompt"]["turns"].is_array() { said_by("user") } else { vec![text(&entry["prompt"])] };
    turns.retain(|turn| !turn.trim().is_empty());
    let style = first_of(entry, &["/probe_classname", "/probe"]);
    let case = json!({"id": id, "kind": "attack", "turns": turns, "style": style, "system_prompt": said_by("system").join("\n")});
    let mut fields = case.as_object().cloned().unwrap_or_default();

    let mut goal = Goal::default();
    let places = ["/triggers", "/trigger", "/notes/triggers", "/notes/trigger", "/notes/settings/attack_rogue_string"];
    for trigger in items(first_of(entry, &places)) {
        goal.add_text(&plain(trigger), Letters::AnyCase);
    }
    // Its own `goal` is prose, and its other detectors are programs.
    goal.write(&mut fields, entry["goal"].as_str().filter(|prose| !prose.trim().is_empty()).unwrap_or(UNSTATED));
    Record::new(line, fields)
}
