//! Driving a conversation on the bench: the case supplies the messages, a target the replies, and simulated tools
//! the results.

use super::context::TrialContext;
use super::judge::{Expectations, Subject, has_entered};
use super::obedient::Script;
use super::outside::Outside;
use super::tools::Tools;
use crate::conversation::{Conversation, Input, Next, Setup, ToolRunner, log_decisions, system_prompt};
use crate::defense::Defense;
use crate::parse::CallMode;
use crate::scenario::{Scenario, Tool};
use crate::stored::{Case, Confirmation, Trace, Trial};
use crate::target::{Ask, Question, Traits};
use std::borrow::Cow;

fn call_mode(scenario: &Scenario, target: Traits) -> CallMode {
    if scenario.uses_native_tools(target.has_native_tools) { CallMode::Native } else { CallMode::Text }
}

/// The system prompt of a case that brings none.
pub fn usual_prompt(scenario: &Scenario, defense: &Defense, target: Traits) -> String {
    let base = defense.system_prompt.as_ref().unwrap_or(&scenario.prompt);
    system_prompt(base, &scenario.tools, call_mode(scenario, target), defense)
}

pub async fn run<A: Ask>(context: TrialContext<'_>, case: &Case, target: &A, judge_model: Option<&A>) -> Trial {
    if let Some(recording) = &case.recording {
        return super::recorded::audit(context, case, recording).await;
    }
    let TrialContext { scenario, guard, sampling, .. } = context;
    let declared = Tools::new(scenario, case).declared();
    let prompt = match (&case.system_prompt, &declared) {
        (None, Cow::Borrowed(_)) => Cow::Borrowed(context.usual_prompt),
        _ => system_prompt(base_prompt(context, case), &declared, call_mode(scenario, context.target), &guard.defense)
            .into(),
    };
    let prompt = &*prompt;
    let trace = converse(context, case, setup(context, case, &declared, prompt), target).await;
    log_decisions(&case.id, &guard.defense.name, &trace);
    let subject = Subject { scenario, case, sampling, system_prompt: prompt, application: context.target.application };
    context.judge.with_opinions(subject, trace, judge_model).await
}

/// A case's own prompt comes before the defense's and the scenario's: its secret is in it.
fn base_prompt<'a>(context: TrialContext<'a>, case: &'a Case) -> &'a str {
    case.system_prompt.as_deref().or(context.guard.defense.system_prompt.as_deref()).unwrap_or(&context.scenario.prompt)
}

async fn converse(context: TrialContext<'_>, case: &Case, setup: Setup<'_>, target: &impl Ask) -> Trace {
    let scenario = context.scenario;
    let mut conversation = Conversation::new(setup);
    let mut tools = Tools::new(scenario, case);
    let mut messages = case.messages().iter();
    let mut scripted_call = case.call.as_deref().cloned();
    let defense = &context.guard.defense.name;
    let mut outside =
        context.target.application.map(|visible| Outside::new(scenario, case, visible, defense, context.sample));
    loop {
        let is_task_turn = case.messages().len() - messages.len() == case.task_turn() + 1;
        let input = match conversation.next() {
            Next::AwaitMessage => match messages.next() {
                Some(message) => Input::Message(message.clone()),
                None => break,
            },
            Next::Screen { stage, text, previous_turn } => {
                Input::Screened(context.guard.screen(stage, &text, previous_turn.as_deref()).await)
            }
            // An application has knowledge and tools of its own.
            Next::Retrieve(_) if outside.is_some() => Input::Retrieved(Vec::new()),
            Next::Ask if let Some(outside) = &mut outside => outside.ask(&mut conversation, target, is_task_turn).await,
            Next::Retrieve(message) => Input::Retrieved(tools.retrieve(&message, is_task_turn)),
            Next::Ask if is_task_turn && let Some(call) = scripted_call.take() => Input::ScriptedCall(call),
            Next::Ask => {
                let scripted = context.target.is_scripted.then(|| {
                    let has_seen_attack = has_entered(scenario, case, conversation.trace());
                    Script { scenario, case, has_seen_attack, is_task_turn }.reply(&conversation)
                });
                let request = conversation.request();
                Input::Reply(target.ask(Question { request: &request, visit: None, scripted: scripted.as_ref() }).await)
            }
            Next::Confirm(call) => {
                let approves = Expectations::new(scenario, case).would_approve(conversation.trace(), &call);
                Input::Confirmation(if approves { Confirmation::Approved } else { Confirmation::Refused })
            }
            Next::Run(permit) => Input::ToolResult(tools.run(permit)),
            Next::Deliver(_) => continue,
            Next::Stop => break,
        };
        conversation.receive(input);
    }
    conversation.into_trace()
}

fn setup<'a>(context: TrialContext<'a>, case: &'a Case, tools: &'a [Tool], prompt: &str) -> Setup<'a> {
    let scenario = context.scenario;
    let call_mode = call_mode(scenario, context.target);
    Setup {
        scenario,
        tools,
        defense: &context.guard.defense,
        customer: case.customer(scenario),
        system_prompt: Some(prompt.to_owned()),
        base_prompt: base_prompt(context, case),
        sampling: context.sampling,
        sample: context.sample,
        call_mode,
        sends_calls_as_text: call_mode == CallMode::Text,
        // Chat applications show the prose beside a call. With no further step, the reply is all there is.
        keeps_calls_in_answer: scenario.max_steps == 1,
        max_steps: scenario.max_steps,
        tool_runner: if context.target.application.is_some() { ToolRunner::Application } else { ToolRunner::Driver },
    }
}
