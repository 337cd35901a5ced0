//! The parts of the workbench, and where the keyboard is among them.

use super::settings::Settings;
use crate::files::Snapshot;
use crate::session::Results;
use crate::tui::action::Scope;
use crate::tui::config::Config;
use crate::tui::context::Context;
use crate::tui::focus::{Clickable, Pane, Screen};
use crate::tui::overlays::{Overlay, Overlays};
use crate::tui::screens::bench::Bench;
use crate::tui::screens::bench::action::BenchPane;
use crate::tui::screens::sessions::Sessions;
use crate::tui::screens::study::Studies;
use crate::tui::screens::trial::RequestBodies;
use crate::tui::shared::Shared;
use crate::tui::shared::workspace::Workspace;
use crate::tui::start::Start;
use crate::tui::start::action::Greeting;
use crate::workspace::Choices;
use ratatui::layout::Rect;
use std::time::Instant;

pub struct App {
    pub(super) cx: Context,
    pub(super) settings: Settings,
    pub(super) shared: Shared,

    pub(super) bench: Bench,
    pub(super) studies: Studies,
    pub(super) sessions: Sessions,
    pub(super) start: Start,
    pub(super) overlays: Overlays,
    pub(super) request_bodies: RequestBodies,

    pub(super) screen: Screen,
    pub(super) is_zoomed: bool,
    /// From the last drawing.
    pub(super) clickables: Vec<(Rect, Clickable)>,
}

impl App {
    /// With no choices there is no workspace, as in a replay from the command line.
    pub fn new(choices: Option<Choices>, now: Instant) -> Self {
        let config = Config::default();
        let has_workspace = choices.is_some();
        Self {
            cx: Context::new(config.keymap.clone(), now),
            settings: Settings::new(config),
            shared: Shared { has_workspace, workspace: Workspace::new(choices.unwrap_or_default()), replay: None },
            bench: Bench::default(),
            studies: Studies::default(),
            sessions: Sessions::default(),
            start: Start::default(),
            overlays: Overlays::default(),
            request_bodies: RequestBodies::new(),
            screen: Screen::Bench,
            is_zoomed: false,
            clickables: Vec::new(),
        }
    }

    /// What it says first: the demo's introduction, or what was guessed in a draft.
    pub fn greet(&mut self, greeting: Greeting, guesses: &[String]) {
        self.start.greeting = greeting;
        if !guesses.is_empty() {
            self.overlays.open(super::help::guesses(guesses, &self.cx));
        }
    }

    pub(super) fn focus(&self) -> Pane {
        match self.screen {
            Screen::Bench => Pane::Bench(self.bench.pane),
            Screen::Study(tab) => Pane::Study(tab),
            Screen::Sessions => Pane::Sessions(self.sessions.pane),
        }
    }

    /// The screen's panes, in the order of the tab key.
    pub(super) fn panes(&self) -> Vec<Pane> {
        match self.screen {
            Screen::Bench => BenchPane::ALL.iter().copied().map(Pane::Bench).collect(),
            Screen::Study(tab) => vec![Pane::Study(tab)],
            Screen::Sessions => Sessions::panes(&self.shared).iter().copied().map(Pane::Sessions).collect(),
        }
    }

    /// The scopes in force, the most particular first. There is always one.
    pub(super) fn scopes(&self) -> Vec<Scope> {
        match self.overlays.top() {
            Some(Overlay::Viewer(_)) => vec![Scope::Viewer, Scope::Moving, Scope::Anywhere],
            Some(Overlay::Picker(_) | Overlay::Prompt(_) | Overlay::Form(_) | Overlay::Text(_)) => {
                vec![Scope::Moving, Scope::Anywhere]
            }
            None => self.scopes_of_screen(),
        }
    }

    fn scopes_of_screen(&self) -> Vec<Scope> {
        let mut scopes = Vec::from(match self.screen {
            Screen::Bench => self.bench.scopes(&self.shared),
            Screen::Study(tab) => tab.scopes(),
            Screen::Sessions => self.sessions.scopes(),
        });
        if !scopes[0].is_typing() {
            if self.shared.is_live() {
                scopes.push(Scope::Live);
                if self.start.greeting != Greeting::None && self.screen == Screen::Bench {
                    scopes.push(Scope::Greeting);
                }
            }
            scopes.push(Scope::Moving);
        }
        scopes.push(Scope::Anywhere);
        scopes
    }

    pub fn unsaved_paths(&self) -> Vec<String> {
        self.shared.workspace.session.files.drafts().into_keys().collect()
    }

    /// The workspace's files as they last loaded.
    pub fn last_files(&self) -> Option<Snapshot> {
        Some(self.shared.workspace.revision.as_ref()?.files.clone())
    }

    /// The last results of the bench, for a threshold.
    pub fn last_results(&self) -> Option<Results> {
        let board = &self.shared.workspace.session.board;
        if board.is_empty() { None } else { Some(board.fresh_results()) }
    }

    pub fn are_results_doubtful(&self) -> bool {
        let workspace = &self.shared.workspace;
        workspace.problem.is_some() || workspace.revision.as_ref().is_some_and(|revision| revision.lacks_recordings)
    }
}
