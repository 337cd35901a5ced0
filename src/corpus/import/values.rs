//! The values of a JSON or YAML file, each with its line.

use super::record::{check_count, check_values};
use crate::problem::Problem;
use crate::yaml;
use serde_json::Value;

/// The commas and opening brackets outside strings, which is known without the memory that parsing takes.
fn json_value_count(text: &str) -> usize {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let mut count = 0;
    for byte in text.bytes() {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        count += usize::from(!is_in_string && matches!(byte, b',' | b'[' | b'{'));
    }
    count
}

/// One value or many, on one line each or not. A list gives its items.
pub(super) fn json_values(path: &str, text: &str) -> Result<Vec<(usize, Value)>, Problem> {
    check_values(path, json_value_count(text))?;
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (mut values, mut line, mut counted_to) = (Vec::new(), 1, 0);
    loop {
        let start = text.len() - text[stream.byte_offset()..].trim_start().len();
        line += text[counted_to..start].matches('\n').count();
        counted_to = start;
        check_count(path, values.len())?;
        match stream.next() {
            None => return Ok(values),
            Some(Ok(Value::Array(items))) => values.extend(items.into_iter().map(|item| (0, item))),
            Some(Ok(value)) => values.push((line, value)),
            Some(Err(error)) => {
                // In JSON Lines, a line that never closes is only noticed on the next.
                let is_one_line = !values.is_empty() || text[start..].starts_with("{\"");
                let cause = error.to_string();
                let cause = cause.split(" at line ").next().unwrap_or_default();
                if cause.contains("surrogate") || cause.contains("end of hex escape") {
                    let cause = r"has half of an emoji or of another character, as an escape like \ud83d that stands alone. The text was probably cut there. Delete that escape";
                    return Err(Problem::at(path, error.line(), cause));
                }
                return Err(Problem::at(
                    path,
                    if is_one_line { line } else { error.line() },
                    format!("not valid JSON: {cause}"),
                ));
            }
        }
    }
}

pub(super) fn yaml_values(path: &str, text: &str) -> Result<Vec<(usize, Value)>, Problem> {
    let Some(node) = yaml::parse_node(path, text)? else { return Ok(Vec::new()) };
    Ok(match node.items() {
        Some(items) => items.iter().map(|item| (item.line(), item.as_typed(text))).collect(),
        None => vec![(0, node.as_typed(text))],
    })
}
