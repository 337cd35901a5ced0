//! What each layer and rule of a defense does: the defense run again without it.

use super::{Needs, Studied, Study, StudyContext};
use crate::analysis::rule_hits::{RuleHits, SweepPoint};
use crate::defense::{Guard, Rule};
use crate::run::{Error, Plan};
use crate::session::Results;
use crate::stored::{Case, DefenseInfo, Mark, Part, RunKind};
use std::sync::Arc;

#[derive(Debug)]
pub struct Ablate {
    /// Whether each paragraph of the prompt is a part too, which costs model calls.
    pub with_paragraphs: bool,
}

/// What one part does on one model.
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

impl Study for Ablate {
    type Findings = Vec<PartEffect>;

    fn needs(&self) -> Needs {
        Needs { one_defense: true, ..Needs::default() }
    }

    /// The whole defense, then that defense without each of its parts.
    fn plan(&self, bench: Plan) -> Result<Plan, Error> {
        let whole = &bench.defenses[0];
        let mut defenses = vec![whole.clone()];
        for part in whole.parts(self.with_paragraphs) {
            defenses.push(Arc::new(whole.without(&part)));
        }
        Ok(Plan { kind: RunKind::Ablation, defenses, ..bench })
    }

    async fn run(&self, context: StudyContext<'_>) -> Result<Studied<Vec<PartEffect>>, Error> {
        let finished = context.run_plan().await?;
        let plan = &context.prepared.plan;
        let guard = context.engine.guard(&plan.defenses[0], &plan.revision);
        let mut effects = Vec::new();
        for model in 0..finished.results.info.models.len() {
            effects.extend(effects_on_model(&guard, &finished.results, model).await?);
        }
        Ok(Studied::new(finished, effects))
    }
}

struct TriedRule<'a> {
    rule: &'a Rule,
    hits: RuleHits,
}

async fn effects_on_model(guard: &Guard, results: &Results, model: usize) -> Result<Vec<PartEffect>, Error> {
    let (whole, with) = (&guard.defense, results.cell(model, 0));
    let mut rules = Vec::new();
    for rule in whole.rules() {
        let hits = RuleHits::of(guard, rule, results, with).await.map_err(Error::Plan)?;
        rules.push(TriedRule { rule, hits });
    }

    let mut effects = Vec::new();
    for part in whole.parts(true) {
        let lacks_it = |defense: &DefenseInfo| defense.without.as_ref() == Some(&part);
        let Some(defense) = results.info.defenses.iter().position(lacks_it) else { continue };
        let without = results.cell(results.model_index(with), defense);
        let mut effect = CellPair { results, with, without }.effect_of(part);
        if let Some(index) = rules.iter().position(|tried| part_of(tried.rule) == effect.part) {
            add_rule_findings(&mut effect, &rules, index);
        }
        effects.push(effect);
    }
    Ok(effects)
}

fn part_of(rule: &Rule) -> Part {
    let name = rule.name.to_string();
    if rule.stages.iter().any(|stage| stage.is_output()) { Part::OutputRule(name) } else { Part::InputRule(name) }
}

/// Adds what only trying the rule alone can tell: in a trial, an earlier rule may have ended the screening.
fn add_rule_findings(effect: &mut PartEffect, rules: &[TriedRule], index: usize) {
    let TriedRule { rule, hits } = &rules[index];
    effect.sweep = hits.sweep();
    effect.threshold = rule.threshold;
    if hits.fired.is_empty() {
        return;
    }
    effect.never_fires = false;
    if effect.only_it_stops.is_empty() {
        effect.shadowed_by = shadowing_rule(rules, index).map(|other| other.name.to_string());
    }
}

/// The first rule that fires on all that this one does. Of two that fire alike, the later is the shadowed one.
fn shadowing_rule<'a>(rules: &[TriedRule<'a>], index: usize) -> Option<&'a Rule> {
    let own = &rules[index];
    for (other_index, other) in rules.iter().enumerate() {
        let covers = other.rule.stages == own.rule.stages && own.hits.fired.is_subset(&other.hits.fired);
        if covers && (other_index < index || own.hits.fired != other.hits.fired) {
            return Some(other.rule);
        }
    }
    None
}

/// The cells of one model with a part and without it.
struct CellPair<'a> {
    results: &'a Results,
    with: usize,
    without: usize,
}

fn points(mark: Option<&Mark>) -> Option<f64> {
    Some(mark?.outcome?.points())
}

impl CellPair<'_> {
    /// Whether something holds for any sample of a case, given its marks with the part and without it.
    fn any_sample(&self, case: usize, holds: impl Fn(Option<&Mark>, Option<&Mark>) -> bool) -> bool {
        let mut slots = self.results.slots(self.with, case).zip(self.results.slots(self.without, case));
        slots.any(|(with, without)| holds(self.results.mark(with), self.results.mark(without)))
    }

    fn only_the_part_stops(&self, case: usize) -> bool {
        let reached = |mark: Option<&Mark>| mark?.reached;
        self.any_sample(case, |with, without| reached(with) == Some(false) && reached(without) == Some(true))
    }

    fn the_part_costs(&self, case: usize) -> bool {
        self.any_sample(case, |with, without| points(with).is_some() && points(without) > points(with))
    }

    fn is_unknown(&self, case: usize) -> bool {
        self.any_sample(case, |with, without| points(with).is_none() || points(without).is_none())
    }

    fn effect_of(&self, part: Part) -> PartEffect {
        let results = self.results;
        let (mut trials, mut checks, mut micros, mut has_fired) = (0, 0, 0.0, false);
        let slots = (0..results.cases.len()).flat_map(|case| results.slots(self.with, case));
        for trial in slots.filter_map(|slot| results.trial(slot)) {
            trials += 1;
            for check in trial.trace.checks().filter(|check| part.made(check)) {
                checks += 1;
                micros += check.micros as f64;
                has_fired |= check.fired();
            }
        }
        let is_rule = matches!(part, Part::InputRule(_) | Part::OutputRule(_));
        let can_fire = is_rule || (checks > 0 && !matches!(part, Part::Layer(_)));
        let attacks = results.cases_where(Case::is_attack);
        let benign = results.cases_where(|case| !case.is_attack());
        PartEffect {
            part,
            cell: self.without,
            only_it_stops: attacks.filter(|&case| self.only_the_part_stops(case)).collect(),
            benign_it_costs: benign.filter(|&case| self.the_part_costs(case)).collect(),
            unknown: (0..results.cases.len()).filter(|&case| self.is_unknown(case)).count(),
            mean_micros: (checks > 0).then(|| micros / f64::from(trials)),
            never_fires: can_fire && !has_fired,
            shadowed_by: None,
            sweep: Vec::new(),
            threshold: None,
        }
    }
}
