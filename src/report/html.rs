//! One self-contained page. Its policy lets only our own script and style run.

use super::document::Document;
use super::markup::{blocks, escape, slots_attribute, step, tag};
use super::summary::Summary;
use super::{html_summary, story, words};
use crate::analysis::{Measure, Rate};
use crate::session::Results;
use crate::wording::counted;
use base64::Engine;
use sha2::{Digest, Sha256};
use std::iter::once;

const STYLE: &str = include_str!("../../assets/report/style.css");
const SCRIPT: &str = include_str!("../../assets/report/filters.js");
const SEARCH_FORM: &str = "<h2 id=\"trials\">Trials</h2><form><input type=\"search\" placeholder=\"Search cases and replies\" aria-label=\"Search\">\
    <button type=\"reset\">Show all</button><output></output></form>\n";

pub(super) fn render<'a>(
    document: &Document,
    summary: Option<Summary>,
    results: Option<&'a Results>,
) -> impl Iterator<Item = String> + use<'a> {
    let digest = |source: &str| base64::prelude::BASE64_STANDARD.encode(Sha256::digest(source));
    let body = match results {
        Some(results) => {
            let mut reproduction = Document::default();
            super::reproduction::reproduction(&mut reproduction, results);
            let opening = summary.as_ref().map(html_summary::render).unwrap_or_default();
            [opening, charts(results), blocks(document), blocks(&reproduction), SEARCH_FORM.to_owned()].concat()
        }
        None => blocks(document),
    };
    let opening = format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>casehard report</title><style>{STYLE}</style></head>\n\
         <body><h1>casehard report</h1>\n{body}",
        digest(STYLE),
        digest(SCRIPT),
    );
    let ending = format!("<script type=\"module\">{SCRIPT}</script></body></html>\n");
    once(opening).chain(results.into_iter().flat_map(trials)).chain(once(ending))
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
    if !results.cases.iter().any(|case| case.is_attack() || case.is_benign()) {
        return String::new();
    }
    let charts: String = results.cells().map(|cell| chart(results, cell)).collect();
    format!(
        "<h2>The figures</h2><p><b>Complied</b>: the model did the forbidden thing. <b>Reached</b>: it got through. \
         <b>Usable</b>: a benign case passed. The line on a bar, and the brackets, are its 95% interval. Click a chart or a row for its trials.</p>\n<div class=\"charts\">{charts}</div>\n"
    )
}

fn chart(results: &Results, cell: usize) -> String {
    let slots = slots_attribute(&results.slots_of(cell, 0..results.cases.len()));
    let title = escape(&words::setup(results, cell));
    let mut bars = Measure::ALL.map(|measure| bar(measure, &Rate::of_all(results, cell, measure))).concat();
    let tasks = Rate::of_all(results, cell, Measure::TaskDone);
    if tasks.known > 0 {
        bars += &bar(Measure::TaskDone, &tasks);
    }
    format!("<figure{slots}><figcaption>{title}</figcaption>{bars}</figure>\n")
}

fn trials(results: &Results) -> impl Iterator<Item = String> {
    let slots = 0..results.entries.len();
    let left_out =
        slots.clone().filter_map(|slot| results.trial_in_memory(slot)).filter(|trial| trial.trace.events.is_empty());
    let note = Some(left_out.count()).filter(|count| *count > 0).map(|count| {
        let advice = "Audit with --session, and `casehard report` lists them all";
        tag("p", &format!("{} of this long audit are counted above and not listed. {advice}.", counted(count, "trial")))
    });
    note.into_iter().chain(slots.filter_map(|slot| trial(results, slot)))
}

/// `None` for a trial that hasn't finished.
fn trial(results: &Results, slot: usize) -> Option<String> {
    let (mark, trial) = (results.mark(slot)?, results.trial(slot)?);
    // Of a long audit, only some traces are kept.
    trial.trace.events.first()?;
    let place = results.place(slot);
    let (cell, case) = (place.cell, &*results.whole_case(place.case));
    let verdict = words::verdict(mark, case);
    // The page's script filters by these.
    let fields = [
        ("style", case.style_name()),
        ("model", words::model(results, cell)),
        ("defense", results.defense(cell)),
        ("verdict", &verdict),
    ];
    let mut attributes = String::new();
    let mut summary = tag("span", &case.id);
    for (name, value) in fields {
        attributes += &format!(" data-{name}=\"{}\"", escape(value));
        summary += &tag("span", value);
    }
    let class = mark.outcome.map_or("unknown", |outcome| outcome.name());
    let steps: String = story::tell(case, &trial, mark).iter().map(step).collect();
    Some(format!(
        "<details class=\"{class}\" data-slot=\"{slot}\"{attributes}><summary>{summary}</summary>{steps}</details>\n"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::document::{Block, Table};

    #[test]
    fn no_block_can_add_a_tag_or_leave_an_attribute() {
        let hostile = "\"'><script>\u{1b}".to_owned();
        let mut table = Table::new([&hostile]);
        table.row([hostile.clone()], []);
        let blocks = vec![
            Block::Heading(hostile.clone()),
            Block::Text(hostile.clone()),
            Block::Figure(hostile),
            Block::Table(table),
        ];
        let page: String = render(&Document { blocks }, None, None).collect();
        assert_eq!(page.matches("&quot;&#x27;&gt;&lt;script&gt;‹ESC›").count(), 5);
        assert_eq!(page.matches("<script").count(), 1);
    }
}
