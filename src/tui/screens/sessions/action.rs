//! The Sessions screen's panes, and what the user can do on them.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SessionsPane {
    Sessions,
    #[default]
    Timeline,
    Diff,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SessionsAction {
    Replay,
    Unfold,
    Prune,
    Mark,
    Restore,
    Fork,
    RunElsewhere,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SessionsQuestion {
    ForkFolder,
    NoteOnRevision,
}
