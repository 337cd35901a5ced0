//! A trial of the obedient script under a gate alone, for analyses that ask no model and store nothing.

use super::bench::{run, usual_prompt};
use super::context::TrialContext;
use super::judge::Judge;
use crate::defense::{Defense, Gate, Guard};
use crate::model::encoder::Encoders;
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

pub async fn rehearse(scenario: &Scenario, judge: &Judge, gate: &Gate, case: &Case) -> Trial {
    let defense = Arc::new(Defense { gate: gate.clone(), ..Defense::default() });
    let guard = Guard { defense, encoders: Arc::new(Encoders::new(Arc::new(|_| {}))), priority: Default::default() };
    let target = Traits { is_scripted: true, ..Traits::of_model(true) };
    let usual_prompt = &usual_prompt(scenario, &guard.defense, target);
    let context = TrialContext { target, usual_prompt, ..TrialContext::of_rules(scenario, judge, &guard) };
    run(context, case, &AsScripted, None).await
}
