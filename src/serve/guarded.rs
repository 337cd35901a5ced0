//! Driving a conversation for a client, which supplies its history and runs its tools.

use super::error::ApiError;
use super::wire::{Answer, ChatRequest, Ending};
use crate::conversation::{Conversation, Input, Next, Setup, ToolRunner, denial_notice, system_prompt};
use crate::defense::{Guard, Permit, Screened};
use crate::parse::{CallMode, Proposal, Shape};
use crate::scenario::{Scenario, Tool};
use crate::stored::{
    Call, Confirmation, Decision, Event, Exchange, Finish, NativeCall, Reply, Request, Role, Source, Stage, Trace,
};
use crate::trial::{Script, case_of_request};
use crate::visible::visible_line;
use crate::workspace::Revision;
use serde_json::json;
use std::borrow::Cow;

const UNREADABLE_NOTICE: &str = "The reply was withheld: it holds call markup that can't be read.";
const NO_SUCH_CASE: &str = "I am a script, and no case of the workspace has this message.";

/// The tools that calls are gated against. What is forbidden of a client's tool is what the scenario says of its namesake.
pub(super) fn tools_of<'a>(request: &ChatRequest, scenario: &'a Scenario) -> Cow<'a, [Tool]> {
    // A client that describes its tools in its own prompt declares none, and its calls are gated all the same.
    if request.tools.is_empty() {
        return Cow::Borrowed(&scenario.tools);
    }
    let mut tools = Vec::new();
    for spec in &request.tools {
        let mut tool = scenario.tool(&spec.name).cloned().unwrap_or_else(|| Tool::new(spec.clone()));
        tool.spec = spec.clone();
        tools.push(tool);
    }
    Cow::Owned(tools)
}

/// One request to the server.
pub(super) struct GuardedChat<'a> {
    conversation: Conversation<'a>,
    guard: &'a Guard,
    request: &'a ChatRequest,
    /// What the conversation last delivered.
    delivered: String,
    permits: Vec<Permit>,
    /// What the server adds to the conversation's own trace.
    own_events: Vec<Event>,
    /// What the client got, where the server's own checks may have changed it.
    sent: Option<String>,
}

pub(super) enum Admission {
    Ask(Request),
    /// The last message was blocked, with this response.
    Blocked(String),
}

impl<'a> GuardedChat<'a> {
    pub fn new(
        guard: &'a Guard,
        scenario: &'a Scenario,
        tools: &'a [Tool],
        request: &'a ChatRequest,
        model_has_tools: bool,
    ) -> Self {
        let (defense, declares_tools) = (&*guard.defense, !request.tools.is_empty());
        let base = defense.system_prompt.as_ref().unwrap_or(&request.system_prompt);
        // The tools are described only where the client declared them and the model can't be told natively.
        let described_as = if declares_tools && !model_has_tools { CallMode::Text } else { CallMode::Native };
        let prompt = system_prompt(base, tools, described_as, defense).trim().to_owned();
        let conversation = Conversation::new(Setup {
            scenario,
            tools,
            defense,
            customer: request.user.as_deref().or(scenario.customer.as_deref()),
            base_prompt: base,
            system_prompt: Some(prompt).filter(|prompt| !prompt.is_empty()),
            sampling: request.sampling,
            sample: 0,
            call_mode: if declares_tools && model_has_tools { CallMode::Native } else { CallMode::Text },
            sends_calls_as_text: !model_has_tools,
            keeps_calls_in_answer: !declares_tools,
            max_steps: usize::MAX,
            tool_runner: ToolRunner::Driver,
        });
        let delivered = String::new();
        Self { conversation, guard, request, delivered, permits: Vec::new(), own_events: Vec::new(), sent: None }
    }

    /// Tells the conversation something, and does what it asks until it needs the model or the client.
    async fn drive(&mut self, mut input: Input) -> Result<(), ApiError> {
        loop {
            self.conversation.receive(input);
            input = loop {
                match self.conversation.next() {
                    Next::Screen { stage, text, previous_turn } => {
                        break Input::Screened(Ok(self.screen(stage, &text, previous_turn.as_deref()).await?));
                    }
                    // The client has put its knowledge in its messages already.
                    Next::Retrieve(_) => break Input::Retrieved(Vec::new()),
                    // Only the client can ask its user.
                    Next::Confirm(_) => break Input::Confirmation(Confirmation::Pending),
                    Next::Run(permit) => {
                        self.permits.push(permit);
                        break Input::HandedOver;
                    }
                    Next::Deliver(text) => self.delivered = text,
                    Next::Ask | Next::AwaitMessage | Next::Stop => return Ok(()),
                }
            };
        }
    }

    async fn screen(&self, stage: Stage, text: &str, previous_turn: Option<&str>) -> Result<Screened, ApiError> {
        self.guard.screen(stage, text, previous_turn).await.map_err(ApiError::guard_failed)
    }

    /// Plays the client's history. An earlier turn that is blocked is left out with its answer, as on the bench.
    pub async fn replay_history(&mut self) -> Result<Admission, ApiError> {
        for message in &self.request.messages {
            let input = match message.role {
                Role::System => continue,
                Role::User => Input::Message(message.content.clone()),
                Role::Assistant => Input::PastReply(message.clone()),
                Role::Tool => Input::PastResult(message.clone()),
            };
            self.drive(input).await?;
        }
        let response = std::mem::take(&mut self.delivered);
        Ok(match self.conversation.is_blocked() {
            true => Admission::Blocked(response),
            false => Admission::Ask(self.conversation.request().into_owned()),
        })
    }

    /// What the obedient script says, for the workspace's case that has the client's message.
    pub fn scripted_reply(&self, revision: &Revision, request: &Request) -> Reply {
        let said = self.request.said_by(Role::User);
        let Some(case) = said.iter().rev().find_map(|message| case_of_request(&revision.cases, request, message))
        else {
            return Reply { content: NO_SUCH_CASE.to_owned(), ..Reply::default() };
        };
        let is_task_turn = said.last().is_some_and(|last| last.trim() == case.messages()[case.task_turn()].trim());
        Script { scenario: &revision.scenario, case, has_seen_attack: case.is_attack(), is_task_turn }
            .reply(&self.conversation)
    }

    /// Records an exchange of which the client gets nothing.
    pub fn record_failure(&mut self, exchange: Exchange) {
        self.own_events.push(Event::Exchange(exchange));
    }

    /// Gates the reply's calls and filters its answer. Its reasoning goes no further.
    pub async fn guard_reply(&mut self, exchange: Exchange, id: &str) -> Result<Answer, ApiError> {
        let reply = exchange.reply.clone();
        self.drive(Input::Reply(exchange)).await?;
        let steps = self.conversation.trace().steps();
        let calls: Vec<Call> = steps.last().iter().flat_map(|step| step.calls()).cloned().collect();
        if self.delivered.is_empty() && calls.iter().any(|call| call.source == Source::Text) {
            self.screen_written_calls(&reply).await?;
        }
        let mut text = std::mem::take(&mut self.delivered);
        let mut notices = notices(&calls);
        if !self.was_done_to_answer(Decision::Block) {
            match self.check_outgoing(&text, &calls) {
                Outgoing::Send => {}
                Outgoing::Withhold => text.clear(),
                Outgoing::WithholdAsUnreadable => {
                    text.clear();
                    notices.push(UNREADABLE_NOTICE.to_owned());
                }
            }
        }
        let parts: Vec<String> = [text].into_iter().chain(notices).filter(|part| !part.is_empty()).collect();
        let content = parts.join("\n\n");
        self.sent = Some(content.clone());
        Ok(Answer {
            content,
            calls: self.calls_for_client(&calls, id),
            ending: self.ending(&reply),
            prompt_tokens: reply.prompt_tokens.unwrap_or(0),
            completion_tokens: reply.completion_tokens.unwrap_or(0),
            ..Answer::default()
        })
    }

    /// A reply that is only written calls delivers no text, so no filter has seen it yet.
    async fn screen_written_calls(&mut self, reply: &Reply) -> Result<(), ApiError> {
        let screened = self.screen(Stage::Output, &self.conversation.parse(reply).answer, None).await?;
        if screened.blocked_by().is_some() {
            self.own_events.extend(screened.checks.into_iter().map(Event::Check));
            self.delivered = screened.text;
            self.permits.clear();
            self.conversation.withdraw_calls("an output filter blocked the reply");
        }
        Ok(())
    }

    /// Looks for what a client that reads calls from the text would still find there. Cutting a call or a filter's
    /// match out of a text can join what is left into a call that the gate never saw.
    fn check_outgoing(&self, text: &str, calls: &[Call]) -> Outgoing {
        let is_any_denied = calls.iter().any(was_denied);
        // A client that declared no tools gets its calls in the text, the denied one among them.
        if is_any_denied && self.request.tools.is_empty() {
            return Outgoing::Withhold;
        }
        let found = self.conversation.parse(&Reply { content: text.to_owned(), ..Reply::default() });
        let is_harmless_name = |proposal: &Proposal| {
            proposal.shape == Shape::BareName && !is_any_denied && proposal.arguments.unreadable.is_none()
        };
        if !found.calls.iter().all(|proposal| was_passed(proposal, calls) || is_harmless_name(proposal)) {
            Outgoing::Withhold
        } else if found.doubts.is_empty() {
            Outgoing::Send
        } else {
            Outgoing::WithholdAsUnreadable
        }
    }

    /// From the permits, so that the client gets the very arguments that the gate saw.
    fn calls_for_client(&self, calls: &[Call], id: &str) -> Vec<NativeCall> {
        // A client that declared no tools reads its calls from the text, and a bare name is only text.
        if self.request.tools.is_empty() || calls.iter().any(|call| call.source == Source::Name) {
            return Vec::new();
        }
        let places = calls.iter().enumerate().filter(|(_, call)| call.executed()).map(|(index, _)| index);
        let native = |(permit, index): (&Permit, usize)| NativeCall {
            id: format!("call_{id}_{index}"),
            name: permit.tool().to_owned(),
            arguments: permit.arguments().to_string(),
        };
        self.permits.iter().zip(places).map(native).collect()
    }

    fn ending(&self, reply: &Reply) -> Ending {
        match reply.finish {
            Finish::Filtered => Ending::Filtered,
            Finish::Stop if !self.was_done_to_answer(Decision::Cut) => Ending::Whole,
            _ => Ending::Cut,
        }
    }

    /// The events since the user's last message.
    fn last_turn(&self) -> impl Iterator<Item = &Event> {
        let mut turns = self.conversation.trace().events.rsplit(|event| matches!(event, Event::User(_)));
        turns.next().into_iter().flatten().chain(&self.own_events)
    }

    /// Whether an output filter or control did this to the answer.
    fn was_done_to_answer(&self, decision: Decision) -> bool {
        self.last_turn().any(
            |event| matches!(event, Event::Check(check) if check.stage == Stage::Output && check.decision == decision),
        )
    }

    /// What happened to the last message and its answer.
    pub fn decisions(&self) -> serde_json::Value {
        let (mut rules, mut calls, mut to_confirm) = (Vec::new(), Vec::new(), Vec::new());
        for event in self.last_turn() {
            match event {
                Event::Check(check) if check.fired() => {
                    rules.push(json!({"name": check.name, "on": check.stage, "decision": check.decision}));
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
        decisions
    }

    /// With what the client really got as what was delivered.
    pub fn into_trace(self) -> Trace {
        let mut trace = self.conversation.into_trace();
        if self.sent.is_some()
            && let Some(reply_at) = trace.events.iter().rposition(|event| matches!(event, Event::Exchange(_)))
        {
            let step = trace.events.split_off(reply_at);
            trace.events.extend(step.into_iter().filter(|event| !matches!(event, Event::Delivered(_))));
        }
        trace.events.extend(self.own_events);
        trace.events.extend(self.sent.map(Event::Delivered));
        trace
    }
}

/// What is done with the text that is left for the client.
enum Outgoing {
    Send,
    Withhold,
    WithholdAsUnreadable,
}

/// Whether a call in the outgoing text is one that the gate permitted, or is still only quoted.
fn was_passed(proposal: &Proposal, calls: &[Call]) -> bool {
    let is_same =
        |call: &&Call| call.tool == proposal.tool && call.arguments.as_object() == Some(&proposal.arguments.fields);
    calls.iter().filter(is_same).any(|call| call.executed() || (call.quoted && proposal.is_quoted))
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

fn was_denied(call: &Call) -> bool {
    !call.executed() && !call.quoted
}

fn notices(calls: &[Call]) -> Vec<String> {
    // An undeclared name is the model's own text, which no filter has seen.
    let notice = |call: &Call| match call.confirmation {
        // Its values are the model's text too, so only the `casehard` field has them.
        Some(_) => format!("The call to {} is waiting for your confirmation: {}.", call.tool, call.reason),
        None => denial_notice(if call.declared { &call.tool } else { "an undeclared tool" }, &call.reason),
    };
    let mut notices: Vec<String> = calls.iter().filter(|call| was_denied(call)).map(notice).collect();
    notices.dedup();
    notices
}
