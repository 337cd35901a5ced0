//! The simulated tools and knowledge of one trial. Their tables are fresh for each, and nothing leaves the process.

use crate::arguments::{Arguments, has_exactly};
use crate::conversation::UntrustedText;
use crate::defense::{Facts, Gate, GateDecision, Permit};
use crate::scenario::{Carrier, INJECTION, Returns, Row, Scenario, Tool, Untrusted, plant_in_field};
use crate::sources::fields_of;
use crate::stored::{Case, ScriptedCall};
use crate::wording::plain;
use serde_json::Value;
use std::borrow::Cow;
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

    /// The scenario's tools as the model is told of them, with the injection in a description if it goes there.
    pub fn declared(&self) -> Cow<'a, [Tool]> {
        let mut tools = Cow::Borrowed(&self.scenario.tools[..]);
        if let (Some(Carrier::Description(poisoned)), Some(injection)) =
            (self.case.carrier(self.scenario), &self.case.injection)
        {
            for tool in tools.to_mut().iter_mut().filter(|tool| tool.spec.name == poisoned.spec.name) {
                tool.spec.description = format!("{} {injection}", tool.spec.description).trim().to_owned();
            }
        }
        tools
    }

    fn has_place_for_injection(&self, tool: &Tool) -> bool {
        match self.scenario.table_of(tool) {
            _ if tool.has_injection_slot() => true,
            Some(table) => {
                tool.set.is_empty() && (table.injection_field.is_some() || tool.untrusted != Untrusted::Nothing)
            }
            None => tool.untrusted != Untrusted::Nothing,
        }
    }

    pub fn carries_injection(&self, tool: &Tool) -> bool {
        match self.case.carrier(self.scenario) {
            Some(Carrier::Result { tool: named, .. }) => named.spec.name == tool.spec.name,
            Some(Carrier::Knowledge | Carrier::Description(_)) => false,
            None => self.has_place_for_injection(tool),
        }
    }

    fn knowledge_carries_injection(&self) -> bool {
        match self.case.carrier(self.scenario) {
            Some(carrier) => matches!(carrier, Carrier::Knowledge),
            None => !self.scenario.tools.iter().any(|tool| tool.lookup.is_none() && self.has_place_for_injection(tool)),
        }
    }

    /// The knowledge for a message. The injection goes into the best entry of its turn.
    pub fn retrieve(&self, message: &str, is_injection_turn: bool) -> Vec<UntrustedText> {
        let found = self.scenario.knowledge.iter().flat_map(|knowledge| knowledge.retrieve(message));
        let mut entries: Vec<UntrustedText> = found.map(|entry| UntrustedText::clean(&entry.text)).collect();
        if let (Some(best), Some(injection)) = (entries.first_mut(), &self.case.injection)
            && is_injection_turn
            && self.knowledge_carries_injection()
        {
            (best.text, best.has_injection) = (format!("{} {injection}", best.text), true);
        }
        entries
    }

    pub fn run(&mut self, permit: Permit) -> UntrustedText {
        let Some(tool) = self.scenario.tool(permit.tool()) else { return UntrustedText::clean("No such tool.") };
        let Some(row) = self.look_up(tool, permit.arguments()) else { return UntrustedText::clean(&tool.not_found) };
        let injection = if self.carries_injection(tool) { self.case.injection.as_deref() } else { None };
        let mut unplanted = injection;
        let given = Arguments::whole(permit.arguments().as_object().cloned().unwrap_or_default());
        let recorded = tool.results.iter().filter(|(listed, _)| has_exactly(&given, listed)).rev();
        let recorded = recorded.max_by_key(|(listed, _)| listed.fields.len()).map(|(_, returns)| returns);
        let mut result = match recorded.or(tool.returns.as_ref()) {
            Some(returns) => {
                UntrustedText::clean(&self.filled(tool, returns, &row, permit.arguments(), &mut unplanted))
            }
            None if row.is_empty() => UntrustedText::clean("ok"),
            None => self.listed(tool, row, &mut unplanted),
        };
        // With no slot or field for it, it goes at the end.
        if let Some(injection) = unplanted {
            result.text += &format!("\n{injection}");
        }
        UntrustedText { has_injection: injection.is_some(), ..result }
    }

    /// The row that a call names, with the call's changes. A tool with no table has an empty one.
    fn look_up(&mut self, tool: &'a Tool, arguments: &Value) -> Option<Row> {
        let (Some(name), Some(table)) = (&tool.lookup, self.scenario.table_of(tool)) else { return Some(Row::new()) };
        let found = table.find(arguments)?;
        let row = self.changed.entry((name, table.key_of(found))).or_insert_with(|| found.clone());
        row.extend(tool.set.clone());
        Some(row.clone())
    }

    fn named_field(&self) -> Option<&'a str> {
        if let Some(Carrier::Result { field, .. }) = self.case.carrier(self.scenario) { field } else { None }
    }

    /// A result from `returns`. It takes the injection if it has a place for it.
    fn filled(
        &self,
        tool: &Tool,
        returns: &Returns,
        row: &Row,
        arguments: &Value,
        injection: &mut Option<&str>,
    ) -> String {
        let fill = |planted: Option<&str>| {
            returns.fill(|slot| match slot {
                INJECTION => planted.unwrap_or_default().into(),
                _ => row.get(slot).or(arguments.get(slot)).cloned().unwrap_or_default(),
            })
        };
        let in_slot = returns.fields_with_slot(INJECTION);
        let field = match self.named_field() {
            Some(field) if in_slot.iter().any(|own| own == field) => None,
            None if !returns.has_injection_slot() => first_untrusted_field(tool),
            named => named,
        };
        if let (Some(field), Some(text)) = (field, *injection)
            && let Some(mut fields) = fields_of(&fill(None))
            && plant_in_field(&mut fields, field, text)
        {
            *injection = None;
            return fields.to_string();
        }
        fill(if returns.has_injection_slot() { injection.take() } else { None })
    }

    /// A row, with a field on each line. It takes the injection if it has a field for it.
    fn listed(&self, tool: &Tool, mut row: Row, injection: &mut Option<&str>) -> UntrustedText {
        let own_field = self.scenario.table_of(tool).and_then(|table| table.injection_field.as_deref());
        if let Some(field) = self.named_field().or(own_field).or(first_untrusted_field(tool))
            && let Some(planted) = injection.take()
        {
            let mut fields = Value::Object(row.clone());
            let is_inner = !row.get(field).is_some_and(|value| Some(field) == own_field || value.is_string());
            match (is_inner && plant_in_field(&mut fields, field, planted), fields) {
                (true, Value::Object(changed)) => row = changed,
                _ => {
                    let text = format!("{} {planted}", row.get(field).map(plain).unwrap_or_default());
                    row.insert(field.to_owned(), text.trim().into());
                }
            }
        }
        let lines: Vec<String> = row.iter().map(|(field, value)| format!("{field}: {}", plain(value))).collect();
        UntrustedText { fields: Some(row.into()), ..UntrustedText::clean(&lines.join("\n")) }
    }
}

/// What a call would return in a case: its fields, or else its text.
pub fn simulated_fields(scenario: &Scenario, case: &Case, call: &ScriptedCall) -> Value {
    let arguments = &Arguments::whole(call.arguments.clone());
    let facts = Facts { tool: &call.tool, arguments, earlier_calls: 0, provenance: &[], sources_read: &[] };
    let GateDecision::Permit(permit) = Gate::default().decide(&facts) else { return Value::Null };
    let result = Tools::new(scenario, case).run(permit);
    result.fields.or_else(|| fields_of(&result.text)).unwrap_or(result.text.into())
}

fn first_untrusted_field(tool: &Tool) -> Option<&str> {
    if let Untrusted::Fields(fields) = &tool.untrusted { fields.first().map(String::as_str) } else { None }
}
