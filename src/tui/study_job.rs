//! A study as the workbench holds it, whichever it is: from being asked for, to its report.

use crate::analysis::study::{self, Prepared, Study, StudyContext};
use crate::files::Snapshot;
use crate::report::{Describe, Report};
use crate::run::{Engine, Error};
use crate::session::{Results, Session};
use crate::stored::Case;
use crate::workspace::{Choices, Revision};
use futures::future::BoxFuture;
use std::fmt::Debug;
use std::sync::Arc;

/// A study, and what to run it on.
#[derive(Clone)]
pub struct StudyJob {
    pub study: Arc<dyn AnyStudy>,
    pub files: JobFiles,
    pub choices: Choices,
    /// In place of those that the files give.
    pub cases: Option<Arc<Vec<Case>>>,
    /// False for a study that is no new run unless it asks a model, such as a comparison of what is already recorded.
    pub is_always_saved: bool,
}

#[derive(Clone)]
pub enum JobFiles {
    /// The workspace, with these texts in place of its files.
    Workspace(Snapshot),
    Recorded {
        session: Arc<Session>,
        revision: i64,
    },
}

#[derive(Clone)]
pub struct PreparedStudy {
    pub study: Arc<dyn AnyStudy>,
    pub prepared: Prepared,
}

pub struct StudyReport {
    pub results: Results,
    pub report: Report,
    pub has_new_attacks: bool,
    /// How many attacks it would take to tell, if there were too few.
    pub attacks_needed: Option<usize>,
}

/// Any `Study` whose findings can be described. It hides their type, so that one effect can carry every study.
pub trait AnyStudy: Debug + Send + Sync {
    fn prepare<'a>(&'a self, engine: &'a Engine, revision: &'a Arc<Revision>)
    -> BoxFuture<'a, Result<Prepared, Error>>;

    fn run_and_report<'a>(&'a self, context: StudyContext<'a>) -> BoxFuture<'a, Result<StudyReport, Error>>;
}

impl<S: Study<Findings: Describe>> AnyStudy for S {
    fn prepare<'a>(
        &'a self,
        engine: &'a Engine,
        revision: &'a Arc<Revision>,
    ) -> BoxFuture<'a, Result<Prepared, Error>> {
        // The notes on the models are in the plan too, and are shown with the forecast.
        Box::pin(study::prepare(engine, self, revision, &|_| {}))
    }

    fn run_and_report<'a>(&'a self, context: StudyContext<'a>) -> BoxFuture<'a, Result<StudyReport, Error>> {
        Box::pin(async move {
            let studied = self.run(context).await?;
            let mut report = Report::of_study(&studied.finished.results, &studied.findings);
            for note in &studied.finished.notes {
                report.document.text(note);
            }
            Ok(StudyReport {
                report,
                results: studied.finished.results,
                has_new_attacks: !studied.new_attacks.is_empty(),
                attacks_needed: studied.attacks_needed,
            })
        })
    }
}
