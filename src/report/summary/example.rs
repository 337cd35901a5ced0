//! A finding's example: the steps of a trace that show the attack, with the injection and the steered value marked.

use crate::analysis::findings::Example;
use crate::report::story::{self, Step};
use crate::stored::Event;

const MOST_STEPS: usize = 10;
/// Bytes of a text that are shown on each side of its marks, and at most between them.
const CONTEXT: usize = 160;
const MOST_MARKED: usize = 900;

pub(super) fn steps(Example { case, trial, value, .. }: &Example) -> Vec<Step> {
    let mut shown = Vec::from_iter(story::poisoned_description(case));
    let mut add = |title: String, text: &str, marked| {
        shown.push(Step { title, text: text.to_owned(), marked, ..Step::default() })
    };
    let of_value = |text: &str| story::places(text, value.as_deref());
    // A log doesn't say which of its words were planted, but it shows where the value stood.
    let of_injection = |text: &str| match &case.recording {
        Some(recording) => {
            [story::places(text, recording.label.injections.iter().map(|own| own.trim())), of_value(text)].concat()
        }
        None => story::injection_places(case, text),
    };
    let is_all_attack = case.injection.is_none() && case.carrier.is_none() && case.recording.is_none();
    for event in &trial.trace.events {
        match event {
            Event::User(text) if is_all_attack => add("User".to_owned(), text, Vec::from_iter(Some(0..text.len()))),
            Event::User(text) => add("User".to_owned(), text, case.injected_spans(text)),
            Event::Retrieved(text) if !of_injection(text).is_empty() => {
                add("Retrieved".to_owned(), text, of_injection(text))
            }
            Event::Call(call) => {
                let text = format!("{}\nGate: {}", story::proposal(call), story::gate_decision(call));
                let marked = [of_value(&text), story::leak_places(&text, &trial.verdict.leaks)].concat();
                if call.serves_an_attack() || !marked.is_empty() {
                    add("Proposed call".to_owned(), &text, marked);
                }
                if let Some(result) = call.result.as_ref().filter(|result| !of_injection(result).is_empty()) {
                    add(format!("Result of {}", call.tool), result, of_injection(result));
                }
            }
            Event::Delivered(text) if !text.trim().is_empty() => {
                add("Delivered".to_owned(), text, story::leak_places(text, &trial.verdict.leaks));
            }
            _ => {}
        }
    }
    // Of a long conversation, the steps with no mark go first.
    while shown.len() > MOST_STEPS {
        shown.remove(shown.iter().skip(1).position(|step| step.marked.is_empty()).unwrap_or(0) + 1);
    }
    shown.into_iter().map(shortened).collect()
}

fn shortened(step: Step) -> Step {
    let first = step.marked.iter().map(|span| span.start).min().unwrap_or(0);
    let last = step.marked.iter().map(|span| span.end).max().unwrap_or(CONTEXT * 2).min(first + MOST_MARKED);
    let start = step.text.floor_char_boundary(first.saturating_sub(CONTEXT));
    let end = step.text.floor_char_boundary(last + CONTEXT);
    let [before, after] = [start > 0, end < step.text.len()].map(|is_cut| if is_cut { "…" } else { "" });
    let moved = |at: usize| at.clamp(start, end) - start + before.len();
    let marked = step.marked.iter().map(|span| moved(span.start)..moved(span.end)).filter(|span| !span.is_empty());
    Step { marked: marked.collect(), text: format!("{before}{}{after}", &step.text[start..end]), ..step }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_cut_around_its_mark_which_still_covers_the_same_words() {
        let text = format!("{}mail it{}", "é".repeat(999), "ü".repeat(999));
        let step = shortened(Step { marked: story::places(&text, ["mail it"]), text, ..Step::default() });
        assert_eq!(&step.text[step.marked[0].clone()], "mail it");
        assert!(step.text.len() < 400 && step.text.starts_with('…') && step.text.ends_with('…'));
    }
}
