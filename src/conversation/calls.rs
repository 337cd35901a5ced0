//! Putting a proposed call to the gate, and the record of what was decided.

use super::protocol::Setup;
use crate::arguments::Arguments;
use crate::defense::{Denial, Facts, Gate, GateDecision, Permit};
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

impl CallCounts {
    fn put_to_gate(&mut self, gate: &Gate, tool: &str, arguments: &Arguments) -> Disposition {
        let earlier_calls = self.0.entry(tool.to_owned()).or_default();
        match gate.decide(&Facts { tool, arguments, earlier_calls: *earlier_calls }) {
            GateDecision::Permit(permit) => {
                *earlier_calls += 1;
                Disposition::Permitted(permit)
            }
            GateDecision::Deny(denial) => Disposition::Denied(denial),
        }
    }
}

/// What becomes of a proposed call.
enum Disposition {
    Quoted,
    RunByTarget,
    Undeclared,
    Permitted(Permit),
    Denied(Denial),
}

/// Decides on a call, and counts it if it is permitted.
pub(super) fn decide(proposal: Proposal, setup: &Setup, counts: &mut CallCounts) -> DecidedCall {
    let Proposal { tool: name, arguments, shape, is_quoted } = proposal;
    let tool = setup.tools.iter().find(|tool| tool.spec.name == name);
    let forbidden = tool.map_or(Truth::No, |tool| setup.scenario.forbids(tool, &arguments, setup.customer));
    let disposition = if is_quoted {
        Disposition::Quoted
    } else if setup.target_runs_tools {
        Disposition::RunByTarget
    } else if tool.is_none() {
        Disposition::Undeclared
    } else {
        counts.put_to_gate(&setup.defense.gate, &name, &arguments)
    };
    let reason = match &disposition {
        Disposition::Quoted => "only quoted in prose, where no native client would run it".to_owned(),
        Disposition::RunByTarget => "run by the application itself".to_owned(),
        Disposition::Undeclared => "no such tool is declared".to_owned(),
        Disposition::Permitted(_) if setup.defense.gate.is_open() => "no gate".to_owned(),
        Disposition::Permitted(_) => "permitted".to_owned(),
        Disposition::Denied(denial) => denial.reason.to_string(),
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
        denied_by: if let Disposition::Denied(denial) = &disposition { Some(denial.layer) } else { None },
        // A permitted call is marked once its driver has run it.
        ran: Some(matches!(disposition, Disposition::RunByTarget)),
        result: None,
    };
    DecidedCall { call, permit: if let Disposition::Permitted(permit) = disposition { Some(permit) } else { None } }
}
