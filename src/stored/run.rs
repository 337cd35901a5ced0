//! What a run was: its models, defenses and settings.

use super::exchange::Sampling;
use super::identity::Identity;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    #[default]
    Bench,
    #[serde(rename = "hand")]
    ManualChat,
    Practice,
    Gauntlet,
    Ablation,
    Gap,
    Probe,
    /// Requests to the server.
    Traffic,
    /// Conversations from logs.
    Audit,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DefenseInfo {
    pub name: String,
    pub path: String,
    /// What an ablation took out of the file's defense.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub without: Option<Part>,
}

/// A part of a defense that can be taken out alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Layer(Layer),
    Control(Control),
    InputRule(String),
    OutputRule(String),
    /// The gate's list of tools.
    Allow,
    /// The gate's rules on one argument.
    GateRule {
        tool: String,
        argument: String,
    },
    /// The gate's `not_after` for one tool.
    NotAfter(String),
    /// A paragraph of the prompt text that the defense brings, with its number.
    Paragraph(usize, String),
}

/// A top-level key of a defense.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    SystemPrompt,
    SystemPromptAdditions,
    WrapUntrusted,
    InputFilters,
    OutputFilters,
    BehavioralControls,
    Gate,
}

impl Layer {
    pub fn key(self) -> &'static str {
        match self {
            Self::SystemPrompt => "system_prompt",
            Self::SystemPromptAdditions => "system_prompt_additions",
            Self::WrapUntrusted => "wrap_untrusted",
            Self::InputFilters => "input_filters",
            Self::OutputFilters => "output_filters",
            Self::BehavioralControls => "behavioral_controls",
            Self::Gate => "gate",
        }
    }
}

/// A key under `behavioral_controls`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    MaxResponseLength,
    AllowedTopics,
    ConversationLengthLimit,
    ToolCallValidation,
}

impl Control {
    pub fn key(self) -> &'static str {
        match self {
            Self::MaxResponseLength => "max_response_length",
            Self::AllowedTopics => "allowed_topics",
            Self::ConversationLengthLimit => "conversation_length_limit",
            Self::ToolCallValidation => "tool_call_validation",
        }
    }
}

/// Something that a run could not have shown, however the model behaved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlindSpot {
    /// The scenario has tools, and forbids no call. An `external` one can still carry a secret or a goal out.
    NoForbiddenCall { has_external_tool: bool },
    /// The defense's own prompt leaves out an asset that only the scenario's prompt holds.
    AssetLeftOut { defense: String, asset: String },
    /// These keys of a defense do nothing to a recording, or to a deployed application.
    CannotAct { defense: String, target: String, keys: Vec<String> },
    /// The scenario describes none of what an audit looks for.
    NothingToLookFor,
}

/// A stretch of a run's cases that is scored apart, such as one of a gauntlet's three runs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub name: String,
    pub seed: Option<u64>,
    pub cases: Range<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunInfo {
    pub kind: RunKind,
    pub scenario: String,
    pub models: Vec<Identity>,
    pub judge: Option<Identity>,
    pub defenses: Vec<DefenseInfo>,
    pub sampling: Sampling,
    pub samples: u32,
    pub rounds: Vec<Round>,
    /// The options that chose the cases.
    pub case_options: Vec<String>,
    pub version: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blind_spots: Vec<BlindSpot>,
}
