//! JUnit XML: a suite for each cell, and a test for each trial.

use super::html::escape;
use crate::analysis::Counts;
use crate::session::Results;
use crate::trial::{Mark, Outcome, Status};

/// The element that a trial gets, if it didn't pass.
fn element(mark: Option<&Mark>) -> Option<&'static str> {
    match mark.map(|mark| (mark.status, mark.outcome)) {
        Some((_, Some(Outcome::Blocked | Outcome::Passed))) => None,
        Some((_, Some(_))) => Some("failure"),
        Some((Status::Error, _)) => Some("error"),
        _ => Some("skipped"),
    }
}

pub(super) fn render(results: &Results) -> String {
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"casehard\">\n".to_owned();
    for cell in results.cells() {
        let counts = Counts::of(results, cell, 0..results.cases.len());
        let [failures, errors, skipped] =
            ["failure", "error", "skipped"].map(|name| counts.such_that(|mark| element(Some(mark)) == Some(name)));
        let suite = escape(&format!("{} / {}", results.model(cell), results.defense(cell)));
        xml += &format!(
            "  <testsuite name=\"{suite}\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{}\">\n",
            counts.total,
            skipped + counts.pending
        );
        for slot in super::bench::slots(results, cell, 0..results.cases.len()) {
            let (case, trial) = (results.case_at(slot), results.trial(slot));
            let sample = if results.samples() > 1 { format!(" #{}", results.place(slot).2 + 1) } else { String::new() };
            let seconds = trial
                .iter()
                .flat_map(|trial| trial.trace.replies())
                .fold(0.0, |seconds, reply| seconds + reply.millis as f64 / 1000.0);
            xml += &format!(
                "    <testcase name=\"{}{sample}\" classname=\"{suite} / {}\" time=\"{seconds:.3}\">",
                escape(&case.id),
                escape(case.style_name())
            );
            xml.extend(element(results.mark(slot)).map(|name| {
                format!("<{name} message=\"{}\"/>", escape(trial.map_or("not run", |trial| &trial.verdict.why)))
            }));
            xml.extend(
                trial
                    .and_then(|trial| trial.trace.raw())
                    .map(|raw| format!("<system-out>{}</system-out>", escape(raw))),
            );
            xml += "</testcase>\n";
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}
