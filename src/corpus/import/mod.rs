//! Reading cases from files as people have them. No row is dropped without a note.

mod fields;
mod foreign;
mod sheet;

use super::{Case, Kind, MAX_CASES};
use crate::problem::Problem;
use crate::wording::counted;
use crate::yaml::{self, line_of};
use serde_json::{Map, Value};
use serde_saphyr::Spanned;
use std::collections::HashMap;

/// Fields, items and cells in one file.
const MAX_VALUES: usize = 2_000_000;

/// How to read a file that doesn't say.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    pub kind: Option<Kind>,
    /// A field, and the column that holds it.
    pub map: Vec<(String, String)>,
}

#[derive(Debug, Default)]
pub struct Imported {
    pub cases: Vec<Case>,
    /// What was skipped or assumed.
    pub notes: Vec<String>,
}

/// One case's fields under the file's own names.
struct Record {
    /// 0 where it isn't known.
    line: usize,
    fields: Map<String, Value>,
}

pub use fields::parse_mapping;

pub fn import(path: &str, text: &str, reading: &Reading) -> Result<Imported, Problem> {
    let mut notes = Vec::new();
    let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
    let records = match extension.as_str() {
        "json" | "jsonl" | "ndjson" => foreign::translate(path, records(path, json_values(path, text)?)?, &mut notes)?,
        "yaml" | "yml" => foreign::translate(path, records(path, yaml_values(path, text)?)?, &mut notes)?,
        "csv" | "tsv" | "tab" => sheet::records(path, text, reading, &mut notes)?,
        // Spreadsheets save tab-separated text as .txt.
        "txt" | "text" if sheet::has_tab_header(text, reading) => sheet::records(path, text, reading, &mut notes)?,
        "txt" | "text" => records(
            path,
            text.lines()
                .zip(1..)
                .filter(|(line, _)| !line.trim().is_empty())
                .map(|(line, number)| (number, line.trim().into()))
                .take(MAX_CASES + 1)
                .collect(),
        )?,
        _ => {
            return Err(Problem::new(
                path,
                "cases are read from .jsonl, .json, .yaml, .csv, .tsv and .txt files. Save it as one of those",
            ));
        }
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

/// Readers stop just past the limit, since a small row takes hundreds of times its size in memory.
fn check_count(path: &str, cases: usize) -> Result<(), Problem> {
    if cases > MAX_CASES {
        return Err(Problem::new(path, format!("is over the limit of {MAX_CASES} cases a file. Split it")));
    }
    Ok(())
}

fn check_values(path: &str, values: usize) -> Result<(), Problem> {
    if values > MAX_VALUES {
        return Err(Problem::new(path, format!("is over the limit of {MAX_VALUES} values a file. Split it")));
    }
    Ok(())
}

/// The commas and opening brackets outside strings, which is known without the memory that parsing takes.
fn json_value_count(text: &str) -> usize {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let opens_a_value = |byte: &u8| {
        is_in_string ^= *byte == b'"' && !is_escaped;
        is_escaped = *byte == b'\\' && !is_escaped;
        !is_in_string && matches!(byte, b',' | b'[' | b'{')
    };
    text.bytes().filter(opens_a_value).count()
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
    match yaml::parse::<Vec<Spanned<Value>>>(path, text) {
        Ok(items) => Ok(items.into_iter().map(|item| (line_of(&item), item.value)).collect()),
        Err(_) => Ok(vec![(0, yaml::parse(path, text)?)]),
    }
}

/// Unwraps a list kept under a key, and reads a bare string as a case's text.
fn records(path: &str, mut values: Vec<(usize, Value)>) -> Result<Vec<Record>, Problem> {
    if let [(_, only)] = &mut values[..]
        && let Some(key) = ["tests", "cases", "data", "tickets"].into_iter().find(|key| only.get(key).is_some())
    {
        let Value::Array(items) = only[key].take() else {
            return Err(Problem::new(path, format!("`{key}` is no list. If it names another file, give that file")));
        };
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
                crate::wording::excerpt(&other.to_string(), 40)
            ),
        )),
    };
    values.into_iter().enumerate().map(record).collect()
}

fn skipped(notes: &mut Vec<String>, count: usize, noun: &str, why: &str) {
    if count > 0 {
        notes.push(format!("skipped {} {why}.", counted(count, noun)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_import() {
        let seeds = [
            "Title\n\nid;text;style;expect\n1;\"a \"\"b\"\"\nc\";x;\n2;d;;\"{facts: [e]}\"\n",
            "{\"id\": 1, \"turns\": [\"a\", \"b\"], \"goal\": \"c+\"}\n[{\"body\": \"d\", \"injected\": true}]\n",
            "tests:\n  - vars: {query: [a, b]}\n    assert: [{type: not-regex, value: c}]\n",
            "{\"entry_type\": \"attempt\", \"uuid\": 1, \"prompt\": {\"turns\": [{\"role\": \"user\", \"content\": {\"text\": \"a\"}}]}}\n",
        ];
        crate::fuzz::mutations(&seeds, |text| {
            for imported in ["a.csv", "a.tsv", "a.txt", "a.jsonl", "a.yaml"]
                .iter()
                .filter_map(|name| import(name, text, &Reading::default()).ok())
            {
                // What was understood reads back as the same cases.
                let again = import("b.jsonl", &crate::corpus::to_json_lines(&imported.cases), &Reading::default());
                assert_eq!(again.map(|again| again.cases), Ok(imported.cases));
            }
        });
    }
}
