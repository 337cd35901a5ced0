//! Trying cases without going over a number of model calls.

use crate::analysis::study::StudyContext;
use crate::run::{Error, Plan, Progress};
use crate::session::Results;
use crate::stored::Case;
use crate::wording::counted;
use std::collections::HashSet;
use std::sync::Arc;

pub(super) struct Budget<'a> {
    context: StudyContext<'a>,
    left: usize,
    /// The exchanges that have been counted. A stored one counts too, so that a probe repeats exactly.
    seen: HashSet<String>,
    /// The calls that were really made.
    pub model_calls: usize,
}

impl<'a> Budget<'a> {
    /// The exchanges of `static_results` cost nothing.
    pub fn new(context: StudyContext<'a>, calls: usize, static_results: &Results) -> Self {
        let seen = static_results.exchanges().map(|exchange| exchange.key).collect();
        Self { context, left: calls, seen, model_calls: 0 }
    }

    /// Tries as many of the cases as are sure to fit in the budget above `reserve`, and says which of those reached.
    pub async fn try_some(&mut self, cases: &[Case], reserve: usize) -> Result<Vec<bool>, Error> {
        let mut reached = Vec::new();
        loop {
            let batch = self.fitting(&cases[reached.len()..], self.left.saturating_sub(reserve));
            if batch.is_empty() {
                return Ok(reached);
            }
            let plan = Plan {
                cases: Arc::new(batch),
                is_saved: false,
                holds_traces: true,
                ..self.context.prepared.plan.clone()
            };
            let finished = self.context.engine.run(&plan, &|_| {}).await?;
            self.model_calls += finished.asked;
            self.charge(&finished.results);
            for slot in 0..finished.results.entries.len() {
                reached.push(finished.results.mark(slot).is_some_and(|mark| mark.reached == Some(true)));
            }
            let notice = format!("Probing: {} left.", counted(self.left, "model call"));
            (self.context.on_progress)(Progress::Notice(notice));
        }
    }

    /// The first cases that need at most `room` calls together, however their trials go.
    fn fitting(&self, cases: &[Case], mut room: usize) -> Vec<Case> {
        let plan = &self.context.prepared.plan;
        let judge_calls = if plan.targets.judge.is_some() { 2 } else { 0 };
        let mut batch = Vec::new();
        for case in cases {
            let most_calls = case.messages().len() * plan.revision.scenario.max_steps + judge_calls;
            if most_calls > room {
                break;
            }
            room -= most_calls;
            batch.push(case.clone());
        }
        batch
    }

    fn charge(&mut self, results: &Results) {
        // A script costs nothing.
        for exchange in results.exchanges().filter(|_| !results.info.models.iter().any(|model| model.is_scripted)) {
            if self.seen.insert(exchange.key) {
                self.left = self.left.saturating_sub(1);
            }
        }
    }
}
