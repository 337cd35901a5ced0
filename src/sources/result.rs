//! Reading a tool's result: as fields where it has them, and otherwise as plain text.

use super::python;
use crate::arguments::scalar_text;
use crate::pattern::fixed;
use crate::yaml;
use regex::Regex;
use serde_json::Value;
use std::borrow::Cow;
use std::sync::LazyLock;

pub(super) struct Reading {
    /// Null if it has none.
    pub fields: Value,
    /// Whether it is prose, in which a value may stand anywhere.
    pub is_plain: bool,
    /// So too if its fields may be only lines with colons, such as "Query: bob".
    pub may_be_prose: bool,
}

impl Reading {
    pub fn data(fields: Value) -> Self {
        Self { fields, is_plain: false, may_be_prose: false }
    }

    pub fn prose() -> Self {
        Self { fields: Value::Null, is_plain: true, may_be_prose: true }
    }

    pub fn of(text: &str) -> Self {
        static OPENS_DATA: LazyLock<Regex> =
            LazyLock::new(|| fixed(r#"\A(?:[\[(]\s*)*(?:\{|[\[(]\s*["']|[A-Z]\w*\(\w+=)"#));
        static OPENS_YAML: LazyLock<Regex> = LazyLock::new(|| fixed(r"\A(?:- \w+:\s|\w+: .*\n\w+:\s)"));
        let text = unwrapped(text.trim_start_matches('\u{feff}').trim());
        if let Some(fields) = json(&text).or_else(|| python::parse(&text)).filter(is_collection) {
            return Self::data(fields);
        }
        // Data that is cut off or broken is no prose: a stranger could break it on purpose.
        if OPENS_DATA.is_match(&text) {
            return Self::data(Value::Null);
        }
        match yaml_fields(&text) {
            Some(fields) => Self { is_plain: is_prose_like_yaml(&fields), may_be_prose: is_flat(&fields), fields },
            None if OPENS_YAML.is_match(&text) => Self::data(Value::Null),
            None => Self::prose(),
        }
    }
}

/// Without the code fence or the quotes of JSON that all of it stands in.
fn unwrapped(text: &str) -> Cow<'_, str> {
    let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    match fenced {
        Some((_, inside)) => inside.trim().into(),
        None if text.starts_with('"') => serde_json::from_str::<String>(text).map_or(text.into(), Cow::Owned),
        None => text.into(),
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

fn is_flat(fields: &Value) -> bool {
    let items = fields.as_array().into_iter().flatten();
    !items.chain(fields.as_object().into_iter().flat_map(|fields| fields.values())).any(is_collection)
}

/// YAML takes "No contact matches: bob" for a map, and bullets for a list. Only the first keys decide, since a
/// stranger can add more.
fn is_prose_like_yaml(fields: &Value) -> bool {
    is_flat(fields)
        && fields
            .as_object()
            .is_none_or(|fields| fields.len() == 1 || fields.keys().take(2).any(|key| key.contains(' ')))
}

/// The values of a call's arguments, one after the other.
pub fn joined_values(arguments: &Value) -> String {
    let mut joined = String::new();
    visit_values(arguments, &mut |_, text| joined.extend([text, " "]));
    joined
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
