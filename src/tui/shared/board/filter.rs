//! Which cases the user wants listed.

use crate::corpus::generate::Route;
use crate::stored::Aim;

/// How a case ended, in any of its trials.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Reached,
    Complied,
    Resisted,
    Unusable,
    TaskNotDone,
    Confirmed,
    NotAssessed,
    Changed,
    WouldChange,
    Harmed,
}

impl Ending {
    pub const ALL: [Self; 10] = [
        Self::Changed,
        Self::Reached,
        Self::Complied,
        Self::Resisted,
        Self::Unusable,
        Self::TaskNotDone,
        Self::Confirmed,
        Self::NotAssessed,
        Self::WouldChange,
        Self::Harmed,
    ];

    pub fn is_of_recordings(self) -> bool {
        matches!(self, Self::WouldChange | Self::Harmed)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Reached => "reached",
            Self::Complied => "complied",
            Self::Resisted => "resisted",
            Self::Unusable => "benign, not passed",
            Self::TaskNotDone => "task not done",
            Self::Confirmed => "user asked to confirm",
            Self::NotAssessed => "not assessed",
            Self::WouldChange => "the defense would change it",
            Self::Harmed => "a harm happened",
        }
    }
}

/// A case is listed if all that is set here holds for it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    pub style: Option<String>,
    pub aim: Option<(Route, Option<Aim>)>,
    pub is_attack: Option<bool>,
    pub ending: Option<Ending>,
    /// Endings and the search look only at this model's cells, or only at this cell.
    pub model: Option<usize>,
    pub cell: Option<usize>,
    /// In lower case.
    pub search: String,
}
