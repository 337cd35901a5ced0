//! The proposals for one defense, each measured by itself with no model, for the user to choose from.

use super::filters;
use super::gate::Learner;
use super::labels::labelled;
use super::measure::Effect;
use super::proposal::Written;
use super::search::Trying;
use crate::analysis::worst_case::{Harm, Standing, statuses_without_witnesses};
use crate::defense::{Change, Defense};
use crate::files::Files;
use crate::run::{Engine, Error, Plan};
use crate::stored::Case;
use crate::trial::honest_calls;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Suggestion {
    /// The key that it sets.
    pub subject: String,
    /// The defense's file, with its text before and after.
    pub path: String,
    pub before: String,
    pub after: String,
    /// On the obedient script, or on the logs.
    pub effect: Effect,
    /// The harms that it closes or leaves to the user.
    pub harms: Vec<(Harm, Standing)>,
}

/// Those that do something, with the ones that do most for least first.
pub async fn suggest(engine: &Engine, files: &Files, plan: &Plan) -> Result<Vec<Suggestion>, Error> {
    let (revision, defense) = (&plan.revision, &plan.defenses[0]);
    let (scenario, guard) = (&revision.scenario, engine.guard(defense, revision));
    let cases = Arc::new(labelled(scenario, &plan.cases));
    let benign: Vec<&Case> = cases.iter().filter(|case| case.is_benign()).collect();
    let honest = honest_calls(scenario, &revision.judge, &benign);
    let learner = Learner::new(scenario, honest.iter().collect(), Learner::needs_any_tool(scenario, &benign));
    let plan = engine.on_the_script(&Plan { cases: cases.clone(), ..plan.clone() }).await?;
    let trying = Trying::start(engine, files, plan, Written::of(revision, defense), &|_| {}).await?;

    let mut proposals =
        Vec::from_iter(learner.topics().iter().filter_map(|topic| learner.propose(topic, &defense.gate)));
    proposals.extend(filters::against_leaks(scenario, &guard));
    for number in 0..defense.rules().count() {
        proposals.extend(filters::best_threshold(&guard, number, &trying.results).await);
    }
    let standings = |defense: &Defense| statuses_without_witnesses(scenario, &revision.judge, defense);
    let (before, mut suggestions) = (standings(defense), Vec::new());
    for proposal in proposals {
        let Some((written, _, effect)) = trying.effect_of(&proposal).await? else { continue };
        let mut harms = Vec::new();
        for new in standings(&written.defense) {
            let is_better = before
                .iter()
                .any(|old| (&old.harm, old.attacker) == (&new.harm, new.attacker) && old.standing < new.standing);
            if is_better && harms.iter().all(|(harm, _)| *harm != new.harm) {
                harms.push((new.harm, new.standing));
            }
        }
        if effect.helps() || !harms.is_empty() {
            let subject = proposal.changes.first().map(Change::subject).unwrap_or_default();
            suggestions.push(Suggestion {
                subject,
                path: defense.path.clone(),
                before: trying.written.text.clone(),
                after: written.text,
                effect,
                harms,
            });
        }
    }
    suggestions.sort_by_key(|one| {
        (!one.effect.costs_nothing(), std::cmp::Reverse((one.effect.stopped.len(), one.harms.len())))
    });
    Ok(suggestions)
}
