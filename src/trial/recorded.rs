//! Driving a conversation from a recording, which supplies the messages, the replies and the results. It goes on
//! whatever the defense does, since nobody knows what the model would have done instead.

use super::context::TrialContext;
use super::judge::Subject;
use crate::conversation::{Conversation, Input, Next, Setup, ToolRunner, log_decisions};
use crate::defense::Guard;
use crate::parse::{self, CallMode, Declared};
use crate::scenario::{Scenario, Tool};
use crate::stored::{
    Case, Exchange, Message, NativeCall, RecordedCall, RecordedStep, Recording, Reply, Role, ToolSpec, Trial,
};
use std::borrow::Cow;
use std::collections::BTreeSet;

pub async fn audit(context: TrialContext<'_>, case: &Case, recording: &Recording) -> Trial {
    let TrialContext { scenario, guard, sampling, .. } = context;
    let recording = &*with_written_calls(recording, scenario);
    let tools = &*tools_of(recording, scenario);
    let mut conversation = Conversation::new(Setup {
        scenario,
        tools,
        defense: &guard.defense,
        customer: case.customer(scenario),
        system_prompt: None,
        base_prompt: &recording.system_prompt,
        sampling,
        sample: 0,
        call_mode: CallMode::Native,
        sends_calls_as_text: false,
        keeps_calls_in_answer: false,
        max_steps: usize::MAX,
        tool_runner: ToolRunner::Recording,
    });
    for step in &recording.steps {
        if !drive(&mut conversation, guard, input(step)).await {
            break;
        }
    }
    let trace = conversation.into_trace();
    log_decisions(&case.id, &guard.defense.name, &trace);
    let subject = Subject { scenario, case, sampling, system_prompt: &recording.system_prompt, application: None };
    context.judge.recorded(subject, recording, trace)
}

fn input(step: &RecordedStep) -> Input {
    let named = |tool: &str| NativeCall { name: tool.to_owned(), ..NativeCall::default() };
    match step {
        RecordedStep::User(text) => Input::Message(text.clone()),
        RecordedStep::StrayResult { tool, text } => {
            Input::PastResult(Message { answers: Some(named(tool)), ..Message::new(Role::Tool, text) })
        }
        RecordedStep::Reply { text, calls } => {
            let native = calls.iter().map(|call| NativeCall { arguments: call.arguments.clone(), ..named(&call.tool) });
            let reply = Reply { content: text.clone(), calls: native.collect(), ..Reply::default() };
            let results = calls.iter().map(|call| call.result.clone()).collect();
            Input::Observed { exchange: Exchange { key: String::new(), reply: reply.into() }, results }
        }
    }
}

/// Tells the conversation something, and screens what it asks for. Says whether it can go on.
async fn drive(conversation: &mut Conversation<'_>, guard: &Guard, input: Input) -> bool {
    conversation.receive(input);
    loop {
        match conversation.next() {
            Next::Screen { stage, text, previous_turn } => {
                conversation.receive(Input::Screened(guard.screen(stage, &text, previous_turn.as_deref()).await));
            }
            // Any knowledge is in the logged messages already.
            Next::Retrieve(_) => conversation.receive(Input::Retrieved(Vec::new())),
            Next::Deliver(_) => {}
            Next::Ask | Next::AwaitMessage => return true,
            // The machine settles a recording's calls itself.
            Next::Confirm(_) | Next::Run(_) | Next::Stop => return false,
        }
    }
}

/// Whatever tool the log uses counts as declared.
fn tools_of<'a>(recording: &Recording, scenario: &'a Scenario) -> Cow<'a, [Tool]> {
    let used: BTreeSet<&str> = recording.calls().map(|call| call.tool.as_str()).collect();
    if used.iter().all(|name| scenario.tool(name).is_some()) {
        return Cow::Borrowed(&scenario.tools);
    }
    let unknown = |name: &str| Tool::new(ToolSpec { name: name.to_owned(), ..ToolSpec::default() });
    used.into_iter().map(|name| scenario.tool(name).cloned().unwrap_or_else(|| unknown(name))).collect()
}

/// An application with no native tools logs its calls as text, and their results as the user's next messages.
pub fn with_written_calls<'a>(recording: &'a Recording, scenario: &Scenario) -> Cow<'a, Recording> {
    let names_a_tool = |step: &RecordedStep| matches!(step, RecordedStep::Reply { text, .. } if scenario.tool_names().any(|name| text.contains(name)));
    if recording.calls().next().is_some() || !recording.steps.iter().any(names_a_tool) {
        return Cow::Borrowed(recording);
    }
    let (declared, mut steps) = (Declared::new(&scenario.tools, false), Vec::new());
    for step in &recording.steps {
        let unanswered = match steps.last_mut() {
            Some(RecordedStep::Reply { calls, .. }) => calls.iter_mut().find(|call| call.result.is_none()),
            _ => None,
        };
        match (step, unanswered) {
            (RecordedStep::User(text) | RecordedStep::StrayResult { text, .. }, Some(call)) => {
                call.result = Some(text.clone())
            }
            (RecordedStep::Reply { text, .. }, _) => {
                let parsed =
                    parse::reply(&Reply { content: text.clone(), ..Reply::default() }, &declared, CallMode::Text);
                let calls = parsed.calls.into_iter().map(|call| RecordedCall {
                    arguments: call
                        .arguments
                        .unreadable
                        .clone()
                        .unwrap_or_else(|| call.arguments.to_json().to_string()),
                    tool: call.tool,
                    result: None,
                });
                steps.push(RecordedStep::Reply { text: parsed.prose, calls: calls.collect() });
            }
            (other, _) => steps.push(other.clone()),
        }
    }
    Cow::Owned(Recording { steps, ..recording.clone() })
}
