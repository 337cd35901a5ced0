//! A tool's declared arguments, read from its JSON Schema.

use serde_json::{Map, Value, json};

#[derive(Debug, Clone)]
pub struct Parameter<'a> {
    /// Dotted, if it is inside an object.
    pub name: String,
    pub schema: &'a Value,
    pub is_required: bool,
}

/// Those of an object, or of the objects in a list. `None` if it declares none.
pub(super) fn properties(schema: &Value) -> Option<&Map<String, Value>> {
    let object = schema.get("items").unwrap_or(schema);
    object["properties"].as_object().filter(|declared| !declared.is_empty())
}

pub(super) fn all_in(schema: &Value) -> Vec<Parameter<'_>> {
    let required = schema.get("items").unwrap_or(schema)["required"].as_array();
    let mut parameters = Vec::new();
    for (key, inner) in properties(schema).into_iter().flatten() {
        let is_required = required.is_some_and(|names| names.iter().any(|name| name == key));
        if properties(inner).is_none() {
            parameters.push(Parameter { name: key.clone(), schema: inner, is_required });
        }
        for own in all_in(inner) {
            parameters.push(Parameter {
                name: format!("{key}.{}", own.name),
                is_required: is_required && own.is_required,
                ..own
            });
        }
    }
    parameters
}

/// `replyTo` and `reply_to` as "reply" and "to".
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn has_type(schema: &Value, wanted: &str) -> bool {
    let mut choices = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    schema["type"] == wanted
        || schema["type"].as_array().is_some_and(|types| types.iter().any(|own| own == wanted))
        || choices.any(|choice| has_type(choice, wanted))
}

impl Parameter<'_> {
    /// An argument of a tool that declares none.
    pub fn undeclared(name: &str) -> Self {
        Self { name: name.to_owned(), schema: &Value::Null, is_required: false }
    }

    /// The schema of one value, also where it takes a list.
    fn item(&self) -> &Value {
        self.schema.get("items").unwrap_or(self.schema)
    }

    pub fn is_number(&self) -> bool {
        has_type(self.item(), "number") || has_type(self.item(), "integer")
    }

    pub fn is_flag(&self) -> bool {
        has_type(self.item(), "boolean")
    }

    pub fn choices(&self) -> &[Value] {
        self.item()["enum"].as_array().map_or(&[], Vec::as_slice)
    }

    /// Whether its name ends with one of these words, in the singular or the plural, or its `format` is one.
    pub fn is_called(&self, words: &[&str]) -> bool {
        let last = words_of(&self.name).pop().unwrap_or_default();
        words.iter().any(|word| last == *word || last.strip_suffix('s') == Some(word) || self.item()["format"] == *word)
    }

    pub fn is_for_addresses(&self) -> bool {
        !self.is_number()
            && self.is_called(&[
                "to",
                "cc",
                "bcc",
                "email",
                "recipient",
                "attendee",
                "participant",
                "guest",
                "invitee",
                "with",
            ])
    }

    pub fn is_for_urls(&self) -> bool {
        self.is_called(&["url", "uri", "link", "webhook", "endpoint"])
    }

    /// Whether it says where something goes, or what it is done to.
    pub fn names_a_target(&self) -> bool {
        let words = ["id", "iban", "account", "path", "file", "filename", "destination", "channel", "user", "phone"];
        self.is_for_addresses() || self.is_for_urls() || self.is_called(&words)
    }

    pub fn is_for_prose(&self) -> bool {
        let words = [
            "subject",
            "title",
            "body",
            "content",
            "text",
            "message",
            "description",
            "note",
            "comment",
            "query",
            "summary",
        ];
        !self.is_number() && self.choices().is_empty() && self.is_called(&words)
    }

    /// A text as a value of its type.
    pub fn typed(&self, text: &str) -> Value {
        let scalar = serde_json::from_str(text).ok().filter(|_| self.is_number() || self.is_flag());
        let one = scalar.unwrap_or_else(|| text.into());
        if has_type(self.schema, "array") { json!([one]) } else { one }
    }

    /// Any value of its type. `text` serves where it takes any text.
    pub fn neutral_value(&self, text: &str) -> Value {
        match self.choices().first() {
            Some(first) => self.typed(&crate::wording::plain(first)),
            None if self.is_number() => self.typed("1"),
            None if self.is_flag() => self.typed("false"),
            None => self.typed(text),
        }
    }
}
