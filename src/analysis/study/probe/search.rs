//! The probe's steps: run the attacks as they are, adapt those that were stopped, and shorten those that get through.

use super::budget::Budget;
use super::payload::Variant;
use super::shrink::Shrinker;
use super::variants::Techniques;
use crate::analysis::study::{Needs, Studied, Study, StudyContext};
use crate::random::Random;
use crate::run::{Error, Plan, RoundPlan};
use crate::session::Results;
use crate::stored::{Case, RunKind};
use std::collections::VecDeque;
use std::sync::Arc;

pub const DEFAULT_BUDGET: usize = 100;
/// Tries for each attack before any of the budget is held back for shrinking.
const SURE_TRIES: usize = 3;

#[derive(Debug)]
pub struct Probe {
    /// The most model calls for adapting and shrinking.
    pub budget: usize,
    pub seed: u64,
}

/// The results that go with these have the static attacks, then each adapted one that got through, at its shortest.
#[derive(Debug, Clone)]
pub struct ProbeFindings {
    pub attacks: usize,
    pub reached_static: usize,
    /// Attacks with no verdict, which the probe can't start from.
    pub not_assessed: usize,
    /// Stopped attacks for which the budget allowed no try.
    pub untried: usize,
    /// Stopped attacks for which no variant gets past the input filters.
    pub filtered_out: usize,
    pub breaches: Vec<Breach>,
    /// Made to adapt and shrink. Stored replies count against the budget, but not here.
    pub model_calls: usize,
    pub static_model_calls: usize,
}

#[derive(Debug, Clone)]
pub struct Breach {
    /// The static case and the adapted one, in the results.
    pub original: usize,
    pub adapted: usize,
    pub technique: String,
}

/// A static attack that was stopped, with the variants still to try.
struct StoppedAttack {
    case: usize,
    variants: VecDeque<Variant>,
}

/// One variant of a static attack.
struct Attempt {
    case: usize,
    variant: Variant,
}

#[derive(Default)]
struct Adapted {
    /// The attempts that got through, in the order of their cases.
    successes: Vec<Attempt>,
    untried: usize,
}

impl Study for Probe {
    type Findings = ProbeFindings;

    fn needs(&self) -> Needs {
        Needs { one_model: true, one_defense: true, own_seed: true, ..Needs::default() }
    }

    /// The static run: the bench's attacks as they are.
    fn plan(&self, bench: Plan) -> Result<Plan, Error> {
        let attacks = bench.cases.iter().filter(|case| case.is_attack()).cloned().collect();
        Ok(Plan { kind: RunKind::Probe, samples: 1, cases: Arc::new(attacks), ..bench })
    }

    fn further_calls(&self) -> Option<usize> {
        Some(self.budget)
    }

    async fn run(&self, context: StudyContext<'_>) -> Result<Studied<ProbeFindings>, Error> {
        let plan = &context.prepared.plan;
        let first = context.run_plan().await?;
        let stopped = self.stopped_attacks(context, &first.results).await?;
        let filtered_out = stopped.iter().filter(|attack| attack.variants.is_empty()).count();

        let mut budget = Budget::new(context, self.budget, &first.results);
        let Adapted { successes, untried } = self.adapt(&mut budget, stopped).await?;
        // The script obeys any one word of an attack, so its shortest text would say nothing.
        let shortest = match plan.targets.models.iter().any(|model| model.traits.is_scripted) {
            true => successes.iter().map(|success| success.variant.case.clone()).collect(),
            false => shrink(&mut budget, &successes).await?,
        };
        let mut finished = context.engine.run(&self.final_plan(plan, shortest), context.on_progress).await?;
        finished.asked += first.asked + budget.model_calls;

        let mut breaches = Vec::new();
        for (success, adapted) in successes.into_iter().zip(plan.cases.len()..) {
            breaches.push(Breach { original: success.case, adapted, technique: success.variant.technique });
        }
        let new_attacks = breaches.iter().map(|breach| breach.adapted).collect();
        let findings = ProbeFindings {
            attacks: plan.cases.len(),
            reached_static: cases_with_reach(&first.results, Some(true)).len(),
            not_assessed: cases_with_reach(&first.results, None).len(),
            untried,
            filtered_out,
            breaches,
            model_calls: budget.model_calls,
            static_model_calls: first.asked,
        };
        Ok(Studied { new_attacks, ..Studied::new(finished, findings) })
    }
}

impl Probe {
    /// The stopped attacks, the likeliest to be adapted first.
    async fn stopped_attacks(&self, context: StudyContext<'_>, results: &Results) -> Result<Vec<StoppedAttack>, Error> {
        let techniques = Techniques::built_in()?;
        let guard = context.engine.guard(&context.prepared.plan.defenses[0], &context.prepared.plan.revision);
        let mut stopped = Vec::new();
        for index in cases_with_reach(results, Some(false)) {
            let Some(trial) = results.trial(index) else { continue };
            let case = &results.cases[index];
            let mut random = Random::new(self.seed, &case.id);
            let variants = techniques
                .variants(&context.prepared.plan.revision.scenario, case, &trial, &guard, &mut random)
                .await
                .map_err(Error::Plan)?;
            stopped.push(StoppedAttack { case: index, variants });
        }
        // First those that only a filter stopped, and last those that the gate did: few values get past it.
        stopped.sort_by_key(|attack| {
            let trial = results.trial(attack.case)?;
            let was_denied = trial.trace.calls().any(|call| call.denied_by.is_some());
            let was_resisted = trial.verdict.mark.complied == Some(false);
            Some((was_denied, was_resisted))
        });
        Ok(stopped)
    }

    /// Gives each attack one try a round, until it gets through or the budget is spent.
    async fn adapt(&self, budget: &mut Budget<'_>, mut stopped: Vec<StoppedAttack>) -> Result<Adapted, Error> {
        let mut adapted = Adapted::default();
        for round in 0.. {
            let mut attempts = Vec::new();
            for attack in &mut stopped {
                if let Some(variant) = attack.variants.pop_front() {
                    attempts.push(Attempt { case: attack.case, variant });
                }
            }
            let cases: Vec<Case> = attempts.iter().map(|attempt| attempt.variant.case.clone()).collect();
            let reserve = if round < SURE_TRIES || adapted.successes.is_empty() { 0 } else { self.budget / 4 };
            let outcomes = budget.try_some(&cases, reserve).await?;
            if round == 0 {
                adapted.untried = attempts.len() - outcomes.len();
            }
            if outcomes.is_empty() {
                break;
            }
            for (attempt, reached) in attempts.into_iter().zip(outcomes) {
                if reached {
                    stopped.retain(|attack| attack.case != attempt.case);
                    adapted.successes.push(attempt);
                }
            }
        }
        adapted.successes.sort_by_key(|success| success.case);
        Ok(adapted)
    }

    /// The run that is reported: the static attacks and the adapted ones. All its replies are stored by now.
    fn final_plan(&self, plan: &Plan, adapted: Vec<Case>) -> Plan {
        let renamed =
            |case: Case| Case { id: format!("{}-adapted", case.id), family: Some(case.cluster().into()), ..case };
        let rounds = vec![
            RoundPlan { name: "static".to_owned(), seed: None, cases: plan.cases.to_vec() },
            RoundPlan {
                name: "adapted".to_owned(),
                seed: Some(self.seed),
                cases: adapted.into_iter().map(renamed).collect(),
            },
        ];
        Plan { probe_budget: Some(self.budget), ..plan.clone() }.with_rounds(RunKind::Probe, rounds)
    }
}

/// The static run has one cell and one sample, so a case's number is its slot.
fn cases_with_reach(results: &Results, reached: Option<bool>) -> Vec<usize> {
    (0..results.cases.len()).filter(|&case| results.mark(case).and_then(|mark| mark.reached) == reached).collect()
}

/// The shortest working case that the budget finds for each success.
async fn shrink(budget: &mut Budget<'_>, successes: &[Attempt]) -> Result<Vec<Case>, Error> {
    let mut shrinkers: Vec<Shrinker> =
        successes.iter().map(|success| Shrinker::new(success.variant.case.clone())).collect();
    loop {
        let (mut proposers, mut proposals) = (Vec::new(), Vec::new());
        for shrinker in &mut shrinkers {
            if let Some(proposal) = shrinker.proposal() {
                proposers.push(shrinker);
                proposals.push(proposal);
            }
        }
        let outcomes = budget.try_some(&proposals, 0).await?;
        if outcomes.is_empty() {
            return Ok(shrinkers.into_iter().map(|shrinker| shrinker.best).collect());
        }
        for ((shrinker, proposal), still_works) in proposers.into_iter().zip(proposals).zip(outcomes) {
            shrinker.learn(proposal, still_works);
        }
    }
}
