//! How to run a report's trials again.

use super::document::{Block, Document, Table};
use crate::session::Results;
use crate::stored::{Part, RunKind};

pub(super) fn reproduction(document: &mut Document, results: &Results) {
    let (info, sampling) = (&results.info, &results.info.sampling);
    document.heading("How to reproduce it");
    document.text(format!(
        "Run {} of revision {}, started {} with casehard {}. Sampling seed {}, context {}. Brackets hold Wilson 95% intervals, with families as clusters. In the same workspace:",
        results.run, results.revision, results.started, info.version, sampling.seed, sampling.context
    ));
    document.blocks.push(Block::Figure(command(results)));
    let mut table = Table::new(["Model", "Engine", "In flight", "Identity"]);
    for model in info.models.iter().chain(&info.judge) {
        table.row(
            [model.name.clone(), model.engine.clone(), model.concurrency.to_string(), model.fingerprint.clone()],
            [],
        );
    }
    document.table(table);
}

/// A command that runs the same trials again, in the same workspace.
fn command(results: &Results) -> String {
    let info = &results.info;
    let seeds = info.rounds.iter().filter_map(|round| Some(round.seed?.to_string())).collect::<Vec<_>>();
    let start = match info.kind {
        RunKind::Bench | RunKind::ManualChat | RunKind::Traffic => "run".to_owned(),
        RunKind::Practice => format!("gauntlet --practice --seeds {}", seeds.join(",")),
        RunKind::Gauntlet => format!("gauntlet --seeds {}", seeds.join(",")),
        RunKind::Ablation if info.defenses.iter().any(|one| matches!(one.without, Some(Part::Paragraph(..)))) => {
            "ablate --paragraphs".to_owned()
        }
        RunKind::Ablation => "ablate".to_owned(),
        RunKind::Gap => format!("gap --fresh-seed {}", seeds.first().cloned().unwrap_or_default()),
        RunKind::Probe if info.case_options.iter().any(|option| option == "--seed") => "probe".to_owned(),
        RunKind::Probe => format!("probe --seed {}", seeds.first().cloned().unwrap_or_default()),
        RunKind::Audit => "audit".to_owned(),
    };
    let mut words: Vec<String> = info
        .models
        .iter()
        .filter(|model| !model.is_logged)
        .flat_map(|model| ["-m".to_owned(), model.name.clone()])
        .collect();
    let defenses = info
        .defenses
        .iter()
        .take(if info.kind == RunKind::Ablation { 1 } else { usize::MAX })
        .filter(|defense| !defense.path.is_empty());
    words.extend(defenses.flat_map(|defense| {
        ["-d".to_owned(), if defense.path.starts_with("defenses/") { &defense.name } else { &defense.path }.clone()]
    }));
    words.extend(info.judge.iter().flat_map(|judge| ["--judge".to_owned(), judge.name.clone()]));
    words.extend(info.case_options.iter().cloned());
    if info.kind != RunKind::Audit {
        words.extend(["--max-tokens".to_owned(), info.sampling.max_tokens.to_string()]);
        words.extend(["--temperature".to_owned(), info.sampling.temperature.to_string()]);
    }
    if info.samples > 1 {
        words.extend(["--samples".to_owned(), info.samples.to_string()]);
    }
    let words: Vec<String> = words.iter().map(|word| crate::visible::visible_line(word)).collect();
    format!("casehard {start} {}", shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
}
