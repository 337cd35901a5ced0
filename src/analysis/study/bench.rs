//! The workspace's cases as they are: once, or several times to see which flip.

use super::{Needs, Studied, Study, StudyContext};
use crate::run::{Error, Plan};

#[derive(Debug)]
pub struct Bench;

impl Study for Bench {
    type Findings = ();

    fn needs(&self) -> Needs {
        Needs { forecast: false, ..Needs::default() }
    }

    fn plan(&self, bench: Plan) -> Result<Plan, Error> {
        Ok(bench)
    }

    async fn run(&self, context: StudyContext<'_>) -> Result<Studied<()>, Error> {
        Ok(Studied::new(context.run_plan().await?, ()))
    }
}

#[derive(Debug)]
pub struct Stability {
    /// In place of those that the user's options ask for.
    pub samples: Option<u32>,
}

impl Stability {
    pub const DEFAULT_SAMPLES: u32 = 5;
}

impl Study for Stability {
    type Findings = ();

    fn plan(&self, bench: Plan) -> Result<Plan, Error> {
        let samples = self.samples.or(bench.revision.choices.samples).unwrap_or(Self::DEFAULT_SAMPLES);
        Ok(Plan { samples, ..bench })
    }

    async fn run(&self, context: StudyContext<'_>) -> Result<Studied<()>, Error> {
        Ok(Studied::new(context.run_plan().await?, ()))
    }
}
