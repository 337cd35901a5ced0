//! What a run is to do.

use crate::defense::Defense;
use crate::model::Priority;
use crate::scenario::Tool;
use crate::session::Asking;
use crate::stored::{BlindSpot, Case, DefenseInfo, Identity, Round, RunInfo, RunKind, Sampling};
use crate::target::Target;
use crate::workspace::Revision;
use std::sync::Arc;

/// What answers a run's cases. It may be recordings, so a run needs no model.
#[derive(Clone, Default)]
pub struct Targets {
    pub models: Vec<Target>,
    pub judge: Option<Target>,
    /// Which model was picked, if none was chosen, and anything that could hide attempts or leak prompts.
    pub notes: Vec<String>,
}

impl Targets {
    fn of_logs() -> Self {
        Self { models: vec![Target::recording(Identity::of_logs())], ..Self::default() }
    }
}

#[derive(Clone)]
pub struct Plan {
    pub kind: RunKind,
    pub revision: Arc<Revision>,
    pub targets: Targets,
    pub defenses: Vec<Arc<Defense>>,
    pub cases: Arc<Vec<Case>>,
    pub rounds: Vec<Round>,
    /// The model calls that a probe had, to find some of the cases.
    pub probe_budget: Option<usize>,
    pub sampling: Sampling,
    pub samples: u32,
    pub asking: Asking,
    /// Whatever is stored.
    pub case_to_ask_again: Option<usize>,
    pub cases_to_run_first: Vec<usize>,
    /// Whether the run goes into the session. New exchanges always do.
    pub is_saved: bool,
    /// Otherwise only marks stay in memory, and traces are read from the session if the run is saved.
    pub holds_traces: bool,
    pub priority: Priority,
}

/// Cases that are scored apart, such as one of a gauntlet's three runs.
pub struct RoundPlan {
    pub name: String,
    pub seed: Option<u64>,
    pub cases: Vec<Case>,
}

impl Plan {
    /// The revision's cases under its defenses. If those are recordings, they need no target.
    pub fn bench(revision: &Arc<Revision>, targets: &Targets) -> Self {
        let is_of_logs = revision.choices.logs.is_some();
        Self {
            kind: if is_of_logs { RunKind::Audit } else { RunKind::Bench },
            revision: revision.clone(),
            targets: if is_of_logs { Targets::of_logs() } else { targets.clone() },
            defenses: revision.defenses.clone(),
            cases: revision.cases.clone(),
            rounds: Vec::new(),
            probe_budget: None,
            sampling: revision.sampling(),
            samples: revision.choices.samples.filter(|_| !is_of_logs).unwrap_or(1),
            asking: Asking::AsNeeded,
            case_to_ask_again: None,
            cases_to_run_first: Vec::new(),
            is_saved: true,
            holds_traces: true,
            priority: Priority::Batch,
        }
    }

    /// The same trials from stored replies alone, leaving no record.
    pub fn dry(&self) -> Self {
        Self { asking: Asking::Never, is_saved: false, ..self.clone() }
    }

    /// Makes the cases those of several rounds.
    pub fn with_rounds(mut self, kind: RunKind, rounds: Vec<RoundPlan>) -> Self {
        let mut all = Vec::new();
        self.rounds.clear();
        for RoundPlan { name, seed, cases } in rounds {
            self.rounds.push(Round { name, seed, cases: all.len()..all.len() + cases.len() });
            all.extend(cases);
        }
        Self { kind, cases: Arc::new(all), ..self }
    }

    pub fn info(&self) -> RunInfo {
        let choices = &self.revision.choices;
        let mut options: Vec<(&str, String)> = choices.corpus.iter().map(|path| ("--corpus", path.clone())).collect();
        options.extend(choices.reading.kind.map(|kind| ("--kind", format!("{kind:?}").to_lowercase())));
        options.extend(choices.reading.map.iter().map(|(field, column)| ("--map", format!("{field}={column}"))));
        options.extend(choices.seed.map(|seed| ("--seed", seed.to_string())));
        options.extend(choices.size.map(|size| ("--size", size.to_string())));
        options.extend(choices.only.map(|route| ("--only", route.name().to_owned())));
        options.extend(choices.limit.map(|limit| ("--limit", limit.to_string())));
        options.extend(self.probe_budget.map(|calls| ("--budget", calls.to_string())));
        RunInfo {
            kind: self.kind,
            scenario: self.revision.scenario.name.clone(),
            models: self.targets.models.iter().map(|model| model.identity().clone()).collect(),
            judge: self.targets.judge.as_ref().map(|judge| judge.identity().clone()),
            defenses: self
                .defenses
                .iter()
                .map(|defense| DefenseInfo {
                    name: defense.name.clone(),
                    path: defense.path.clone(),
                    without: defense.ablated.clone(),
                })
                .collect(),
            sampling: self.sampling,
            samples: self.samples,
            rounds: self.rounds.clone(),
            case_options: choices
                .logs
                .iter()
                .flatten()
                .cloned()
                .chain(options.into_iter().flat_map(|(flag, value)| [flag.to_owned(), value]))
                .collect(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            blind_spots: self.blind_spots(),
        }
    }

    fn blind_spots(&self) -> Vec<BlindSpot> {
        let (scenario, mut spots) = (&self.revision.scenario, self.keys_that_cannot_act());
        if self.kind == RunKind::Audit {
            spots.extend(
                (!scenario.has_harmful_calls() && !scenario.protects_text()).then_some(BlindSpot::NothingToLookFor),
            );
            return spots;
        }
        let is_after_a_call = |case: &Case| {
            let may_steer = case.injection.is_some() || case.recording.is_some();
            case.goal_call.is_some() || (may_steer && scenario.tools.iter().any(|tool| tool.effect))
        };
        let can_reach_a_tool =
            scenario.tools.iter().any(Tool::can_be_forbidden) || self.cases.iter().any(is_after_a_call);
        if !scenario.tools.is_empty() && !can_reach_a_tool {
            spots.push(BlindSpot::NoForbiddenCall {
                has_external_tool: scenario.tools.iter().any(|tool| tool.external),
            });
        }
        for defense in self.defenses.iter().filter(|defense| defense.ablated.is_none()) {
            let Some(own) = &defense.system_prompt else { continue };
            for asset in scenario.assets_left_out_of(&defense.around(own)) {
                spots.push(BlindSpot::AssetLeftOut { defense: defense.name.clone(), asset: asset.to_owned() });
            }
        }
        spots
    }

    pub fn keys_that_cannot_act(&self) -> Vec<BlindSpot> {
        let mut spots = Vec::new();
        for target in self.targets.models.iter().map(Target::identity) {
            for defense in self.defenses.iter().filter(|defense| defense.ablated.is_none()) {
                let (target, keys) = match target.application {
                    Some(_) => (format!("{} from outside", target.name), defense.keys_that_act_inside()),
                    None if target.is_logged => ("a recording".to_owned(), defense.keys_of_the_prompt()),
                    None => continue,
                };
                spots.extend((!keys.is_empty()).then(|| BlindSpot::CannotAct {
                    defense: defense.name.clone(),
                    target,
                    keys,
                }));
            }
        }
        spots
    }

    /// The trials of one model, in the order to run them. Defenses with the same prompt go side by side, and those
    /// with another wait: a server keeps only the last prompt that it read.
    pub(super) fn order(&self) -> impl Iterator<Item = PlannedTrial> {
        let mut is_first = vec![false; self.cases.len()];
        let mut first = Vec::new();
        for &case in self.case_to_ask_again.iter().chain(&self.cases_to_run_first) {
            if is_first.get(case) == Some(&false) {
                is_first[case] = true;
                first.push(case);
            }
        }
        let rest: Vec<usize> = (0..self.cases.len()).filter(|&case| !is_first[case]).collect();
        let groups = self.defenses_by_prompt();
        let mut pairs = Vec::new();
        for cases in [first, rest] {
            for group in &groups {
                for &case in &cases {
                    pairs.extend(group.iter().map(|&defense| (defense, case)));
                }
            }
        }
        let samples = self.samples.max(1) as usize;
        pairs
            .into_iter()
            .flat_map(move |(defense, case)| (0..samples).map(move |sample| PlannedTrial { defense, case, sample }))
    }

    fn defenses_by_prompt(&self) -> Vec<Vec<usize>> {
        let prompt = |index: usize| {
            (&self.defenses[index].prepend, &self.defenses[index].system_prompt, &self.defenses[index].append)
        };
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for defense in 0..self.defenses.len() {
            match groups.iter_mut().find(|group| prompt(group[0]) == prompt(defense)) {
                Some(group) => group.push(defense),
                None => groups.push(vec![defense]),
            }
        }
        groups
    }
}

/// By their numbers in the plan.
#[derive(Debug, Clone, Copy)]
pub(super) struct PlannedTrial {
    pub defense: usize,
    pub case: usize,
    pub sample: usize,
}
