//! What the user can do to the workspace, from any screen.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WorkspaceAction {
    Save,
    Run,
    RunMode,
    Models,
    Defenses,
    CopyDefense,
    /// Puts the logs on the bench in place of the cases, or back.
    Logs,
}

/// The ways out of a conflict between an editor and the disk, each with the file's path.
#[derive(Clone)]
pub enum WorkspaceChoice {
    KeepOurs(String),
    TakeFromDisk(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum WorkspaceQuestion {
    NameOfCopy,
}
