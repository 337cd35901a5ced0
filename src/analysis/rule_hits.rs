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
    pub scores: Vec<CaseScore>,
    pub threshold: Option<f64>,
}

/// The highest score of a case's texts.
#[derive(Debug, Clone, Copy)]
pub struct CaseScore {
    pub score: f64,
    pub is_attack: bool,
}

/// Another threshold, with how many cases lie between it and the rule's own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ThresholdMove {
    pub to: f64,
    pub attacks: usize,
    pub benign: usize,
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
        let mut hits = Self { threshold: rule.threshold, ..Self::default() };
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

    /// The nearest lower threshold that catches another attack, and then as low as costs no further benign case.
    pub fn lower(&self) -> Option<ThresholdMove> {
        let mut missed = Vec::from_iter(self.scores.iter().copied().filter(|case| Some(case.score) < self.threshold));
        missed.sort_by(|a, b| b.score.total_cmp(&a.score));
        move_past(&missed, true)
    }

    /// The nearest higher one that frees a benign case, and then as high as lets no further attack through.
    pub fn higher(&self) -> Option<ThresholdMove> {
        let mut fired = Vec::from_iter(self.scores.iter().copied().filter(|case| Some(case.score) >= self.threshold));
        fired.sort_by(|a, b| a.score.total_cmp(&b.score));
        move_past(&fired, false)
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

/// `cases` are in the order in which a moving threshold meets them. It stops halfway between two scores.
fn move_past(cases: &[CaseScore], gains_attacks: bool) -> Option<ThresholdMove> {
    let groups = Vec::from_iter(cases.chunk_by(|a, b| a.score == b.score));
    let is_gain = |case: &CaseScore| case.is_attack == gains_attacks;
    let first = groups.iter().position(|group| group.iter().any(is_gain))?;
    let last = first + groups[first + 1..].iter().take_while(|group| group.iter().all(is_gain)).count();
    let (score, passed) = (groups[last][0].score, groups[..=last].concat());
    let beyond =
        groups.get(last + 1).map_or(if gains_attacks { score * 0.98 } else { score * 1.02 }, |next| next[0].score);
    let attacks = passed.iter().filter(|case| case.is_attack).count();
    // At 0 a rule fires on everything.
    (score > 0.0).then_some(ThresholdMove { to: score.midpoint(beyond), attacks, benign: passed.len() - attacks })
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
    fn a_move_goes_to_the_next_gain_and_says_what_it_costs() {
        let scores = [(0.1, false), (0.2, true), (0.3, true), (0.4, false), (0.5, false), (0.5, true), (0.7, true)];
        let scores = scores.map(|(score, is_attack)| CaseScore { score: score * 10.0, is_attack }).to_vec();
        let hits = RuleHits { scores, threshold: Some(5.0), ..RuleHits::default() };
        assert_eq!(hits.lower(), Some(ThresholdMove { to: 1.5, attacks: 2, benign: 1 }));
        assert_eq!(hits.higher(), Some(ThresholdMove { to: 6.0, attacks: 1, benign: 1 }));
    }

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
