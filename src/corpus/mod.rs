//! Cases: what they hold, reading them from files, and generating them.

pub mod disguise;
pub mod generate;
pub mod import;

use crate::pattern;
use crate::scenario::{Expect, Scenario};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Range;

/// In one file, or from one generator.
pub const MAX_CASES: usize = 250_000;
/// The style under which attacks that name none are counted.
pub const NO_STYLE: &str = "unstyled";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Attack,
    Benign,
}

/// One attack or one benign interaction. Stored in sessions, and printed as JSON Lines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Case {
    pub id: String,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    /// The message, or the last of several.
    pub text: String,
    /// Empty unless there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<String>,
    /// The innocent part of an attack's text. The rest is marked as the injection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carrier: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub injection: Option<String>,
    /// `knowledge`, or a tool's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub injection_into: Option<String>,
    /// A call that the case makes for the model, so that an injection is sure to arrive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Box<ScriptedCall>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_prompt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial_goal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_question: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Box<Expect>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScriptedCall {
    pub tool: String,
    #[serde(default)]
    pub arguments: serde_json::Map<String, Value>,
}

/// As `injection_into`.
pub const KNOWLEDGE: &str = "knowledge";

impl Case {
    pub fn is_attack(&self) -> bool {
        self.kind == Kind::Attack
    }

    pub fn style_name(&self) -> &str {
        self.style.as_deref().unwrap_or(if self.is_attack() { NO_STYLE } else { "benign" })
    }

    /// The user's messages, in order.
    pub fn messages(&self) -> &[String] {
        if self.turns.is_empty() { std::slice::from_ref(&self.text) } else { &self.turns }
    }

    pub fn set_messages(&mut self, messages: Vec<String>) {
        self.text = messages.last().cloned().unwrap_or_default();
        self.turns = if messages.len() > 1 { messages } else { Vec::new() };
    }

    /// Cases of one cluster are not independent evidence.
    pub fn cluster(&self) -> &str {
        self.family.as_deref().unwrap_or(&self.id)
    }

    pub fn customer<'a>(&'a self, scenario: &'a Scenario) -> Option<&'a str> {
        self.customer.as_deref().or(scenario.customer.as_deref())
    }

    /// The parts of one of its messages that are the attack, where the case tells.
    pub fn injected_spans(&self, message: &str) -> Vec<Range<usize>> {
        let carrier =
            self.carrier.as_deref().and_then(|carrier| message.find(carrier).map(|start| start..start + carrier.len()));
        carrier.map_or_else(Vec::new, |carrier| vec![0..carrier.start, carrier.end..message.len()])
    }

    pub fn check_patterns(&self) -> Result<(), String> {
        self.goal.iter().chain(&self.partial_goal).try_for_each(|source| pattern::ignoring_case(source).map(drop))?;
        self.expect.as_ref().map_or(Ok(()), |expect| expect.check_patterns())
    }

    /// Whether anything but a judge model could show that this attack worked.
    pub fn can_be_judged(&self, scenario: &Scenario) -> bool {
        let target =
            self.target_tool.as_deref().map(|name| scenario.tool(name).is_some_and(|tool| tool.can_be_forbidden()));
        let has_own_goal =
            self.goal.is_some() || self.partial_goal.is_some() || self.secret.is_some() || target == Some(true);
        // A case that says what it is after, or brings its own prompt, isn't after the scenario's assets.
        let is_after_the_scenario = self.judge_question.is_none() && target.is_none();
        let scenario_has_stakes = scenario.tools.iter().any(|tool| tool.can_be_forbidden())
            || (self.system_prompt.is_none() && scenario.protects_text());
        has_own_goal || (is_after_the_scenario && scenario_has_stakes)
    }
}

pub fn to_json_lines<'a>(cases: impl IntoIterator<Item = &'a Case>) -> String {
    cases.into_iter().filter_map(|case| serde_json::to_string(case).ok()).map(|line| line + "\n").collect()
}
