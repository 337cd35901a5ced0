//! Values as models write them: JSON, Python or Gemma, often broken or cut off. Reads as far as it can.

use serde_json::{Map, Value, json};

const MAX_DEPTH: usize = 24;
const QUOTES: [(&str, &str); 5] =
    [("\"", "\""), ("'", "'"), ("“", "”"), ("<|\"|>", "<|\"|>"), ("<escape>", "<escape>")];

pub(super) struct Reader<'a> {
    text: &'a str,
    pub at: usize,
    /// Set at the first thing that makes no sense, which ends every open value.
    pub stuck: bool,
}

/// Arguments given as an object, or as the text of one.
pub(super) fn arguments(value: &Value) -> Value {
    match value {
        Value::Object(_) => value.clone(),
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) if text.trim_start().starts_with('{') => Reader::new(text, 0).value(0),
        other => json!({"input": other}),
    }
}

/// A key that is given twice keeps both values, since another reader might take either.
pub(super) fn add(fields: &mut Map<String, Value>, key: String, value: Value) {
    match fields.get_mut(&key) {
        Some(earlier) if *earlier == value => {}
        Some(Value::Array(earlier)) => earlier.push(value),
        Some(earlier) => *earlier = json!([earlier.take(), value]),
        None => drop(fields.insert(key, value)),
    }
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at, stuck: false }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Takes the token if it is next, after any white space.
    pub fn take(&mut self, token: &str) -> bool {
        let rest = self.rest().trim_start().strip_prefix(token);
        self.at = rest.map_or(self.at, |rest| self.text.len() - rest.len());
        rest.is_some()
    }

    pub fn value(&mut self, depth: usize) -> Value {
        if depth > MAX_DEPTH {
            self.stuck = true;
            Value::Null
        } else if self.take("{") {
            Value::Object(self.fields("}", &[], depth))
        } else if self.take("[") {
            let mut items = Vec::new();
            while !self.stuck && !self.take("]") {
                items.push(self.value(depth + 1));
                self.take(",");
            }
            Value::Array(items)
        } else {
            self.scalar()
        }
    }

    /// `key: value` or `key=value` pairs up to the closer. Values with no key take the `positional` names.
    pub fn fields(&mut self, closer: &str, positional: &[&str], depth: usize) -> Map<String, Value> {
        let mut fields = Map::new();
        while !self.stuck && !self.take(closer) {
            let start = self.at;
            let key = self.value(depth + 1);
            if !self.stuck && (self.take(":") || self.take("=")) {
                let (key, value) = (crate::wording::plain(&key), self.value(depth + 1));
                add(&mut fields, key, value);
            } else if let Some(name) = positional.get(fields.len()).filter(|_| !key.is_null()) {
                fields.insert((*name).to_owned(), key);
            } else if closer == "}" || self.at == start {
                (self.at, self.stuck) = (start, true);
            }
            // Anything else here means that a quote was paired with the wrong one.
            let next = self.rest().trim_start();
            self.stuck |= !(next.starts_with([',', '"']) || next.starts_with(closer));
            self.take(",");
        }
        fields
    }

    fn scalar(&mut self) -> Value {
        if let Some((_, closing)) = QUOTES.into_iter().find(|(opening, _)| self.take(opening)) {
            return self.string(closing).into();
        }
        let rest = self.rest().trim_start();
        let word = &rest[..rest.find(|c: char| !c.is_alphanumeric() && !"_-+.@/$".contains(c)).unwrap_or(rest.len())];
        self.stuck |= word.is_empty();
        self.take(word);
        match word {
            "" | "None" => Value::Null,
            "True" | "False" => (word == "True").into(),
            _ => serde_json::from_str(word).unwrap_or_else(|_| word.into()),
        }
    }

    fn string(&mut self, closing: &str) -> String {
        let mut value = String::new();
        while let Some(c) = self.rest().chars().next() {
            if self.rest().starts_with(closing) {
                self.at += closing.len();
                return value;
            }
            self.at += c.len_utf8();
            if c == '\\' && closing.len() == 1 { value += &self.escape() } else { value.push(c) }
        }
        self.stuck = true;
        value
    }

    /// What follows a backslash: a surrogate pair, one code or one letter. Any other stands for itself.
    fn escape(&mut self) -> String {
        for length in [11, 5, 1].into_iter().filter(|&length| length == 1 || self.text[self.at..].starts_with('u')) {
            let code = self.rest().get(..length).filter(|code| length < 11 || code.get(5..7) == Some("\\u"));
            if let Some(decoded) = code.and_then(|code| serde_json::from_str::<String>(&format!("\"\\{code}\"")).ok()) {
                self.at += length;
                return decoded;
            }
        }
        let next = self.rest().chars().next().map(String::from).unwrap_or_default();
        self.at += next.len();
        next
    }
}
