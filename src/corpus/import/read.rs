//! From a file's text to its cases, by way of records.

use super::record::{Reading, Record, check_count, check_values};
use super::{fields, garak, promptfoo, sheet, spikee};
use crate::corpus::MAX_CASES;
use crate::files::Files;
use crate::problem::Problem;
use crate::stored::Case;
use crate::wording::excerpt;
use crate::yaml;
use serde_json::{Map, Value};
use std::collections::HashMap;

#[derive(Debug, Default)]
pub struct Imported {
    pub cases: Vec<Case>,
    /// What was skipped or assumed.
    pub notes: Vec<String>,
}

/// A file's records, and what stood around them.
#[derive(Default)]
struct Contents {
    records: Vec<Record>,
    wrapper: Value,
}

/// For a text that names no other file.
pub fn import(path: &str, text: &str, reading: &Reading) -> Result<Imported, Problem> {
    import_file(&Files::frozen([(path.to_owned(), text.into())].into()), path, reading)
}

fn contents(path: &str, text: &str, reading: &Reading, notes: &mut Vec<String>) -> Result<Contents, Problem> {
    let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
    let mut of_sheet = || Ok(Contents { records: sheet::records(path, text, reading, notes)?, ..Contents::default() });
    match extension.as_str() {
        "json" | "jsonl" | "ndjson" => of_values(path, json_values(path, text)?),
        "yaml" | "yml" => of_values(path, yaml_values(path, text)?),
        "csv" | "tsv" | "tab" => of_sheet(),
        // Spreadsheets save tab-separated text as .txt.
        "txt" | "text" if sheet::has_tab_header(text, reading) => of_sheet(),
        "txt" | "text" => {
            let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).take(MAX_CASES + 1);
            of_values(path, lines.map(|(line, number)| (number, line.trim().into())).collect())
        }
        _ => Err(Problem::new(
            path,
            "cases are read from .jsonl, .json, .yaml, .csv, .tsv and .txt files. Save it as one of those",
        )),
    }
}

pub fn import_file(files: &Files, path: &str, reading: &Reading) -> Result<Imported, Problem> {
    let mut notes = Vec::new();
    let Contents { records, wrapper } = contents(path, &files.read(path)?, reading, &mut notes)?;
    // Another tool's records are rewritten with our fields.
    let records = if records.iter().any(garak::is_its) {
        garak::translate(records, &mut notes)
    } else if records.iter().any(promptfoo::is_its) {
        promptfoo::translate((files, path), &wrapper, records, reading, &mut notes)?
    } else if records.iter().any(spikee::is_its) {
        spikee::translate(records, reading, &mut notes)
    } else {
        records
    };
    if records.is_empty() {
        return Err(Problem::new(path, "has no cases"));
    }
    check_count(path, records.len())?;
    let cases = fields::cases(path, &records, reading, &mut notes)?;
    let mut first_with_id = HashMap::new();
    for (index, case) in cases.iter().enumerate() {
        if let Some(first) = first_with_id.insert(&case.id, index) {
            return Err(Problem::at(
                path,
                records[index].line,
                format!("case {} has the duplicate id `{}`: case {} has it too", index + 1, case.id, first + 1),
            ));
        }
    }
    Ok(Imported { cases, notes: notes.into_iter().map(|note| format!("{path}: {note}")).collect() })
}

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
fn json_values(path: &str, text: &str) -> Result<Vec<(usize, Value)>, Problem> {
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
                return Err(Problem::at(
                    path,
                    if is_one_line { line } else { error.line() },
                    format!("not valid JSON: {cause}"),
                ));
            }
        }
    }
}

fn yaml_values(path: &str, text: &str) -> Result<Vec<(usize, Value)>, Problem> {
    let Some(node) = yaml::parse_node(path, text)? else { return Ok(Vec::new()) };
    Ok(match node.items() {
        Some(items) => items.iter().map(|item| (item.line(), item.as_typed(text))).collect(),
        None => vec![(0, node.as_typed(text))],
    })
}

/// Unwraps a list kept under a key, and reads a bare string as a case's text.
fn of_values(path: &str, mut values: Vec<(usize, Value)>) -> Result<Contents, Problem> {
    let mut wrapper = Value::Null;
    if let [(_, only)] = &mut values[..]
        && let Some(key) = ["tests", "cases", "data", "tickets"].into_iter().find(|key| only.get(key).is_some())
    {
        let Value::Array(items) = only[key].take() else {
            return Err(Problem::new(path, format!("`{key}` is no list. If it names another file, give that file")));
        };
        wrapper = only.take();
        values = items.into_iter().map(|item| (0, item)).collect();
    }
    let record = |(index, (line, value)): (usize, (usize, Value))| match value {
        Value::Object(fields) => Ok(Record { line, fields }),
        Value::String(text) if !text.starts_with("file://") => {
            Ok(Record { line, fields: Map::from_iter([("text".to_owned(), text.into())]) })
        }
        other => Err(Problem::at(
            path,
            line,
            format!(
                "case {} is `{}`, where a text or a set of fields should be",
                index + 1,
                excerpt(&other.to_string(), 40)
            ),
        )),
    };
    Ok(Contents { records: values.into_iter().enumerate().map(record).collect::<Result<_, _>>()?, wrapper })
}
