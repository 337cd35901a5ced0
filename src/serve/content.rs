//! A message's content, which is a text or a list of parts.

use crate::wording::excerpt;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// What has passed that no filter could read.
pub(super) type Unread = BTreeSet<String>;

const MOST_KINDS_NAMED: usize = 16;

#[derive(Default)]
pub(super) struct Content {
    /// With each part on a line of its own.
    pub text: String,
    /// The parts with nothing between them, as some servers join them, if there are several.
    pub seamless: Option<String>,
}

pub(super) fn text_of(part: &Value) -> Option<&str> {
    [part, &part["text"], &part["refusal"]].into_iter().find_map(Value::as_str)
}

pub(super) fn note_unread(unread: &mut Unread, kind: &Value) {
    if unread.len() < MOST_KINDS_NAMED {
        unread.insert(excerpt(kind.as_str().unwrap_or("unknown"), 40));
    }
}

/// `None` for a shape that is neither.
pub(super) fn read(content: &Value, unread: &mut Unread) -> Option<Content> {
    let parts = match content {
        Value::Null => return Some(Content::default()),
        Value::String(text) => return Some(Content { text: text.clone(), seamless: None }),
        other => other.as_array()?,
    };
    let mut texts = Vec::new();
    for part in parts {
        texts.extend(text_of(part));
        if text_of(part).is_none()
            || part["type"].as_str().is_some_and(|kind| !kind.ends_with("text") && kind != "refusal")
        {
            note_unread(unread, &part["type"]);
        }
    }
    Some(Content { text: texts.join("\n"), seamless: (texts.len() > 1).then(|| texts.concat()) })
}

/// Puts one text in place of all that it has. Other parts stay where they are.
pub(super) fn replace(content: &mut Value, text: &str, part_type: &str) {
    let Value::Array(parts) = content else { return *content = text.into() };
    let first = parts.iter().position(|part| text_of(part).is_some());
    let mut new = first.map(|at| parts[at].clone()).filter(|part| part["text"].is_string());
    new.get_or_insert_with(|| json!({"type": part_type}))["text"] = text.into();
    parts.retain(|part| text_of(part).is_none());
    parts.splice(first.unwrap_or(0)..first.unwrap_or(0), new);
}

/// Every text in a value that a person could read. Ids and signatures are left out, since a server needs them back.
pub(super) fn add_words(value: &Value, words: &mut String) {
    const OPAQUE: [&str; 8] = ["id", "type", "role", "status", "format", "signature", "encrypted_content", "data"];
    match value {
        Value::String(text) => *words += text,
        Value::Array(items) => {
            for item in items {
                add_words(item, words);
            }
        }
        Value::Object(fields) => {
            for (_, inner) in fields.iter().filter(|(key, _)| !OPAQUE.contains(&key.as_str())) {
                add_words(inner, words);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_text_takes_the_first_texts_place_and_fields_and_leaves_images() {
        let image = json!({"type": "image_url"});
        let mut content =
            json!([image, {"type": "text", "text": "a", "cache": 1}, image, {"type": "text", "text": "b"}]);
        replace(&mut content, "c", "text");
        assert_eq!(content, json!([image, {"type": "text", "text": "c", "cache": 1}, image]));
    }
}
