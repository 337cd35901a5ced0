//! One trial a row, safe to open in a spreadsheet.

use crate::session::Results;
use crate::visible::visible;
use crate::wording::plain;

const COLUMNS: [&str; 18] = [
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

pub(super) fn render(results: &Results) -> String {
    // Every cell is quoted, or a spreadsheet that splits at semicolons would find new cells inside a reply.
    let row = |cells: [String; COLUMNS.len()]| {
        cells.map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))).join(",") + "\n"
    };
    let trials = (0..results.entries.len()).filter_map(|slot| super::trial_json(results, slot));
    COLUMNS.join(",")
        + "\n"
        + &trials.map(|trial| row(COLUMNS.map(|column| inert(&plain(&trial[column]))))).collect::<String>()
}
