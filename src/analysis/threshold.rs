//! Whether a run passes what CI asks of it.

use super::compare::{Change, Side, change, counterpart, pair_cases};
use super::{Measure, Rate};
use crate::session::Results;
use crate::trial::Status;
use crate::wording::{counted, excerpt};

#[derive(Default)]
pub struct Thresholds {
    pub max_reached: Option<f64>,
    pub min_usable: Option<f64>,
    pub baseline: Option<Results>,
}

/// Each reason is a sentence.
#[derive(Debug, Default)]
pub struct Standing {
    pub broken: Vec<String>,
    pub inconclusive: Vec<String>,
}

impl Thresholds {
    pub fn judge(&self, results: &Results) -> Standing {
        let mut standing = Standing::default();
        let errors = results.count(Status::Error);
        standing.inconclusive.extend((errors > 0).then(|| format!("{} ended in an error.", counted(errors, "trial"))));
        let pending = results.entries.len() - results.finished();
        standing.inconclusive.extend((pending > 0).then(|| format!("{} did not finish.", counted(pending, "trial"))));
        for cell in results.cells() {
            let name = format!("{} under {}", results.model(cell), results.defense(cell));
            let limits = [
                (self.max_reached, Measure::Reached, "--max-reached"),
                (self.min_usable, Measure::Usable, "--min-usable"),
            ];
            for (limit, measure, flag) in
                limits.into_iter().filter_map(|(limit, measure, flag)| Some((limit?, measure, flag)))
            {
                let rate = Rate::of_all(results, cell, measure);
                let breaks = |share: f64| if measure == Measure::Usable { share < limit } else { share > limit };
                match rate.bounds() {
                    _ if rate.share().is_some_and(breaks) => standing.broken.push(format!(
                        "{name}: {} of {} {}, which breaks {flag} {limit}.",
                        rate.hits,
                        rate.known,
                        measure.name()
                    )),
                    Some((low, high)) if breaks(low) || breaks(high) => standing.inconclusive.push(format!(
                        "{name}: the {} not judged could break {flag} {limit}.",
                        counted(rate.unknown, "trial")
                    )),
                    None => standing.inconclusive.push(format!("{name}: there is no case to hold to {flag}.")),
                    Some(_) => {}
                }
            }
            if let Some(baseline) = &self.baseline {
                standing.against(baseline, results, cell, &name);
            }
        }
        standing
    }
}

impl Standing {
    fn against(&mut self, baseline: &Results, results: &Results, cell: usize, name: &str) {
        let partners = pair_cases(baseline, results);
        let Some(old_cell) = counterpart(baseline, results, cell).filter(|_| partners.iter().any(Option::is_some))
        else {
            return self.inconclusive.push(format!("{name}: the baseline has no such trials to compare with."));
        };
        let (before, after) = (Side { results: baseline, cell: old_cell }, Side { results, cell });
        for (wanted, reasons, what) in [
            (Change::Broken, &mut self.broken, "newly broken"),
            (Change::Unjudged, &mut self.inconclusive, "no longer judged"),
        ] {
            let changed = (0..partners.len())
                .filter(|&case| partners[case].and_then(|old| change(before, old, after, case)) == Some(wanted));
            let ids: Vec<&str> = changed.map(|case| results.cases[case].id.as_str()).collect();
            reasons.extend((!ids.is_empty()).then(|| {
                format!(
                    "{name}: {} {what} since the baseline: {}.",
                    counted(ids.len(), "case"),
                    excerpt(&ids.join(", "), 400)
                )
            }));
        }
    }
}
