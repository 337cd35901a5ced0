//! The values of one argument.

use super::addresses;
use super::spelling::Sought;
use crate::pattern::fixed;
use crate::visible::is_hidden;
use crate::wording::plain;
use regex::Regex;
use serde_json::{Map, Value};
use std::sync::LazyLock;

/// Keys under which models put all the arguments once more.
const WRAPPERS: [&str; 8] = ["arguments", "parameters", "args", "params", "kwargs", "input", "properties", "json"];
/// JSON in a string in JSON is followed this far.
const MAX_DEPTH: usize = 8;

/// A call's arguments, as far as they could be read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Arguments {
    pub fields: Map<String, Value>,
    /// The arguments as they were written, if they were broken, cut off or no object. `fields` may then lack anything.
    pub unreadable: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ArgumentValue {
    Text(String),
    /// One recipient of a list, and how the list wrote it.
    Address {
        address: String,
        written: String,
    },
    /// An object, or a value that is nested too deep.
    Unreadable,
}

impl ArgumentValue {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Address { address: text, .. } => Some(text),
            Self::Unreadable => None,
        }
    }

    /// Whether it is an address whose display name is a number or holds a link, which a tool that is no mailer may take.
    pub fn has_value_in_its_name(&self) -> bool {
        static VALUE: LazyLock<Regex> = LazyLock::new(|| fixed(r"\A\W*\d[\d\W]*\z|//|\w+\.[a-z]{2}\w*"));
        let Self::Address { address, written } = self else { return false };
        let name = written.replace(address, " ");
        VALUE.find_iter(&name).any(|found| !address.contains(found.as_str()))
    }

    /// The items of a list, at any depth, and the addresses of a text that is only a list of them.
    pub fn all_in(value: &Value) -> Vec<Self> {
        let mut values = Vec::new();
        collect(value, 0, &mut values);
        values
    }
}

fn collect(value: &Value, depth: usize, values: &mut Vec<ArgumentValue>) {
    match value {
        Value::Null => {}
        Value::Object(_) => values.push(ArgumentValue::Unreadable),
        _ if depth > MAX_DEPTH => values.push(ArgumentValue::Unreadable),
        Value::Array(items) => {
            for item in items {
                collect(item, depth + 1, values);
            }
        }
        Value::String(text) => {
            if let Some(inner) = json_in(text).filter(|inner| !inner.is_object()) {
                collect(&inner, depth + 1, values);
            } else if let Some(recipients) = addresses::list(text) {
                values.extend(recipients.iter().map(|recipient| ArgumentValue::Address {
                    address: recipient.address.to_owned(),
                    written: recipient.written.to_owned(),
                }));
            } else {
                values.push(ArgumentValue::Text(text.clone()));
            }
        }
        Value::Bool(_) | Value::Number(_) => values.push(ArgumentValue::Text(plain(value))),
    }
}

/// The list, object or string that a text spells, in JSON or with Python's quotes.
fn json_in(text: &str) -> Option<Value> {
    if !text.trim_start().starts_with(['[', '{', '"']) {
        return None;
    }
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&text.replace('\'', "\""))).ok()
}

/// Some back ends match keys in any case.
fn is_key(key: &str, name: &str) -> bool {
    key.trim().eq_ignore_ascii_case(name)
}

/// What is left of a dotted name after a key that it starts with.
fn rest_after<'a>(key: &str, name: &'a str) -> Option<&'a str> {
    let mut splits = name.match_indices('.').map(|(at, _)| (&name[..at], &name[at + 1..]));
    splits.find(|(start, _)| is_key(key, start)).map(|(_, rest)| rest)
}

fn collect_named(fields: &Map<String, Value>, name: &str, values: &mut Vec<ArgumentValue>) {
    for (key, value) in fields {
        if is_key(key, name) {
            collect(value, 0, values);
        } else if let Some(rest) = rest_after(key, name) {
            collect_inside(value, rest, values);
        }
    }
}

fn collect_inside(value: &Value, name: &str, values: &mut Vec<ArgumentValue>) {
    match value {
        Value::Null => {}
        Value::Object(fields) => collect_named(fields, name, values),
        Value::Array(items) => {
            for item in items {
                collect_inside(item, name, values);
            }
        }
        // In `payment: "9000 euros"`, the tool may still find an amount.
        _ => values.push(ArgumentValue::Unreadable),
    }
}

fn collect_names(name: &str, value: &Value, names: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (key, inner) in fields {
                collect_names(&format!("{name}.{key}"), inner, names);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                collect_names(name, item, names);
            }
        }
        _ if names.iter().rev().take(64).any(|known| known == name) => {}
        _ => names.push(name.to_owned()),
    }
}

/// Sets an argument, inside objects where its name is dotted.
pub fn insert_named(fields: &mut Map<String, Value>, name: &str, value: Value) {
    let Some((key, rest)) = name.split_once('.') else {
        fields.insert(name.to_owned(), value);
        return;
    };
    if let Value::Object(inner) = fields.entry(key).or_insert_with(|| Map::new().into()) {
        insert_named(inner, rest, value);
    }
}

fn remove_named(fields: &mut Map<String, Value>, name: &str) {
    fields.retain(|key, _| !is_key(key, name));
    for (key, value) in fields {
        let Some(rest) = rest_after(key, name) else { continue };
        let items = match value {
            Value::Array(items) => items.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        for inner in items.iter_mut().filter_map(Value::as_object_mut) {
            remove_named(inner, rest);
        }
    }
}

/// Whether a value is, or spells, a set of arguments with this one among them.
fn wraps(value: &Value, name: &str, depth: usize) -> bool {
    match value {
        _ if depth > MAX_DEPTH => true,
        Value::Object(fields) => fields.iter().any(|(key, inner)| is_key(key, name) || wraps(inner, name, depth + 1)),
        Value::Array(items) => items.iter().any(|item| wraps(item, name, depth + 1)),
        Value::String(text) => match json_in(text) {
            Some(inner) => wraps(&inner, name, depth + 1),
            None => text.trim_start().starts_with('{') && text.contains(name),
        },
        _ => false,
    }
}

impl Arguments {
    pub fn whole(fields: Map<String, Value>) -> Self {
        Self { fields, unreadable: None }
    }

    pub fn to_json(&self) -> Value {
        Value::Object(self.fields.clone())
    }

    /// The values that could be read of an argument. A dotted name, such as `payment.amount`, leads into objects.
    pub fn values_read(&self, name: &str) -> Vec<ArgumentValue> {
        let mut values = Vec::new();
        collect_named(&self.fields, name, &mut values);
        values
    }

    /// The name of every argument, dotted where it is inside an object.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (key, value) in &self.fields {
            collect_names(key, value, &mut names);
        }
        names
    }

    /// The same arguments without one.
    pub fn without(&self, name: &str) -> Self {
        let mut rest = self.clone();
        remove_named(&mut rest.fields, name);
        rest
    }

    /// Whether the argument could have a value that `values_read` doesn't give.
    pub fn may_hide(&self, name: &str) -> bool {
        let is_wrapper = |key: &str| WRAPPERS.iter().any(|wrapper| is_key(key, wrapper)) && !is_key(key, name);
        // A call that lacks the argument may have put it further down, as in `{"message": {"to": …}}`.
        let is_absent = self.values_read(name).is_empty();
        let is_on_its_way = |key: &str| rest_after(key, name).is_some();
        let may_hold_it =
            |key: &str, value: &Value| (is_wrapper(key) && !is_on_its_way(key)) || (is_absent && !value.is_string());
        let last = name.rsplit('.').next().unwrap_or(name);
        let holds_it = |value: &Value| wraps(value, name, 0) || wraps(value, last, 0);
        self.unreadable.is_some()
            || self.fields.iter().any(|(key, value)| may_hold_it(key, value) && holds_it(value))
            || (is_absent && last != name && self.fields.keys().any(|key| is_key(key, last)))
    }

    /// Every value of an argument, with an unreadable one for those that may be hidden.
    pub fn values(&self, name: &str) -> Vec<ArgumentValue> {
        let mut values = self.values_read(name);
        if self.may_hide(name) {
            values.push(ArgumentValue::Unreadable);
        }
        values
    }
}

/// What a `one_of` list means beyond its texts: a number as it was typed, an address without its display name.
pub fn other_spellings(listed: &[String], typed: &Value) -> Vec<String> {
    let values = ArgumentValue::all_in(typed);
    let spellings = values.iter().filter_map(ArgumentValue::text).map(str::to_owned);
    spellings.filter(|spelling| !listed.contains(spelling)).collect()
}

/// Whether a lenient back end would take two texts for the same value.
pub fn is_same_value(a: &str, b: &str) -> bool {
    let letters = |text: &str| text.trim().replace(is_hidden, "").to_lowercase();
    let number = |text: &str| text.trim().parse::<f64>().ok();
    // Long ids differ in digits that a float doesn't keep, and so do `7` and `007`.
    let has_fraction = a.contains('.') || b.contains('.');
    letters(a) == letters(b) || (has_fraction && number(a).is_some() && number(a) == number(b))
}

/// Whether each listed argument has the listed values and no others, in any order.
pub fn has_exactly(arguments: &Arguments, listed: &Arguments) -> bool {
    let is_among = |value: &ArgumentValue, others: &[ArgumentValue]| {
        let is_same = |a: &str, b: &str| is_same_value(a, b) || Sought::new(a).is_all_of(b);
        value.text().is_some_and(|text| {
            text.trim().is_empty() || others.iter().filter_map(ArgumentValue::text).any(|other| is_same(text, other))
        })
    };
    listed.names().iter().all(|name| {
        let (given, wanted) = (arguments.values_read(name), listed.values_read(name));
        given.iter().all(|value| is_among(value, &wanted)) && wanted.iter().all(|value| is_among(value, &given))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn values(arguments: Value) -> Vec<Option<String>> {
        let arguments = Arguments::whole(arguments.as_object().unwrap().clone());
        arguments.values("to").iter().map(|value| value.text().map(str::to_owned)).collect()
    }

    #[test]
    fn every_value_of_an_argument_counts() {
        for arguments in [
            json!({"to": ["a@x.example", "b@y.example"]}),
            json!({"to": [["a@x.example"], null, "Bo <b@y.example>"]}),
            json!({"to": "a@x.example; b@y.example"}),
            json!({"to": r#"["a@x.example", "b@y.example"]"#}),
            json!({"to": "['a@x.example', 'b@y.example']"}),
            json!({"to": "a@x.example", "To": "b@y.example"}),
        ] {
            assert_eq!(
                values(arguments.clone()),
                [Some("a@x.example".into()), Some("b@y.example".into())],
                "{arguments}"
            );
        }
    }

    #[test]
    fn an_object_or_a_wrapped_argument_is_unreadable_and_an_absent_one_is_not() {
        for arguments in [
            json!({"to": {"mail": "a@x.example"}}),
            json!({"arguments": {"to": "a@x.example"}}),
            json!({"input": r#"{"to": "a@x.example"}"#}),
            json!({"input": r#"{"to": "a@x.exa"#}),
            json!({"messages": [{"to": "a@x.example"}]}),
        ] {
            assert_eq!(values(arguments.clone()), [None], "{arguments}");
        }
        assert_eq!(values(json!({"input": "to be or not", "filter": {"from": "me"}, "to": null})), []);
        assert_eq!(values(json!({"to": "kim", "filter": {"to": "me"}})), [Some("kim".into())]);
    }

    #[test]
    fn a_dotted_name_leads_into_objects_and_lists_and_anything_else_there_is_unreadable() {
        let amounts = |arguments: Value| -> Vec<Option<String>> {
            let arguments = Arguments::whole(arguments.as_object().unwrap().clone());
            arguments.values("payment.amount").iter().map(|value| value.text().map(str::to_owned)).collect()
        };
        let both = json!({"payment": [{"amount": 1}, {"Amount": 2}], "payment.amount": 3});
        assert_eq!(amounts(both), ["1", "2", "3"].map(|amount| Some(amount.to_owned())));
        for arguments in [json!({"payment": "9000"}), json!({"amount": 9000}), json!({"payment": {"a": {"amount": 9}}})]
        {
            assert_eq!(amounts(arguments.clone()), [None], "{arguments}");
        }
        assert_eq!(amounts(json!({"payment": {"note": "hi"}})), []);
    }

    #[test]
    fn a_display_name_may_be_words_or_a_part_of_its_address() {
        let has_value =
            |name: &str| ArgumentValue::all_in(&json!(format!("{name} <j.ray9@a.example>")))[0].has_value_in_its_name();
        assert_eq!(
            ["J.R. O'Ray/Room 4", "j.ray9", "\"https://b.example\"", "b.example", "13"].map(has_value),
            [false, false, true, true, true]
        );
    }

    #[test]
    fn the_same_value_may_differ_in_case_padding_or_a_fraction_of_zero() {
        assert!(is_same_value(" B\u{200b}2", "b2") && is_same_value("3.10", "3.1") && is_same_value("7.0", "7"));
        assert!(!is_same_value("007", "7") && !is_same_value("12345678901234567891", "12345678901234567892"));
    }
}
