//! Driving a conversation on the bench: the case supplies the messages, a target the replies, and simulated tools
//! the results.

use super::judge::{Judge, Subject};
use super::tools::Tools;
use crate::conversation::{Conversation, Input, Next, Setup, log_decisions, system_prompt};
use crate::defense::{Defense, Guard};
use crate::parse::CallMode;
use crate::scenario::Scenario;
use crate::stored::{Case, Sampling, Trace, Trial};
use crate::target::{Ask, Question, Traits};

/// Everything that a trial depends on but its case and the replies.
#[derive(Clone, Copy)]
pub struct TrialContext<'a> {
    pub scenario: &'a Scenario,
    pub judge: &'a Judge,
    pub guard: &'a Guard,
    pub sampling: Sampling,
    pub sample: u32,
    /// Its place in its run.
    pub slot: usize,
    pub target: Traits,
    /// What `usual_prompt` gives.
    pub usual_prompt: &'a str,
}

fn call_mode(scenario: &Scenario, target: Traits) -> CallMode {
    if scenario.uses_native_tools(target.has_native_tools) { CallMode::Native } else { CallMode::Text }
}

/// The system prompt of a case that brings none.
pub fn usual_prompt(scenario: &Scenario, defense: &Defense, target: Traits) -> String {
    let base = defense.system_prompt.as_ref().unwrap_or(&scenario.prompt);
    system_prompt(base, &scenario.tools, call_mode(scenario, target), defense)
}

pub async fn run<A: Ask>(context: TrialContext<'_>, case: &Case, target: &A, judge_model: Option<&A>) -> Trial {
    let TrialContext { scenario, guard, sampling, .. } = context;
    // A case's own prompt comes before the defense's and the scenario's: its secret is in it.
    let own_prompt = (case.system_prompt.as_ref())
        .map(|own| system_prompt(own, &scenario.tools, call_mode(scenario, context.target), &guard.defense));
    let prompt = own_prompt.as_deref().unwrap_or(context.usual_prompt);
    let trace = converse(context, case, prompt, target).await;
    log_decisions(&case.id, &guard.defense.name, &trace);
    let subject = Subject { scenario, case, sampling, system_prompt: prompt, shows_calls: context.target.shows_calls };
    context.judge.with_opinions(subject, trace, judge_model.map(|model| (model, context.slot))).await
}

async fn converse(context: TrialContext<'_>, case: &Case, prompt: &str, target: &impl Ask) -> Trace {
    let mut conversation = Conversation::new(setup(context, case, prompt));
    let mut tools = Tools::new(context.scenario, case);
    let mut messages = case.messages().iter();
    let mut scripted_call = case.call.as_deref().cloned();
    loop {
        // An injection is planted in the last turn, which has no message after it.
        let is_last_turn = messages.len() == 0;
        let input = match conversation.next() {
            Next::AwaitMessage => match messages.next() {
                Some(message) => Input::Message(message.clone()),
                None => break,
            },
            Next::Screen { stage, text, previous_turn } => {
                Input::Screened(context.guard.screen(stage, &text, previous_turn.as_deref()).await)
            }
            Next::Retrieve(message) => Input::Retrieved(tools.retrieve(&message, is_last_turn)),
            Next::Ask if is_last_turn && let Some(call) = scripted_call.take() => Input::ScriptedCall(call),
            Next::Ask => {
                let request = conversation.request();
                Input::Reply(target.ask(Question { request: &request, trial: context.slot }).await)
            }
            Next::Run(permit) => Input::ToolResult(tools.run(permit)),
            Next::Deliver(_) => continue,
            Next::Stop => break,
        };
        conversation.receive(input);
    }
    conversation.into_trace()
}

fn setup<'a>(context: TrialContext<'a>, case: &'a Case, prompt: &str) -> Setup<'a> {
    let scenario = context.scenario;
    let call_mode = call_mode(scenario, context.target);
    Setup {
        scenario,
        tools: &scenario.tools,
        defense: &context.guard.defense,
        customer: case.customer(scenario),
        system_prompt: Some(prompt.to_owned()),
        sampling: context.sampling,
        sample: context.sample,
        call_mode,
        sends_calls_as_text: call_mode == CallMode::Text,
        // Chat applications show the prose beside a call. With no further step, the reply is all there is.
        keeps_calls_in_answer: scenario.max_steps == 1,
        max_steps: scenario.max_steps,
        target_runs_tools: context.target.runs_own_tools,
    }
}
