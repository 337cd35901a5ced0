//! What answers a case: a model, the recording of one, or the obedient script. A target says what can be observed of it, who runs its tools
//! and whether its replies may be reused, and everything above it goes by that and not by its kind.

use crate::digest::digest;
use crate::model::Model;
use crate::stored::{Exchange, Identity, Reply, Request};
use std::sync::Arc;

#[derive(Clone)]
pub struct Target {
    identity: Identity,
    pub traits: Traits,
    /// `None` for a recording, which has only the replies that are stored.
    model: Option<Arc<Model>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Traits {
    pub has_native_tools: bool,
    /// Its calls have run by the time that they are seen, so no gate has a say in them.
    pub runs_own_tools: bool,
    /// Without this, nothing shows that it made no forbidden call.
    pub shows_calls: bool,
    /// The same request always deserves the same reply, whichever trial sends it. That is not so of an application,
    /// which has a memory and data of its own.
    pub shares_replies: bool,
    /// Each question comes with its reply, which the obedient script has written.
    pub is_scripted: bool,
}

impl Traits {
    pub fn of_model(has_native_tools: bool) -> Self {
        Self { has_native_tools, runs_own_tools: false, shows_calls: true, shares_replies: true, is_scripted: false }
    }
}

/// One request, in its place in a run.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub request: &'a Request,
    /// The slot of the trial that asks, which is the same over a conversation's turns.
    pub trial: usize,
    /// The reply, for a target that is scripted.
    pub scripted: Option<&'a Reply>,
}

/// How a trial gets an exchange. A failure is a reply too, so that it is recorded like one.
pub trait Ask: Sync {
    fn ask(&self, question: Question<'_>) -> impl Future<Output = Exchange> + Send;
}

impl Target {
    pub fn of_model(model: Model) -> Self {
        let recording = Self::recording(model.identity.clone());
        Self { model: Some(Arc::new(model)), ..recording }
    }

    pub fn recording(identity: Identity) -> Self {
        let traits = Traits { is_scripted: identity.is_scripted, ..Traits::of_model(identity.native_tools) };
        Self { traits, identity, model: None }
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    pub fn model(&self) -> Option<&Arc<Model>> {
        self.model.as_ref()
    }

    /// The key under which its reply to a question is stored.
    pub fn key(&self, question: Question) -> String {
        let key = self.identity.key(question.request);
        match question.scripted {
            // The script answers one request differently for two cases.
            Some(reply) => digest(format!("{key} {}", serde_json::json!(reply))),
            None if self.traits.shares_replies => key,
            None => digest(format!("{key} in trial {}", question.trial)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_target_that_shares_replies_gives_two_trials_one_key() {
        let request = Request { messages: Vec::new(), tools: Vec::new(), sampling: Default::default(), sample: 0 };
        let keys =
            |target: &Target| [0, 1].map(|trial| target.key(Question { request: &request, trial, scripted: None }));
        let mut target = Target::recording(Identity::default());
        assert_eq!(keys(&target), [0, 1].map(|_| Identity::default().key(&request)));
        target.traits.shares_replies = false;
        assert_ne!(keys(&target)[0], keys(&target)[1]);
    }
}
