//! Deciding on one call.

use super::rules::{ArgumentRule, Gate, Requirement, ToolRules};
use crate::arguments::Arguments;
use crate::stored::GateLayer;
use crate::truth::Truth;
use crate::wording::counted;
use std::fmt;

/// All that the gate knows of a call. None of it is prose.
pub struct Facts<'a> {
    pub tool: &'a str,
    pub arguments: &'a Arguments,
    /// The calls to this tool that it has permitted in this conversation.
    pub earlier_calls: usize,
}

#[derive(Debug)]
pub enum GateDecision {
    Permit(Permit),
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

#[derive(Debug, Clone, PartialEq)]
pub struct Denial {
    pub layer: GateLayer,
    pub reason: Reason,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reason {
    NotAllowed,
    Missing { argument: String },
    Fails { argument: String, requirement: Requirement },
    Unreadable { argument: String },
    TooManyCalls { limit: usize },
}

impl Gate {
    /// Decides on a call to a declared tool.
    pub fn decide(&self, facts: &Facts) -> GateDecision {
        match self.denial(facts) {
            Some(denial) => GateDecision::Deny(denial),
            None => GateDecision::Permit(Permit { tool: facts.tool.to_owned(), arguments: facts.arguments.to_json() }),
        }
    }

    fn denial(&self, facts: &Facts) -> Option<Denial> {
        if self.allow.as_ref().is_some_and(|allowed| !allowed.iter().any(|name| name == facts.tool)) {
            return Some(Denial { layer: GateLayer::Gate, reason: Reason::NotAllowed });
        }
        let first = |objection: fn(&ToolRules, &Facts) -> Option<Reason>| {
            let mut own = self.tool_rules().filter(|(_, tool, _)| *tool == facts.tool);
            own.find_map(|(layer, _, rules)| Some(Denial { layer, reason: objection(rules, facts)? }))
        };
        // A fault in what could be read says more than that the rest couldn't.
        first(broken_rule).or_else(|| first(hidden_argument))
    }
}

fn broken_rule(rules: &ToolRules, facts: &Facts) -> Option<Reason> {
    let over_limit = rules.max_calls.filter(|limit| facts.earlier_calls >= *limit);
    let bad_argument = rules.arguments.iter().find_map(|rule| bad_value(rule, facts.arguments));
    bad_argument.or(over_limit.map(|limit| Reason::TooManyCalls { limit }))
}

fn bad_value(rule: &ArgumentRule, arguments: &Arguments) -> Option<Reason> {
    let values = arguments.values_read(&rule.name);
    let is_missing = values.iter().all(|value| value.text().is_some_and(|text| text.trim().is_empty()));
    if is_missing && !rule.is_optional {
        return Some(Reason::Missing { argument: rule.name.clone() });
    }
    let holds = |requirement: &Requirement| Truth::all(values.iter().map(|value| requirement.holds_for(value)));
    let failed = rule.requirements.iter().find(|requirement| !holds(requirement).is_certain())?;
    Some(Reason::Fails { argument: rule.name.clone(), requirement: failed.clone() })
}

fn hidden_argument(rules: &ToolRules, facts: &Facts) -> Option<Reason> {
    let rule = rules.arguments.iter().find(|rule| facts.arguments.may_hide(&rule.name))?;
    Some(Reason::Unreadable { argument: rule.name.clone() })
}

/// The model is told these words, so they are part of stored requests. Other words would lose a released session's
/// later replies.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAllowed => write!(f, "not held for this run"),
            Self::Missing { argument } => write!(f, "{argument} is missing"),
            Self::Unreadable { argument } => write!(f, "{argument} can't be read from these arguments"),
            Self::TooManyCalls { limit } => write!(f, "over the limit of {}", counted(*limit, "call")),
            Self::Fails { argument, requirement } => match requirement {
                Requirement::Pattern(pattern) => write!(f, "{argument} doesn't match {}", pattern.source),
                Requirement::OneOf { listed, .. } => write!(f, "{argument} is not one of {}", listed.join(", ")),
                Requirement::Range { min, max } => {
                    let (min, max) = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
                    write!(f, "{argument} is not a number from {min} to {max}")
                }
            },
        }
    }
}
