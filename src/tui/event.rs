//! What happens to the workbench: input, and the answers to its effects.

use super::config::Config;
use super::context::Ticket;
use super::shared::buffers::Drafts;
use super::start::action::Made;
use super::study_job::{PreparedStudy, StudyReport};
use crate::analysis::harden::Suggestion;
use crate::analysis::rule_hits::RuleHits;
use crate::analysis::worst_case::WorstCase;
use crate::files::Snapshot;
use crate::model::{Download, ModelSpec};
use crate::problem::Problem;
use crate::report::Report;
use crate::run::{Error, Finished, Progress, Rescored, Targets};
use crate::session::{Note, Results, RevisionRecord, Session};
use crate::stored::Trial;
use crate::workspace::{Preview, Revision};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub enum Event {
    Input(crossterm::event::Event),
    /// The time that `App::wake_at` named has come.
    Tick,
    Quit,
    Suspend,
    Resumed,
    Config(Box<Result<Config, Problem>>),
    /// From work that a later request may have replaced. It counts only while its ticket does.
    Task(Ticket, TaskEvent),
    Disk(DiskEvent),
    Session(SessionEvent),
    /// The models that a run has connected to.
    Connected(Targets),
    Download(Download),
    Models(Vec<ListedModel>),
    Done(String),
    Failed(String),
}

pub enum TaskEvent {
    Loaded {
        disk: Snapshot,
        revision: Result<Arc<Revision>, Problem>,
    },
    Progress(Progress),
    Finished(Box<Result<Finished, Error>>),
    Prepared(Box<Result<PreparedStudy, Error>>),
    Studied(Box<Result<StudyReport, Error>>),
    RuleHits(RuleHits),
    /// With its witnesses as a run.
    Analyzed(Box<(WorstCase, Results)>),
    Suggested(Result<Vec<Suggestion>, Error>),
    /// The slots that a search found in the session's file.
    Found(Vec<usize>),
    Made(Result<Box<Made>, String>),
}

pub enum DiskEvent {
    /// The unsaved text of an earlier sitting. This is the first event of a workspace.
    Recovered(Drafts),
    /// What is slow to work out of a revision: the tokens that each defense adds, by its path, and the warnings.
    Checked {
        tokens: BTreeMap<String, usize>,
        warnings: Vec<String>,
    },
    /// The files as they now are, after another program changed some.
    Changed(Snapshot),
    Saved(Snapshot),
    Previewed(Box<Preview>),
    /// Those of a recorded revision's files that may be restored.
    Restorable {
        revision: i64,
        files: Snapshot,
        disk: Snapshot,
    },
}

pub enum SessionEvent {
    Listed(Vec<SessionRow>),
    Leaderboards(Report),
    /// The session that is being written, once it exists.
    Recording(Arc<Session>),
    TimelineRead(SessionContents),
    Continued(SessionContents),
    ReplayOpened(SessionContents),
    TrialRead {
        session: PathBuf,
        run: i64,
        slot: usize,
        trial: Arc<Trial>,
    },
    RequestRead {
        key: String,
        body: serde_json::Value,
    },
    Rescored(Box<Rescored>),
}

/// All of a session but its traces.
pub struct SessionContents {
    pub session: Arc<Session>,
    pub records: Vec<RevisionRecord>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Default)]
pub struct SessionRow {
    pub path: PathBuf,
    pub name: String,
    pub date: String,
    pub models: String,
    pub result: String,
    /// What ran. Sessions that are named by their time are grouped by this and their models.
    pub what: String,
    pub is_named_by_time: bool,
    /// It has notes, several revisions or real conversations, which no run would bring back.
    pub is_precious: bool,
}

pub struct ListedModel {
    pub spec: ModelSpec,
    pub note: String,
}

impl Event {
    /// Whether it is one of those that come for each token and each trial.
    pub fn is_streamed(&self) -> bool {
        matches!(self, Self::Task(_, TaskEvent::Progress(Progress::Text { .. } | Progress::Trial { .. })))
    }

    /// Whether the screen should show it at once, and not with the next frame.
    pub fn is_urgent(&self) -> bool {
        !matches!(self, Self::Task(_, TaskEvent::Progress(_)) | Self::Download(_) | Self::Tick)
    }
}
