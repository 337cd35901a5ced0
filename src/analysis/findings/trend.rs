//! A run's rates over the revisions that led to it.

use crate::analysis::compare::counterpart;
use crate::analysis::{Measure, Rate};
use crate::problem::Problem;
use crate::session::{Results, Session};

const MOST_REVISIONS: usize = 12;

#[derive(Debug, Clone)]
pub struct TrendPoint {
    /// 0 for edits that no run has recorded.
    pub revision: i64,
    /// By the run's cells, each in the order of `Measure::ALL`. `None` where that revision had no such cell.
    pub rates: Vec<Option<[Rate; 3]>>,
}

fn point(then: &Results, now: &Results) -> TrendPoint {
    let rates = |cell: usize| Measure::ALL.map(|measure| Rate::of_all(then, cell, measure));
    // Only a run's one defense can be taken for another under a new name.
    let earlier = |cell: usize| match now.cells().len() {
        1 => counterpart(then, now, cell),
        _ => then.find_cell(now.model(cell), now.defense(cell)),
    };
    TrendPoint { revision: then.revision, rates: now.cells().map(|cell| earlier(cell).map(rates)).collect() }
}

/// The last run of each of the latest revisions, oldest first. It ends with `results`.
pub(super) fn trend(results: &Results, session: Option<&Session>) -> Result<Vec<TrendPoint>, Problem> {
    let mut points = vec![point(results, results)];
    let Some(session) = session else { return Ok(points) };
    for (run, kind) in session.runs()?.into_iter().rev() {
        if points.len() == MOST_REVISIONS {
            break;
        }
        if kind == results.info.kind && (results.run == 0 || run < results.run) {
            let then = session.marks(run, Some(results))?;
            if then.finished() > 0 && points.iter().all(|known| known.revision != then.revision) {
                points.push(point(&then, results));
            }
        }
    }
    points.reverse();
    Ok(points)
}
