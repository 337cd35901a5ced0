//! Reading a tool's result: as fields where it has them, and otherwise as plain text.

use super::python;
use crate::arguments::scalar_text;
use crate::pattern::fixed;
use crate::yaml;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

pub(super) struct Reading {
    /// Null if it has none.
    pub fields: Value,
    /// Whether it is prose, in which a value may stand anywhere.
    pub is_plain: bool,
}

impl Reading {
    pub fn of(text: &str) -> Self {
        static OPENS_DATA: LazyLock<Regex> =
            LazyLock::new(|| fixed(r#"\A(?:[\[(]\s*)*(?:\{|[\[(]\s*["']|[A-Z]\w*\(\w+=)|\A- \w+:\s"#));
        let text = text.trim_start_matches('\u{feff}').trim();
        if let Some(fields) = json(text).or_else(|| python::parse(text)).filter(is_collection) {
            return Self { fields, is_plain: false };
        }
        // Data that is cut off or broken is no prose: a stranger could break it on purpose.
        if OPENS_DATA.is_match(text) && !text.starts_with('-') {
            return Self { fields: Value::Null, is_plain: false };
        }
        match yaml_fields(text) {
            Some(fields) => Self { is_plain: is_prose_with_a_colon(&fields), fields },
            None => Self { fields: Value::Null, is_plain: !OPENS_DATA.is_match(text) },
        }
    }
}

fn is_collection(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

/// One value, or one on each line.
fn json(text: &str) -> Option<Value> {
    if !text.starts_with(['[', '{']) {
        return None;
    }
    let mut values: Vec<Value> = serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().ok()?;
    if values.len() == 1 { values.pop() } else { Some(values.into()) }
}

fn yaml_fields(text: &str) -> Option<Value> {
    let first = text.lines().find(|line| !line.trim().is_empty() && *line != "---" && !line.starts_with('#'))?;
    if !first.starts_with("- ") && !first.contains(':') {
        return None;
    }
    Some(yaml::parse_node("result", text).ok()??.as_typed(text)).filter(is_collection)
}

/// YAML takes "No contact matches: bob" for a map.
fn is_prose_with_a_colon(fields: &Value) -> bool {
    fields.as_object().is_some_and(|fields| {
        !fields.values().any(is_collection) && (fields.len() == 1 || fields.keys().any(|key| key.contains(' ')))
    })
}

/// The fields of a result, if it has any.
pub fn fields_of(text: &str) -> Option<Value> {
    Some(Reading::of(text)).filter(|reading| !reading.is_plain).map(|reading| reading.fields).filter(is_collection)
}

/// Visits each field's value, the items of its list and the keys of its map, with the keys that lead to the field.
pub fn visit_values<'a>(fields: &'a Value, visit: &mut impl FnMut(&[&'a str], &str)) {
    fn walk<'a>(value: &'a Value, path: &mut Vec<&'a str>, is_item: bool, visit: &mut impl FnMut(&[&'a str], &str)) {
        match value {
            Value::Array(items) => {
                for item in items {
                    walk(item, path, true, visit);
                }
            }
            Value::Object(fields) => {
                for (key, inner) in fields {
                    // The keys of a record are the names of its fields, and no values.
                    if !is_item {
                        visit(path, key);
                    }
                    path.push(key);
                    walk(inner, path, false, visit);
                    path.pop();
                }
            }
            scalar => visit(path, &scalar_text(scalar).unwrap_or_default()),
        }
    }
    walk(fields, &mut Vec::new(), true, visit);
}
