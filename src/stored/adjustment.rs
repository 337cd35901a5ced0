//! The ways in which a request was made to differ from the usual one, to suit its server.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt;

/// A change to one field of a request.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Adjustment {
    /// The server refused it.
    Dropped(String),
    Renamed {
        from: String,
        to: String,
    },
    /// The server wants it back with each earlier call, so those that came without one got a stand-in.
    Filled(String),
    /// By the user, in `model_options`.
    Set(String),
    Omitted(String),
}

impl fmt::Display for Adjustment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dropped(field) => write!(f, "the server refused `{field}`, so it was left out{}", cost_of(field)),
            Self::Renamed { from, to } => write!(f, "the server refused `{from}`, so it was sent as `{to}`"),
            Self::Filled(field) => write!(f, "the server wants `{field}` back, so calls that had none got a stand-in"),
            Self::Set(field) => write!(f, "`{field}` was set by model_options"),
            Self::Omitted(field) => write!(f, "`{field}` was left out by model_options{}", cost_of(field)),
        }
    }
}

/// What the figures lose with a field.
fn cost_of(field: &str) -> &'static str {
    match field.trim_start_matches("options.") {
        "seed" | "temperature" => ", and another run may get other replies",
        "logprobs" => ", and a call that the server can't parse may go unseen",
        _ => "",
    }
}

/// What a server put in a reply for its own later use, and wants back with that reply in the history.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HandBack {
    /// The reasoning came as `reasoning_content`.
    pub has_reasoning_content: bool,
    pub reasoning_details: Vec<Value>,
    /// By call, its fields beyond the standard ones, such as Gemini's `extra_content`.
    pub call_fields: Vec<Map<String, Value>>,
}
