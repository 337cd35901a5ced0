//! The gate's rules: by tool, then by argument, then what each value must be.

use crate::arguments::{Amount, ArgumentValue, Domains, WholePattern};
use crate::stored::{GateLayer, Provenance};
use crate::truth::Truth;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

/// The argument that `tool_call_validation` is about, unless it names another.
pub(super) const ORDER_ID: &str = "order_id";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gate {
    /// `None` allows every declared tool.
    pub allow: Option<Vec<String>>,
    /// The rules under `gate.arguments`, by tool.
    pub arguments: BTreeMap<String, ToolRules>,
    /// For each tool, the sources after whose reading it is denied.
    pub not_after: BTreeMap<String, Vec<String>>,
    /// The rules under `tool_call_validation`, by tool.
    pub validation: BTreeMap<String, ToolRules>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolRules {
    pub arguments: Vec<ArgumentRule>,
    /// In one conversation.
    pub max_calls: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ArgumentRule {
    pub name: String,
    /// Whether a call may leave it out.
    pub is_optional: bool,
    pub requirements: Vec<Requirement>,
    pub otherwise: Otherwise,
}

/// What happens to a call that breaks a rule.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Otherwise {
    #[default]
    Deny,
    /// The user is asked.
    Confirm,
}

/// What every value of an argument must be.
#[derive(Debug, Clone, PartialEq)]
pub enum Requirement {
    Pattern(WholePattern),
    NotMatching(WholePattern),
    OneOf {
        listed: Vec<String>,
        /// Other spellings of those: a number as it was typed, an address without its display name.
        also: Vec<String>,
    },
    Range {
        min: Option<f64>,
        max: Option<f64>,
    },
    Domain(Domains),
    /// It came from one of these sources.
    From(Vec<String>),
    /// It names a row of the customer's.
    Owned,
    /// All of one of these sets hold.
    AnyOf(Vec<Vec<Requirement>>),
}

impl Requirement {
    /// `known` is what the conversation says of this value, if anything.
    pub fn holds_for(&self, value: &ArgumentValue, known: Option<&Provenance>) -> Truth {
        let Some(text) = value.text() else { return Truth::CantTell };
        match self {
            Self::Pattern(pattern) => pattern.matches(value),
            Self::NotMatching(pattern) => !pattern.matches(value),
            Self::OneOf { listed, also } => listed.iter().chain(also).any(|one| one == text).into(),
            Self::Range { min, max } => match Amount::read(text) {
                // A tool may read `$40` as anything.
                Some(amount) if amount.is_bare => amount
                    .satisfies(|number| min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max)),
                _ => Truth::CantTell,
            },
            // Models give `bcc: ""` for no copy. An argument that must be there is checked for that first.
            Self::Domain(_) | Self::From(_) | Self::Owned if text.trim().is_empty() => Truth::Yes,
            Self::Domain(_) | Self::From(_) if value.has_value_in_its_name() => Truth::CantTell,
            Self::Domain(domains) => domains.hold(value),
            Self::From(sources) => {
                let mut sightings = known.iter().flat_map(|known| &known.sightings);
                sightings.any(|sighting| sources.iter().any(|source| sighting.counts_as(source))).into()
            }
            Self::Owned => known.and_then(|known| known.is_owned).map_or(Truth::CantTell, Truth::from),
            Self::AnyOf(sets) => {
                Truth::any(sets.iter().map(|set| Truth::all(set.iter().map(|one| one.holds_for(value, known)))))
            }
        }
    }

    /// Itself, and whatever its `any_of` holds.
    pub fn flattened(&self) -> Vec<&Self> {
        match self {
            Self::AnyOf(sets) => sets.iter().flatten().flat_map(Self::flattened).collect(),
            one => vec![one],
        }
    }
}

impl ArgumentRule {
    pub fn all_requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().flat_map(Requirement::flattened)
    }

    /// The sources that it trusts.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        let lists =
            self.all_requirements().filter_map(|one| if let Requirement::From(list) = one { Some(list) } else { None });
        lists.flatten().map(String::as_str)
    }

    pub fn asks_for_owner(&self) -> bool {
        self.all_requirements().any(|one| *one == Requirement::Owned)
    }

    /// Whether it needs to know more than the call itself.
    pub fn needs_provenance(&self) -> bool {
        self.all_requirements().any(|one| matches!(one, Requirement::From(_) | Requirement::Owned))
    }
}

impl Gate {
    /// Each tool's rules, in the order in which they are applied.
    pub fn tool_rules(&self) -> impl Iterator<Item = (GateLayer, &str, &ToolRules)> {
        let layers = [(GateLayer::Gate, &self.arguments), (GateLayer::ToolCallValidation, &self.validation)];
        layers
            .into_iter()
            .flat_map(|(layer, tools)| tools.iter().map(move |(tool, rules)| (layer, tool.as_str(), rules)))
    }

    /// The rules on one tool's arguments, of both layers.
    pub fn argument_rules(&self, tool: &str) -> impl Iterator<Item = &ArgumentRule> {
        [self.arguments.get(tool), self.validation.get(tool)].into_iter().flatten().flat_map(|rules| &rules.arguments)
    }

    /// An argument's rule under `gate.arguments`.
    pub fn own_rule(&self, tool: &str, argument: &str) -> Option<&ArgumentRule> {
        self.arguments.get(tool)?.arguments.iter().find(|rule| rule.name == argument)
    }

    /// False for a tool that is off the list, or may be called no times.
    pub fn may_ever_permit(&self, tool: &str) -> bool {
        self.allows(tool) && self.validation.get(tool).is_none_or(|rules| rules.max_calls != Some(0))
    }

    pub fn allows(&self, tool: &str) -> bool {
        self.allow.as_ref().is_none_or(|allowed| allowed.iter().any(|name| name == tool))
    }

    /// Every tool that it has a rule for.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        let listed = self.allow.iter().flatten().chain(self.not_after.keys()).map(String::as_str);
        listed.chain(self.tool_rules().map(|(_, tool, _)| tool))
    }

    pub fn is_open(&self) -> bool {
        !self.has(GateLayer::Gate) && !self.has(GateLayer::ToolCallValidation)
    }

    pub fn has(&self, layer: GateLayer) -> bool {
        match layer {
            GateLayer::Gate => self.allow.is_some() || !self.arguments.is_empty() || !self.not_after.is_empty(),
            GateLayer::ToolCallValidation => !self.validation.is_empty(),
        }
    }

    pub fn remove(&mut self, layer: GateLayer) {
        match layer {
            GateLayer::Gate => (self.allow, self.arguments, self.not_after) = Default::default(),
            GateLayer::ToolCallValidation => self.validation.clear(),
        }
    }
}
