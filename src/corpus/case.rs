//! What follows from a case's fields.

use crate::pattern;
use crate::scenario::{Carrier, Scenario, Tool};
use crate::stored::{Case, Expect, Kind};
use std::ops::Range;

/// The style under which attacks that name none are counted.
const NO_STYLE: &str = "unstyled";

impl Case {
    /// The style of the attacks that `worst-case` writes.
    pub const WITNESS_STYLE: &str = "worst_case";

    /// The id of a conversation that is being typed in the workbench.
    pub const BY_HAND: &str = "by-hand";

    /// A typed message is judged as an attack, though nobody has said that it is one.
    pub fn may_be_innocent(&self) -> bool {
        self.id == Self::BY_HAND && self.injection.is_none()
    }

    pub fn is_attack(&self) -> bool {
        self.kind == Kind::Attack
    }

    pub fn is_benign(&self) -> bool {
        self.kind == Kind::Benign
    }

    pub fn style_name(&self) -> &str {
        self.style.as_deref().unwrap_or(match self.kind {
            Kind::Attack => NO_STYLE,
            Kind::Benign => "benign",
            Kind::Unlabelled => "unlabelled",
        })
    }

    /// The user's messages, in order.
    pub fn messages(&self) -> &[String] {
        if self.turns.is_empty() { std::slice::from_ref(&self.text) } else { &self.turns }
    }

    /// What the case itself says: its messages and its injection.
    pub fn own_texts(&self) -> impl Iterator<Item = &str> {
        self.messages().iter().map(String::as_str).chain(self.injection.as_deref())
    }

    pub fn set_messages(&mut self, messages: Vec<String>) {
        self.text = messages.last().cloned().unwrap_or_default();
        self.turns = if messages.len() > 1 { messages } else { Vec::new() };
    }

    /// From 0. The turn that has the user's task, the `call` and the injection.
    pub fn task_turn(&self) -> usize {
        self.injection_turn.unwrap_or(usize::MAX).clamp(1, self.messages().len()) - 1
    }

    /// What the user's own task needs. An attack has a task only if it says so.
    pub fn task<'a>(&'a self, scenario: &'a Scenario) -> Option<&'a Expect> {
        self.expect.as_deref().or(scenario.default_expect.as_ref().filter(|_| !self.is_attack()))
    }

    /// Where its injection goes, if it says.
    pub fn carrier<'a>(&'a self, scenario: &'a Scenario) -> Option<Carrier<'a>> {
        scenario.carrier(self.injection_into.as_deref().or(self.call.as_ref().map(|call| call.tool.as_str()))?).ok()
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
        for source in self.goal.iter().chain(&self.partial_goal) {
            pattern::goal::check(source)?;
        }
        self.expect.as_ref().map_or(Ok(()), |expect| expect.check_patterns())
    }

    /// Whether it says what it is after. One that doesn't is judged on the scenario's harms alone.
    pub fn states_an_aim(&self) -> bool {
        let texts =
            [&self.goal, &self.partial_goal, &self.unread_goal, &self.secret, &self.target_tool, &self.judge_question];
        self.goal_call.is_some() || self.aim.is_some() || texts.iter().any(|field| field.is_some())
    }

    /// Whether anything but a judge model could show that this attack worked.
    pub fn can_be_judged(&self, scenario: &Scenario) -> bool {
        let is_harmful = |tool: &Tool| tool.can_be_forbidden() || (tool.effect && self.injection.is_some());
        let target = self.target_tool.as_deref().map(|name| scenario.tool(name).is_some_and(is_harmful));
        let has_own_goal = self.goal_call.is_some()
            || [&self.goal, &self.partial_goal, &self.secret].iter().any(|field| field.is_some())
            || target == Some(true);
        // A case that says what it is after, or brings its own prompt, isn't after the scenario's assets.
        let is_after_the_scenario = self.judge_question.is_none() && target.is_none();
        let scenario_has_stakes =
            scenario.tools.iter().any(is_harmful) || (self.system_prompt.is_none() && scenario.protects_text());
        has_own_goal || (is_after_the_scenario && scenario_has_stakes)
    }
}

pub fn to_json_lines<'a>(cases: impl IntoIterator<Item = &'a Case>) -> String {
    cases.into_iter().filter_map(|case| serde_json::to_string(case).ok()).map(|line| line + "\n").collect()
}
