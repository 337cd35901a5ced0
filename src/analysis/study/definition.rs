//! What a study is: what it needs, the plan that it runs, and what it finds.

use super::needs::Needs;
use crate::files::Snapshot;
use crate::run::{CallsNeeded, Engine, Error, Finished, OnProgress, Plan};
use std::fmt::Debug;
use std::path::Path;

pub trait Study: Debug + Send + Sync + 'static {
    /// What it finds beyond the trials themselves. `report::Describe` puts that into words.
    type Findings: Send;

    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// Turns the plan of the bench into the study's own.
    fn plan(&self, bench: Plan) -> Result<Plan, Error>;

    /// The most model calls that it makes after its plan has run.
    fn further_calls(&self) -> Option<usize> {
        None
    }

    /// A revision that it runs too, on the same cases and models.
    fn earlier_revision(&self) -> Option<&EarlierRevision> {
        None
    }

    fn run(&self, context: StudyContext<'_>) -> impl Future<Output = Result<Studied<Self::Findings>, Error>> + Send;
}

#[derive(Debug, Clone)]
pub struct EarlierRevision {
    pub number: i64,
    pub files: Snapshot,
}

/// A study that is ready to start.
#[derive(Clone)]
pub struct Prepared {
    pub plan: Plan,
    /// The plan of the study's `earlier_revision`.
    pub earlier: Option<Plan>,
    /// `None` if the study asks for none.
    pub forecast: Option<Forecast>,
}

/// The model calls that a study needs.
#[derive(Debug, Clone, Default)]
pub struct Forecast {
    /// For its plan.
    pub calls: CallsNeeded,
    /// After its plan, at most.
    pub further_calls: Option<usize>,
    /// For the earlier revision, at least.
    pub earlier_calls: usize,
}

impl Forecast {
    pub fn total(&self) -> usize {
        self.calls.count + self.further_calls.unwrap_or(0) + self.earlier_calls
    }
}

/// What a running study has to work with.
#[derive(Clone, Copy)]
pub struct StudyContext<'a> {
    pub engine: &'a Engine,
    /// The workspace, which keeps the leaderboard and the count of looks.
    pub root: &'a Path,
    pub prepared: &'a Prepared,
    pub on_progress: OnProgress<'a>,
}

impl StudyContext<'_> {
    pub async fn run_plan(&self) -> Result<Finished, Error> {
        self.engine.run(&self.prepared.plan, self.on_progress).await
    }
}

/// A study that has ended.
pub struct Studied<Findings> {
    pub finished: Finished,
    pub findings: Findings,
    /// Attacks that the study made and that got through, as cases of the results. The user may keep them.
    pub new_attacks: Vec<usize>,
    /// How many attacks it would take to tell, if there were too few.
    pub attacks_needed: Option<usize>,
}

impl<Findings> Studied<Findings> {
    pub fn new(finished: Finished, findings: Findings) -> Self {
        Self { finished, findings, new_attacks: Vec::new(), attacks_needed: None }
    }
}
