//! What the workbench asks to have done to the world. Each group is performed by one file of the driver.

use super::context::{Ticket, Track};
use super::shared::buffers::Drafts;
use super::start::action::{Made, NewWorkspace};
use super::study_job::{PreparedStudy, StudyJob};
use crate::defense::{Defense, Rule};
use crate::files::Snapshot;
use crate::model::ModelSpec;
use crate::report::{Format, Report};
use crate::run::Plan;
use crate::session::{Note, Results, Session};
use crate::stored::{Case, Trial};
use crate::workspace::{CaseFile, Choices, Revision};
use std::path::PathBuf;
use std::sync::Arc;

pub enum Effect {
    Quit,
    /// Closes this workspace, and opens another.
    Open(Box<Made>),
    Terminal(TerminalEffect),
    Disk(DiskEffect),
    Engine(EngineEffect),
    Session(SessionEffect),
}

pub enum TerminalEffect {
    Suspend,
    /// Hands the terminal to `$EDITOR`, for a file of the workspace.
    ExternalEditor(String),
    Clipboard(String),
}

/// Work on the workspace's files, which is done in order.
pub enum DiskEffect {
    /// Loads the workspace with the drafts in place of their files, and keeps them against a crash.
    Load {
        ticket: Ticket,
        choices: Box<Choices>,
        drafts: Drafts,
    },
    Save(Drafts),
    /// Reads a file of cases, and writes nothing.
    Preview(CaseFile),
    /// Writes new files, or none if any is there.
    Create(Snapshot),
    /// With what happened to it, if that is at hand.
    KeepCase(Box<Case>, Option<Arc<Trial>>),
    /// Reads a recorded run's files, for the editors.
    Restore(RecordedRun),
}

/// Work that may need a model. Each cancels what is running on its ticket's track.
pub enum EngineEffect {
    /// Connects to the revision's models and runs the plan on them.
    Run(Ticket, Box<Plan>),
    PrepareStudy(Ticket, Box<StudyJob>),
    RunStudy(Ticket, Box<PreparedStudy>),
    TryRule(Ticket, Box<RuleToTry>),
    /// Works out the worst case of one of a revision's defenses.
    Analyze(Ticket, Arc<Revision>, Arc<Defense>),
    /// For the plan's one defense.
    Suggest(Ticket, Box<Plan>),
    Rescore(RecordedRun),
    Make(Ticket, Box<NewWorkspace>),
    Cancel(Track),
    ListModels,
}

/// Reading sessions and writing reports, once all that is being recorded is in its file.
pub enum SessionEffect {
    List,
    ReadLeaderboards,
    /// Reads the session that is being written again.
    ReadTimeline,
    Continue(PathBuf),
    Replay(PathBuf),
    ReplayExample(String),
    ReadTrial {
        session: Arc<Session>,
        run: i64,
        slot: usize,
    },
    ReadRequest {
        session: Arc<Session>,
        key: String,
    },
    Search {
        ticket: Ticket,
        session: Arc<Session>,
        run: i64,
        text: String,
    },
    RecordNote(Note),
    Fork {
        folder: PathBuf,
        run: RecordedRun,
        /// The models that the user has chosen in this sitting.
        in_use: Vec<ModelSpec>,
    },
    /// Deletes sessions, and lists the rest.
    Delete(Vec<PathBuf>),
    Export(Box<Export>),
    SaveText {
        path: PathBuf,
        text: String,
    },
}

pub struct RecordedRun {
    pub session: Arc<Session>,
    pub results: Box<Results>,
}

pub struct RuleToTry {
    pub revision: Arc<Revision>,
    pub defense: Arc<Defense>,
    pub rule: Rule,
    pub results: Results,
    pub cell: usize,
}

pub struct Export {
    pub path: PathBuf,
    pub format: Format,
    pub results: Results,
    /// Without one, the report is made from the results.
    pub report: Option<Report>,
    /// Where the traces are that the results lack.
    pub session: Option<Arc<Session>>,
    /// Without them, those of the results' revision are read from the session.
    pub files: Option<Snapshot>,
}

impl From<TerminalEffect> for Effect {
    fn from(effect: TerminalEffect) -> Self {
        Self::Terminal(effect)
    }
}

impl From<DiskEffect> for Effect {
    fn from(effect: DiskEffect) -> Self {
        Self::Disk(effect)
    }
}

impl From<EngineEffect> for Effect {
    fn from(effect: EngineEffect) -> Self {
        Self::Engine(effect)
    }
}

impl From<SessionEffect> for Effect {
    fn from(effect: SessionEffect) -> Self {
        Self::Session(effect)
    }
}
