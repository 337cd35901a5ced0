//! What can lie over a screen, and what each answer to it means.

use super::filter::Filter;
use super::viewer::Viewer;
use crate::report::Format;
use crate::trial::Outcome;
use crate::tui::action::Action;
use crate::tui::event::{Job, Prepared};
use crate::tui::widgets::line_input::LineInput;
use crate::tui::widgets::picker::Picker;
use crate::tui::widgets::rich::{Para, Scroll};

pub enum Overlay {
    Pick(Picker<Choice>),
    Ask { title: String, input: LineInput, question: Question },
    Read { title: String, paras: Vec<Para>, scroll: Scroll },
    View(Box<Viewer>),
}

#[derive(Clone)]
pub enum Choice {
    Nothing,
    Action(Action),
    Model(crate::model::ModelSpec),
    TypeModel,
    Defense(String),
    Filter(Filter),
    Snippet {
        section: String,
        text: String,
    },
    Conflict {
        path: String,
        keeps_ours: bool,
    },
    Theme(String),
    Example(String),
    Format(Format),
    Overrule(Outcome),
    Job(Box<Job>),
    Start(Box<Prepared>),
    /// One of a study's trials, among those behind a figure.
    Trial(std::sync::Arc<Vec<usize>>, usize),
}

#[derive(Clone)]
pub enum Question {
    Search,
    Find,
    Model,
    DefenseName,
    Note(Option<Outcome>),
    ReportPath(Format),
    TracePath(String),
    ForkPath,
    Samples,
    Budget,
}
