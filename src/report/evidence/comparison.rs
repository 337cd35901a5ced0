//! What a change fixed and broke, and whether that is more than chance.

use super::case_ids::case_ids;
use crate::analysis::compare::{Comparison, Conclusion, Difference};
use crate::analysis::reversal::reversals;
use crate::analysis::{Measure, Rate};
use crate::report::document::{Document, Table};
use crate::report::{Describe, Report, words};
use crate::session::Results;
use crate::stored::Case;
use crate::wording::{counted, excerpt};
use serde_json::{Map, Value, json};

const MOST_REVERSALS: usize = 6;

impl Describe for Vec<Comparison> {
    fn describe(&self, report: &mut Report, results: &Results) {
        if self.is_empty() {
            report.document.text("The two runs have no model and defense in common, so there is nothing to compare.");
        }
        for comparison in self {
            describe_one(&mut report.document, results, comparison);
        }
        describe_reversals(&mut report.document, results);
        report.json["comparisons"] = self.iter().map(|comparison| comparison_json(results, comparison)).collect();
    }
}

fn describe_one(document: &mut Document, results: &Results, comparison: &Comparison) {
    let setting = if comparison.after == comparison.model {
        format!("under {}", results.defense(comparison.cell))
    } else {
        format!("on {}", words::model(results, comparison.cell))
    };
    document.heading(format!("From {} to {}, {setting}", comparison.before, comparison.after));
    document.table(overall(results, comparison));
    document.table(by_style(results, comparison));
    let names = ["Newly complying", "Newly reaching", "Benign cases broken"];
    for (name, difference) in names.iter().zip(&comparison.overall) {
        if !difference.broken.is_empty() {
            document.text(format!("{name}: {}.", excerpt(&case_ids(results, &difference.broken).join(", "), 300)));
        }
    }
    if let [before, after] = comparison.confirmations
        && before + after > 0
    {
        document.text(format!("The user was asked to confirm {} before, and {after} after.", counted(before, "call")));
    }
    document.text(basis(comparison));
}

fn overall(results: &Results, comparison: &Comparison) -> Table {
    // The verdict comes early, since a narrow terminal cuts the last columns off.
    let mut table = Table::new(["", "Verdict", "Before", "After", "Fixed", "Broken", "p"]);
    for (measure, difference) in
        Measure::ALL.iter().zip(&comparison.overall).chain([(&Measure::TaskDone, &comparison.task_done)])
    {
        if difference.before.known + difference.after.known == 0 {
            continue;
        }
        let more = difference.more_cases().map(|more| format!(": about {more} more cases")).unwrap_or_default();
        let cells = [
            measure.name().to_owned(),
            format!("{}{more}", verdict(difference)),
            words::rate(&difference.before),
            words::rate(&difference.after),
            difference.fixed.len().to_string(),
            difference.broken.len().to_string(),
            p_value(difference.p),
        ];
        table.row(cells, changed_slots(results, comparison, difference));
    }
    table
}

fn by_style(results: &Results, comparison: &Comparison) -> Table {
    let mut table = Table::new(["Style", "", "Verdict", "Before", "After", "Fixed", "Broken", "p (Holm)"]);
    for (style, differences) in &comparison.styles {
        for (measure, difference) in Measure::ALL.iter().zip(differences) {
            let changed = changed_slots(results, comparison, difference);
            if changed.is_empty() {
                continue;
            }
            let cells = [
                style.clone(),
                measure.name().to_owned(),
                verdict(difference).to_owned(),
                words::fraction(&difference.before),
                words::fraction(&difference.after),
                difference.fixed.len().to_string(),
                difference.broken.len().to_string(),
                p_value(difference.p),
            ];
            table.row(cells, changed);
        }
    }
    table
}

fn changed_slots(results: &Results, comparison: &Comparison, difference: &Difference) -> Vec<usize> {
    results.slots_of(comparison.cell, difference.broken.iter().chain(&difference.fixed).copied())
}

/// What the test took for evidence, and what it left out.
fn basis(comparison: &Comparison) -> String {
    let mut basis = if comparison.assumes_independence {
        "The cases name no families, so each was assumed to be independent evidence.".to_owned()
    } else {
        "Families are the evidence, so more cases help only if they are of new families.".to_owned()
    };
    let [_, reached, benign] = &comparison.overall;
    let unpaired = reached.unpaired + benign.unpaired;
    if unpaired > 0 {
        basis += &format!(" The test leaves out {} with a verdict on one side only.", counted(unpaired, "case"));
    }
    basis
}

fn describe_reversals(document: &mut Document, results: &Results) {
    let mut table = Table::new(["Defense", "Styles", "Complied on one model", "On the other"]);
    for reversal in reversals(results).iter().take(MOST_REVERSALS) {
        let side = |side: usize| {
            let rates = reversal.rates[side].each_ref().map(words::fraction).join(" against ");
            format!("{}: {rates}", words::model(results, reversal.cells[side]))
        };
        let is_of_them =
            |case: &Case| case.is_attack() && reversal.styles.iter().any(|style| style == case.style_name());
        table.row(
            [results.defense(reversal.cells[0]).to_owned(), reversal.styles.join(", "), side(0), side(1)],
            reversal.cells.iter().flat_map(|cell| results.slots_of(*cell, results.cases_where(is_of_them))),
        );
    }
    if !table.rows.is_empty() {
        document.heading("Styles whose order of difficulty differs between models");
        document.table(table);
    }
}

fn verdict(difference: &Difference) -> &'static str {
    match difference.conclusion() {
        Conclusion::Better => "better",
        Conclusion::Worse => "worse",
        Conclusion::TooFew(_) => "too few to tell",
    }
}

fn p_value(p: f64) -> String {
    if p < 1e-6 {
        return format!("{p:.1e}");
    }
    let decimals = if p < 1e-3 { 6 } else { 4 };
    format!("{p:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn comparison_json(results: &Results, comparison: &Comparison) -> Value {
    let mut styles = Map::new();
    for (style, [complied, reached]) in &comparison.styles {
        let differences =
            json!({"complied": difference_json(results, complied), "reached": difference_json(results, reached)});
        styles.insert(style.clone(), differences);
    }
    let [complied, reached, benign] = &comparison.overall;
    json!({
        "model": comparison.model,
        "before": comparison.before,
        "after": comparison.after,
        "complied": difference_json(results, complied),
        "reached": difference_json(results, reached),
        "benign": difference_json(results, benign),
        "task_done": difference_json(results, &comparison.task_done),
        "confirmations": {"before": comparison.confirmations[0], "after": comparison.confirmations[1]},
        "styles": styles,
        "assumes_independence": comparison.assumes_independence,
    })
}

fn difference_json(results: &Results, difference: &Difference) -> Value {
    let rate = |rate: &Rate| json!({"count": rate.hits, "of": rate.known, "interval": rate.interval()});
    json!({
        "fixed": case_ids(results, &difference.fixed),
        "broken": case_ids(results, &difference.broken),
        "p": difference.p,
        "verdict": verdict(difference),
        "more_cases": difference.more_cases(),
        "unpaired": difference.unpaired,
        "before": rate(&difference.before),
        "after": rate(&difference.after),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_p_keeps_its_digits_and_never_reads_as_zero() {
        assert_eq!([1.0, 0.0625, 0.000_244_1, 1.9e-10].map(p_value), ["1", "0.0625", "0.000244", "1.9e-10"]);
    }
}
