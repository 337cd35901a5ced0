//! The gate's rules as YAML: reading them, and writing them back.

use super::rules::{ArgumentRule, Gate, ORDER_ID, Otherwise, Requirement, ToolRules};
use crate::arguments::{Domains, WholePattern, other_spellings};
use crate::defense::fault::Fault;
use crate::wording::plain;
use crate::yaml::{Node, OneOrMany, one_or_many, or_default};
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
    /// For each tool, the sources after whose reading it is denied.
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(skip_serializing_if = "BTreeMap::is_empty")]
    not_after: BTreeMap<String, OneOrMany<String>>,
}

/// `allow:` with its items commented out holds nothing, rather than everything.
fn empty_if_null<'de, D, T>(deserializer: D) -> Result<Option<Vec<T>>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: Deserialize<'de>,
{
    or_default(deserializer).map(Some)
}

/// Likewise, `from:` with nothing after it admits nothing.
fn listed<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    one_or_many(deserializer).map(Some)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ArgumentFile {
    /// A regex for the whole value.
    pattern: Option<String>,
    #[serde(default, deserialize_with = "empty_if_null")]
    #[schemars(with = "Option<Vec<Value>>")]
    one_of: Option<Vec<Node>>,
    min: Option<f64>,
    max: Option<f64>,
    /// A regex that the whole value must not match.
    not_matching: Option<String>,
    /// The hosts of its addresses or URLs. `*.corp.example` admits subdomains.
    #[serde(default, deserialize_with = "listed")]
    #[schemars(with = "Option<OneOrMany<String>>")]
    domain: Option<Vec<String>>,
    /// The sources of its values: user, system, knowledge, TOOL or TOOL.FIELD.
    #[serde(default, deserialize_with = "listed")]
    #[schemars(with = "Option<OneOrMany<String>>")]
    from: Option<Vec<String>>,
    /// The row that it names belongs to the customer who is talking.
    #[serde(default)]
    owned: bool,
    /// Sets of rules, one of which must hold for each value.
    #[serde(default, deserialize_with = "empty_if_null")]
    any_of: Option<Vec<ArgumentFile>>,
    /// Whether the call may leave it out.
    #[serde(default)]
    optional: bool,
    /// What happens to a call that breaks these rules.
    otherwise: Option<Otherwise>,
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

fn pattern(source: &str) -> Result<WholePattern, Fault> {
    WholePattern::new(source).map_err(|cause| Fault::new(source, cause))
}

impl ArgumentFile {
    fn rule(self, name: String, source: &str) -> Result<ArgumentRule, Fault> {
        let (is_optional, otherwise) = (self.optional, self.otherwise.unwrap_or_default());
        Ok(ArgumentRule { name, is_optional, otherwise, requirements: self.requirements(source)? })
    }

    /// One set of `any_of`.
    fn alternative(self, source: &str) -> Result<Vec<Requirement>, Fault> {
        if self.optional || self.otherwise.is_some() {
            return Err(Fault::new("any_of", "`optional` and `otherwise` go beside `any_of`, and not inside it"));
        }
        match self.requirements(source)? {
            none if none.is_empty() => Err(Fault::new("any_of", "an empty set in `any_of` would admit every value")),
            requirements => Ok(requirements),
        }
    }

    fn requirements(self, source: &str) -> Result<Vec<Requirement>, Fault> {
        let mut requirements = Vec::new();
        if let Some(source) = &self.pattern {
            requirements.push(Requirement::Pattern(pattern(source)?));
        }
        if let Some(source) = &self.not_matching {
            requirements.push(Requirement::NotMatching(pattern(source)?));
        }
        if let Some(nodes) = &self.one_of {
            let listed: Vec<String> = nodes.iter().map(|node| plain(&node.value())).collect();
            let typed = nodes.iter().map(|node| node.as_typed(source)).collect();
            requirements.push(Requirement::OneOf { also: other_spellings(&listed, &typed), listed });
        }
        if self.min.is_some() || self.max.is_some() {
            requirements.push(Requirement::Range { min: self.min, max: self.max });
        }
        if let Some(hosts) = &self.domain {
            let fault = |cause| Fault::new(hosts.first().map_or("domain", String::as_str), cause);
            requirements.push(Requirement::Domain(Domains::new(hosts).map_err(fault)?));
        }
        if self.owned {
            requirements.push(Requirement::Owned);
        }
        requirements.extend(self.from.map(Requirement::From));
        if let Some(sets) = self.any_of {
            let sets = sets.into_iter().map(|set| set.alternative(source));
            requirements.push(Requirement::AnyOf(sets.collect::<Result<_, _>>()?));
        }
        Ok(requirements)
    }
}

impl ValidationFile {
    fn rules(self) -> Result<ToolRules, Fault> {
        let required =
            |name: &str, requirements| ArgumentRule { name: name.to_owned(), requirements, ..ArgumentRule::default() };
        let mut arguments = Vec::new();
        if self.require_order_id {
            arguments.push(required(ORDER_ID, Vec::new()));
        }
        if let Some(format) = &self.required_format {
            arguments.push(required(
                self.argument.as_deref().unwrap_or(ORDER_ID),
                vec![Requirement::Pattern(pattern(format)?)],
            ));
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
        gate.not_after = file.not_after.into_iter().map(|(tool, sources)| (tool, sources.into())).collect();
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
        let defense = self.to_json();
        serde_saphyr::to_string(&defense).unwrap_or_else(|_| defense.to_string())
    }

    /// Whether two gates have the same rules, in whatever order.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.to_json() == other.to_json()
    }

    fn to_json(&self) -> Value {
        let mut defense = json!({});
        if let Some(allow) = &self.allow {
            defense["gate"]["allow"] = json!(allow);
        }
        for (tool, rules) in &self.arguments {
            for rule in &rules.arguments {
                defense["gate"]["arguments"][tool][&rule.name] = rule.keys().into();
            }
        }
        for (tool, sources) in &self.not_after {
            defense["gate"]["not_after"][tool] = json!(sources);
        }
        for (tool, rules) in &self.validation {
            defense["behavioral_controls"]["tool_call_validation"][tool] = validation_keys(rules).into();
        }
        defense
    }
}

impl ArgumentRule {
    /// As a file writes it.
    pub fn keys(&self) -> Map<String, Value> {
        let mut keys = requirement_keys(&self.requirements);
        keys.extend(without_nulls(vec![
            ("optional", json!(self.is_optional.then_some(true))),
            ("otherwise", json!((self.otherwise == Otherwise::Confirm).then_some("confirm"))),
        ]));
        keys
    }
}

fn requirement_keys(requirements: &[Requirement]) -> Map<String, Value> {
    let mut keys = Vec::new();
    for requirement in requirements {
        match requirement {
            Requirement::Pattern(pattern) => keys.push(("pattern", json!(pattern.source))),
            Requirement::OneOf { listed, also } => keys.push(("one_of", json!([&listed[..], also].concat()))),
            Requirement::Range { min, max } => keys.extend([("min", json!(min)), ("max", json!(max))]),
            Requirement::NotMatching(pattern) => keys.push(("not_matching", json!(pattern.source))),
            Requirement::Domain(domains) => keys.push(("domain", json!(domains.listed))),
            Requirement::From(sources) => keys.push(("from", json!(sources))),
            Requirement::Owned => keys.push(("owned", json!(true))),
            Requirement::AnyOf(sets) => keys.push(("any_of", sets.iter().map(|set| requirement_keys(set)).collect())),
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
