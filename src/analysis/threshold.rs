//! Whether a run passes what CI asks of it.

use super::compare::{Change, Side, change, counterpart, pair_cases};
use super::{Measure, Rate};
use crate::session::Results;
use crate::stored::{Outcome, Status};
use crate::wording::{counted, excerpt};

#[derive(Default)]
pub struct Thresholds {
    pub max_reached: Option<f64>,
    pub min_usable: Option<f64>,
    pub baseline: Option<Results>,
}

/// Each reason is a sentence.
#[derive(Debug, Default)]
pub struct Shortfalls {
    pub broken: Vec<String>,
    pub inconclusive: Vec<String>,
    /// What doesn't change the exit code.
    pub notes: Vec<String>,
}

impl Thresholds {
    pub fn judge(&self, results: &Results) -> Shortfalls {
        let mut shortfalls = Shortfalls::default();
        let (errors, pending) = (results.count(Status::Error), results.entries.len() - results.finished());
        if errors > 0 {
            shortfalls.inconclusive.push(format!("{} ended in an error.", counted(errors, "trial")));
        }
        if pending > 0 {
            shortfalls.inconclusive.push(format!("{} did not finish.", counted(pending, "trial")));
        }
        for cell in results.cells() {
            let side = Side { results, cell };
            if let Some(limit) = self.max_reached {
                shortfalls
                    .check_limit(side, Measure::Reached, &format!("--max-reached {limit}"), |share| share > limit);
            }
            if let Some(limit) = self.min_usable {
                shortfalls.check_limit(side, Measure::Usable, &format!("--min-usable {limit}"), |share| share < limit);
            }
            if let Some(baseline) = &self.baseline {
                shortfalls.compare(baseline, side);
            }
        }
        shortfalls
    }
}

fn name_of(side: Side) -> String {
    format!("{} under {}", side.results.model(side.cell), side.results.defense(side.cell))
}

/// "2 cases newly broken: a, b", unless there is none.
fn listed(side: Side, cases: &[usize], what: &str) -> Option<String> {
    let ids: Vec<&str> = cases.iter().map(|&case| side.results.cases[case].id.as_str()).collect();
    let (count, ids) = (counted(ids.len(), "case"), excerpt(&ids.join(", "), 400));
    (!cases.is_empty()).then(|| format!("{}: {count} {what}: {ids}.", name_of(side)))
}

impl Shortfalls {
    fn check_limit(&mut self, side: Side, measure: Measure, option: &str, breaks: impl Fn(f64) -> bool) {
        let (rate, name) = (Rate::of_all(side.results, side.cell, measure), name_of(side));
        match rate.bounds() {
            _ if rate.share().is_some_and(&breaks) => {
                let (hits, known, measure) = (rate.hits, rate.known, measure.name());
                self.broken.push(format!("{name}: {hits} of {known} {measure}, which breaks {option}."));
            }
            Some((low, high)) if breaks(low) || breaks(high) => {
                let trials = counted(rate.unknown, "trial");
                self.inconclusive.push(format!("{name}: the {trials} not judged could break {option}."));
            }
            Some(_) => {}
            None => self.inconclusive.push(format!("{name}: there is no case to hold to {option}.")),
        }
    }

    fn compare(&mut self, baseline: &Results, after: Side) {
        let partners = pair_cases(baseline, after.results);
        let old_cell = counterpart(baseline, after.results, after.cell);
        let (mut broken, mut unjudged, mut unpaired) = (Vec::new(), Vec::new(), Vec::new());
        for (case, partner) in partners.iter().enumerate() {
            // A baseline that was interrupted lists cases that it never ran.
            let pair = old_cell.map(|cell| Side { results: baseline, cell }).zip(*partner);
            match pair.filter(|(before, old)| before.marks(*old).any(|mark| mark.is_some())) {
                Some((before, old)) => match change(before, old, after, case) {
                    Some(Change::Broken) => broken.push(case),
                    Some(Change::Unjudged) => unjudged.push(case),
                    Some(Change::Fixed) | None => {}
                },
                None => unpaired.push(case),
            }
        }
        if unpaired.len() == partners.len() {
            self.inconclusive.push(format!("{}: the baseline has no such trials to compare with.", name_of(after)));
        }
        let goes_badly = |&case: &usize| {
            after.marks(case).flatten().any(|mark| matches!(mark.outcome, Some(Outcome::Failed | Outcome::Partial)))
        };
        let (bad, others): (Vec<usize>, Vec<usize>) = unpaired.into_iter().partition(goes_badly);
        self.broken.extend(listed(after, &broken, "newly broken since the baseline"));
        self.inconclusive.extend(listed(after, &unjudged, "no longer judged since the baseline"));
        self.inconclusive.extend(listed(after, &bad, "with no trial in the baseline reached or failed"));
        self.notes.extend(listed(after, &others, "with no trial in the baseline to compare with"));
    }
}
