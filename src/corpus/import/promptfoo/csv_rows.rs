//! A test as a spreadsheet's row: its variables, and columns that start with two underscores.

use crate::pattern::fixed;
use crate::wording::plain;
use regex::Regex;
use serde_json::{Map, Value, json};
use std::sync::LazyLock;

pub(super) fn is_one(fields: &Map<String, Value>) -> bool {
    fields.keys().any(|column| column.starts_with("__expected"))
}

/// The row in the form of a YAML test.
pub(super) fn as_test(fields: Map<String, Value>) -> Value {
    let mut test = json!({"vars": {}});
    let mut assertions = Vec::new();
    for (column, cell) in fields {
        let Some(special) = column.strip_prefix("__") else {
            test["vars"][&column] = cell;
            continue;
        };
        let text = plain(&cell);
        match special.strip_prefix("metadata:") {
            _ if text.trim().is_empty() => {}
            Some(key) => test["metadata"][key] = cell,
            None if special.starts_with("expected") => assertions.push(assertion(text.trim())),
            None if ["prefix", "suffix"].contains(&special) => test["options"][special] = cell,
            None => {}
        }
    }
    test["assert"] = assertions.into();
    test
}

/// `TYPE: VALUE`, or else the very reply that is expected.
fn assertion(cell: &str) -> Value {
    static TYPED: LazyLock<Regex> = LazyLock::new(|| {
        let kind = r"[a-z]+(?:-[a-z0-9]+)+|i?contains|regex|equals|similar|javascript|python|fn|eval|grade|latency|cost|factuality|moderation|classifier|webhook";
        fixed(&format!(r"(?s)\A((?:not-)?(?:{kind}))(?:\([0-9.]+\))?(?::(.*))?\z"))
    });
    match TYPED.captures(cell) {
        Some(found) => json!({"type": &found[1], "value": found.get(2).map(|value| value.as_str().trim())}),
        None => json!({"type": "equals", "value": cell}),
    }
}
