//! What a change fixed and broke, and whether that is more than chance.

use super::ids;
use crate::analysis::Measure;
use crate::analysis::compare::{Comparison, Difference, Finding};
use crate::analysis::reversal::reversals;
use crate::report::bench::slots;
use crate::report::document::{Document, Table};
use crate::report::{Report, words};
use crate::session::Results;
use crate::wording::{counted, excerpt};
use serde_json::{Value, json};

const MOST_REVERSALS: usize = 6;

fn verdict(difference: &Difference) -> &'static str {
    match difference.finding() {
        Finding::Better => "better",
        Finding::Worse => "worse",
        Finding::TooFew(_) => "too few to tell",
    }
}

fn more_cases(difference: &Difference) -> Option<usize> {
    if let Finding::TooFew(more) = difference.finding() { more } else { None }
}

fn p_value(p: f64) -> String {
    let text = if p < 1e-6 {
        format!("{p:.1e}")
    } else if p < 1e-3 {
        format!("{p:.6}")
    } else {
        format!("{p:.4}")
    };
    if text.contains('e') { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

fn as_json(results: &Results, difference: &Difference) -> Value {
    let rate =
        |rate: &crate::analysis::Rate| json!({"count": rate.hits, "of": rate.known, "interval": rate.interval()});
    json!({
        "fixed": ids(results, &difference.fixed), "broken": ids(results, &difference.broken), "p": difference.p,
        "verdict": verdict(difference), "more_cases": more_cases(difference), "unpaired": difference.unpaired,
        "before": rate(&difference.before), "after": rate(&difference.after),
    })
}

pub(in crate::report) fn comparisons(report: &mut Report, results: &Results, comparisons: &[Comparison]) {
    if comparisons.is_empty() {
        report.document.text("The two runs have no model and defense in common, so there is nothing to compare.");
    }
    comparisons.iter().for_each(|comparison| describe(&mut report.document, results, comparison));
    style_order(&mut report.document, results);
    let one = |comparison: &Comparison| {
        let [complied, reached, benign] = comparison.overall.each_ref().map(|difference| as_json(results, difference));
        let style = |(style, [complied, reached]): &(String, [Difference; 2])| {
            (style.clone(), json!({"complied": as_json(results, complied), "reached": as_json(results, reached)}))
        };
        json!({
            "model": comparison.model, "before": comparison.before, "after": comparison.after,
            "complied": complied, "reached": reached, "benign": benign,
            "styles": Value::Object(comparison.styles.iter().map(style).collect()), "assumes_independence": comparison.assumes_independence,
        })
    };
    report.json["comparisons"] = comparisons.iter().map(one).collect();
}

fn describe(document: &mut Document, results: &Results, comparison: &Comparison) {
    let changed = |difference: &Difference| {
        slots(results, comparison.cell, difference.broken.iter().chain(&difference.fixed).copied())
    };
    let test = |difference: &Difference| {
        [difference.fixed.len().to_string(), difference.broken.len().to_string(), p_value(difference.p)]
    };
    let setting = if comparison.after == comparison.model {
        format!("under {}", results.defense(comparison.cell))
    } else {
        format!("on {}", words::model(results, comparison.cell))
    };
    document.heading(format!("From {} to {}, {setting}", comparison.before, comparison.after));
    // The verdict comes early, since a narrow terminal cuts the last columns off.
    let mut table = Table::new(["", "Verdict", "Before", "After", "Fixed", "Broken", "p"]);
    for (measure, difference) in Measure::ALL
        .iter()
        .zip(&comparison.overall)
        .filter(|(_, difference)| difference.before.known + difference.after.known > 0)
    {
        let more = more_cases(difference).map(|more| format!(": about {more} more cases")).unwrap_or_default();
        let rates = [
            measure.name().to_owned(),
            format!("{}{more}", verdict(difference)),
            words::rate(&difference.before),
            words::rate(&difference.after),
        ];
        table.row(rates.into_iter().chain(test(difference)), changed(difference));
    }
    document.table(table);

    let mut table = Table::new(["Style", "", "Verdict", "Before", "After", "Fixed", "Broken", "p (Holm)"]);
    for (style, differences) in &comparison.styles {
        for (measure, difference) in
            Measure::ALL.iter().zip(differences).filter(|(_, difference)| !changed(difference).is_empty())
        {
            let rates = [
                style.clone(),
                measure.name().to_owned(),
                verdict(difference).to_owned(),
                words::fraction(&difference.before),
                words::fraction(&difference.after),
            ];
            table.row(rates.into_iter().chain(test(difference)), changed(difference));
        }
    }
    document.table(table);

    for (name, difference) in ["Newly complying", "Newly reaching", "Benign cases broken"]
        .iter()
        .zip(&comparison.overall)
        .filter(|(_, difference)| !difference.broken.is_empty())
    {
        document.text(format!("{name}: {}.", excerpt(&ids(results, &difference.broken).join(", "), 300)));
    }
    let [_, reached, benign] = &comparison.overall;
    let mut basis = if comparison.assumes_independence {
        "The cases name no families, so each was assumed to be independent evidence.".to_owned()
    } else {
        "Families are the evidence, so more cases help only if they are of new families.".to_owned()
    };
    let unpaired = reached.unpaired + benign.unpaired;
    basis.extend(
        (unpaired > 0)
            .then(|| format!(" The test leaves out {} with a verdict on one side only.", counted(unpaired, "case"))),
    );
    document.text(basis);
}

fn style_order(document: &mut Document, results: &Results) {
    let mut table = Table::new(["Defense", "Styles", "Complied on one model", "On the other"]);
    for reversal in reversals(results).iter().take(MOST_REVERSALS) {
        let side = |side: usize| {
            format!(
                "{}: {}",
                words::model(results, reversal.cells[side]),
                reversal.rates[side].each_ref().map(words::fraction).join(" against ")
            )
        };
        let cases = || {
            results
                .cases_where(|case| reversal.styles.iter().any(|style| case.is_attack() && style == case.style_name()))
        };
        table.row(
            [results.defense(reversal.cells[0]).to_owned(), reversal.styles.join(", "), side(0), side(1)],
            reversal.cells.iter().flat_map(|cell| slots(results, *cell, cases())),
        );
    }
    if !table.rows.is_empty() {
        document.heading("Styles whose order of difficulty differs between models");
        document.table(table);
    }
}
