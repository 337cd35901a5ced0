//! The bottom line: the keys that work here, as many as fit.

use crate::tui::action::{ACTIONS, Action, Scope};
use crate::tui::app::action::AppAction;
use crate::tui::app::state::App;
use crate::tui::focus::Screen;
use crate::tui::overlays::Overlay;
use crate::tui::screens::bench::action::EditorAction;
use crate::tui::screens::trial::action::TrialAction;
use crate::tui::shared::workspace::action::WorkspaceAction;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::list::Move;
use crate::tui::widgets::rich::{Para, fit};
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

const BACK: Action = Action::App(AppAction::Back);
const OPEN: Action = Action::App(AppAction::Open);
const LOGS: Action = Action::Workspace(WorkspaceAction::Logs);
/// These keep their place at the end, however narrow the screen.
const ALWAYS: [(Action, &str); 2] =
    [(Action::App(AppAction::Palette), "commands"), (Action::App(AppAction::Help), "help")];

struct Hint<'a> {
    key: &'a str,
    word: &'a str,
}

impl Hint<'_> {
    fn width(&self) -> usize {
        self.key.width() + self.word.width() + 3
    }

    fn para(&self) -> Para {
        Para::of(format!(" {}", fit(self.key, 12)), Tone::Accent).and(format!(" {} ", self.word), Tone::Muted)
    }
}

pub(super) fn draw(canvas: &mut Canvas, area: Rect, app: &App) {
    let scopes = app.scopes();
    let with_keys = |actions: &[(Action, &'static str)]| -> Vec<Hint> {
        let hint = |&(action, word)| Some(Hint { key: app.cx.keymap.key_here(action, &scopes)?, word });
        actions.iter().filter_map(hint).collect()
    };
    let (hints, last) = match app.overlays.top().and_then(dialog_hints) {
        Some(hints) => (hints, Vec::new()),
        None => (with_keys(&hinted_actions(app, scopes[0])), with_keys(&ALWAYS)),
    };

    let mut line = Para::default();
    let mut used: usize = last.iter().map(Hint::width).sum();
    for hint in hints {
        used += hint.width();
        if used > area.width.into() {
            break;
        }
        line = line.join(hint.para());
    }
    for hint in last {
        line = line.join(hint.para());
    }
    canvas.para(area, 0, &line);
}

/// The keys of a picker or a question are fixed.
fn dialog_hints(overlay: &Overlay) -> Option<Vec<Hint<'static>>> {
    let close = Hint { key: "esc", word: "close" };
    match overlay {
        Overlay::Picker(picker) if picker.takes_several() => {
            let word = if picker.was_toggled { "use those checked" } else { "use only this one" };
            Some(vec![Hint { key: "space", word: "check" }, Hint { key: "enter", word }, close])
        }
        Overlay::Picker(_) | Overlay::Prompt(_) => Some(vec![Hint { key: "enter", word: "accept" }, close]),
        Overlay::Form(_) => {
            Some(vec![Hint { key: "enter", word: "start" }, Hint { key: "tab", word: "next field" }, close])
        }
        Overlay::Text(_) | Overlay::Viewer(_) => None,
    }
}

/// The scope's own words, and then the table's.
fn hinted_actions(app: &App, scope: Scope) -> Vec<(Action, &'static str)> {
    let mut actions = own_words(app, scope).to_vec();
    for spec in ACTIONS.iter().filter(|spec| !spec.hint.is_empty()) {
        let has_own_word = actions.iter().any(|(action, _)| *action == spec.action);
        // Runs work on any screen, but are hinted only on the bench. Over an overlay, Enter closes it.
        let is_out_of_place = (spec.scopes[0] == Scope::Live && app.screen != Screen::Bench)
            || (spec.action == OPEN && !app.overlays.is_empty());
        if !has_own_word && !is_out_of_place {
            actions.push((spec.action, spec.hint));
        }
    }
    actions
}

/// Actions whose word depends on where the keyboard is.
fn own_words(app: &App, scope: Scope) -> &'static [(Action, &'static str)] {
    match scope {
        Scope::Editor => &[
            (BACK, "done"),
            (Action::Workspace(WorkspaceAction::Save), "save and run"),
            (Action::Editor(EditorAction::NextFile), "next file"),
            (Action::Editor(EditorAction::InsertRule), "new rule"),
            (Action::Editor(EditorAction::ExternalEditor), "$EDITOR"),
        ],
        Scope::Chat => &[(BACK, "done")],
        Scope::Viewer => &[
            (BACK, "close"),
            (Action::App(AppAction::Right), "next"),
            (Action::Trial(TrialAction::AskAgain), "ask again"),
            (Action::Trial(TrialAction::Note), "note"),
            (Action::Trial(TrialAction::Overrule), "overrule"),
        ],
        Scope::Moving => &[(BACK, "close"), (Action::Move(Move::Down), "scroll")],
        Scope::Sessions => &[(OPEN, "continue")],
        Scope::Timeline => &[
            (OPEN, "replay from here"),
            (Action::App(AppAction::Pin), "pin"),
            (Action::Trial(TrialAction::Note), "note"),
        ],
        Scope::Replay if app.shared.has_workspace => &[(BACK, "leave the replay")],
        _ if app.shared.workspace.is_busy(&app.cx) => &[(BACK, "cancel")],
        Scope::Bench if app.shared.workspace.shows_logs() => &[(LOGS, "cases")],
        Scope::Bench if app.shared.workspace.has_logs() => &[(LOGS, "logs")],
        _ => &[],
    }
}
