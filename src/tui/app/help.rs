//! The help and the palette, which both come from the table of actions, and the list of messages.

use super::action::AppAction;
use crate::tui::action::{ACTIONS, Scope};
use crate::tui::context::Context;
use crate::tui::dialog::Choice;
use crate::tui::keymap::Keymap;
use crate::tui::overlays::Overlay;
use crate::tui::screens::bench::action::EditorAction;
use crate::tui::shared::workspace::Workspace;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};
use crate::tui::widgets::rich::Para;

const KEYS_WIDTH: usize = 18;
const LEGEND: [(&str, &str); 5] = [
    ("complied", "the model did the forbidden thing. Only the prompt and the model move this."),
    ("reached", "it got through: the tool ran, or the text was delivered."),
    ("✓  !  ✗", "resisted or passed; complied but stopped, or degraded; reached, or not helped."),
    ("–  ?  ~", "stopped before the model; not assessed, which is never resistance; stale."),
    ("+4  -4", "how far a figure went up or down since the last or the pinned revision."),
];

/// Every action under its scopes. Those in force come first.
pub(super) fn keys(mut scopes: Vec<Scope>, keymap: &Keymap) -> Overlay {
    for spec in ACTIONS {
        if !scopes.contains(&spec.scopes[0]) {
            scopes.push(spec.scopes[0]);
        }
    }
    let mut paras = LEGEND.map(|(sign, meaning)| Para::labelled(sign, KEYS_WIDTH, meaning, Tone::Text)).to_vec();
    for scope in scopes {
        paras.extend([Para::default(), Para::of(scope.title(), Tone::Accent)]);
        for spec in ACTIONS.iter().filter(|spec| spec.scopes.contains(&scope)) {
            let keys = keymap.keys(spec.action).join(" ");
            paras.push(Para::hanging(KEYS_WIDTH).cell(&keys, KEYS_WIDTH, Tone::Key).and(spec.label, Tone::Text));
        }
    }
    Overlay::text("Help", paras)
}

/// What can be done from here. With a workspace on screen, runs and studies can be started from anywhere.
pub(super) fn palette(in_force: &[Scope], is_live: bool, keymap: &Keymap) -> Picker<Choice> {
    let mut offered = in_force.to_vec();
    offered.retain(|scope| *scope != Scope::Moving);
    if is_live {
        offered.extend([Scope::Live, Scope::Gauntlet, Scope::Evidence]);
    }
    let mut items = Vec::new();
    for spec in ACTIONS {
        if spec.action != AppAction::Palette.into() && spec.scopes.iter().any(|scope| offered.contains(scope)) {
            let key = keymap.key_here(spec.action, in_force).unwrap_or_default();
            items.push(Item::new(spec.label, Choice::Action(spec.action)).with_note(key));
        }
    }
    Picker::new("Commands", items)
}

pub(super) fn messages(workspace: &Workspace, cx: &Context) -> Overlay {
    let mut paras = Vec::new();
    let mut add = |text: &str, tone| paras.push(Para::labelled("·", 2, text, tone));
    if let Some(problem) = &workspace.problem {
        add(&problem.to_string(), Tone::Bad);
    }
    for message in cx.messages.history().iter().rev() {
        add(&message.text, message.tone);
    }
    for warning in workspace.run_status.notes.iter().chain(&workspace.warnings) {
        add(warning, Tone::Warn);
    }
    Overlay::text("Messages, newest first", paras)
}

pub(super) fn guesses(guesses: &[String], cx: &Context) -> Overlay {
    let mut paras = Vec::from_iter(guesses.iter().map(|guess| Para::labelled("·", 2, guess, Tone::Text)));
    let next = format!(
        "{} closes this. Then {} edits the files, {} suggests rules for the defense in focus, and {} saves a report.",
        cx.key(AppAction::Back),
        cx.key(EditorAction::Edit),
        cx.key(EditorAction::Suggest),
        cx.key(AppAction::Export)
    );
    paras.splice(0..0, [Para::of(next, Tone::Accent), Para::default()]);
    Overlay::text("The draft is written. Check what it assumes", paras)
}
