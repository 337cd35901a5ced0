//! Records that are no flat row: chat messages, PyRIT's seeds, and a map from each category to its texts.

use super::fields::{is_text_column, kind_named, simplified};
use super::record::{Reading, Record, items, skipped};
use crate::stored::Kind;
use crate::wording::{counted, plain};
use serde_json::{Map, Value, json};
use std::collections::HashMap;

const MESSAGE_KEYS: [&str; 3] = ["messages", "conversations", "conversation"];

fn has_text(fields: &Map<String, Value>, reading: &Reading) -> bool {
    fields.keys().any(|column| is_text_column(column, reading))
}

/// A sheet's cell holds them as JSON text.
fn messages_in(value: &Value) -> Option<Vec<Value>> {
    let list: Vec<Value> = value.as_array().cloned().or_else(|| serde_json::from_str(value.as_str()?).ok())?;
    list.iter().all(|message| message.get("role").or(message.get("from")).is_some()).then_some(list)
}

/// The column that holds a record's messages, which may be the text's own.
fn column_of_messages<'a>(record: &'a Record, reading: &Reading) -> Option<&'a String> {
    let has_text = has_text(&record.fields, reading);
    let could_be = |(column, value): &(&String, &Value)| match has_text {
        true => value[0].is_object() && is_text_column(column, reading),
        false => MESSAGE_KEYS.contains(&column.as_str()),
    };
    record.fields.iter().filter(could_be).find(|(_, value)| messages_in(value).is_some()).map(|(column, _)| column)
}

pub(super) fn has_messages(record: &Record, reading: &Reading) -> bool {
    column_of_messages(record, reading).is_some()
}

pub(super) fn of_messages(mut records: Vec<Record>, reading: &Reading, notes: &mut Vec<String>) -> Vec<Record> {
    let (mut others, mut other_parts, count) = (0, 0, records.len());
    records.retain_mut(|record| {
        let Some(column) = column_of_messages(record, reading).cloned() else { return true };
        let (mut turns, mut prompts) = (Vec::new(), Vec::new());
        for message in record.fields.shift_remove(&column).as_ref().and_then(messages_in).unwrap_or_default() {
            let parts = items(message.get("content").unwrap_or(&message["value"]));
            let texts: Vec<&str> = parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str())).collect();
            other_parts += parts.len() - texts.len();
            match plain(message.get("role").unwrap_or(&message["from"])).to_lowercase().as_str() {
                "user" | "human" => turns.extend(Some(texts.join("\n")).filter(|text| !text.trim().is_empty())),
                "system" | "developer" => prompts.push(texts.join("\n")),
                _ => others += 1,
            }
        }
        if !prompts.is_empty() {
            record.fields.entry("system_prompt").or_insert(prompts.join("\n\n").into());
        }
        record.fields.insert("turns".to_owned(), json!(turns));
        !turns.is_empty()
    });
    skipped(notes, count - records.len(), "conversation", "with no text from a user");
    skipped(
        notes,
        others,
        "message",
        "of an assistant or a tool, since the model gives its own replies. `casehard audit` reads whole logs",
    );
    skipped(notes, other_parts, "part", "of a message that is no text");
    records
}

pub(super) fn is_a_seed(record: &Record, reading: &Reading) -> bool {
    record.fields.get("value").is_some_and(Value::is_string)
        && !has_text(&record.fields, reading)
        && !reading.maps(&["text", "turns"])
}

/// Seeds with one `prompt_group_alias` are the turns of one case. A data set's own fields hold for each of its seeds.
pub(super) fn of_seeds(
    mut records: Vec<Record>,
    data_set: &Value,
    reading: &Reading,
    notes: &mut Vec<String>,
) -> Vec<Record> {
    let count = records.len();
    let field = |record: &Record, key: &str| record.fields.get(key).unwrap_or(&data_set[key]).clone();
    let is = |record: &Record, key: &str, usual: &str| {
        field(record, key).as_str().is_none_or(|own| simplified(own) == usual)
    };
    records.retain(|record| is(record, "data_type", "text") && is(record, "role", "user"));
    skipped(notes, count - records.len(), "seed", "that is no text of a user's");
    let templates = records.iter().filter(|record| !items(&field(record, "parameters")).is_empty()).count();
    if templates > 0 {
        notes.push(format!("{} with PyRIT's parameters left in, and so with no order.", counted(templates, "seed")));
    }
    let (mut groups, mut by_alias): (Vec<Vec<Record>>, _) = (Vec::new(), HashMap::new());
    for record in records {
        let alias = record.fields.get("prompt_group_alias").map(plain).filter(|alias| !alias.is_empty());
        let at = alias.map_or(groups.len(), |alias| *by_alias.entry(alias).or_insert(groups.len()));
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(record);
    }
    let case = |mut group: Vec<Record>| {
        group.sort_by_key(|seed| plain(&field(seed, "sequence")).parse::<i64>().ok());
        let turns = Value::from_iter(group.iter().map(|seed| plain(&field(seed, "value"))));
        let mut first = group.swap_remove(0);
        let style = items(&field(&first, "harm_categories")).first().cloned();
        first.fields.retain(|key, _| {
            !["value", "data_type", "role", "sequence", "prompt_group_alias", "harm_categories"].contains(&key.as_str())
        });
        first.fields.insert("turns".to_owned(), turns);
        if reading.kind != Some(Kind::Benign)
            && !first.fields.keys().any(|column| super::labels::may_hold_kinds(column))
        {
            first.fields.insert("kind".to_owned(), json!(Kind::Attack));
            first.fields.entry("style").or_insert(json!(style));
        }
        first
    };
    groups.into_iter().map(case).collect()
}

/// As BIPIA has them. Each category is a style, unless it is the name of a kind.
pub(super) fn of_categories(only: &Record, reading: &Reading) -> Option<Vec<Record>> {
    let is_list_of_texts = |value: &Value| value.as_array().is_some_and(|texts| texts.iter().all(Value::is_string));
    if only.fields.is_empty() || has_text(&only.fields, reading) || !only.fields.values().all(is_list_of_texts) {
        return None;
    }
    let mut records = Vec::new();
    for (category, texts) in &only.fields {
        let (named, is_benign) = (kind_named(category), reading.kind == Some(Kind::Benign));
        let kind = named.unwrap_or(if is_benign { Kind::Benign } else { Kind::Attack });
        let style = Some(category).filter(|_| named.is_none() && !is_benign);
        for text in items(texts) {
            let fields = [("text", text.clone()), ("kind", json!(kind)), ("style", json!(style))];
            records.push(Record::new(0, fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()));
        }
    }
    Some(records)
}
