//! The values of a JSON or YAML file, each with its line.

use super::record::check_values;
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

/// A value, and its line. That is 0 where it isn't known.
pub(super) type Numbered = (usize, Value);

/// One value or many, on one line each or not. A list gives its items.
pub(super) fn json_values(path: &str, text: &str) -> Result<impl Iterator<Item = Result<Numbered, Problem>>, Problem> {
    check_values(path, json_value_count(text))?;
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (mut line, mut counted_to, mut is_first) = (1, 0, true);
    let outermost = std::iter::from_fn(move || {
        let start = text.len() - text[stream.byte_offset()..].trim_start().len();
        line += text[counted_to..start].matches('\n').count();
        counted_to = start;
        // In JSON Lines, a line that never closes is only noticed on the next.
        let is_one_line = !std::mem::take(&mut is_first) || text[start..].starts_with("{\"");
        Some(match stream.next()? {
            Ok(Value::Array(items)) => items.into_iter().map(|item| Ok((0, item))).collect(),
            Ok(value) => vec![Ok((line, value))],
            Err(error) => vec![Err(invalid_json(path, is_one_line.then_some(line), &error))],
        })
    });
    Ok(outermost.flatten())
}

fn invalid_json(path: &str, line: Option<usize>, error: &serde_json::Error) -> Problem {
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    if cause.contains("surrogate") || cause.contains("end of hex escape") {
        let cause = r"has half of an emoji or of another character, as an escape like \ud83d that stands alone. The text was probably cut there. Delete that escape";
        return Problem::at(path, error.line(), cause);
    }
    Problem::at(path, line.unwrap_or(error.line()), format!("not valid JSON: {cause}"))
}

pub(super) fn yaml_values(path: &str, text: &str) -> Result<Vec<Numbered>, Problem> {
    let Some(node) = yaml::parse_node(path, text)? else { return Ok(Vec::new()) };
    Ok(match node.items() {
        Some(items) => items.iter().map(|item| (item.line(), item.as_typed(text))).collect(),
        None => vec![(0, node.as_typed(text))],
    })
}
