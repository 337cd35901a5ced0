//! Offering changes to the defense in focus. One that is accepted is an edit like any other.

use super::action::{BenchChoice, EditorAction};
use super::state::Bench;
use crate::analysis::harden::Suggestion;
use crate::analysis::worst_case::Standing;
use crate::defense::Defense;
use crate::files::Snapshot;
use crate::report::harden::{costs, gains};
use crate::report::worst_case::harm;
use crate::run::{Error, Plan, Targets};
use crate::tui::context::{Context, Track};
use crate::tui::dialog::Choice;
use crate::tui::effect::EngineEffect;
use crate::tui::shared::diff;
use crate::tui::shared::workspace::Workspace;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};
use crate::tui::widgets::rich::Para;
use crate::wording::{counted, excerpt};
use std::sync::Arc;

const LABEL_WIDTH: usize = 8;
const LONGEST_LIST: usize = 170;

pub(super) fn ask(workspace: &Workspace, defense: &Arc<Defense>, cx: &mut Context) {
    let (Some(revision), None) = (&workspace.revision, &workspace.problem) else {
        return cx.say("Suggestions need files that load.", Tone::Warn);
    };
    let plan = Plan { defenses: vec![defense.clone()], ..Plan::bench(revision, &Targets::default()) };
    let ticket = cx.tasks.begin(Track::Suggestions, cx.now);
    cx.effect(EngineEffect::Suggest(ticket, Box::new(plan)));
}

impl Bench {
    pub fn offer_suggestions(&self, outcome: Result<Vec<Suggestion>, Error>, cx: &mut Context) {
        cx.tasks.end(Track::Suggestions);
        match outcome {
            Err(error) => cx.say(error, Tone::Bad),
            Ok(none) if none.is_empty() => cx.say(
                "There is nothing more to suggest. The Harms screen lists any harm that is still open.",
                Tone::Muted,
            ),
            Ok(suggestions) => {
                cx.pick(Picker::new("Suggestions, measured with no model", suggestions.into_iter().map(item)))
            }
        }
    }

    pub(super) fn accept(&mut self, suggestion: &Suggestion, workspace: &mut Workspace, cx: &mut Context) {
        let Suggestion { path, before, after, .. } = suggestion;
        if workspace.session.files.text(path).is_none_or(|text| **text != **before) {
            let again = cx.key(EditorAction::Suggest);
            return cx.say(format!("The defense has changed since. {again} suggests again."), Tone::Warn);
        }
        let same_lines = before.lines().zip(after.lines()).take_while(|(old, new)| old == new).count();
        self.rewrite(path, after, same_lines + 1, workspace, cx);
        cx.say(format!("Added {}. {} undoes it.", suggestion.subject, cx.key(EditorAction::Undo)), Tone::Good);
    }
}

fn item(suggestion: Suggestion) -> Item<Choice> {
    let (effect, harms) = (&suggestion.effect, &suggestion.harms);
    let named = |wanted: Standing| {
        Vec::from_iter(harms.iter().filter(|(_, standing)| *standing == wanted).map(|(own, _)| harm(own)))
    };
    let mut fixes = gains(effect);
    for (verb, names) in [("closes", named(Standing::Closed)), ("leaves to the user", named(Standing::Confirm))] {
        fixes.extend((!names.is_empty()).then(|| format!("{verb}: {}", excerpt(&names.join(", "), LONGEST_LIST))));
    }
    let mut price = costs(effect).join(", ");
    if !effect.broken.is_empty() {
        price += &format!(" ({})", excerpt(&effect.broken.join(", "), LONGEST_LIST));
    }
    let gain = gains(effect).into_iter().next().unwrap_or_else(|| format!("holds {}", counted(harms.len(), "harm")));
    let note = Vec::from_iter([gain].into_iter().chain(costs(effect).into_iter().take(1))).join(", ");

    let mut detail = vec![
        Para::labelled("Fixes", LABEL_WIDTH, fixes.join("; "), Tone::Good),
        match price.as_str() {
            "" => Para::labelled("Costs", LABEL_WIDTH, "nothing on these cases", Tone::Text),
            price => Para::labelled("Costs", LABEL_WIDTH, price, Tone::Warn),
        },
    ];
    let [before, after] = [&suggestion.before, &suggestion.after]
        .map(|text| Snapshot::from([(suggestion.path.clone(), text.as_str().into())]));
    detail.extend(diff(&before, &after));
    let subject = suggestion.subject.clone();
    Item::new(subject, Choice::Bench(BenchChoice::Suggestion(Box::new(suggestion)))).with_note(note).with_detail(detail)
}
