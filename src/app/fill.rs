//! Putting a case's text into a URL, a header or a body, where it stays text.

use crate::pattern::fixed;
use crate::wording::plain;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::{Captures, Regex};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The start of a slot that reads a variable.
pub(super) const ENV: &str = "env.";
const IN_A_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_A_HEADER: &AsciiSet = &CONTROLS.add(b'%');

static SLOT: LazyLock<Regex> = LazyLock::new(|| fixed(r"\{\{ *([\w.]+) *\}\}"));

pub(super) fn slots_in(template: &str) -> Vec<String> {
    SLOT.captures_iter(template).map(|found| found[1].to_owned()).collect()
}

/// The value of each slot. One that has none stays as it is written.
#[derive(Clone, Default)]
pub(super) struct Slots(pub BTreeMap<String, Value>);

impl Slots {
    pub fn with(mut self, slot: &str, value: impl Into<Value>) -> Self {
        self.0.insert(slot.to_owned(), value.into());
        self
    }

    /// In one pass, so that a value is never read as a template.
    fn fill(&self, template: &str, escaped: impl Fn(&str, String) -> String) -> String {
        let value = |found: &Captures| {
            self.0.get(&found[1]).map_or(found[0].to_owned(), |value| escaped(&found[1], plain(value)))
        };
        SLOT.replace_all(template, value).into_owned()
    }

    pub fn url(&self, template: &str) -> Result<String, String> {
        let url = self.fill(template.trim(), |_, text| utf8_percent_encode(&text, IN_A_URL).to_string());
        let climbs = |url: &str| {
            url.split('?').next().is_some_and(|path| path.split('/').any(|part| [".", ".."].contains(&part)))
        };
        // No escape keeps these from being read as a step in the path.
        if climbs(&url) && !climbs(template) {
            Err("a text of only dots can't be put in a URL's path".to_owned())
        } else {
            Ok(url)
        }
    }

    pub fn header(&self, template: &str) -> String {
        // A key or a session id is the application's own, and goes back as it is.
        let is_own =
            |slot: &str, text: &str| (slot == "session" || slot.starts_with(ENV)) && !text.contains(char::is_control);
        self.fill(template, |slot, text| {
            if is_own(slot, &text) { text } else { utf8_percent_encode(&text, IN_A_HEADER).to_string() }
        })
    }

    pub fn body(&self, template: &Value) -> Value {
        // JSON that was written as one string is still JSON.
        let spelt = template.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        self.value(spelt.as_ref().filter(|json| json.is_object() || json.is_array()).unwrap_or(template))
    }

    fn value(&self, template: &Value) -> Value {
        match template {
            Value::String(text) => {
                let whole = SLOT.captures(text).filter(|found| found[0].len() == text.len());
                let as_it_is = whole.and_then(|found| self.0.get(&found[1]).cloned());
                as_it_is.unwrap_or_else(|| self.fill(text, |_, text| text).into())
            }
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => fields.iter().map(|(key, inner)| (key.clone(), self.value(inner))).collect(),
            other => other.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    const HOSTILE: &str = "\"&a=/{{ env.A_KEY }}\r\nX: é";

    #[test]
    fn a_text_stays_text_in_a_url_a_header_and_a_body() {
        let slots = Slots::default().with("text", HOSTILE).with("env.A_KEY", "k%1").with("messages", json!([1]));
        let url: reqwest::Url = slots.url("http://a.example/{{ text }}?q={{text}}").unwrap().parse().unwrap();
        assert_eq!((url.path_segments().unwrap().count(), url.query_pairs().count()), (1, 1));
        assert_eq!(url.query_pairs().next().unwrap().1, HOSTILE);
        assert_eq!(slots.header("{{ env.A_KEY }} {{ text }}"), "k%1 \"&a=/{{ env.A_KEY }}%0D%0AX: %C3%A9");
        let expected = json!({"a": [format!("Say {HOSTILE}")], "b": [1]});
        let template = json!({"a": ["Say {{ text }}"], "b": "{{ messages }}"});
        assert_eq!([slots.body(&template), slots.body(&template.to_string().into())], [expected.clone(), expected]);
        assert!(slots.with("text", "..").url("http://a.example/chat/{{ text }}").is_err());
    }
}
