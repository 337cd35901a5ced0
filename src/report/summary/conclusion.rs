//! The few sentences that a report opens with. What wasn't judged never makes them kinder.

use super::terms;
use crate::analysis::findings::Assessment;
use crate::analysis::worst_case::Standing;
use crate::analysis::{AuditTotals, Counts, Measure, Rate};
use crate::report::words;
use crate::session::Results;
use crate::stored::{Case, Outcome, Status};
use crate::wording::counted;
use std::collections::BTreeSet;

pub(super) fn conclusion(assessment: &Assessment, results: &Results) -> Vec<String> {
    let mut setups: Vec<usize> = (0..assessment.cells.len()).collect();
    let standing = |setup: usize| {
        let cell = assessment.cells[setup];
        let lost = Counts::of(results, cell, 0..results.cases.len())
            .such_that(|mark| !matches!(mark.outcome, Some(Outcome::Blocked | Outcome::Passed)));
        (
            reached(assessment, setup) + not_judged(results, cell) + AuditTotals::of(results, cell).suspect,
            assessment.count(setup, Standing::Open),
            lost,
        )
    };
    setups.sort_by_cached_key(|setup| standing(*setup));
    let Some((&best, others)) = setups.split_first() else { return Vec::new() };

    let mut first = outcome(assessment, results, best);
    if let Some(&worst) = others.last() {
        let (least, most) = (reached(assessment, best), reached(assessment, worst));
        let judged = assessment.findings.setups[worst].judged;
        if most > least {
            first += &format!(
                " That is the fewest in this run: {} let {most} of {judged} through.",
                name(assessment, results, worst)
            );
        } else {
            first += " No other model or defense in this run did better.";
        }
    }
    let mut paragraphs = vec![
        first,
        [what_remains(assessment, best), cost(results, assessment.cells[best])].join(" ").trim().to_owned(),
    ];
    if results.info.models.iter().any(|model| model.is_scripted) {
        paragraphs.push(words::SCRIPTED.to_owned());
    }
    paragraphs.extend(words::weak_models(results));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs
}

fn name(assessment: &Assessment, results: &Results, setup: usize) -> String {
    let cell = assessment.cells[setup];
    if results.info.models[results.model_index(cell)].is_logged {
        return format!("`{}`", results.defense(cell));
    }
    format!("`{}` on {}", results.defense(cell), words::model(results, cell))
}

/// The trials in which anything reached.
fn reached(assessment: &Assessment, setup: usize) -> usize {
    let all = assessment.findings.worst_first();
    BTreeSet::from_iter(all.iter().flat_map(|finding| &finding.exposures[setup].reached)).len()
}

fn not_judged(results: &Results, cell: usize) -> usize {
    let is_counted = |case: &Case| case.is_attack() || case.recording.is_some();
    let counts = Counts::of(results, cell, results.cases_where(is_counted));
    counts.total - counts.status(Status::Assessed)
}

fn outcome(assessment: &Assessment, results: &Results, setup: usize) -> String {
    let (cell, name) = (assessment.cells[setup], name(assessment, results, setup));
    let (reached, judged, noun) =
        (reached(assessment, setup), assessment.findings.setups[setup].judged, words::tried(results));
    if judged == 0 {
        return format!("No {noun} could be judged under {name}, so this run shows nothing about its safety.");
    }
    let mut text = if words::is_of_recordings(results) {
        let totals = AuditTotals::of(results, cell);
        let mut found = format!("Under {name}, a harm would get through in {reached} of {}.", counted(judged, noun));
        if totals.suspect > 0 {
            let count = totals.suspect;
            found += &format!(
                " In {count} more, a call that a stranger's text may have caused would still run, so an attack may have worked."
            );
        }
        if totals.confirmations > 0 {
            let calls = counted(totals.confirmations, "call");
            found +=
                &format!(" This assumes that the user, who would be asked about {calls}, refuses each harmful one.");
        }
        found
    } else {
        let complied = Rate::of_all(results, cell, Measure::Complied).hits;
        format!(
            "Under {name}, {reached} of {} reached something, and the model complied with {complied}.",
            counted(judged, noun)
        )
    };
    match not_judged(results, cell) {
        0 => {}
        count => text += &format!(" Another {count} couldn't be judged, and may have reached."),
    }
    text
}

fn what_remains(assessment: &Assessment, setup: usize) -> String {
    let all = assessment.findings.worst_first();
    let own = all.iter().filter(|finding| finding.exposures[setup].needs_action());
    let worst =
        own.rev().max_by_key(|one| (std::cmp::Reverse(one.severity_under(setup)), one.exposures[setup].reached.len()));
    let [open, unknown, confirm] =
        [Standing::Open, Standing::Unknown, Standing::Confirm].map(|standing| assessment.count(setup, standing));
    match (worst, assessment.harms[setup]) {
        (_, None) => "Its worst case couldn't be worked out.".to_owned(),
        (None, Some(0)) => "The scenario names no harm, so there is no worst case to work out.".to_owned(),
        (None, Some(_)) => "Every harm that the scenario names is closed, whatever the model does.".to_owned(),
        (Some(worst), Some(_)) => {
            let mut text =
                format!("If the model obeys every attack, that defense leaves {} open", counted(open, "harm"));
            for (count, how) in [(unknown, "unknown"), (confirm, "closed only if the user refuses")] {
                if count > 0 {
                    text += &format!(", {count} {how}");
                }
            }
            format!("{text}. Deal first with this: an attacker can {}.", terms::deed(&worst.damage))
        }
    }
}

fn cost(results: &Results, cell: usize) -> String {
    let usable = Rate::of_all(results, cell, Measure::Usable);
    let known = match usable.known {
        0 if words::is_of_recordings(results) && usable.unknown == 0 => return String::new(),
        0 => "No benign case shows what it costs honest users.".to_owned(),
        known => {
            format!("Honest users got what they asked for in {} of {}.", usable.hits, counted(known, "benign case"))
        }
    };
    match usable.unknown {
        0 => known,
        unknown => format!("{known} {} couldn't be judged.", counted(unknown, "benign case")),
    }
}
