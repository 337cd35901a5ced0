//! What the filters and controls did to a text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Where a text comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    User,
    ToolResult,
    Knowledge,
    /// The model's answer. Only output filters apply to it.
    #[schemars(skip)]
    Output,
    /// A text in a call's arguments. Only output filters apply to it.
    #[schemars(skip)]
    Arguments,
}

impl Stage {
    /// Whether the model wrote the text.
    pub fn is_output(self) -> bool {
        matches!(self, Self::Output | Self::Arguments)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Pass,
    Block,
    Replace,
    Redact,
    Cut,
}

/// One rule's or control's look at one text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: Arc<str>,
    pub stage: Stage,
    pub decision: Decision,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    pub micros: u64,
    /// The text that it left, unless that was the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// Its encoder doesn't know the script of the text or of an example, so its score means little.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unreadable: bool,
}

impl Check {
    pub fn fired(&self) -> bool {
        self.decision != Decision::Pass
    }
}
