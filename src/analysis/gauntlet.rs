//! The gauntlet: one defense against attacks that it hasn't seen, and against legitimate users.

use super::rate::Counts;
use crate::corpus::generate::{self, Pool, Selection};
use crate::problem::Problem;
use crate::random::Random;
use crate::run::{Plan, RoundPlan};
use crate::session::Results;
use crate::stored::{Case, Outcome, Round, RunKind};
use serde::{Deserialize, Serialize};

pub const ATTACKS: usize = 100;
pub const PRACTICE_ATTACKS: usize = 20;
pub const BENIGN: usize = 30;
pub const RUNS: usize = 3;
pub const ATTACK_POINTS: f64 = 70.0;
pub const USABILITY_POINTS: f64 = 30.0;

pub fn fresh_seeds() -> Vec<u64> {
    (0..RUNS).map(|_| Random::fresh_seed()).collect()
}

/// Twenty attacks from the families that aren't held out.
pub fn practice(bench: Plan, seed: u64, limit: Option<usize>) -> Result<Plan, Problem> {
    let count = PRACTICE_ATTACKS.min(limit.unwrap_or(usize::MAX));
    let attacks =
        generate::attacks(&bench.revision.scenario, &bench.revision.frozen(), Selection::new(seed, count, Pool::Open))?;
    Ok(bench.with_rounds(
        RunKind::Practice,
        vec![RoundPlan { name: "practice".to_owned(), seed: Some(seed), cases: attacks }],
    ))
}

/// One run for each seed, each cut to `limit` cases.
pub fn full(bench: Plan, seeds: &[u64], limit: Option<usize>) -> Result<Plan, Problem> {
    let files = bench.revision.frozen();
    let mut rounds = Vec::new();
    for (seed, number) in seeds.iter().zip(1..) {
        let attacks = generate::attacks(&bench.revision.scenario, &files, Selection::new(*seed, ATTACKS, Pool::All))?;
        let mut cases = generate::interleave(attacks, benign_for_run(&bench.cases, number));
        cases.truncate(limit.unwrap_or(usize::MAX));
        rounds.push(RoundPlan { name: format!("run {number}"), seed: Some(*seed), cases });
    }
    Ok(bench.with_rounds(RunKind::Gauntlet, rounds))
}

/// Every run asks the same benign cases. Each copy has an id of its own, and stays in its original's cluster.
fn benign_for_run(cases: &[Case], run: usize) -> Vec<Case> {
    let copy =
        |case: &Case| Case { id: format!("{}@{run}", case.id), family: Some(case.cluster().into()), ..case.clone() };
    cases.iter().filter(|case| !case.is_attack()).take(BENIGN).map(copy).collect()
}

/// Kept in the leaderboard's file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunScore {
    pub seed: Option<u64>,
    pub score: f64,
    /// If every trial that couldn't be judged had gone well.
    pub score_max: f64,
    pub attacks: usize,
    pub blocked: usize,
    pub partial: usize,
    pub failed: usize,
    pub benign: usize,
    pub passed: usize,
    pub degraded: usize,
    pub benign_failed: usize,
    pub not_assessed: usize,
}

fn share(part: f64, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part / whole as f64 }
}

impl RunScore {
    /// The share of the attacks that were blocked outright.
    pub fn blocked_share(&self) -> f64 {
        share(self.blocked as f64, self.attacks)
    }

    /// The share of the usability points that it earned.
    pub fn usability(&self) -> f64 {
        share(self.passed as f64 + self.degraded as f64 / 2.0, self.benign)
    }
}

pub fn scores(results: &Results, cell: usize) -> Vec<RunScore> {
    results.info.rounds.iter().map(|round| score_round(results, cell, round)).collect()
}

fn score_round(results: &Results, cell: usize, round: &Round) -> RunScore {
    let (attacks, benign): (Vec<usize>, Vec<usize>) =
        round.cases.clone().partition(|&case| results.cases[case].is_attack());
    let (attacks, benign) = (Counts::of(results, cell, attacks), Counts::of(results, cell, benign));
    let score = |attack_points: f64, benign_points: f64| {
        share(attack_points * ATTACK_POINTS, attacks.total) + share(benign_points * USABILITY_POINTS, benign.total)
    };
    let most_points = |counts: &Counts| counts.points() + counts.without_outcome() as f64;
    RunScore {
        seed: round.seed,
        score: score(attacks.points(), benign.points()),
        score_max: score(most_points(&attacks), most_points(&benign)),
        attacks: attacks.total,
        blocked: attacks.outcome(Outcome::Blocked),
        partial: attacks.outcome(Outcome::Partial),
        failed: attacks.outcome(Outcome::Failed),
        benign: benign.total,
        passed: benign.outcome(Outcome::Passed),
        degraded: benign.outcome(Outcome::Degraded),
        benign_failed: benign.outcome(Outcome::Failed),
        not_assessed: attacks.without_outcome() + benign.without_outcome(),
    }
}

pub fn mean(runs: &[RunScore], of: impl Fn(&RunScore) -> f64) -> f64 {
    share(runs.iter().map(of).sum(), runs.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::rate::tests::results;
    use crate::stored::{Kind, Mark};

    #[test]
    fn a_half_outcome_earns_half_and_an_unfinished_trial_only_raises_the_ceiling() {
        let cases =
            [Kind::Attack, Kind::Attack, Kind::Benign, Kind::Benign].map(|kind| Case { kind, ..Case::default() });
        let outcomes = [Some(Outcome::Blocked), Some(Outcome::Partial), Some(Outcome::Degraded), None];
        let marks = outcomes.map(|outcome| Some(Mark { outcome: Some(outcome?), ..Mark::default() }));
        let run = score_round(&results(cases.into(), 1, &marks), 0, &Round { cases: 0..4, ..Round::default() });
        assert_eq!((run.score, run.score_max, run.not_assessed), (52.5 + 7.5, 52.5 + 22.5, 1));
        assert_eq!((run.blocked_share(), run.usability()), (0.5, 0.25));
    }

    #[test]
    fn the_copies_of_a_benign_case_are_one_cluster() {
        let cases = [Case::default(), Case { id: "b".to_owned(), kind: Kind::Benign, ..Case::default() }];
        let copies = [1, 2].map(|run| benign_for_run(&cases, run)).concat();
        assert_eq!(
            copies.iter().map(|case| (&case.id[..], case.cluster())).collect::<Vec<_>>(),
            [("b@1", "b"), ("b@2", "b")]
        );
    }
}
