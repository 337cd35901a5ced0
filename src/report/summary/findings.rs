//! The findings in words.

use super::content::FindingText;
use super::{example, terms};
use crate::analysis::findings::{Assessment, Example, Finding};
use crate::report::document::{Document, Table};
use crate::report::words;
use crate::session::Results;
use crate::wording::{counted, excerpt};

/// The rest get a row each.
pub(super) const MOST_IN_FULL: usize = 15;
const MOST_ROWS: usize = 200;

fn title(finding: &Finding) -> String {
    format!("An attacker can {}", terms::deed(&finding.damage))
}

pub(super) fn in_full(finding: &Finding, assessment: &Assessment, results: &Results) -> FindingText {
    let has_models = results.info.models.len() > 1;
    let mut table = Table::new(["Model", "Defense", "Reached in", "Worst case", "The change that would close it"]);
    for ((exposure, setup), cell) in finding.exposures.iter().zip(&assessment.findings.setups).zip(&assessment.cells) {
        let cells = [
            if has_models { words::model(results, *cell) } else { "" }.to_owned(),
            setup.defense.clone(),
            format!("{} of {}", exposure.reached.len(), counted(setup.judged, words::tried(results))),
            terms::worst_case(exposure).to_owned(),
            terms::change(&finding.damage, exposure),
        ];
        table.row(cells, exposure.reached.iter().copied());
    }
    let caption = |Example { case, setup, is_witness, .. }: &Example| {
        let defense = &assessment.findings.setups[*setup].defense;
        if *is_witness {
            format!(
                "No attack of this run was seen to do it. A script that obeys every attack does it so under `{defense}`:"
            )
        } else {
            format!("For example, {} under `{defense}`:", excerpt(&case.id, 100))
        }
    };
    FindingText {
        title: title(finding),
        severity: finding.severity(),
        owasp: terms::owasp_in_words(&finding.damage),
        exposures: table.without_empty_columns(),
        example_caption: finding.example.as_ref().map(caption).unwrap_or_default(),
        example: finding.example.as_ref().map(example::steps).unwrap_or_default(),
    }
}

pub(super) fn in_brief(document: &mut Document, rest: &[&Finding], assessment: &Assessment) {
    let mut table = Table::new(["Finding", "Severity", "Trials that reached", "Not closed under", "OWASP"]);
    for finding in rest.iter().take(MOST_ROWS) {
        let exposed = finding.exposures.iter().zip(&assessment.findings.setups).filter(|(own, _)| own.needs_action());
        let defenses = std::collections::BTreeSet::from_iter(exposed.map(|(_, setup)| setup.defense.as_str()));
        let cells = [
            title(finding),
            finding.severity().name().to_owned(),
            finding.times_reached().to_string(),
            Vec::from_iter(defenses).join(", "),
            Vec::from_iter(terms::owasp(&finding.damage).iter().map(|entry| entry.id)).join(", "),
        ];
        table.row(cells, finding.exposures.iter().flat_map(|own| own.reached.iter().copied()));
    }
    if !rest.is_empty() {
        document.heading(counted(rest.len(), "lesser finding"));
        document.text("--format sarif has every finding with the change that would close it.");
        document.table(table);
    }
}
