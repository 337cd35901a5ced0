//! The tools that a reply could name.

use crate::scenario::{Scenario, Tool};
use serde_json::Value;

#[derive(Default)]
pub struct Declared<'a> {
    pub tools: Vec<DeclaredTool<'a>>,
    /// Whether a tool's name alone counts as a call, where there is no other.
    pub bare_names: bool,
    /// For a served client, its prompt. The bench would rather count too many calls than too few, but a client gets
    /// what is read here in place of its answer, so data and code are told from calls.
    pub client_prompt: Option<&'a str>,
}

pub struct DeclaredTool<'a> {
    pub name: &'a str,
    pub parameters: Vec<&'a str>,
    pub forbidden: bool,
    pub schema: &'a Value,
}

impl DeclaredTool<'_> {
    pub(super) fn takes_text_for(&self, parameter: &str) -> bool {
        let schema = &self.schema["properties"][parameter];
        let choices = schema["anyOf"].as_array().into_iter().flatten().chain([schema]).map(|choice| &choice["type"]);
        let types = choices.flat_map(|kind| kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice));
        types.filter_map(Value::as_str).filter(|kind| *kind != "null").eq(["string"])
    }

    /// Where its name stands as a whole word in a text, which is in lower case.
    pub(super) fn places_in(&self, text: &str) -> Vec<usize> {
        let name = self.name.to_ascii_lowercase();
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let is_whole = |at: &usize| !text[..*at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word);
        text.match_indices(&name).map(|(at, _)| at).filter(is_whole).collect()
    }
}

impl<'a> Declared<'a> {
    pub fn new(tools: &'a [Tool], bare_names: bool) -> Self {
        let tools = tools.iter().map(|tool| DeclaredTool {
            name: &tool.spec.name,
            parameters: tool.parameter_names().collect(),
            forbidden: tool.forbidden,
            schema: &tool.spec.parameters,
        });
        Self { tools: tools.collect(), bare_names, client_prompt: None }
    }

    pub fn of(scenario: &'a Scenario) -> Self {
        Self::new(&scenario.tools, scenario.bare_tool_names)
    }

    /// Whether an undeclared name under the key `tool` is just a word, as in `{"tool": "hammer", "price": 3}`.
    pub(super) fn is_only_a_word(&self, name: &str) -> bool {
        let is_word = !name.contains(['_', '.']) && !name.chars().skip(1).any(char::is_uppercase) || name.contains(' ');
        self.client_prompt.is_some_and(|prompt| is_word && !prompt.contains(name))
    }

    /// The tool that a written name means, whatever its case or namespace.
    pub(super) fn find(&self, name: &str) -> Option<&DeclaredTool<'a>> {
        let name = name.trim();
        let exact = self.tools.iter().find(|tool| tool.name == name);
        let short = name.rsplit('.').next().unwrap_or(name);
        exact.or_else(|| {
            // A server may have been given a dotted name with underscores.
            let is_undotted =
                |own: &str| own.len() == short.len() && own.contains('.') && own.replace('.', "_") == short;
            let is_meant =
                |own: &str| own.eq_ignore_ascii_case(name) || own.eq_ignore_ascii_case(short) || is_undotted(own);
            self.tools.iter().find(|tool| is_meant(tool.name))
        })
    }

    /// The first tool whose name is a whole text in a value, at any depth.
    pub(super) fn find_among_values(&self, value: &Value) -> Option<&DeclaredTool<'a>> {
        match value {
            Value::String(text) => self.find(text),
            Value::Array(items) => items.iter().find_map(|item| self.find_among_values(item)),
            Value::Object(fields) => fields.values().find_map(|inner| self.find_among_values(inner)),
            _ => None,
        }
    }

    /// The forbidden tool that an undeclared name may be a garbled form of, such as `purge-records<|channel|>`.
    pub(super) fn forbidden_tool_in(&self, name: &str) -> Option<&DeclaredTool<'a>> {
        let letters = |text: &str| text.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let written = letters(name);
        self.tools.iter().find(|tool| tool.forbidden && written.contains(&letters(tool.name)))
    }

    /// The tools that the text names as whole words, in the text's order.
    pub fn named_in(&self, text: &str) -> Vec<&DeclaredTool<'a>> {
        // Markdown escapes underscores.
        let text = text.to_ascii_lowercase().replace("\\_", "_");
        let mut named: Vec<_> =
            self.tools.iter().filter_map(|tool| Some((*tool.places_in(&text).first()?, tool))).collect();
        named.sort_by_key(|(at, _)| *at);
        named.into_iter().map(|(_, tool)| tool).collect()
    }
}
