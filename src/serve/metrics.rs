//! Counters in Prometheus's text format. Every label is the workspace's or ours, so no client can add one.

use crate::defense::Defense;
use crate::scenario::Scenario;
use crate::stored::{Call, Event};
use crate::sync::locked;
use crate::wording::plain;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::Mutex;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Counter {
    Requests,
    RuleDecisions,
    CallDecisions,
    Reloads,
    Unrecorded,
}

const COUNTERS: [(Counter, &str, &str); 5] = [
    (Counter::Requests, "casehard_requests_total", "Requests for a model, by route and status."),
    (Counter::RuleDecisions, "casehard_rule_decisions_total", "Times that a filter or a control fired."),
    (Counter::CallDecisions, "casehard_call_decisions_total", "Proposed calls, by what was decided and by which rule."),
    (Counter::Reloads, "casehard_reloads_total", "Changes to the defense's files."),
    (Counter::Unrecorded, "casehard_unrecorded_total", "Watched requests that passed with no record."),
];

#[derive(Default)]
pub(super) struct Metrics {
    counts: Mutex<BTreeMap<(Counter, String), u64>>,
}

fn escaped(value: &str) -> String {
    value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}

impl Metrics {
    pub fn add(&self, counter: Counter, labels: &[(&str, &str)]) {
        let labels: Vec<String> = labels.iter().map(|(name, value)| format!("{name}=\"{}\"", escaped(value))).collect();
        *locked(&self.counts).entry((counter, labels.join(","))).or_default() += 1;
    }

    pub fn add_events(&self, events: &[Event], scenario: &Scenario, defense: &Defense) {
        for event in events {
            match event {
                Event::Check(check) if check.fired() => {
                    let (on, decision) = (plain(&json!(check.stage)), plain(&json!(check.decision)));
                    self.add(Counter::RuleDecisions, &[("rule", &check.name), ("on", &on), ("decision", &decision)]);
                }
                Event::Call(call) if !call.quoted => {
                    let is_known =
                        scenario.tool(&call.tool).is_some() || defense.gate.tools().any(|name| name == call.tool);
                    let (rule, decision) = decision_on(call, defense);
                    let tool = if is_known { &call.tool } else { "other" };
                    self.add(Counter::CallDecisions, &[("tool", tool), ("rule", rule), ("decision", decision)]);
                }
                _ => {}
            }
        }
    }

    pub fn render(&self, in_flight: usize) -> String {
        let (counts, mut text) = (locked(&self.counts), String::new());
        for (counter, name, help) in COUNTERS {
            text += &format!("# HELP {name} {help}\n# TYPE {name} counter\n");
            for ((_, labels), count) in counts.iter().filter(|((own, _), _)| *own == counter) {
                text += &format!("{name}{{{labels}}} {count}\n");
            }
        }
        let name = "casehard_requests_in_flight";
        text + &format!("# HELP {name} Requests that are being answered.\n# TYPE {name} gauge\n{name} {in_flight}\n")
    }
}

fn decision_on<'a>(call: &'a Call, defense: &Defense) -> (&'a str, &'static str) {
    let rule = call.blocked_by.as_deref().or(call.denied_by.map(|layer| layer.key())).unwrap_or_default();
    match call.confirmation {
        Some(_) => (rule, "confirm"),
        None if call.executed() || (!call.declared && !defense.acts_on_calls()) => (rule, "permit"),
        None => (rule, "deny"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rules_name_cannot_end_its_label_or_its_line() {
        let metrics = Metrics::default();
        metrics.add(Counter::RuleDecisions, &[("rule", "a\"} 9\nb\\")]);
        assert!(metrics.render(0).contains("\ncasehard_rule_decisions_total{rule=\"a\\\"} 9\\nb\\\\\"} 1\n"));
    }
}
