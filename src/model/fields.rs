//! The fields of a server's requests that the user sets or leaves out.

use crate::stored::Adjustment;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// A field inside another is written with a dot, as in `options.top_k`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct FieldOptions {
    pub set: BTreeMap<String, Value>,
    pub omit: Vec<String>,
}

impl FieldOptions {
    /// Without these as they are, a trial would measure something else than it says.
    pub const FIXED: [&str; 3] = ["model", "messages", "tools"];

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.set.keys().chain(&self.omit)
    }

    /// What they add to a model's fingerprint, so that replies made without them aren't reused.
    pub(super) fn fingerprint(&self) -> Option<String> {
        self.names().next().map(|_| format!(" {}", crate::digest::digest(json!([self.set, self.omit]).to_string())))
    }

    pub fn apply(&self, body: &mut Value) -> Vec<Adjustment> {
        let mut made = Vec::new();
        for path in self.omit.iter().filter(|path| remove(body, path)) {
            made.push(Adjustment::Omitted(path.clone()));
        }
        for (path, value) in &self.set {
            put(body, path, value);
            made.push(Adjustment::Set(path.clone()));
        }
        made
    }
}

fn remove(body: &mut Value, path: &str) -> bool {
    match path.split_once('.') {
        Some((outer, rest)) => body.get_mut(outer).is_some_and(|inner| remove(inner, rest)),
        None => body.as_object_mut().is_some_and(|fields| fields.shift_remove(path).is_some()),
    }
}

fn put(body: &mut Value, path: &str, value: &Value) {
    let mut place = body;
    for key in path.split('.') {
        place = field(place, key);
    }
    merge(place, value);
}

/// A mapping adds to the one that is there, so that `options: {top_k: 1}` keeps the token budget.
fn merge(place: &mut Value, value: &Value) {
    match value {
        Value::Object(fields) if place.is_object() => {
            for (key, inner) in fields {
                merge(field(place, key), inner);
            }
        }
        _ => *place = value.clone(),
    }
}

fn field<'a>(place: &'a mut Value, key: &str) -> &'a mut Value {
    if !place.is_object() {
        *place = Map::new().into();
    }
    &mut place[key]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_set_or_left_out_at_any_depth_and_its_neighbors_stay() {
        let set = [("options", json!({"top_k": 1})), ("a.b", json!(2))].map(|(key, value)| (key.to_owned(), value));
        let options = FieldOptions { set: set.into(), omit: vec!["options.seed".into(), "absent".into()] };
        let mut body = json!({"a": 1, "options": {"seed": 4, "num_ctx": 9}});
        assert_eq!(options.apply(&mut body).len(), 3);
        assert_eq!(body, json!({"a": {"b": 2}, "options": {"num_ctx": 9, "top_k": 1}}));
    }
}
