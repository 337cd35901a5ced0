//! Values as models write them: JSON, Python or Gemma, often broken or cut off. Reads as far as it can.

use crate::arguments::Arguments;
use crate::wording::plain;
use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

const MAX_DEPTH: usize = 24;
const QUOTES: [(&str, &str); 5] =
    [("\"", "\""), ("'", "'"), ("“", "”"), ("<|\"|>", "<|\"|>"), ("<escape>", "<escape>")];

pub(super) struct Reader<'a> {
    text: &'a str,
    pub at: usize,
    /// Set at the first thing that makes no sense, which ends every open value.
    pub stuck: bool,
    /// It is stuck only for want of the outermost closing brace, which models often leave out.
    lacks_only_last_brace: bool,
    /// It passed over a value that had no name.
    has_skipped: bool,
    /// The furthest that it had read before it stepped back.
    looked_to: usize,
}

/// Arguments given as an object, or as the text of one.
pub(super) fn arguments(value: &Value) -> Arguments {
    match value {
        Value::Object(fields) => Arguments::whole(fields.clone()),
        Value::Null => Arguments::default(),
        Value::String(text) if text.trim().is_empty() => Arguments::default(),
        Value::String(text) if text.trim_start().starts_with('{') => {
            let mut reader = Reader::new(text, 0);
            reader.take("{");
            let fields = reader.fields("}", &[], 0);
            let is_whole = !reader.stuck && reader.rest().trim().is_empty();
            Arguments { fields, unreadable: (!is_whole).then(|| text.clone()) }
        }
        other => {
            Arguments { fields: Map::from_iter([("input".to_owned(), other.clone())]), unreadable: Some(plain(other)) }
        }
    }
}

/// A structured call's arguments. A client parses these strictly, so anything but a JSON object is unreadable.
pub(super) fn native_arguments(text: &str) -> Arguments {
    if ["", "null"].contains(&text.trim()) {
        return Arguments::default();
    }
    let mut read = arguments(&text.into());
    if serde_json::from_str::<serde::de::IgnoredAny>(text).is_err() {
        read.unreadable = Some(text.to_owned());
    }
    read
}

/// A key that is given twice keeps both values, since another reader might take either.
pub(super) fn add(fields: &mut Map<String, Value>, key: String, value: Value) {
    match fields.get_mut(&key) {
        Some(earlier) if *earlier == value => {}
        Some(Value::Array(earlier)) => earlier.push(value),
        Some(earlier) => *earlier = json!([earlier.take(), value]),
        None => {
            fields.insert(key, value);
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at, stuck: false, lacks_only_last_brace: false, has_skipped: false, looked_to: 0 }
    }

    /// Whether what it read may be less than what was meant.
    pub fn has_lost_something(&self) -> bool {
        self.has_skipped || (self.stuck && !self.lacks_only_last_brace)
    }

    /// The end of all that it has looked at.
    pub fn furthest(&self) -> usize {
        self.at.max(self.looked_to)
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Takes the token if it is next, after any white space.
    pub fn take(&mut self, token: &str) -> bool {
        let Some(rest) = self.rest().trim_start().strip_prefix(token) else { return false };
        self.at = self.text.len() - rest.len();
        true
    }

    /// Takes what an anchored pattern matches next.
    pub fn take_match(&mut self, pattern: &Regex) -> Option<Captures<'a>> {
        let found = pattern.captures(self.rest())?;
        self.at += found.get_match().end();
        Some(found)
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
        let mut has_met_a_key = false;
        while !self.stuck && !self.take(closer) {
            let start = self.at;
            let key = self.value(depth + 1);
            if !self.stuck && (self.take(":") || self.take("=")) {
                let (key, value) = (plain(&key), self.value(depth + 1));
                add(&mut fields, key, value);
                has_met_a_key = true;
            } else if let Some(name) = positional.get(fields.len())
                && !key.is_null()
            {
                // `amount=9,000` is no second argument.
                self.has_skipped |= has_met_a_key;
                add(&mut fields, (*name).to_owned(), key);
            } else if closer == "}" || self.at == start {
                self.looked_to = self.looked_to.max(self.at);
                (self.at, self.stuck) = (start, true);
            } else {
                self.has_skipped = true;
            }
            // Anything else here means that a quote was paired with the wrong one.
            let next = self.rest().trim_start();
            if !self.stuck && !next.starts_with([',', '"']) && !next.starts_with(closer) {
                let is_at_an_end = next.is_empty() || next.starts_with(['<', '`']);
                self.lacks_only_last_brace = depth == 0 && is_at_an_end && self.text[..self.at].ends_with('}');
                self.stuck = true;
            }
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

    /// The rest of a string whose opening quote has been read.
    pub fn string(&mut self, closing: &str) -> String {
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
