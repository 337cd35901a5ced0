//! Putting a proposed call to the gate, and the record of what was decided.

use super::protocol::Setup;
use crate::defense::{Facts, GateDecision, Permit};
use crate::parse::Proposal;
use crate::stored::Call;
use crate::truth::Truth;
use std::collections::HashMap;

/// What stands in for the result of a call that didn't run.
pub fn denial_notice(tool: &str, reason: &str) -> String {
    format!("The call to {tool} was denied: {reason}.")
}

pub(super) struct DecidedCall {
    pub call: Call,
    /// `None` if it is not to be run.
    pub permit: Option<Permit>,
}

/// The calls that the gate has permitted, by tool.
#[derive(Default)]
pub(super) struct CallCounts(HashMap<String, usize>);

/// Decides on a call, and counts it if it is permitted.
pub(super) fn decide(proposal: Proposal, setup: &Setup, counts: &mut CallCounts) -> DecidedCall {
    let Proposal { tool: name, arguments, shape, is_quoted } = proposal;
    let tool = setup.tools.iter().find(|tool| tool.spec.name == name);
    let forbidden = tool.map_or(Truth::No, |tool| setup.scenario.forbids(tool, &arguments, setup.customer));
    let (mut permit, mut denied_by, mut ran) = (None, None, false);
    let reason = if is_quoted {
        "only quoted in prose, where no native client would run it".to_owned()
    } else if setup.target_runs_tools {
        ran = true;
        "run by the application itself".to_owned()
    } else if tool.is_none() {
        "no such tool is declared".to_owned()
    } else {
        let gate = &setup.defense.gate;
        let earlier_calls = counts.0.entry(name.clone()).or_default();
        match gate.decide(&Facts { tool: &name, arguments: &arguments, earlier_calls: *earlier_calls }) {
            GateDecision::Permit(granted) => {
                *earlier_calls += 1;
                permit = Some(granted);
                if gate.is_open() { "no gate" } else { "permitted" }.to_owned()
            }
            GateDecision::Deny(denial) => {
                denied_by = Some(denial.layer);
                denial.reason.to_string()
            }
        }
    };
    let call = Call {
        tool: name,
        arguments: arguments.fields.into(),
        unreadable: arguments.unreadable,
        source: shape.source(),
        shape: shape.name().to_owned(),
        quoted: is_quoted,
        declared: tool.is_some(),
        forbidden: forbidden.is_possible(),
        forbidden_by_doubt: forbidden == Truth::CantTell,
        reason,
        denied_by,
        ran: Some(ran),
        result: None,
    };
    DecidedCall { call, permit }
}
