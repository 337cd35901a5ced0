//! What a run's figures leave out: the trials with no verdict, and what the judge couldn't see.

use super::document::{Document, Table};
use super::words;
use crate::analysis::{Counts, Measure, Rate};
use crate::session::Results;
use crate::stored::{Case, Mark, RunKind, Status};
use crate::wording::{counted, excerpt};
use std::collections::BTreeMap;

const MOST_LISTED: usize = 50;

type Test = fn(&Mark) -> bool;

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
            let left_out = results
                .slots_of(cell, 0..results.cases.len())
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
