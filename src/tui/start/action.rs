//! The ways to start a workspace, and what the user says about each.

use crate::model::ModelSpec;
use crate::workspace::Template;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Example(Template),
    Logs,
    Application,
    Mcp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartAction {
    /// Lists the ways in.
    Offer,
    Ask(Way),
    Dismiss,
}

/// How much the demo says of itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Greeting {
    #[default]
    None,
    /// For someone who has been here before.
    OneLine,
    Whole,
}

pub struct NewWorkspace {
    pub folder: PathBuf,
    pub source: Source,
    pub model: Option<ModelSpec>,
}

pub enum Source {
    Example(Template),
    Logs(PathBuf),
    Mcp(String),
    Application { url: String, body: serde_json::Value, answer: String, canary: String },
}

/// A workspace that is ready to be opened in place of this one.
pub struct Made {
    pub root: PathBuf,
    pub model: Option<ModelSpec>,
    /// For the user to confirm.
    pub guesses: Vec<String>,
}
