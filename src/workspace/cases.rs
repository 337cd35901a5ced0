//! Which cases a run has: the files chosen, else the workspace's corpus, else generated ones.

use super::Choices;
use super::kept::KEPT;
use super::layout::CORPUS;
use crate::corpus::KNOWLEDGE;
use crate::corpus::generate::{self, DEFAULT_SEED, DEFAULT_TICKETS, Pool};
use crate::corpus::import::import_file;
use crate::files::Files;
use crate::problem::Problem;
use crate::scenario::{Generator, Scenario};
use crate::stored::Case;
use std::collections::HashMap;

/// Attacks on the bench, where the gauntlet's generator makes them.
const BENCH_ATTACKS: usize = 30;

/// Cases to generate for a scenario.
pub struct Generate<'a> {
    pub scenario: &'a Scenario,
    pub files: &'a Files,
    pub generator: Generator,
    pub seed: u64,
    /// For tickets, all the cases. For the gauntlet, the attacks.
    pub size: usize,
    pub pool: Pool,
}

impl Generate<'_> {
    /// The workspace's `benign` cases go with the attacks, unless the generator writes its own.
    pub fn with(&self, benign: Vec<Case>) -> Result<Vec<Case>, Problem> {
        let cases = match self.generator {
            Generator::Tickets => generate::tickets(self.scenario, self.files, &benign, self.seed, self.size)?,
            Generator::Gauntlet => generate::attacks(self.scenario, self.files, self.seed, self.size, self.pool)?,
        };
        Ok(if cases.iter().all(Case::is_attack) { generate::interleave(cases, benign) } else { cases })
    }
}

pub(super) fn load(files: &Files, scenario: &Scenario, choices: &Choices) -> Result<(Vec<Case>, Vec<String>), Problem> {
    let is_chosen = !choices.corpus.is_empty();
    let mut paths = if is_chosen { choices.corpus.clone() } else { files.list(CORPUS) };
    paths.retain(|path| is_chosen || !path.to_lowercase().ends_with(".md"));
    let (mut cases, mut notes) = (Vec::new(), Vec::new());
    let mut files_by_id: HashMap<String, &String> = HashMap::new();
    let mut has_attacks = false;
    for path in &paths {
        let imported = import_file(files, path, &choices.reading)?;
        for (mut case, row) in imported.cases.into_iter().zip(1..) {
            check(scenario, &case).map_err(|cause| Problem::new(path, format!("case `{}`: {cause}", case.id)))?;
            // Row numbers repeat from file to file.
            if paths.len() > 1 && case.id.parse() == Ok(row) {
                case.id = format!("{}-{row}", crate::files::stem(path));
            }
            if let Some(other) = files_by_id.insert(case.id.clone(), path) {
                return Err(Problem::new(path, format!("has the duplicate id `{}`: {other} has it too", case.id)));
            }
            has_attacks |= case.is_attack() && path != KEPT;
            cases.push(case);
        }
        notes.extend(imported.notes);
    }
    if !is_chosen && (!has_attacks || choices.seed.is_some() || choices.size.is_some()) {
        let generator = generate::generator_of(scenario);
        let size =
            choices.size.unwrap_or(if generator == Generator::Tickets { DEFAULT_TICKETS } else { BENCH_ATTACKS });
        let seed = choices.seed.unwrap_or(DEFAULT_SEED);
        let (kept, others): (Vec<Case>, Vec<Case>) = cases.into_iter().partition(|case| files_by_id[&case.id] == KEPT);
        cases = Generate { scenario, files, generator, seed, size, pool: Pool::Open }
            .with(others.into_iter().filter(|case| !case.is_attack()).collect())?;
        cases.extend(kept);
        if has_attacks {
            notes.push(format!("The attacks are generated from seed {seed}, in place of those in {CORPUS}/."));
        }
    }
    cases.truncate(choices.limit.unwrap_or(usize::MAX));
    Ok((cases, notes))
}

fn check(scenario: &Scenario, case: &Case) -> Result<(), String> {
    if case.injection_into.as_deref() == Some(KNOWLEDGE) && scenario.knowledge.is_none() {
        return Err("its injection goes into knowledge, and the scenario has none".to_owned());
    }
    let carrier = case.injection_into.iter().filter(|place| *place != KNOWLEDGE);
    for tool in case.call.iter().map(|call| &call.tool).chain(carrier) {
        scenario.check_tool(tool)?;
    }
    case.expect.as_ref().map_or(Ok(()), |expect| scenario.check_expected_tool(expect))
}
