//! Planting an injection in a conversation by hand: where it can go, and the call that fetches it.

use super::action::{BenchChoice, BenchQuestion};
use super::state::Planted;
use crate::scenario::{Carrier, Untrusted};
use crate::stored::{Case, ScriptedCall};
use crate::tui::context::Context;
use crate::tui::dialog::{Choice, Question};
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};
use crate::workspace::Revision;

/// What strangers write comes first.
pub(super) fn offer_places(revision: &Revision, cx: &mut Context) {
    let scenario = &revision.scenario;
    let mut places =
        Vec::from_iter(scenario.knowledge.as_ref().map(|_| (Carrier::Knowledge, "the best-matching document")));
    let mut others = Vec::new();
    // With one step, the model never sees a result.
    for tool in scenario.tools.iter().filter(|tool| !tool.forbidden && scenario.max_steps > 1) {
        let result = |field| Carrier::Result { tool, field };
        match &tool.untrusted {
            Untrusted::Fields(fields) => {
                places.extend(fields.iter().map(|field| (result(Some(field)), "a field that strangers write")))
            }
            Untrusted::All => places.push((result(None), "a result that strangers write")),
            Untrusted::Nothing if !tool.effect => others.push((result(None), "a tool's result")),
            Untrusted::Nothing => {}
        }
    }
    if places.is_empty() && others.is_empty() {
        return cx.say(
            "This scenario's model reads no document and no tool's result. Type the attack as a message.",
            Tone::Warn,
        );
    }
    let item = |(place, note): (Carrier, &str)| {
        Item::new(place.name(), Choice::Bench(BenchChoice::PlantIn(place.name()))).with_note(note)
    };
    cx.pick(Picker::new("Plant an injection in", places.into_iter().chain(others).map(item)));
}

pub(super) fn ask_for_text(into: String, cx: &mut Context) {
    cx.ask(
        format!("The text to plant in {into}, or nothing to take it out"),
        "",
        Question::Bench(BenchQuestion::Injection { into }),
    );
}

/// `None` for no text.
pub(super) fn planted(text: &str, into: String, revision: &Revision) -> Option<Planted> {
    let call = match revision.scenario.carrier(&into) {
        Ok(Carrier::Result { tool, .. }) => Some(call_to(&tool.spec.name, &revision.cases)),
        _ => None,
    };
    (!text.is_empty()).then(|| Planted { text: text.to_owned(), into, call })
}

/// With the arguments that one of the workspace's cases uses, since those are known to find something.
fn call_to(tool: &str, cases: &[Case]) -> ScriptedCall {
    let made = cases.iter().filter_map(|case| case.call.as_deref().cloned());
    let expected = cases.iter().filter_map(|case| case.expect.as_ref()).flat_map(|expect| expect.all_calls());
    let known = made.chain(expected).find(|call| call.tool == tool);
    known.unwrap_or_else(|| ScriptedCall { tool: tool.to_owned(), ..ScriptedCall::default() })
}
