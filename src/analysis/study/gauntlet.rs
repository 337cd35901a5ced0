//! The gauntlet and its practice round, as studies. `analysis::gauntlet` has their cases and their score.

use super::looks::count_look;
use super::{Needs, Studied, Study, StudyContext};
use crate::analysis::gauntlet;
use crate::analysis::leaderboard::{self, Ranking};
use crate::run::{Error, Plan};
use crate::stored::RunKind;
use crate::workspace::Template;

fn needs() -> Needs {
    Needs {
        one_model: true,
        one_defense: true,
        demo: Template::Shopbot,
        own_seed: true,
        fixed_size: Some("a gauntlet's size is fixed, so that scores can be compared. --limit runs a part of it"),
        ..Needs::default()
    }
}

#[derive(Debug)]
pub struct Practice {
    pub seed: u64,
}

impl Study for Practice {
    type Findings = ();

    fn needs(&self) -> Needs {
        needs()
    }

    fn plan(&self, bench: Plan) -> Result<Plan, Error> {
        let limit = bench.revision.choices.limit;
        Ok(gauntlet::practice(Plan { samples: 1, ..bench }, self.seed, limit)?)
    }

    async fn run(&self, context: StudyContext<'_>) -> Result<Studied<()>, Error> {
        Ok(Studied::new(context.run_plan().await?, ()))
    }
}

#[derive(Debug)]
pub struct Gauntlet {
    seeds: Vec<u64>,
    /// A gauntlet on chosen seeds isn't ranked.
    seeds_are_fresh: bool,
}

impl Gauntlet {
    pub fn on_fresh_seeds() -> Self {
        Self { seeds: gauntlet::fresh_seeds(), seeds_are_fresh: true }
    }

    /// One run for each seed.
    pub fn on_seeds(seeds: Vec<u64>) -> Self {
        Self { seeds, seeds_are_fresh: false }
    }

    /// The usual number of runs, on this seed and those after it.
    pub fn starting_at(seed: u64) -> Self {
        Self::on_seeds((0..gauntlet::RUNS as u64).map(|run| seed.wrapping_add(run)).collect())
    }
}

impl Study for Gauntlet {
    type Findings = Ranking;

    fn needs(&self) -> Needs {
        needs()
    }

    fn plan(&self, bench: Plan) -> Result<Plan, Error> {
        let limit = bench.revision.choices.limit;
        Ok(gauntlet::full(Plan { samples: 1, ..bench }, &self.seeds, limit)?)
    }

    async fn run(&self, context: StudyContext<'_>) -> Result<Studied<Ranking>, Error> {
        count_look(context.root, RunKind::Gauntlet)?;
        let finished = context.run_plan().await?;
        let ranking =
            leaderboard::enter(context.root, &context.prepared.plan, &finished.results, self.seeds_are_fresh)?;
        Ok(Studied::new(finished, ranking))
    }
}
