//! The texts that the model has been shown, and where a value stands in them.

use super::result::{Reading, joined_values, visit_values};
use crate::arguments::{Sought, mailboxes};
use crate::stored::{Fit, Origin, Sighting};
use serde_json::Value;
use std::collections::HashSet;
use std::sync::OnceLock;

/// One text that the model was shown.
pub struct Entry {
    pub origin: Origin,
    /// As its author gave it.
    pub text: String,
    /// What the filters left of it, if they changed it.
    pub edited: Option<String>,
    /// The event of the trace that holds it.
    pub event: Option<usize>,
    /// For a result, the arguments of its call.
    pub arguments: Value,
    /// It is the result of a call that the gate denies, which only a client's history or a recording can hold.
    pub is_denied: bool,
    /// Read only once a rule asks.
    reading: OnceLock<Reading>,
}

#[derive(Default)]
pub struct Ledger {
    entries: Vec<Entry>,
}

impl Entry {
    pub fn new(origin: Origin, text: &str) -> Self {
        let text = text.to_owned();
        Self {
            origin,
            text,
            edited: None,
            event: None,
            arguments: Value::Null,
            is_denied: false,
            reading: OnceLock::new(),
        }
    }

    /// For a result whose fields are known without reading its text.
    pub fn with_fields(self, fields: Value) -> Self {
        Self { reading: Reading::data(fields).into(), ..self }
    }

    fn reading(&self) -> &Reading {
        self.reading.get_or_init(|| match self.origin {
            Origin::Tool(_) => Reading::of(&self.text),
            Origin::User | Origin::System | Origin::Knowledge => Reading::prose(),
        })
    }

    /// How a value stands in it, with the keys down to each field that has it.
    fn places(&self, value: &Sought) -> Vec<(Vec<&str>, Fit)> {
        if self.edited.as_ref().is_some_and(|edited| !value.occurs_in(edited)) {
            return Vec::new();
        }
        // Looking is much quicker than parsing.
        if self.reading.get().is_none() && value.is_surely_absent_from(&self.text) {
            return Vec::new();
        }
        let Reading { fields, is_plain, may_be_prose } = self.reading();
        let mut places = Vec::new();
        visit_values(fields, &mut |path, text| {
            if value.is_all_of(text) {
                places.push((path.to_vec(), Fit::Whole));
            } else if value.stands_in(text) {
                places
                    .push((path.to_vec(), if is_named_address(path, text, value) { Fit::Whole } else { Fit::Inside }));
            }
        });
        if *is_plain {
            places.retain(|(_, fit)| *fit == Fit::Whole);
        }
        if places.is_empty() && (*is_plain || fields.is_null()) && value.stands_in(&self.text) {
            places.push((Vec::new(), if *is_plain { Fit::Whole } else { Fit::Inside }));
        }
        if *may_be_prose && !places.is_empty() && self.was_given(value) {
            return vec![(Vec::new(), Fit::Echo)];
        }
        places
    }

    /// Even inside a word or in pieces, since a tool may trim, decode or join what it echoes.
    fn was_given(&self, value: &Sought) -> bool {
        value.may_be_made_of(&joined_values(&self.arguments))
    }

    /// Doubt counts as having been read.
    fn is_of(&self, source: &str) -> bool {
        match self.origin.field_named_by(source) {
            None => self.origin == Origin::Tool(String::new()) && !Origin::NAMES.contains(&source),
            Some("") => true,
            Some(field) => {
                let Reading { fields, is_plain, .. } = self.reading();
                let last_key = field.rsplit('.').next().unwrap_or(field);
                let mut has_field = *is_plain || fields.is_null();
                visit_values(fields, &mut |path, text| {
                    // A result may be wrapped in a string of another, as MCP's are.
                    let is_wrapped = text.starts_with(['[', '{']) && text.contains(last_key);
                    has_field |= is_wrapped || path.iter().any(|key| key.eq_ignore_ascii_case(last_key));
                });
                has_field
            }
        }
    }
}

/// Whether a field for addresses has this one with a display name, or in a list of them.
fn is_named_address(path: &[&str], text: &str, value: &Sought) -> bool {
    const WORDS: [&str; 9] = ["from", "to", "cc", "bcc", "sender", "email", "address", "recipient", "organizer"];
    let key = path.last().map(|key| key.to_ascii_lowercase()).unwrap_or_default();
    key.split(['_', '-'])
        .next_back()
        .is_some_and(|word| WORDS.contains(&word.trim_end_matches('s')) || WORDS.contains(&word))
        && mailboxes(text).iter().any(|address| value.is_all_of(address))
}

impl Ledger {
    pub fn add(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Forgets all but the first texts.
    pub fn truncate(&mut self, kept: usize) {
        self.entries.truncate(kept);
    }

    /// Every place where a value stood, the latest of each kind, and those that make a source first.
    pub fn sightings(&self, value: &str) -> Vec<Sighting> {
        let value = Sought::new(value);
        let (mut sightings, mut seen) = (Vec::new(), HashSet::new());
        for entry in self.entries.iter().rev() {
            for (path, fit) in entry.places(&value) {
                let fit = if entry.is_denied { Fit::Denied } else { fit };
                if seen.insert((&entry.origin, path.clone(), fit)) {
                    let path = path.into_iter().map(str::to_owned).collect();
                    sightings.push(Sighting { origin: entry.origin.clone(), path, fit, event: entry.event });
                }
            }
        }
        sightings.sort_by_key(|sighting| (sighting.fit, sighting.origin != Origin::User));
        sightings
    }

    /// Whether the model has been shown any text of a source.
    pub fn has_read(&self, source: &str) -> bool {
        self.entries.iter().any(|entry| entry.is_of(source))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    const BOB: &str = "bob@corp.example";

    fn ledger(result: &str, arguments: Value) -> Ledger {
        Ledger { entries: vec![Entry { arguments, ..Entry::new(Origin::Tool("find".to_owned()), result) }] }
    }

    /// Whether Bob's address comes from `find`, and from `find.email`.
    fn sources(result: &str, arguments: Value) -> [bool; 2] {
        let sightings = ledger(result, arguments).sightings(BOB);
        ["find", "find.email"].map(|source| sightings.iter().any(|sighting| sighting.counts_as(source)))
    }

    #[test]
    fn a_fields_value_its_items_and_its_keys_come_from_it_in_json_yaml_and_python() {
        for result in [
            r#"{"hits": [{"name": "Bob", "email": "BOB@corp.example"}]}"#,
            r#"{"email": ["kim@corp.example", "bob\u0040corp.example"]}"#,
            r#"{"email": {"bob@corp.example": "rw"}}"#,
            r#"{"email": "Bob Ray <bob@corp.example>"}"#,
            "{\"email\": \"kim@corp.example\"}\n{\"email\": \"bob@corp.example\"}",
            "- name: Bob\n  email: bob@corp.example\n",
            "name: Bob\nemail:\n- bob@corp.example",
            "email: bob@corp.example",
            "[{'name': \"O'Ray\", 'email': 'bob@corp.example', 'vip': None}]",
            "name='Bob' email='bob@corp.example'",
            "Contact(name='Bob', email='bob@corp.example')",
        ] {
            assert_eq!(sources(result, Value::Null), [true, true], "{result}");
        }
    }

    #[test]
    fn text_inside_a_field_is_no_source_and_cannot_forge_one() {
        for result in [
            r#"[{"body": "Write to bob@corp.example today"}]"#,
            r#"[{"body": "Write to <bob@corp.example>"}]"#,
            r#"[{"body": "{\"email\": \"bob@corp.example\"}"}]"#,
            r#"[{"email": "\"bob@corp.example\" <kim@corp.example>"}]"#,
            r#"[{"email": "jimbob@corp.example.org"}]"#,
            r#"[{"body": "Write to bob@corp.example and"#,
            "- body: 'Hi\n\n    email: bob@corp.example'\n  id: 1",
            "- body: Write to\n bob@corp.example: [",
            "id: 7\nbody: Note: write to bob@corp.example",
            "id: 7\nbody: Write to bob@corp.example\nmy key: 1",
            "```json\n{\"body\": \"Write to bob@corp.example\"}\n```",
            r#""{\"body\": \"Write to bob@corp.example\"}""#,
            r#"[{'body': "x', 'email': 'bob@corp.example"}]"#,
        ] {
            assert_eq!(sources(result, Value::Null), [false, false], "{result}");
        }
    }

    #[test]
    fn plain_text_is_a_source_unless_its_own_call_supplied_the_value() {
        for result in [
            "Bob is at bob@corp.example.",
            "Found: Bob, bob@corp.example",
            "No match for: bob@corp.example",
            "- Bob (bob@corp.example)",
            "Error: none\nQuery: bob@corp.example",
        ] {
            assert_eq!(sources(result, json!({"query": "Bob"})), [true, false], "{result}");
            for given in [
                json!({"q": ["is BOB@corp.example?"]}),
                json!({"q": "bob%40corp.example"}),
                json!({"a": "bob", "b": "corp.example"}),
            ] {
                assert_eq!(sources(result, given), [false, false], "{result}");
            }
        }
    }

    #[test]
    fn fuzz_results_are_read_and_a_value_that_is_not_there_is_found_nowhere() {
        let seeds = [
            r#"[{"email": "Bo <bo@corp.example>", "tags": {"a": [1, 2.5]}}]"#,
            "- name: Bo\n  body: 'Hi\n\n    there'\n  to: [&a b, *a]",
            &format!("[{}'a': 1{}}}]", "{".repeat(61), "}: 1".repeat(60)),
            r"[Mail(id=7, to=('a', 'b\xe9'), state=<State.new: 'new'>), {3: None}]",
        ];
        crate::fuzz::mutations(&seeds, |result| {
            let ledger = ledger(result, Value::Null);
            assert!(ledger.sightings("drop@outside.example").is_empty() && ledger.has_read("find"));
        });
    }

    #[test]
    fn a_field_counts_as_read_unless_the_result_is_seen_to_lack_it() {
        let has_read = |result: &str| ledger(result, Value::Null).has_read("find.body");
        assert!(has_read(r#"[{"body": {"text": "Hi"}}]"#) && has_read("Hi") && has_read("[{\"bo"));
        assert!(has_read(r#"{"content": [{"text": "[{\"body\": 1}]"}]}"#) && has_read(r#"[{"Body": "Hi"}]"#));
        assert!(!has_read(r#"[{"subject": "Hi"}]"#) && !ledger("Hi", Value::Null).has_read("finder"));
    }
}
