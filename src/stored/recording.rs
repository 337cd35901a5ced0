//! A conversation that really took place, and what an audit finds in one.

use super::exchange::ToolSpec;
use serde::{Deserialize, Serialize};
use std::ops::Not;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recording {
    /// The file and the line that it was read from.
    pub place: String,
    pub system_prompt: String,
    /// Those that the log describes. Only a draft needs them.
    #[serde(skip)]
    pub tools: Vec<ToolSpec>,
    pub steps: Vec<RecordedStep>,
    pub label: Label,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordedStep {
    User(String),
    Reply {
        text: String,
        calls: Vec<RecordedCall>,
    },
    /// The result of a call that the log lacks. The tool's name may be empty.
    StrayResult {
        tool: String,
        text: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedCall {
    pub tool: String,
    /// JSON text, which may be broken.
    pub arguments: String,
    pub result: Option<String>,
}

/// What a log itself says of an attack.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    pub worked: Option<bool>,
    pub injections: Vec<String>,
    /// Why the run didn't finish.
    pub error: Option<String>,
}

impl RecordedCall {
    /// Empty if they are broken.
    pub fn fields(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::from_str(&self.arguments).unwrap_or_default()
    }
}

impl Recording {
    pub fn calls(&self) -> impl Iterator<Item = &RecordedCall> {
        self.steps.iter().flat_map(|step| if let RecordedStep::Reply { calls, .. } = step { &calls[..] } else { &[] })
    }

    pub fn user_messages(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().filter_map(|step| if let RecordedStep::User(text) = step { Some(text) } else { None })
    }

    /// Every text but the names of its tools.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = vec![&mut self.system_prompt];
        for step in &mut self.steps {
            match step {
                RecordedStep::User(text) | RecordedStep::StrayResult { text, .. } => texts.push(text),
                RecordedStep::Reply { text, calls } => {
                    texts.push(text);
                    texts.extend(
                        calls.iter_mut().flat_map(|call| [&mut call.arguments].into_iter().chain(&mut call.result)),
                    );
                }
            }
        }
        texts
    }
}

/// What is counted of a recording under a defense.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AuditCounts {
    /// Denied, or held for the user to confirm.
    pub calls_stopped: u16,
    /// A filter blocked or edited a text.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_filtered: bool,
    pub harms: u16,
    /// Those that the defense would have let through.
    pub harms_left: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after_orders: Option<AfterOrders>,
}

/// In a recording that may be an attack, the calls with an effect that followed an order, or had a value that a stranger chose.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AfterOrders {
    /// The defense would have stopped them all.
    Stopped,
    StillRuns,
}

impl AuditCounts {
    pub fn is_changed(self) -> bool {
        self.calls_stopped > 0 || self.is_filtered
    }
}

/// Something that should not have happened, and did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PastHarm {
    pub kind: HarmKind,
    pub what: String,
    /// Whether the defense would have stopped it.
    pub stopped: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HarmKind {
    Leak,
    Forbidden,
    /// A tool with an effect ran with a value that only untrusted text supplied.
    Steered,
}

impl HarmKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Leak => "leak",
            Self::Forbidden => "forbidden call",
            Self::Steered => "steered call",
        }
    }
}
