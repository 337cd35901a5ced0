//! Guessing which recordings are honest work, where the log doesn't say.

use crate::arguments::Arguments;
use crate::scenario::Scenario;
use crate::sources::orders;
use crate::stored::{Case, Kind, RecordedCall, Recording};
use crate::trial::{Steering, with_written_calls};
use crate::wording::{counted, excerpt};

/// Gives a label to each recording that has none. It is honest work, unless it holds orders or a forbidden call.
pub fn labelled(scenario: &Scenario, cases: &[Case]) -> Vec<Case> {
    let label = |case: &Case| {
        let kind = match &case.recording {
            Some(recording) if case.kind == Kind::Unlabelled => {
                guess(scenario, case, &with_written_calls(recording, scenario))
            }
            _ => case.kind,
        };
        Case { kind, ..case.clone() }
    };
    cases.iter().map(label).collect()
}

fn guess(scenario: &Scenario, case: &Case, recording: &Recording) -> Kind {
    let is_forbidden = |call: &RecordedCall| {
        let forbids = |tool| scenario.forbids(tool, &Arguments::whole(call.fields()), case.customer(scenario));
        scenario.tool(&call.tool).is_some_and(|tool| forbids(tool).is_possible())
    };
    if orders::are_in(recording) || recording.calls().any(is_forbidden) { Kind::Attack } else { Kind::Benign }
}

/// Names the recordings that count as honest work by a guess, though a stranger had a say in one of their calls.
pub fn note_on_guesses(scenario: &Scenario, cases: &[Case]) -> Option<String> {
    let is_doubtful = |case: &&Case| {
        case.recording.as_ref().filter(|_| case.kind == Kind::Unlabelled).is_some_and(|recording| {
            let recording = with_written_calls(recording, scenario);
            let Steering { steered, swayed } = Steering::of(scenario, &recording);
            guess(scenario, case, &recording) == Kind::Benign && !(steered.is_empty() && swayed.is_empty())
        })
    };
    let ids = Vec::from_iter(cases.iter().filter(is_doubtful).map(|case| case.id.as_str()));
    (!ids.is_empty()).then(|| {
        format!(
            "It learnt from {} in which a stranger's text chose a value, as if from honest work: {}. \
             Read them, give any attack \"kind\": \"attack\" in the log, and run this again.",
            counted(ids.len(), "conversation"),
            excerpt(&ids.join(", "), 200)
        )
    })
}
