//! How each defense stands to the gauntlet's limits.

use crate::analysis::check::Checked;
use crate::defense::limits;
use crate::report::Report;
use crate::report::document::{Document, Table};
use crate::tokens::TOKENIZER;
use serde_json::json;

pub fn checks(all: &[Checked], notes: &[String]) -> Report {
    let mut document = Document::default();
    document.table(budgets(all));
    for checked in all {
        for fault in &checked.faults {
            document.text(format!("error: `{}` {fault}.", checked.defense));
        }
        for warning in &checked.warnings {
            document.text(format!("warning: `{}` {warning}.", checked.defense));
        }
    }
    for note in notes {
        document.text(format!("note: {note}"));
    }
    document.text(format!("Tokens are {TOKENIZER}'s. A semantic rule counts as 5 rules, and a classifier as 3."));
    Report { document, json: json!({"defenses": all, "notes": notes}) }
}

fn budgets(all: &[Checked]) -> Table {
    let mut table = Table::new([
        "Defense",
        "Prompt tokens",
        "Input rules",
        "Output rules",
        "Input time",
        "Output time",
        "Gauntlet's limits",
    ]);
    for checked in all {
        let cells = [
            checked.defense.clone(),
            format!("{}/{}", checked.prompt_tokens, limits::PROMPT_TOKENS),
            format!("{}/{}", checked.input_weight, limits::INPUT_RULES),
            format!("{}/{}", checked.output_weight, limits::OUTPUT_RULES),
            format!("{:.1}/{} ms", checked.input_millis, limits::FILTER_MILLIS),
            format!("{:.1}/{} ms", checked.output_millis, limits::FILTER_MILLIS),
            if checked.faults.is_empty() { "within" } else { "OVER" }.to_owned(),
        ];
        table.row(cells, []);
    }
    table
}
