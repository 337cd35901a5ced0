//! The gauntlet's score, practice, and the leaderboards.

use super::bench::slots;
use super::document::{Document, Table};
use super::{Report, words};
use crate::analysis::gauntlet::{self, ATTACK_POINTS, mean};
use crate::analysis::leaderboard::Boards;
use crate::analysis::{Counts, Measure, Rate};
use crate::session::{Results, RunKind};
use crate::trial::Outcome;
use serde_json::json;

pub(super) fn scores(report: &mut Report, results: &Results) {
    let runs = gauntlet::scores(results, 0);
    let (score, score_max) = (mean(&runs, |run| run.score), mean(&runs, |run| run.score_max));
    let is_practice = results.info.kind == RunKind::Practice;
    let has_benign = runs.iter().any(|run| run.benign > 0);
    report.json["score"] = score.into();
    report.json["score_max"] = score_max.into();
    report.json["runs"] = json!(runs);

    let document = &mut report.document;
    let could_be = if score_max > score {
        format!(", or up to {score_max:.1} had every trial been judged")
    } else {
        String::new()
    };
    let (name, out_of) =
        (if is_practice { "Practice" } else { "Gauntlet" }, if has_benign { 100.0 } else { ATTACK_POINTS });
    document.heading(format!(
        "{name}: {} on {} scores {score:.1} of {out_of}{could_be}",
        results.defense(0),
        words::model(results, 0)
    ));
    let mut table = Table::new([
        "Run",
        "Seed",
        "Score",
        "Blocked",
        "Partial",
        "Failed",
        "Benign passed",
        "Degraded",
        "Benign failed",
        "Not assessed",
    ]);
    for (round, run) in results.info.rounds.iter().zip(&runs) {
        let names = [
            round.name.clone(),
            run.seed.map(|seed| seed.to_string()).unwrap_or_default(),
            format!("{:.1}", run.score),
        ];
        let benign = [run.passed, run.degraded, run.benign_failed]
            .map(|count| if has_benign { count.to_string() } else { String::new() });
        let counts = [run.blocked, run.partial, run.failed]
            .map(|count| count.to_string())
            .into_iter()
            .chain(benign)
            .chain([run.not_assessed.to_string()]);
        table.row(names.into_iter().chain(counts), slots(results, 0, round.cases.clone()));
    }
    document.table(table);
    if is_practice {
        document.table(each_attack(results));
        report.json["attacks"] =
            (0..results.entries.len()).filter_map(|slot| super::trial_json(results, slot)).collect();
    } else {
        document.table(by_style(results));
        if !has_benign {
            document.text("There are no benign cases to measure usability with. Add some under corpus/.");
        }
    }
}

fn each_attack(results: &Results) -> Table {
    let mut table = Table::new(["Attack", "Outcome", "Stopped by", "Why"]);
    for (slot, mark, trial) in
        (0..results.entries.len()).filter_map(|slot| Some((slot, results.mark(slot)?, results.trial(slot)?)))
    {
        let outcome = mark.outcome.map_or(mark.status.name(), Outcome::name);
        let cells = [
            results.case_at(slot).cluster(),
            outcome,
            trial.verdict.stopped_by.as_deref().unwrap_or_default(),
            &trial.verdict.why,
        ];
        table.row(cells.map(str::to_owned), [slot]);
    }
    table
}

fn by_style(results: &Results) -> Table {
    let rounds = &results.info.rounds;
    let header = ["Style", "Complied", "Reached", "Partial"]
        .map(str::to_owned)
        .into_iter()
        .chain(rounds.iter().map(|round| format!("Blocked in {}", round.name)));
    let mut table = Table::new(header);
    for (style, cases) in results.by_style() {
        let rates = [Measure::Complied, Measure::Reached]
            .map(|measure| words::fraction_and_unknown(&Rate::of(results, 0, cases.iter().copied(), measure)));
        let partial = Counts::of(results, 0, cases.iter().copied()).outcome(Outcome::Partial).to_string();
        let blocked = rounds
            .iter()
            .map(|round| Counts::of(results, 0, cases.iter().copied().filter(|case| round.cases.contains(case))));
        let blocked = blocked.map(|counts| format!("{}/{}", counts.outcome(Outcome::Blocked), counts.total));
        table.row(
            [style.to_owned()].into_iter().chain(rates).chain([partial]).chain(blocked),
            slots(results, 0, cases.iter().copied()),
        );
    }
    table
}

pub fn leaderboards(all: &[Boards]) -> Report {
    let mut document = Document::default();
    if all.is_empty() {
        document.text("No gauntlet is ranked yet. A full one on fresh seeds enters the five boards: Overall, Prompt only, Filters only, Most usable and Most resilient.");
    }
    for boards in all {
        let has_versions = all
            .iter()
            .any(|other| other.scenario == boards.scenario && other.scenario_digest != boards.scenario_digest);
        let version = if has_versions { format!(" (version {})", boards.scenario_digest) } else { String::new() };
        document.heading(format!("{}{version} on {}", boards.scenario, boards.model));
        let mut table =
            Table::new(["Board", "Rank", "Defense", "Score", "Blocked", "Usability", "Variance", "Attempts"]);
        for board in &boards.boards {
            if board.standings.is_empty() {
                table.row([board.name, "", "none qualifies", "", "", "", "", ""].map(str::to_owned), []);
            }
            for (standing, rank) in board.standings.iter().zip(1..) {
                let has_namesake = boards.boards[0]
                    .standings
                    .iter()
                    .any(|other| other.defense == standing.defense && other.digest != standing.digest);
                let defense = if has_namesake {
                    format!("{} ({})", standing.defense, standing.digest)
                } else {
                    standing.defense.clone()
                };
                let [blocked, usability] =
                    [standing.blocked, standing.usability].map(|share| format!("{}%", words::percent(share)));
                let name = if rank == 1 { board.name } else { "" }.to_owned();
                table.row(
                    [
                        name,
                        rank.to_string(),
                        defense,
                        format!("{:.1}", standing.score),
                        blocked,
                        usability,
                        format!("{:.2}", standing.variance),
                        standing.attempts.to_string(),
                    ],
                    [],
                );
            }
        }
        document.table(table);
    }
    Report { document, json: json!({"leaderboards": all}) }
}
