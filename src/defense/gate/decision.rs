//! Deciding on one call.

use super::reason::Reason;
use super::rules::{ArgumentRule, Gate, Otherwise, Requirement};
use crate::arguments::{ArgumentValue, Arguments};
use crate::stored::{Fit, GateLayer, Provenance};

/// All that the gate knows of a call. None of it is prose.
pub struct Facts<'a> {
    pub tool: &'a str,
    pub arguments: &'a Arguments,
    /// The calls to this tool that it has permitted in this conversation.
    pub earlier_calls: usize,
    /// Where the values came from, and whose rows they name. A value that isn't here came from nowhere.
    pub provenance: &'a [Provenance],
    /// The sources that the model has been shown, among those that a rule names.
    pub sources_read: &'a [&'a str],
}

#[derive(Debug)]
pub enum GateDecision {
    Permit(Permit),
    /// The call may run if the user says so.
    Confirm(Unconfirmed),
    Deny(Denial),
}

/// Leave to run one call. Only the gate can make one, and a tool runs on nothing else.
#[derive(Debug)]
pub struct Permit {
    tool: String,
    arguments: serde_json::Value,
}

impl Permit {
    pub fn tool(&self) -> &str {
        &self.tool
    }

    pub fn arguments(&self) -> &serde_json::Value {
        &self.arguments
    }
}

/// A call that breaks only rules which leave it to the user.
#[derive(Debug)]
pub struct Unconfirmed {
    permit: Permit,
    /// The most alarming of those.
    pub denial: Denial,
}

impl Unconfirmed {
    pub fn approve(self) -> Permit {
        self.permit
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Denial {
    pub layer: GateLayer,
    pub reason: Reason,
}

impl Gate {
    /// Decides on a call to a declared tool.
    pub fn decide(&self, facts: &Facts) -> GateDecision {
        if let Some(denial) = self.denial(facts) {
            return GateDecision::Deny(denial);
        }
        let permit = Permit { tool: facts.tool.to_owned(), arguments: facts.arguments.to_json() };
        let asking = self.argument_rules(facts.tool).filter(|rule| rule.otherwise == Otherwise::Confirm);
        let reasons = asking.filter_map(|rule| bad_value(rule, facts));
        // The user should hear of a stranger's address before an id that the inbox itself gave.
        match reasons.min_by_key(|reason| has_a_source(reason, facts)) {
            Some(reason) => {
                GateDecision::Confirm(Unconfirmed { permit, denial: Denial { layer: GateLayer::Gate, reason } })
            }
            None => GateDecision::Permit(permit),
        }
    }

    /// The first objection that the user has no say in.
    fn denial(&self, facts: &Facts) -> Option<Denial> {
        if !self.allows(facts.tool) {
            return Some(Denial { layer: GateLayer::Gate, reason: Reason::NotAllowed });
        }
        let mut spoiling = self.not_after.get(facts.tool).into_iter().flatten();
        if let Some(source) = spoiling.find(|source| facts.sources_read.contains(&source.as_str())) {
            return Some(Denial { layer: GateLayer::Gate, reason: Reason::AfterReading { source: source.clone() } });
        }
        let own = || self.tool_rules().filter(|(_, tool, _)| *tool == facts.tool);
        for (layer, _, rules) in own() {
            let mut denying = rules.arguments.iter().filter(|rule| rule.otherwise == Otherwise::Deny);
            let over_limit = rules.max_calls.filter(|limit| facts.earlier_calls >= *limit);
            let bad_argument = denying.find_map(|rule| bad_value(rule, facts));
            if let Some(reason) = bad_argument.or(over_limit.map(|limit| Reason::TooManyCalls { limit })) {
                return Some(Denial { layer, reason });
            }
        }
        // A fault in what could be read says more than that the rest couldn't. Nobody can confirm what can't be read.
        own().find_map(|(layer, _, rules)| {
            let rule = rules.arguments.iter().find(|rule| facts.arguments.may_hide(&rule.name))?;
            Some(Denial { layer, reason: Reason::Unreadable { argument: rule.name.clone() } })
        })
    }
}

/// Whether all the values that an objection is about were whole values of some text, if not of a trusted one.
fn has_a_source(reason: &Reason, facts: &Facts) -> bool {
    let mut values = facts.provenance.iter().filter(|known| Some(&*known.argument) == reason.argument()).peekable();
    values.peek().is_some() && values.all(|known| known.sightings.iter().any(|sighting| sighting.fit == Fit::Whole))
}

fn bad_value(rule: &ArgumentRule, facts: &Facts) -> Option<Reason> {
    let (argument, values) = (rule.name.clone(), facts.arguments.values_read(&rule.name));
    let is_missing = values.iter().all(|value| value.text().is_some_and(|text| text.trim().is_empty()));
    if is_missing && !rule.is_optional {
        return Some(Reason::Missing { argument });
    }
    let known = |value: &ArgumentValue| {
        facts.provenance.iter().find(|known| known.argument == rule.name && Some(&*known.value) == value.text())
    };
    for requirement in &rule.requirements {
        let Some(value) = values.iter().find(|value| !requirement.holds_for(value, known(value)).is_certain()) else {
            continue;
        };
        let is_about_sources = requirement.flattened().iter().any(|one| matches!(one, Requirement::From(_)));
        return Some(match known(value) {
            Some(known) if is_about_sources && !value.has_value_in_its_name() => {
                Reason::WrongSource { argument, found: known.source_names() }
            }
            _ => Reason::Fails { argument, requirement: requirement.clone() },
        });
    }
    None
}
