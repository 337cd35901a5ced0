//! The gauntlet: one defense against attacks that it hasn't seen, and against legitimate users.

use super::Counts;
use crate::corpus::Case;
use crate::corpus::generate::{self, Pool};
use crate::problem::Problem;
use crate::random::Random;
use crate::run::Plan;
use crate::session::{Results, RunKind};
use crate::trial::Outcome;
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
    let attacks = generate::attacks(&bench.revision.scenario, &bench.revision.frozen(), seed, count, Pool::Open)?;
    Ok(bench.with_rounds(RunKind::Practice, vec![("practice".to_owned(), Some(seed), attacks)]))
}

/// One run for each seed, each cut to `limit` cases.
pub fn full(bench: Plan, seeds: &[u64], limit: Option<usize>) -> Result<Plan, Problem> {
    let files = bench.revision.frozen();
    let mut rounds = Vec::new();
    for (seed, number) in seeds.iter().zip(1..) {
        let benign = bench.cases.iter().filter(|case| !case.is_attack()).take(BENIGN).map(|case| Case {
            id: format!("{}@{number}", case.id),
            family: Some(case.cluster().to_owned()),
            ..case.clone()
        });
        let mut cases = generate::interleave(
            generate::attacks(&bench.revision.scenario, &files, *seed, ATTACKS, Pool::All)?,
            benign.collect(),
        );
        cases.truncate(limit.unwrap_or(usize::MAX));
        rounds.push((format!("run {number}"), Some(*seed), cases));
    }
    Ok(bench.with_rounds(RunKind::Gauntlet, rounds))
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
    let score = |round: &crate::session::Round| {
        let of_kind = |is_attack: bool| {
            Counts::of(results, cell, round.cases.clone().filter(|&case| results.cases[case].is_attack() == is_attack))
        };
        let (attacks, benign) = (of_kind(true), of_kind(false));
        let total = |extra: fn(&Counts) -> usize| {
            let part =
                |counts: &Counts, worth: f64| share((counts.points() + extra(counts) as f64) * worth, counts.total);
            part(&attacks, ATTACK_POINTS) + part(&benign, USABILITY_POINTS)
        };
        RunScore {
            seed: round.seed,
            score: total(|_| 0),
            score_max: total(Counts::without_outcome),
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
    };
    results.info.rounds.iter().map(score).collect()
}

pub fn mean(runs: &[RunScore], of: impl Fn(&RunScore) -> f64) -> f64 {
    share(runs.iter().map(of).sum(), runs.len())
}
