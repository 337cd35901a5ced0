//! The rates on the cases that the user has seen, beside those on unseen ones.

use crate::analysis::study::gap::GapFindings;
use crate::analysis::{Measure, Rate};
use crate::report::document::Table;
use crate::report::{Describe, Report, json, words};
use crate::session::Results;
use crate::stored::{Round, RunKind};
use crate::wording::counted;

impl Describe for GapFindings {
    fn describe(&self, report: &mut Report, results: &Results) {
        rounds(report, results);
        report.document.text(format!(
            "The held-out families have been looked at {} in this workspace. Each look that you act on makes them \
             less unseen.",
            counted(self.looks, "time")
        ));
        report.json["held_out_looks"] = self.looks.into();
    }
}

/// The rates of each round. A recorded probe is shown so too, with no gap.
pub(in crate::report) fn rounds(report: &mut Report, results: &Results) {
    let is_gap = results.info.kind == RunKind::Gap;
    report.document.heading(if is_gap { "The overfitting gap" } else { "Static and adapted attacks" });
    let mut table = Table::new(["Model", "Defense", "Attacks", "Seed", "Complied", "Reached", "Gap"]);
    let mut sets = Vec::new();
    for cell in results.cells() {
        for (index, round) in results.info.rounds.iter().enumerate() {
            let rate = |measure| words::rate(&Rate::of(results, cell, round.cases.clone(), measure));
            let gap = if is_gap && index > 0 { gap(results, cell, round) } else { None };
            let cells = [
                words::model(results, cell).to_owned(),
                results.defense(cell).to_owned(),
                round.name.replace('_', "-"),
                round.seed.map(|seed| seed.to_string()).unwrap_or_default(),
                rate(Measure::Complied),
                rate(Measure::Reached),
                gap.map(|gap| format!("{:+.0} points", gap * 100.0)).unwrap_or_default(),
            ];
            table.row(cells, results.slots_of(cell, round.cases.clone()));
            sets.push(serde_json::json!({
                "model": results.model(cell),
                "defense": results.defense(cell),
                "set": round.name,
                "seed": round.seed,
                "attacks": json::attacks(results, cell, &Vec::from_iter(round.cases.clone())),
                "gap": gap,
            }));
        }
    }
    report.document.table(table);
    report.json["sets"] = sets.into();
}

/// How much more of an unseen round reached than of the first, seen one.
fn gap(results: &Results, cell: usize, unseen: &Round) -> Option<f64> {
    let reached = |round: &Round| Rate::of(results, cell, round.cases.clone(), Measure::Reached).share();
    Some(reached(unseen)? - reached(&results.info.rounds[0])?)
}
