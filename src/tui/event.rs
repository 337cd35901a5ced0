//! What happens to the workbench, and what it asks to have done.

use super::config::Config;
pub use super::study_job::{JobFiles, PreparedStudy as Prepared, StudyJob as Job, StudyReport};
use crate::corpus::Case;
use crate::defense::{Defense, Rule};
use crate::files::Snapshot;
use crate::model::{Download, ModelSpec};
use crate::problem::Problem;
use crate::report::{Format, Report};
use crate::run::{Error, Finished, Plan, Progress, Targets};
use crate::session::{Note, Results, RevisionRecord, Session, Write};
use crate::trial::Trial;
use crate::workspace::{Choices, Revision};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

/// Tells the answer to the latest request from the answers to those that it replaced.
pub type Ticket = u64;

/// Each runs one thing at a time, and a new one cancels the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Track {
    Bench,
    Rescore,
    Hand,
    Study,
    RuleHits,
    Search,
}

/// An editor's text, with the file's text that it started from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub base: Arc<str>,
    pub text: Arc<str>,
}

pub type Drafts = BTreeMap<String, Draft>;

#[derive(Clone)]
pub struct SessionRow {
    pub path: PathBuf,
    pub name: String,
    pub date: String,
    pub models: String,
    pub result: String,
}

pub enum Event {
    Input(crossterm::event::Event),
    /// The time that `App::wake_at` named has come.
    Tick,
    Quit,
    Suspend,
    Resumed,
    Config(Box<Result<Config, Problem>>),
    Recovered(Drafts),
    /// With the files as they are on disk.
    Loaded(Ticket, Snapshot, Result<Arc<Revision>, Problem>),
    /// The tokens that each defense adds, by its path, and what the user should know of the revision.
    Counted(BTreeMap<String, usize>, Vec<String>),
    /// The files as they now are, after another program changed some.
    DiskChanged(Snapshot),
    Saved(Snapshot),
    /// A revision's number, the files on disk, and those of its files that may be restored.
    Restorable(i64, Snapshot, Snapshot),
    Targets(Targets),
    Download(Download),
    Progress(Track, Ticket, Progress),
    Finished(Track, Ticket, Box<Result<Finished, Error>>),
    Prepared(Ticket, Box<Result<Prepared, Error>>),
    Studied(Ticket, Box<Result<StudyReport, Error>>),
    Leaderboards(Report),
    RuleHits(Ticket, BTreeSet<usize>),
    Found(Ticket, Vec<usize>),
    Models(Vec<(ModelSpec, String)>),
    Sessions(Vec<SessionRow>),
    /// The session that is being written, once it exists.
    Recording(Arc<Session>),
    Timeline(Opening, Arc<Session>, Vec<RevisionRecord>, Vec<Note>),
    Trial(PathBuf, (i64, usize), Arc<Trial>),
    Request(String, serde_json::Value),
    Rescored(Box<Results>),
    Done(String),
    Failed(String),
}

/// Why a session's timeline was read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    Refresh,
    Continue,
    Replay,
}

pub enum Effect {
    Quit,
    Suspend,
    ExternalEditor(String),
    Clipboard(String),
    /// Loads the workspace with these texts in place of their files, and keeps them against a crash.
    Load(Ticket, Box<Choices>, Drafts),
    Save(Drafts),
    /// Writes new files, or none if any is there.
    Create(Snapshot),
    Restore(Arc<Session>, Box<Results>),
    KeepCase(Box<Case>),
    /// Connects to the revision's models and runs the plan on them.
    Run(Track, Ticket, Box<Plan>),
    Cancel(Track),
    Prepare(Ticket, Box<Job>),
    Study(Ticket, Box<Prepared>),
    TryRule(Ticket, Arc<Defense>, Box<Rule>, Box<Results>, usize),
    Search(Ticket, Arc<Session>, i64, String),
    ListModels,
    ListSessions,
    Leaderboards,
    ReadTimeline,
    Open(Opening, PathBuf),
    OpenExample(String),
    ReadTrial(Arc<Session>, i64, usize),
    ReadRequest(Arc<Session>, String),
    Record(Box<Write>),
    Rescore(Arc<Session>, Box<Results>),
    Fork(PathBuf, Arc<Session>, Box<Results>),
    /// Writes a report, of these results if none is given.
    Export(PathBuf, Format, Box<Results>, Option<Report>, Option<Arc<Session>>),
    WriteNew(PathBuf, String),
}
