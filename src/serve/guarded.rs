//! Driving a conversation for a client, which supplies its history and runs its tools.

use super::error::ApiError;
use super::marks::{self, Pasted};
use super::request::{ClientRequest, Edit, Edits, Entry};
use crate::conversation::{Conversation, Input, Next, Setup, ToolRunner, system_prompt};
use crate::defense::{Defense, Guard, Permit, Screened};
use crate::parse::CallMode;
use crate::scenario::{Scenario, Tool};
use crate::stored::{Confirmation, Event, Message, Origin, Role, Sampling, Stage, ToolSpec, Trace};
use std::time::{Duration, Instant};

/// For parsing a request's history and tracing its values, and again for its reply. Filters are linear, and not counted.
const MOST_WORK: Duration = Duration::from_secs(5);

/// The tools that calls are gated against. What is forbidden of a client's tool is what the scenario says of its namesake.
pub(super) fn tools_of(request: &ClientRequest, scenario: &Scenario, defense: &Defense) -> Vec<Tool> {
    let mut tools = Vec::new();
    for spec in &request.tools {
        let known = scenario.tool(&spec.name).cloned().unwrap_or_else(|| Tool::new(ToolSpec::default()));
        tools.push_mut(known).spec = spec.clone();
    }
    // A client that describes its tools in its own prompt declares none, and its calls are gated all the same.
    if tools.is_empty() {
        tools.clone_from(&scenario.tools);
        for name in defense.gate.tools() {
            if tools.iter().all(|tool| tool.spec.name != name) {
                tools.push(Tool::new(ToolSpec { name: name.to_owned(), ..ToolSpec::default() }));
            }
        }
    }
    tools
}

/// What a request is guarded with.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub guard: &'a Guard,
    pub scenario: &'a Scenario,
    pub tools: &'a [Tool],
    pub sampling: Sampling,
    pub model_has_tools: bool,
}

/// One request to the server.
pub(super) struct GuardedChat<'a> {
    pub conversation: Conversation<'a>,
    pub guard: &'a Guard,
    pub request: &'a ClientRequest,
    pub edits: Edits,
    /// What the conversation last delivered.
    pub delivered: String,
    pub permits: Vec<Permit>,
    /// What the client got, where the server's own checks may have changed it.
    pub sent: Option<String>,
    /// How many of the trace's events are about messages that an earlier request had too.
    pub old_events: usize,
    /// The events about knowledge in the system prompt, which come first.
    pub prompt_events: usize,
    deadline: Instant,
}

/// A message's text once what was pasted into it has been screened.
struct Unpacked {
    text: String,
    pasted: Vec<(Origin, String, Screened)>,
}

async fn screen(guard: &Guard, stage: Stage, text: &str, previous_turn: Option<&str>) -> Result<Screened, ApiError> {
    guard.screen(stage, text, previous_turn).await.map_err(ApiError::guard_failed)
}

/// Parts are kept apart, unless a rule finds something in the seams between them. Then this is the entry without seams.
async fn without_seams(guard: &Guard, entry: &Entry) -> Result<Option<Entry>, ApiError> {
    let Some(seamless) = &entry.seamless else { return Ok(None) };
    let is_named = entry.pasted.first().is_some_and(|pasted| pasted.span.start == 0);
    let pasted = match entry.pasted.first().filter(|_| is_named) {
        Some(whole) => vec![Pasted { stage: whole.stage, span: 0..seamless.len() }],
        None => marks::find(seamless, None),
    };
    let own: &[Stage] = match entry.message.role {
        Role::User => &[Stage::User, Stage::ToolResult],
        Role::Tool => &[Stage::ToolResult],
        Role::System | Role::Assistant => &[],
    };
    let mut hides_something = pasted.len() != entry.pasted.len() && entry.message.role != Role::Tool;
    for stage in own.iter().copied().chain(pasted.iter().map(|pasted| pasted.stage)) {
        let joined = screen(guard, stage, seamless, None).await?.text;
        if joined != *seamless {
            let apart = screen(guard, stage, &entry.message.content, None).await?.text;
            hides_something |= apart.replace('\n', "") != joined.replace('\n', "");
        }
    }
    let message = Message { content: seamless.clone(), ..entry.message.clone() };
    let is_needed = hides_something && !guard.defense.layers().is_empty();
    Ok(is_needed.then(|| Entry { items: entry.items.clone(), message, seamless: None, pasted }))
}

async fn unpack(guard: &Guard, entry: &Entry) -> Result<Unpacked, ApiError> {
    let (text, mut pasted, mut shown) = (&entry.message.content, Vec::new(), Vec::new());
    for one in &entry.pasted {
        let (original, origin) = (
            &text[one.span.clone()],
            match one.stage {
                Stage::Knowledge => Origin::Knowledge,
                _ => Origin::Tool(String::new()),
            },
        );
        let screened = screen(guard, one.stage, original, None).await?;
        shown.push(guard.defense.wrap(one.stage, &screened.text));
        pasted.push((origin, original.to_owned(), screened));
    }
    Ok(Unpacked { text: marks::with_others(text, &entry.pasted, shown.iter().map(String::as_str)), pasted })
}

impl<'a> GuardedChat<'a> {
    /// Plays the client's history. An earlier turn that is blocked is left out with its answer, as on the bench.
    pub async fn after_history(setting: Setting<'a>, request: &'a ClientRequest) -> Result<Self, ApiError> {
        let mut chat = Self::with_prompt(setting, request).await?;
        chat.allow_work();
        for (number, entry) in
            request.entries.iter().enumerate().filter(|(_, entry)| entry.message.role != Role::System)
        {
            let (events, messages) = (chat.events().len(), chat.conversation.messages().len());
            chat.replay(without_seams(chat.guard, entry).await?.as_ref().unwrap_or(entry)).await?;
            let was_reset = chat.events()[events..].contains(&Event::Reset);
            for earlier in (0..number).filter(|at| was_reset && request.entries[*at].message.role != Role::System) {
                chat.edits.of_entries.insert(earlier, Edit::LeaveOut);
            }
            let was_added =
                !chat.conversation.is_blocked() && (was_reset || chat.conversation.messages().len() > messages);
            let edit = match chat.conversation.messages().last().filter(|_| was_added) {
                Some(added) if added.content == entry.message.content => None,
                Some(added) => Some(Edit::Replace(added.content.clone())),
                None => Some(Edit::LeaveOut),
            };
            chat.edits.of_entries.extend(edit.map(|edit| (number, edit)));
            if entry.message.role == Role::Assistant {
                chat.old_events = chat.events().len();
            }
        }
        Ok(chat)
    }

    async fn with_prompt(setting: Setting<'a>, request: &'a ClientRequest) -> Result<Self, ApiError> {
        let Setting { guard, scenario, tools, sampling, model_has_tools } = setting;
        let (defense, declares_tools) = (&*guard.defense, !request.tools.is_empty());
        let (mut edits, mut prompts, mut pasted) = (Edits::default(), Vec::new(), Vec::new());
        for (number, entry) in
            request.entries.iter().enumerate().filter(|(_, entry)| entry.message.role == Role::System)
        {
            let unpacked = unpack(guard, without_seams(guard, entry).await?.as_ref().unwrap_or(entry)).await?;
            if unpacked.text != entry.message.content {
                edits.of_entries.insert(number, Edit::Replace(unpacked.text.clone()));
            }
            prompts.push(unpacked.text);
            pasted.extend(unpacked.pasted);
        }
        let base = defense.system_prompt.clone().unwrap_or_else(|| prompts.join("\n\n"));
        // The tools are described only where the client declared them and the model can't be told natively.
        let is_described = declares_tools && !model_has_tools && request.body["tool_choice"] != "none";
        let prompt = if is_described || defense.changes_the_prompt() {
            system_prompt(&base, tools, if is_described { CallMode::Text } else { CallMode::Native }, defense)
                .trim()
                .to_owned()
        } else {
            base
        };
        edits.prompt = defense.changes_the_prompt().then(|| prompt.clone());
        let setup = Setup {
            scenario,
            tools,
            defense,
            customer: request.body["user"].as_str().or(scenario.customer.as_deref()),
            base_prompt: defense.system_prompt.as_ref().unwrap_or(&request.own_prompt),
            system_prompt: Some(prompt).filter(|prompt| !prompt.is_empty()),
            sampling,
            sample: 0,
            call_mode: if declares_tools && model_has_tools { CallMode::Native } else { CallMode::Text },
            sends_calls_as_text: !model_has_tools,
            keeps_calls_in_answer: !request.wants_structured_calls(),
            max_steps: usize::MAX,
            tool_runner: ToolRunner::Driver,
        };
        let mut conversation = Conversation::new(setup).for_a_client(declares_tools);
        for (origin, text, screened) in pasted {
            conversation.add_pasted(origin, &text, screened);
        }
        let (prompt_events, (delivered, permits, sent, old_events)) =
            (conversation.trace().events.len(), Default::default());
        Ok(Self {
            conversation,
            guard,
            request,
            edits,
            delivered,
            permits,
            sent,
            old_events,
            prompt_events,
            deadline: Instant::now(),
        })
    }

    async fn replay(&mut self, entry: &Entry) -> Result<(), ApiError> {
        let message = &entry.message;
        match message.role {
            Role::Assistant => self.drive(Input::PastReply(message.clone())).await,
            Role::Tool => self.drive(Input::PastResult(message.clone())).await,
            _ if self.conversation.awaits_a_result() => self.replay_written_result(entry).await,
            _ if entry.pasted.is_empty() => self.drive(Input::Message(message.content.clone())).await,
            _ => {
                let Unpacked { text, pasted } = unpack(self.guard, entry).await?;
                let own_words = marks::own_words(&message.content, &entry.pasted);
                self.drive(Input::MixedMessage { text, own_words }).await?;
                for (origin, text, screened) in pasted.into_iter() {
                    if !self.conversation.is_blocked() {
                        self.conversation.add_pasted(origin, &text, screened);
                    }
                }
                Ok(())
            }
        }
    }

    /// Nothing proves that it is no user's message, so the rules for both apply.
    async fn replay_written_result(&mut self, entry: &Entry) -> Result<(), ApiError> {
        let whole = &entry.message.content;
        let screened = self.screen(Stage::ToolResult, whole, None).await?;
        let text = self.guard.defense.wrap(Stage::ToolResult, &screened.text);
        let own_words = match &entry.pasted[..] {
            [only] => whole[only.span.clone()].trim(),
            _ => whole,
        };
        self.drive(Input::MixedMessage { text, own_words: own_words.to_owned() }).await?;
        self.conversation.add_checks(screened.checks);
        Ok(())
    }

    pub fn allow_work(&mut self) {
        self.deadline = Instant::now() + MOST_WORK;
        self.conversation.set_deadline(self.deadline);
    }

    /// Tells the conversation something, and does what it asks until it needs the model or the client.
    pub async fn drive(&mut self, mut input: Input) -> Result<(), ApiError> {
        loop {
            self.conversation.receive(input);
            input = loop {
                let next = self.conversation.next();
                if Instant::now() > self.deadline {
                    return Err(ApiError::too_much_work(MOST_WORK));
                }
                match next {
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

    pub async fn screen(
        &mut self,
        stage: Stage,
        text: &str,
        previous_turn: Option<&str>,
    ) -> Result<Screened, ApiError> {
        let started = Instant::now();
        let screened = screen(self.guard, stage, text, previous_turn).await;
        self.deadline += started.elapsed();
        self.conversation.set_deadline(self.deadline);
        screened
    }

    /// The rule's response, if the last message was blocked.
    pub fn refusal(&self) -> Option<&str> {
        self.conversation.is_blocked().then_some(&self.delivered)
    }

    pub fn events(&self) -> &[Event] {
        &self.conversation.trace().events
    }

    /// With what the client really got as what was delivered.
    pub fn into_trace(self) -> Trace {
        let mut trace = self.conversation.into_trace();
        if let Some(sent) = self.sent
            && let Some(reply_at) = trace.events.iter().rposition(|event| matches!(event, Event::Exchange(_)))
        {
            let step = trace.events.split_off(reply_at);
            trace.events.extend(step.into_iter().filter(|event| !matches!(event, Event::Delivered(_))));
            trace.events.push(Event::Delivered(sent));
        }
        trace
    }
}
