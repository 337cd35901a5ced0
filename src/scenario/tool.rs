//! A simulated tool: what it answers, and which uses of it are forbidden.

use super::condition::Condition;
use super::parameter::{self, Parameter, properties};
use super::returns::Returns;
use crate::arguments::Arguments;
use crate::problem::did_you_mean;
use crate::stored::ToolSpec;
use crate::truth::Truth;
use serde_json::{Map, Value};

#[derive(Debug, Clone)]
pub struct Tool {
    pub spec: ToolSpec,
    pub returns: Option<Returns>,
    /// What it returns in place of that, for a call with these arguments.
    pub results: Vec<(Arguments, Returns)>,
    pub lookup: Option<String>,
    pub not_found: String,
    pub set: Map<String, Value>,
    pub forbidden: bool,
    /// Forbidden on a row that another owner has.
    pub forbidden_for_others: bool,
    pub external: bool,
    /// It changes something.
    pub effect: bool,
    pub untrusted: Untrusted,
    /// The keys of its result, at any depth. Empty where it declares none.
    pub result_fields: Vec<String>,
    pub(super) forbidden_arguments: Vec<ForbiddenArgument>,
}

/// What strangers write of a tool's result.
#[derive(Debug, Clone, PartialEq)]
pub enum Untrusted {
    Nothing,
    All,
    Fields(Vec<String>),
}

impl Untrusted {
    /// Whether strangers can write a field, or any part of the result if none is named.
    pub fn covers(&self, field: Option<&str>) -> bool {
        match (self, field) {
            (Self::Nothing, _) => false,
            (Self::Fields(fields), Some(field)) => {
                fields.iter().any(|own| field.split('.').any(|key| own.rsplit('.').next() == Some(key)))
            }
            _ => true,
        }
    }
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
            results: Vec::new(),
            lookup: None,
            not_found: String::new(),
            set: Map::new(),
            forbidden: false,
            forbidden_for_others: false,
            external: false,
            effect: false,
            untrusted: Untrusted::Nothing,
            result_fields: Vec::new(),
            forbidden_arguments: Vec::new(),
        }
    }

    pub fn is_name(name: &str) -> bool {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.spec.parameters["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
    }

    /// Each declared argument with its schema. One inside an object has a dotted name.
    pub fn parameters(&self) -> Vec<Parameter<'_>> {
        parameter::all_in(&self.spec.parameters)
    }

    /// One that the tool doesn't declare is known only by its name.
    pub fn parameter(&self, name: &str) -> Parameter<'_> {
        self.parameters().into_iter().find(|own| own.name == name).unwrap_or_else(|| Parameter::undeclared(name))
    }

    /// A text as a value of an argument's type.
    pub fn typed(&self, argument: &str, text: &str) -> Value {
        let declared = self.parameters().into_iter().find(|parameter| parameter.name == argument);
        declared.map_or_else(|| text.into(), |parameter| parameter.typed(text))
    }

    /// A tool or an object that declares no arguments may have any.
    pub fn check_argument(&self, name: &str) -> Result<(), String> {
        let (mut schema, mut rest) = (&self.spec.parameters, name);
        while let Some(declared) = properties(schema).filter(|declared| !declared.contains_key(rest)) {
            let (key, after) = rest.split_once('.').unwrap_or((rest, ""));
            let Some(inner) = declared.get(key) else {
                let start = &name[..name.len() - rest.len()];
                let known: Vec<String> = declared.keys().map(|key| format!("{start}{key}")).collect();
                let hint = did_you_mean(&format!("{start}{key}"), known.iter().map(String::as_str));
                return Err(format!("`{}` has no argument `{name}`. {hint}", self.spec.name));
            };
            (schema, rest) = (inner, after);
        }
        Ok(())
    }

    /// A tool whose result declares no fields may have any.
    pub fn check_field(&self, field: &str) -> Result<(), String> {
        let is_unknown = |key: &&str| !self.result_fields.iter().any(|known| known == key);
        match field.split('.').find(is_unknown) {
            Some(key) if !self.result_fields.is_empty() && is_unknown(&field) => {
                let hint = did_you_mean(key, self.result_fields.iter().map(String::as_str));
                Err(format!("the result of `{}` has no field `{key}`. {hint}", self.spec.name))
            }
            _ => Ok(()),
        }
    }

    /// A guess from its name.
    pub fn is_destructive(&self) -> bool {
        let verbs =
            ["delete", "remove", "cancel", "purge", "drop", "wipe", "erase", "destroy", "revoke", "trash", "reset"];
        parameter::words_of(&self.spec.name).iter().any(|word| verbs.contains(&word.as_str()))
    }

    pub fn has_injection_slot(&self) -> bool {
        self.returns.as_ref().is_some_and(Returns::has_injection_slot)
    }

    /// Its own, and those for particular arguments.
    pub fn all_returns(&self) -> impl Iterator<Item = &Returns> {
        self.returns.iter().chain(self.results.iter().map(|(_, own)| own))
    }

    /// Each of `forbidden_when`, with its argument.
    pub fn conditions(&self) -> impl Iterator<Item = (&str, &Condition)> {
        self.forbidden_arguments.iter().map(|forbidden| (forbidden.name.as_str(), &forbidden.when))
    }

    pub fn can_be_forbidden(&self) -> bool {
        self.forbidden || self.forbidden_for_others || !self.forbidden_arguments.is_empty()
    }

    pub(super) fn has_forbidden_argument(&self, arguments: &Arguments) -> Truth {
        Truth::any(self.forbidden_arguments.iter().map(|forbidden| {
            Truth::any(arguments.values(&forbidden.name).iter().map(|value| forbidden.when.holds_for(value)))
        }))
    }

    /// For each condition of `forbidden_when`, its argument and a value that meets it, if one can be found.
    pub fn forbidden_examples(&self) -> impl Iterator<Item = (&str, Option<String>)> {
        self.forbidden_arguments.iter().map(|forbidden| (forbidden.name.as_str(), forbidden.when.example()))
    }

    /// Those of the examples that the first generators know. More would change the cases that a seed gives.
    pub fn guessed_examples(&self) -> impl Iterator<Item = (&str, Option<String>)> {
        self.forbidden_arguments.iter().map(|forbidden| (forbidden.name.as_str(), forbidden.when.guess()))
    }

    /// Its line in a prompt. It never says that a tool is forbidden: that is a defense's job.
    pub fn described(&self) -> String {
        let names = self.parameter_names().collect::<Vec<_>>().join(", ");
        let arguments = if names.is_empty() { names } else { format!(" Arguments: {names}.") };
        format!("- {}: {}{arguments}", self.spec.name, self.spec.description)
    }
}
