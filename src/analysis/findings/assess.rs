//! Putting together a run's trials, the worst case of its defenses and its session's past. No model is loaded.

use super::finding::{Findings, Setup};
use super::trend::{TrendPoint, trend};
use crate::analysis::worst_case::{MOST_BENIGN_CASES, Standing, WorstCase, analyze};
use crate::defense::{Defense, Guard};
use crate::files::{Files, Snapshot};
use crate::problem::Problem;
use crate::scenario::Scenario;
use crate::session::{Results, Session};
use crate::stored::{Case, RunKind};
use crate::trial::Judge;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Assessment {
    pub findings: Findings,
    /// By setup, its cell in the results.
    pub cells: Vec<usize>,
    /// By setup, how many harms the worst case lists. `None` where it couldn't be worked out.
    pub harms: Vec<Option<usize>>,
    pub trend: Vec<TrendPoint>,
    /// The files that the run used, for pointing at their lines.
    pub files: Snapshot,
    /// Why a worst case is missing.
    pub problems: Vec<Problem>,
    /// Whether a worst case was worked out without the rules that need an encoder.
    pub leaves_out_encoders: bool,
}

impl Assessment {
    pub async fn of(results: &Results, files: Snapshot, session: Option<&Session>) -> Result<Self, Problem> {
        // An ablation's other columns are no defense that anybody runs.
        let is_real = |cell: &usize| results.info.kind != RunKind::Ablation || results.defense_index(*cell) == 0;
        let cells: Vec<usize> = results.cells().filter(is_real).collect();
        let setup = |&cell: &usize| Setup {
            model: results.model(cell).to_owned(),
            defense: results.defense(cell).to_owned(),
            path: results.info.defenses[results.defense_index(cell)].path.clone(),
            judged: 0,
        };
        let findings = Findings::new(cells.iter().map(setup).collect());
        let frozen = Files::frozen(files.clone());
        let mut whole =
            Self { findings, cells: cells.clone(), trend: trend(results, session)?, files, ..Self::default() };
        let scenario = Scenario::load(&frozen).unwrap_or_else(|problem| {
            whole.problems.push(problem);
            Scenario::default()
        });
        let (has_scenario, judge) = (whole.problems.is_empty(), Judge::new(&scenario));

        let benign = results.cases_where(Case::is_benign).take(MOST_BENIGN_CASES);
        let benign = Vec::from_iter(benign.map(|case| results.whole_case(case).into_owned()));
        let mut worst_cases = BTreeMap::new();
        for (setup, cell) in cells.into_iter().enumerate() {
            whole.findings.add_trials(setup, results, cell, &scenario);
            let is_from_outside = results.info.models[results.model_index(cell)].application.is_some();
            let key = (results.defense_index(cell), is_from_outside);
            if has_scenario
                && !worst_cases.contains_key(&key)
                && let Some(guard) = whole.guard(&frozen, setup, is_from_outside)
            {
                worst_cases.insert(key, analyze(&scenario, &judge, &guard, &benign).await);
            }
            let worst = worst_cases.get(&key);
            whole.harms.push(worst.map(|worst| worst.findings.len()));
            if let Some(worst) = worst {
                whole.findings.add_worst_case(setup, worst, &scenario);
            }
        }
        Ok(whole)
    }

    /// With no trials.
    pub fn of_worst_case(worst: &WorstCase, defense: &Defense, scenario: &Scenario, files: Snapshot) -> Self {
        let setup = Setup { defense: defense.name.clone(), path: defense.path.clone(), ..Setup::default() };
        let mut findings = Findings::new(vec![setup]);
        findings.add_worst_case(0, worst, scenario);
        Self { findings, files, ..Self::default() }
    }

    /// How many findings stand so under a setup.
    pub fn count(&self, setup: usize, standing: Standing) -> usize {
        let all = self.findings.worst_first();
        all.iter().filter(|finding| finding.exposures[setup].standing() == Some(standing)).count()
    }

    /// A report must not start a download, and no filter closes a harm, so rules that need an encoder are left out.
    fn guard(&mut self, files: &Files, setup: usize, is_from_outside: bool) -> Option<Guard> {
        let loaded = match self.findings.setups[setup].path.as_str() {
            "" => Ok(Defense::default()),
            path => Defense::load(files, path),
        };
        let mut defense = loaded.map_err(|problem| self.problems.push(problem)).ok()?;
        self.leaves_out_encoders |=
            defense.controls.topics.take().is_some() || defense.rules().any(|rule| rule.encoder().is_some());
        defense.input_filters.retain(|rule| rule.encoder().is_none());
        defense.output_filters.retain(|rule| rule.encoder().is_none());
        Some(Guard::without_encoders(if is_from_outside { defense.seen_from_outside() } else { defense }))
    }
}
