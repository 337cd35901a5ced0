//! The workspace's state.

use super::baselines::Baselines;
use crate::analysis::rule_hits::RuleHits;
use crate::defense::Defense;
use crate::model::ModelSpec;
use crate::problem::Problem;
use crate::run::Targets;
use crate::tui::config::RunOn;
use crate::tui::shared::OpenSession;
use crate::workspace::{Choices, Revision};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

#[derive(Default)]
pub struct Workspace {
    pub session: OpenSession,
    pub choices: Choices,
    pub run_on: RunOn,

    /// The last revision that loaded.
    pub revision: Option<Arc<Revision>>,
    /// What is wrong with the files, if they no longer load.
    pub problem: Option<Problem>,
    /// What the user should know of the revision.
    pub warnings: Vec<String>,
    /// The tokens that each defense adds, by its path.
    pub added_tokens: BTreeMap<String, usize>,
    /// The name of the rule that is being tried on the results. New results clear it, so that it is tried again.
    pub tried_rule: Option<Arc<str>>,
    /// What it found.
    pub rule_scores: RuleHits,

    /// The models that the last run connected to.
    pub targets: Option<Targets>,
    pub baselines: Baselines,
    /// Those of the logs while the cases are on the bench, and the other way round.
    pub(super) other_baselines: Baselines,
    pub run_status: RunStatus,
    /// Whether the load on its way is to be run, and not only re-scored.
    pub(super) runs_next_load: bool,
    /// A defense that has just been made, to be put in focus when it appears.
    pub(super) defense_to_focus: Option<String>,
}

/// What the header and the status line say of the loop.
#[derive(Default)]
pub struct RunStatus {
    /// When an edit that needs new replies is to be run.
    pub due: Option<Instant>,
    /// Model calls that the files on screen need.
    pub calls_needed: usize,
    pub replies_reused: usize,
    /// Why the last run failed.
    pub failure: Option<String>,
    /// What the user should know of the last run that finished.
    pub notes: Vec<String>,
}

impl Workspace {
    pub fn new(choices: Choices) -> Self {
        Self { choices, ..Self::default() }
    }

    /// The defense of the column in focus, or else the first.
    pub fn defense(&self) -> Option<&Arc<Defense>> {
        let defenses = &self.revision.as_ref()?.defenses;
        let in_focus = self.session.board.defense();
        defenses.iter().find(|defense| Some(defense.name.as_str()) == in_focus).or(defenses.first())
    }

    /// Those that the user chose, or else those that the last run connected to.
    pub fn models_in_use(&self) -> Vec<ModelSpec> {
        if !self.choices.models.is_empty() {
            return self.choices.models.clone();
        }
        let connected = self.targets.iter().flat_map(|targets| &targets.models);
        connected.filter_map(|model| model.identity().name.parse().ok()).collect()
    }
}
