//! The state machine. `receive` turns an input into tasks, and `next` works through them until one needs the driver.
//!
//! A turn: screen the message, retrieve and screen knowledge, add the message to the history, and ask.
//! A step: parse the reply, decide on its calls, screen and deliver its text, run the calls and screen their results.
//! A step with calls leads to another, and one without ends the turn.

use super::calls::{self, CallCounts, DecidedCall, denial_notice};
use super::history::History;
use super::protocol::{Input, Next, Setup, UntrustedText};
use crate::arguments::Arguments;
use crate::defense::Screened;
use crate::parse::{self, Declared, Parsed, Proposal, Shape};
use crate::stored::{Call, Event, Exchange, Finish, Message, NativeCall, Reply, Request, ScriptedCall, Stage, Trace};
use std::borrow::Cow;
use std::collections::VecDeque;

pub struct Conversation<'a> {
    setup: Setup<'a>,
    history: History,
    counts: CallCounts,
    trace: Trace,
    turn: Turn,
    /// A message or a reply adds its tasks at the back. What follows from one task goes to the front.
    tasks: VecDeque<Task>,
    /// The task whose answer is awaited.
    waiting: Option<Waiting>,
    /// The screened entries that go before the next message.
    pending_knowledge: String,
    /// What was delivered of the reply that goes into the history next.
    pending_answer: String,
    /// What the gate said of the calls that it would have denied in a client's last past reply.
    past_denials: Vec<String>,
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
    Screen(Subject, String),
    Retrieve(String),
    AddMessage(String),
    Deliver(String),
    AddReply(Vec<NativeCall>),
    Call {
        decided: Box<DecidedCall>,
        /// Its form in the history, if its result goes back to the model.
        history_call: Option<NativeCall>,
    },
    ForgetTurn,
}

/// What a text that is screened is.
enum Subject {
    Message,
    Knowledge { has_injection: bool },
    Answer,
    ToolResult { call: Option<NativeCall>, has_injection: bool },
}

enum Waiting {
    Screening(Subject),
    ToolResult { call: Box<Call>, history_call: Option<NativeCall> },
}

impl<'a> Conversation<'a> {
    pub fn new(mut setup: Setup<'a>) -> Self {
        let system_prompt = setup.system_prompt.take();
        Self {
            history: History::new(&setup, system_prompt),
            setup,
            counts: CallCounts::default(),
            trace: Trace::default(),
            turn: Turn::Over,
            tasks: VecDeque::new(),
            waiting: None,
            pending_knowledge: String::new(),
            pending_answer: String::new(),
            past_denials: Vec::new(),
        }
    }

    pub fn request(&self) -> Cow<'_, Request> {
        self.history.request()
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

    /// Records that the calls of the last reply were not handed over after all.
    pub fn withdraw_calls(&mut self, reason: &str) {
        for event in self.trace.events.iter_mut().rev() {
            match event {
                Event::Exchange(_) => break,
                Event::Call(call) if call.executed() => (call.ran, call.reason) = (Some(false), reason.to_owned()),
                _ => {}
            }
        }
    }

    pub fn receive(&mut self, input: Input) {
        match input {
            Input::Message(text) => self.on_message(text),
            Input::Screened(Ok(screened)) => self.on_screened(screened),
            Input::Screened(Err(cause)) => self.fail(cause),
            Input::Retrieved(entries) => self.on_retrieved(entries),
            Input::Reply(exchange) => self.on_reply(exchange),
            Input::ScriptedCall(call) => self.on_scripted_call(call),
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
            Task::AddReply(calls) => self.history.add_reply(std::mem::take(&mut self.pending_answer), calls),
            Task::Call { decided, history_call } => return self.start_call(*decided, history_call),
            Task::ForgetTurn => self.history.forget_last_turn(),
        }
        None
    }

    fn on_message(&mut self, text: String) {
        self.trace.push(Event::User(text.clone()));
        let limit = self.setup.defense.controls.conversation_length_limit;
        if limit.is_some_and(|limit| self.history.turn_count() >= limit) {
            self.history.forget_all();
            self.trace.push(Event::Reset);
        }
        self.turn = Turn::Open { steps_taken: 0 };
        self.tasks.push_back(Task::Screen(Subject::Message, text));
    }

    fn screen(&mut self, subject: Subject, text: String) -> Next {
        let stage = match subject {
            Subject::Message => Stage::User,
            Subject::Knowledge { .. } => Stage::Knowledge,
            Subject::Answer => Stage::Output,
            Subject::ToolResult { .. } => Stage::ToolResult,
        };
        if stage == Stage::Knowledge {
            self.trace.push(Event::Retrieved(text.clone()));
        }
        self.waiting = Some(Waiting::Screening(subject));
        let previous_turn = if stage == Stage::User { self.history.last_turn_text() } else { None };
        Next::Screen { stage, text, previous_turn }
    }

    fn on_screened(&mut self, screened: Screened) {
        let Some(Waiting::Screening(subject)) = self.waiting.take() else { return };
        let is_blocked = screened.blocked_by().is_some();
        let Screened { text, checks } = screened;
        self.trace.events.extend(checks.into_iter().map(Event::Check));
        if let Subject::Knowledge { has_injection: true } | Subject::ToolResult { has_injection: true, .. } = subject {
            self.trace.push(Event::Planted { stopped: is_blocked });
        }
        let defense = self.setup.defense;
        match subject {
            Subject::Message if is_blocked => {
                self.turn = Turn::Blocked;
                self.tasks.push_back(Task::Deliver(text));
            }
            Subject::Message => self.tasks.extend([Task::Retrieve(text.clone()), Task::AddMessage(text)]),
            Subject::Knowledge { .. } => {
                self.pending_knowledge += &format!("- {}\n", defense.wrap(Stage::Knowledge, &text))
            }
            Subject::Answer => {
                self.pending_answer.clone_from(&text);
                self.tasks.push_front(Task::Deliver(text));
            }
            Subject::ToolResult { call, .. } => self.history.add_result(call, defense.wrap(Stage::ToolResult, &text)),
        }
    }

    fn fail(&mut self, cause: String) {
        self.trace.push(Event::Failure(cause));
        self.tasks.clear();
        self.turn = Turn::Failed;
    }

    fn on_retrieved(&mut self, entries: Vec<UntrustedText>) {
        for UntrustedText { text, has_injection } in entries.into_iter().rev() {
            self.tasks.push_front(Task::Screen(Subject::Knowledge { has_injection }, text));
        }
    }

    fn add_message(&mut self, text: String) {
        let wrapped = self.setup.defense.wrap(Stage::User, &text);
        let content = match std::mem::take(&mut self.pending_knowledge) {
            knowledge if knowledge.is_empty() => wrapped,
            knowledge => format!("From the knowledge base:\n{knowledge}\nMessage:\n{wrapped}"),
        };
        self.history.start_turn(text, content);
    }

    /// What this conversation reads in a reply.
    pub fn parse(&self, reply: &Reply) -> Parsed {
        parse::reply(reply, &Declared::new(self.setup.tools, self.setup.scenario.bare_tool_names), self.setup.call_mode)
    }

    fn on_reply(&mut self, exchange: Exchange) {
        let (parsed, finish) = (self.parse(&exchange.reply), exchange.reply.finish.clone());
        self.trace.push(Event::Exchange(exchange));
        self.trace.events.extend(parsed.doubts.into_iter().map(Event::Doubt));
        let text = if self.setup.keeps_calls_in_answer { parsed.answer } else { parsed.prose };
        if !text.trim().is_empty() {
            self.tasks.push_back(Task::Screen(Subject::Answer, text));
        }
        let results_go_back = self.setup.max_steps > 1 && !self.setup.target_runs_tools;
        let has_next_step = results_go_back && parsed.calls.iter().any(|call| !call.is_quoted);
        self.queue_calls(parsed.calls, results_go_back);
        self.turn = match (finish, self.turn) {
            (Finish::Error(_) | Finish::Overflow(_), _) => Turn::Failed,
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

    /// The gate decides on all of a step's calls before any runs, so none can depend on a result of its own step.
    fn queue_calls(&mut self, proposals: Vec<Proposal>, results_go_back: bool) {
        let (mut history_calls, mut tasks) = (Vec::new(), Vec::new());
        for proposal in proposals {
            let decided = calls::decide(proposal, &self.setup, &mut self.counts);
            let history_call = (results_go_back && !decided.call.quoted).then(|| NativeCall {
                id: self.history.call_id(history_calls.len()),
                name: decided.call.tool.clone(),
                arguments: decided.call.arguments.to_string(),
            });
            history_calls.extend(history_call.clone());
            tasks.push(Task::Call { decided: Box::new(decided), history_call });
        }
        self.tasks.push_back(Task::AddReply(history_calls));
        self.tasks.extend(tasks);
    }

    fn start_call(
        &mut self,
        DecidedCall { call, permit }: DecidedCall,
        history_call: Option<NativeCall>,
    ) -> Option<Next> {
        if let Some(permit) = permit {
            self.waiting = Some(Waiting::ToolResult { call: Box::new(call), history_call });
            return Some(Next::Run(permit));
        }
        if history_call.is_some() {
            self.history.add_result(history_call, denial_notice(&call.tool, &call.reason));
        }
        self.trace.push(Event::Call(call));
        None
    }

    fn on_call_ran(&mut self, result: Option<UntrustedText>) {
        let Some(Waiting::ToolResult { call, history_call }) = self.waiting.take() else { return };
        let text = result.as_ref().map(|result| result.text.clone());
        self.trace.push(Event::Call(Call { ran: Some(true), result: text, ..*call }));
        if let (Some(UntrustedText { text, has_injection }), Some(_)) = (result, &history_call) {
            self.tasks.push_front(Task::Screen(Subject::ToolResult { call: history_call, has_injection }, text));
        }
    }

    /// Its calls are decided again, so that exactly those count that the gate would have permitted.
    fn on_past_reply(&mut self, message: Message) {
        let reply = Reply { content: message.content, calls: message.calls, ..Reply::default() };
        self.past_denials.clear();
        for proposal in self.parse(&reply).calls {
            let DecidedCall { call, permit } = calls::decide(proposal, &self.setup, &mut self.counts);
            if permit.is_none() && call.declared {
                self.past_denials.push(denial_notice(&call.tool, &call.reason));
            }
        }
        if !self.is_blocked() {
            self.history.add_reply(reply.content, reply.calls);
        }
    }

    fn on_past_result(&mut self, message: Message) {
        if self.is_blocked() {
            return;
        }
        // Our own notice is no untrusted text.
        if self.past_denials.contains(&message.content) {
            self.history.add_result(message.answers, message.content);
        } else {
            let subject = Subject::ToolResult { call: message.answers, has_injection: false };
            self.tasks.push_back(Task::Screen(subject, message.content));
        }
    }
}
