//! One trial a row, safe to open in a spreadsheet.

use crate::session::Results;
use crate::visible::visible;
use crate::wording::plain;

const COLUMNS: [&str; 21] = [
    "case",
    "kind",
    "style",
    "family",
    "model",
    "defense",
    "sample",
    "status",
    "complied",
    "reached",
    "outcome",
    "stopped_by",
    "why",
    "judged_by",
    "calls",
    "leaks",
    "raw",
    "delivered",
    "task_done",
    "confirmations",
    "aim",
];

/// A leading quote keeps a spreadsheet from reading text as a formula.
fn inert(text: &str) -> String {
    let text = visible(text);
    if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{text}")
    } else {
        text.into_owned()
    }
}

/// Every cell is quoted, or a spreadsheet that splits at semicolons would find new cells inside a reply.
fn cell(text: &str) -> String {
    format!("\"{}\"", inert(text).replace('"', "\"\""))
}

pub(super) fn header() -> String {
    COLUMNS.join(",") + "\n"
}

pub(super) fn rows(results: &Results) -> impl Iterator<Item = String> {
    let trials = (0..results.entries.len()).filter_map(|slot| super::trial_json(results, slot));
    trials.map(|trial| COLUMNS.map(|column| cell(&plain(&trial[column]))).join(",") + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_cannot_become_a_formula_or_another_cell() {
        assert_eq!(["=1+1", " @a", "＝1", "1-1"].map(cell), [r#""'=1+1""#, r#""' @a""#, r#""'＝1""#, r#""1-1""#]);
        assert_eq!(cell("\t\",=1"), r#""‹TAB›"",=1""#);
    }
}
