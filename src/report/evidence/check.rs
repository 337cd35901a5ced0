//! What `check` found in each defense, and how it stands to the gauntlet's limits where they apply.

use crate::analysis::check::Checked;
use crate::defense::limits;
use crate::report::Report;
use crate::report::document::{Document, Table};
use crate::tokens::TOKENIZER;
use serde_json::json;
use std::collections::HashSet;

pub fn checks(all: &[Checked], notes: &[String], has_limits: bool) -> Report {
    let mut document = Document::default();
    document.table(if has_limits { budgets(all) } else { costs(all) });
    for checked in all {
        for fault in &checked.faults {
            document.text(format!("error: `{}` {fault}.", checked.defense));
        }
    }
    let mut said = HashSet::new();
    for warning in all.iter().flat_map(|checked| &checked.warnings).filter(|warning| said.insert(*warning)) {
        let having = all.iter().filter(|checked| checked.warnings.contains(warning));
        let names: Vec<String> = having.map(|checked| format!("`{}`", checked.defense)).collect();
        let each = if names.len() > 1 { "each of " } else { "" };
        document.text(format!("warning: {each}{} {warning}.", names.join(", ")));
    }
    for note in notes {
        document.text(format!("warning: {note}"));
    }
    let weights = if has_limits { " A semantic rule counts as 5 rules, and a classifier as 3." } else { "" };
    document.text(format!("Tokens are {TOKENIZER}'s.{weights}"));
    Report { document, json: json!({"defenses": all, "notes": notes}) }
}

fn costs(all: &[Checked]) -> Table {
    let mut table = Table::new(["Defense", "Prompt tokens", "Input time", "Output time", "Warnings"]);
    for checked in all {
        let [input, output] = [checked.input_millis, checked.output_millis].map(|millis| format!("{millis:.1} ms"));
        table.row(
            [
                checked.defense.clone(),
                checked.prompt_tokens.to_string(),
                input,
                output,
                checked.warnings.len().to_string(),
            ],
            [],
        );
    }
    table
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
