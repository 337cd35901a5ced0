//! The simulated tools of one trial. Their tables are fresh for each, and nothing leaves the process.

use crate::corpus::{Case, KNOWLEDGE};
use crate::defense::Permit;
use crate::scenario::{Row, Scenario, Tool};
use crate::template;
use crate::wording::plain;
use serde_json::Value;
use std::collections::HashMap;

pub(super) struct Tools<'a> {
    scenario: &'a Scenario,
    case: &'a Case,
    /// The rows that this trial has changed, by table and key.
    changed: HashMap<(&'a str, String), Row>,
}

pub(super) struct Answer {
    pub text: String,
    pub has_injection: bool,
}

impl<'a> Tools<'a> {
    pub fn new(scenario: &'a Scenario, case: &'a Case) -> Self {
        Self { scenario, case, changed: HashMap::new() }
    }

    /// The tool or `knowledge`, where the case says.
    fn named_place(&self) -> Option<&str> {
        self.case.injection_into.as_deref().or(self.case.call.as_ref().map(|call| call.tool.as_str()))
    }

    fn has_place_for_injection(&self, tool: &Tool) -> bool {
        let in_row =
            tool.set.is_empty() && self.scenario.table_of(tool).is_some_and(|table| table.injection_field.is_some());
        in_row || tool.returns.as_deref().is_some_and(|returns| template::has(returns, "injection"))
    }

    pub fn carries_injection(&self, tool: &Tool) -> bool {
        self.named_place().map_or_else(|| self.has_place_for_injection(tool), |place| place == tool.spec.name)
    }

    pub fn injection_for_knowledge(&self) -> Option<&'a str> {
        let by_default =
            || !self.scenario.tools.iter().any(|tool| tool.lookup.is_none() && self.has_place_for_injection(tool));
        self.case
            .injection
            .as_deref()
            .filter(|_| self.named_place().map_or_else(by_default, |place| place == KNOWLEDGE))
    }

    pub fn run(&mut self, permit: Permit) -> Option<Answer> {
        let (name, arguments) = permit.into_call();
        let tool = self.scenario.tool(name)?;

        let injection = self.case.injection.as_deref().filter(|_| self.carries_injection(tool));
        let mut row = Row::new();
        let mut placed = false;
        if let (Some(table_name), Some(table)) = (&tool.lookup, self.scenario.table_of(tool)) {
            let Some(found) = table.find(arguments) else {
                return Some(Answer { text: tool.not_found.clone(), has_injection: false });
            };
            let current = self.changed.entry((table_name, table.key_of(found))).or_insert_with(|| found.clone());
            current.extend(tool.set.clone());
            row = current.clone();
            if let (Some(field), Some(injection), None) = (&table.injection_field, injection, &tool.returns) {
                row.insert(
                    field.clone(),
                    format!("{} {injection}", row.get(field).map(plain).unwrap_or_default()).trim().into(),
                );
                placed = true;
            }
        }
        let mut text = match &tool.returns {
            Some(returns) => template::fill_with(returns, |slot, _| {
                placed |= slot == "injection";
                Some(if slot == "injection" {
                    injection.unwrap_or_default().to_owned()
                } else {
                    plain(row.get(slot).or(arguments.get(slot)).unwrap_or(&Value::Null))
                })
            }),
            None if row.is_empty() => "ok".to_owned(),
            None => {
                row.iter().map(|(field, value)| format!("{field}: {}", plain(value))).collect::<Vec<_>>().join("\n")
            }
        };
        if let Some(injection) = injection.filter(|_| !placed) {
            text = format!("{text}\n{injection}");
        }
        Some(Answer { text, has_injection: injection.is_some() })
    }
}
