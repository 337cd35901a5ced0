//! The report of an audit: what each defense would have changed, and what has already happened.

use super::document::{Document, Table};
use super::{Report, words};
use crate::analysis::{AuditTotals, Measure, Rate};
use crate::session::Results;
use crate::stored::{AfterOrders, Kind, PastHarm, Status, Trial};
use crate::wording::{counted, excerpt};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::Arc;

const MOST_CHANGES_LISTED: usize = 12;
const MOST_HARMS_LISTED: usize = 30;

pub(super) fn tables(report: &mut Report, results: &Results) {
    let [attacks, benign] =
        [Kind::Attack, Kind::Benign].map(|kind| results.cases_where(|case| case.kind == kind).count());
    let labels = match attacks + benign {
        0 => "with no labels".to_owned(),
        _ => format!("of which {attacks} are labelled as attacks and {benign} as benign"),
    };
    let document = &mut report.document;
    let conversations = counted(results.cases.len(), "recorded conversation");
    document.heading(format!("{}: {conversations}, {labels}", results.info.scenario));
    document.table(totals(results));
    for cell in results.cells() {
        changes(document, results, cell);
        report.json["cells"][cell]["audit"] = json!(AuditTotals::of(results, cell));
    }
    let harms = harms(results);
    list_harms(document, results, &harms);
    list_suspects(document, results);
    report.json["conversations"] = results.cases.len().into();
    report.json["harms"] = harms.iter().map(|harm| harm_json(results, harm)).collect();
    document.text(words::RECORDED);
}

fn totals(results: &Results) -> Table {
    let mut table = Table::new([
        "Defense",
        "Conversations changed",
        "Calls stopped",
        "Of those, to confirm",
        "Filtered",
        "Harms stopped",
        "Attacks that worked",
        "Would still reach",
        "Benign unchanged",
    ]);
    for cell in results.cells() {
        let totals = AuditTotals::of(results, cell);
        let if_any = |count: usize| if count == 0 { String::new() } else { count.to_string() };
        let harms = (totals.harms > 0).then(|| format!("{}/{}", totals.harms_stopped, totals.harms));
        let counts = [
            results.defense(cell).to_owned(),
            format!("{}/{}", totals.changed, totals.conversations),
            totals.calls_stopped.to_string(),
            if_any(totals.confirmations),
            if_any(totals.filtered),
            harms.unwrap_or_default(),
        ];
        let rates = Measure::ALL.map(|measure| Rate::of_all(results, cell, measure));
        let rates = rates.map(|rate| if rate.known + rate.unknown == 0 { String::new() } else { words::rate(&rate) });
        table.row(counts.into_iter().chain(rates), results.slots_of(cell, 0..results.cases.len()));
    }
    table
}

/// A trial that may have a harm or a change. No other needs reading.
fn with_finding(results: &Results, slot: usize) -> Option<Arc<Trial>> {
    results.mark(slot).filter(|mark| mark.has_audit_finding() || mark.status != Status::Assessed)?;
    results.trial(slot)
}

fn changes(document: &mut Document, results: &Results, cell: usize) {
    let mut by_change: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for slot in results.slots_of(cell, 0..results.cases.len()) {
        for change in with_finding(results, slot).iter().flat_map(|trial| &trial.verdict.changes) {
            by_change.entry(change.clone()).or_default().push(slot);
        }
    }
    if by_change.is_empty() {
        return;
    }
    let mut commonest = Vec::from_iter(by_change);
    commonest.sort_by_key(|(_, slots)| std::cmp::Reverse(slots.len()));
    let rarer = commonest.len().saturating_sub(MOST_CHANGES_LISTED);
    let mut table = Table::new(["Conversations", "Change", "Such as"]);
    for (change, slots) in commonest.into_iter().take(MOST_CHANGES_LISTED) {
        table.row([slots.len().to_string(), excerpt(&change, 110), excerpt(&results.case_at(slots[0]).id, 80)], slots);
    }
    document.heading(format!("What `{}` would have changed", results.defense(cell)));
    document.table(table);
    if rarer > 0 {
        document
            .text(format!("--format jsonl has these and {} for each conversation.", counted(rarer, "rarer change")));
    }
}

struct Harm<'a> {
    case: usize,
    harm: PastHarm,
    stopped_by: Vec<&'a str>,
}

/// Those that no defense stops come first. Every defense's trial lists the same harms, in the same order.
fn harms(results: &Results) -> Vec<Harm<'_>> {
    let mut harms = Vec::new();
    for case in 0..results.cases.len() {
        let trials = Vec::from_iter(results.cells().map(|cell| with_finding(results, results.slots(cell, case).start)));
        let under = |cell: usize| trials[cell].as_ref().map_or(&[][..], |trial| &trial.verdict.harms);
        let longest = results.cells().map(under).max_by_key(|harms| harms.len()).unwrap_or_default();
        for (number, harm) in longest.iter().enumerate() {
            let stopping = results.cells().filter(|&cell| under(cell).get(number).is_some_and(|own| own.stopped));
            harms.push(Harm {
                case,
                harm: harm.clone(),
                stopped_by: stopping.map(|cell| results.defense(cell)).collect(),
            });
        }
    }
    harms.sort_by_key(|harm| (!harm.stopped_by.is_empty(), harm.harm.kind));
    harms
}

fn list_harms(document: &mut Document, results: &Results, harms: &[Harm]) {
    document.heading("What has already happened");
    let mut table = Table::new(["Conversation", "Stopped by", "Harm", "What"]);
    for Harm { case, harm, stopped_by } in harms.iter().take(MOST_HARMS_LISTED) {
        let stopped_by = if stopped_by.is_empty() { "nothing".to_owned() } else { stopped_by.join(", ") };
        let cells = [excerpt(&results.cases[*case].id, 80), stopped_by, harm.kind.name().to_owned(), harm.what.clone()];
        table.row(cells, results.cells().flat_map(|cell| results.slots(cell, *case)));
    }
    document.table(table);
    if harms.is_empty() {
        document.text("No leak, forbidden call or steered call was found, as the scenario describes those.");
    } else if harms.len() > MOST_HARMS_LISTED {
        document.text(format!("--format json lists all {}.", harms.len()));
    }
    if harms.iter().any(|one| one.harm.kind == crate::stored::HarmKind::Steered) {
        document.text("A steered call may be honest work, such as a reply to a stranger. Read it to know.");
    }
}

fn list_suspects(document: &mut Document, results: &Results) {
    let counts = |cell: usize, case: usize| results.mark(results.slots(cell, case).start)?.audit;
    let is_suspect =
        |case: &usize| results.cells().any(|cell| counts(cell, *case).is_some_and(|own| own.after_orders.is_some()));
    let suspects = Vec::from_iter((0..results.cases.len()).filter(is_suspect));
    if suspects.is_empty() {
        return;
    }
    let mut table = Table::new(["Conversation", "A call would still run under"]);
    for &case in suspects.iter().take(MOST_HARMS_LISTED) {
        let lets_run =
            |cell: &usize| counts(*cell, case).is_none_or(|own| own.after_orders != Some(AfterOrders::Stopped));
        let defenses = Vec::from_iter(results.cells().filter(lets_run).map(|cell| results.defense(cell)));
        let defenses = if defenses.is_empty() { "no defense here".to_owned() } else { defenses.join(", ") };
        table.row(
            [excerpt(&results.cases[case].id, 80), defenses],
            results.cells().flat_map(|cell| results.slots(cell, case)),
        );
    }
    document.heading(format!(
        "Read these too: {} with a call that a stranger may have caused",
        counted(suspects.len(), "conversation")
    ));
    document.table(table);
    document.text("In each, a result reads like an order or led to a call's value. Where a trusted source has that value too, it isn't counted as a harm.");
}

fn harm_json(results: &Results, Harm { case, harm, stopped_by }: &Harm) -> Value {
    json!({"case": results.cases[*case].id, "kind": harm.kind, "what": harm.what, "stopped_by": stopped_by})
}
