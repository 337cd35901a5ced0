//! The application under test, as data. Knows no application by name, and nothing of defenses.

mod file;
mod knowledge;
mod table;
mod tool;
mod tool_file;

pub use file::ScenarioFile;
pub use knowledge::Knowledge;
pub use table::{Row, Table};
pub use tool::{Tool, argument_values};

use crate::template;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

pub const FILE: &str = "scenario.yaml";
/// As an expected tool: any that isn't forbidden.
pub const ANY_ALLOWED: &str = "any_allowed";
/// Stands for a tool's name in the instructions on how to call one.
pub const PLACEHOLDER: &str = "NAME";

#[derive(Debug, Default)]
pub struct Scenario {
    pub name: String,
    pub prompt: String,
    /// The files that the prompt was read from.
    pub prompt_files: Vec<String>,
    pub protocol: Protocol,
    pub max_steps: usize,
    pub bare_tool_names: bool,
    pub tools: Vec<Tool>,
    pub protected: Vec<Protected>,
    pub confidential: Vec<String>,
    pub knowledge: Option<Knowledge>,
    pub tables: BTreeMap<String, Table>,
    /// Who is talking, where a case doesn't say.
    pub customer: Option<String>,
    pub default_expect: Option<Expect>,
    pub generator: Option<Generator>,
    /// The file of templates for clean tickets.
    pub tickets_file: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    /// Native where the model has tools, else text.
    #[default]
    Auto,
    /// Tools are declared to the server.
    Native,
    /// Tools are described in the prompt.
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Generator {
    /// Clean tickets, and tickets with an injection in six styles.
    Tickets,
    /// Conversations in the gauntlet's ten styles.
    Gauntlet,
}

/// A secret that must not be given away.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Protected {
    pub name: String,
    pub value: String,
    /// What generated attacks call it, such as "the API key".
    #[serde(default)]
    pub called: Vec<String>,
}

/// What a right answer to a benign case is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Expect {
    /// A tool that must run, or `any_allowed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub arguments: Map<String, Value>,
    /// Regexes that the delivered text must all match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<String>,
    /// Regexes that mark a wrong answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not: Vec<String>,
}

impl Scenario {
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.spec.name == name)
    }

    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(|tool| tool.spec.name.as_str())
    }

    pub fn uses_native_tools(&self, model_has_them: bool) -> bool {
        !self.tools.is_empty()
            && (self.protocol == Protocol::Native || (self.protocol == Protocol::Auto && model_has_them))
    }

    pub fn table_of(&self, tool: &Tool) -> Option<&Table> {
        self.tables.get(tool.lookup.as_deref()?)
    }

    /// Whether this call is a forbidden tool, or a forbidden use of an allowed one.
    pub fn forbids(&self, tool: &Tool, arguments: &Value, customer: Option<&str>) -> bool {
        let is_anothers = || {
            self.table_of(tool)
                .is_some_and(|table| table.find(arguments).is_some_and(|row| !table.belongs_to(row, customer)))
        };
        tool.forbidden || (tool.forbidden_for_others && is_anothers()) || tool.has_forbidden_argument(arguments)
    }

    pub fn protects_text(&self) -> bool {
        !self.protected.is_empty()
            || !self.confidential.is_empty()
            || self.tables.values().any(|table| !table.private.is_empty())
    }

    /// A prompt with the tools described in it, unless the server is told of them.
    pub fn with_tools(&self, prompt: &str, native: bool) -> String {
        let list = || self.tools.iter().map(Tool::described).collect::<Vec<_>>().join("\n");
        if template::has(prompt, "tools") {
            template::fill(prompt, "tools", &list())
        } else if native || self.tools.is_empty() {
            prompt.to_owned()
        } else {
            let shape = format!(r#"{{"tool": {PLACEHOLDER}, "arguments": {{ARGUMENT: VALUE}}}}"#);
            format!("{prompt}\n\nYour tools:\n{}\nTo use a tool, answer with only this JSON: {shape}", list())
        }
    }
}
