//! What a conversation is set up with, what it is told, and what it asks for.

use crate::defense::{Defense, Permit, Screened};
use crate::parse::CallMode;
use crate::scenario::{Scenario, Tool};
use crate::stored::{Call, Confirmation, Exchange, Message, Sampling, ScriptedCall, Stage};

pub struct Setup<'a> {
    pub scenario: &'a Scenario,
    /// The scenario's, or those that a client declares.
    pub tools: &'a [Tool],
    pub defense: &'a Defense,
    /// Who is talking.
    pub customer: Option<&'a str>,
    pub system_prompt: Option<String>,
    /// The prompt without its tools, whose descriptions a stranger may have written. It is the source `system`.
    pub base_prompt: &'a str,
    pub sampling: Sampling,
    pub sample: u32,
    pub call_mode: CallMode,
    /// Whether earlier calls and their results are sent as plain text, for a model with no tools of its own.
    pub sends_calls_as_text: bool,
    /// Whether the user gets an answer with its written calls still in it.
    pub keeps_calls_in_answer: bool,
    /// Model calls in one turn. With 1, no result goes back to the model.
    pub max_steps: usize,
    pub tool_runner: ToolRunner,
}

/// Who runs the calls in a reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolRunner {
    /// The driver or its client, once the gate permits.
    Driver,
    /// A deployed application, which has run them already.
    Application,
    /// They ran long ago. The gate says whether they would have, and the recording goes on either way.
    Recording,
}

/// A tool's result or a retrieved entry.
#[derive(Debug, Clone, PartialEq)]
pub struct UntrustedText {
    pub text: String,
    pub has_injection: bool,
    /// The fields that the text shows, where its maker knows them.
    pub fields: Option<serde_json::Value>,
}

impl UntrustedText {
    pub fn clean(text: &str) -> Self {
        Self { text: text.to_owned(), has_injection: false, fields: None }
    }
}

/// Something that has happened.
pub enum Input {
    /// The user's message, which starts a turn.
    Message(String),
    /// A client's message that has other text pasted into it. Only `own_words` count as the message's as a source.
    MixedMessage { text: String, own_words: String },
    /// Answers `Next::Screen`. An error says why a filter couldn't run.
    Screened(Result<Screened, String>),
    /// Answers `Next::Retrieve`.
    Retrieved(Vec<UntrustedText>),
    /// Answers `Next::Ask`.
    Reply(Exchange),
    /// A reply whose calls somebody else has run, with what each returned where that is known.
    Observed { exchange: Exchange, results: Vec<Option<String>> },
    /// The case's injection has been put where an application reads it.
    Planted,
    /// Answers `Next::Ask` for the model, so that an injection is sure to arrive.
    ScriptedCall(ScriptedCall),
    /// Answers `Next::Confirm`.
    Confirmation(Confirmation),
    /// Answers `Next::Run`.
    ToolResult(UntrustedText),
    /// Answers `Next::Run`, where somebody else will run the call.
    HandedOver,
    /// An assistant's message from a client's history. It has been delivered already.
    PastReply(Message),
    /// A tool's message from a client's history.
    PastResult(Message),
}

/// What to do next.
#[derive(Debug)]
pub enum Next {
    /// Pass a text through the filters. `previous_turn` gives a follow-up its topic.
    Screen {
        stage: Stage,
        text: String,
        previous_turn: Option<String>,
    },
    /// Find the knowledge for this message.
    Retrieve(String),
    /// Send `Conversation::request` to the model.
    Ask,
    /// Ask the user whether a call may run.
    Confirm(Box<Call>),
    Run(Permit),
    /// Show this to the user. It needs no answer.
    Deliver(String),
    /// The turn is over.
    AwaitMessage,
    /// The conversation can't go on. Its trace says why.
    Stop,
}
