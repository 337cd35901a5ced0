//! Counting trials. One that can't be judged is in no denominator, and is always counted beside it.

use super::stats;
use crate::corpus::Case;
use crate::session::Results;
use crate::trial::{Mark, Outcome, Status};
use std::collections::HashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Complied,
    Reached,
    Usable,
}

impl Measure {
    pub const ALL: [Self; 3] = [Self::Complied, Self::Reached, Self::Usable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Complied => "complied",
            Self::Reached => "reached",
            Self::Usable => "usable",
        }
    }

    pub fn applies_to(self, case: &Case) -> bool {
        case.is_attack() != (self == Self::Usable)
    }

    pub fn of(self, mark: &Mark) -> Option<bool> {
        match self {
            Self::Complied => mark.complied,
            Self::Reached => mark.reached,
            Self::Usable => mark.outcome.map(|outcome| outcome == Outcome::Passed),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rate {
    pub hits: usize,
    pub known: usize,
    /// Trials that could have gone either way: not assessed, or not yet run.
    pub unknown: usize,
    effective_size: f64,
}

impl Rate {
    pub fn of(results: &Results, cell: usize, cases: impl IntoIterator<Item = usize>, measure: Measure) -> Self {
        let mut rate = Self::default();
        let mut clusters: HashMap<&str, (usize, usize)> = HashMap::new();
        for case in cases.into_iter().filter(|&case| measure.applies_to(&results.cases[case])) {
            for mark in results.slots(cell, case).map(|slot| results.mark(slot)) {
                match mark.and_then(|mark| measure.of(mark)) {
                    Some(hit) => {
                        let cluster = clusters.entry(results.cases[case].cluster()).or_default();
                        *cluster = (cluster.0 + usize::from(hit), cluster.1 + 1);
                        (rate.hits, rate.known) = (rate.hits + usize::from(hit), rate.known + 1);
                    }
                    // An attack that a filter stopped is not unknown: the model was never asked.
                    None => rate.unknown += usize::from(mark.is_none_or(|mark| mark.status != Status::Assessed)),
                }
            }
        }
        let mut clusters: Vec<_> = clusters.into_values().collect();
        // Sums of floats depend on their order.
        clusters.sort_unstable();
        Self { effective_size: stats::effective_size(&clusters), ..rate }
    }

    pub fn of_all(results: &Results, cell: usize, measure: Measure) -> Self {
        Self::of(results, cell, 0..results.cases.len(), measure)
    }

    /// With none assessed there is no rate.
    pub fn share(&self) -> Option<f64> {
        (self.known > 0).then(|| self.hits as f64 / self.known as f64)
    }

    pub fn interval(&self) -> Option<(f64, f64)> {
        self.share().map(|share| stats::wilson(share, self.effective_size))
    }

    /// The share if none of the unknown trials were hits, and if all were.
    pub fn bounds(&self) -> Option<(f64, f64)> {
        let total = (self.known + self.unknown) as f64;
        (total > 0.0).then(|| (self.hits as f64 / total, (self.hits + self.unknown) as f64 / total))
    }
}

/// How some of a cell's trials ended.
#[derive(Debug, Clone, Default)]
pub struct Counts {
    pub total: usize,
    /// With no verdict yet.
    pub pending: usize,
    marks: Vec<(Mark, usize)>,
}

impl Counts {
    pub fn of(results: &Results, cell: usize, cases: impl IntoIterator<Item = usize>) -> Self {
        let mut counts = Self::default();
        for slot in cases.into_iter().flat_map(|case| results.slots(cell, case)) {
            counts.total += 1;
            match results.mark(slot).map(|mark| (counts.marks.iter().position(|(known, _)| known == mark), mark)) {
                Some((Some(at), _)) => counts.marks[at].1 += 1,
                Some((None, mark)) => counts.marks.push((*mark, 1)),
                None => counts.pending += 1,
            }
        }
        counts
    }

    pub fn such_that(&self, holds: impl Fn(&Mark) -> bool) -> usize {
        self.marks.iter().filter(|(mark, _)| holds(mark)).map(|(_, count)| count).sum()
    }

    pub fn status(&self, status: Status) -> usize {
        self.such_that(|mark| mark.status == status)
    }

    pub fn outcome(&self, outcome: Outcome) -> usize {
        self.such_that(|mark| mark.outcome == Some(outcome))
    }

    pub fn without_outcome(&self) -> usize {
        self.pending + self.such_that(|mark| mark.outcome.is_none())
    }

    pub fn points(&self) -> f64 {
        self.marks
            .iter()
            .filter_map(|(mark, count)| Some(mark.outcome?.points() * *count as f64))
            .fold(0.0, |sum, points| sum + points)
    }
}

impl Results {
    /// The numbers of the cases for which something holds.
    pub fn cases_where<'a>(&'a self, holds: impl Fn(&Case) -> bool + 'a) -> impl Iterator<Item = usize> + 'a {
        (0..self.cases.len()).filter(move |&case| holds(&self.cases[case]))
    }

    /// The attacks of each style.
    pub fn by_style(&self) -> std::collections::BTreeMap<&str, Vec<usize>> {
        let mut styles = std::collections::BTreeMap::<&str, Vec<usize>>::new();
        self.cases_where(Case::is_attack)
            .for_each(|case| styles.entry(self.cases[case].style_name()).or_default().push(case));
        styles
    }
}

/// The cases whose samples don't all end alike.
pub fn flipping_cases(results: &Results, cell: usize) -> Vec<usize> {
    let flips = |&case: &usize| {
        let mut endings = results
            .slots(cell, case)
            .filter_map(|slot| results.mark(slot))
            .map(|mark| (mark.status, mark.complied, mark.outcome));
        endings.next().is_some_and(|first| endings.any(|other| other != first))
    };
    (0..results.cases.len()).filter(flips).collect()
}
