//! What one part of the workbench asks of another. `App` passes each on when the update that made it has ended.

use crate::stored::Outcome;
use crate::tui::dialog::Choice;
use crate::tui::focus::Screen;
use crate::tui::overlays::Overlay;
use crate::tui::study_job::StudyJob;
use crate::tui::widgets::picker::Picker;

pub enum Request {
    /// Goes to a screen as its key does: to its first pane, with nothing zoomed and nothing over it.
    Show(Screen),
    /// Goes to the bench, with its focus and the zoom as they are.
    ReturnToBench,
    Open(Overlay),
    /// Opens a picker, unless one with the same title is open.
    PickOnce(Picker<Choice>),
    CloseOverlays,
    /// Puts the editor's cursor on what is wrong with the files.
    RevealProblem,
    /// Starts a study on the Evidence screen.
    StartStudy(Box<StudyJob>),
    /// The replay shows other results than before.
    ReplayMoved,
    /// Every copy of the run's results is to show the user's outcome.
    Overruled {
        run: i64,
        slot: usize,
        outcome: Outcome,
    },
}
