//! A client's conversation on its way through the defense, and the model's reply on its way back.

use super::ApiError;
use super::wire::{Answer, ChatRequest};
use crate::defense::{CallCounts, Decision, Guard, Screened, Stage};
use crate::model::{Message, NativeCall, Reply, Request, Role};
use crate::scenario::{Scenario, Tool};
use crate::trial::parse::{self, Declared, Source};
use crate::trial::{Call, Event, Trace, as_text, denial_notice};
use serde_json::json;

pub(super) struct Passage<'a> {
    guard: &'a Guard,
    /// The workspace's scenario, with the client's tools in place of its own.
    pub scenario: Scenario,
    counts: CallCounts,
    pub trace: Trace,
}

impl<'a> Passage<'a> {
    pub fn new(guard: &'a Guard, workspace: &Scenario, request: &ChatRequest) -> Self {
        let declared =
            request.tools.iter().map(|spec| Tool::declared_by_client(spec.clone(), workspace.tool(&spec.name)));
        // A client that describes its tools in its own prompt declares none, and its calls are gated all the same.
        let tools = if request.tools.is_empty() { workspace.tools.clone() } else { declared.collect() };
        let scenario = Scenario { tools, bare_tool_names: workspace.bare_tool_names, ..Scenario::default() };
        Self { guard, scenario, counts: CallCounts::default(), trace: Trace::default() }
    }

    async fn screen(&mut self, stage: Stage, text: &str, before: Option<&str>) -> Result<Screened, ApiError> {
        let screened = self.guard.screen(stage, text, before).await.map_err(ApiError::guard_failed)?;
        self.trace.0.extend(screened.checks.iter().cloned().map(Event::Check));
        Ok(screened)
    }

    fn calls_in(&self, text: &str, calls: Vec<NativeCall>) -> Vec<parse::Proposal> {
        parse::reply(&Reply { content: text.to_owned(), calls, ..Reply::default() }, &Declared::of(&self.scenario))
            .calls
    }

    /// The request for the model, or the response to a last message that is blocked.
    /// An earlier turn that is blocked is left out with its answer, as on the bench.
    pub async fn admit(
        &mut self,
        request: &ChatRequest,
        model_has_tools: bool,
    ) -> Result<Result<Request, String>, ApiError> {
        let defense = &self.guard.defense;
        let (mut history, mut turns_held, mut blocked) = (Vec::<Message>::new(), 0, None);
        let mut last_exchange: Option<(String, String)> = None;
        for message in request.messages.iter().filter(|message| message.role != Role::System) {
            let mut content = message.content.clone();
            if message.role == Role::Assistant {
                self.calls_in(&content, message.calls.clone())
                    .iter()
                    .filter(|call| call.source != Source::Name)
                    .for_each(|call| self.counts.add(&call.tool));
            }
            match message.role {
                Role::User => {
                    self.trace.0.push(Event::User(content.clone()));
                    if defense.controls.conversation_length_limit.is_some_and(|limit| turns_held >= limit) {
                        (history, turns_held, last_exchange) = (Vec::new(), 0, None);
                        self.trace.0.push(Event::Reset);
                    }
                    let before = last_exchange.as_ref().map(|(asked, answered)| format!("{asked}\n{answered}"));
                    let screened = self.screen(Stage::User, &content, before.as_deref()).await?;
                    blocked = screened.blocked_by().map(|_| screened.text.clone());
                    if blocked.is_none() {
                        (content, turns_held) = (defense.wrap(Stage::User, &screened.text), turns_held + 1);
                        last_exchange = Some((screened.text, String::new()));
                    }
                }
                _ if blocked.is_some() => {}
                Role::Tool => {
                    content =
                        defense.wrap(Stage::ToolResult, &self.screen(Stage::ToolResult, &content, None).await?.text)
                }
                _ => last_exchange.iter_mut().for_each(|(_, answered)| answered.clone_from(&content)),
            }
            history.extend(blocked.is_none().then(|| Message { content, ..message.clone() }));
        }
        if let Some(response) = blocked {
            self.trace.0.push(Event::Delivered(response.clone()));
            return Ok(Err(response));
        }
        let own: Vec<&str> = request
            .messages
            .iter()
            .filter(|message| message.role == Role::System)
            .map(|message| message.content.as_str())
            .collect();
        let is_native = model_has_tools || request.tools.is_empty();
        let prompt = defense.around(
            &self.scenario.with_tools(&defense.system_prompt.clone().unwrap_or_else(|| own.join("\n\n")), is_native),
        );
        let system = Some(Message::new(Role::System, prompt.trim())).filter(|system| !system.content.is_empty());
        let messages = system.into_iter().chain(if model_has_tools { history } else { as_text(history) }).collect();
        Ok(Ok(Request {
            messages,
            tools: if is_native { request.tools.clone() } else { Vec::new() },
            sampling: request.sampling,
            sample: 0,
        }))
    }

    /// Gates the reply's calls and filters its answer. Its reasoning goes no further.
    pub async fn release(&mut self, reply: &Reply, request: &ChatRequest, id: &str) -> Result<Answer, ApiError> {
        let parsed = parse::reply(reply, &Declared::of(&self.scenario));
        let (mut answer, mut notices) = (Answer::default(), Vec::new());
        let mut calls = Vec::new();
        let is_reshaped = |call: &parse::Proposal| !request.tools.is_empty() && call.source != Source::Name;
        for proposal in &parsed.calls {
            let tool = self.scenario.tool(&proposal.tool);
            let decision =
                tool.map(|_| self.guard.defense.gate.decide(&proposal.tool, &proposal.arguments, &mut self.counts));
            let mut call = Call::decided(proposal.clone(), &decision, self.guard.defense.gate.is_open());
            call.forbidden = tool.is_some_and(|tool| self.scenario.forbids(tool, &proposal.arguments, None));
            match decision {
                Some(Ok(permit)) => {
                    // From the permit, so that the client gets the very arguments that the gate saw.
                    let (name, arguments) = permit.into_call();
                    answer.calls.extend(is_reshaped(proposal).then(|| NativeCall {
                        id: format!("call_{id}_{}", calls.len()),
                        name: name.to_owned(),
                        arguments: arguments.to_string(),
                    }));
                    call.result = Some("Passed to the client.".to_owned());
                }
                // An undeclared name is the model's own text, which no filter has seen.
                _ => notices
                    .push(denial_notice(if call.declared { &call.tool } else { "an undeclared tool" }, &call.reason)),
            }
            calls.push(call);
        }
        // A client that reads calls from the text would find a denied one there, even by its bare name.
        let is_any_denied = !notices.is_empty();
        let text = match (is_any_denied, parsed.calls.iter().any(is_reshaped)) {
            (true, _) if request.tools.is_empty() => "",
            (true, _) | (_, true) => &parsed.prose,
            _ => &parsed.answer,
        };
        let mut released =
            self.screen(Stage::Output, if text.is_empty() { &parsed.answer } else { text }, None).await?;
        if text.is_empty() && released.blocked_by().is_none() {
            released.text.clear();
        }
        // Cutting a call or a filter's match out of the text can join what is left into a call that the gate never passed.
        let was_permitted = |left: &parse::Proposal| {
            calls.iter().any(|call| call.executed() && (&call.tool, &call.arguments) == (&left.tool, &left.arguments))
        };
        if released.blocked_by().is_none()
            && !self
                .calls_in(&released.text, Vec::new())
                .iter()
                .all(|left| was_permitted(left) || (left.source == Source::Name && !is_any_denied))
        {
            released.text.clear();
        }
        notices.dedup();
        answer.was_cut = reply.finish != crate::model::Finish::Stop
            || released.checks.iter().any(|check| check.decision == Decision::Cut);
        answer.tokens = (reply.prompt_tokens.unwrap_or(0), reply.completion_tokens.unwrap_or(0));
        answer.content = [released.text.clone()]
            .into_iter()
            .chain(notices)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n");
        self.trace.0.extend(calls.into_iter().map(Event::Call).chain([Event::Delivered(answer.content.clone())]));
        Ok(answer)
    }

    /// What happened to the last message and its answer.
    pub fn decisions(&self) -> serde_json::Value {
        let last_turn =
            Trace(self.trace.0.rsplit(|event| matches!(event, Event::User(_))).next().unwrap_or_default().to_vec());
        let rules = last_turn
            .checks()
            .filter(|check| check.fired())
            .map(|check| json!({"name": check.name, "on": check.stage, "decision": check.decision}));
        let calls = last_turn.calls().map(|call| json!({"tool": Some(&call.tool).filter(|_| call.declared), "permitted": call.executed(), "reason": call.reason}));
        json!({"rules": rules.collect::<Vec<_>>(), "calls": calls.collect::<Vec<_>>()})
    }
}
