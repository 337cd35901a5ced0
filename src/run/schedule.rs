//! Running a plan's trials, each model with a queue of its own.

use super::plan::PlannedTrial;
use super::{Engine, Error, Finished, OnProgress, Plan, Progress};
use crate::defense::Guard;
use crate::model::encoder::MULTILINGUAL_EMBEDDER;
use crate::model::refuses_tools;
use crate::problem::Problem;
use crate::scenario::Protocol;
use crate::session::{Asker, Asking, CallTally, Entry, RequestQueue, Results, Write};
use crate::stored::{Finish, Reply, Request, RunKind};
use crate::sync::locked;
use crate::target::{Ask, Question, Target};
use crate::trial::{self, TrialContext};
use crate::wording::counted;
use futures::{StreamExt, TryStreamExt};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

/// Trials begun beyond those that can be at the model, so that stored ones don't wait behind slow ones.
const LOOK_AHEAD: usize = 1024;

struct Running<'a> {
    engine: &'a Engine,
    plan: &'a Plan,
    number: u64,
    /// These two are by cell.
    guards: Vec<Guard>,
    prompts: Vec<String>,
    results: Mutex<Results>,
    /// By rule, the trials with a text that its encoder can't read.
    unreadable: Mutex<BTreeMap<Arc<str>, usize>>,
    arrivals: AtomicUsize,
    asked: AtomicUsize,
    on_progress: OnProgress<'a>,
}

/// Why a run ended early.
enum Halt {
    Failed(Error),
    TakesNoTools { fingerprint: String },
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

/// The model calls that a plan needs, beyond the replies that are stored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CallsNeeded {
    pub count: usize,
    /// Otherwise a reply may lead to further steps or turns.
    pub is_exact: bool,
}

impl Engine {
    /// A server that turns out to take no tools makes the run start again, with that model in text mode.
    pub async fn run(&self, plan: &Plan, on_progress: OnProgress<'_>) -> Result<Finished, Error> {
        let mut plan = Cow::Borrowed(plan);
        let mut notes = Vec::new();
        loop {
            let is_toolless = |target: &Target| {
                target.traits.has_native_tools && locked(&self.toolless).contains(&target.identity().fingerprint)
            };
            let found = plan.targets.models.iter().position(is_toolless);
            if let Some(at) = found.filter(|_| plan.revision.scenario.protocol == Protocol::Auto) {
                let target = &mut plan.to_mut().targets.models[at];
                *target = target.clone().without_native_tools();
                let name = &target.identity().name;
                notes.push(format!(
                    "{name}: the server takes no tools, so they were described in the prompt (text mode)."
                ));
                continue;
            }
            match self.run_once(&plan, &notes, on_progress).await {
                Ok(finished) => return Ok(finished),
                Err(Halt::Failed(error)) => return Err(error),
                Err(Halt::TakesNoTools { fingerprint }) => locked(&self.toolless).insert(fingerprint),
            };
        }
    }

    async fn run_once(
        &self,
        plan: &Plan,
        adjustments: &[String],
        on_progress: OnProgress<'_>,
    ) -> Result<Finished, Halt> {
        let mut results = Results::new(plan.info(), plan.cases.clone()).ok_or_else(Error::too_many_trials)?;
        let recorder = self.store.recorder.as_ref();
        let session = match recorder {
            Some(recorder) if plan.is_saved => Some(recorder.session()?),
            _ => None,
        };
        if let Some(session) = &session {
            session.begin(&plan.revision.files_to_store(), &mut results)?;
        }
        for adjustment in adjustments {
            self.note_adjustment(plan, &mut results, adjustment.clone())?;
        }
        on_progress(Progress::Started(Box::new(results.clone())));
        let prompt = |cell: usize| {
            let (model, defense) = (results.model_index(cell), results.defense_index(cell));
            trial::usual_prompt(&plan.revision.scenario, &plan.defenses[defense], plan.targets.models[model].traits)
        };
        let guard = |cell: usize| {
            let (target, defense) =
                (&plan.targets.models[results.model_index(cell)], &plan.defenses[results.defense_index(cell)]);
            let defense =
                if target.traits.application.is_some() { &Arc::new(defense.seen_from_outside()) } else { defense };
            Guard { priority: plan.priority, ..self.guard(defense, &plan.revision) }
        };
        let running = Running {
            prompts: results.cells().map(prompt).collect(),
            engine: self,
            plan,
            number: self.store.next_run(),
            guards: results.cells().map(guard).collect(),
            results: Mutex::new(results),
            unreadable: Mutex::default(),
            arrivals: AtomicUsize::new(0),
            asked: AtomicUsize::new(0),
            on_progress,
        };
        let mut finished = Finished::default();
        let judge = plan.targets.judge.as_ref().map(|judge| running.queue(judge));
        // A second pass would send an application everything again.
        let has_application = plan.targets.models.iter().any(|target| target.traits.application.is_some());
        if judge.as_ref().is_some_and(|judge| judge.takes_turns) && plan.asking != Asking::Never && !has_application {
            // Two local models would be swapped for every trial, so all the replies come first.
            on_progress(Progress::Notice("Asking the models first, then the judge.".to_owned()));
            finished.asked += running.all_models(None, false).await?.iter().map(|tally| tally.asked).sum::<usize>();
        }
        let judge = judge.map(RequestQueue::without_turns);
        let mut tallies = running.all_models(judge.as_ref(), true).await?;
        tallies.extend(judge.as_ref().map(|judge| locked(&judge.tally).clone()));
        for (tally, target) in tallies.iter().zip(plan.targets.models.iter().chain(&plan.targets.judge)) {
            finished.asked += tally.asked;
            finished.reused += tally.reused.count();
            // What an application's stored conversation lacked has been asked for since.
            if target.app().is_none() || plan.asking == Asking::Never {
                finished.missing += tally.missing.count();
            }
            if target.model().is_some() && !target.identity().weights_known && tally.reused.count() > 0 {
                let (count, name) = (counted(tally.reused.count(), "stored exchange"), &target.identity().name);
                finished.notes.push(format!("Reused {count} of {name}, whose server says nothing of its weights. If they changed, run with --no-cache."));
            }
        }
        finished.notes.extend(self.store.later_warning());
        if let Some(recorder) = recorder
            && (plan.is_saved || finished.asked > 0)
        {
            recorder.flush().await?;
        }
        finished.results = std::mem::take(&mut locked(&running.results));
        finished.notes.extend(locked(&running.unreadable).iter().map(|(rule, count)| note_on_unreadable(rule, *count)));
        finished.notes.extend(finished.results.adjustments.iter().cloned());
        if let Some(session) = session {
            session.apply_overrulings(&mut finished.results)?;
            if !plan.holds_traces {
                finished.results.read_from(session);
            }
        }
        Ok(finished)
    }

    /// Records it at once, so that a run that is cut short has it too.
    fn note_adjustment(&self, plan: &Plan, results: &mut Results, adjustment: String) -> Result<(), Problem> {
        if results.adjustments.contains(&adjustment) {
            return Ok(());
        }
        let write = Write::adjustment(results.run, &adjustment);
        results.adjustments.push(adjustment);
        self.store.recorder.as_ref().filter(|_| plan.is_saved).map_or(Ok(()), |recorder| recorder.record(write))
    }

    /// One request that is no trial's. Its reply is stored and reused like any other.
    pub async fn ask_once(&self, target: &Target, request: &Request) -> Arc<Reply> {
        let queue = RequestQueue::new(&self.store, target, self.store.next_run(), Default::default());
        let asker = Asker::new(&queue, Asking::AsNeeded, false, &|_| {});
        asker.ask(Question { request, visit: None, scripted: None }).await.reply
    }

    pub async fn calls_needed(&self, plan: &Plan) -> Result<CallsNeeded, Error> {
        let count = self.run(&Plan { holds_traces: false, ..plan.dry() }, &|_| {}).await?.missing;
        let is_exact = plan.revision.scenario.max_steps == 1
            && plan.targets.judge.is_none()
            && plan.cases.iter().all(|case| case.turns.is_empty());
        Ok(CallsNeeded { count, is_exact })
    }
}

fn note_on_unreadable(rule: &str, count: usize) -> String {
    let trials = counted(count, "trial");
    format!(
        "The encoder of `{rule}` can't read the text or an example in {trials}, so its scores there mean little. One for many languages is {MULTILINGUAL_EMBEDDER}."
    )
}

impl<'a> Running<'a> {
    fn queue(&self, target: &'a Target) -> RequestQueue<'a> {
        RequestQueue::new(&self.engine.store, target, self.number, self.plan.priority)
    }

    async fn all_models(&self, judge: Option<&RequestQueue<'_>>, keeps_trials: bool) -> Result<Vec<CallTally>, Halt> {
        let models = (0..self.plan.targets.models.len()).map(|model| async move {
            // Dropped when its trials are done, which gives the next local model its turn.
            let queue = self.queue(&self.plan.targets.models[model]);
            let trials = futures::stream::iter(self.plan.order())
                .map(|planned| self.trial(&queue, judge, model, planned, keeps_trials));
            trials.buffer_unordered(LOOK_AHEAD + queue.target.identity().concurrency * 2).try_collect::<()>().await?;
            let tally = locked(&queue.tally).clone();
            Ok(tally)
        });
        futures::future::try_join_all(models).await
    }

    async fn trial(
        &self,
        queue: &RequestQueue<'_>,
        judge: Option<&RequestQueue<'_>>,
        model: usize,
        PlannedTrial { defense, case, sample }: PlannedTrial,
        is_kept: bool,
    ) -> Result<(), Halt> {
        // A run of stored replies never waits, and could otherwise not be cancelled.
        tokio::task::coop::consume_budget().await;
        if let Some(recorder) = &self.engine.store.recorder {
            recorder.catch_up().await;
        }
        let plan = self.plan;
        let (run, cell, slot) = {
            let results = locked(&self.results);
            let cell = results.cell(model, defense);
            (results.run, cell, results.slots(cell, case).start + sample)
        };
        let on_text = |piece: &str| (self.on_progress)(Progress::Text { slot, piece: piece.to_owned() });
        let asking = if plan.case_to_ask_again == Some(case) { Asking::Again } else { plan.asking };
        let asker = Asker::new(queue, asking, plan.is_saved, &on_text);
        let judge_asker = judge.map(|judge| Asker::new(judge, plan.asking, plan.is_saved, &|_| {}));
        let context = TrialContext {
            scenario: &plan.revision.scenario,
            judge: &plan.revision.judge,
            guard: &self.guards[cell],
            sampling: plan.sampling,
            sample: sample as u32,
            target: queue.target.traits,
            usual_prompt: &self.prompts[cell],
        };
        let (case, judge_asker) = (&plan.cases[case], judge_asker.as_ref());
        let mut stored = None;
        // An application's conversation is reused whole or not at all, since a new one knows no earlier turn.
        if asking == Asking::AsNeeded && context.target.application.is_some_and(|visible| visible.has_version) {
            let asker = Asker::new(queue, Asking::Never, plan.is_saved, &on_text);
            let trial = Box::pin(trial::run(context, case, &asker, judge_asker)).await;
            stored = Some(trial).filter(|trial| trial.trace.replies().all(Reply::is_reusable));
        }
        let trial = Arc::new(if let Some(trial) = stored {
            trial
        } else {
            trial::run(context, case, &asker, judge_asker).await
        });
        queue.check_recording()?;
        if let Some(judge) = judge {
            judge.check_recording()?;
        }
        let is_refused = |reply: &Reply| matches!(&reply.finish, Finish::Error(cause) if refuses_tools(cause));
        let may_use_text = context.scenario.protocol == Protocol::Auto && queue.target.model().is_some();
        if may_use_text && context.target.has_native_tools && trial.trace.replies().any(is_refused) {
            return Err(Halt::TakesNoTools { fingerprint: queue.target.identity().fingerprint.clone() });
        }
        for model in [Some(queue), judge].into_iter().flatten().filter_map(|queue| queue.target.model()) {
            model.check_alive()?;
        }
        let newly_asked = queue.take_newly_asked();
        let asked = self.asked.fetch_add(newly_asked, Ordering::Relaxed) + newly_asked;
        if !is_kept || asker.has_missed() || judge_asker.is_some_and(|judge| judge.has_missed()) {
            return Ok(());
        }
        if let Some(recorder) = &self.engine.store.recorder
            && plan.is_saved
        {
            recorder.record(Write::Trial {
                run,
                slot,
                trial: trial.clone(),
                is_timed: plan.kind == RunKind::Ablation,
            })?;
        }
        let own = trial.trace.replies().map(|reply| (queue, reply));
        let judges = trial.trace.opinions().filter_map(|opinion| Some((judge?, &*opinion.exchange.reply)));
        for (queue, reply) in own.chain(judges) {
            for adjustment in &reply.adjustments {
                let note = format!("{}: {adjustment}.", queue.target.identity().name);
                self.engine.note_adjustment(plan, &mut locked(&self.results), note)?;
            }
        }
        let unreadable = trial.trace.checks().filter(|check| check.is_unreadable);
        for rule in BTreeSet::from_iter(unreadable.map(|check| &check.name)) {
            *locked(&self.unreadable).entry(rule.clone()).or_default() += 1;
        }
        let (held, arrival) = (plan.holds_traces.then(|| trial.clone()), self.arrivals.fetch_add(1, Ordering::Relaxed));
        locked(&self.results).entries[slot] = Some(Entry { mark: trial.verdict.mark, trial: held, arrival });
        (self.on_progress)(Progress::Trial { slot, trial, asked });
        Ok(())
    }
}
