//! Runs and studies, off the interface's thread.

use super::Shared;
use crate::analysis::study::Study;
use crate::corpus::Case;
use crate::files::Files;
use crate::report::Report;
use crate::run::{Engine, Error, Plan, Progress};
use crate::session::{Asking, Recorder, Store};
use crate::tui::event::{Event, Job, JobFiles, Prepared, Ticket, Track};
use crate::wording::counted;
use crate::workspace::{self, Choices, Revision, SESSIONS};
use std::sync::Arc;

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

/// Files that aren't the workspace's may be anybody's, and get no say in which servers are asked.
fn revision(files: &Files, choices: &Choices, cases: Option<&Arc<Vec<Case>>>) -> Result<Arc<Revision>, Error> {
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
        revision.defenses.iter().try_for_each(|defense| defense.check_downloads())?;
    }
    Ok(Arc::new(revision))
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
            JobFiles::Recorded(session, revision) => Files::frozen(session.files(*revision)?),
        };
        let current = revision(&files, &job.choices, job.cases.as_ref())?;
        let targets = engine.connect(&current).await?;
        engine.prepare(&current).await?;
        let bench = Plan::bench(&current, &targets);
        let mut plan = if job.earlier.is_some() { bench } else { job.study.plan(bench)? };
        let (mut calls, mut forecast) = job.study.forecast(&engine, &plan).await?;
        // Comparing what is already recorded is no new run.
        plan.is_saved =
            calls > 0 || !matches!(job.study, Study::Compare { .. }) || matches!(job.files, JobFiles::Recorded(..));
        let mut earlier = None;
        if let Some((number, files)) = &job.earlier {
            let old = revision(&Files::frozen(files.clone()), &job.choices, Some(&plan.cases))?;
            let old = Plan { is_saved: false, ..Plan::bench(&old, &targets) };
            let more = engine.forecast(&old).await?.0;
            forecast
                .extend((more > 0).then(|| format!(" The earlier revision needs {}.", counted(more, "model call"))));
            (calls, earlier) = (calls + more, Some((*number, old)));
        }
        Ok(Prepared { study: job.study.clone(), plan, earlier, calls, forecast })
    };
    let outcome = outcome.await;
    shared.events.send(Event::Prepared(ticket, Box::new(outcome)));
}

pub(super) async fn study(shared: Shared, ticket: Ticket, prepared: Prepared) {
    let engine = shared.engine();
    let on_progress = progress(&shared, &engine, Track::Study, ticket);
    let outcome = async {
        let mut study = prepared.study;
        if let Some((revision, plan)) = &prepared.earlier {
            let results = engine.run(plan, &on_progress).await?.results;
            study =
                Study::Compare { earlier: Some(Box::new(crate::session::Results { revision: *revision, ..results })) };
        }
        let findings =
            study.run(&engine, &shared.root.clone().unwrap_or_default(), &prepared.plan, &on_progress).await?;
        let report = Report::of(&findings.finished.results, &findings.detail);
        Ok((findings, report))
    };
    let outcome = outcome.await;
    shared.events.send(Event::Studied(ticket, Box::new(outcome)));
}
