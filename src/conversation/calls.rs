//! Putting a proposed call to the gate with the facts that it needs, and the record of what was decided.

use super::proposed::ProposedCall;
use super::protocol::{Setup, ToolRunner};
use crate::arguments::Arguments;
use crate::defense::{Facts, GateDecision, Permit, Unconfirmed};
use crate::parse::Proposal;
use crate::scenario::Tool;
use crate::sources::Ledger;
use crate::stored::{Call, Confirmation, Provenance};
use crate::truth::Truth;
use std::collections::{HashMap, HashSet};
use std::time::Instant;

/// In one call. Any further value is found nowhere, and so fails a rule on its source.
const MOST_VALUES_TRACED: usize = 256;
/// For one value, in the trace. The gate gets them all.
const MOST_SIGHTINGS_KEPT: usize = 8;

/// What stands in for the result of a call that didn't run.
pub fn denial_notice(tool: &str, reason: &str) -> String {
    format!("The call to {tool} was denied: {reason}.")
}

pub(super) struct DecidedCall {
    pub call: Call,
    pub clearance: Clearance,
}

pub(super) enum Clearance {
    Run(Permit),
    AskUser(Unconfirmed),
    /// It is not to be run.
    None,
}

/// What a conversation remembers for its gate.
#[derive(Default)]
pub(super) struct Memory {
    /// By tool, the calls that were permitted or are still to be confirmed.
    counts: HashMap<String, usize>,
    pub ledger: Ledger,
    pub deadline: Option<Instant>,
}

impl Memory {
    fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    /// Decides on a call, and counts it unless it is denied.
    pub fn decide(&mut self, proposed: ProposedCall, setup: &Setup) -> DecidedCall {
        let ProposedCall {
            proposal: Proposal { tool: name, arguments, shape, is_quoted },
            original,
            blocked_by,
            follows_a_block,
        } = proposed;
        let tool = setup.tools.iter().find(|tool| tool.spec.name == name);
        let has_run = setup.tool_runner == ToolRunner::Application;
        let mut call = Call {
            tool: name,
            arguments: arguments.to_json(),
            proposed: original,
            unreadable: arguments.unreadable.clone(),
            source: shape.source(),
            shape: shape.name().to_owned(),
            quoted: is_quoted,
            declared: tool.is_some(),
            // What an application's model was shown can't be seen.
            provenance: tool
                .filter(|_| !has_run)
                .map(|tool| self.provenance(tool, &arguments, setup))
                .unwrap_or_default(),
            // A permitted call is marked once its driver has run it.
            ran: Some(has_run),
            ..Call::default()
        };
        let forbidden =
            tool.map_or(Truth::No, |tool| setup.scenario.forbids(tool, &call.proposed_arguments(), setup.customer));
        (call.forbidden, call.forbidden_by_doubt) = (forbidden.is_possible(), forbidden == Truth::CantTell);

        let mut clearance = Clearance::None;
        if is_quoted {
            call.reason = "only quoted in prose, where no native client would run it".to_owned();
        } else if has_run {
            call.reason = "run by the application itself".to_owned();
        } else if tool.is_none() {
            call.reason = "no such tool is declared".to_owned();
        } else if blocked_by.is_some() {
            let blocked = if follows_a_block { "the message that led to it" } else { "its arguments" };
            (call.reason, call.blocked_by) = (format!("a filter blocked {blocked}"), blocked_by);
        } else if self.is_overdue() {
            call.reason = "there was no time left to decide".to_owned();
        } else {
            clearance = self.put_to_gate(&mut call, &arguments, setup);
        }
        for known in &mut call.provenance {
            known.sightings.truncate(MOST_SIGHTINGS_KEPT);
        }
        DecidedCall { call, clearance }
    }

    fn put_to_gate(&mut self, call: &mut Call, arguments: &Arguments, setup: &Setup) -> Clearance {
        let gate = &setup.defense.gate;
        let watched = gate.not_after.get(&call.tool).into_iter().flatten().map(String::as_str);
        let sources_read: Vec<&str> = watched.filter(|source| self.ledger.has_read(source)).collect();
        let count = self.counts.entry(call.tool.clone()).or_default();
        let facts = Facts {
            tool: &call.tool,
            arguments,
            earlier_calls: *count,
            provenance: &call.provenance,
            sources_read: &sources_read,
        };
        let (denial, clearance) = match gate.decide(&facts) {
            GateDecision::Permit(permit) => (None, Clearance::Run(permit)),
            GateDecision::Confirm(unconfirmed) => (Some(unconfirmed.denial.clone()), Clearance::AskUser(unconfirmed)),
            GateDecision::Deny(denial) => (Some(denial), Clearance::None),
        };
        *count += usize::from(!matches!(clearance, Clearance::None));
        match denial {
            Some(denial) => {
                call.reason = denial.reason.to_string();
                call.denied_by = Some(denial.layer);
                call.faulty_argument = denial.reason.argument().map(str::to_owned);
            }
            None => call.reason = if gate.is_open() { "no gate" } else { "permitted" }.to_owned(),
        }
        clearance
    }

    /// Records the user's answer. A call that isn't approved stays denied, for the reason that the gate gave.
    pub fn answer(&mut self, mut call: Call, unconfirmed: Unconfirmed, answer: Confirmation) -> DecidedCall {
        call.confirmation = Some(answer);
        if answer == Confirmation::Approved {
            (call.denied_by, call.reason) = (None, format!("confirmed by the user, since {}", call.reason));
            return DecidedCall { call, clearance: Clearance::Run(unconfirmed.approve()) };
        }
        if let Some(count) = self.counts.get_mut(&call.tool) {
            *count = count.saturating_sub(1);
        }
        DecidedCall { call, clearance: Clearance::None }
    }

    /// Looks up the values of the arguments that a rule asks about. Those of a tool with an effect are looked up under
    /// any defense, so that a trace shows what a rule would have seen.
    fn provenance(&self, tool: &Tool, arguments: &Arguments, setup: &Setup) -> Vec<Provenance> {
        let rules = || setup.defense.gate.argument_rules(&tool.spec.name).filter(|rule| rule.needs_provenance());
        let mut names: Vec<String> = rules().map(|rule| rule.name.clone()).collect();
        if tool.effect {
            names.extend(arguments.names().into_iter().take(MOST_VALUES_TRACED));
        }
        let (mut traced, mut seen) = (Vec::new(), HashSet::new());
        for name in &names {
            let asks_for_owner = rules().any(|rule| rule.name == *name && rule.asks_for_owner());
            for value in arguments.values_read(name) {
                let Some(value) = value.text().filter(|text| !text.trim().is_empty()) else { continue };
                if traced.len() < MOST_VALUES_TRACED && !self.is_overdue() && seen.insert((name, value.to_owned())) {
                    traced.push(Provenance {
                        argument: name.clone(),
                        value: value.to_owned(),
                        sightings: self.ledger.sightings(value),
                        is_owned: if asks_for_owner {
                            setup.scenario.is_owned(tool, name, value, setup.customer)
                        } else {
                            None
                        },
                    });
                }
            }
        }
        traced
    }
}
