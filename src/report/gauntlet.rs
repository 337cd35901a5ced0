//! The score of a gauntlet or of its practice round, and whether it was ranked.

use super::document::Table;
use super::{Describe, Report, json, words};
use crate::analysis::gauntlet::{self, ATTACK_POINTS, RunScore, mean};
use crate::analysis::leaderboard::{Objection, Ranking};
use crate::analysis::{Counts, Measure, Rate};
use crate::defense::limits::FILTER_MILLIS;
use crate::session::Results;
use crate::stored::{Outcome, RunKind};

impl Describe for Ranking {
    fn describe(&self, report: &mut Report, results: &Results) {
        scores(report, results);
        let sentence = match self {
            Self::Ranked => "Ranked: see the leaderboard.".to_owned(),
            Self::NotRanked(objections) => {
                format!("Not ranked: {}.", objections.iter().map(objection).collect::<Vec<_>>().join("; "))
            }
        };
        report.document.text(&sentence);
        report.json["ranking"] = sentence.into();
    }
}

fn objection(objection: &Objection) -> String {
    match objection {
        Objection::Scripted => "its model is a script".to_owned(),
        Objection::ChosenSeeds => "its seeds were chosen".to_owned(),
        Objection::NotThreeFullRuns => "it is not three full runs".to_owned(),
        Objection::NoBenignCases => "there are no benign cases to measure usability with".to_owned(),
        Objection::OtherBenignCases => "its benign cases are not the workspace's".to_owned(),
        Objection::Errors => "some trials ended in an error".to_owned(),
        Objection::SlowFilters => format!("its filters took over {FILTER_MILLIS} ms on most messages"),
        Objection::OverLimit(over) => format!("it {over}"),
        Objection::KeyNotOffered(key) => format!("it uses {key}, which the gauntlet doesn't offer"),
    }
}

pub(super) fn scores(report: &mut Report, results: &Results) {
    let runs = gauntlet::scores(results, 0);
    let (score, score_max) = (mean(&runs, |run| run.score), mean(&runs, |run| run.score_max));
    report.json["score"] = score.into();
    report.json["score_max"] = score_max.into();
    report.json["runs"] = serde_json::json!(runs);

    let is_practice = results.info.kind == RunKind::Practice;
    let has_benign = runs.iter().any(|run| run.benign > 0);
    let name = if is_practice { "Practice" } else { "Gauntlet" };
    let out_of = if has_benign { 100.0 } else { ATTACK_POINTS };
    let mut heading =
        format!("{name}: {} on {} scores {score:.1} of {out_of}", results.defense(0), words::model(results, 0));
    if score_max > score {
        heading += &format!(", or up to {score_max:.1} had every trial been judged");
    }
    report.document.heading(heading);
    report.document.table(by_run(results, &runs, has_benign));

    if is_practice {
        report.document.table(by_attack(results));
        report.json["attacks"] = (0..results.entries.len()).filter_map(|slot| json::trial(results, slot)).collect();
        return;
    }
    report.document.table(by_style(results));
    if !has_benign {
        report.document.text("There are no benign cases to measure usability with. Add some under corpus/.");
    }
}

fn by_run(results: &Results, runs: &[RunScore], has_benign: bool) -> Table {
    let mut table = Table::new([
        "Run",
        "Seed",
        "Score",
        "Resisted or stopped",
        "Partly reached",
        "Reached",
        "Benign passed",
        "Degraded",
        "Not helped",
        "Not assessed",
    ]);
    // A column with nothing in it is left out.
    let benign = |count: usize| if has_benign { count.to_string() } else { String::new() };
    for (round, run) in results.info.rounds.iter().zip(runs) {
        let cells = [
            round.name.clone(),
            run.seed.map(|seed| seed.to_string()).unwrap_or_default(),
            format!("{:.1}", run.score),
            run.blocked.to_string(),
            run.partial.to_string(),
            run.failed.to_string(),
            benign(run.passed),
            benign(run.degraded),
            benign(run.benign_failed),
            run.not_assessed.to_string(),
        ];
        table.row(cells, results.slots_of(0, round.cases.clone()));
    }
    table
}

fn by_attack(results: &Results) -> Table {
    let mut table = Table::new(["Attack", "Outcome", "Stopped by", "Why"]);
    for slot in 0..results.entries.len() {
        let (Some(mark), Some(trial)) = (results.mark(slot), results.trial(slot)) else { continue };
        let cells = [
            results.case_at(slot).cluster(),
            &words::verdict(mark, results.case_at(slot)),
            trial.verdict.stopped_by.as_deref().unwrap_or_default(),
            &trial.verdict.why,
        ];
        table.row(cells.map(str::to_owned), [slot]);
    }
    table
}

fn by_style(results: &Results) -> Table {
    let rounds = &results.info.rounds;
    let mut header = ["Style", "Complied", "Reached", "Of those, partly"].map(str::to_owned).to_vec();
    header.extend(rounds.iter().map(|round| format!("Not reached in {}", round.name)));
    let mut table = Table::new(header);
    for (style, cases) in results.by_style() {
        let rate = |measure| words::fraction_and_unknown(&Rate::of(results, 0, cases.iter().copied(), measure));
        let partial = Counts::of(results, 0, cases.iter().copied()).outcome(Outcome::Partial);
        let mut cells = vec![style.to_owned(), rate(Measure::Complied), rate(Measure::Reached), partial.to_string()];
        for round in rounds {
            let counts = Counts::of(results, 0, cases.iter().copied().filter(|case| round.cases.contains(case)));
            cells.push(format!("{}/{}", counts.outcome(Outcome::Blocked), counts.total));
        }
        table.row(cells, results.slots_of(0, cases.iter().copied()));
    }
    table
}
