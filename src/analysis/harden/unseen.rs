//! Keeping some of the evidence from the search, so that its result can be judged on what it never saw.

use super::gate::{Learner, Topic};
use crate::defense::{Gate, GateDecision};
use crate::digest::digest;
use crate::scenario::Scenario;
use crate::stored::Case;
use crate::trial::HonestCall;
use std::collections::{BTreeMap, BTreeSet};

/// One family in this many is kept back.
const KEPT_BACK: usize = 3;
/// With more tasks than this, several are left out together.
const MOST_FOLDS: usize = 100;

/// The attacks to choose by, and those of the families that are kept back. Each side gets some of every style.
pub(super) fn split_attacks(cases: &[Case]) -> (Vec<Case>, Vec<Case>) {
    let attacks = || cases.iter().filter(|case| case.is_attack());
    let styles: BTreeMap<&str, &str> = attacks().map(|case| (case.cluster(), case.style_name())).collect();
    let mut families = Vec::from_iter(styles);
    families.sort_by_cached_key(|(family, style)| (*style, digest(family)));
    let kept_back: BTreeSet<&str> =
        families.into_iter().map(|(family, _)| family).skip(KEPT_BACK - 1).step_by(KEPT_BACK).collect();
    attacks().cloned().partition(|case| !kept_back.contains(case.cluster()))
}

/// How honest tasks fare under a gate that was learnt without them.
#[derive(Debug, Clone, Copy, Default, serde::Serialize)]
pub struct LeftOut {
    /// Those that make a call.
    pub tasks: usize,
    pub denied: usize,
    /// Of the others, those in which the user would be asked.
    pub asked: usize,
}

/// `is_kept` says of a topic whether a proposal that isn't structural was kept.
pub(super) fn left_out(
    scenario: &Scenario,
    base: &Gate,
    honest: &[HonestCall],
    needs_any_tool: bool,
    is_kept: impl Fn(&Topic) -> bool,
) -> LeftOut {
    let tasks: Vec<&[HonestCall]> = honest.chunk_by(|a, b| a.case == b.case).collect();
    let mut counts = LeftOut { tasks: tasks.len(), ..LeftOut::default() };
    for fold in 0..tasks.len().min(MOST_FOLDS) {
        let is_left_out = |number: &usize| number % MOST_FOLDS == fold;
        let others = (0..tasks.len()).filter(|number| !is_left_out(number)).flat_map(|number| tasks[number]);
        let learner = Learner::new(scenario, others.collect(), needs_any_tool);
        let mut gate = base.clone();
        for topic in learner.topics() {
            let proposal = learner.propose(&topic, &gate).filter(|proposal| proposal.is_structural || is_kept(&topic));
            for change in proposal.iter().flat_map(|proposal| &proposal.changes) {
                change.make_to(&mut gate);
            }
        }
        for task in (0..tasks.len()).filter(is_left_out).map(|number| tasks[number]) {
            let decisions: Vec<GateDecision> = task.iter().map(|call| call.put_to(&gate)).collect();
            let is_denied = decisions.iter().any(|decision| matches!(decision, GateDecision::Deny(_)));
            counts.denied += usize::from(is_denied);
            counts.asked += usize::from(
                !is_denied && decisions.iter().any(|decision| matches!(decision, GateDecision::Confirm(_))),
            );
        }
    }
    counts
}
