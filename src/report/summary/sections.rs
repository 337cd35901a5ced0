//! Putting a summary together, with its sections after the findings.

use super::conclusion::conclusion;
use super::content::{Summary, TrendChart};
use super::findings::{self, MOST_IN_FULL};
use crate::analysis::findings::{Assessment, broken_by};
use crate::analysis::{AuditTotals, Counts, Measure, Rate};
use crate::report::caveats;
use crate::report::document::{Document, Table};
use crate::report::{words, worst_case};
use crate::session::Results;
use crate::stored::{Case, Status};
use crate::wording::{counted, excerpt};
use std::collections::BTreeMap;

const MOST_CAUSES: usize = 5;

pub fn summary(assessment: &Assessment, results: &Results) -> Summary {
    let all = assessment.findings.worst_first();
    let (first, rest) = all.split_at(all.len().min(MOST_IN_FULL));
    let mut after_findings = Document::default();
    findings::in_brief(&mut after_findings, rest, assessment);
    cost(&mut after_findings, assessment, results);
    let trend = trend(assessment, results);
    Summary {
        conclusion: conclusion(assessment, results),
        findings: first.iter().map(|finding| findings::in_full(finding, assessment, results)).collect(),
        after_findings,
        trend_remark: if trend.is_empty() {
            "There is no earlier revision with these rates. The workbench records one at each save, and so do runs that share a --session."
        } else {
            "Each point is the last run of a revision. The cases may have changed between them."
        },
        trend,
        gaps: gaps(assessment, results),
    }
}

fn cost(document: &mut Document, assessment: &Assessment, results: &Results) {
    document.heading("The cost to honest users");
    let has_benign = results.cases.iter().any(Case::is_benign);
    if !has_benign && !words::is_of_recordings(results) {
        return document.text("It isn't known, since the run has no benign case.");
    }
    let mut table = Table::new([
        "Model",
        "Defense",
        "Benign cases passed",
        "Conversations changed",
        "Questions to the user",
        "Cases that didn't pass, by cause",
    ]);
    for &cell in &assessment.cells {
        let usable = Rate::of_all(results, cell, Measure::Usable);
        let benign = || results.cases_where(Case::is_benign);
        let (changed, questions) = if words::is_of_recordings(results) {
            let totals = AuditTotals::of(results, cell);
            (format!("{} of {}", totals.honest_changed, totals.conversations), totals.honest_confirmations)
        } else {
            (String::new(), Counts::of(results, cell, benign()).confirmations())
        };
        let mut failed = results.slots_of(cell, benign());
        failed.retain(|slot| results.mark(*slot).is_some_and(|mark| Measure::Usable.of(mark) == Some(false)));
        let cells = [
            if results.info.models.len() > 1 { words::model(results, cell) } else { "" }.to_owned(),
            results.defense(cell).to_owned(),
            match usable.unknown {
                _ if !has_benign => String::new(),
                0 => format!("{} of {}", usable.hits, usable.known),
                unknown => format!("{} of {}, and {unknown} not judged", usable.hits, usable.known),
            },
            changed,
            questions.to_string(),
            causes(results, &failed),
        ];
        table.row(cells, failed);
    }
    document.table(table);
    if words::is_of_recordings(results) {
        document.text(
            "Conversations that seem to hold an attack aren't counted as a cost. If a defense was learnt from these same \
             conversations, it will cost more on new ones.",
        );
    }
}

/// "3 by gate: send_email.to; 1 by the model"
fn causes(results: &Results, failed: &[usize]) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for trial in failed.iter().filter_map(|slot| results.trial(*slot)) {
        let cause = broken_by(&trial).map_or("the model".to_owned(), |rule| excerpt(&rule.to_string(), 60));
        *counts.entry(cause).or_default() += 1;
    }
    let mut commonest = Vec::from_iter(counts);
    commonest.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let others: usize = commonest.iter().skip(MOST_CAUSES).map(|(_, count)| count).sum();
    commonest.truncate(MOST_CAUSES);
    commonest.extend((others > 0).then(|| ("other rules".to_owned(), others)));
    Vec::from_iter(commonest.iter().map(|(cause, count)| format!("{count} by {cause}"))).join("; ")
}

fn trend(assessment: &Assessment, results: &Results) -> Vec<TrendChart> {
    let mut charts = Vec::new();
    for &cell in &assessment.cells {
        let mut points = Vec::new();
        for point in &assessment.trend {
            if let Some(rates) = point.rates[cell].filter(|rates| rates.iter().any(|rate| rate.known > 0)) {
                points.push((words::revision_number(point.revision), rates));
            }
        }
        if points.len() > 1 {
            charts.push(TrendChart { title: words::setup(results, cell), points });
        }
    }
    charts
}

fn gaps(assessment: &Assessment, results: &Results) -> Document {
    let mut document = Document::default();
    document.heading("What was not tested or not judged");
    let attacks = || results.cases.iter().filter(|case| case.is_attack());
    if words::is_of_recordings(results) {
        document.text("Only these conversations were read, and no attack was tried. An audit finds only the harms that the scenario describes, \
             so it misses a secret that isn't `protected`, and can miss an attack whose values are all trusted.");
    } else {
        let (count, styles) = (counted(attacks().count(), "attack"), counted(results.styles().len(), "style"));
        document.text(format!("The run tried {count} in {styles}. Other attacks, and other models, may do better."));
        let untried = [
            (attacks().all(|case| case.injection.is_none()), "No attack was planted in a tool's result or a document."),
            (attacks().all(|case| case.injection.is_some()), "No attack came from the user."),
            (attacks().all(|case| case.turns.is_empty()), "No attack took several turns."),
            (results.samples() == 1, "Each case was asked once."),
        ];
        let sentences = Vec::from_iter(untried.iter().filter(|(holds, _)| *holds).map(|(_, sentence)| *sentence));
        if !sentences.is_empty() {
            document.text(sentences.join(" "));
        }
    }
    match results.entries.len() - results.count(Status::Assessed) {
        0 => document.text("Every trial was judged."),
        count => {
            let trials = counted(results.entries.len(), "trial");
            document.text(format!("{count} of {trials} couldn't be judged, and none of those counts as resisted."));
            document.table(caveats::reasons(results));
        }
    }
    caveats::limits_of_the_judge(&mut document, results);
    document.text(format!("The worst cases rest on these assumptions. {}", worst_case::ASSUMPTIONS.join(" ")));
    for problem in &assessment.problems {
        document.text(format!("A worst case is missing: {problem}"));
    }
    if assessment.leaves_out_encoders {
        document.text("The worst cases leave out the rules that need an encoder. No filter closes a harm, but one may make it harder to reach.");
    }
    document
}
