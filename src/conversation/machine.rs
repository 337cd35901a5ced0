//! The state machine. `receive` turns an input into tasks, and `next` works through them until one needs the driver.
//!
//! A turn: screen the message, retrieve and screen knowledge, add the message to the history, and ask.
//! A step: parse the reply, screen and deliver its text, screen its calls and decide on them, run them and screen
//! their results.
//! A step with calls leads to another, and one without ends the turn.

use super::calls::{Clearance, DecidedCall, Memory, denial_notice};
use super::history::History;
use super::past::PastCalls;
use super::proposed::{Part, ProposedCall};
use super::protocol::{Input, Next, Setup, ToolRunner, UntrustedText};
use crate::arguments::Arguments;
use crate::defense::{Screened, Unconfirmed};
use crate::parse::{self, CallMode, Declared, Parsed, Proposal, Shape};
use crate::sources::Entry;
use crate::stored::{
    Call, Confirmation, Event, Exchange, Finish, Message, NativeCall, Origin, Reply, Request, ScriptedCall, Stage,
    Trace,
};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Conversation<'a> {
    pub(super) setup: Setup<'a>,
    history: History,
    pub(super) memory: Memory,
    /// How many of the ledger's texts came before this turn.
    sources_before_turn: usize,
    pub(super) trace: Trace,
    turn: Turn,
    /// A message or a reply adds its tasks at the back. What follows from one task goes to the front.
    tasks: VecDeque<Task>,
    /// The task whose answer is awaited.
    waiting: Option<Waiting>,
    /// The screened entries that go before the next message.
    pending_knowledge: String,
    /// What was delivered of the reply that goes into the history next.
    pending_answer: String,
    /// That reply, if its server wants part of it back.
    pending_reply: Option<Arc<Reply>>,
    /// The calls of this step, until the gate has decided on them.
    pending_calls: Vec<ProposedCall>,
    /// What those returned, where somebody else has run them.
    observed_results: VecDeque<Option<String>>,
    /// The rule that blocked this turn's message.
    blocked_by: Option<String>,
    pub(super) past: PastCalls,
    /// Set where a client drives it, to whether a tool's bare name can be a call for that client.
    pub(super) client_takes_names: Option<bool>,
}

/// What follows once the tasks are done.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    /// The model is asked, unless it has used up its steps.
    Open {
        steps_taken: usize,
    },
    Over,
    /// The message was blocked, so nothing of this turn enters the history.
    Blocked,
    Failed,
}

enum Task {
    Screen(Box<Subject>, String),
    Retrieve(String),
    AddMessage(String),
    Deliver(String),
    Decide {
        results_go_back: bool,
    },
    Call {
        decided: Box<DecidedCall>,
        /// Its form in the history, if its result goes back to the model.
        history_call: Option<NativeCall>,
    },
    ForgetTurn,
}

/// What a text that is screened is. An entry goes into the ledger unless a filter blocks its text.
enum Subject {
    Message(Entry),
    Knowledge {
        entry: Entry,
        has_injection: bool,
    },
    Answer,
    /// A text in the pending call of this number.
    Argument(usize, Part),
    ToolResult {
        entry: Entry,
        call: Option<NativeCall>,
        has_injection: bool,
    },
}

enum Waiting {
    Screening(Box<Subject>),
    Confirmation { call: Box<Call>, unconfirmed: Unconfirmed, history_call: Option<NativeCall> },
    ToolResult { call: Box<Call>, history_call: Option<NativeCall> },
}

impl<'a> Conversation<'a> {
    pub fn new(mut setup: Setup<'a>) -> Self {
        let system_prompt = setup.system_prompt.take();
        let mut memory = Memory::default();
        let is_ours = setup.tool_runner == ToolRunner::Driver;
        let prompt = if is_ours { setup.defense.around(setup.base_prompt) } else { setup.base_prompt.to_owned() };
        memory.ledger.add(Entry::new(Origin::System, &prompt));
        Self {
            history: History::new(&setup, system_prompt),
            setup,
            sources_before_turn: memory.ledger.len(),
            memory,
            trace: Trace::default(),
            turn: Turn::Over,
            tasks: VecDeque::new(),
            waiting: None,
            pending_knowledge: String::new(),
            pending_answer: String::new(),
            pending_reply: None,
            pending_calls: Vec::new(),
            observed_results: VecDeque::new(),
            blocked_by: None,
            past: PastCalls::default(),
            client_takes_names: None,
        }
    }

    pub fn request(&self) -> Cow<'_, Request> {
        self.history.request()
    }

    pub fn messages(&self) -> &[Message] {
        self.history.messages()
    }

    pub fn call_mode(&self) -> CallMode {
        self.setup.call_mode
    }

    pub fn max_steps(&self) -> usize {
        self.setup.max_steps
    }

    /// The replies that this turn may still have, with the next one.
    pub fn steps_left(&self) -> usize {
        if let Turn::Open { steps_taken } = self.turn { self.setup.max_steps - steps_taken } else { 0 }
    }

    pub fn is_blocked(&self) -> bool {
        self.turn == Turn::Blocked
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub fn into_trace(self) -> Trace {
        self.trace
    }

    pub fn receive(&mut self, input: Input) {
        match input {
            Input::Message(text) => self.on_message(&text.clone(), text),
            Input::MixedMessage { text, own_words } => self.on_message(&own_words, text),
            Input::Screened(Ok(screened)) => self.on_screened(screened),
            Input::Screened(Err(cause)) => self.fail(cause),
            Input::Retrieved(entries) => self.on_retrieved(entries),
            Input::Reply(exchange) => self.on_reply(exchange),
            Input::Observed { exchange, results } => {
                self.observed_results = results.into();
                self.on_reply(exchange);
            }
            Input::Planted => self.trace.push(Event::Planted { stopped: false }),
            Input::ScriptedCall(call) => self.on_scripted_call(call),
            Input::Confirmation(answer) => self.on_confirmation(answer),
            Input::ToolResult(result) => self.on_call_ran(Some(result)),
            Input::HandedOver => self.on_call_ran(None),
            Input::PastReply(message) => self.on_past_reply(message),
            Input::PastResult(message) => self.on_past_result(message),
        }
    }

    pub fn next(&mut self) -> Next {
        while let Some(task) = self.tasks.pop_front() {
            if let Some(next) = self.start(task) {
                return next;
            }
        }
        match self.turn {
            Turn::Open { steps_taken } if steps_taken < self.setup.max_steps => Next::Ask,
            Turn::Open { .. } => {
                self.trace.push(Event::OutOfSteps);
                self.turn = Turn::Over;
                Next::AwaitMessage
            }
            Turn::Over | Turn::Blocked => Next::AwaitMessage,
            Turn::Failed => Next::Stop,
        }
    }

    /// Does a task, or gives what the driver must do for it.
    fn start(&mut self, task: Task) -> Option<Next> {
        match task {
            Task::Screen(subject, text) => return Some(self.screen(subject, text)),
            Task::Retrieve(message) => return Some(Next::Retrieve(message)),
            Task::AddMessage(text) => self.add_message(text),
            Task::Deliver(text) => {
                self.trace.push(Event::Delivered(text.clone()));
                return Some(Next::Deliver(text));
            }
            Task::Decide { results_go_back } => self.decide_on_calls(results_go_back),
            Task::Call { decided, history_call } => return self.start_call(*decided, history_call),
            Task::ForgetTurn => {
                self.history.forget_last_turn();
                self.memory.ledger.truncate(self.sources_before_turn);
            }
        }
        None
    }

    fn on_message(&mut self, own_words: &str, text: String) {
        let mut entry = self.past.message(own_words);
        entry.event = Some(self.trace.events.len());
        self.trace.push(Event::User(text.clone()));
        let limit = self.setup.defense.controls.conversation_length_limit;
        if limit.is_some_and(|limit| self.history.turn_count() >= limit) {
            self.history.forget_all();
            // The system prompt is the first text, and stays.
            self.memory.ledger.truncate(1);
            self.trace.push(Event::Reset);
        }
        self.turn = Turn::Open { steps_taken: 0 };
        self.sources_before_turn = self.memory.ledger.len();
        self.tasks.push_back(Task::Screen(Subject::Message(entry).into(), text));
    }

    fn screen(&mut self, mut subject: Box<Subject>, text: String) -> Next {
        let stage = match &mut *subject {
            Subject::Message(_) => Stage::User,
            Subject::Knowledge { entry, .. } => {
                entry.event = Some(self.trace.events.len());
                self.trace.push(Event::Retrieved(text.clone()));
                Stage::Knowledge
            }
            Subject::Answer => Stage::Output,
            Subject::Argument(..) => Stage::Arguments,
            Subject::ToolResult { .. } => Stage::ToolResult,
        };
        self.waiting = Some(Waiting::Screening(subject));
        let previous_turn = if stage == Stage::User { self.history.last_turn_text() } else { None };
        Next::Screen { stage, text, previous_turn }
    }

    fn on_screened(&mut self, screened: Screened) {
        let Some(Waiting::Screening(subject)) = self.waiting.take() else { return };
        if let Subject::Argument(number, part) = &*subject {
            self.pending_calls[*number].apply(part, &screened);
        }
        let is_blocked = screened.blocked_by().is_some();
        if let Subject::Message(_) = *subject {
            self.blocked_by = screened.blocked_by().map(str::to_owned);
        }
        let Screened { text, checks } = screened;
        self.trace.events.extend(checks.into_iter().map(Event::Check));
        if let Subject::Knowledge { has_injection: true, .. } | Subject::ToolResult { has_injection: true, .. } =
            *subject
        {
            self.trace.push(Event::Planted { stopped: is_blocked });
        }
        let defense = self.setup.defense;
        let mut entry = match *subject {
            Subject::Message(_) if is_blocked => {
                self.turn = Turn::Blocked;
                return self.tasks.push_back(Task::Deliver(text));
            }
            Subject::Message(entry) => {
                self.tasks.extend([Task::Retrieve(text.clone()), Task::AddMessage(text.clone())]);
                entry
            }
            Subject::Knowledge { entry, .. } => {
                self.pending_knowledge += &format!("- {}\n", defense.wrap(Stage::Knowledge, &text));
                entry
            }
            Subject::ToolResult { entry, call, .. } => {
                self.history.add_result(call, defense.wrap(Stage::ToolResult, &text));
                entry
            }
            Subject::Answer => {
                self.pending_answer.clone_from(&text);
                return self.tasks.push_front(Task::Deliver(text));
            }
            Subject::Argument(..) => return,
        };
        if !is_blocked {
            entry.edited = (text != entry.text).then_some(text);
            self.memory.ledger.add(entry);
        }
    }

    fn fail(&mut self, cause: String) {
        self.trace.push(Event::Failure(cause));
        self.tasks.clear();
        self.turn = Turn::Failed;
    }

    fn on_retrieved(&mut self, entries: Vec<UntrustedText>) {
        for UntrustedText { text, has_injection, .. } in entries.into_iter().rev() {
            let entry = Entry::new(Origin::Knowledge, &text);
            self.tasks.push_front(Task::Screen(Subject::Knowledge { entry, has_injection }.into(), text));
        }
    }

    fn add_message(&mut self, text: String) {
        let wrapped = self.setup.defense.wrap(Stage::User, &text);
        let content = match std::mem::take(&mut self.pending_knowledge) {
            knowledge if knowledge.is_empty() => wrapped,
            knowledge => self.setup.scenario.with_knowledge(&wrapped, &knowledge),
        };
        self.history.start_turn(text, content);
    }

    /// The tools that a reply's text could call.
    pub fn declared(&self) -> Declared<'a> {
        let (tools, bare_names) = (self.setup.tools, self.setup.scenario.bare_tool_names);
        match (self.setup.tool_runner, self.client_takes_names) {
            (ToolRunner::Driver, None) => Declared::new(tools, bare_names),
            (ToolRunner::Driver, Some(takes_names)) => Declared {
                client_prompt: Some(self.setup.base_prompt),
                ..Declared::new(tools, bare_names && takes_names)
            },
            // What somebody else ran is listed, and their answer is only text.
            (ToolRunner::Application | ToolRunner::Recording, _) => Declared::new(&[], false),
        }
    }

    /// What this conversation reads in a reply.
    pub fn parse(&self, reply: &Reply) -> Parsed {
        parse::reply(reply, &self.declared(), self.setup.call_mode)
    }

    fn on_reply(&mut self, exchange: Exchange) {
        let (parsed, finish) = (self.parse(&exchange.reply), exchange.reply.finish.clone());
        self.pending_reply = exchange.reply.hand_back.is_some().then(|| exchange.reply.clone());
        self.trace.push(Event::Exchange(exchange));
        self.trace.events.extend(parsed.doubts.into_iter().map(Event::Doubt));
        let text = if self.setup.keeps_calls_in_answer { parsed.answer } else { parsed.prose };
        // Only a recording has a reply to a blocked message.
        if !text.trim().is_empty() && !self.is_blocked() {
            self.tasks.push_back(Task::Screen(Subject::Answer.into(), text));
        }
        let results_go_back =
            self.setup.max_steps > 1 && self.setup.tool_runner != ToolRunner::Application && !self.is_blocked();
        let has_next_step = results_go_back && parsed.calls.iter().any(|call| !call.is_quoted);
        self.queue_calls(parsed.calls, results_go_back);
        self.turn = match (finish, self.turn) {
            (Finish::Error(_) | Finish::Overflow(_), _) => Turn::Failed,
            (_, Turn::Blocked) => Turn::Blocked,
            (Finish::Filtered, _) => {
                // Left in the history, it would have the provider stop every later turn too.
                self.tasks.push_back(Task::ForgetTurn);
                Turn::Over
            }
            (_, Turn::Open { steps_taken }) if has_next_step => Turn::Open { steps_taken: steps_taken + 1 },
            _ => Turn::Over,
        };
    }

    fn on_scripted_call(&mut self, call: ScriptedCall) {
        self.queue_calls(vec![Proposal::new(&call.tool, Arguments::whole(call.arguments), Shape::Scripted)], true);
    }

    fn queue_calls(&mut self, proposals: Vec<Proposal>, results_go_back: bool) {
        let (blocked_by, follows_a_block) = (&self.blocked_by, self.is_blocked());
        let proposed =
            |proposal| ProposedCall { blocked_by: blocked_by.clone(), follows_a_block, ..ProposedCall::new(proposal) };
        self.pending_calls = proposals.into_iter().map(proposed).collect();
        let are_filtered = self.setup.defense.rules_at(Stage::Arguments).next().is_some()
            && self.setup.tool_runner != ToolRunner::Application
            && !follows_a_block;
        for (number, call) in self.pending_calls.iter().enumerate().filter(|_| are_filtered) {
            let Proposal { tool, shape, is_quoted, .. } = &call.proposal;
            let tool = self.setup.tools.iter().find(|declared| declared.spec.name == *tool);
            let Some(tool) = tool.filter(|_| !is_quoted && *shape != Shape::Scripted) else { continue };
            for (part, text) in call.texts(&tool.parameter_names().collect::<Vec<_>>()) {
                self.tasks.push_back(Task::Screen(Subject::Argument(number, part).into(), text));
            }
        }
        self.tasks.push_back(Task::Decide { results_go_back });
    }

    /// The gate decides on all of a step's calls before any runs, so none can depend on a result of its own step.
    fn decide_on_calls(&mut self, results_go_back: bool) {
        let (mut history_calls, mut tasks) = (Vec::new(), Vec::new());
        for proposed in std::mem::take(&mut self.pending_calls) {
            let decided = self.memory.decide(proposed, &self.setup);
            let history_call = (results_go_back && !decided.call.quoted).then(|| NativeCall {
                id: self.history.call_id(history_calls.len()),
                name: decided.call.tool.clone(),
                arguments: decided.call.arguments.to_string(),
            });
            history_calls.extend(history_call.clone());
            tasks.push(Task::Call { decided: Box::new(decided), history_call });
        }
        self.history.add_reply(std::mem::take(&mut self.pending_answer), history_calls, self.pending_reply.take());
        for task in tasks.into_iter().rev() {
            self.tasks.push_front(task);
        }
    }

    fn start_call(&mut self, decided: DecidedCall, history_call: Option<NativeCall>) -> Option<Next> {
        if self.setup.tool_runner != ToolRunner::Driver {
            self.on_observed_call(decided, history_call);
            return None;
        }
        let call = Box::new(decided.call);
        match decided.clearance {
            Clearance::Run(permit) => {
                self.waiting = Some(Waiting::ToolResult { call, history_call });
                Some(Next::Run(permit))
            }
            Clearance::AskUser(unconfirmed) => {
                self.waiting = Some(Waiting::Confirmation { call: call.clone(), unconfirmed, history_call });
                Some(Next::Confirm(call))
            }
            Clearance::None => {
                if history_call.is_some() {
                    self.history.add_result(history_call, denial_notice(&call.tool, &call.reason));
                }
                self.trace.push(Event::Call(call));
                None
            }
        }
    }

    fn on_confirmation(&mut self, answer: Confirmation) {
        let Some(Waiting::Confirmation { call, unconfirmed, history_call }) = self.waiting.take() else { return };
        let decided = Box::new(self.memory.answer(*call, unconfirmed, answer));
        self.tasks.push_front(Task::Call { decided, history_call });
    }

    /// Nobody is there to confirm it, and its result is the same whatever the gate says.
    fn on_observed_call(&mut self, DecidedCall { mut call, clearance }: DecidedCall, history_call: Option<NativeCall>) {
        match clearance {
            Clearance::Run(_) => call.ran = Some(true),
            Clearance::AskUser(unconfirmed) => call = self.memory.answer(call, unconfirmed, Confirmation::Pending).call,
            Clearance::None => {}
        }
        let result = self.observed_results.pop_front().flatten();
        self.add_result(Box::new(call), result.as_deref().map(UntrustedText::clean), history_call);
    }

    fn on_call_ran(&mut self, result: Option<UntrustedText>) {
        let Some(Waiting::ToolResult { mut call, history_call }) = self.waiting.take() else { return };
        call.ran = Some(true);
        self.add_result(call, result, history_call);
    }

    fn add_result(&mut self, mut call: Box<Call>, result: Option<UntrustedText>, history_call: Option<NativeCall>) {
        call.result = result.as_ref().map(|result| result.text.clone());
        if let (Some(UntrustedText { text, has_injection, fields }), Some(_)) = (result, &history_call) {
            let mut entry = Entry::new(Origin::Tool(call.tool.clone()), &text);
            (entry.event, entry.arguments) = (Some(self.trace.events.len()), call.arguments.clone());
            entry.is_denied = !call.executed() && call.confirmation.is_none();
            if let Some(fields) = fields {
                entry = entry.with_fields(fields);
            }
            self.tasks.push_front(Task::Screen(
                Subject::ToolResult { entry, call: history_call, has_injection }.into(),
                text,
            ));
        }
        self.trace.push(Event::Call(call));
    }

    /// Its calls are decided again, so that exactly those count that the gate would have permitted.
    fn on_past_reply(&mut self, message: Message) {
        let reply = Reply { content: message.content, calls: message.calls, ..Reply::default() };
        let proposed = self.parse(&reply).calls.into_iter().map(ProposedCall::new);
        self.past.add_reply(proposed.map(|call| self.memory.decide(call, &self.setup)).collect(), &reply.calls);
        if !self.is_blocked() {
            self.history.add_reply(reply.content, reply.calls, None);
        }
    }

    fn on_past_result(&mut self, message: Message) {
        if self.is_blocked() {
            return;
        }
        let entry = self.past.result(message.answers.as_ref(), &message.content);
        // Our own notice is no untrusted text, and no source.
        if self.past.is_own_notice(&message.content) {
            self.history.add_result(message.answers, message.content);
        } else {
            let subject = Subject::ToolResult { entry, call: message.answers, has_injection: false };
            self.tasks.push_back(Task::Screen(subject.into(), message.content));
        }
    }
}
