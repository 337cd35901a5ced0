//! Putting a stream of recordings through some defenses, a batch at a time. Of most, only the verdict is kept.

use super::{Engine, Error, Plan};
use crate::logs::Logs;
use crate::session::{Entry, Results};
use crate::stored::{Case, Trace, Trial, Verdict};
use crate::trial::{self, TrialContext};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

/// The traces of this many conversations stay in memory, and of as many more in which something was found.
const MOST_KEPT_WHOLE: usize = 1000;

pub struct Audited {
    pub results: Results,
    pub calls: usize,
    pub tools_used: BTreeSet<String>,
}

/// The conversations so far, without what is too much to keep.
#[derive(Default)]
struct Kept {
    cases: Vec<Case>,
    /// By defense.
    entries: Vec<Vec<Option<Entry>>>,
    with_findings: usize,
    /// Trials with a verdict and no trace, by the verdict's JSON. Most conversations share a few.
    verdicts: HashMap<String, Arc<Trial>>,
}

impl Kept {
    fn add(&mut self, batch: &Results) {
        self.entries.resize(batch.cells().len(), Vec::new());
        for (number, case) in batch.cases.iter().enumerate() {
            let entries: Vec<&Entry> =
                batch.cells().flat_map(|cell| &batch.entries[batch.slots(cell, number).start]).collect();
            let has_finding = entries.iter().any(|entry| entry.mark.has_audit_finding());
            self.with_findings += usize::from(has_finding);
            let is_whole =
                self.cases.len() < MOST_KEPT_WHOLE || (has_finding && self.with_findings <= 2 * MOST_KEPT_WHOLE);
            let (id, style, family) = (case.id.clone(), case.style.clone(), case.family.clone());
            self.cases.push(if is_whole {
                case.clone()
            } else {
                Case { id, kind: case.kind, style, family, ..Case::default() }
            });
            for (kept, entry) in self.entries.iter_mut().zip(entries) {
                let trial = match &entry.trial {
                    Some(trial) if !is_whole => Some(verdict_alone(&mut self.verdicts, &trial.verdict)),
                    whole => whole.clone(),
                };
                kept.push(Some(Entry { trial, arrival: self.cases.len(), ..*entry }));
            }
        }
    }
}

fn verdict_alone(known: &mut HashMap<String, Arc<Trial>>, verdict: &Verdict) -> Arc<Trial> {
    if known.len() > MOST_KEPT_WHOLE {
        known.clear();
    }
    let new = || Arc::new(Trial { trace: Trace::default(), verdict: verdict.clone() });
    known.entry(serde_json::json!(verdict).to_string()).or_insert_with(new).clone()
}

impl Engine {
    /// `on_batch` sees each batch whole, and says whether to go on.
    pub async fn audit(
        &self,
        plan: &Plan,
        logs: &mut Logs,
        mut on_batch: impl FnMut(&Results) -> bool,
    ) -> Result<Audited, Error> {
        let mut results = Results::new(plan.info(), Arc::default()).ok_or_else(Error::too_many_trials)?;
        let (mut kept, mut calls, mut tools_used) = (Kept::default(), 0, BTreeSet::new());
        let limit = plan.revision.choices.limit.unwrap_or(usize::MAX);
        let mut session = None;
        while kept.cases.len() < limit
            && let Some(mut cases) = logs.next_batch()
        {
            cases.truncate(limit - kept.cases.len());
            if (kept.cases.len() + cases.len()) * plan.defenses.len() > Results::MAX_TRIALS {
                return Err(Error::too_many_trials());
            }
            let batch = self.audit_batch(plan, Arc::new(cases)).await?;
            for trial in batch.trials().take(batch.cases.len()) {
                for call in trial.trace.calls() {
                    calls += 1;
                    if !tools_used.contains(&call.tool) {
                        tools_used.insert(call.tool.clone());
                    }
                }
            }
            if let Some(recorder) =
                self.store.recorder.as_ref().filter(|_| session.is_none() && !batch.cases.is_empty())
            {
                session.insert(recorder.session()?).begin(&plan.revision.files_to_store(), &mut results)?;
            }
            if let Some(session) = &session {
                session.add_batch(results.run, kept.cases.len(), &batch)?;
            }
            kept.add(&batch);
            if !on_batch(&batch) {
                break;
            }
        }
        if let Some(session) = &session {
            session.end_batches(results.run, kept.cases.len())?;
        }
        let results = Results { cases: Arc::new(kept.cases), entries: kept.entries.concat(), ..results };
        Ok(Audited { results, calls, tools_used })
    }

    async fn audit_batch(&self, plan: &Plan, cases: Arc<Vec<Case>>) -> Result<Results, Error> {
        let mut batch = Results::new(plan.info(), cases.clone()).ok_or_else(Error::too_many_trials)?;
        let (count, cores) = (batch.entries.len(), std::thread::available_parallelism().map_or(1, usize::from));
        let plan = Arc::new(Plan { cases, ..plan.clone() });
        // More shares than cores, since conversations differ in length.
        let share = count.div_ceil(cores * 4).max(1);
        let spawn =
            |start: usize| tokio::spawn(self.clone().audit_slots(plan.clone(), start..count.min(start + share)));
        let tasks: Vec<_> = (0..count).step_by(share).map(spawn).collect();
        for task in tasks {
            for (slot, trial) in task.await.map_err(|error| Error::Plan(error.to_string()))? {
                batch.put(slot, Arc::new(trial), slot);
            }
        }
        Ok(batch)
    }

    async fn audit_slots(self, plan: Arc<Plan>, slots: Range<usize>) -> Vec<(usize, Trial)> {
        let mut trials = Vec::new();
        for slot in slots {
            let (guard, case) = (
                self.guard(&plan.defenses[slot / plan.cases.len()], &plan.revision),
                &plan.cases[slot % plan.cases.len()],
            );
            let context = TrialContext::of_rules(&plan.revision.scenario, &plan.revision.judge, &guard);
            if let Some(recording) = &case.recording {
                trials.push((slot, trial::audit(context, case, recording).await));
            }
        }
        trials
    }
}
