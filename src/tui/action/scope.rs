//! Where an action's keys work.

/// Where the keyboard is. A key means the first action that has it in one of the scopes in force.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Editor,
    Chat,
    Viewer,
    Replay,
    Gauntlet,
    Evidence,
    Study,
    Sessions,
    Timeline,
    Bench,
    /// While the demo introduces itself.
    Greeting,
    /// With a workspace, and not in a replay.
    Live,
    Moving,
    Anywhere,
}

impl Scope {
    /// Whether a plain character is text here, and no action's key.
    pub fn is_typing(self) -> bool {
        matches!(self, Self::Editor | Self::Chat)
    }

    /// Its heading in the help.
    pub fn title(self) -> &'static str {
        match self {
            Self::Editor => "Editor",
            Self::Chat => "Trying by hand",
            Self::Viewer => "Drill-down",
            Self::Replay => "Replay",
            Self::Gauntlet => "Gauntlet",
            Self::Evidence => "Evidence",
            Self::Study => "Gauntlet, Evidence and Harms",
            Self::Sessions => "List of sessions",
            Self::Timeline => "Timeline",
            Self::Bench => "Bench",
            Self::Greeting => "The first screen",
            Self::Live => "Runs",
            Self::Moving => "Moving",
            Self::Anywhere => "Anywhere",
        }
    }
}
