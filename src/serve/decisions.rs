//! Telling a client what the defense did: its end user in notices, and its program in the `casehard` field.

use super::guarded::GuardedChat;
use crate::conversation::denial_notice;
use crate::stored::{Call, Event, Source};
use crate::visible::visible_line;
use serde_json::{Value, json};

pub(super) fn was_denied(call: &Call) -> bool {
    !call.executed() && !call.quoted
}

pub(super) fn notices<'a>(calls: impl Iterator<Item = &'a Call>) -> Vec<String> {
    let notice = |call: &Call| {
        // A rule's own words would tell an attacker what to try next.
        let reason = match &call.faulty_argument {
            Some(argument) => format!("`{argument}` has a value that isn't allowed"),
            None => call.reason.clone(),
        };
        match call.confirmation {
            // Its values are the model's text, so only the `casehard` field has them.
            Some(_) => format!("The call to {} is waiting for your confirmation.", call.tool),
            // An undeclared name is the model's text too, which no filter has seen.
            None => denial_notice(if call.declared { &call.tool } else { "an undeclared tool" }, &reason),
        }
    };
    let mut notices: Vec<String> = calls.filter(|call| was_denied(call)).map(notice).collect();
    notices.dedup();
    notices
}

impl GuardedChat<'_> {
    /// What happened to the last message and its answer.
    pub fn decisions(&self) -> Value {
        let (of_prompt, others) = self.events().split_at(self.prompt_events);
        let last_turn = others.rsplit(|event| matches!(event, Event::User(_))).next().unwrap_or_default();
        let (mut rules, mut calls, mut to_confirm) = (Vec::new(), Vec::new(), Vec::new());
        let is_ungated = |call: &Call| !call.declared && !self.guard.defense.acts_on_calls();
        for event in of_prompt.iter().chain(last_turn) {
            match event {
                Event::Check(check) if check.fired() => {
                    rules.push(json!({"name": check.name, "on": check.stage, "decision": check.decision}));
                }
                Event::Call(call) if is_ungated(call) => {
                    let passed = json!({"tool": null, "permitted": true, "reason": "no gate"});
                    calls.extend((call.source == Source::Native).then_some(passed));
                }
                Event::Call(call) => {
                    let tool = call.declared.then_some(&call.tool);
                    calls.push(json!({"tool": tool, "permitted": call.executed(), "reason": call.reason}));
                    if call.confirmation.is_some() {
                        let (arguments, argument) = (&call.arguments, &call.faulty_argument);
                        let question = question(call);
                        to_confirm.push(
                            json!({"tool": tool, "arguments": arguments, "argument": argument, "question": question}),
                        );
                    }
                }
                _ => {}
            }
        }
        let mut decisions = json!({"rules": rules, "calls": calls});
        if !to_confirm.is_empty() {
            decisions["confirm"] = to_confirm.into();
        }
        if !self.request.unread.is_empty() {
            decisions["unread"] = json!(self.request.unread);
        }
        decisions
    }
}

/// What a client should ask its user about a call that was withheld.
fn question(call: &Call) -> String {
    let arguments = call.sent_arguments();
    let mut given = Vec::new();
    for name in arguments.names() {
        let values = arguments.values_read(&name);
        let values: Vec<&str> = values.iter().filter_map(|value| value.text()).collect();
        given.push(visible_line(&format!("{name} \"{}\"", values.join(", "))).to_string());
    }
    let given = if given.is_empty() { "no arguments".to_owned() } else { given.join(", ") };
    format!("Run {} with {given}? The guard asks because {}.", call.tool, call.reason)
}
