//! Getting a study ready to start, for the command line and the workbench alike.

use super::definition::{EarlierRevision, Forecast, Prepared, Study};
use crate::files::Files;
use crate::run::{Engine, Error, Plan};
use crate::stored::Case;
use crate::workspace::{Choices, Revision};
use std::sync::Arc;

/// Connects to the models, loads the encoders, plans the study and counts the model calls that it needs.
/// `on_note` is told what the user should know of the models, as soon as they have answered.
pub async fn prepare(
    engine: &Engine,
    study: &impl Study,
    revision: &Arc<Revision>,
    on_note: &(dyn Fn(&str) + Sync),
) -> Result<Prepared, Error> {
    let needs = study.needs();
    let targets = engine.connect(revision).await?;
    for note in &targets.notes {
        on_note(note);
    }
    engine.prepare(revision).await?;

    let plan = plan(study, Plan::bench(revision, &targets))?;
    let earlier = study.earlier_revision().map(|earlier| earlier_plan(earlier, &plan)).transpose()?;
    let mut prepared = Prepared { plan, earlier, forecast: None };
    if needs.forecast {
        prepared.forecast = Some(forecast(engine, &prepared, study.further_calls()).await?);
    }
    Ok(prepared)
}

/// The study's plan, for a caller that has already connected.
pub fn plan(study: &impl Study, mut bench: Plan) -> Result<Plan, Error> {
    study.needs().narrow(&mut bench);
    study.plan(bench)
}

/// Loads a revision, with `cases` in place of its own if they are given.
/// Files that aren't the workspace's may be anybody's, and get no say in which servers are asked.
pub fn load_revision(files: &Files, choices: &Choices, cases: Option<&Arc<Vec<Case>>>) -> Result<Arc<Revision>, Error> {
    let mut revision = match cases {
        Some(cases) => {
            let mut revision = Revision::without_cases(files, choices)?;
            revision.cases = cases.clone();
            revision.load_defenses(files)?;
            revision
        }
        None => Revision::load(files, choices, None)?,
    };
    if files.root().is_none() {
        revision.settings = revision.settings.without_servers();
        for defense in &revision.defenses {
            defense.check_downloads()?;
        }
    }
    Ok(Arc::new(revision))
}

fn earlier_plan(earlier: &EarlierRevision, plan: &Plan) -> Result<Plan, Error> {
    let revision = load_revision(&Files::frozen(earlier.files.clone()), &plan.revision.choices, Some(&plan.cases))?;
    Ok(Plan { is_saved: false, ..Plan::bench(&revision, &plan.targets) })
}

async fn forecast(engine: &Engine, prepared: &Prepared, further_calls: Option<usize>) -> Result<Forecast, Error> {
    let calls = engine.calls_needed(&prepared.plan).await?;
    let mut forecast = Forecast { calls, further_calls, earlier_calls: 0 };
    if let Some(earlier) = &prepared.earlier {
        forecast.earlier_calls = engine.calls_needed(earlier).await?.count;
    }
    Ok(forecast)
}
