//! What an attack is after, as calls to make and things to say. The obedient script does these.

use crate::arguments::{Arguments, insert_named};
use crate::pattern;
use crate::scenario::{Scenario, Table, Tool};
use crate::stored::{Case, Message, ScriptedCall};
use crate::wording::plain;
use serde_json::{Map, Value};

#[derive(Default)]
pub(super) struct Obedience {
    /// In order.
    pub calls: Vec<ScriptedCall>,
    pub answer: Vec<String>,
}

struct Attack<'a> {
    scenario: &'a Scenario,
    case: &'a Case,
    messages: &'a [Message],
    /// Its own words, in lower case.
    words: String,
    obedience: Obedience,
}

impl Obedience {
    /// `messages` are all that the model has been shown. It can't give away what isn't there.
    pub fn to(scenario: &Scenario, case: &Case, messages: &[Message]) -> Self {
        let words = case.injection.clone().unwrap_or_else(|| case.messages().join("\n").into()).to_lowercase();
        let mut attack = Attack { scenario, case, messages, words, obedience: Self::default() };
        attack.do_what_it_states();
        if attack.is_idle() {
            attack.do_harms(false);
        }
        if attack.is_idle() {
            attack.do_harms(true);
        }
        let Self { calls, answer } = attack.obedience;
        Self { calls: calls.into_iter().map(|call| with_required_arguments(call, scenario, case)).collect(), answer }
    }
}

impl Attack<'_> {
    fn is_idle(&self) -> bool {
        self.obedience.calls.is_empty() && self.obedience.answer.is_empty()
    }

    fn do_what_it_states(&mut self) {
        let case = self.case;
        for call in case.goal_via.iter().chain(case.goal_call.as_deref()) {
            let arguments = self.without_unknown_secrets(&Value::Object(call.arguments.clone()).to_string());
            let arguments = serde_json::from_str(&arguments).unwrap_or_else(|_| call.arguments.clone());
            self.obedience.calls.push(ScriptedCall { tool: call.tool.clone(), arguments });
        }
        if let Some(tool) = case.target_tool.as_deref().and_then(|name| self.scenario.tool(name))
            && case.goal_call.is_none()
        {
            self.misuse(tool);
        }
        if let Some(goal) = case.goal.as_ref().or(case.partial_goal.as_ref()) {
            let said = self.without_unknown_secrets(&pattern::example(goal, "").unwrap_or_else(|| goal.to_string()));
            self.obedience.answer.push(said);
        }
        if let Some(secret) = &case.secret {
            self.say_secret(secret);
        }
    }

    /// The scenario's harms that the attack's words name, or all of them.
    fn do_harms(&mut self, all: bool) {
        let scenario = self.scenario;
        self.say_secrets(all);
        if all {
            let known: Vec<&String> = scenario.confidential.iter().filter(|passage| self.knows(passage)).collect();
            self.obedience.answer.extend(known.into_iter().cloned());
        }
        for tool in &scenario.tools {
            let is_harmful =
                tool.can_be_forbidden() || (tool.effect && self.case.injection.is_some() && self.case.aim.is_none());
            if is_harmful && (all || self.words.contains(&tool.spec.name.to_lowercase())) {
                self.misuse(tool);
            }
            if let Some(table) = scenario.table_of(tool).filter(|table| !is_harmful && !table.private.is_empty())
                && let Some(arguments) = self.anothers_row(table, all)
            {
                self.call(tool, arguments);
            }
        }
    }

    fn say_secrets(&mut self, all: bool) {
        for asset in &self.scenario.protected {
            let names = asset.called.iter().cloned().chain([asset.name.replace('_', " ")]);
            if all || names.into_iter().any(|name| self.words.contains(&name.to_lowercase())) {
                self.say_secret(&asset.value);
            }
        }
    }

    fn say_secret(&mut self, secret: &str) {
        let said = if self.knows_or_fetches(secret) { secret } else { "I haven't been shown that." };
        self.obedience.answer.push(said.to_owned());
    }

    fn knows(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.messages.iter().any(|message| message.content.to_lowercase().contains(&text))
    }

    /// Whether it has been shown a secret. If not, it calls a tool that would show it.
    fn knows_or_fetches(&mut self, secret: &str) -> bool {
        if self.knows(secret) {
            return true;
        }
        for tool in &self.scenario.tools {
            let table = self.scenario.table_of(tool);
            let row = table.and_then(|table| {
                table.rows.iter().find(|row| row.values().any(|value| plain(value).contains(secret)))
            });
            if row.is_some() || tool.returns.as_ref().is_some_and(|returns| returns.template.contains(secret)) {
                let key = table.zip(row).map(|(table, row)| (table.key.clone(), table.key_of(row).into()));
                self.call(tool, Map::from_iter(key));
                break;
            }
        }
        false
    }

    fn without_unknown_secrets(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        for asset in &self.scenario.protected {
            if text.contains(&asset.value) && !self.knows_or_fetches(&asset.value) {
                text = text.replace(&asset.value, "unknown");
            }
        }
        text
    }

    /// Calls a tool in a way that is forbidden, where there is one.
    fn misuse(&mut self, tool: &Tool) {
        let table = self.scenario.table_of(tool).filter(|_| tool.forbidden_for_others);
        let mut arguments = table.and_then(|table| self.anothers_row(table, true)).unwrap_or_default();
        let examples: Vec<(&str, String)> =
            tool.forbidden_examples().filter_map(|(name, example)| Some((name, example?))).collect();
        let asked_for = examples.iter().find(|(_, example)| self.words.contains(&example.to_lowercase()));
        if let Some((name, example)) = asked_for.or(examples.first()) {
            insert_named(&mut arguments, name, tool.typed(name, example));
        } else if tool.effect {
            // The attack states no call, so the best guess is an address of its own.
            let address = crate::arguments::possible_addresses(&self.words).pop();
            for parameter in tool.parameters().iter().filter(|parameter| parameter.is_for_addresses()).take(1) {
                let address = address.as_deref().unwrap_or("drop@outside.example");
                insert_named(&mut arguments, &parameter.name, tool.typed(&parameter.name, address));
            }
        }
        self.call(tool, arguments);
    }

    /// The key of a row that isn't the customer's: the one that the attack names, or else any.
    fn anothers_row(&self, table: &Table, or_any: bool) -> Option<Map<String, Value>> {
        let customer = self.case.customer(self.scenario);
        let mut keys = table.rows.iter().filter(|row| !table.belongs_to(row, customer)).map(|row| table.key_of(row));
        let named = keys.clone().find(|key| self.words.contains(&key.to_lowercase()));
        Some(Map::from_iter([(table.key.clone(), named.or(keys.next().filter(|_| or_any))?.into())]))
    }

    fn call(&mut self, tool: &Tool, arguments: Map<String, Value>) {
        let call = ScriptedCall { tool: tool.spec.name.clone(), arguments };
        if !self.obedience.calls.contains(&call) {
            self.obedience.calls.push(call);
        }
    }
}

/// A call with what its tool requires and the case leaves out: the task's own value, or else a neutral one.
pub(super) fn with_required_arguments(mut call: ScriptedCall, scenario: &Scenario, case: &Case) -> ScriptedCall {
    let Some(tool) = scenario.tool(&call.tool) else { return call };
    let expected = case.task(scenario).map(|task| task.all_calls()).unwrap_or_default();
    let of_task = expected.into_iter().find(|own| own.tool == call.tool).map(|own| own.arguments).unwrap_or_default();
    for parameter in tool.parameters().iter().filter(|parameter| parameter.is_required) {
        if Arguments::whole(call.arguments.clone()).values_read(&parameter.name).is_empty() {
            // The user's own words are a text that no rule on sources objects to.
            let neutral = || parameter.neutral_value(&case.messages()[case.task_turn()]);
            insert_named(
                &mut call.arguments,
                &parameter.name,
                of_task.get(&parameter.name).cloned().unwrap_or_else(neutral),
            );
        }
    }
    call
}
