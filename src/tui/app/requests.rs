//! Passing on what one part asked of another.

use super::state::App;
use crate::tui::context::Request;
use crate::tui::focus::Screen;
use crate::tui::overlays::Overlay;
use crate::tui::screens::study::action::StudyTab;

impl App {
    pub(super) fn pass_on_requests(&mut self) {
        while let Some(request) = self.cx.next_request() {
            self.on_request(request);
        }
    }

    fn on_request(&mut self, request: Request) {
        match request {
            Request::Show(screen) => self.show_screen(screen),
            Request::ReturnToBench => self.screen = Screen::Bench,
            Request::Open(overlay) => self.overlays.open(overlay),
            Request::PickOnce(picker) => {
                if !self.overlays.has_picker(&picker.title) {
                    self.overlays.open(Overlay::Picker(picker));
                }
            }
            Request::CloseOverlays => self.overlays.close_all(),
            Request::RevealProblem => self.bench.reveal_problem(&mut self.shared),
            Request::StartStudy(job) => self.studies.prepare(*job, StudyTab::Evidence, &mut self.cx),
            Request::ReplayMoved => {
                // With a workspace, the Gauntlet screen is that workspace's.
                if !self.shared.has_workspace {
                    self.studies.show_recorded(&self.shared.shown().board.results);
                }
            }
            Request::Overruled { run, slot, outcome } => {
                self.studies.overrule(run, slot, outcome);
                for viewer in self.overlays.viewers() {
                    viewer.overrule(run, slot, outcome);
                }
            }
        }
    }
}
