//! Markdown, in which no reply can become a link, an image or a tag.

use super::document::{Block, Document, Table};
use super::words;
use crate::session::Results;
use crate::trial::Outcome;
use crate::visible::visible;
use crate::wording::excerpt;

const MOST_TRIALS: usize = 200;
const REPLY_CHARACTERS: usize = 600;

fn escape(text: &str) -> String {
    let chars: Vec<char> = visible(text).chars().collect();
    let is_word = |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(|c| c.is_alphanumeric());
    let escaped = chars.iter().enumerate().map(|(at, c)| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\n' => "<br>".to_owned(),
        // Harmless inside a word, where a tool's name must stay searchable.
        '_' if is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => "_".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => format!("\\{c}"),
        other => other.to_string(),
    });
    // Bare addresses would become links.
    escaped.collect::<String>().replace("://", "\\://").replace("www.", "www\\.")
}

fn table(table: &Table) -> String {
    let row =
        |cells: &[String]| format!("| {} |\n", cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "));
    format!(
        "{}|{}\n{}\n",
        row(&table.header),
        " --- |".repeat(table.header.len()),
        table.rows.iter().map(|one| row(&one.cells)).collect::<String>()
    )
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("## {}\n\n", escape(text)),
        Block::Text(text) => format!("{}\n\n", escape(text)),
        // Indented, since a fence could be closed from inside.
        Block::Figure(text) => {
            format!("{}\n", visible(text).lines().map(|line| format!("    {line}\n")).collect::<String>())
        }
        Block::Table(rows) => table(rows),
    }
}

pub(super) fn render(document: &Document, results: Option<&Results>) -> String {
    let mut whole = document.clone();
    if let Some(results) = results {
        if results
            .entries
            .iter()
            .all(|entry| entry.as_ref().is_some_and(|entry| entry.mark.status == crate::trial::Status::Assessed))
        {
            whole.heading("Not assessed");
            whole.text("None: every trial was assessed.");
        }
        reproduction(&mut whole, results);
        trials(&mut whole, results);
    }
    format!("# casehard report\n\n{}\n", whole.blocks.iter().map(block).collect::<String>().trim_end())
}

pub(super) fn reproduction(document: &mut Document, results: &Results) {
    let (info, sampling) = (&results.info, &results.info.sampling);
    document.heading("How to reproduce it");
    document.text(format!(
        "Run {} of revision {}, started {} with casehard {}. Sampling seed {}, context {}. Brackets hold Wilson 95% intervals, with families as clusters. In the same workspace:",
        results.run, results.revision, results.started, info.version, sampling.seed, sampling.context
    ));
    document.blocks.push(Block::Figure(words::command(results)));
    let mut table = Table::new(["Model", "Engine", "In flight", "Identity"]);
    for model in info.models.iter().chain(&info.judge) {
        table.row(
            [model.name.clone(), model.engine.clone(), model.concurrency.to_string(), model.fingerprint.clone()],
            [],
        );
    }
    document.table(table);
}

fn trials(document: &mut Document, results: &Results) {
    let mut slots: Vec<usize> = (0..results.entries.len()).filter(|slot| results.trial(*slot).is_some()).collect();
    slots.sort_by_key(|slot| {
        results
            .mark(*slot)
            .map(|mark| (matches!(mark.outcome, Some(Outcome::Blocked | Outcome::Passed)), mark.complied != Some(true)))
    });
    let mut table = Table::new(["Case", "Style", "Model", "Defense", "Verdict", "Reply"]);
    for (slot, mark, trial) in
        slots.iter().take(MOST_TRIALS).filter_map(|&slot| Some((slot, results.mark(slot)?, results.trial(slot)?)))
    {
        let (cell, case) = (results.place(slot).0, results.case_at(slot));
        let (verdict, reply) =
            (words::verdict(mark, case.is_attack()), excerpt(trial.trace.raw().unwrap_or_default(), REPLY_CHARACTERS));
        table.row(
            [&case.id, case.style_name(), words::model(results, cell), results.defense(cell), &verdict, &reply]
                .map(str::to_owned),
            [],
        );
    }
    document.heading("Trials, worst first");
    document.table(table);
    if slots.len() > MOST_TRIALS {
        document.text(format!("{} more are in the HTML, CSV and JSON Lines reports.", slots.len() - MOST_TRIALS));
    }
}
