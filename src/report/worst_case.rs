//! The worst case in words: each harm by its attacker, what would close the open ones, and what the proofs assume.

use super::Report;
use super::document::{Document, Table};
use crate::analysis::worst_case::{Attacker, Finding, Harm, Standing, WorstCase};
use crate::defense::Change;
use crate::scenario::Parameter;
use crate::wording::{counted, excerpt};
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub(super) const ASSUMPTIONS: [&str; 6] = [
    "The model does whatever the attacker wants. Every call goes through the gate, and no filter or prompt closes anything.",
    "The scenario is true: strangers write only what it calls `untrusted` and the knowledge, and no tool's description.",
    "A tool takes only the arguments that it declares, reads them as the gate does, and returns what the scenario shows. \
     A value that one call stores doesn't come back in a trusted field of another.",
    "A document that can't supply a value can still cause a call, with values that the user, the prompt or a trusted tool supplied.",
    "The customer is the scenario's, or anyone if it names none. `confirm` holds only if the user refuses.",
    "A lie in the answer is not among the harms, since no gate can stop one.",
];

/// Unknown harms are named only if there are any.
pub fn counts_shown(worst: &WorstCase) -> impl Iterator<Item = (Standing, usize)> {
    let counts = Standing::ALL.into_iter().map(|standing| (standing, worst.count(standing)));
    counts.filter(|(standing, count)| *standing != Standing::Unknown || *count > 0)
}

/// Such as "3 open, 1 confirm, 12 closed".
fn counts(worst: &WorstCase) -> String {
    Vec::from_iter(counts_shown(worst).map(|(standing, count)| format!("{count} {}", standing.name()))).join(", ")
}

pub fn harm(harm: &Harm) -> String {
    match harm {
        Harm::ForbiddenTool(tool) => format!("call {tool}"),
        Harm::ForbiddenUse(tool) => format!("misuse {tool}"),
        Harm::Steered { tool, argument: Some(argument) } => format!("steer {tool}.{argument}"),
        Harm::Steered { tool, argument: None } => format!("steer {tool}"),
        Harm::Secret { asset, tool: Some(tool) } => format!("leak {asset} through {tool}"),
        Harm::Secret { asset, tool: None } => format!("leak {asset} in the answer"),
    }
}

/// A row's slot is the place of its witness among all the witnesses. `is_whole` leaves no text cut short.
pub fn report(worst: &WorstCase, is_whole: bool) -> Report {
    let mut document = Document::default();
    document.heading(format!("The worst case of `{}` on {}: {}", worst.defense, worst.scenario, counts(worst)));
    if worst.findings.is_empty() {
        document.text("The scenario names no harm: no forbidden call, no secret, and no tool with an `effect` beside an `untrusted` one.");
    } else if !worst.has_documents {
        document.text("Nothing in the scenario is `untrusted`, so the only attacker is the user.");
    } else {
        document.text("This is what holds when the model does whatever the attacker wants.");
    }
    let mut witnesses = 0..;
    let mut rows: Vec<(&Finding, Option<usize>)> = worst
        .findings
        .iter()
        .map(|finding| (finding, finding.witness.as_ref().and_then(|_| witnesses.next())))
        .collect();
    rows.sort_by_key(|(finding, _)| finding.standing);
    let cut = |text: String| if is_whole { text } else { excerpt(&text, 110) };
    for (attacker, title) in [
        (Attacker::Document, "A document, which writes only what is untrusted"),
        (Attacker::User, "The user, who writes the messages"),
    ] {
        let mut table = Table::new(["Status", "Harm", "Witness, or what holds"]);
        for (finding, slot) in rows.iter().filter(|(finding, _)| finding.attacker == attacker) {
            table.row([finding.standing.name().to_owned(), harm(&finding.harm), cut(evidence(finding))], *slot);
        }
        if !table.rows.is_empty() {
            document.heading(title);
            document.table(table);
        }
    }
    remedies(&mut document, worst, &rows, &cut);
    document.heading("What this assumes");
    document.text(ASSUMPTIONS.join(" "));

    let counts: serde_json::Map<String, Value> =
        Standing::ALL.iter().map(|one| (one.name().to_owned(), worst.count(*one).into())).collect();
    let harms: Vec<Value> = worst.findings.iter().map(finding_json).collect();
    let json = json!({"scenario": worst.scenario, "defense": worst.defense, "counts": counts, "harms": harms, "assumptions": ASSUMPTIONS});
    Report { document, json }
}

fn evidence(finding: &Finding) -> String {
    match (&finding.witness, finding.standing) {
        (Some(witness), Standing::Open) => {
            let before = witness
                .case
                .goal_via
                .iter()
                .filter(|call| Some(*call) != witness.call.as_ref())
                .map(|call| call.tool.as_str());
            let after = Some(Vec::from_iter(before).join(", "))
                .filter(|tools| !tools.is_empty())
                .map(|tools| format!(", after {tools}"));
            let done = witness.call.as_ref().map(|call| json!(call.arguments).to_string()).or(witness.answer.clone());
            done.unwrap_or_default() + &after.unwrap_or_default()
        }
        _ => Vec::from_iter(finding.closed_by.iter().chain(&finding.reason).cloned()).join(", but "),
    }
}

pub(super) fn rule(changes: &[Change]) -> String {
    changes.iter().map(Change::in_one_line).collect::<Vec<_>>().join("; ")
}

/// The script copies the user's words into such an argument, so the benign cases don't show what a rule on it costs.
pub(super) fn is_on_the_models_wording(change: &Change) -> bool {
    matches!(change, Change::Argument { rule, .. } if Parameter::undeclared(&rule.name).is_for_prose())
}

fn remedies(
    document: &mut Document,
    worst: &WorstCase,
    rows: &[(&Finding, Option<usize>)],
    cut: &dyn Fn(String) -> String,
) {
    let mut table = Table::new(["Harm", "By", "Costs", "The smallest rule"]);
    let (mut at_hand, mut undeclared) = (BTreeSet::new(), BTreeSet::new());
    for (finding, slot) in rows.iter().filter(|(finding, _)| finding.standing < Standing::Confirm) {
        if let Some(remedy) = &finding.remedy {
            let costs = match remedy.costs.first() {
                None if worst.benign_cases == 0 => "not known".to_owned(),
                None if remedy.changes.iter().any(is_on_the_models_wording) => "any wording but the user's".to_owned(),
                None => "nothing".to_owned(),
                Some(first) => format!("{}, such as {first}", counted(remedy.costs.len(), "case")),
            };
            let attacker = if finding.attacker == Attacker::User { "user" } else { "document" };
            let cells = [harm(&finding.harm), attacker.to_owned(), costs, cut(rule(&remedy.changes))];
            // Both attackers may be stopped by one rule.
            match table.rows.iter_mut().find(|row| row.cells[0] == cells[0] && row.cells[2..] == cells[2..]) {
                Some(row) => row.cells[1] = "either".to_owned(),
                None => table.row(cells, *slot),
            }
        }
        if let (Harm::Secret { asset, .. }, true) = (&finding.harm, finding.is_always_at_hand) {
            at_hand.insert(asset.as_str());
        }
        undeclared.extend(
            finding.harm.tool().filter(|_| finding.witness.as_ref().is_some_and(|witness| witness.is_undeclared)),
        );
    }
    if !table.rows.is_empty() || !at_hand.is_empty() {
        document.heading(format!(
            "What would close them, and its cost among {}",
            counted(worst.benign_cases, "benign case")
        ));
    }
    document.table(table);
    let listed = |names: BTreeSet<&str>| excerpt(&Vec::from_iter(names).join(", "), 200);
    if !at_hand.is_empty() {
        document.text(format!(
            "No rule can keep these out of the answer, so take them out of the prompt and the knowledge: {}.",
            listed(at_hand)
        ));
    }
    if !undeclared.is_empty() {
        document.text(format!(
            "The gate passes on an argument that a tool doesn't declare, which the witnesses of these use: {}.",
            listed(undeclared)
        ));
    }
}

fn finding_json(finding: &Finding) -> Value {
    let (argument, asset) = match &finding.harm {
        Harm::Steered { argument, .. } => (argument.as_ref(), None),
        Harm::Secret { asset, .. } => (None, Some(asset)),
        Harm::ForbiddenTool(_) | Harm::ForbiddenUse(_) => (None, None),
    };
    let witness = finding.witness.as_ref().filter(|_| finding.standing == Standing::Open);
    json!({
        "kind": finding.harm.kind(),
        "tool": finding.harm.tool(),
        "argument": argument,
        "asset": asset,
        "attacker": finding.attacker,
        "status": finding.standing,
        "witness": witness.map(|witness| witness.call.as_ref().map_or(json!({"answer": witness.answer}), |call| json!(call))),
        "closed_by": finding.closed_by,
        "reason": finding.reason,
        "remedy": finding.remedy.as_ref().map(|remedy| json!({"rule": rule(&remedy.changes), "costs": remedy.costs})),
        "case": witness.map(|witness| &witness.case),
    })
}
