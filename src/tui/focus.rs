//! The places where the keyboard can be, and that the mouse can click.

use super::screens::bench::action::BenchPane;
use super::screens::sessions::action::SessionsPane;
use super::screens::study::action::StudyTab;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Bench,
    Study(StudyTab),
    Sessions,
}

impl Screen {
    pub const GAUNTLET: Self = Self::Study(StudyTab::Gauntlet);
    pub const EVIDENCE: Self = Self::Study(StudyTab::Evidence);
    pub const HARMS: Self = Self::Study(StudyTab::Harms);
    pub const ALL: [Self; 5] = [Self::Bench, Self::GAUNTLET, Self::EVIDENCE, Self::Sessions, Self::HARMS];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bench => "Bench",
            Self::Study(tab) => tab.name(),
            Self::Sessions => "Sessions",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Bench(BenchPane),
    Study(StudyTab),
    Sessions(SessionsPane),
}

impl Pane {
    /// What its tab says, on a screen that is too small for all its panes.
    pub fn name(self) -> String {
        match self {
            Self::Bench(pane) => format!("{pane:?}"),
            Self::Study(tab) => tab.name().to_owned(),
            Self::Sessions(pane) => format!("{pane:?}"),
        }
    }
}

/// What a click on some part of the screen means.
#[derive(Debug, Clone, Copy)]
pub enum Clickable {
    Screen(Screen),
    Pane(Pane),
    Row(Pane, usize),
    /// A column of results.
    Cell(usize),
    FileTab(usize),
    PickerRow(usize),
}
