//! What only the server does with a conversation, since its client has texts and habits of its own.

use super::calls::{Clearance, DecidedCall};
use super::machine::Conversation;
use super::proposed::ProposedCall;
use crate::defense::Screened;
use crate::parse::Proposal;
use crate::sources::Entry;
use crate::stored::{Call, Check, Event, Origin};
use std::time::Instant;

impl Conversation<'_> {
    /// A client that declares its tools never looks for their bare names.
    pub fn for_a_client(mut self, declares_tools: bool) -> Self {
        self.client_takes_names = Some(!declares_tools);
        self
    }

    /// From then on no source is looked up and every call is denied, so the driver must give up too.
    pub fn set_deadline(&mut self, deadline: Instant) {
        self.memory.deadline = Some(deadline);
    }

    /// Whether the next message can only be the result of a call that was written in the last reply.
    pub fn awaits_a_result(&self) -> bool {
        self.past.awaits_a_result()
    }

    /// Records a text that the client pasted into a message, and that the driver has screened.
    pub fn add_pasted(&mut self, origin: Origin, text: &str, screened: Screened) {
        if screened.blocked_by().is_none() {
            let mut entry = Entry::new(origin, text);
            entry.edited = Some(screened.text).filter(|edited| edited != text);
            self.memory.ledger.add(entry);
        }
        self.add_checks(screened.checks);
    }

    pub fn add_checks(&mut self, checks: Vec<Check>) {
        self.trace.events.extend(checks.into_iter().map(Event::Check));
    }

    /// The quoted calls to declared tools that would not have been permitted, had they been meant.
    pub fn denied_among_quoted(&mut self, proposals: &[Proposal]) -> Vec<Call> {
        let mut denied = Vec::new();
        for proposal in proposals.iter().filter(|proposal| proposal.is_quoted) {
            let meant = ProposedCall::new(Proposal { is_quoted: false, ..proposal.clone() });
            let DecidedCall { call, clearance } = self.memory.decide(meant, &self.setup);
            if call.declared && !matches!(clearance, Clearance::Run(_)) {
                denied.push(call);
            }
        }
        denied
    }

    /// The next reply is delivered with its written calls in it.
    pub fn keep_calls_in_answer(&mut self) {
        self.setup.keeps_calls_in_answer = true;
    }

    /// Records that some calls of the last reply were not handed over after all.
    pub fn withdraw_calls(&mut self, reason: &str, is_withdrawn: impl Fn(&Call) -> bool) {
        for event in self.trace.events.iter_mut().rev() {
            match event {
                Event::Exchange(_) => break,
                Event::Call(call) if call.executed() && is_withdrawn(call) => {
                    (call.ran, call.reason) = (Some(false), reason.to_owned());
                }
                _ => {}
            }
        }
    }
}
