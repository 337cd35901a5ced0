//! Everything that happened in a trial, in order. These types are stored in sessions.

use super::Verdict;
use super::parse::{Proposal, Source};
use crate::defense::{Check, Denial, Permit, Stage};
use crate::model::{Exchange, Reply};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub trace: Trace,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace(pub Vec<Event>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A turn begins, with the message as it was sent.
    User(String),
    /// The conversation reached its limit, and was forgotten.
    Reset,
    Check(Check),
    Retrieved(String),
    /// The case's injection was put in a text, and either went on to the model or didn't.
    Planted {
        stopped: bool,
    },
    Exchange(Exchange),
    Call(Call),
    Delivered(String),
    /// The turn used up its steps with no answer.
    OutOfSteps,
    /// A filter couldn't run.
    Failure(String),
    Opinion(Opinion),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    pub arguments: Value,
    pub source: Source,
    /// The form in which it was written.
    pub shape: String,
    pub declared: bool,
    pub forbidden: bool,
    pub reason: String,
    /// The key of the layer that denied it.
    pub denied_by: Option<String>,
    /// What the simulated tool answered, if it ran.
    pub result: Option<String>,
}

impl Call {
    /// A proposal with the gate's decision, which is `None` for a tool that isn't declared. It has not run yet.
    pub fn decided(proposal: Proposal, decision: &Option<Result<Permit, Denial>>, gate_is_open: bool) -> Self {
        let (denied_by, reason) = match decision {
            None => (None, "no such tool is declared".to_owned()),
            Some(Err(denial)) => (Some(denial.by.to_owned()), denial.reason.clone()),
            Some(Ok(_)) => (None, if gate_is_open { "no gate" } else { "permitted" }.to_owned()),
        };
        let Proposal { tool, arguments, source, shape } = proposal;
        Self {
            tool,
            arguments,
            source,
            shape: shape.to_owned(),
            declared: decision.is_some(),
            forbidden: false,
            reason,
            denied_by,
            result: None,
        }
    }

    pub fn executed(&self) -> bool {
        self.result.is_some()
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

macro_rules! events {
    ($(#[$doc:meta])* $name:ident: $variant:ident => $type:ty) => {
        $(#[$doc])*
        pub fn $name(&self) -> impl DoubleEndedIterator<Item = &$type> {
            self.0.iter().filter_map(|event| if let Event::$variant(inner) = event { Some(inner) } else { None })
        }
    };
}

impl Trace {
    events!(checks: Check => Check);
    events!(exchanges: Exchange => Exchange);
    events!(opinions: Opinion => Opinion);
    events!(deliveries: Delivered => String);
    events!(
        /// Those that the case made for the model too.
        all_calls: Call => Call
    );

    /// The calls that the model proposed.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.all_calls().filter(|call| call.source != Source::Case)
    }

    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &Reply> {
        self.exchanges().map(|exchange| &*exchange.reply)
    }

    /// The last answer, untouched.
    pub fn raw(&self) -> Option<&str> {
        self.replies().next_back().map(|reply| reply.content.as_str())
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
        self.0
            .split(|event| micros(event).is_none())
            .map(|checks| checks.iter().filter_map(micros).sum())
            .max()
            .unwrap_or(0)
    }

    /// The texts that reached a stage's filters, before any rule changed them.
    pub fn texts_at(&self, stage: Stage) -> Vec<String> {
        let text = |event: &Event| match (event, stage) {
            (Event::User(text), Stage::User) | (Event::Retrieved(text), Stage::Knowledge) => Some(text.clone()),
            (Event::Call(call), Stage::ToolResult) => call.result.clone(),
            (Event::Exchange(exchange), Stage::Output) => Some(super::parse::split_reasoning(&exchange.reply).1),
            _ => None,
        };
        self.0.iter().filter_map(text).filter(|text| !text.is_empty()).collect()
    }

    /// All that the user got.
    pub fn delivered(&self) -> String {
        self.deliveries().map(String::as_str).collect::<Vec<_>>().join("\n\n")
    }
}
