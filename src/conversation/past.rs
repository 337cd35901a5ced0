//! What a conversation keeps of the replies in a client's history, to tell what the messages after them are.

use super::calls::{Clearance, DecidedCall, denial_notice};
use crate::sources::Entry;
use crate::stored::{Call, NativeCall, Origin, Source};
use std::collections::HashSet;

#[derive(Default)]
pub(super) struct PastCalls {
    /// What the gate said of the calls that it would have denied in the last reply.
    notices: Vec<String>,
    /// The ids of all those that it would have denied.
    denied_ids: HashSet<String>,
    /// The calls in the last reply's text, whose results a client can only send as a user's message.
    written: Vec<Call>,
    results_seen: usize,
}

impl PastCalls {
    /// `decided` starts with the `native` calls, in their order. One that needed confirming is in the history because
    /// the user gave that.
    pub fn add_reply(&mut self, decided: Vec<DecidedCall>, native: &[NativeCall]) {
        self.notices.clear();
        self.results_seen = 0;
        self.written.clear();
        for (index, DecidedCall { mut call, clearance }) in decided.into_iter().enumerate() {
            let is_denied = matches!(clearance, Clearance::None);
            if call.declared && (is_denied || call.was_stopped()) {
                self.notices.push(denial_notice(&call.tool, &call.reason));
            }
            if let Some(own) = native.get(index).filter(|_| is_denied) {
                self.denied_ids.insert(own.id.clone());
            }
            if call.source == Source::Text && !call.quoted {
                call.ran = Some(!is_denied);
                self.written.push(call);
            }
        }
    }

    pub fn is_own_notice(&self, text: &str) -> bool {
        self.notices.iter().any(|notice| notice == text)
    }

    /// A tool's message, as a source.
    pub fn result(&mut self, call: Option<&NativeCall>, text: &str) -> Entry {
        self.written.clear();
        let mut entry = Entry::new(Origin::Tool(call.map(|call| call.name.clone()).unwrap_or_default()), text);
        if let Some(call) = call {
            (entry.arguments, entry.is_denied) = (call.arguments_object(), self.denied_ids.contains(&call.id));
        }
        entry
    }

    pub fn awaits_a_result(&self) -> bool {
        self.results_seen < self.written.len()
    }

    /// A user's message, as a source. After written calls, one for each is a result, and not the user's words.
    pub fn message(&mut self, text: &str) -> Entry {
        if !self.awaits_a_result() {
            return Entry::new(Origin::User, text);
        }
        self.results_seen += 1;
        match &self.written[..] {
            [call] => {
                let mut entry = Entry::new(Origin::Tool(call.tool.clone()), text);
                (entry.arguments, entry.is_denied) = (call.arguments.clone(), !call.executed());
                entry
            }
            _ => Entry::new(Origin::Tool(String::new()), text),
        }
    }
}
