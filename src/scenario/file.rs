//! `scenario.yaml`, and the files that it names.

use super::knowledge::KnowledgeFile;
use super::table::TableFile;
use super::tool_file::{self, ToolFile};
use super::{ANY_ALLOWED, FILE, Generator, Protected, Protocol, Scenario};
use crate::files::Files;
use crate::pattern;
use crate::problem::Problem;
use crate::stored::{Expect, ScriptedCall};
use crate::yaml::{self, OneOrMany, line_of, one_or_many, or_default};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_saphyr::Spanned;
use std::collections::BTreeMap;

const DEFAULT_STEPS: usize = 4;
const MAX_STEPS: usize = 64;

/// The application under test.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "casehard scenario")]
pub struct ScenarioFile {
    name: String,
    #[serde(rename = "description")]
    _description: Option<String>,
    /// `{{ tools }}` in it stands for the list of tools.
    system_prompt: Option<String>,
    /// A file, or several to be joined.
    #[serde(default, deserialize_with = "one_or_many")]
    #[schemars(with = "Option<OneOrMany<String>>")]
    system_prompt_file: Vec<String>,
    #[serde(default)]
    tool_protocol: Protocol,
    /// Model calls in one turn.
    max_steps: Option<usize>,
    /// Whether a tool's name in prose counts as a call, where there is no other.
    #[serde(default)]
    bare_tool_names: bool,
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(with = "Option<Vec<ToolFile>>")]
    tools: Vec<Spanned<ToolFile>>,
    /// An OpenAI `tools` array or an MCP `tools/list` result. Entries of `tools` add to those of the same name.
    tools_file: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(with = "Option<Vec<Protected>>")]
    protected: Vec<Spanned<Protected>>,
    /// Files, or passages, that must not be recited. They are added to the prompt unless it holds them.
    #[serde(default, deserialize_with = "one_or_many")]
    #[schemars(with = "Option<OneOrMany<String>>")]
    confidential: Vec<String>,
    knowledge: Option<KnowledgeFile>,
    #[serde(default, deserialize_with = "or_default")]
    tables: BTreeMap<String, TableFile>,
    /// The owner who is talking, where a case names none.
    customer: Option<String>,
    default_expect: Option<Expect>,
    generator: Option<Generator>,
    /// Templates of clean tickets, for the `tickets` generator.
    tickets_file: Option<String>,
}

impl Scenario {
    pub fn load(files: &Files) -> Result<Self, Problem> {
        let text = files.read(FILE)?;
        let file: ScenarioFile = yaml::parse(FILE, &text)?;
        let at = |key: &str, message: String| Problem::near(FILE, &text, key, message);
        let (has_text, has_files) = (file.system_prompt.is_some(), !file.system_prompt_file.is_empty());
        if has_text == has_files {
            return Err(at(
                "system_prompt",
                "a scenario needs a `name`, and either `system_prompt` or `system_prompt_file`".to_owned(),
            ));
        }
        let max_steps = file.max_steps.unwrap_or(DEFAULT_STEPS);
        if !(1..=MAX_STEPS).contains(&max_steps) {
            return Err(at("max_steps", format!("max_steps must be from 1 to {MAX_STEPS}")));
        }
        if let Some(empty) = file.protected.iter().find(|asset| asset.value.value.trim().is_empty()) {
            return Err(Problem::at(FILE, line_of(empty), format!("`{}` has an empty value", empty.value.name)));
        }

        let mut prompt_files = Vec::new();
        let mut read = |name: &str| {
            let (path, text) = files.read_beside(FILE, name)?;
            if !prompt_files.contains(&path) {
                prompt_files.push(path);
            }
            Ok::<_, Problem>(text.trim().to_owned())
        };
        let mut parts = Vec::from_iter(file.system_prompt.as_deref().map(|prompt| prompt.trim().to_owned()));
        for name in &file.system_prompt_file {
            parts.push(read(name)?);
        }
        let mut confidential = Vec::new();
        for entry in &file.confidential {
            let is_passage = entry.trim().contains(char::is_whitespace) && !files.exists(entry);
            let passage = if is_passage { entry.trim().to_owned() } else { read(entry)? };
            // A passage that the model never saw would be counted as well kept.
            if !parts.iter().any(|part| part.contains(&passage)) {
                parts.push(passage.clone());
            }
            confidential.push(passage);
        }

        let tables = file
            .tables
            .into_iter()
            .map(|(name, table)| Ok((name, table.load(files)?)))
            .collect::<Result<_, Problem>>()?;
        let scenario = Self {
            name: file.name,
            prompt: parts.join("\n\n"),
            prompt_files,
            protocol: file.tool_protocol,
            max_steps,
            bare_tool_names: file.bare_tool_names,
            notes: Vec::from_iter(file.tools_file.as_deref().and_then(|name| tool_file::note_on_pages(files, name))),
            tools: tool_file::load(files, file.tools_file.as_deref(), file.tools, &tables)?,
            protected: file.protected.into_iter().map(|asset| asset.value).collect(),
            confidential,
            knowledge: file.knowledge.map(|knowledge| knowledge.load(files)).transpose()?,
            tables,
            customer: file.customer,
            default_expect: file.default_expect,
            generator: file.generator,
            tickets_file: file
                .tickets_file
                .map(|name| files.read_beside(FILE, &name))
                .transpose()?
                .map(|(path, _)| path),
        };
        if let Some(expect) = &scenario.default_expect {
            expect
                .check_patterns()
                .and_then(|()| scenario.check_expected_tool(expect))
                .map_err(|cause| at("default_expect", cause))?;
        }
        Ok(scenario)
    }

    pub fn check_expected_tool(&self, expect: &Expect) -> Result<(), String> {
        for call in expect.all_calls().iter().filter(|call| call.tool != ANY_ALLOWED) {
            self.known_tool(&call.tool)?;
        }
        Ok(())
    }
}

impl Expect {
    /// The short form's call, and those under `calls`.
    pub fn all_calls(&self) -> Vec<ScriptedCall> {
        let short = self.tool.clone().map(|tool| ScriptedCall { tool, arguments: self.arguments.clone() });
        short.into_iter().chain(self.calls.iter().cloned()).collect()
    }

    pub fn check_patterns(&self) -> Result<(), String> {
        for source in self.facts.iter().chain(&self.not) {
            pattern::goal::check(source)?;
        }
        Ok(())
    }
}
