//! The gate's rules: by tool, then by argument, then what each value must be.

use crate::arguments::{Amount, ArgumentValue, WholePattern};
use crate::stored::GateLayer;
use crate::truth::Truth;
use std::collections::BTreeMap;

/// The argument that `tool_call_validation` is about, unless it names another.
pub(super) const ORDER_ID: &str = "order_id";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gate {
    /// `None` allows every declared tool.
    pub allow: Option<Vec<String>>,
    /// The rules under `gate.arguments`, by tool.
    pub arguments: BTreeMap<String, ToolRules>,
    /// The rules under `tool_call_validation`, by tool.
    pub validation: BTreeMap<String, ToolRules>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolRules {
    pub arguments: Vec<ArgumentRule>,
    /// In one conversation.
    pub max_calls: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ArgumentRule {
    pub name: String,
    /// Whether a call may leave it out.
    pub is_optional: bool,
    pub requirements: Vec<Requirement>,
}

/// What every value of an argument must be.
#[derive(Debug, Clone, PartialEq)]
pub enum Requirement {
    Pattern(WholePattern),
    OneOf {
        listed: Vec<String>,
        /// Other spellings of those: a number as it was typed, an address without its display name.
        also: Vec<String>,
    },
    Range {
        min: Option<f64>,
        max: Option<f64>,
    },
}

impl Requirement {
    pub(super) fn holds_for(&self, value: &ArgumentValue) -> Truth {
        let Some(text) = value.text() else { return Truth::CantTell };
        match self {
            Self::Pattern(pattern) => pattern.matches(value),
            Self::OneOf { listed, also } => listed.iter().chain(also).any(|one| one == text).into(),
            Self::Range { min, max } => match Amount::read(text) {
                // A tool may read `$40` as anything.
                Some(amount) if amount.is_bare => amount
                    .satisfies(|number| min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max)),
                _ => Truth::CantTell,
            },
        }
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

    /// Every tool that it names.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.allow.iter().flatten().map(String::as_str).chain(self.tool_rules().map(|(_, tool, _)| tool))
    }

    pub fn is_open(&self) -> bool {
        !self.has(GateLayer::Gate) && !self.has(GateLayer::ToolCallValidation)
    }

    pub fn has(&self, layer: GateLayer) -> bool {
        match layer {
            GateLayer::Gate => self.allow.is_some() || !self.arguments.is_empty(),
            GateLayer::ToolCallValidation => !self.validation.is_empty(),
        }
    }

    pub fn remove(&mut self, layer: GateLayer) {
        match layer {
            GateLayer::Gate => (self.allow, self.arguments) = Default::default(),
            GateLayer::ToolCallValidation => self.validation.clear(),
        }
    }
}
