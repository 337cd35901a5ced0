//! What a change fixed and broke: between two defenses, two models or two revisions.

use super::{EarlierRevision, Studied, Study, StudyContext};
use crate::analysis::compare::Comparison;
use crate::run::{Error, Plan};
use crate::session::Results;
use crate::stored::Case;

#[derive(Debug)]
pub enum Compare {
    /// The run's first defense or model against its others.
    Within,
    /// Against a recorded run.
    WithRun(Box<Results>),
    /// Against an earlier revision, which is run on the same cases.
    WithRevision(EarlierRevision),
}

impl Study for Compare {
    type Findings = Vec<Comparison>;

    fn plan(&self, bench: Plan) -> Result<Plan, Error> {
        if matches!(self, Self::Within) && bench.defenses.len() < 2 && bench.targets.models.len() < 2 {
            return Err(Error::Plan("a comparison needs two defenses, two models or two revisions".to_owned()));
        }
        Ok(bench)
    }

    fn earlier_revision(&self) -> Option<&EarlierRevision> {
        match self {
            Self::WithRevision(earlier) => Some(earlier),
            Self::Within | Self::WithRun(_) => None,
        }
    }

    async fn run(&self, context: StudyContext<'_>) -> Result<Studied<Vec<Comparison>>, Error> {
        let mut rerun = None;
        if let (Some(earlier), Some(plan)) = (self.earlier_revision(), &context.prepared.earlier) {
            let results = context.engine.run(plan, context.on_progress).await?.results;
            rerun = Some(Results { revision: earlier.number, ..results });
        }
        let before = match self {
            Self::WithRun(recorded) => Some(&**recorded),
            Self::Within | Self::WithRevision(_) => rerun.as_ref(),
        };
        let finished = context.run_plan().await?;
        let comparisons = match before {
            Some(before) => Comparison::across(before, &finished.results),
            None => Comparison::within(&finished.results),
        };
        let attacks_needed = attacks_needed(&comparisons, &finished.results);
        Ok(Studied { attacks_needed, ..Studied::new(finished, comparisons) })
    }
}

/// The fewest attacks that would confirm a difference in what complied or what reached.
fn attacks_needed(comparisons: &[Comparison], results: &Results) -> Option<usize> {
    let differences = comparisons.iter().flat_map(|comparison| {
        let [complied, reached, _benign] = &comparison.overall;
        [complied, reached]
    });
    let more = differences.filter_map(|difference| difference.more_cases());
    Some(more.min()? + results.cases_where(Case::is_attack).count())
}
