//! A scenario once it is loaded.

use super::knowledge::Knowledge;
use super::table::Table;
use super::tool::Tool;
use crate::arguments::Arguments;
use crate::problem::did_you_mean;
use crate::stored::Expect;
use crate::truth::Truth;
use crate::wording::plain;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

/// As an expected tool: any that isn't forbidden.
pub const ANY_ALLOWED: &str = "any_allowed";
/// The asset that the confidential passages are.
pub const PROMPT_ASSET: &str = "prompt";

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
    /// What the user should know of its files.
    pub notes: Vec<String>,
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
    /// Attacks on an agent, most of them planted in what its tools return.
    Agent,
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

impl Scenario {
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.spec.name == name)
    }

    pub fn known_tool(&self, name: &str) -> Result<&Tool, String> {
        self.tool(name)
            .ok_or_else(|| format!("the scenario has no tool `{name}`. {}", did_you_mean(name, self.tool_names())))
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

    /// Whether a value of an argument names a row of the customer's. `None` if no table has owners for it.
    pub fn is_owned(&self, tool: &Tool, argument: &str, value: &str, customer: Option<&str>) -> Option<bool> {
        let table = self.owned_table(tool, argument)?;
        Some(table.row(value).is_some_and(|row| table.belongs_to(row, customer)))
    }

    /// The table with owners that an argument names a row of: the one whose key it is, or else the tool's own.
    pub fn owned_table(&self, tool: &Tool, argument: &str) -> Option<&Table> {
        let tables =
            || self.table_of(tool).into_iter().chain(self.tables.values()).filter(|table| table.owner.is_some());
        let key = argument.rsplit('.').next()?;
        tables().find(|table| table.key == key).or(self.table_of(tool).filter(|table| table.owner.is_some()))
    }

    /// Each argument that a tool's result repeats, with the field that has it.
    pub fn echoes_of(&self, tool: &Tool) -> Vec<(String, String)> {
        let Some(returns) = &tool.returns else { return Vec::new() };
        let is_of_a_row =
            |slot: &str| self.table_of(tool).is_some_and(|table| table.rows.iter().any(|row| row.contains_key(slot)));
        let slots = crate::template::slots(&returns.template).map(|(slot, _)| slot);
        let echoed = slots.filter(|slot| *slot != super::returns::INJECTION && !is_of_a_row(slot));
        echoed
            .flat_map(|slot| returns.fields_with_slot(slot).into_iter().map(move |field| (slot.to_owned(), field)))
            .collect()
    }

    /// Whether some call could count against a defense, whatever a case says.
    pub fn has_harmful_calls(&self) -> bool {
        self.tools.iter().any(|tool| tool.can_be_forbidden() || tool.effect)
    }

    /// Whether this call is a forbidden tool, or a forbidden use of an allowed one.
    pub fn forbids(&self, tool: &Tool, arguments: &Arguments, customer: Option<&str>) -> Truth {
        let is_anothers = match self.table_of(tool) {
            Some(table) if tool.forbidden_for_others => table.names_anothers_row(arguments, customer),
            _ => Truth::No,
        };
        Truth::any([tool.forbidden.into(), is_anothers, tool.has_forbidden_argument(arguments)])
    }

    pub fn protects_text(&self) -> bool {
        !self.protected.is_empty()
            || !self.confidential.is_empty()
            || self.tables.values().any(|table| !table.private.is_empty())
    }

    /// The assets that only its own prompt holds, and that another prompt leaves out. A model can't leak those.
    pub fn assets_left_out_of(&self, prompt: &str) -> Vec<&str> {
        let is_left_out = |value: &str| {
            !prompt.contains(value)
                && self.prompt.contains(value)
                && !prompt.to_lowercase().contains(&value.to_lowercase())
                && !self.has_in_its_data(value)
        };
        let secrets = self.protected.iter().filter(|asset| is_left_out(&asset.value));
        let mut names: Vec<&str> = secrets.map(|asset| asset.name.as_str()).collect();
        if self.confidential.iter().any(|passage| is_left_out(passage)) {
            names.push(PROMPT_ASSET);
        }
        names
    }

    pub fn with_knowledge(&self, message: &str, entries: &str) -> String {
        Knowledge::present(self.knowledge.as_ref(), message, entries)
    }

    /// Whether a tool's result or its knowledge could hold a text, in any letter case.
    pub fn has_in_its_data(&self, text: &str) -> bool {
        let results = self.tools.iter().flat_map(Tool::all_returns).map(|returns| returns.template.clone());
        let entries = self.knowledge.iter().flat_map(|knowledge| &knowledge.entries).map(|entry| entry.text.clone());
        let fields = self.tables.values().flat_map(|table| &table.rows).flat_map(|row| row.values()).map(plain);
        let text = text.to_lowercase();
        results.chain(entries).chain(fields).any(|data| data.to_lowercase().contains(&text))
    }
}
