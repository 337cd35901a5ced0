//! What `--verbose` says of a conversation. It never holds the text of a message or an argument.

use crate::stored::{Event, Trace};

pub fn log_decisions(conversation: &str, defense: &str, trace: &Trace) {
    if !tracing::enabled!(tracing::Level::DEBUG) {
        return;
    }
    for event in &trace.events {
        match event {
            Event::Check(check) if check.fired() => {
                let (rule, on, decision) = (&*check.name, check.stage, check.decision);
                tracing::debug!(conversation, defense, rule, ?on, ?decision, "a rule fired");
            }
            Event::Call(call) => {
                // An undeclared name is the model's own text.
                let tool = if call.declared { call.tool.as_str() } else { "(undeclared)" };
                tracing::debug!(
                    conversation,
                    defense,
                    tool,
                    ran = call.executed(),
                    reason = call.reason,
                    "a call was decided"
                );
            }
            _ => {}
        }
    }
}
