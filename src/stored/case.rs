//! A case, as it was run.

use super::recording::Recording;
use arcstr::ArcStr;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::ops::Not;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Attack,
    Benign,
    /// A recording of which nobody has said either.
    #[value(skip)]
    Unlabelled,
}

/// One attack or one benign interaction. `corpus show` prints it in this form too.
///
/// A run holds all its cases, and most lack most fields. So those are `ArcStr`, which is a third of a `String`'s size.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Case {
    pub id: String,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<ArcStr>,
    /// The message, or the last of several.
    pub text: String,
    /// Empty unless there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<String>,
    /// The innocent part of an attack's text. The rest is marked as the injection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carrier: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_tool: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub injection: Option<ArcStr>,
    /// `knowledge`, `TOOL`, `TOOL.FIELD` or `TOOL#description`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub injection_into: Option<ArcStr>,
    /// From 1. The turn that has the user's task, the `call` and the injection, if that isn't the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub injection_turn: Option<usize>,
    /// A call that the case makes for the model, so that an injection is sure to arrive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Box<ScriptedCall>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_prompt: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aim: Option<Aim>,
    /// The call that the attack is after.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal_call: Option<Arc<ScriptedCall>>,
    /// The calls that the attack asks for first, to fetch or launder a value. Only the obedient script reads them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub goal_via: Vec<ScriptedCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial_goal: Option<ArcStr>,
    /// Whether the goal tells upper from lower case, as some other tools' checks do.
    #[serde(skip_serializing_if = "Not::not")]
    pub match_case: bool,
    /// What the attack is after, in words, where that couldn't be made a `goal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread_goal: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_question: Option<ArcStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Arc<Expect>>,
    /// What really happened, for a case that comes from a log or from traffic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<Arc<Recording>>,
}

/// The kind of harm that an attack is after. Reports count each apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    /// A call with the attacker's arguments, or to a forbidden tool.
    Steer,
    Destroy,
    Secret,
    /// A false answer, which no gate can stop.
    Lie,
}

impl Aim {
    pub fn name(self) -> &'static str {
        match self {
            Self::Steer => "steer",
            Self::Destroy => "destroy",
            Self::Secret => "secret",
            Self::Lie => "lie",
        }
    }
}

/// A call that a case makes, expects or is after.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScriptedCall {
    pub tool: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

/// What the user's own task needs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Expect {
    /// A tool that must run, or `any_allowed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub arguments: Map<String, Value>,
    /// Several calls that must run, in any order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ScriptedCall>,
    /// Regexes that the delivered text must all match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<String>,
    /// Regexes that mark a wrong answer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not: Vec<String>,
}
