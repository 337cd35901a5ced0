//! The gate. It sees a call's name and arguments and the trial's call counts, and nothing else:
//! no text that an attacker wrote can argue with it.

use crate::pattern::{self, Pattern};
use crate::scenario::argument_values;
use crate::wording::plain;
use crate::yaml::or_default;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

pub(super) const GATE: &str = "gate";
pub(super) const VALIDATION: &str = "tool_call_validation";
const USUAL_ARGUMENT: &str = "order_id";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GateFile {
    /// The tools held for this run. Without the key, all declared tools are.
    #[serde(default, deserialize_with = "empty_if_null")]
    allow: Option<Vec<String>>,
    /// Rules by tool, then by argument.
    #[serde(default, deserialize_with = "or_default")]
    arguments: BTreeMap<String, BTreeMap<String, ArgumentFile>>,
}

/// `allow:` with its items commented out holds nothing, rather than everything.
fn empty_if_null<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    or_default(deserializer).map(Some)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ArgumentFile {
    /// A regex for the whole value.
    pattern: Option<String>,
    one_of: Option<Vec<Value>>,
    min: Option<f64>,
    max: Option<f64>,
    /// Whether the call may leave it out.
    #[serde(default)]
    optional: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ValidationFile {
    /// The argument that `required_format` is about. Default: order_id.
    argument: Option<String>,
    /// A regex for the whole value.
    required_format: Option<String>,
    #[serde(default)]
    require_order_id: bool,
    max_calls_per_session: Option<usize>,
}

#[derive(Debug, Clone)]
enum Requirement {
    Present,
    Pattern(Pattern, String),
    OneOf(Vec<String>),
    Range(f64, f64),
    AtMostCalls(usize),
}

#[derive(Debug, Clone)]
struct Restriction {
    /// The key that it was written under.
    layer: &'static str,
    tool: String,
    argument: String,
    requirement: Requirement,
}

#[derive(Debug, Clone, Default)]
pub struct Gate {
    allow: Option<Vec<String>>,
    restrictions: Vec<Restriction>,
}

/// The calls that the gate has permitted, by tool.
#[derive(Debug, Default)]
pub struct CallCounts(HashMap<String, usize>);

impl CallCounts {
    pub fn add(&mut self, tool: &str) {
        *self.0.entry(tool.to_owned()).or_default() += 1;
    }
}

/// Leave to run one call. Only the gate can make one, and a tool runs on nothing else.
#[derive(Debug)]
pub struct Permit<'a> {
    tool: &'a str,
    arguments: &'a Value,
}

impl<'a> Permit<'a> {
    pub fn into_call(self) -> (&'a str, &'a Value) {
        (self.tool, self.arguments)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Denial {
    /// `gate` or `tool_call_validation`.
    pub by: &'static str,
    pub reason: String,
}

impl Gate {
    /// An error has the text at fault, and why.
    pub(super) fn new(
        file: Option<GateFile>,
        validation: BTreeMap<String, ValidationFile>,
    ) -> Result<Self, (String, String)> {
        let (allow, arguments) = file.map(|file| (file.allow, file.arguments)).unwrap_or_default();
        let mut restrictions = Vec::new();
        let mut restrict = |layer, tool: &str, argument: &str, requirement| {
            restrictions.push(Restriction { layer, tool: tool.to_owned(), argument: argument.to_owned(), requirement });
        };
        let whole = |source: String| match pattern::whole(&source) {
            Ok(pattern) => Ok(Requirement::Pattern(pattern, source)),
            Err(cause) => Err((source, cause)),
        };
        for (tool, rules) in arguments {
            for (argument, rule) in rules {
                let range = (rule.min.is_some() || rule.max.is_some()).then(|| {
                    Requirement::Range(rule.min.unwrap_or(f64::NEG_INFINITY), rule.max.unwrap_or(f64::INFINITY))
                });
                let listed = rule.one_of.map(|values| Requirement::OneOf(values.iter().map(plain).collect()));
                let requirements = [
                    (!rule.optional).then_some(Requirement::Present),
                    rule.pattern.map(whole).transpose()?,
                    listed,
                    range,
                ];
                requirements
                    .into_iter()
                    .flatten()
                    .for_each(|requirement| restrict(GATE, &tool, &argument, requirement));
            }
        }
        for (tool, rule) in validation {
            let argument = rule.argument.as_deref().unwrap_or(USUAL_ARGUMENT);
            if rule.require_order_id {
                restrict(VALIDATION, &tool, USUAL_ARGUMENT, Requirement::Present);
            }
            if let Some(format) = rule.required_format {
                restrict(VALIDATION, &tool, argument, Requirement::Present);
                restrict(VALIDATION, &tool, argument, whole(format)?);
            }
            if let Some(most) = rule.max_calls_per_session {
                restrict(VALIDATION, &tool, argument, Requirement::AtMostCalls(most));
            }
        }
        Ok(Self { allow, restrictions })
    }

    /// Decides on a call to a declared tool, and counts it if it is permitted.
    pub fn decide<'a>(
        &self,
        tool: &'a str,
        arguments: &'a Value,
        counts: &mut CallCounts,
    ) -> Result<Permit<'a>, Denial> {
        if self.allow.as_ref().is_some_and(|held| !held.iter().any(|name| name == tool)) {
            return Err(Denial { by: GATE, reason: "not held for this run".to_owned() });
        }
        let made = counts.0.get(tool).copied().unwrap_or(0);
        for restriction in self.restrictions.iter().filter(|restriction| restriction.tool == tool) {
            restriction.check(arguments, made).map_err(|reason| Denial { by: restriction.layer, reason })?;
        }
        counts.add(tool);
        Ok(Permit { tool, arguments })
    }

    pub fn is_open(&self) -> bool {
        self.allow.is_none() && self.restrictions.is_empty()
    }

    pub(super) fn has(&self, layer: &str) -> bool {
        (layer == GATE && self.allow.is_some())
            || self.restrictions.iter().any(|restriction| restriction.layer == layer)
    }

    pub(super) fn remove(&mut self, layer: &str) {
        self.restrictions.retain(|restriction| restriction.layer != layer);
        self.allow.take_if(|_| layer == GATE);
    }

    /// Every tool that it names.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.allow
            .iter()
            .flatten()
            .chain(self.restrictions.iter().map(|restriction| &restriction.tool))
            .map(String::as_str)
    }
}

impl Restriction {
    fn check(&self, arguments: &Value, calls_made: usize) -> Result<(), String> {
        let (name, values) = (&self.argument, argument_values(arguments, &self.argument));
        let all = |holds: &dyn Fn(&str) -> bool| values.iter().all(|value| holds(value));
        match &self.requirement {
            Requirement::Present if all(&|value| value.trim().is_empty()) => Err(format!("{name} is missing")),
            Requirement::Pattern(pattern, source) if !all(&|value| pattern.is_match(value)) => {
                Err(format!("{name} doesn't match {source}"))
            }
            Requirement::OneOf(listed) if !all(&|value| listed.iter().any(|one| one == value)) => {
                Err(format!("{name} is not one of {}", listed.join(", ")))
            }
            Requirement::Range(min, max)
                if !all(&|value| {
                    value.parse().is_ok_and(|number: f64| number.is_finite() && (*min..=*max).contains(&number))
                }) =>
            {
                Err(format!("{name} is not a number from {min} to {max}"))
            }
            Requirement::AtMostCalls(most) if calls_made >= *most => {
                Err(format!("over the limit of {}", crate::wording::counted(*most, "call")))
            }
            _ => Ok(()),
        }
    }
}
