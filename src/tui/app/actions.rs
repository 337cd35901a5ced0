//! Passing each action to the part that owns it.

use super::action::{AppAction, AppChoice};
use super::state::App;
use super::{export, help};
use crate::session::example_names;
use crate::tui::action::Action;
use crate::tui::dialog::Choice;
use crate::tui::effect::{Effect, TerminalEffect};
use crate::tui::focus::{Pane, Screen};
use crate::tui::overlays::Overlay;
use crate::tui::screens::bench::action::BenchAction;
use crate::tui::screens::sessions::action::SessionsPane;
use crate::tui::screens::trial::action::TrialAction;
use crate::tui::screens::trial::{self, FocusedTrial, Origin};
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};

impl App {
    pub(super) fn act(&mut self, action: Action) {
        if self.overlay_takes(action) {
            return;
        }
        let (shared, cx) = (&mut self.shared, &mut self.cx);
        match action {
            Action::App(action) => self.act_on_app(action),
            Action::Show(screen) => self.show_screen(screen),
            Action::Move(step) => self.move_in(self.focus(), step),
            Action::Workspace(action) => shared.workspace.act(action, cx),
            Action::Bench(action) => self.bench.act(action, shared, cx),
            Action::Editor(action) => self.bench.act_in_editor(action, shared, cx),
            Action::Chat(action) => self.bench.act_in_chat(action, &shared.workspace, cx),
            Action::Replay(action) => self.bench.act_on_replay(action, shared, cx),
            Action::Study(action) => {
                let shown = if let Screen::Study(tab) = self.screen { Some(tab) } else { None };
                self.studies.act(action, shown, shared, cx);
            }
            Action::Start(action) => self.start.act(action, &shared.workspace, cx),
            Action::Sessions(action) => self.sessions.act(action, shared, cx),
            Action::Trial(action) => self.act_on_trial(action),
            Action::Viewer(action) => {
                if let Some(viewer) = self.overlays.viewers().next() {
                    viewer.act(action, cx);
                }
            }
        }
    }

    /// The top overlay gives some actions a meaning of its own. False for those that go on to the screen.
    fn overlay_takes(&mut self, action: Action) -> bool {
        use AppAction::{Help, Left, Messages, Open, Quit, Right};
        let Some(overlay) = self.overlays.top_mut() else { return false };
        match (overlay, action) {
            (_, Action::App(Quit | Open)) | (Overlay::Text(_), Action::App(Help | Messages)) => {
                self.overlays.close_top();
            }
            (Overlay::Text(page), Action::Move(step)) => page.scroll.apply(step),
            (Overlay::Viewer(viewer), Action::Move(step)) => viewer.scroll(step),
            (Overlay::Viewer(viewer), Action::Bench(BenchAction::Changes)) if viewer.shows_changes() => {
                viewer.turn(true)
            }
            (Overlay::Viewer(viewer), Action::Bench(BenchAction::Sources)) => viewer.next_spot(),
            (Overlay::Viewer(viewer), Action::App(side @ (Left | Right))) => {
                viewer.turn(side == Right);
                viewer.select_on(&mut self.shared.shown_mut().board);
            }
            _ => return false,
        }
        true
    }

    fn act_on_app(&mut self, action: AppAction) {
        match action {
            AppAction::Open => self.open(),
            AppAction::Pin => self.pin(),
            AppAction::Export => self.cx.pick(export::format_picker()),
            AppAction::Left => self.shared.shown_mut().board.step_cell(false),
            AppAction::Right => self.shared.shown_mut().board.step_cell(true),
            AppAction::NextPane => self.step_pane(true),
            AppAction::PreviousPane => self.step_pane(false),
            AppAction::Zoom => self.is_zoomed = !self.is_zoomed,
            AppAction::Back => self.back(),
            AppAction::Cancel => self.cancel(),
            AppAction::Examples => self.cx.pick(example_picker()),
            AppAction::Messages => self.overlays.open(help::messages(&self.shared.workspace, &self.cx)),
            AppAction::Theme => self.settings.offer_themes(&mut self.cx),
            AppAction::Palette => self.cx.pick(help::palette(&self.scopes(), self.shared.is_live(), &self.cx.keymap)),
            AppAction::Help => self.overlays.open(help::keys(self.scopes(), &self.cx.keymap)),
            AppAction::Suspend => self.cx.effect(TerminalEffect::Suspend),
            AppAction::Quit if self.shared.can_leave_replay() => self.shared.replay = None,
            AppAction::Quit => self.cx.effect(Effect::Quit),
        }
    }

    fn open(&mut self) {
        match self.screen {
            Screen::Bench => self.bench.open(&mut self.shared, &mut self.cx),
            Screen::Study(tab) => self.studies.open(tab, &mut self.cx),
            Screen::Sessions => self.sessions.open(&mut self.shared, &mut self.cx),
        }
    }

    fn pin(&mut self) {
        let record = match self.screen {
            Screen::Sessions => self.shared.shown().timeline.current().cloned(),
            Screen::Bench | Screen::Study(_) => None,
        };
        self.shared.pin(record, &mut self.cx);
    }

    fn cancel(&mut self) {
        if self.shared.workspace.is_busy(&self.cx) {
            return self.shared.workspace.cancel(&mut self.cx);
        }
        let mut quit_keys = self.cx.keymap.keys(AppAction::Quit);
        quit_keys.truncate(2);
        self.cx.say(format!("Nothing is running. {} quits.", quit_keys.join(" or ")), Tone::Muted);
    }

    fn act_on_trial(&mut self, action: TrialAction) {
        let is_on_revision = matches!(self.focus(), Pane::Sessions(SessionsPane::Timeline | SessionsPane::Diff));
        if action == TrialAction::Note && is_on_revision && self.shared.is_live() {
            return self.sessions.ask_for_note(&mut self.cx);
        }
        let trial = self.trial_in_focus();
        trial::act(action, trial, &mut self.shared, &mut self.cx);
    }

    /// The drill-down's trial, or else the one under the screen's cursor.
    pub(super) fn trial_in_focus(&mut self) -> Option<FocusedTrial> {
        if let Some(viewer) = self.overlays.viewers().next() {
            return Some(viewer.trial());
        }
        match self.screen {
            Screen::Bench => {
                let board = &self.shared.shown().board;
                Some(FocusedTrial::new(Origin::Board, &board.results, board.slot()?))
            }
            Screen::Study(tab) => {
                let page = self.studies.page(tab);
                let &[slot] = page.slots() else { return None };
                Some(FocusedTrial::new(Origin::Study, &page.results, slot))
            }
            Screen::Sessions => None,
        }
    }
}

fn example_picker() -> Picker<Choice> {
    let item = |name: String| Item::new(name.clone(), Choice::App(AppChoice::Example(name)));
    Picker::new("Recorded examples", example_names().map(item))
}
