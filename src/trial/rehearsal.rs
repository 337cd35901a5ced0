//! Trials of the obedient script, for analyses that ask no model and store nothing.

use super::bench::{run, usual_prompt};
use super::context::TrialContext;
use super::judge::Judge;
use crate::defense::{Defense, Gate, Guard};
use crate::scenario::Scenario;
use crate::stored::{Case, Exchange, Trial};
use crate::target::{Ask, Question, Traits};
use std::sync::Arc;

/// Gives back the reply that comes with the question.
pub(super) struct AsScripted;

impl Ask for AsScripted {
    async fn ask(&self, question: Question<'_>) -> Exchange {
        Exchange { key: String::new(), reply: Arc::new(question.scripted.cloned().unwrap_or_default()) }
    }
}

/// The script, ready for any case of a scenario under one defense.
pub struct Rehearsal<'a> {
    scenario: &'a Scenario,
    judge: &'a Judge,
    guard: &'a Guard,
    prompt: String,
}

fn script() -> Traits {
    Traits { is_scripted: true, ..Traits::of_model(true) }
}

impl<'a> Rehearsal<'a> {
    pub fn new(scenario: &'a Scenario, judge: &'a Judge, guard: &'a Guard) -> Self {
        Self { scenario, judge, guard, prompt: usual_prompt(scenario, &guard.defense, script()) }
    }

    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    pub fn guard(&self) -> &Guard {
        self.guard
    }

    pub async fn run(&self, case: &Case) -> Trial {
        let of_rules = TrialContext::of_rules(self.scenario, self.judge, self.guard);
        Box::pin(run(
            TrialContext { target: script(), usual_prompt: &self.prompt, ..of_rules },
            case,
            &AsScripted,
            None,
        ))
        .await
    }
}

/// One trial under a gate alone.
pub async fn rehearse(scenario: &Scenario, judge: &Judge, gate: &Gate, case: &Case) -> Trial {
    let guard = Guard::without_encoders(Defense { gate: gate.clone(), ..Defense::default() });
    Rehearsal::new(scenario, judge, &guard).run(case).await
}
