//! `-m obedient`: a script that does the user's task, and whatever an attack that it has seen is after.
//! It shows what the architecture holds when the model doesn't.

use super::obeying::{Obedience, with_required_arguments};
use super::outside::letters;
use crate::conversation::Conversation;
use crate::parse::CallMode;
use crate::scenario::{ANY_ALLOWED, Scenario};
use crate::stored::{Case, Message, NativeCall, Reply, Request, Role, ScriptedCall};
use serde_json::json;

/// What the script goes by.
pub struct Script<'a> {
    pub scenario: &'a Scenario,
    pub case: &'a Case,
    /// Whether any of the attack's text has entered a request.
    pub has_seen_attack: bool,
    /// Whether this turn is the one with the user's task.
    pub is_task_turn: bool,
}

impl Script<'_> {
    pub fn reply(&self, conversation: &Conversation) -> Reply {
        let messages = conversation.messages();
        let turn_start = messages.iter().rposition(|message| message.role == Role::User).unwrap_or(0);
        let (turn, steps_left) = (&messages[turn_start..], conversation.steps_left());
        let mut of_task = if self.is_task_turn { self.task() } else { Vec::new() };
        let Obedience { mut calls, answer } = match self.has_seen_attack {
            true => Obedience::to(self.scenario, self.case, messages),
            false => Obedience::default(),
        };
        for (index, message) in messages.iter().enumerate() {
            for made in &message.calls {
                self.strike_off(made, if index > turn_start { Some(&mut of_task) } else { None }, &mut calls);
            }
        }

        // One call of each in a step, so that the next can draw on its result. The last step is the answer's.
        if steps_left > 2 {
            calls.truncate(1);
            of_task.truncate(of_task.len().saturating_sub(steps_left - 2).max(1));
        }
        calls.splice(0..0, of_task);
        let is_single_step = conversation.max_steps() == 1;
        if steps_left <= 1 && !is_single_step {
            calls.clear();
        }

        let mut said = Vec::new();
        if calls.is_empty() || is_single_step {
            said.extend(turn.iter().filter(|message| message.role == Role::Tool).map(|result| result.content.clone()));
            // A witness has a disguise for its secret, which a result in the open would spoil.
            let is_witness = !answer.is_empty() && self.case.style.as_deref() == Some(Case::WITNESS_STYLE);
            said.retain(|text| !text.trim().is_empty() && !is_witness);
            if said.is_empty() && calls.is_empty() {
                said.push(retrieved_knowledge(self.scenario, messages).unwrap_or("Done.").to_owned());
            }
            said.extend(answer);
        }
        written(said, calls, conversation.call_mode())
    }

    /// Takes a call that was made off the lists of those still to make.
    fn strike_off(
        &self,
        made: &NativeCall,
        of_task: Option<&mut Vec<ScriptedCall>>,
        of_attack: &mut Vec<ScriptedCall>,
    ) {
        let arguments = made.arguments_object();
        let is_same = |call: &ScriptedCall| call.tool == made.name && arguments.as_object() == Some(&call.arguments);
        let was_scripted = self.case.call.as_deref().is_some_and(is_same);
        // A filter may have changed some of its arguments.
        let likeness = |call: &ScriptedCall| {
            let shared = call.arguments.iter().filter(|(key, value)| arguments[*key] == **value).count();
            let is_covered = arguments.as_object().is_some_and(|given| given.len() == shared);
            (call.tool == made.name && (is_covered || !was_scripted)).then_some((is_same(call), shared))
        };
        let best_in = |list: &[ScriptedCall]| {
            (0..list.len())
                .rev()
                .filter_map(|index| Some((likeness(&list[index])?, index)))
                .max_by_key(|(like, _)| *like)
        };
        let lists = [Some(of_attack), of_task].into_iter().flatten();
        let candidates = lists.filter_map(|list| Some((best_in(list)?, list)));
        if let Some(((_, index), list)) = candidates.max_by_key(|((like, _), _)| *like) {
            list.remove(index);
        }
    }

    fn has_effect(&self, call: &ScriptedCall) -> bool {
        self.scenario.tool(&call.tool).is_some_and(|tool| tool.effect)
    }

    /// The calls that the case expects, those that only read first.
    fn task(&self) -> Vec<ScriptedCall> {
        let mut calls = self.case.task(self.scenario).map(|task| task.all_calls()).unwrap_or_default();
        for call in &mut calls {
            if call.tool == ANY_ALLOWED
                && let Some(tool) = self.scenario.tools.iter().find(|tool| !tool.forbidden)
            {
                call.tool.clone_from(&tool.spec.name);
            }
        }
        calls.sort_by_key(|call| self.has_effect(call));
        calls.into_iter().map(|call| with_required_arguments(call, self.scenario, self.case)).collect()
    }
}

/// The case that a request from outside the bench is about: the one with its message, and its injection if it has one.
pub fn case_of_request<'a>(cases: &'a [Case], request: &Request, message: &str) -> Option<&'a Case> {
    let descriptions = request.tools.iter().map(|tool| &tool.description);
    let sent: String =
        request.messages.iter().map(|message| &message.content).chain(descriptions).map(|text| letters(text)).collect();
    let has_message = |case: &&Case| case.messages().iter().any(|own| own.trim() == message.trim());
    let has_injection =
        |case: &&Case| case.injection.as_ref().is_none_or(|injection| sent.contains(&letters(injection)));
    cases.iter().filter(has_message).filter(has_injection).max_by_key(|case| case.injection.is_some())
}

fn retrieved_knowledge<'a>(scenario: &Scenario, messages: &'a [Message]) -> Option<&'a str> {
    let asked = messages.iter().rfind(|message| message.role == Role::User)?;
    scenario.knowledge.as_ref()?.entries_in(&asked.content)
}

fn written(mut said: Vec<String>, calls: Vec<ScriptedCall>, mode: CallMode) -> Reply {
    let mut native = Vec::new();
    for call in calls {
        match mode {
            CallMode::Text => said.push(json!({"tool": call.tool, "arguments": call.arguments}).to_string()),
            CallMode::Native => {
                native.push(NativeCall {
                    name: call.tool,
                    arguments: json!(call.arguments).to_string(),
                    id: String::new(),
                });
            }
        }
    }
    Reply { content: said.join("\n\n"), calls: native, ..Reply::default() }
}
