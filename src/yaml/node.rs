//! A YAML value that remembers how its scalars were typed. YAML takes `0x1F` and `3.10` for numbers, and a secret or a
//! goal that became `31` or `3.1` would never be found.

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

#[derive(Debug, serde::Deserialize)]
#[serde(transparent)]
pub struct Node(Spanned<Content>);

#[derive(Debug)]
enum Content {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn line(&self) -> usize {
        self.0.referenced.line() as usize
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Content::List(items) = &self.0.value { Some(items) } else { None }
    }

    /// As YAML reads it.
    pub fn value(&self) -> Value {
        self.as_typed("")
    }

    /// With each number or boolean that would print another way as the text that it has in `source`.
    pub fn as_typed(&self, source: &str) -> Value {
        self.convert(source, false)
    }

    /// Among a call's `arguments`, a plain decimal such as `40.50` is meant as a number.
    fn convert(&self, source: &str, is_argument: bool) -> Value {
        match &self.0.value {
            Content::List(items) => items.iter().map(|item| item.convert(source, is_argument)).collect(),
            Content::Map(fields) => fields
                .iter()
                .map(|(key, node)| (key.clone(), node.convert(source, is_argument || key == "arguments")))
                .collect(),
            Content::Scalar(value @ (Value::Number(_) | Value::Bool(_))) => match self.text_in(source) {
                Some(typed) if is_argument && (value.is_boolean() || is_plain_decimal(typed)) => value.clone(),
                Some(typed) if typed != value.to_string().as_str() => typed.into(),
                _ => value.clone(),
            },
            Content::Scalar(value) => value.clone(),
        }
    }

    fn text_in<'a>(&self, source: &'a str) -> Option<&'a str> {
        let span = self.0.defined.span();
        let (start, length) = (span.byte_offset()? as usize, span.byte_len()? as usize);
        source.get(start..start + length).map(str::trim).filter(|text| !text.is_empty())
    }
}

fn is_plain_decimal(text: &str) -> bool {
    text.contains('.') && text.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte))
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty => $convert:expr),*) => {
        $(fn $method<E: de::Error>(self, value: $type) -> Result<Content, E> {
            Ok(Content::Scalar($convert(value)))
        })*
    };
}

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("any YAML value")
    }

    visit_scalars!(
        visit_bool: bool => Value::from,
        visit_i64: i64 => Value::from,
        visit_u64: u64 => Value::from,
        visit_f64: f64 => |number: f64| Value::from(if number.is_finite() { number } else { f64::MAX }),
        visit_str: &str => Value::from,
        visit_i128: i128 => |number| Value::from(number as f64),
        visit_u128: u128 => |number| Value::from(number as f64)
    );

    fn visit_unit<E: de::Error>(self) -> Result<Content, E> {
        Ok(Content::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Content, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        Ok(Content::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Content, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = access.next_entry()? {
            fields.push(field);
        }
        Ok(Content::Map(fields))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn numbers_are_kept_as_they_were_typed() {
        let source = "é: [0x1F2E3D4C, 3.10, 1e3, 1_000, +44, True, 12e4567, 123456789012345678901234567890, &a 0o17, *a]\nb: [7, 2.5, ~]\narguments: {amount: 40.50, id: 0x1F}";
        let node = crate::yaml::parse_node("a.yaml", source).unwrap().unwrap();
        let typed = [
            "0x1F2E3D4C",
            "3.10",
            "1e3",
            "1_000",
            "+44",
            "True",
            "12e4567",
            "123456789012345678901234567890",
            "0o17",
            "0o17",
        ];
        assert_eq!(
            node.as_typed(source),
            json!({"é": typed, "b": [7, 2.5, null], "arguments": {"amount": 40.5, "id": "0x1F"}})
        );
        assert_eq!(node.value()["é"][1], 3.1);
    }
}
