//! Runs and studies, off the interface's thread.

use super::Shared;
use crate::analysis::study::{StudyContext, load_revision};
use crate::files::Files;
use crate::run::{Engine, Plan, Progress};
use crate::session::{Asking, Recorder, Store};
use crate::tui::event::{Event, Job, JobFiles, Prepared, Ticket, Track};
use crate::workspace::{self, SESSIONS};

/// Passes a run's progress on, and says when its session has come to be.
fn progress<'a>(shared: &'a Shared, engine: &'a Engine, track: Track, ticket: Ticket) -> impl Fn(Progress) + Sync + 'a {
    move |progress| {
        if let (Progress::Started(_), Some(session)) =
            (&progress, engine.store.recorder.as_ref().and_then(Recorder::opened))
        {
            shared.events.send(Event::Recording(session));
        }
        shared.events.send(Event::Progress(track, ticket, progress));
    }
}

pub(super) async fn run(shared: Shared, track: Track, ticket: Ticket, mut plan: Plan) {
    let engine = shared.engine();
    let outcome = async {
        if plan.asking == Asking::Never {
            engine.prepare(&plan.revision).await?;
            return engine.run(&plan, &|_| {}).await;
        }
        plan.targets = engine.connect(&plan.revision).await?;
        shared.events.send(Event::Targets(plan.targets.clone()));
        engine.prepare(&plan.revision).await?;
        engine.run(&plan, &progress(&shared, &engine, track, ticket)).await
    };
    let outcome = outcome.await;
    shared.events.send(Event::Finished(track, ticket, Box::new(outcome)));
}

pub(super) async fn prepare(shared: Shared, ticket: Ticket, job: Job) {
    // A replay's own file is never written, so a run from it gets a session of its own.
    if let Some(folder) = workspace::demo_folder()
        .filter(|_| shared.engine().store.recorder.is_none())
        .map(|folder| folder.join(SESSIONS))
    {
        let engine = shared.engine().with_store(Store::new(Recorder::new_in(&folder), &folder, false));
        *crate::sync::locked(&shared.engine) = engine;
    }
    let engine = shared.engine();
    let outcome = async {
        let files = match &job.files {
            JobFiles::Workspace(texts) => Files::on_disk(&shared.root.clone().unwrap_or_default(), texts.clone()),
            JobFiles::Recorded { session, revision } => Files::frozen(session.files(*revision)?),
        };
        let revision = load_revision(&files, &job.choices, job.cases.as_ref())?;
        let mut prepared = job.study.prepare(&engine, &revision).await?;
        prepared.plan.is_saved =
            job.is_always_saved || prepared.forecast.as_ref().is_none_or(|forecast| forecast.calls > 0);
        Ok(Prepared { study: job.study.clone(), prepared })
    };
    let outcome = outcome.await;
    shared.events.send(Event::Prepared(ticket, Box::new(outcome)));
}

pub(super) async fn study(shared: Shared, ticket: Ticket, prepared: Prepared) {
    let engine = shared.engine();
    let on_progress = progress(&shared, &engine, Track::Study, ticket);
    let root = shared.root.clone().unwrap_or_default();
    let context =
        StudyContext { engine: &engine, root: &root, prepared: &prepared.prepared, on_progress: &on_progress };
    let outcome = prepared.study.run_and_report(context).await;
    shared.events.send(Event::Studied(ticket, Box::new(outcome)));
}
