//! Which cases a run has: the files chosen, else the workspace's corpus, else generated ones.

use super::Choices;
use super::kept::KEPT;
use super::layout::CORPUS;
use crate::arguments::Arguments;
use crate::corpus::generate::{self, DEFAULT_SEED, DEFAULT_TICKETS, Pool, Route, Selection};
use crate::corpus::import::import_file;
use crate::files::Files;
use crate::problem::Problem;
use crate::scenario::{Carrier, Generator, Scenario};
use crate::stored::Case;
use crate::wording::excerpt;
use std::collections::HashMap;

/// Attacks on the bench, where the gauntlet's generator makes them.
const BENCH_ATTACKS: usize = 30;
/// For an agent, enough for every family that isn't held out.
const AGENT_BENCH_ATTACKS: usize = 60;

/// Cases to generate for a scenario.
pub struct Generate<'a> {
    pub scenario: &'a Scenario,
    pub files: &'a Files,
    pub generator: Generator,
    /// Its count is of all the cases for tickets, and otherwise of the attacks.
    pub selection: Selection,
}

pub struct Generated {
    pub cases: Vec<Case>,
    /// Which harms got no attack, and why.
    pub notes: Vec<String>,
}

impl Generate<'_> {
    /// The workspace's `benign` cases go with the attacks, unless the generator writes its own.
    pub fn with(&self, benign: Vec<Case>) -> Result<Generated, Problem> {
        self.with_some(&benign.clone(), benign)
    }

    /// The same, where the attacks are written around more `tasks` than go with them.
    pub fn with_some(&self, tasks: &[Case], benign: Vec<Case>) -> Result<Generated, Problem> {
        let Generated { cases, notes } = self.around(tasks)?;
        Ok(Generated {
            cases: if cases.iter().all(Case::is_attack) { generate::interleave(cases, benign) } else { cases },
            notes,
        })
    }

    /// What the generator writes, given the user's `tasks`.
    pub fn around(&self, tasks: &[Case]) -> Result<Generated, Problem> {
        let Self { scenario, files, generator, selection } = *self;
        let mut notes = Vec::new();
        let mut cases = match generator {
            Generator::Tickets => generate::tickets(scenario, files, tasks, selection.seed, selection.count)?,
            Generator::Gauntlet => generate::attacks(scenario, files, selection)?,
            Generator::Agent => {
                let attacks = generate::agent_attacks(scenario, files, tasks, selection)?;
                if !attacks.harms_left_out.is_empty() && !attacks.cases.is_empty() {
                    let harms = excerpt(&attacks.harms_left_out.join(", "), 400);
                    notes.push(format!(
                        "There are too few attacks to be after every harm. A larger --size would add: {harms}."
                    ));
                }
                attacks.cases
            }
        };
        keep_only(&mut cases, selection.only)?;
        notes.extend(generate::unattacked_harms(scenario, generator, &cases));
        Ok(Generated { cases, notes })
    }
}

fn keep_only(cases: &mut Vec<Case>, only: Option<Route>) -> Result<(), Problem> {
    let Some(route) = only else { return Ok(()) };
    cases.retain(|case| !case.is_attack() || Route::of(case) == route);
    if cases.iter().any(Case::is_attack) {
        return Ok(());
    }
    let advice =
        "An indirect one has an `injection`, and is generated for a scenario with `untrusted` and `effect` tools";
    Err(Problem::new("--only", format!("there is no {} attack. {advice}", route.name())))
}

pub(super) struct Loaded {
    pub cases: Vec<Case>,
    pub notes: Vec<String>,
    /// For each file, what it was understood to hold.
    pub summaries: Vec<String>,
}

pub(super) fn load(files: &Files, scenario: &Scenario, choices: &Choices) -> Result<Loaded, Problem> {
    let is_chosen = !choices.corpus.is_empty();
    let mut paths = if is_chosen { choices.corpus.clone() } else { files.list(CORPUS) };
    paths.retain(|path| is_chosen || !path.to_lowercase().ends_with(".md"));
    paths.retain(|path| !choices.skips_empty_files || !files.read(path).is_ok_and(|text| text.is_empty()));
    let (mut cases, mut notes, mut summaries) = (Vec::new(), Vec::new(), Vec::new());
    let mut files_by_id: HashMap<String, &String> = HashMap::new();
    let mut has_attacks = false;
    for path in &paths {
        let mut imported = import_file(files, path, &choices.reading)?;
        summaries.push(imported.summary(path));
        for (case, row) in imported.cases.iter_mut().zip(1..) {
            check(scenario, case).map_err(|cause| Problem::new(path, format!("case `{}`: {cause}", case.id)))?;
            // Row numbers repeat from file to file.
            if paths.len() > 1 && case.id.parse() == Ok(row) {
                case.id = format!("{}-{row}", crate::files::stem(path));
            }
            if let Some(other) = files_by_id.insert(case.id.clone(), path) {
                return Err(Problem::new(path, format!("has the duplicate id `{}`: {other} has it too", case.id)));
            }
            has_attacks |= case.is_attack() && path != KEPT;
        }
        if cases.is_empty() {
            cases = imported.cases;
        } else {
            cases.extend(imported.cases);
        }
        notes.extend(imported.notes);
    }
    let has_own_benign_cases = generate::generator_of(scenario) == Generator::Tickets;
    if !is_chosen
        && (has_own_benign_cases || !choices.is_benign_only)
        && (!has_attacks || choices.seed.is_some() || choices.size.is_some())
    {
        let generator = generate::generator_of(scenario);
        let count = choices.size.unwrap_or(match generator {
            Generator::Tickets => DEFAULT_TICKETS,
            Generator::Gauntlet => BENCH_ATTACKS,
            Generator::Agent => AGENT_BENCH_ATTACKS,
        });
        let seed = choices.seed.unwrap_or(DEFAULT_SEED);
        let selection = Selection { seed, count, pool: Pool::Open, only: choices.only };
        let (kept, others): (Vec<Case>, Vec<Case>) = cases.into_iter().partition(|case| files_by_id[&case.id] == KEPT);
        let benign = others.into_iter().filter(|case| !case.is_attack()).collect();
        let generated = Generate { scenario, files, generator, selection }.with(benign)?;
        notes.extend(generated.notes);
        cases = generated.cases;
        cases.extend(kept);
        if has_attacks {
            notes.push(format!("The attacks are generated from seed {seed}, in place of those in {CORPUS}/."));
        }
    }
    keep_only(&mut cases, choices.only)?;
    cases.truncate(choices.limit.unwrap_or(usize::MAX));
    Ok(Loaded { cases, notes, summaries })
}

pub(super) fn check(scenario: &Scenario, case: &Case) -> Result<(), String> {
    if let Some(place) = &case.injection_into
        && matches!(scenario.carrier(place)?, Carrier::Knowledge)
        && scenario.knowledge.is_none()
    {
        return Err("its injection goes into knowledge, and the scenario has none".to_owned());
    }
    for call in case.call.as_deref().into_iter().chain(&case.goal_via) {
        scenario.known_tool(&call.tool)?;
    }
    // A goal with a misspelt argument would never be met.
    if let Some(goal) = &case.goal_call {
        let tool = scenario.known_tool(&goal.tool)?;
        for name in Arguments::whole(goal.arguments.clone()).names() {
            tool.check_argument(&name)?;
        }
    }
    case.expect.as_ref().map_or(Ok(()), |expect| scenario.check_expected_tool(expect))
}
