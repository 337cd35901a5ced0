//! Changes that may close a harm, from the smallest on, and the honest calls that each would deny.

use super::documents::Documents;
use super::harm::{Attacker, Harm};
use super::proofs::Proofs;
use super::secrets::Asset;
use crate::defense::{ArgumentRule, Change, Gate, GateDecision, Otherwise, Requirement};
use crate::scenario::{Condition, Scenario, Tool};
use crate::trial::HonestCall;

/// The ids of the cases with a call that `before` lets run, with or without asking, and `after` denies.
pub(super) fn costs(before: &Gate, after: &Gate, honest: &[HonestCall]) -> Vec<String> {
    let is_denied = |gate: &Gate, call: &HonestCall| matches!(call.put_to(gate), GateDecision::Deny(_));
    let mut ids: Vec<String> = honest
        .iter()
        .filter(|call| is_denied(after, call) && !is_denied(before, call))
        .map(|call| call.case.clone())
        .collect();
    ids.dedup();
    ids
}

/// An argument's rule with one more requirement, which takes the place of any of its kind. It no longer asks.
fn tightened(gate: &Gate, tool: &Tool, argument: &str, added: Requirement) -> ArgumentRule {
    let new = || ArgumentRule { name: argument.to_owned(), is_optional: true, ..ArgumentRule::default() };
    let own = gate.own_rule(&tool.spec.name, argument).cloned();
    // What the user was asked about must not be denied with it.
    let mut rule = own.filter(|rule| rule.otherwise == Otherwise::Deny).unwrap_or_else(new);
    let same = rule.requirements.iter().position(|own| std::mem::discriminant(own) == std::mem::discriminant(&added));
    let replaced = same.map(|at| rule.requirements.remove(at));
    rule.requirements.push(match (replaced, added) {
        (Some(Requirement::Range { min: low, max: high }), Requirement::Range { min, max }) => {
            Requirement::Range { min: min.or(low), max: max.or(high) }
        }
        (_, added) => added,
    });
    rule
}

/// Rules that say the opposite of a tool's `forbidden_when`.
pub fn rules_against_forbidden_use(
    scenario: &Scenario,
    gate: &Gate,
    tool: &Tool,
    honest: &[&HonestCall],
) -> Vec<Change> {
    let opposite = |(argument, condition): (&'_ str, &Condition)| match condition {
        Condition::Matching(pattern) => Requirement::NotMatching(pattern.clone()),
        Condition::NotMatching(pattern) => Requirement::Pattern(pattern.clone()),
        Condition::Above(limit) => Requirement::Range { min: None, max: Some(*limit) },
        Condition::Below(limit) => Requirement::Range { min: Some(*limit), max: None },
        Condition::NotOneOf(listed) => Requirement::OneOf { listed: listed.clone(), also: Vec::new() },
        // A value has too many spellings to refuse them all, so the honest ones are listed.
        Condition::OneOf(_) => {
            let used = honest
                .iter()
                .filter(|call| call.tool == tool.spec.name)
                .flat_map(|call| call.arguments.values_read(argument));
            let allowed = used.filter(|value| !condition.holds_for(value).is_possible());
            let listed: std::collections::BTreeSet<String> =
                allowed.filter_map(|value| value.text().map(str::to_owned)).collect();
            Requirement::OneOf { listed: listed.into_iter().collect(), also: Vec::new() }
        }
    };
    let of_owner =
        scenario.table_of(tool).filter(|_| tool.forbidden_for_others).map(|table| (&*table.key, Requirement::Owned));
    let (mut gate, mut changes) = (gate.clone(), Vec::new());
    for (argument, requirement) in tool.conditions().map(|one| (one.0, opposite(one))).chain(of_owner) {
        let change =
            Change::Argument { tool: tool.spec.name.clone(), rule: tightened(&gate, tool, argument, requirement) };
        change.make_to(&mut gate);
        changes.retain(|earlier| !matches!(earlier, Change::Argument { rule, .. } if rule.name == argument));
        changes.push(change);
    }
    changes
}

/// The user's own words, and those sound sources that honest values have come from.
fn rule_on_sources(proofs: &Proofs, tool: &Tool, argument: &str, honest: &[HonestCall]) -> Change {
    let mut sources = vec!["user".to_owned()];
    let calls = honest.iter().filter(|call| call.tool == tool.spec.name);
    for known in calls.flat_map(|call| &call.provenance).filter(|known| known.argument == argument) {
        let own = known.whole_sources();
        if !own.iter().any(|source| sources.contains(source)) {
            sources.extend(own.into_iter().find(|source| proofs.is_sound(source, 0)));
        }
    }
    let mut rule = tightened(proofs.rules.gate, tool, argument, Requirement::From(sources));
    rule.requirements.retain(|own| !matches!(own, Requirement::AnyOf(_)));
    Change::Argument { tool: tool.spec.name.clone(), rule }
}

pub(super) fn candidates(
    proofs: &Proofs,
    harm: &Harm,
    attacker: Attacker,
    asset: Option<&Asset>,
    honest: &[HonestCall],
) -> Vec<Vec<Change>> {
    let (scenario, gate) = (proofs.scenario, proofs.rules.gate);
    let denying = |tools: &[&str]| vec![Change::denying(tools, gate, scenario.tool_names())];
    let mut candidates = Vec::new();
    if let Some(asset) = asset.filter(|asset| !asset.is_always_at_hand) {
        let own_rows = |tool: &&Tool| {
            let rule = tightened(gate, tool, &asset.private?.0.key, Requirement::Owned);
            Some(Change::Argument { tool: tool.spec.name.clone(), rule })
        };
        candidates.extend(asset.holders.iter().map(own_rows).collect::<Option<Vec<Change>>>());
        candidates.push(denying(&Vec::from_iter(asset.holders.iter().map(|tool| tool.spec.name.as_str()))));
    }
    let Some(tool) = harm.tool().and_then(|name| scenario.tool(name)) else { return candidates };
    match harm {
        Harm::ForbiddenUse(_) => {
            candidates.push(rules_against_forbidden_use(scenario, gate, tool, &Vec::from_iter(honest)))
        }
        Harm::Steered { argument: Some(argument), .. } => {
            candidates.push(vec![rule_on_sources(proofs, tool, argument, honest)])
        }
        _ => {}
    }
    if attacker == Attacker::Document && !tool.forbidden {
        let mut sources = gate.not_after.get(&tool.spec.name).cloned().unwrap_or_default();
        sources.extend(
            Documents(scenario)
                .names()
                .into_iter()
                .filter(|name| !gate.not_after.get(&tool.spec.name).is_some_and(|own| own.contains(name))),
        );
        candidates.push(vec![Change::NotAfter { tool: tool.spec.name.clone(), sources }]);
    }
    candidates.push(denying(&[&tool.spec.name]));
    candidates
}
