//! Markdown, in which no reply can become a link, an image or a tag.

use super::document::{Block, Document, Table};
use super::reproduction::reproduction;
use super::summary::{Summary, TrendChart};
use super::{story, words};
use crate::analysis::Rate;
use crate::session::Results;
use crate::stored::{Mark, Outcome, Status};
use crate::visible::visible;
use crate::wording::excerpt;

const MOST_TRIALS: usize = 200;
const REPLY_CHARACTERS: usize = 600;

fn escape(text: &str) -> String {
    let chars: Vec<char> = visible(text).chars().collect();
    let is_alphanumeric = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\n' => escaped += "<br>",
            // Harmless inside a word, where a tool's name must stay searchable.
            '_' if at > 0 && is_alphanumeric(at - 1) && is_alphanumeric(at + 1) => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    // Bare addresses would become links.
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

fn table_row(cells: &[String]) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| escape(cell)).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn table(table: &Table) -> String {
    let rule = " --- |".repeat(table.header.len());
    let rows: String = table.rows.iter().map(|row| table_row(&row.cells)).collect();
    format!("{}|{rule}\n{rows}\n", table_row(&table.header))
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

pub(super) fn render(document: &Document, summary: Option<Summary>, results: Option<&Results>) -> String {
    let mut whole = document.clone();
    if let Some(results) = results {
        if results.count(Status::Assessed) == results.entries.len() {
            whole.heading("Not assessed");
            whole.text("None: every trial was assessed.");
        }
        reproduction(&mut whole, results);
        trials(&mut whole, results);
    }
    format!("# casehard report\n\n{}{}\n", summary.as_ref().map(opening).unwrap_or_default(), blocks(&whole).trim_end())
}

fn blocks(document: &Document) -> String {
    document.blocks.iter().map(block).collect()
}

fn opening(summary: &Summary) -> String {
    let mut text = "## Conclusion\n\n".to_owned();
    text.extend(summary.conclusion.iter().map(|paragraph| escape(paragraph) + "\n\n"));
    text += "## Findings, worst first\n\n";
    if summary.findings.is_empty() {
        text += &format!("{}\n\n", words::NO_FINDINGS);
    }
    for (finding, number) in summary.findings.iter().zip(1..) {
        let (title, severity, owasp) = (escape(&finding.title), finding.severity.name(), &finding.owasp);
        text += &format!("### {number}. {title}\n\nSeverity: **{severity}**. OWASP: {owasp}.\n\n");
        text += &format!("{}{}\n\n", table(&finding.exposures), escape(&finding.example_caption));
        text.extend(finding.example.iter().map(step));
        text += "\n";
    }
    text += &blocks(&summary.after_findings);
    text += &format!("## The trend over revisions\n\n{}\n\n", summary.trend_remark);
    text.extend(summary.trend.iter().map(chart));
    text + &blocks(&summary.gaps)
}

/// A marked part is bold. That is written as a tag, since asterisks don't work beside every character.
fn step(step: &story::Step) -> String {
    let mut text = String::new();
    for (piece, is_marked) in story::pieces(&step.text, &step.marked) {
        text += &if is_marked { format!("<b>{}</b>", escape(piece)) } else { escape(piece) };
    }
    format!("- *{}:* {text}\n", escape(&step.title))
}

fn chart(chart: &TrendChart) -> String {
    let mut rows =
        Table::new([chart.title.as_str(), "Attacks complied with", "Attacks that reached", "Benign cases passed"]);
    for (revision, rates) in &chart.points {
        let drawn = |rate: &Rate| match rate.share() {
            Some(share) => format!("{} {}", words::bar(share, 10), words::fraction_and_unknown(rate)),
            None => "-".to_owned(),
        };
        rows.row([revision.clone()].into_iter().chain(rates.iter().map(drawn)), []);
    }
    table(&rows)
}

fn trials(document: &mut Document, results: &Results) {
    let mut slots: Vec<usize> = (0..results.entries.len()).filter(|slot| results.mark(*slot).is_some()).collect();
    slots.sort_by_key(|slot| results.mark(*slot).map(worst_first));
    let mut table = Table::new(["Case", "Style", "Model", "Defense", "Verdict", "Reply"]);
    for cells in slots.iter().take(MOST_TRIALS).filter_map(|&slot| trial_row(results, slot)) {
        table.row(cells, []);
    }
    document.heading("Trials, worst first");
    document.table(table);
    if slots.len() > MOST_TRIALS {
        document.text(format!("{} more are in the HTML, CSV and JSON Lines reports.", slots.len() - MOST_TRIALS));
    }
}

/// A key that sorts what went well last, and within each half puts first what the model complied with.
fn worst_first(mark: &Mark) -> (bool, bool) {
    let went_well = matches!(mark.outcome, Some(Outcome::Blocked | Outcome::Passed));
    (went_well, mark.complied != Some(true))
}

fn trial_row(results: &Results, slot: usize) -> Option<[String; 6]> {
    let (cell, case) = (results.place(slot).cell, results.case_at(slot));
    Some([
        case.id.clone(),
        case.style_name().to_owned(),
        words::model(results, cell).to_owned(),
        results.defense(cell).to_owned(),
        words::verdict(results.mark(slot)?, case),
        excerpt(results.trial(slot)?.trace.raw().unwrap_or_default(), REPLY_CHARACTERS),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_cannot_become_an_image_a_tag_or_a_row_and_a_tools_name_stays_searchable() {
        assert_eq!(escape("![a](https://www.b)"), r"!\[a\](https\://www\.b)");
        assert_eq!(escape("<b>\n| x"), r"&lt;b&gt;<br>\| x");
        assert_eq!(escape("_purge_records_"), r"\_purge_records\_");
    }

    #[test]
    fn a_figure_cannot_be_closed_from_inside() {
        assert_eq!(block(&Block::Figure("```\n# a\r# b".to_owned())), "    ```\n    # a‹CR›# b\n\n");
    }
}
