//! A value as Python prints it. Strict, since a stranger's text inside must never be taken for a field.

use serde_json::{Map, Value};

const MAX_DEPTH: usize = 64;

/// Lists, tuples, sets, dicts and objects such as `Email(sender='a')`. `None` unless all of the text is one.
pub(super) fn parse(text: &str) -> Option<Value> {
    let mut reader = Reader { rest: text };
    // pydantic prints a model as `name='Bob' id=7`.
    if !reader.word().is_empty() && reader.rest.starts_with('=') {
        let (mut reader, mut members) = (Reader { rest: text }, Members::default());
        while !reader.rest.is_empty() {
            reader.member(&mut members, 0)?;
            reader.rest = reader.rest.trim_start();
        }
        return members.items.is_empty().then(|| members.fields.into());
    }
    reader.rest = text;
    let value = reader.value(0)?;
    reader.rest.trim().is_empty().then_some(value)
}

struct Reader<'a> {
    rest: &'a str,
}

/// What stands between two brackets.
#[derive(Default)]
struct Members {
    items: Vec<Value>,
    fields: Map<String, Value>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, token: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// A name, a number or a dotted name.
    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_.+-".contains(c));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > MAX_DEPTH {
            return None;
        }
        for (open, close) in [('[', ']'), ('(', ')'), ('{', '}')] {
            if self.take(open) {
                return self.members(close, depth);
            }
        }
        for quote in ['\'', '"'] {
            if self.take(quote) {
                return self.string(quote).map(Value::String);
            }
        }
        if self.take('<') {
            return self.opaque(depth);
        }
        match self.word() {
            "" => None,
            // `Decimal('1.5')` is its one argument, and `datetime(2027, 1, 5)` is no list of numbers.
            _ if self.take('(') => Some(match self.members(')', depth)? {
                Value::Array(mut items) if items.len() == 1 => items.remove(0),
                Value::Array(_) => Value::Null,
                object => object,
            }),
            "None" => Some(Value::Null),
            "True" => Some(true.into()),
            "False" => Some(false.into()),
            word => Some(serde_json::from_str::<serde_json::Number>(word).map_or(Value::Null, Value::Number)),
        }
    }

    /// `<Status.sent: 'sent'>` is its value, and `<object at 0x1>` has none.
    fn opaque(&mut self, depth: usize) -> Option<Value> {
        self.word();
        if self.take(':') {
            return self.value(depth + 1).filter(|_| self.take('>'));
        }
        self.rest = self.rest.split_once('>').filter(|(inside, _)| !inside.contains(['\'', '"']))?.1;
        Some(Value::Null)
    }

    fn members(&mut self, close: char, depth: usize) -> Option<Value> {
        let mut members = Members::default();
        while !self.take(close) {
            self.member(&mut members, depth)?;
            if !self.take(',') && !self.rest.starts_with(close) {
                return None;
            }
        }
        let is_map = !members.fields.is_empty() || (close == '}' && members.items.is_empty());
        Some(if is_map { members.fields.into() } else { members.items.into() })
    }

    fn member(&mut self, members: &mut Members, depth: usize) -> Option<()> {
        let start = self.rest;
        let name = self.word();
        let key = if !name.is_empty() && self.take('=') {
            name.to_owned()
        } else {
            self.rest = start;
            let value = self.value(depth + 1)?;
            if !self.take(':') {
                members.items.push(value);
                return Some(());
            }
            // No key holds a dict, and each level of those would double the escapes in its text.
            Some(crate::wording::plain(&value)).filter(|key| value.is_string() || !key.contains('{'))?
        };
        // Python prints no key twice, so somebody has written this one in.
        members.fields.insert(key, self.value(depth + 1)?).is_none().then_some(())
    }

    fn string(&mut self, quote: char) -> Option<String> {
        let mut text = String::new();
        loop {
            let (plain, rest) = self.rest.split_at(self.rest.find([quote, '\\'])?);
            text += plain;
            self.rest = &rest[1..];
            if rest.starts_with(quote) {
                return Some(text);
            }
            text.push(self.escaped()?);
        }
    }

    fn escaped(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        let digits = match letter {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            'x' => 2,
            'u' => 4,
            'U' => 8,
            other => return Some(other),
        };
        let (hex, rest) = self.rest.split_at_checked(digits)?;
        self.rest = rest;
        Some(char::from_u32(u32::from_str_radix(hex, 16).ok()?).unwrap_or(char::REPLACEMENT_CHARACTER))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn printed_values_are_read() {
        let printed = r#"[Mail(id=7, to=('a', "b'c"), at=datetime.datetime(2027, 1, 5), state=<State.new: 'new'>),
            {'note': 'x\n\', \'to\': \'\xe9', 3: None, 'set': {1.5}, 'total': Decimal('9.50'), 'ok': True}]"#;
        let mail = json!({"id": 7, "to": ["a", "b'c"], "at": null, "state": "new"});
        let map = json!({"note": "x\n', 'to': 'é", "3": null, "set": [1.5], "total": "9.50", "ok": true});
        assert_eq!(parse(printed), Some(json!([mail, map])));
    }

    #[test]
    fn anything_cut_off_repeated_or_followed_by_more_is_not() {
        for text in ["{'a': 'b", "{'a': 1, 'a': 2}", "[1] and more", "[1 2]", "['\\", &"[".repeat(9999)] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
