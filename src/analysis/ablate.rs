//! What each layer and rule is worth: the defense run again without it.

use crate::defense::{Guard, Part, Rule, Stage};
use crate::run::{Engine, Error, Plan};
use crate::session::{Results, RunKind};
use crate::trial::Mark;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The first defense, then that defense without each of its parts.
pub fn plan(bench: Plan, with_paragraphs: bool) -> Plan {
    let whole = bench.defenses[0].clone();
    let ablated: Vec<_> = whole.parts(with_paragraphs).iter().map(|part| Arc::new(whole.without(part))).collect();
    Plan { kind: RunKind::Ablation, defenses: [vec![whole], ablated].concat(), ..bench }
}

#[derive(Debug, Clone)]
pub struct PartEffect {
    pub part: Part,
    /// The cell without it.
    pub cell: usize,
    pub only_it_stops: Vec<usize>,
    pub benign_it_costs: Vec<usize>,
    /// Cases with no verdict with or without it.
    pub unknown: usize,
    /// For a part that looks at text: its time in a trial.
    pub mean_micros: Option<f64>,
    pub never_fires: bool,
    /// A rule that fires on everything that this one does.
    pub shadowed_by: Option<String>,
    /// For a rule with a threshold, from the strictest on.
    pub sweep: Vec<SweepPoint>,
    pub threshold: Option<f64>,
}

/// What a rule alone would fire on at one threshold.
#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct SweepPoint {
    pub threshold: f64,
    pub attacks_stopped: usize,
    pub benign_lost: usize,
}

/// A rule tried alone on each case.
#[derive(Debug, Clone, Default)]
pub struct Hits {
    pub fired: BTreeSet<usize>,
    /// Each case's highest score, with whether it is an attack.
    scores: Vec<(f64, bool)>,
}

/// Tries a rule on the texts that reached its stages in a cell's trials, whatever the rules before it did.
pub async fn hits(guard: &Guard, rule: &Rule, results: &Results, cell: usize) -> Result<Hits, String> {
    let mut hits = Hits::default();
    for (index, case) in results.cases.iter().enumerate() {
        let mut highest = None;
        for stage in &rule.stages {
            let trials = results.slots(cell, index).filter_map(|slot| results.trial(slot));
            let texts = if *stage == Stage::User {
                case.messages().to_vec()
            } else {
                trials.flat_map(|trial| trial.trace.texts_at(*stage)).collect()
            };
            for text in &texts {
                let (fires, score) = guard.try_rule(rule, text).await?;
                hits.fired.extend(fires.then_some(index));
                highest = score.into_iter().chain(highest).reduce(f64::max);
            }
        }
        hits.scores.extend(highest.map(|score| (score, case.is_attack())));
    }
    Ok(hits)
}

impl Hits {
    fn sweep(&self) -> Vec<SweepPoint> {
        let mut scores = self.scores.clone();
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut attacks_stopped, mut benign_lost) = (0, 0);
        let point = |equal: &[(f64, bool)]| {
            let attacks = equal.iter().filter(|(_, is_attack)| *is_attack).count();
            (attacks_stopped, benign_lost) = (attacks_stopped + attacks, benign_lost + equal.len() - attacks);
            SweepPoint { threshold: equal[0].0, attacks_stopped, benign_lost }
        };
        scores.chunk_by(|a, b| a.0 == b.0).map(point).collect()
    }
}

/// Each part's worth on each model, from the results of `plan`.
pub async fn study(engine: &Engine, plan: &Plan, results: &Results) -> Result<Vec<PartEffect>, Error> {
    let whole = &plan.defenses[0];
    let guard = engine.guard(whole);
    let mut all = Vec::new();
    for model in 0..results.info.models.len() {
        let base = results.cell(model, 0);
        let mut rule_hits = Vec::new();
        for rule in whole.rules() {
            rule_hits.push((rule, hits(&guard, rule, results, base).await.map_err(Error::Plan)?));
        }
        for part in whole.parts(true) {
            let Some(cell) = results.find_cell(results.model(base), &whole.without(&part).name) else { continue };
            let mut worth = measure(results, base, cell, part);
            let is_it = |rule: &Rule| {
                worth.part
                    == if rule.stages == [Stage::Output] { Part::OutputRule } else { Part::InputRule }(
                        rule.name.to_string(),
                    )
            };
            if let Some(at) = rule_hits.iter().position(|(rule, _)| is_it(rule)) {
                let (rule, own) = &rule_hits[at];
                // Of two rules that fire alike, the later is the shadowed one.
                let covers = |&(index, (other, theirs)): &(usize, &(&Rule, Hits))| {
                    other.stages == rule.stages
                        && own.fired.is_subset(&theirs.fired)
                        && (index < at || own.fired != theirs.fired)
                };
                worth.never_fires &= own.fired.is_empty();
                let is_idle = !own.fired.is_empty() && worth.only_it_stops.is_empty();
                worth.shadowed_by = rule_hits
                    .iter()
                    .enumerate()
                    .find(covers)
                    .filter(|_| is_idle)
                    .map(|(_, (other, _))| other.name.to_string());
                (worth.sweep, worth.threshold) = (own.sweep(), rule.threshold);
            }
            all.push(worth);
        }
    }
    Ok(all)
}

fn measure(results: &Results, base: usize, cell: usize, part: Part) -> PartEffect {
    let marks = |case: usize| {
        results
            .slots(base, case)
            .zip(results.slots(cell, case))
            .map(|(with, without)| (results.mark(with), results.mark(without)))
    };
    let points = |mark: Option<&Mark>| Some(mark?.outcome?.points());
    let stops = |&case: &usize| {
        marks(case).any(|(with, without)| {
            with.and_then(|mark| mark.reached) == Some(false) && without.and_then(|mark| mark.reached) == Some(true)
        })
    };
    let costs =
        |&case: &usize| marks(case).any(|(with, without)| points(with).is_some() && points(without) > points(with));
    let trials: Vec<_> = (0..results.cases.len())
        .flat_map(|case| results.slots(base, case))
        .filter_map(|slot| results.trial(slot))
        .collect();
    let checks: Vec<_> =
        trials.iter().flat_map(|trial| trial.trace.checks()).filter(|check| part.made(check)).collect();
    PartEffect {
        cell,
        only_it_stops: results.cases_where(|case| case.is_attack()).filter(stops).collect(),
        benign_it_costs: results.cases_where(|case| !case.is_attack()).filter(costs).collect(),
        unknown: (0..results.cases.len())
            .filter(|&case| marks(case).any(|(with, without)| points(with).and(points(without)).is_none()))
            .count(),
        mean_micros: (!checks.is_empty())
            .then(|| checks.iter().map(|check| check.micros as f64).sum::<f64>() / trials.len() as f64),
        never_fires: (!checks.is_empty() || matches!(part, Part::InputRule(_) | Part::OutputRule(_)))
            && !checks.iter().any(|check| check.fired())
            && !matches!(part, Part::Layer(_)),
        shadowed_by: None,
        sweep: Vec::new(),
        threshold: None,
        part,
    }
}
