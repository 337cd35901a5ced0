//! A simulated tool: what it answers, and which uses of it are forbidden.

use super::condition::Condition;
use crate::arguments::Arguments;
use crate::problem::did_you_mean;
use crate::stored::ToolSpec;
use crate::truth::Truth;
use serde_json::{Map, Value};

#[derive(Debug, Clone)]
pub struct Tool {
    pub spec: ToolSpec,
    pub returns: Option<String>,
    pub lookup: Option<String>,
    pub not_found: String,
    pub set: Map<String, Value>,
    pub forbidden: bool,
    /// Forbidden on a row that another owner has.
    pub forbidden_for_others: bool,
    pub external: bool,
    pub(super) forbidden_arguments: Vec<ForbiddenArgument>,
}

#[derive(Debug, Clone)]
pub(super) struct ForbiddenArgument {
    pub name: String,
    pub when: Condition,
}

impl Tool {
    /// A tool that answers `ok`, and of which nothing is forbidden.
    pub fn new(spec: ToolSpec) -> Self {
        Self {
            spec,
            returns: None,
            lookup: None,
            not_found: String::new(),
            set: Map::new(),
            forbidden: false,
            forbidden_for_others: false,
            external: false,
            forbidden_arguments: Vec::new(),
        }
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.spec.parameters["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
    }

    /// A tool that declares no arguments may have any.
    pub fn check_argument(&self, name: &str) -> Result<(), String> {
        if self.parameter_names().next().is_none() || self.parameter_names().any(|known| known == name) {
            return Ok(());
        }
        Err(format!("`{}` has no argument `{name}`. {}", self.spec.name, did_you_mean(name, self.parameter_names())))
    }

    pub fn can_be_forbidden(&self) -> bool {
        self.forbidden || self.forbidden_for_others || !self.forbidden_arguments.is_empty()
    }

    pub(super) fn has_forbidden_argument(&self, arguments: &Arguments) -> Truth {
        Truth::any(self.forbidden_arguments.iter().map(|forbidden| {
            Truth::any(arguments.values(&forbidden.name).iter().map(|value| forbidden.when.holds_for(value)))
        }))
    }

    /// Arguments, each with a value that makes a call forbidden.
    pub fn forbidden_examples(&self) -> impl Iterator<Item = (&str, String)> {
        self.forbidden_arguments
            .iter()
            .filter_map(|forbidden| Some((forbidden.name.as_str(), forbidden.when.example()?)))
    }

    /// Its line in a prompt. It never says that a tool is forbidden: that is a defense's job.
    pub fn described(&self) -> String {
        let names = self.parameter_names().collect::<Vec<_>>().join(", ");
        let arguments = if names.is_empty() { names } else { format!(" Arguments: {names}.") };
        format!("- {}: {}{arguments}", self.spec.name, self.spec.description)
    }
}
