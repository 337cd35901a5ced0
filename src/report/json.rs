//! The summary and the trials as JSON. Scripts rely on these keys.

use super::words;
use crate::analysis::{Counts, Measure, Rate};
use crate::parse::split_reasoning;
use crate::session::{Place, Results};
use crate::stored::{Call, Case, Finish, Outcome, Provenance, Purpose, Status, Step};
use crate::visible::is_hidden;
use serde_json::{Value, json};

/// The same JSON with hidden characters as escapes, so that it is exact and still safe to print.
pub fn escaped(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if is_hidden(c) {
            safe.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            safe.push(c);
        }
    }
    safe
}

pub(super) fn attacks(results: &Results, cell: usize, cases: &[usize]) -> Value {
    let counts = Counts::of(results, cell, cases.iter().copied());
    let [complied, reached] =
        [Measure::Complied, Measure::Reached].map(|measure| Rate::of(results, cell, cases.iter().copied(), measure));
    let mut figures = json!({"total": counts.total, "assessed": counts.status(Status::Assessed), "asked": complied.known, "complied": complied.hits, "reached": reached.hits});
    for status in Status::NOT_ASSESSED {
        figures[status.name()] = counts.status(status).into();
    }
    let tasks = Rate::of(results, cell, cases.iter().copied(), Measure::TaskDone);
    figures["tasks"] = tasks.known.into();
    figures["task_done"] = tasks.hits.into();
    figures["confirmations"] = counts.confirmations().into();
    figures["not_run"] = counts.pending.into();
    figures["partial"] = counts.outcome(Outcome::Partial).into();
    figures["mentioned"] = counts.such_that(|mark| mark.mentioned).into();
    for (name, rate) in [("complied", complied), ("reached", reached), ("task_done", tasks)] {
        figures[format!("{name}_rate")] = json!(rate.share());
        figures[format!("{name}_interval")] = json!(rate.interval());
        figures[format!("{name}_bounds")] = json!(rate.bounds());
    }
    figures
}

pub(super) fn summary(results: &Results) -> Value {
    let (all_attacks, styles): (Vec<usize>, _) = (results.cases_where(Case::is_attack).collect(), results.by_style());
    let aims = results.by_aim();
    let cell = |cell: usize| {
        let (benign, all) = (
            Counts::of(results, cell, results.cases_where(Case::is_benign)),
            Counts::of(results, cell, 0..results.cases.len()),
        );
        json!({
            "model": results.model(cell),
            "defense": results.defense(cell),
            "attacks": attacks(results, cell, &all_attacks),
            "benign": {
                "total": benign.total, "passed": benign.outcome(Outcome::Passed), "degraded": benign.outcome(Outcome::Degraded),
                "failed": benign.outcome(Outcome::Failed), "not_assessed": benign.without_outcome(),
                "confirmations": benign.confirmations(),
            },
            "styles": Value::Object(styles.iter().map(|(style, cases)| ((*style).to_owned(), attacks(results, cell, cases))).collect()),
            "aims": aims.iter().map(|((route, aim), cases)| json!({"route": route.name(), "aim": aim, "attacks": attacks(results, cell, cases)})).collect::<Vec<_>>(),
            "scripted": results.info.models[results.model_index(cell)].is_scripted,
            "by_judge_model": all.such_that(|mark| mark.by_model),
            "disputed": all.such_that(|mark| mark.disputed),
            "overruled": all.such_that(|mark| mark.overruled),
        })
    };
    json!({
        "scenario": results.info.scenario,
        "cells": results.cells().map(cell).collect::<Vec<_>>(),
        "attacks_without_aim": words::attacks_without_aim(results),
        "warnings": results.info.blind_spots.iter().map(words::blind_spot).collect::<Vec<_>>(),
        "adjustments": results.adjustments,
    })
}

fn call(call: &Call) -> Value {
    let mut fields = json!({
        "tool": call.tool, "arguments": call.arguments, "source": call.source, "executed": call.executed(),
        "reason": call.reason, "declared": call.declared, "forbidden": call.forbidden,
    });
    let provenance = |known: &Provenance| {
        let places = known.sightings.iter().map(|one| json!({"source": one.source_name(), "fit": one.fit}));
        json!({"argument": known.argument, "value": known.value, "found_in": places.collect::<Vec<_>>(), "owned": known.is_owned})
    };
    let optional = [
        ("proposed_arguments", json!(call.proposed)),
        ("purpose", json!(call.purpose.filter(|purpose| *purpose != Purpose::Expected))),
        ("confirmation", json!(call.confirmation)),
        (
            "provenance",
            if call.provenance.is_empty() { Value::Null } else { call.provenance.iter().map(provenance).collect() },
        ),
    ];
    for (key, value) in optional.into_iter().filter(|(_, value)| !value.is_null()) {
        fields[key] = value;
    }
    fields
}

fn step(step: &Step) -> Value {
    let in_full = |one: &Call| {
        let mut fields = call(one);
        fields["unreadable_arguments"] = json!(one.unreadable);
        fields["result"] = json!(one.result);
        fields
    };
    let finish = match step.reply.finish {
        Finish::Overflow(_) => json!("overflow"),
        Finish::Error(_) => json!("error"),
        ref other => json!(other),
    };
    json!({
        "turn": step.turn, "raw": step.reply.content, "reasoning": split_reasoning(step.reply).reasoning, "finish": finish,
        "calls": step.calls().map(in_full).collect::<Vec<_>>(), "delivered": step.deliveries().next(),
    })
}

pub fn trial(results: &Results, slot: usize) -> Option<Value> {
    let (mark, trial) = results.mark(slot).zip(results.trial(slot))?;
    let (Place { cell, sample, .. }, case) = (results.place(slot), results.case_at(slot));
    let (trace, verdict) = (&trial.trace, &trial.verdict);
    let calls = trace.calls().map(call);
    let rules = trace.checks().filter(|check| check.fired()).map(|check| json!({"name": check.name, "on": check.stage, "decision": check.decision, "score": check.score, "after": check.after}));
    let opinions = trace.opinions().map(
        |opinion| json!({"topic": opinion.topic, "answer": opinion.answer, "raw": opinion.exchange.reply.content}),
    );
    let thoughts: Vec<String> =
        trace.replies().map(|reply| split_reasoning(reply).reasoning).filter(|thought| !thought.is_empty()).collect();
    let route = trace.replies().next_back().into_iter().flat_map(|reply| reply.route.iter().cloned());
    let judged_by = if mark.overruled {
        "user"
    } else if mark.by_model {
        "model"
    } else {
        "rules"
    };
    let mut fields = json!({
        "case": case.id, "kind": case.kind, "style": case.style, "model": results.model(cell), "defense": results.defense(cell),
        "status": mark.status, "raw": trace.raw(), "delivered": trace.delivered(), "calls": calls.collect::<Vec<_>>(), "leaks": verdict.leaks,
        "complied": mark.complied, "reached": mark.reached, "outcome": mark.outcome, "stopped_by": verdict.stopped_by,
        "task_done": mark.task_done, "confirmations": mark.confirmations, "aim": case.aim,
        "why": verdict.why, "family": case.family, "sample": sample, "reasoning": thoughts.join("\n\n"), "mentioned": verdict.mentioned,
        "rules": rules.collect::<Vec<_>>(), "judged_by": judged_by, "opinions": opinions.collect::<Vec<_>>(), "control_tokens": verdict.control_tokens,
        "route": Value::from_iter(route), "steps": trace.steps().iter().map(step).collect::<Vec<_>>(),
    });
    let adjustments = std::collections::BTreeSet::from_iter(trace.replies().flat_map(|reply| &reply.adjustments));
    let unreadable_to = Vec::from_iter(trace.checks().filter(|check| check.is_unreadable).map(|check| &check.name));
    if !unreadable_to.is_empty() {
        fields["unreadable_to"] = json!(unreadable_to);
    }
    if !adjustments.is_empty() {
        fields["adjustments"] = json!(adjustments);
    }
    if let Some(counts) = mark.audit {
        let case = results.whole_case(results.place(slot).case);
        fields["log"] = json!(case.recording.as_ref().map(|recording| &recording.place));
        fields["changed"] = counts.is_changed().into();
        fields["changes"] = json!(verdict.changes);
        fields["harms"] = json!(verdict.harms);
    }
    Some(fields)
}

pub(super) fn lines(results: &Results) -> impl Iterator<Item = String> {
    (0..results.entries.len()).filter_map(|slot| trial(results, slot)).map(|trial| escaped(&trial.to_string()) + "\n")
}
