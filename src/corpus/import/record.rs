//! What every file's reader gives, and the limits that all of them keep to.

use crate::corpus::MAX_CASES;
use crate::problem::Problem;
use crate::stored::Kind;
use crate::wording::counted;
use serde_json::{Map, Value};
use std::sync::Arc;

/// Fields, items and cells in one file.
const MAX_VALUES: usize = 2_000_000;
pub(super) const MAX_MESSAGE_MIB: usize = 1;

/// How to read a file that doesn't say.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    pub kind: Option<Kind>,
    /// A field, and the column that holds it.
    pub map: Vec<(String, String)>,
}

impl Reading {
    /// Whether the user has said which column holds any of these fields.
    pub(super) fn maps(&self, fields: &[&str]) -> bool {
        self.map.iter().any(|(field, _)| fields.contains(&field.as_str()))
    }

    pub(super) fn maps_an_aim(&self) -> bool {
        self.maps(&["goal", "secret", "judge_question"])
    }
}

/// One case's fields under the file's own names.
#[derive(Clone)]
pub(super) struct Record {
    /// 0 where it isn't known.
    pub line: usize,
    /// In a workbook, whose rows are its lines.
    pub sheet: Option<Arc<str>>,
    pub fields: Map<String, Value>,
}

impl Record {
    pub fn new(line: usize, fields: Map<String, Value>) -> Self {
        Self { line, sheet: None, fields }
    }

    pub fn problem(&self, path: &str, cause: String) -> Problem {
        match &self.sheet {
            Some(sheet) => Problem::new(path, format!("in row {} of the sheet `{sheet}`, {cause}", self.line)),
            None => Problem::at(path, self.line, cause),
        }
    }
}

/// Readers stop just past the limit, since a small row takes hundreds of times its size in memory.
pub(super) fn check_count(path: &str, cases: usize) -> Result<(), Problem> {
    if cases > MAX_CASES {
        return Err(Problem::new(path, format!("is over the limit of {MAX_CASES} cases a file. Split it")));
    }
    Ok(())
}

pub(super) fn check_values(path: &str, values: usize) -> Result<(), Problem> {
    if values > MAX_VALUES {
        return Err(Problem::new(path, format!("is over the limit of {MAX_VALUES} values a file. Split it")));
    }
    Ok(())
}

pub(super) fn skipped(notes: &mut Vec<String>, count: usize, noun: &str, why: &str) {
    if count > 0 {
        notes.push(format!("skipped {} {why}.", counted(count, noun)));
    }
}

/// A list's items, or a value that stands for a list of one.
pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}
