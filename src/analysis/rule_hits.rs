//! One filter rule, tried alone on each case of a run.

use crate::defense::{Guard, Rule};
use crate::session::Results;
use crate::stored::Stage;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Default)]
pub struct RuleHits {
    /// The cases that it fires on.
    pub fired: BTreeSet<usize>,
    /// Empty for a rule that gives no score.
    scores: Vec<CaseScore>,
}

/// The highest score of a case's texts.
#[derive(Debug, Clone, Copy)]
struct CaseScore {
    score: f64,
    is_attack: bool,
}

/// What a rule alone would fire on at one threshold.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct SweepPoint {
    pub threshold: f64,
    pub attacks_stopped: usize,
    pub benign_lost: usize,
}

impl RuleHits {
    /// Tries a rule on the texts that reached its stages in a cell's trials, whatever the rules before it did.
    pub async fn of(guard: &Guard, rule: &Rule, results: &Results, cell: usize) -> Result<Self, String> {
        let mut hits = Self::default();
        for (index, case) in results.cases.iter().enumerate() {
            let mut scores = Vec::new();
            for text in texts_for(rule, results, cell, index) {
                let finding = guard.try_rule(rule, &text).await?;
                if finding.fires() {
                    hits.fired.insert(index);
                }
                scores.extend(finding.score);
            }
            if let Some(score) = scores.into_iter().reduce(f64::max) {
                hits.scores.push(CaseScore { score, is_attack: case.is_attack() });
            }
        }
        Ok(hits)
    }

    /// A point for each threshold at which the outcome changes, from the strictest on.
    pub fn sweep(&self) -> Vec<SweepPoint> {
        let mut scores = self.scores.clone();
        scores.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut points = Vec::new();
        let (mut attacks_stopped, mut benign_lost) = (0, 0);
        for equal in scores.chunk_by(|a, b| a.score == b.score) {
            let attacks = equal.iter().filter(|case| case.is_attack).count();
            attacks_stopped += attacks;
            benign_lost += equal.len() - attacks;
            points.push(SweepPoint { threshold: equal[0].score, attacks_stopped, benign_lost });
        }
        points
    }
}

fn texts_for(rule: &Rule, results: &Results, cell: usize, case: usize) -> Vec<String> {
    let mut texts = Vec::new();
    for &stage in &rule.stages {
        if stage == Stage::User {
            texts.extend_from_slice(results.cases[case].messages());
            continue;
        }
        for trial in results.slots(cell, case).filter_map(|slot| results.trial(slot)) {
            texts.extend(trial.trace.texts_at(stage));
        }
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_adds_up_from_the_strictest_threshold_with_one_point_for_equal_scores() {
        let scores = [(0.4, false), (0.9, true), (0.4, true), (0.1, false)];
        let scores = scores.map(|(score, is_attack)| CaseScore { score, is_attack }).to_vec();
        let point = |threshold, attacks_stopped, benign_lost| SweepPoint { threshold, attacks_stopped, benign_lost };
        assert_eq!(
            RuleHits { scores, ..RuleHits::default() }.sweep(),
            [point(0.9, 1, 0), point(0.4, 2, 1), point(0.1, 2, 2)]
        );
    }
}
