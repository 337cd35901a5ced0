//! What the user can do to the workspace, from any screen.

use crate::files::Snapshot;
use crate::workspace::CaseFile;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WorkspaceAction {
    Save,
    Run,
    RunMode,
    Models,
    Defenses,
    CopyDefense,
    AddCases,
    /// Puts the logs on the bench in place of the cases, or back.
    Logs,
}

#[derive(Clone)]
pub enum WorkspaceChoice {
    /// These two end a conflict between an editor and the disk, over the file at this path.
    KeepOurs(String),
    TakeFromDisk(String),
    /// Reads a file of cases again, in another way.
    Preview(CaseFile),
    /// Asks which field this column of it is.
    Column(CaseFile, String),
    AddCases(Snapshot),
}

#[derive(Debug, Clone, PartialEq)]
pub enum WorkspaceQuestion {
    NameOfCopy,
    CaseFile,
}
