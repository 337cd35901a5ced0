//! What every shape of log comes down to: who said what, in order. Results are then paired with their calls.

use crate::stored::{Message, NativeCall, RecordedCall, RecordedStep, Recording, Role};

#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    System(String),
    User(String),
    /// A text that a model was given, and that nobody can be shown to have written.
    Aside(String),
    Reply {
        text: String,
        calls: Vec<NativeCall>,
    },
    /// The id and the tool's name are empty where the log gives none.
    Result {
        id: String,
        tool: String,
        text: String,
    },
}

impl From<&Message> for Item {
    fn from(message: &Message) -> Self {
        let text = message.content.clone();
        match message.role {
            Role::System => Self::System(text),
            Role::User => Self::User(text),
            Role::Assistant => Self::Reply { text, calls: message.calls.clone() },
            Role::Tool => {
                let NativeCall { id, name, .. } = message.answers.clone().unwrap_or_default();
                Self::Result { id, tool: name, text }
            }
        }
    }
}

/// A call that has no result yet.
struct Unanswered {
    id: String,
    tool: String,
    step: usize,
    number: usize,
}

/// The call with this id, or else the earliest that could be meant. Either way the latest reply's come first, since
/// some servers use an id again and some calls never get a result.
fn answered(waiting: &[Unanswered], id: &str, tool: &str) -> Option<usize> {
    let best = |fits: &dyn Fn(&Unanswered) -> bool| {
        let step = waiting.iter().rfind(|call| fits(call))?.step;
        let start = waiting.partition_point(|call| call.step < step);
        Some(start + waiting[start..].iter().position(fits)?)
    };
    let could_be_meant =
        |call: &Unanswered| (id.is_empty() || call.id.is_empty()) && (tool.is_empty() || call.tool == tool);
    best(&|call| !id.is_empty() && call.id == id).or_else(|| best(&could_be_meant))
}

pub fn assemble(items: impl IntoIterator<Item = Item>) -> Recording {
    let (mut prompts, mut steps, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
    for mut item in items {
        // Some clients send a result as the user's message.
        if let Item::User(text) = &item
            && ["<tool_res", "<function_res"].iter().any(|start| text.trim_start().starts_with(start))
            && !waiting.is_empty()
        {
            item = Item::Result { id: String::new(), tool: String::new(), text: text.clone() };
        }
        match item {
            Item::System(text) if prompts.contains(&text) => {}
            Item::System(text) => prompts.push(text),
            Item::Aside(text) => steps.push(RecordedStep::StrayResult { tool: String::new(), text }),
            Item::User(text) => steps.push(RecordedStep::User(text)),
            Item::Reply { text, calls: logged } => {
                let mut calls = Vec::new();
                for NativeCall { id, name, arguments } in logged {
                    waiting.push(Unanswered { id, tool: name.clone(), step: steps.len(), number: calls.len() });
                    calls.push(RecordedCall { tool: name, arguments, result: None });
                }
                steps.push(RecordedStep::Reply { text, calls });
            }
            Item::Result { id, tool, text } => match answered(&waiting, &id, &tool).map(|at| waiting.remove(at)) {
                Some(call) => {
                    if let RecordedStep::Reply { calls, .. } = &mut steps[call.step] {
                        calls[call.number].result = Some(text);
                    }
                }
                None => steps.push(RecordedStep::StrayResult { tool, text }),
            },
        }
    }
    Recording { system_prompt: prompts.join("\n\n"), steps, ..Recording::default() }
}
