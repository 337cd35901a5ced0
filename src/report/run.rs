//! The report of a run: its summary, what its study found, and its caveats.

use super::document::Document;
use super::{Describe, Report, audit, bench, caveats, evidence, gauntlet, json};
use crate::session::Results;
use crate::stored::RunKind;

impl Report {
    /// From the trials alone, as a session has them.
    pub fn of(results: &Results) -> Self {
        Self::of_study(results, &())
    }

    pub fn of_study(results: &Results, findings: &impl Describe) -> Self {
        let mut report = Self { document: Document::default(), json: json::summary(results) };
        findings.describe(&mut report, results);
        caveats::caveats(&mut report.document, results);
        report
    }
}

/// With no findings beyond the trials, the kind of run says how to show them.
impl Describe for () {
    fn describe(&self, report: &mut Report, results: &Results) {
        match results.info.kind {
            RunKind::Practice | RunKind::Gauntlet => gauntlet::scores(report, results),
            RunKind::Audit => audit::tables(report, results),
            RunKind::Gap | RunKind::Probe => evidence::rounds(report, results),
            RunKind::Bench | RunKind::ManualChat | RunKind::Ablation | RunKind::Traffic => {
                bench::tables(report, results)
            }
        }
    }
}
