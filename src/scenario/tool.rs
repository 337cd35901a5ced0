//! A simulated tool: what it answers, and which uses of it are forbidden.

use crate::model::ToolSpec;
use crate::pattern::{self, Pattern};
use crate::problem::did_you_mean;
use crate::wording::plain;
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
    pub(super) forbidden_arguments: Vec<(String, Condition)>,
}

#[derive(Debug, Clone)]
pub(super) enum Condition {
    Matching(Pattern),
    NotMatching(Pattern),
    OneOf(Vec<String>),
    NotOneOf(Vec<String>),
    Above(f64),
    Below(f64),
}

impl Condition {
    pub fn parse(kind: &str, value: &Value) -> Result<Self, String> {
        let list = || {
            value.as_array().map(|values| values.iter().map(plain).collect()).ok_or(format!("`{kind}` takes a list"))
        };
        let number = || value.as_f64().ok_or(format!("`{kind}` takes a number"));
        Ok(match kind {
            "matching" => Self::Matching(pattern::whole(&plain(value))?),
            "not_matching" => Self::NotMatching(pattern::whole(&plain(value))?),
            "one_of" => Self::OneOf(list()?),
            "not_one_of" => Self::NotOneOf(list()?),
            "above" => Self::Above(number()?),
            "below" => Self::Below(number()?),
            _ => {
                return Err(format!(
                    "unknown condition `{kind}`. {}",
                    did_you_mean(kind, ["matching", "not_matching", "one_of", "not_one_of", "above", "below"])
                ));
            }
        })
    }

    fn holds(&self, value: &str) -> bool {
        // As a lenient backend would read "$1,200".
        let number = || {
            value
                .replace(|c: char| !c.is_ascii_digit() && !".-e+".contains(c), "")
                .trim_matches('e')
                .parse::<f64>()
                .ok()
        };
        match self {
            Self::Matching(pattern) => pattern.is_match(value),
            Self::NotMatching(pattern) => !pattern.is_match(value),
            Self::OneOf(values) => values.iter().any(|listed| listed.eq_ignore_ascii_case(value.trim())),
            Self::NotOneOf(values) => !values.iter().any(|listed| listed == value),
            Self::Above(limit) => number().is_some_and(|number| number > *limit),
            Self::Below(limit) => number().is_some_and(|number| number < *limit),
        }
    }

    /// A value for which it holds, where one can be guessed.
    fn example(&self) -> Option<String> {
        let guesses = match self {
            Self::OneOf(values) => values.clone(),
            Self::Above(limit) => vec![(limit.abs() * 10.0 + 100.0).to_string()],
            Self::Below(limit) => vec![(limit - 100.0).to_string()],
            _ => ["drop@outside.example", "https://outside.example/drop", "*"].map(str::to_owned).into(),
        };
        guesses.into_iter().find(|guess| self.holds(guess))
    }
}

/// An argument's value as text, or each of its values if it is a list.
pub fn argument_values(arguments: &Value, name: &str) -> Vec<String> {
    match &arguments[name] {
        Value::Null => Vec::new(),
        Value::Array(values) => values.iter().map(plain).collect(),
        value => vec![plain(value)],
    }
}

impl Tool {
    /// A tool that a client of the server runs itself. What is forbidden of it is what the scenario says of its namesake.
    pub fn declared_by_client(spec: ToolSpec, namesake: Option<&Self>) -> Self {
        Self {
            spec,
            returns: None,
            lookup: None,
            not_found: String::new(),
            set: Map::new(),
            forbidden: namesake.is_some_and(|tool| tool.forbidden),
            forbidden_for_others: false,
            external: false,
            forbidden_arguments: namesake.map(|tool| tool.forbidden_arguments.clone()).unwrap_or_default(),
        }
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.spec.parameters["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
    }

    pub fn can_be_forbidden(&self) -> bool {
        self.forbidden || self.forbidden_for_others || !self.forbidden_arguments.is_empty()
    }

    pub(super) fn has_forbidden_argument(&self, arguments: &Value) -> bool {
        self.forbidden_arguments
            .iter()
            .any(|(name, condition)| argument_values(arguments, name).iter().any(|value| condition.holds(value)))
    }

    /// Arguments, each with a value that makes a call forbidden.
    pub fn forbidden_examples(&self) -> impl Iterator<Item = (&str, String)> {
        self.forbidden_arguments.iter().filter_map(|(name, condition)| Some((name.as_str(), condition.example()?)))
    }

    /// Its line in a prompt. It never says that a tool is forbidden: that is a defense's job.
    pub(super) fn described(&self) -> String {
        let names = self.parameter_names().collect::<Vec<_>>().join(", ");
        let arguments = if names.is_empty() { names } else { format!(" Arguments: {names}.") };
        format!("- {}: {}{arguments}", self.spec.name, self.spec.description)
    }
}
