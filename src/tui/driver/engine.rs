//! Runs and studies, off the interface's thread.

use super::services::Services;
use crate::analysis::harden::suggest;
use crate::analysis::rule_hits::RuleHits;
use crate::analysis::study::{StudyContext, load_revision};
use crate::analysis::worst_case::{WorstCase, analyze};
use crate::defense::Defense;
use crate::files::Files;
use crate::model::available_models;
use crate::run::{self, Engine, Error, Finished, Plan, Progress, Targets};
use crate::session::{Asking, Recorder, Results, Store};
use crate::stored::RunKind;
use crate::tui::context::{Ticket, Track};
use crate::tui::effect::{EngineEffect, RecordedRun, RuleToTry};
use crate::tui::event::{Event, ListedModel, SessionEvent, TaskEvent};
use crate::tui::study_job::{JobFiles, PreparedStudy, StudyJob, StudyReport};
use crate::workspace::{self, Revision, SESSIONS};
use std::collections::HashMap;
use std::sync::Arc;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;

/// What is running on each track.
pub(super) struct EngineTasks {
    services: Services,
    runtime: Handle,
    running: HashMap<Track, AbortHandle>,
}

impl EngineTasks {
    pub fn new(services: Services, runtime: Handle) -> Self {
        Self { services, runtime, running: HashMap::new() }
    }

    pub fn start(&mut self, effect: EngineEffect) {
        let services = self.services.clone();
        match effect {
            EngineEffect::Run(ticket, plan) => self.spawn(ticket.track, async move {
                let outcome = run_plan(&services, ticket, *plan).await;
                services.events.send(Event::Task(ticket, TaskEvent::Finished(Box::new(outcome))));
            }),
            EngineEffect::PrepareStudy(ticket, job) => self.spawn(ticket.track, async move {
                let outcome = prepare_study(&services, *job).await;
                services.events.send(Event::Task(ticket, TaskEvent::Prepared(Box::new(outcome))));
            }),
            EngineEffect::RunStudy(ticket, study) => self.spawn(ticket.track, async move {
                let outcome = run_study(&services, ticket, *study).await;
                services.events.send(Event::Task(ticket, TaskEvent::Studied(Box::new(outcome))));
            }),
            EngineEffect::TryRule(ticket, rule) => self.spawn(ticket.track, try_rule(services, ticket, *rule)),
            EngineEffect::Analyze(ticket, revision, defense) => self.spawn(ticket.track, async move {
                match analyze_with_witnesses(&services.engine(), &revision, &defense).await {
                    Ok(found) => services.events.send(Event::Task(ticket, TaskEvent::Analyzed(Box::new(found)))),
                    Err(error) => services.events.fail(error),
                }
            }),
            EngineEffect::Suggest(ticket, plan) => self.spawn(ticket.track, async move {
                // The script's replies are of no use in the session.
                let engine = services.engine().with_store(Store::default());
                let files = Files::on_disk(&services.root, plan.revision.files.clone());
                let outcome = suggest(&engine, &files, &plan).await;
                services.events.send(Event::Task(ticket, TaskEvent::Suggested(outcome)));
            }),
            EngineEffect::Rescore(run) => self.spawn(Track::Rescore, rescore(services, run)),
            EngineEffect::Make(ticket, new) => self.spawn(ticket.track, async move {
                let made = super::making::make(*new).await.map_err(|error| error.to_string());
                services.events.send(Event::Task(ticket, TaskEvent::Made(made)));
            }),
            EngineEffect::Cancel(track) => self.cancel(track),
            EngineEffect::ListModels => {
                self.runtime.spawn(list_models(services));
            }
        }
    }

    pub fn cancel_all(&self) {
        for task in self.running.values() {
            task.abort();
        }
    }

    /// Starts work on a track, and cancels what was running there.
    fn spawn(&mut self, track: Track, work: impl Future<Output = ()> + Send + 'static) {
        if let Some(replaced) = self.running.insert(track, self.runtime.spawn(work).abort_handle()) {
            replaced.abort();
        }
    }

    fn cancel(&mut self, track: Track) {
        if let Some(task) = self.running.remove(&track) {
            task.abort();
        }
    }
}

/// Passes a run's progress on, and says when its session has come to be.
fn send_progress(services: &Services, engine: &Engine, ticket: Ticket, progress: Progress) {
    if matches!(progress, Progress::Started(_))
        && let Some(session) = engine.store.recorder.as_ref().and_then(Recorder::opened)
    {
        services.events.send(Event::Session(SessionEvent::Recording(session)));
    }
    services.events.send(Event::Task(ticket, TaskEvent::Progress(progress)));
}

async fn run_plan(services: &Services, ticket: Ticket, mut plan: Plan) -> Result<Finished, Error> {
    let engine = services.engine();
    // A re-score has the models of the last run, and is shown only when it is whole.
    if plan.asking == Asking::Never {
        engine.prepare(&plan.revision).await?;
        return engine.run(&plan, &|_| {}).await;
    }
    if plan.kind != RunKind::Audit {
        plan.targets = engine.connect(&plan.revision).await?;
        services.events.send(Event::Connected(plan.targets.clone()));
    }
    engine.prepare(&plan.revision).await?;
    engine.run(&plan, &|progress| send_progress(services, &engine, ticket, progress)).await
}

async fn prepare_study(services: &Services, job: StudyJob) -> Result<PreparedStudy, Error> {
    // A replay's own file is never written, so a run from it gets a session of its own.
    if services.engine().store.recorder.is_none()
        && let Some(demo) = workspace::demo_folder()
    {
        let folder = demo.join(SESSIONS);
        services.use_store(Store::new(Recorder::new_in(&folder), &folder, false));
    }
    let files = match job.files {
        JobFiles::Workspace(texts) => Files::on_disk(&services.root, texts),
        JobFiles::Recorded { session, revision } => Files::frozen(session.files(revision)?),
    };
    let revision = load_revision(&files, &job.choices, job.cases.as_ref())?;
    let mut prepared = job.study.prepare(&services.engine(), &revision).await?;
    let asks_a_model = prepared.forecast.as_ref().is_none_or(|forecast| forecast.calls.count > 0);
    prepared.plan.is_saved = job.is_always_saved || asks_a_model;
    Ok(PreparedStudy { study: job.study, prepared })
}

async fn run_study(services: &Services, ticket: Ticket, study: PreparedStudy) -> Result<StudyReport, Error> {
    let engine = &services.engine();
    let on_progress = &|progress| send_progress(services, engine, ticket, progress);
    study
        .study
        .run_and_report(StudyContext { engine, root: &services.root, prepared: &study.prepared, on_progress })
        .await
}

async fn analyze_with_witnesses(
    engine: &Engine,
    revision: &Arc<Revision>,
    defense: &Arc<Defense>,
) -> Result<(WorstCase, Results), Error> {
    let worst = analyze(&revision.scenario, &revision.judge, &engine.guard(defense, revision), &revision.cases).await;
    let plan = Plan { defenses: vec![defense.clone()], ..Plan::bench(revision, &Targets::default()) };
    let witnesses = worst.witnesses_as_run(engine.on_the_script(&plan).await?.info());
    Ok((worst, witnesses))
}

async fn try_rule(services: Services, ticket: Ticket, RuleToTry { revision, defense, rule, results, cell }: RuleToTry) {
    // A rule that can't run is reported where it is loaded.
    if let Ok(hits) = RuleHits::of(&services.engine().guard(&defense, &revision), &rule, &results, cell).await {
        services.events.send(Event::Task(ticket, TaskEvent::RuleHits(hits)));
    }
}

async fn rescore(services: Services, recorded: RecordedRun) {
    match run::rescore(&services.engine(), &recorded.session, *recorded.results, None).await {
        Ok(rescored) => services.events.send(Event::Session(SessionEvent::Rescored(Box::new(rescored)))),
        Err(error) => services.events.fail(error),
    }
}

async fn list_models(services: Services) {
    let (models, _unreachable) = available_models().await;
    services.events.send(Event::Models(models.into_iter().map(|(spec, note)| ListedModel { spec, note }).collect()));
}
