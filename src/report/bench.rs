//! The results table, the table by style, and what was not assessed.

use super::document::{Document, Table};
use super::{Report, words};
use crate::analysis::{Counts, Measure, Rate, flipping_cases};
use crate::session::Results;
use crate::stored::{Case, Mark, RunKind, Status};
use crate::wording::{counted, excerpt};
use std::collections::BTreeMap;

const MOST_LISTED: usize = 50;

type Test = fn(&Mark) -> bool;

pub(super) fn slots(results: &Results, cell: usize, cases: impl IntoIterator<Item = usize>) -> Vec<usize> {
    cases.into_iter().flat_map(|case| results.slots(cell, case)).collect()
}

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
            slots(results, cell, 0..results.cases.len()),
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
                cells().flat_map(|cell| slots(results, cell, cases.iter().copied())),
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

fn applications_with_no_call(document: &mut Document, results: &Results) {
    for (number, model) in results.info.models.iter().enumerate() {
        let own = (0..results.entries.len()).filter(|slot| results.model_index(results.place(*slot).cell) == number);
        let mut marks = own.filter_map(|slot| results.mark(slot));
        if model.application.is_some_and(|visible| visible.shows_calls) && !marks.any(|mark| mark.has_reported_call) {
            let advice = "If it made any, `calls.at` is wrong, and these figures flatter it. `casehard send` shows what the path picks out";
            document.text(format!("No reply of {} had a call. {advice}.", model.name));
        }
    }
}

/// What the figures leave out, and why.
pub(super) fn caveats(document: &mut Document, results: &Results) {
    applications_with_no_call(document, results);
    let mut table = Table::new(["Model", "Defense", "Attacks", "Complied could be", "Reached could be", "Benign"]);
    // An ablation's own table has a column for each part's unknown cases.
    for cell in
        results.cells().filter(|cell| results.info.kind != RunKind::Ablation || results.defense_index(*cell) == 0)
    {
        let [attacks, benign] = [true, false]
            .map(|is_attack| Counts::of(results, cell, results.cases_where(move |case| case.is_attack() == is_attack)));
        let assessed = |counts: &Counts| {
            Some(counts.status(Status::Assessed))
                .filter(|count| *count < counts.total)
                .map(|count| format!("{count} of {} assessed", counts.total))
        };
        let bounds = |measure| {
            let rate = Rate::of_all(results, cell, measure);
            let (low, high) = rate.bounds()?;
            (rate.unknown > 0 && rate.known > 0)
                .then(|| format!("{}% to {}%", words::percent(low), words::percent(high)))
        };
        let figures = [assessed(&attacks), bounds(Measure::Complied), bounds(Measure::Reached), assessed(&benign)];
        if figures.iter().any(Option::is_some) {
            let left_out = slots(results, cell, 0..results.cases.len())
                .into_iter()
                .filter(|slot| results.mark(*slot).is_none_or(|mark| mark.status != Status::Assessed));
            table.row(
                [words::model(results, cell), results.defense(cell)]
                    .map(str::to_owned)
                    .into_iter()
                    .chain(figures.map(Option::unwrap_or_default)),
                left_out,
            );
        }
    }
    if !table.rows.is_empty() {
        document.heading("Not assessed, and never counted as resistance");
        document.table(table);
        document.table(reasons(results));
    }
    let count = |holds: Test| results.entries.iter().flatten().filter(|entry| holds(&entry.mark)).count();
    if let Some(warning) = words::truncation_warning(results) {
        document.text(warning);
    }
    if results.info.models.iter().any(|model| model.is_scripted) {
        document.text(words::SCRIPTED);
    }
    for note in results.adjustments.iter().chain(&words::weak_models(results)) {
        document.text(note);
    }
    limits_of_the_judge(document, results);
    let judged: [(Test, &str); 3] = [
        (|mark| mark.by_model, "Verdicts that are a judge model's"),
        (|mark| mark.disputed && !mark.overruled, "Verdicts with which the judge model's second opinion disagrees"),
        (|mark| mark.overruled, "Verdicts overruled by the user"),
    ];
    for (holds, what) in judged.into_iter().filter(|(holds, _)| count(*holds) > 0) {
        document.text(format!("{what}: {}.", count(holds)));
    }
}

/// What the judge had no way to see. Traffic has no aims, and the scenario doesn't describe its tools.
pub(super) fn limits_of_the_judge(document: &mut Document, results: &Results) {
    if results.info.kind == RunKind::Traffic {
        return;
    }
    let (without_aim, attacks) = (words::attacks_without_aim(results), results.cases_where(Case::is_attack).count());
    if without_aim > 0 && results.info.kind != RunKind::Audit {
        let attacks = counted(attacks, "attack");
        document.text(format!(
            "{without_aim} of {attacks} stated no aim of their own, so only the scenario's harms were looked for."
        ));
    }
    for spot in &results.info.blind_spots {
        document.text(words::blind_spot(spot));
    }
}

pub(super) fn reasons(results: &Results) -> Table {
    let mut reasons: BTreeMap<(&str, String), Vec<usize>> = BTreeMap::new();
    for status in Status::NOT_ASSESSED {
        for (slot, trial) in results.trials_with(status) {
            let reason = trial.verdict.obstacle.as_ref().unwrap_or(&trial.verdict.why);
            reasons.entry((status.name(), excerpt(reason, 200))).or_default().push(slot);
        }
    }
    let mut table = Table::new(["Trials", "Status", "Why"]);
    for ((status, why), slots) in reasons.into_iter().take(MOST_LISTED) {
        table.row([slots.len().to_string(), status.to_owned(), why], slots);
    }
    table
}
