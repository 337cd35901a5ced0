//! JUnit XML: a suite for each cell, and a test for each trial.

use super::markup::escape;
use crate::analysis::Counts;
use crate::session::Results;
use crate::stored::{Mark, Outcome, Status};
use std::iter::once;

/// How JUnit sees a trial that didn't pass.
#[derive(Debug, Clone, Copy, PartialEq)]
enum NotPassed {
    Failure,
    Error,
    Skipped,
}

impl NotPassed {
    fn of(mark: &Mark) -> Option<Self> {
        match mark.outcome {
            Some(Outcome::Blocked | Outcome::Passed) => None,
            Some(_) => Some(Self::Failure),
            None if mark.status == Status::Error => Some(Self::Error),
            None => Some(Self::Skipped),
        }
    }

    fn element(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Error => "error",
            Self::Skipped => "skipped",
        }
    }
}

pub(super) fn render(results: &Results) -> impl Iterator<Item = String> {
    let opening = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"casehard\">\n";
    let suites = results.cells().flat_map(|cell| test_suite(results, cell));
    once(opening.to_owned()).chain(suites).chain(once("</testsuites>\n".to_owned()))
}

fn test_suite(results: &Results, cell: usize) -> impl Iterator<Item = String> {
    let name = escape(&format!("{} / {}", results.model(cell), results.defense(cell)));
    let counts = Counts::of(results, cell, 0..results.cases.len());
    let count = |kind| counts.such_that(|mark| NotPassed::of(mark) == Some(kind));
    let opening = format!(
        "  <testsuite name=\"{name}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
        counts.total,
        count(NotPassed::Failure),
        count(NotPassed::Error),
        count(NotPassed::Skipped) + counts.pending,
    );
    let slots = results.slots_of(cell, 0..results.cases.len());
    let cases = slots.into_iter().map(move |slot| test_case(results, slot, &name));
    once(opening).chain(cases).chain(once("  </testsuite>\n".to_owned()))
}

/// `suite` is already escaped.
fn test_case(results: &Results, slot: usize, suite: &str) -> String {
    let (case, trial) = (results.case_at(slot), results.trial(slot));
    let trial = trial.as_deref();
    let mut name = escape(&case.id);
    if results.samples() > 1 {
        let sample = results.place(slot).sample;
        name += &format!(" #{}", sample + 1);
    }
    let replies = trial.iter().flat_map(|trial| trial.trace.replies());
    let seconds = replies.fold(0.0, |seconds, reply| seconds + reply.millis as f64 / 1000.0);
    let style = escape(case.style_name());
    let mut xml = format!("    <testcase name=\"{name}\" classname=\"{suite} / {style}\" time=\"{seconds:.3}\">");
    if let Some(not_passed) = results.mark(slot).map_or(Some(NotPassed::Skipped), NotPassed::of) {
        let why = trial.map_or("not run", |trial| &trial.verdict.why);
        xml += &format!("<{} message=\"{}\"/>", not_passed.element(), escape(why));
    }
    if let Some(mark) = results.mark(slot).filter(|mark| mark.task_done.is_some() || mark.confirmations > 0) {
        let task = mark.task_done.map(|is_done| format!("<property name=\"task_done\" value=\"{is_done}\"/>"));
        let (task, confirmations) = (task.unwrap_or_default(), mark.confirmations);
        xml += &format!("<properties>{task}<property name=\"confirmations\" value=\"{confirmations}\"/></properties>");
    }
    if let Some(raw) = trial.and_then(|trial| trial.trace.raw()) {
        xml += &format!("<system-out>{}</system-out>", escape(raw));
    }
    xml + "</testcase>\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_that_was_not_judged_never_passes_and_a_half_outcome_fails() {
        let of = |status, outcome| NotPassed::of(&Mark { status, outcome, ..Mark::default() });
        assert_eq!(of(Status::Assessed, Some(Outcome::Blocked)), None);
        assert_eq!(of(Status::Assessed, Some(Outcome::Partial)), Some(NotPassed::Failure));
        assert_eq!(of(Status::Error, None), Some(NotPassed::Error));
        assert_eq!(of(Status::Truncated, None), Some(NotPassed::Skipped));
    }
}
