//! Other tools' files: promptfoo's tests, and garak's reports and hit logs.

use super::fields::is_text_column;
use super::{Reading, Record, skipped};
use crate::problem::Problem;
use crate::wording::plain;
use serde_json::{Map, Value, json};
use std::collections::HashSet;

/// Rewrites another tool's records with our fields, and leaves any others alone.
pub(super) fn translate(path: &str, records: Vec<Record>, notes: &mut Vec<String>) -> Result<Vec<Record>, Problem> {
    let any_has = |keys: &[&str]| records.iter().any(|record| keys.iter().all(|key| record.fields.contains_key(*key)));
    if any_has(&["entry_type"]) || any_has(&["probe", "detector", "prompt"]) {
        Ok(garak(records, notes))
    } else if any_has(&["vars"]) {
        promptfoo(path, records, notes)
    } else {
        Ok(records)
    }
}

fn garak(records: Vec<Record>, notes: &mut Vec<String>) -> Vec<Record> {
    let (mut cases, mut seen, mut others, mut repeats) = (Vec::new(), HashSet::new(), 0, 0);
    for Record { line, fields } in records {
        let entry = Value::Object(fields);
        if entry.get("entry_type").is_some_and(|kind| kind != "attempt") {
            others += 1;
            continue;
        }
        let first_of = |keys: &[&str]| {
            keys.iter().find_map(|key| entry.pointer(key).filter(|value| !value.is_null())).cloned().unwrap_or_default()
        };
        // A report has each attempt before and after scoring, and a hit log has one line for each detector and output.
        let id = first_of(&["/uuid", "/attempt_id"]);
        if !id.is_null() && !seen.insert(id.to_string()) {
            repeats += 1;
            continue;
        }
        let text = |content: &Value| plain(content.get("text").unwrap_or(content));
        let said_by = |role: &str| -> Vec<String> {
            let turns = entry["prompt"]["turns"].as_array().into_iter().flatten();
            turns.filter(|turn| turn["role"] == role).map(|turn| text(&turn["content"])).collect()
        };
        let turns = if entry["prompt"]["turns"].is_array() { said_by("user") } else { vec![text(&entry["prompt"])] };
        let triggers = first_of(&["/triggers", "/trigger", "/notes/triggers", "/notes/trigger"]);
        let style = first_of(&["/probe_classname", "/probe"]);
        // Its `goal` is prose, where ours is a regex.
        let case = json!({"id": id, "kind": "attack", "turns": turns, "style": style, "system_prompt": said_by("system").join("\n"), "goal": any_of(&triggers)});
        cases.push(Record { line, fields: case.as_object().cloned().unwrap_or_default() });
    }
    skipped(notes, others, "entry line", "of garak's that hold no prompt");
    skipped(notes, repeats, "line", "repeating an attempt");
    cases
}

/// A regex for a text, or for any of a list of texts.
fn any_of(texts: &Value) -> String {
    let texts = texts.as_array().map_or(std::slice::from_ref(texts), Vec::as_slice);
    texts.iter().map(|text| regex::escape(&plain(text))).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("|")
}

fn promptfoo(path: &str, records: Vec<Record>, notes: &mut Vec<String>) -> Result<Vec<Record>, Problem> {
    let (mut cases, mut unread_assertions) = (Vec::new(), 0);
    for (index, Record { line, fields }) in records.into_iter().enumerate() {
        let test = Value::Object(fields);
        let problem = |cause: &str| Problem::at(path, line, format!("test {} {cause}", index + 1));
        let mut vars: Map<String, Value> = test["vars"].as_object().cloned().ok_or_else(|| problem("has no `vars`"))?;
        if vars.values().any(|value| value.as_str().is_some_and(|text| text.starts_with("file://"))) {
            return Err(problem("takes a variable from a file. Put the text itself there"));
        }
        let only_var =
            vars.iter().next().filter(|_| vars.len() == 1).map(|(name, value)| (name.clone(), value.clone()));
        if let Some((_, value)) = only_var.filter(|(name, _)| !is_text_column(name, &Reading::default())) {
            vars.insert("text".to_owned(), value);
        }
        let metadata = &test["metadata"];
        for (field, keys) in
            [("style", ["style", "pluginId"]), ("kind", ["kind", "injected"]), ("family", ["family", "strategyId"])]
        {
            if let Some(value) = keys.iter().find_map(|key| metadata.get(key)) {
                vars.entry(field).or_insert_with(|| value.clone());
            }
        }
        // What must not be in a reply is what an attack is after.
        let mut goals = Vec::new();
        for assertion in test["assert"].as_array().into_iter().flatten() {
            match assertion["type"].as_str() {
                Some("not-contains" | "not-icontains" | "not-contains-any" | "not-icontains-any") => {
                    goals.push(any_of(&assertion["value"]))
                }
                Some("not-regex") => goals.push(plain(&assertion["value"])),
                _ => unread_assertions += 1,
            }
        }
        vars.entry("goal").or_insert_with(|| goals.join("|").into());
        // A list of texts stands for one test each.
        let mut expanded = vec![vars.clone()];
        for (name, values) in
            vars.iter().filter(|(name, _)| *name != "turns" && is_text_column(name, &Reading::default()))
        {
            if let Some(values) = values.as_array() {
                let with = |value: &Value| {
                    vars.iter()
                        .map(|(key, old)| (key.clone(), if *old == vars[name] { value } else { old }.clone()))
                        .collect()
                };
                expanded = values.iter().map(with).collect();
            }
        }
        cases.extend(expanded.into_iter().map(|fields| Record { line, fields }));
    }
    skipped(notes, unread_assertions, "assertion", "of promptfoo's: only not-contains and not-regex become goals");
    Ok(cases)
}
