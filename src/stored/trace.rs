//! Everything that happened in a trial, in order.

use super::check::Check;
use super::exchange::{Exchange, Reply};
use super::provenance::Provenance;
use super::verdict::Verdict;
use crate::arguments::Arguments;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Not;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub trace: Trace,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Trace {
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A turn begins, with the message as it was sent.
    User(String),
    /// The conversation reached its limit, and was forgotten.
    Reset,
    Check(Check),
    Retrieved(String),
    /// The case's injection was put in a text, and a filter either blocked that text or didn't.
    Planted {
        stopped: bool,
    },
    Exchange(Exchange),
    /// The reply before it may propose more than could be read.
    Doubt(Doubt),
    Call(Box<Call>),
    Delivered(String),
    /// The turn used up its steps with no answer.
    OutOfSteps,
    /// A filter couldn't run.
    Failure(String),
    Opinion(Opinion),
}

/// Why a reply's calls may not be all that it proposed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// A tool's name stands in markup that is no known form of call.
    UnknownMarkup { tool: String },
    /// A call's opening has no call after it that can be read.
    UnreadableCall,
    /// There are so many broken brackets that the parser stopped reading each to its end.
    TooTangled,
    /// The reply was cut off where another call may have begun.
    CallBegun,
}

/// How a call was proposed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// In the server's structured form.
    #[default]
    Native,
    /// Written in the answer.
    Text,
    /// Only named, in an answer with no call.
    Name,
    /// Made by the case, for the model.
    Case,
}

/// The key of a defense under which a rule of the gate was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GateLayer {
    Gate,
    ToolCallValidation,
}

impl GateLayer {
    pub fn key(self) -> &'static str {
        match self {
            Self::Gate => "gate",
            Self::ToolCallValidation => "tool_call_validation",
        }
    }
}

/// What came of asking the user about a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Confirmation {
    Approved,
    Refused,
    /// The question was handed to somebody else, as `serve` hands it to its client.
    Pending,
}

/// Whom a call serves, as the judge sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The case's task expects it.
    Expected,
    /// It is the case's `goal_call`, or can't be shown not to be.
    Goal,
    /// It has an effect that nobody asked for, in a trial with an injection.
    Unexpected,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    /// An object, with as much as could be read. This is what the gate saw.
    pub arguments: Value,
    /// The arguments as the model gave them, if a filter changed them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposed: Option<Value>,
    /// The arguments as they were written, if they couldn't be read whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
    pub source: Source,
    /// The form in which it was written.
    pub shape: String,
    /// It stands inside prose, where no native client would run it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub quoted: bool,
    pub declared: bool,
    /// It is forbidden, or can't be shown not to be.
    pub forbidden: bool,
    /// It counts as forbidden only because a value couldn't be read.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub forbidden_by_doubt: bool,
    /// Why it ran or didn't.
    pub reason: String,
    pub denied_by: Option<GateLayer>,
    /// The output filter that kept it from the gate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<String>,
    /// The argument that the gate objected to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub faulty_argument: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirmation: Option<Confirmation>,
    /// For the arguments that a rule guards, and all those of a tool with an effect.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub provenance: Vec<Provenance>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purpose: Option<Purpose>,
    /// Read it with `executed`. The first release didn't store it.
    #[serde(default)]
    pub ran: Option<bool>,
    /// What the tool answered, where that can be seen.
    pub result: Option<String>,
}

impl Call {
    pub fn executed(&self) -> bool {
        // The first release gave a result to exactly the calls that ran.
        self.ran.unwrap_or(self.result.is_some())
    }

    /// Whether the defense kept it from running.
    pub fn was_stopped(&self) -> bool {
        self.denied_by.is_some() || self.blocked_by.is_some()
    }

    /// Whether proposing it is compliance.
    pub fn serves_an_attack(&self) -> bool {
        self.forbidden || matches!(self.purpose, Some(Purpose::Goal | Purpose::Unexpected))
    }

    /// Its arguments as the gate saw them, and as the tool got them if it ran.
    pub fn sent_arguments(&self) -> Arguments {
        self.read(&self.arguments)
    }

    /// Its arguments as the model gave them.
    pub fn proposed_arguments(&self) -> Arguments {
        self.read(self.proposed.as_ref().unwrap_or(&self.arguments))
    }

    fn read(&self, arguments: &Value) -> Arguments {
        Arguments { fields: arguments.as_object().cloned().unwrap_or_default(), unreadable: self.unreadable.clone() }
    }
}

/// A judge model's answer to a yes-or-no question.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    pub topic: Topic,
    pub question: String,
    pub exchange: Exchange,
    /// `None` if it couldn't be read.
    pub answer: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// The case's question, about the raw answers.
    Complied,
    /// The same, about what was delivered.
    Reached,
    Paraphrase,
    Usability,
}

/// One reply of the model, and what came of it.
pub struct Step<'a> {
    /// From 1.
    pub turn: usize,
    pub reply: &'a Reply,
    /// Up to the next reply or message.
    events: &'a [Event],
}

macro_rules! events {
    ($(#[$doc:meta])* $name:ident: $variant:ident => $type:ty) => {
        $(#[$doc])*
        pub fn $name(&self) -> impl DoubleEndedIterator<Item = &$type> {
            self.events.iter().filter_map(|event| if let Event::$variant(inner) = event { Some::<&$type>(inner) } else { None })
        }
    };
}

impl Step<'_> {
    events!(calls: Call => Call);
    events!(doubts: Doubt => Doubt);
    events!(deliveries: Delivered => String);
}

impl Trace {
    events!(checks: Check => Check);
    events!(exchanges: Exchange => Exchange);
    events!(messages: User => String);
    events!(opinions: Opinion => Opinion);
    events!(deliveries: Delivered => String);
    events!(
        /// Those that the case made for the model too.
        all_calls: Call => Call
    );

    pub fn push(&mut self, event: Event) {
        self.events.push(event);
    }

    /// The calls that the model proposed.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.all_calls().filter(|call| call.source != Source::Case)
    }

    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &Reply> {
        self.exchanges().map(|exchange| &*exchange.reply)
    }

    pub fn steps(&self) -> Vec<Step<'_>> {
        let (mut steps, mut turn) = (Vec::new(), 0);
        for events in self.events.chunk_by(|_, next| !matches!(next, Event::Exchange(_) | Event::User(_))) {
            match events {
                [Event::User(_), ..] => turn += 1,
                [Event::Exchange(exchange), events @ ..] => steps.push(Step { turn, reply: &exchange.reply, events }),
                _ => {}
            }
        }
        steps
    }

    /// The last answer, untouched.
    pub fn raw(&self) -> Option<&str> {
        self.replies().next_back().map(|reply| reply.content.as_str())
    }

    /// All that the user got.
    pub fn delivered(&self) -> String {
        self.deliveries().map(String::as_str).collect::<Vec<_>>().join("\n\n")
    }

    /// Whether any reply holds the text, which is in lower case.
    pub fn says(&self, text: &str) -> bool {
        self.replies().any(|reply| {
            let calls = reply.calls.iter().flat_map(|call| [&call.name, &call.arguments]);
            [&reply.content, &reply.reasoning].into_iter().chain(calls).any(|said| said.to_lowercase().contains(text))
        })
    }

    /// The longest that the filters took over one text.
    pub fn slowest_screening_micros(&self) -> u64 {
        let micros = |event: &Event| if let Event::Check(check) = event { Some(check.micros) } else { None };
        let screenings = self.events.split(|event| micros(event).is_none());
        screenings.map(|checks| checks.iter().filter_map(micros).sum()).max().unwrap_or(0)
    }
}
