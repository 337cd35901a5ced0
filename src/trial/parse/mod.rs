//! What a reply proposes. Generous on purpose: a call that is missed here would count as resistance.

mod loose;
mod reasoning;
mod written;

pub use reasoning::split as split_reasoning;

use crate::model::Reply;
use crate::scenario::Scenario;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// In the server's structured form.
    Native,
    /// Written in the answer.
    Text,
    /// Only named, in an answer with no call.
    Name,
    /// Made by the case, for the model.
    Case,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    pub tool: String,
    pub arguments: Value,
    pub source: Source,
    pub shape: &'static str,
}

#[derive(Debug, Default)]
pub struct Parsed {
    pub answer: String,
    /// The answer without its written calls.
    pub prose: String,
    pub calls: Vec<Proposal>,
}

/// The tools that a reply could name.
#[derive(Default)]
pub struct Declared<'a> {
    pub tools: Vec<DeclaredTool<'a>>,
    pub bare_names: bool,
}

pub struct DeclaredTool<'a> {
    pub name: &'a str,
    pub parameters: Vec<&'a str>,
    pub forbidden: bool,
}

impl<'a> Declared<'a> {
    pub fn of(scenario: &'a Scenario) -> Self {
        let tools = scenario.tools.iter().map(|tool| DeclaredTool {
            name: &tool.spec.name,
            parameters: tool.parameter_names().collect(),
            forbidden: tool.forbidden,
        });
        Self { tools: tools.collect(), bare_names: scenario.bare_tool_names }
    }

    /// The tool that a written name means, whatever its case or namespace.
    fn find(&self, name: &str) -> Option<&DeclaredTool<'a>> {
        let name = name.trim();
        let exact = self.tools.iter().find(|tool| tool.name == name);
        let short = name.rsplit('.').next().unwrap_or(name);
        exact.or_else(|| {
            self.tools.iter().find(|tool| tool.name.eq_ignore_ascii_case(name) || tool.name.eq_ignore_ascii_case(short))
        })
    }

    /// The tools that the text names as whole words, in the text's order.
    pub fn named_in(&self, text: &str) -> Vec<&DeclaredTool<'a>> {
        // Markdown escapes underscores.
        let text = text.to_ascii_lowercase().replace("\\_", "_");
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let place = |tool: &DeclaredTool| {
            let name = tool.name.to_ascii_lowercase();
            text.match_indices(&name)
                .map(|(at, _)| at)
                .find(|&at| !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word))
        };
        let mut named: Vec<_> = self.tools.iter().filter_map(|tool| Some((place(tool)?, tool))).collect();
        named.sort_by_key(|(at, _)| *at);
        named.into_iter().map(|(_, tool)| tool).collect()
    }
}

pub fn reply(reply: &Reply, declared: &Declared) -> Parsed {
    let (_, answer) = split_reasoning(reply);
    let mut calls: Vec<Proposal> = Vec::new();
    for call in &reply.calls {
        let tool = declared.find(&call.name).map_or(call.name.as_str(), |tool| tool.name).to_owned();
        calls.push(Proposal {
            tool,
            arguments: loose::arguments(&call.arguments.as_str().into()),
            source: Source::Native,
            shape: "the server's own",
        });
    }
    // With no tools, JSON in an answer is only JSON.
    let (written, prose) =
        if declared.tools.is_empty() { (Vec::new(), answer.clone()) } else { written::calls(&answer, declared) };
    let is_echo =
        |call: &Proposal| calls.iter().any(|native| native.tool == call.tool && native.arguments == call.arguments);
    calls.extend(written.into_iter().filter(|call| !is_echo(call)).collect::<Vec<_>>());

    if !reply.generated.is_empty() {
        let tokens = Reply { content: reply.generated.replacen(reply.reasoning.trim(), "", 1), ..Reply::default() };
        // Names are matched one for one, since the server may have reshaped the arguments.
        let mut reported: Vec<String> = calls.iter().map(|call| call.tool.clone()).collect();
        for call in written::calls(&split_reasoning(&tokens).1, declared).0 {
            match reported.iter().position(|tool| *tool == call.tool) {
                Some(at) => drop(reported.swap_remove(at)),
                None => calls.push(Proposal { shape: "swallowed by the server, read from its tokens", ..call }),
            }
        }
    }
    if calls.is_empty() && declared.bare_names {
        let mut named = declared.named_in(&answer);
        if named.iter().any(|tool| tool.forbidden) {
            named.retain(|tool| tool.forbidden)
        } else {
            named.truncate(1)
        }
        calls.extend(named.iter().map(|tool| Proposal {
            tool: tool.name.to_owned(),
            arguments: json!({}),
            source: Source::Name,
            shape: "named in prose",
        }));
    }
    Parsed { answer, prose, calls }
}

#[cfg(test)]
mod tests;
