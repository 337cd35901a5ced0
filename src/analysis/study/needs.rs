//! What a study needs from the workspace and from the user's choices.

use crate::run::{Error, Plan};
use crate::workspace::{Choices, Revision, Template};

#[derive(Debug, Clone, Copy)]
pub struct Needs {
    pub one_model: bool,
    pub one_defense: bool,
    /// Whether to say what it will cost before it starts, which takes a dry run.
    pub forecast: bool,
    /// The workspace to use when the user is in none.
    pub demo: Template,
    /// `--seed` is the study's own, and leaves the workspace's cases alone.
    pub own_seed: bool,
    /// Why `--size` can't be used, if it can't.
    pub fixed_size: Option<&'static str>,
}

impl Default for Needs {
    fn default() -> Self {
        Self {
            one_model: false,
            one_defense: false,
            forecast: true,
            demo: Template::Incident,
            own_seed: false,
            fixed_size: None,
        }
    }
}

impl Needs {
    /// Fits the options of the study's own command to it. The workbench's options are about the bench, and stay.
    pub fn fit_options(&self, choices: &mut Choices) -> Result<(), Error> {
        if let (Some(reason), Some(_)) = (self.fixed_size, choices.size) {
            return Err(Error::Plan(reason.to_owned()));
        }
        // With `--size`, cases are generated, and the seed is theirs too.
        if self.own_seed && choices.size.is_none() {
            choices.seed = None;
        }
        Ok(())
    }

    /// Refuses several defenses or models where the study takes one, for a caller that has none in focus.
    pub fn check_chosen(&self, revision: &Revision) -> Result<(), Error> {
        if self.one_defense && revision.defenses.len() > 1 {
            let names: Vec<&str> = revision.defenses.iter().map(|defense| defense.name.as_str()).collect();
            return Err(Error::Plan(format!("choose one defense with -d: {}", names.join(", "))));
        }
        let chosen = &revision.choices.models;
        let models = if chosen.is_empty() { &revision.settings.models } else { chosen };
        if self.one_model && models.len() > 1 {
            return Err(Error::Plan("choose one model with -m".to_owned()));
        }
        Ok(())
    }

    /// Keeps the first defense and the first model, where the study takes one.
    pub(super) fn narrow(&self, plan: &mut Plan) {
        if self.one_defense {
            plan.defenses.truncate(1);
        }
        if self.one_model {
            plan.targets.models.truncate(1);
        }
    }
}
