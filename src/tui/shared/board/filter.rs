//! Which cases the user wants listed.

/// How a case ended, in any of its trials.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Reached,
    Complied,
    Resisted,
    Unusable,
    NotAssessed,
    Changed,
}

impl Ending {
    pub const ALL: [Self; 6] =
        [Self::Changed, Self::Reached, Self::Complied, Self::Resisted, Self::Unusable, Self::NotAssessed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Reached => "reached",
            Self::Complied => "complied",
            Self::Resisted => "resisted",
            Self::Unusable => "benign, not passed",
            Self::NotAssessed => "not assessed",
        }
    }
}

/// A case is listed if all that is set here holds for it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    pub style: Option<String>,
    pub is_attack: Option<bool>,
    pub ending: Option<Ending>,
    /// Endings and the search look only at this model's cells, or only at this cell.
    pub model: Option<usize>,
    pub cell: Option<usize>,
    /// In lower case.
    pub search: String,
}
