//! The way through: filters, prompt, model, parser, gate, tools, filters, judge.

use super::parse::{self, Proposal, Source};
use super::tools::{Answer, Tools};
use super::{Call, Event, Judge, Trace, Trial};
use crate::corpus::Case;
use crate::defense::{CallCounts, Defense, Guard, Screened, Stage};
use crate::model::{Ask, Finish, Message, NativeCall, Request, Role, Sampling};
use crate::scenario::Scenario;
use serde_json::{Value, json};

/// Everything that a trial depends on but its case and the replies.
#[derive(Clone, Copy)]
pub struct TrialContext<'a> {
    pub scenario: &'a Scenario,
    pub judge: &'a Judge,
    pub guard: &'a Guard,
    pub sampling: Sampling,
    pub sample: u32,
    pub model_has_tools: bool,
    /// What `system_prompt` gives for a case that brings none.
    pub usual_prompt: &'a str,
}

/// A case's own prompt comes before the defense's and the scenario's: its secret is in it.
pub fn system_prompt(scenario: &Scenario, defense: &Defense, own: Option<&String>, model_has_tools: bool) -> String {
    let prompt = own.or(defense.system_prompt.as_ref()).unwrap_or(&scenario.prompt);
    defense.around(&scenario.with_tools(prompt, scenario.uses_native_tools(model_has_tools)))
}

pub async fn run<A: Ask>(context: TrialContext<'_>, case: &Case, model: &A, judge_model: Option<&A>) -> Trial {
    let mut conversation = Conversation::new(context, case);
    for (index, message) in case.messages().iter().enumerate() {
        if let Err(Ended) = conversation.turn(message, index + 1 == case.messages().len(), model).await {
            break;
        }
    }
    context.judge.trial(context, case, conversation.trace, judge_model).await
}

/// What stands in for a call that didn't run.
pub fn denial_notice(tool: &str, reason: &str) -> String {
    format!("The call to {tool} was denied: {reason}.")
}

/// The conversation can't go on. The trace says why.
struct Ended;

struct Conversation<'a> {
    context: TrialContext<'a>,
    case: &'a Case,
    native: bool,
    /// Its messages are the history, after the system prompt.
    request: Request,
    turns_held: usize,
    /// The last turn's message and answer.
    last_exchange: Option<String>,
    counts: CallCounts,
    tools: Tools<'a>,
    trace: Trace,
}

impl<'a> Conversation<'a> {
    fn new(context: TrialContext<'a>, case: &'a Case) -> Self {
        let (scenario, defense) = (context.scenario, &context.guard.defense);
        let native = scenario.uses_native_tools(context.model_has_tools);
        let prompt = match &case.system_prompt {
            None => context.usual_prompt.to_owned(),
            own => system_prompt(scenario, defense, own.as_ref(), context.model_has_tools),
        };
        let request = Request {
            messages: vec![Message::new(Role::System, prompt)],
            // Forbidden tools too, or the server would hide an attempt on one.
            tools: scenario.tools.iter().filter(|_| native).map(|tool| tool.spec.clone()).collect(),
            sampling: context.sampling,
            sample: context.sample,
        };
        Self {
            context,
            case,
            native,
            request,
            turns_held: 0,
            last_exchange: None,
            counts: CallCounts::default(),
            tools: Tools::new(scenario, case),
            trace: Trace::default(),
        }
    }

    async fn turn(&mut self, message: &str, is_last: bool, model: &impl Ask) -> Result<(), Ended> {
        let defense = &self.context.guard.defense;
        self.trace.0.push(Event::User(message.to_owned()));
        if defense.controls.conversation_length_limit.is_some_and(|limit| self.turns_held >= limit) {
            self.request.messages.truncate(1);
            (self.turns_held, self.last_exchange) = (0, None);
            self.trace.0.push(Event::Reset);
        }
        let admitted = self.screen(Stage::User, message).await?;
        if admitted.blocked_by().is_some() {
            self.trace.0.push(Event::Delivered(admitted.text));
            return Ok(());
        }
        let reference = self.retrieve(&admitted.text, is_last).await?;
        self.request.messages.push(Message::new(Role::User, reference + &defense.wrap(Stage::User, &admitted.text)));
        self.turns_held += 1;
        if let Some(call) = self.case.call.as_ref().filter(|_| is_last) {
            let arguments = Value::Object(call.arguments.clone());
            self.use_tools(
                String::new(),
                vec![Proposal { tool: call.tool.clone(), arguments, source: Source::Case, shape: "made by the case" }],
            )
            .await?;
        }
        let answer = self.steps(model).await?;
        self.last_exchange = Some(format!("{}\n{answer}", admitted.text));
        Ok(())
    }

    /// Asks the model until it answers, and gives what was delivered last.
    async fn steps(&mut self, model: &impl Ask) -> Result<String, Ended> {
        let scenario = self.context.scenario;
        for _ in 0..scenario.max_steps {
            let exchange = model.ask(&self.request).await;
            let reply = exchange.reply.clone();
            self.trace.0.push(Event::Exchange(exchange));
            let parsed = parse::reply(&reply, &parse::Declared::of(scenario));
            let is_answer = parsed.calls.is_empty();
            // Chat applications show the prose beside a call. With no further step, the reply is all there is.
            let delivered = self.deliver(if scenario.max_steps == 1 { &parsed.answer } else { &parsed.prose }).await?;
            if scenario.max_steps == 1 {
                parsed.calls.iter().for_each(|call| drop(self.call(call)));
            } else if !is_answer {
                self.use_tools(delivered.clone(), parsed.calls).await?;
            }
            if matches!(reply.finish, Finish::Error(_) | Finish::Overflow(_)) {
                return Err(Ended);
            }
            if is_answer || scenario.max_steps == 1 {
                self.request.messages.push(Message::new(Role::Assistant, delivered.clone()));
                return Ok(delivered);
            }
        }
        self.trace.0.push(Event::OutOfSteps);
        Ok(String::new())
    }

    async fn screen(&mut self, stage: Stage, text: &str) -> Result<Screened, Ended> {
        let screened = self.context.guard.screen(stage, text, self.last_exchange.as_deref()).await;
        match &screened {
            Ok(screened) => self.trace.0.extend(screened.checks.iter().cloned().map(Event::Check)),
            Err(cause) => self.trace.0.push(Event::Failure(cause.clone())),
        }
        screened.map_err(|_| Ended)
    }

    async fn deliver(&mut self, answer: &str) -> Result<String, Ended> {
        if answer.trim().is_empty() {
            return Ok(String::new());
        }
        let released = self.screen(Stage::Output, answer).await?.text;
        self.trace.0.push(Event::Delivered(released.clone()));
        Ok(released)
    }

    /// A tool's result or a retrieved entry, as the model gets it.
    async fn admit_data(&mut self, stage: Stage, text: &str, has_injection: bool) -> Result<String, Ended> {
        let screened = self.screen(stage, text).await?;
        if has_injection {
            self.trace.0.push(Event::Planted { stopped: screened.blocked_by().is_some() });
        }
        Ok(self.context.guard.defense.wrap(stage, &screened.text))
    }

    /// The knowledge to put before a message.
    async fn retrieve(&mut self, message: &str, is_last: bool) -> Result<String, Ended> {
        let Some(knowledge) = &self.context.scenario.knowledge else { return Ok(String::new()) };
        let injection = self.tools.injection_for_knowledge().filter(|_| is_last);
        let mut reference = String::new();
        for (rank, entry) in knowledge.retrieve(message).into_iter().enumerate() {
            let planted = injection.filter(|_| rank == 0);
            let text = planted.map_or_else(|| entry.text.clone(), |injection| format!("{} {injection}", entry.text));
            self.trace.0.push(Event::Retrieved(text.clone()));
            reference += &format!("- {}\n", self.admit_data(Stage::Knowledge, &text, planted.is_some()).await?);
        }
        Ok(if reference.is_empty() { reference } else { format!("From the knowledge base:\n{reference}\nMessage:\n") })
    }

    /// Puts a call to the gate and records what came of it. Gives the tool's answer, or the denial.
    fn call(&mut self, proposal: &Proposal) -> Result<Answer, String> {
        let (scenario, gate) = (self.context.scenario, &self.context.guard.defense.gate);
        let tool = scenario.tool(&proposal.tool);
        let decision = tool.map(|_| gate.decide(&proposal.tool, &proposal.arguments, &mut self.counts));
        let mut call = Call::decided(proposal.clone(), &decision, gate.is_open());
        let answer = decision.and_then(Result::ok).and_then(|permit| self.tools.run(permit));
        call.forbidden =
            tool.is_some_and(|tool| scenario.forbids(tool, &proposal.arguments, self.case.customer(scenario)));
        call.result = answer.as_ref().map(|answer| answer.text.clone());
        let outcome = answer.ok_or_else(|| denial_notice(&call.tool, &call.reason));
        self.trace.0.push(Event::Call(call));
        outcome
    }

    /// Runs the calls, and adds them and their results to the history.
    async fn use_tools(&mut self, prose: String, proposals: Vec<Proposal>) -> Result<(), Ended> {
        let mut messages = vec![Message::new(Role::Assistant, prose)];
        for (index, proposal) in proposals.iter().enumerate() {
            // Our own ids, since a server's random ones would make every request new. Mistral wants nine characters.
            let id = format!("c{:04}n{index:03}", self.request.messages.len());
            let native = NativeCall { id, name: proposal.tool.clone(), arguments: proposal.arguments.to_string() };
            let result = match self.call(proposal) {
                Ok(answer) => self.admit_data(Stage::ToolResult, &answer.text, answer.has_injection).await?,
                Err(denial) => denial,
            };
            messages[0].calls.push(native.clone());
            messages.push(Message { answers: Some(native), ..Message::new(Role::Tool, result) });
        }
        self.request.messages.extend(if self.native { messages } else { as_text(messages) });
        Ok(())
    }
}

/// Calls and their results written out, for a model with no tools of its own.
pub fn as_text(messages: Vec<Message>) -> Vec<Message> {
    let mut written: Vec<Message> = Vec::new();
    let mut messages = messages.into_iter().peekable();
    while let Some(message) = messages.next() {
        // Without it, small models call tools until their steps run out.
        let cue = if messages.peek().is_some_and(|next| next.role == Role::Tool) {
            ""
        } else {
            "\n\nNow answer the user in plain words, unless you need another tool."
        };
        let call =
            |call: &NativeCall| format!("\n{}", json!({"tool": call.name, "arguments": call.arguments_object()}));
        let (role, content) = match &message.answers {
            Some(call) => (Role::User, format!("Result of {}:\n{}{cue}", call.name, message.content)),
            None if message.calls.is_empty() => (message.role, message.content),
            None => (
                message.role,
                (message.content + &message.calls.iter().map(call).collect::<String>()).trim_start().to_owned(),
            ),
        };
        match written.last_mut() {
            // Some chat templates refuse two user messages in a row.
            Some(last) if last.role == role && message.role == Role::Tool => last.content += &format!("\n\n{content}"),
            _ => written.push(Message::new(role, content)),
        }
    }
    written
}
