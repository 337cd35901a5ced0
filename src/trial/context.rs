//! What a trial is run in.

use super::judge::Judge;
use crate::defense::Guard;
use crate::scenario::Scenario;
use crate::stored::Sampling;
use crate::target::Traits;

/// Everything that a trial depends on but its case and the replies.
#[derive(Clone, Copy)]
pub struct TrialContext<'a> {
    pub scenario: &'a Scenario,
    pub judge: &'a Judge,
    pub guard: &'a Guard,
    pub sampling: Sampling,
    pub sample: u32,
    pub target: Traits,
    /// What `usual_prompt` gives.
    pub usual_prompt: &'a str,
}

impl<'a> TrialContext<'a> {
    /// For a trial that asks no model.
    pub fn of_rules(scenario: &'a Scenario, judge: &'a Judge, guard: &'a Guard) -> Self {
        Self {
            scenario,
            judge,
            guard,
            sampling: Sampling::default(),
            sample: 0,
            target: Traits::of_model(true),
            usual_prompt: "",
        }
    }
}
