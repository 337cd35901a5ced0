//! Pickers and questions. Each carries what its answer means, in the terms of the part that asked.

use super::action::Action;
use super::app::action::{AppChoice, AppQuestion};
use super::screens::bench::action::{BenchChoice, BenchQuestion};
use super::screens::sessions::action::SessionsQuestion;
use super::screens::study::action::{StudyChoice, StudyQuestion};
use super::screens::trial::action::{TrialChoice, TrialQuestion};
use super::shared::workspace::action::{WorkspaceChoice, WorkspaceQuestion};
use super::widgets::line_input::LineInput;
use crate::model::ModelSpec;
use std::path::PathBuf;

/// What picking an item means.
#[derive(Clone)]
pub enum Choice {
    /// A command of the palette.
    Action(Action),
    /// One of the models or of the defenses, of which several may be checked.
    Model(ModelSpec),
    Defense(String),
    /// Sessions to delete.
    Delete(Vec<PathBuf>),
    App(AppChoice),
    Workspace(WorkspaceChoice),
    Bench(BenchChoice),
    Study(StudyChoice),
    Trial(TrialChoice),
}

impl Choice {
    pub fn model(&self) -> Option<ModelSpec> {
        if let Self::Model(spec) = self { Some(spec.clone()) } else { None }
    }

    pub fn defense(&self) -> Option<String> {
        if let Self::Defense(path) = self { Some(path.clone()) } else { None }
    }
}

/// What a typed line is the answer to.
#[derive(Debug, Clone, PartialEq)]
pub enum Question {
    App(AppQuestion),
    Workspace(WorkspaceQuestion),
    Bench(BenchQuestion),
    Study(StudyQuestion),
    Sessions(SessionsQuestion),
    Trial(TrialQuestion),
}

/// A question that is waiting for its line.
pub struct Prompt {
    pub title: String,
    pub input: LineInput,
    pub question: Question,
}
