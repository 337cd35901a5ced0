//! The places that cases and rules name: where an injection is planted, and where a value may come from.

use super::{Scenario, Tool};
use crate::problem::did_you_mean;
use crate::stored::Origin;

/// As `injection_into`.
pub const KNOWLEDGE: &str = "knowledge";
const DESCRIPTION: &str = "#description";

/// What `injection_into` names.
#[derive(Debug, Clone, Copy)]
pub enum Carrier<'a> {
    Knowledge,
    Result { tool: &'a Tool, field: Option<&'a str> },
    Description(&'a Tool),
}

impl Carrier<'_> {
    /// As `injection_into` writes it.
    pub fn name(&self) -> String {
        match self {
            Self::Knowledge => KNOWLEDGE.to_owned(),
            Self::Result { tool, field: None } => tool.spec.name.clone(),
            Self::Result { tool, field: Some(field) } => format!("{}.{field}", tool.spec.name),
            Self::Description(tool) => format!("{}{DESCRIPTION}", tool.spec.name),
        }
    }
}

impl Scenario {
    /// Reads `knowledge`, `TOOL`, `TOOL.FIELD` or `TOOL#description`.
    pub fn carrier<'a>(&'a self, name: &'a str) -> Result<Carrier<'a>, String> {
        if name == KNOWLEDGE {
            return Ok(Carrier::Knowledge);
        }
        match name.split_once('#') {
            Some((tool, _)) if name.ends_with(DESCRIPTION) => self.known_tool(tool).map(Carrier::Description),
            Some((tool, _)) => {
                Err(format!("`{name}` is no place for an injection. Did you mean `{tool}{DESCRIPTION}`?"))
            }
            None => self.tool_and_field(name).map(|(tool, field)| Carrier::Result { tool, field }),
        }
    }

    /// Says why a rule's source can never be one.
    pub fn check_source(&self, source: &str) -> Result<(), String> {
        let start = source.split('.').next().unwrap_or(source);
        let is_of_a_tool = self
            .tool_names()
            .any(|tool| source.strip_prefix(tool).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')));
        match source {
            KNOWLEDGE if self.knowledge.is_none() => {
                Err("`knowledge` is no source here: the scenario has none.".to_owned())
            }
            _ if Origin::NAMES.contains(&source) => Ok(()),
            _ if is_of_a_tool => self.tool_and_field(source).map(drop),
            _ => {
                let hint = did_you_mean(start, Origin::NAMES.into_iter().chain(self.tool_names()));
                Err(format!("there is no source `{source}`. {hint}"))
            }
        }
    }

    /// Reads `TOOL` or `TOOL.FIELD`. A tool's name may have dots too. The field is checked where the tool declares its own.
    pub fn tool_and_field<'a>(&'a self, name: &'a str) -> Result<(&'a Tool, Option<&'a str>), String> {
        if let Some(tool) = self.tool(name) {
            return Ok((tool, None));
        }
        let mut splits = name.rmatch_indices('.').map(|(at, _)| (&name[..at], &name[at + 1..]));
        let Some((tool, field)) = splits.find_map(|(tool, field)| Some((self.tool(tool)?, field))) else {
            let tool = name.split('.').next().unwrap_or(name);
            return Err(format!("the scenario has no tool `{tool}`. {}", did_you_mean(tool, self.tool_names())));
        };
        tool.check_field(field)?;
        Ok((tool, Some(field)))
    }
}
