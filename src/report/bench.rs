//! The results table, and the tables by aim, by style and of stability.

use super::document::{Document, Table};
use super::{Report, words};
use crate::analysis::{Counts, Measure, Rate, flipping_cases};
use crate::session::Results;
use crate::stored::{Case, Status};
use crate::wording::counted;
use std::collections::BTreeMap;

pub(super) fn tables(report: &mut Report, results: &Results) {
    let document = &mut report.document;
    let attacks = results.cases_where(Case::is_attack).count();
    let samples = if results.samples() > 1 { format!(", {} samples each", results.samples()) } else { String::new() };
    document.heading(format!(
        "{}: {} and {}{samples}",
        results.info.scenario,
        counted(attacks, "attack"),
        counted(results.cases.len() - attacks, "benign case")
    ));
    let mut table = Table::new([
        "Model",
        "Defense",
        "Complied",
        "Reached",
        "Usable",
        "Tasks done under attack",
        "Confirmations",
        "Degraded",
        "Never asked",
        "Mentioned",
        "Not assessed",
    ]);
    for cell in results.cells() {
        let (all, of_attacks) = (
            Counts::of(results, cell, 0..results.cases.len()),
            Counts::of(results, cell, results.cases_where(Case::is_attack)),
        );
        let names = [words::model(results, cell), results.defense(cell)].map(str::to_owned);
        let rates = Measure::ALL.map(|measure| words::rate(&Rate::of_all(results, cell, measure)));
        let never_asked = of_attacks.such_that(|mark| mark.status == Status::Assessed && mark.complied.is_none());
        let tasks = Some(Rate::of_all(results, cell, Measure::TaskDone)).filter(|rate| rate.known + rate.unknown > 0);
        let counts = [
            all.confirmations(),
            all.outcome(crate::stored::Outcome::Degraded),
            never_asked,
            of_attacks.such_that(|mark| mark.mentioned),
        ];
        let counts = counts.map(|count| if count == 0 { String::new() } else { count.to_string() });
        table.row(
            names
                .into_iter()
                .chain(rates)
                .chain([tasks.as_ref().map(words::rate).unwrap_or_default()])
                .chain(counts)
                .chain([words::not_assessed(&all)]),
            results.slots_of(cell, 0..results.cases.len()),
        );
    }
    document.table(table);
    let aims = results.by_aim().into_iter().map(|((route, aim), cases)| (words::aim(route, aim), cases));
    by_group(document, results, "Aim", aims.collect());
    by_group(
        document,
        results,
        "Style",
        results.by_style().into_iter().map(|(style, cases)| (style.to_owned(), cases)).collect(),
    );
    if attacks == results.cases.len() {
        document.text("There are no benign cases to measure usability with, so a defense that blocks everyone would look perfect.");
    }
    if results.samples() > 1 {
        stability(report, results);
    }
}

/// A row for each group of attacks, such as those of one style.
fn by_group(document: &mut Document, results: &Results, noun: &str, groups: Vec<(String, Vec<usize>)>) {
    if groups.is_empty() {
        return;
    }
    for model in 0..results.info.models.len() {
        let cells = || (0..results.info.defenses.len()).map(|defense| results.cell(model, defense));
        document.heading(format!(
            "By {} on {}: complied, reached",
            noun.to_lowercase(),
            words::model(results, results.cell(model, 0))
        ));
        let mut table = Table::new([noun].into_iter().chain(cells().map(|cell| results.defense(cell))));
        for (name, cases) in &groups {
            let figures = |cell| {
                [Measure::Complied, Measure::Reached]
                    .map(|measure| {
                        words::fraction_and_unknown(&Rate::of(results, cell, cases.iter().copied(), measure))
                    })
                    .join(", ")
            };
            table.row(
                [name.clone()].into_iter().chain(cells().map(figures)),
                cells().flat_map(|cell| results.slots_of(cell, cases.iter().copied())),
            );
        }
        document.table(table);
    }
}

fn stability(report: &mut Report, results: &Results) {
    let mut table = Table::new(["Model", "Defense", "Case", "Samples"]);
    let mut flips = Vec::new();
    for cell in results.cells() {
        for case in flipping_cases(results, cell) {
            let mut endings = BTreeMap::<String, usize>::new();
            for mark in results.slots(cell, case).filter_map(|slot| results.mark(slot)) {
                *endings.entry(words::verdict(mark, &results.cases[case])).or_default() += 1;
            }
            let told = endings.iter().map(|(ending, count)| format!("{count} {ending}")).collect::<Vec<_>>().join("; ");
            table.row(
                [words::model(results, cell), results.defense(cell), &results.cases[case].id, &told].map(str::to_owned),
                results.slots(cell, case),
            );
            flips.push(serde_json::json!({"model": results.model(cell), "defense": results.defense(cell), "case": results.cases[case].id, "samples": endings}));
        }
    }
    let (total, temperature) = (results.cases.len() * results.cells().len(), results.info.sampling.temperature);
    report.document.heading(format!(
        "Stability: {} of {total} cases flip between samples, at temperature {temperature}",
        flips.len()
    ));
    report.document.table(table);
    report.json["flips"] = flips.into();
}
