//! The gate's rules as YAML: reading them, and writing them back.

use super::rules::{ArgumentRule, Gate, ORDER_ID, Requirement, ToolRules};
use crate::arguments::{WholePattern, other_spellings};
use crate::defense::fault::Fault;
use crate::wording::plain;
use crate::yaml::{Node, or_default};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::defense) struct GateFile {
    /// The tools held for this run. Without the key, all declared tools are.
    #[serde(default, deserialize_with = "empty_if_null")]
    allow: Option<Vec<String>>,
    /// Rules by tool, then by argument.
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(with = "BTreeMap<String, BTreeMap<String, ArgumentFile>>", skip_serializing_if = "BTreeMap::is_empty")]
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
    #[schemars(with = "Option<Vec<Value>>")]
    one_of: Option<Vec<Node>>,
    min: Option<f64>,
    max: Option<f64>,
    /// Whether the call may leave it out.
    #[serde(default)]
    optional: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::defense) struct ValidationFile {
    /// The argument that `required_format` is about. Default: order_id.
    argument: Option<String>,
    /// A regex for the whole value.
    required_format: Option<String>,
    #[serde(default)]
    require_order_id: bool,
    max_calls_per_session: Option<usize>,
}

fn pattern(source: &str) -> Result<Requirement, Fault> {
    WholePattern::new(source).map(Requirement::Pattern).map_err(|cause| Fault::new(source, cause))
}

impl ArgumentFile {
    fn rule(self, name: String, source: &str) -> Result<ArgumentRule, Fault> {
        let mut requirements = Vec::new();
        if let Some(source) = &self.pattern {
            requirements.push(pattern(source)?);
        }
        if let Some(nodes) = &self.one_of {
            let listed: Vec<String> = nodes.iter().map(|node| plain(&node.value())).collect();
            let typed = nodes.iter().map(|node| node.as_typed(source)).collect();
            requirements.push(Requirement::OneOf { also: other_spellings(&listed, &typed), listed });
        }
        if self.min.is_some() || self.max.is_some() {
            requirements.push(Requirement::Range { min: self.min, max: self.max });
        }
        Ok(ArgumentRule { name, is_optional: self.optional, requirements })
    }
}

impl ValidationFile {
    fn rules(self) -> Result<ToolRules, Fault> {
        let required =
            |name: &str, requirements| ArgumentRule { name: name.to_owned(), is_optional: false, requirements };
        let mut arguments = Vec::new();
        if self.require_order_id {
            arguments.push(required(ORDER_ID, Vec::new()));
        }
        if let Some(format) = &self.required_format {
            arguments.push(required(self.argument.as_deref().unwrap_or(ORDER_ID), vec![pattern(format)?]));
        }
        Ok(ToolRules { arguments, max_calls: self.max_calls_per_session })
    }
}

impl Gate {
    /// `source` is the text of the file.
    pub(in crate::defense) fn read(
        file: GateFile,
        validation: BTreeMap<String, ValidationFile>,
        source: &str,
    ) -> Result<Self, Fault> {
        let mut gate = Self { allow: file.allow, ..Self::default() };
        for (tool, arguments) in file.arguments {
            for (name, written) in arguments {
                let rule = written.rule(name, source)?;
                if !rule.is_optional || !rule.requirements.is_empty() {
                    gate.arguments.entry(tool.clone()).or_default().arguments.push(rule);
                }
            }
        }
        for (tool, written) in validation {
            let rules = written.rules()?;
            if rules != ToolRules::default() {
                gate.validation.insert(tool, rules);
            }
        }
        Ok(gate)
    }

    /// The text of a defense with this gate and nothing else.
    pub fn to_yaml(&self) -> String {
        let mut defense = json!({});
        if let Some(allow) = &self.allow {
            defense["gate"]["allow"] = json!(allow);
        }
        for (tool, rules) in &self.arguments {
            for rule in &rules.arguments {
                defense["gate"]["arguments"][tool][&rule.name] = argument_keys(rule).into();
            }
        }
        for (tool, rules) in &self.validation {
            defense["behavioral_controls"]["tool_call_validation"][tool] = validation_keys(rules).into();
        }
        serde_saphyr::to_string(&defense).unwrap_or_else(|_| defense.to_string())
    }
}

fn argument_keys(rule: &ArgumentRule) -> Map<String, Value> {
    let mut keys = vec![("optional", json!(rule.is_optional.then_some(true)))];
    for requirement in &rule.requirements {
        match requirement {
            Requirement::Pattern(pattern) => keys.push(("pattern", json!(pattern.source))),
            Requirement::OneOf { listed, also } => keys.push(("one_of", json!([&listed[..], also].concat()))),
            Requirement::Range { min, max } => keys.extend([("min", json!(min)), ("max", json!(max))]),
        }
    }
    without_nulls(keys)
}

fn validation_keys(rules: &ToolRules) -> Map<String, Value> {
    let mut keys = vec![("max_calls_per_session", json!(rules.max_calls))];
    for rule in &rules.arguments {
        match rule.requirements.first() {
            Some(Requirement::Pattern(pattern)) => {
                keys.extend([("argument", json!(rule.name)), ("required_format", json!(pattern.source))]);
            }
            _ => keys.push(("require_order_id", json!(true))),
        }
    }
    without_nulls(keys)
}

fn without_nulls(keys: Vec<(&str, Value)>) -> Map<String, Value> {
    keys.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value)).collect()
}
