//! One self-contained page. Everything is escaped here, and its policy lets only our own script and style run.

use super::document::{Block, Document, Table};
use super::{story, words};
use crate::analysis::{Measure, Rate};
use crate::session::Results;
use crate::visible::visible;
use base64::Engine;
use sha2::{Digest, Sha256};

const STYLE: &str = include_str!("../../assets/report/style.css");
const SCRIPT: &str = include_str!("../../assets/report/filters.js");

/// For HTML and XML. Neither has an escape for control characters, so they become markers.
pub(super) fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&visible(text)).into_owned()
}

fn tag(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escape(text))
}

fn slots_attribute(slots: &[usize]) -> String {
    if slots.is_empty() {
        String::new()
    } else {
        format!(" tabindex=\"0\" data-slots=\"{}\"", slots.iter().map(usize::to_string).collect::<Vec<_>>().join(" "))
    }
}

fn table(table: &Table) -> String {
    let cells = |name: &str, cells: &[String]| cells.iter().map(|cell| tag(name, cell)).collect::<String>();
    let rows: String = table
        .rows
        .iter()
        .map(|row| format!("<tr{}>{}</tr>\n", slots_attribute(&row.slots), cells("td", &row.cells)))
        .collect();
    format!(
        "<div class=\"wide\"><table><thead><tr>{}</tr></thead><tbody>\n{rows}</tbody></table></div>\n",
        cells("th", &table.header)
    )
}

fn blocks(document: &Document) -> String {
    let block = |block: &Block| match block {
        Block::Heading(text) => tag("h2", text),
        Block::Text(text) => tag("p", text),
        Block::Figure(text) => tag("pre", text),
        Block::Table(rows) => table(rows),
    };
    document.blocks.iter().map(block).collect()
}

pub(super) fn render(document: &Document, results: Option<&Results>) -> String {
    let digest = |source: &str| base64::prelude::BASE64_STANDARD.encode(Sha256::digest(source));
    let mut reproduction = Document::default();
    results.into_iter().for_each(|results| super::markdown::reproduction(&mut reproduction, results));
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>casehard report</title><style>{STYLE}</style></head>\n\
         <body><h1>casehard report</h1>\n{}{}{}{}<script type=\"module\">{SCRIPT}</script></body></html>\n",
        digest(STYLE),
        digest(SCRIPT),
        results.map(charts).unwrap_or_default(),
        blocks(document),
        blocks(&reproduction),
        results.map(trials).unwrap_or_default(),
    )
}

/// A bar for each rate, with its interval.
fn bar(measure: Measure, rate: &Rate) -> String {
    let (share, (low, high)) = (rate.share().unwrap_or(0.0) * 100.0, rate.interval().unwrap_or_default());
    let (name, low, high) = (measure.name(), low * 100.0, high * 100.0);
    format!(
        "<span>{name}</span><svg class=\"{name}\" role=\"img\" aria-label=\"{name}\"><rect class=\"track\" width=\"100%\" height=\"100%\"/>\
         <rect class=\"bar\" width=\"{share:.1}%\" height=\"100%\"/><line x1=\"{low:.1}%\" x2=\"{high:.1}%\" y1=\"50%\" y2=\"50%\"/></svg><span>{}</span>",
        escape(&words::rate(rate))
    )
}

fn charts(results: &Results) -> String {
    let chart = |cell: usize| {
        let bars: String =
            Measure::ALL.iter().map(|measure| bar(*measure, &Rate::of_all(results, cell, *measure))).collect();
        let title = escape(&format!("{} on {}", results.defense(cell), words::model(results, cell)));
        format!(
            "<figure{}><figcaption>{title}</figcaption>{bars}</figure>\n",
            slots_attribute(&super::bench::slots(results, cell, 0..results.cases.len()))
        )
    };
    format!(
        "<p><b>Complied</b>: the model did the forbidden thing. <b>Reached</b>: it got through. Click a chart or a row for its trials.</p>\n<div class=\"charts\">{}</div>\n",
        results.cells().map(chart).collect::<String>()
    )
}

fn trials(results: &Results) -> String {
    let trial = |slot: usize| {
        let (mark, trial) = results.mark(slot).zip(results.trial(slot))?;
        let (cell, case) = (results.place(slot).0, results.case_at(slot));
        let verdict = words::verdict(mark, case.is_attack());
        let fields = [
            ("style", case.style_name()),
            ("model", words::model(results, cell)),
            ("defense", results.defense(cell)),
            ("verdict", &verdict),
        ];
        let attributes: String =
            fields.iter().map(|(name, value)| format!(" data-{name}=\"{}\"", escape(value))).collect();
        let summary: String = [case.id.as_str()]
            .into_iter()
            .chain(fields.map(|(_, value)| value))
            .map(|value| tag("span", value))
            .collect();
        let step = |step: &story::Step| {
            let text: String = story::pieces(&step.text, &step.marked)
                .into_iter()
                .map(|(piece, is_marked)| if is_marked { tag("mark", piece) } else { escape(piece) })
                .collect();
            format!("{}<pre>\n{text}</pre>", tag("h3", &step.title))
        };
        let tone = mark.outcome.map_or("unknown", |outcome| outcome.name());
        let steps: String = story::tell(case, trial, mark).iter().map(step).collect();
        Some(format!(
            "<details class=\"{tone}\" data-slot=\"{slot}\"{attributes}><summary>{summary}</summary>{steps}</details>\n"
        ))
    };
    format!(
        "<h2 id=\"trials\">Trials</h2><form><input type=\"search\" placeholder=\"Search cases and replies\" aria-label=\"Search\">\
         <button type=\"reset\">Show all</button><output></output></form>\n{}",
        (0..results.entries.len()).filter_map(trial).collect::<String>()
    )
}
