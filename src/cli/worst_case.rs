//! `casehard worst-case`.

use super::arguments::{WorstCaseOptions, defense_paths};
use super::commands::find_workspace;
use super::output::{self, Bar};
use super::{Exit, setup};
use crate::analysis::findings::Assessment;
use crate::analysis::worst_case::{Standing, analyze};
use crate::corpus::to_json_lines;
use crate::files::{Files, Snapshot};
use crate::report::{self, Assessed, Format};
use crate::run::Engine;
use crate::session::Store;
use crate::wording::counted;
use crate::workspace::{Choices, Revision, Template};
use std::path::Path;

pub async fn run(folder: Option<&Path>, options: &WorstCaseOptions) -> anyhow::Result<Exit> {
    std::thread::spawn(crate::parse::warm_up);
    let root = find_workspace(folder, Template::Incident)?;
    let choices = Choices {
        defenses: defense_paths(&root, options.defense.as_slice())?,
        is_benign_only: true,
        ..Choices::default()
    };
    let revision = Revision::load(&Files::on_disk(&root, Snapshot::new()), &choices, None)?;
    setup::require_one_defense(&revision)?;
    if let Some(path) = &options.save_witnesses {
        setup::refuse_to_overwrite(path, options.force)?;
    }
    for note in revision.notes_on_rules() {
        output::say(&note);
    }
    let bar = Bar::new();
    let engine = Engine::new(Store::default(), move |download| bar.download(&download));
    engine.prepare(&revision).await?;
    let worst =
        analyze(&revision.scenario, &revision.judge, &engine.guard(&revision.defenses[0], &revision), &revision.cases)
            .await;

    let format = options.output.format;
    let assessment =
        Assessment::of_worst_case(&worst, &revision.defenses[0], &revision.scenario, revision.files.clone());
    let report = report::worst_case::report(&worst, format != Format::Table);
    output::print_pieces(report.render(format, None, Some(&Assessed { assessment, root })))?;
    let [open, unknown] = [Standing::Open, Standing::Unknown].map(|standing| worst.count(standing));
    if let Some(path) = &options.save_witnesses {
        let witnesses = worst
            .findings
            .iter()
            .filter(|finding| finding.standing == Standing::Open)
            .flat_map(|finding| &finding.witness);
        setup::write(path, &to_json_lines(witnesses.map(|witness| &witness.case)))?;
        output::say(&format!("Saved {} in {}", counted(open, "case"), path.display()));
    }
    Ok(match options.max_open {
        Some(most) if open > most => {
            output::say(&format!("Failed: {} open, which breaks --max-open {most}.", counted(open, "harm")));
            Exit::ThresholdBroken
        }
        Some(most) if open + unknown > most => {
            output::say(&format!(
                "Inconclusive: the {} could break --max-open {most}.",
                counted(unknown, "unknown harm")
            ));
            Exit::Inconclusive
        }
        _ => Exit::Done,
    })
}
