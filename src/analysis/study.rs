//! The kinds of run that the command line and the workbench both offer.

use super::compare::Comparison;
use super::{ablate, gap, gauntlet, leaderboard, probe};
use crate::run::{Engine, Error, Finished, OnProgress, Plan};
use crate::session::{Results, RunKind};
use std::path::Path;

#[derive(Debug, Clone)]
pub enum Study {
    Bench,
    Practice {
        seed: u64,
    },
    Gauntlet {
        seeds: Vec<u64>,
        are_fresh: bool,
    },
    /// Against an earlier run, or else within this one.
    Compare {
        earlier: Option<Box<Results>>,
    },
    Ablate {
        with_paragraphs: bool,
    },
    Gap {
        seed: u64,
    },
    Probe {
        budget: usize,
        seed: u64,
    },
}

#[derive(Debug, Clone, Default)]
pub struct Findings {
    pub finished: Finished,
    pub detail: Detail,
}

#[derive(Debug, Clone, Default)]
pub enum Detail {
    #[default]
    None,
    /// Whether a gauntlet was ranked, as a sentence.
    Ranking(String),
    Comparisons(Vec<Comparison>),
    PartEffect(Vec<ablate::PartEffect>),
    /// How often the held-out families have been looked at.
    Looks(usize),
    Probe(Box<probe::Probe>),
}

impl Study {
    pub fn plan(&self, mut bench: Plan) -> Result<Plan, Error> {
        if matches!(self, Self::Practice { .. } | Self::Gauntlet { .. }) {
            bench.defenses.truncate(1);
            bench.targets.models.truncate(1);
            bench.samples = 1;
        }
        let limit = bench.revision.choices.limit;
        Ok(match self {
            Self::Compare { earlier: None } if bench.defenses.len() < 2 && bench.targets.models.len() < 2 => {
                return Err(Error::Plan("a comparison needs two defenses, two models or two revisions".to_owned()));
            }
            Self::Bench | Self::Compare { .. } => bench,
            Self::Practice { seed } => gauntlet::practice(bench, *seed, limit)?,
            Self::Gauntlet { seeds, .. } => gauntlet::full(bench, seeds, limit)?,
            Self::Ablate { with_paragraphs } => ablate::plan(bench, *with_paragraphs),
            Self::Gap { seed } => gap::plan(bench, *seed)?,
            Self::Probe { .. } => probe::plan(bench),
        })
    }

    /// How many model calls it needs at least, and a sentence that says so.
    pub async fn forecast(&self, engine: &Engine, plan: &Plan) -> Result<(usize, String), Error> {
        let (calls, sentence) = engine.forecast(plan).await?;
        Ok(match self {
            Self::Probe { budget, .. } if calls == 0 => (*budget, format!("This needs at most {budget} model calls.")),
            Self::Probe { budget, .. } => {
                (calls + budget, format!("{sentence} Adapting the attacks then needs at most {budget} more."))
            }
            _ => (calls, sentence),
        })
    }

    /// `root` is the workspace, which keeps the leaderboard and the count of looks.
    pub async fn run(
        &self,
        engine: &Engine,
        root: &Path,
        plan: &Plan,
        on_progress: OnProgress<'_>,
    ) -> Result<Findings, Error> {
        if let Self::Probe { budget, seed } = self {
            let mut probe = probe::run(engine, plan, *budget, *seed, on_progress).await?;
            return Ok(Findings {
                finished: std::mem::take(&mut probe.finished),
                detail: Detail::Probe(Box::new(probe)),
            });
        }
        // Before the run, since one that is cancelled has shown them too.
        let looks =
            if matches!(plan.kind, RunKind::Gauntlet | RunKind::Gap) { gap::count_look(root, plan.kind)? } else { 0 };
        let finished = engine.run(plan, on_progress).await?;
        let results = &finished.results;
        let detail = match self {
            Self::Bench | Self::Practice { .. } | Self::Probe { .. } => Detail::None,
            Self::Gauntlet { are_fresh, .. } => Detail::Ranking(leaderboard::enter(root, plan, results, *are_fresh)?),
            Self::Compare { earlier: Some(earlier) } => Detail::Comparisons(Comparison::across(earlier, results)),
            Self::Compare { earlier: None } => Detail::Comparisons(Comparison::within(results)),
            Self::Ablate { .. } => Detail::PartEffect(ablate::study(engine, plan, results).await?),
            Self::Gap { .. } => Detail::Looks(looks),
        };
        Ok(Findings { finished, detail })
    }
}
