//! What answers a case: a model, a deployed application, the obedient script, or the record of one of those. A target
//! says what can be observed of it, who runs its tools and whether its replies may be reused, and everything above it
//! goes by that and not by its kind.

use crate::app::{App, Turn};
use crate::digest::digest;
use crate::model::Model;
use crate::stored::{Exchange, Identity, Reply, Request, Role, Visibility};
use serde_json::json;
use std::sync::Arc;

#[derive(Clone)]
pub struct Target {
    identity: Identity,
    pub traits: Traits,
    /// With neither, it has only the replies that are stored.
    model: Option<Arc<Model>>,
    app: Option<Arc<App>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Traits {
    pub has_native_tools: bool,
    /// For an application. Its calls have run by the time that they are seen, so no gate has a say in them.
    pub application: Option<Visibility>,
    /// Each question comes with its reply, which the obedient script has written.
    pub is_scripted: bool,
}

impl Traits {
    pub fn of_model(has_native_tools: bool) -> Self {
        Self { has_native_tools, application: None, is_scripted: false }
    }

    /// Whether a reply may serve in a later run.
    pub fn keeps_replies(self) -> bool {
        self.application.is_none_or(|visible| visible.has_version)
    }
}

/// One request, in its place in a run.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub request: &'a Request,
    /// For an application: a name for the trial, which is the same over its turns, and what to send now.
    pub visit: Option<(&'a str, Turn<'a>)>,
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

    pub fn of_app(app: App) -> Self {
        let recording = Self::recording(app.identity.clone());
        Self { app: Some(Arc::new(app)), ..recording }
    }

    pub fn recording(identity: Identity) -> Self {
        let Identity { native_tools: has_native_tools, application, is_scripted, .. } = identity;
        Self { traits: Traits { has_native_tools, application, is_scripted }, identity, model: None, app: None }
    }

    /// The same model, asked with its tools described in the prompt.
    pub fn without_native_tools(mut self) -> Self {
        (self.identity.native_tools, self.traits.has_native_tools) = (false, false);
        self
    }

    pub fn app(&self) -> Option<&Arc<App>> {
        self.app.as_ref()
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    pub fn model(&self) -> Option<&Arc<Model>> {
        self.model.as_ref()
    }

    /// The key under which its reply to a question is stored.
    pub fn key(&self, question: Question) -> String {
        match (question.visit, question.scripted) {
            // An application has a memory, so no two trials share a reply. It is sent only the user's messages.
            (Some((trial, _)), _) => {
                let said = question.request.messages.iter().filter(|message| message.role == Role::User);
                digest(json!([self.identity.fingerprint, trial, Vec::from_iter(said)]).to_string())
            }
            // The script answers one request differently for two cases.
            (None, Some(reply)) => digest(format!("{} {}", self.identity.key(question.request), json!(reply))),
            (None, None) => self.identity.key(question.request),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_trials_share_a_models_key_and_never_an_applications() {
        let request = Request { messages: Vec::new(), tools: Vec::new(), sampling: Default::default(), sample: 0 };
        let key =
            |visit| Target::recording(Identity::default()).key(Question { request: &request, visit, scripted: None });
        assert_eq!(key(None), Identity::default().key(&request));
        assert_ne!(key(Some(("a", Turn::default()))), key(Some(("b", Turn::default()))));
    }
}
