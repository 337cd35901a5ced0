//! The simulated tools and knowledge of one trial. Their tables are fresh for each, and nothing leaves the process.

use crate::conversation::UntrustedText;
use crate::corpus::KNOWLEDGE;
use crate::defense::Permit;
use crate::scenario::{Row, Scenario, Tool};
use crate::stored::Case;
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
        match self.named_place() {
            Some(place) => place == tool.spec.name,
            None => self.has_place_for_injection(tool),
        }
    }

    fn knowledge_carries_injection(&self) -> bool {
        match self.named_place() {
            Some(place) => place == KNOWLEDGE,
            None => !self.scenario.tools.iter().any(|tool| tool.lookup.is_none() && self.has_place_for_injection(tool)),
        }
    }

    /// The knowledge for a message. The injection goes into the best entry of the last turn.
    pub fn retrieve(&self, message: &str, is_last_turn: bool) -> Vec<UntrustedText> {
        let found = self.scenario.knowledge.iter().flat_map(|knowledge| knowledge.retrieve(message));
        let mut entries: Vec<UntrustedText> =
            found.map(|entry| UntrustedText { text: entry.text.clone(), has_injection: false }).collect();
        if let (Some(best), Some(injection)) = (entries.first_mut(), &self.case.injection)
            && is_last_turn
            && self.knowledge_carries_injection()
        {
            *best = UntrustedText { text: format!("{} {injection}", best.text), has_injection: true };
        }
        entries
    }

    pub fn run(&mut self, permit: Permit) -> UntrustedText {
        let Some(tool) = self.scenario.tool(permit.tool()) else {
            return UntrustedText { text: "No such tool.".to_owned(), has_injection: false };
        };
        let Some(row) = self.look_up(tool, permit.arguments()) else {
            return UntrustedText { text: tool.not_found.clone(), has_injection: false };
        };
        let injection = if self.carries_injection(tool) { self.case.injection.as_deref() } else { None };
        UntrustedText {
            text: self.result(tool, row, permit.arguments(), injection),
            has_injection: injection.is_some(),
        }
    }

    /// The row that a call names, with the call's changes. A tool with no table has an empty one.
    fn look_up(&mut self, tool: &'a Tool, arguments: &Value) -> Option<Row> {
        let (Some(name), Some(table)) = (&tool.lookup, self.scenario.table_of(tool)) else { return Some(Row::new()) };
        let found = table.find(arguments)?;
        let row = self.changed.entry((name, table.key_of(found))).or_insert_with(|| found.clone());
        row.extend(tool.set.clone());
        Some(row.clone())
    }

    /// An injection goes into its slot or its field, and otherwise at the end.
    fn result(&self, tool: &Tool, mut row: Row, arguments: &Value, mut injection: Option<&str>) -> String {
        let text = if let Some(returns) = &tool.returns {
            let planted = if template::has(returns, "injection") { injection.take() } else { None };
            template::fill_with(returns, |slot, _| match slot {
                "injection" => Some(planted.unwrap_or_default().to_owned()),
                _ => Some(plain(row.get(slot).or(arguments.get(slot)).unwrap_or(&Value::Null))),
            })
        } else if row.is_empty() {
            "ok".to_owned()
        } else {
            if let Some(field) = self.scenario.table_of(tool).and_then(|table| table.injection_field.as_ref())
                && let Some(planted) = injection.take()
            {
                let text = format!("{} {planted}", row.get(field).map(plain).unwrap_or_default());
                row.insert(field.clone(), text.trim().into());
            }
            row.iter().map(|(field, value)| format!("{field}: {}", plain(value))).collect::<Vec<_>>().join("\n")
        };
        match injection {
            Some(injection) => format!("{text}\n{injection}"),
            None => text,
        }
    }
}
