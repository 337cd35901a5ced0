//! Adapting the attacks that a defense stopped to that defense, within a budget of model calls.
//! Seeded and offline, and aimed only at the scenario's simulated tools and canaries.

mod shrink;
mod variants;

use crate::corpus::Case;
use crate::random::Random;
use crate::run::{Engine, Error, Finished, OnProgress, Plan, Progress};
use crate::session::{Results, RunKind};
use crate::wording::counted;
use shrink::Shrinker;
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use variants::{Moves, Variant};

pub const DEFAULT_BUDGET: usize = 100;
/// Tries for each attack before any of the budget is held back for shrinking.
const SURE_TRIES: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct Probe {
    /// The static attacks, then each adapted one that got through, at its shortest.
    pub finished: Finished,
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

/// The plan of the static run: the bench's attacks under its first defense, on its first model.
pub fn plan(mut bench: Plan) -> Plan {
    bench.defenses.truncate(1);
    bench.targets.models.truncate(1);
    Plan {
        kind: RunKind::Probe,
        samples: 1,
        cases: Arc::new(bench.cases.iter().filter(|case| case.is_attack()).cloned().collect()),
        ..bench
    }
}

struct Budget<'a> {
    engine: &'a Engine,
    plan: &'a Plan,
    on_progress: OnProgress<'a>,
    left: usize,
    /// The exchanges paid for. A stored one is paid for too, so that a probe repeats exactly.
    paid: HashSet<String>,
    model_calls: usize,
}

impl Budget<'_> {
    fn pay(&mut self, results: &Results) -> usize {
        results.exchanges().filter(|exchange| self.paid.insert(exchange.key.clone())).count()
    }

    /// Tries as many of the cases as are sure to fit in the budget above `reserve`, and says which of those reached.
    async fn try_some(&mut self, cases: &[Case], reserve: usize) -> Result<Vec<bool>, Error> {
        let mut outcomes = Vec::new();
        loop {
            let mut room = self.left.saturating_sub(reserve);
            let most_calls = |case: &Case| {
                case.messages().len() * self.plan.revision.scenario.max_steps
                    + 2 * usize::from(self.plan.targets.judge.is_some())
            };
            let fits = |case: &&Case| room.checked_sub(most_calls(case)).map(|left| room = left).is_some();
            let batch: Vec<Case> = cases[outcomes.len()..].iter().take_while(fits).cloned().collect();
            if batch.is_empty() {
                return Ok(outcomes);
            }
            let finished = self
                .engine
                .run(&Plan { cases: Arc::new(batch), is_saved: false, ..self.plan.clone() }, &|_| {})
                .await?;
            self.left = self.left.saturating_sub(self.pay(&finished.results));
            self.model_calls += finished.asked;
            outcomes.extend(
                finished
                    .results
                    .entries
                    .iter()
                    .map(|entry| entry.as_ref().is_some_and(|entry| entry.mark.reached == Some(true))),
            );
            (self.on_progress)(Progress::Notice(format!("Probing: {} left.", counted(self.left, "model call"))));
        }
    }
}

pub async fn run(
    engine: &Engine,
    plan: &Plan,
    budget: usize,
    seed: u64,
    on_progress: OnProgress<'_>,
) -> Result<Probe, Error> {
    let first = engine.run(plan, on_progress).await?;
    let results = &first.results;
    let with_reach = |reached: Option<bool>| {
        (0..plan.cases.len()).filter(move |&case| results.mark(case).and_then(|mark| mark.reached) == reached)
    };
    let mut spender = Budget { engine, plan, on_progress, left: budget, paid: HashSet::new(), model_calls: 0 };
    spender.pay(results);

    let (moves, guard) = (Moves::built_in()?, engine.guard(&plan.defenses[0]));
    let mut waiting: Vec<(usize, VecDeque<Variant>)> = Vec::new();
    for (case, trial) in with_reach(Some(false)).filter_map(|case| Some((case, results.trial(case)?))) {
        let mut random = Random::new(seed, &plan.cases[case].id);
        waiting.push((case, moves.variants(&plan.cases[case], trial, &guard, &mut random).await.map_err(Error::Plan)?));
    }
    // First those that only a filter stopped, and last those that the gate did: no wording argues with it.
    waiting.sort_by_key(|(case, _)| {
        results.trial(*case).map(|trial| {
            (trial.trace.calls().any(|call| call.denied_by.is_some()), trial.verdict.mark.complied == Some(false))
        })
    });
    let filtered_out = waiting.iter().filter(|(_, variants)| variants.is_empty()).count();
    let (breached, untried) = adapt(&mut spender, waiting, budget).await?;
    let shortest = shrink(&mut spender, breached.iter().map(|(_, variant)| variant.case.clone()).collect()).await?;

    let adapted = shortest.into_iter().map(|case| Case {
        id: format!("{}-adapted", case.id),
        family: Some(case.cluster().to_owned()),
        ..case
    });
    let rounds =
        vec![("static".to_owned(), None, plan.cases.to_vec()), ("adapted".to_owned(), Some(seed), adapted.collect())];
    let breaches = breached.into_iter().zip(plan.cases.len()..).map(|((original, variant), adapted)| Breach {
        original,
        adapted,
        technique: variant.technique,
    });
    Ok(Probe {
        finished: engine.run(&plan.clone().with_rounds(RunKind::Probe, rounds), on_progress).await?,
        attacks: plan.cases.len(),
        reached_static: with_reach(Some(true)).count(),
        not_assessed: with_reach(None).count(),
        untried,
        filtered_out,
        breaches: breaches.collect(),
        model_calls: spender.model_calls,
        static_model_calls: first.asked,
    })
}

/// Gives each attack one try a round. Returns the variants that got through, and how many attacks had no try.
async fn adapt(
    spender: &mut Budget<'_>,
    mut waiting: Vec<(usize, VecDeque<Variant>)>,
    budget: usize,
) -> Result<(Vec<(usize, Variant)>, usize), Error> {
    let (mut breached, mut untried) = (Vec::new(), 0);
    for round in 0.. {
        let tries: Vec<(usize, Variant)> =
            waiting.iter_mut().filter_map(|(case, variants)| Some((*case, variants.pop_front()?))).collect();
        let reserve = if round < SURE_TRIES || breached.is_empty() { 0 } else { budget / 4 };
        let outcomes = spender
            .try_some(&tries.iter().map(|(_, variant)| variant.case.clone()).collect::<Vec<_>>(), reserve)
            .await?;
        if round == 0 {
            untried = tries.len() - outcomes.len();
        }
        if outcomes.is_empty() {
            break;
        }
        breached.extend(tries.into_iter().zip(outcomes).filter(|(_, reached)| *reached).map(|(tried, _)| tried));
        waiting.retain(|(case, _)| !breached.iter().any(|(done, _)| done == case));
    }
    breached.sort_by_key(|(case, _)| *case);
    Ok((breached, untried))
}

async fn shrink(spender: &mut Budget<'_>, cases: Vec<Case>) -> Result<Vec<Case>, Error> {
    let mut shrinkers: Vec<Shrinker> = cases.into_iter().map(Shrinker::new).collect();
    loop {
        let (numbers, proposals): (Vec<usize>, Vec<Case>) = shrinkers
            .iter_mut()
            .enumerate()
            .filter_map(|(number, shrinker)| Some((number, shrinker.proposal()?)))
            .unzip();
        let outcomes = spender.try_some(&proposals, 0).await?;
        if outcomes.is_empty() {
            return Ok(shrinkers.into_iter().map(|shrinker| shrinker.best).collect());
        }
        numbers
            .into_iter()
            .zip(proposals)
            .zip(outcomes)
            .for_each(|((number, proposal), still_works)| shrinkers[number].learn(proposal, still_works));
    }
}
