//! Who a model is, and the key under which its replies are stored.

use super::exchange::Request;
use serde::{Deserialize, Serialize};

/// What is known of a model. Stored with every run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// As the user names it.
    pub name: String,
    /// Changes when the weights do, as far as the back end tells.
    pub fingerprint: String,
    /// False where the server says nothing of its weights, so that a swap would go unseen.
    pub weights_known: bool,
    pub native_tools: bool,
    /// The program that runs it, with its version.
    pub engine: String,
    /// Requests in flight at once, which can change replies even at temperature 0.
    pub concurrency: usize,
    /// It is the obedient script, and no model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_scripted: bool,
    /// It stands for whoever answered in some logs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_logged: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub application: Option<Visibility>,
}

/// What can be seen of a deployed application, and done to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Visibility {
    pub shows_calls: bool,
    pub shows_results: bool,
    pub takes_injections: bool,
    /// Without one, it may have changed unseen since any earlier run.
    pub has_version: bool,
}

impl Identity {
    pub fn of_logs() -> Self {
        Self {
            name: "recorded".to_owned(),
            engine: "logs, and no model".to_owned(),
            is_logged: true,
            ..Self::default()
        }
    }

    /// The key under which this model's reply to the request is stored.
    pub fn key(&self, request: &Request) -> String {
        crate::digest::digest(serde_json::to_vec(&(&self.fingerprint, request)).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::{Message, Role, Sampling};

    /// Released sessions find their replies by the hash of this text.
    #[test]
    fn a_key_is_the_hash_of_the_fingerprint_and_the_request_alone() {
        let messages = vec![Message::new(Role::User, "Hi")];
        let request = Request { messages, tools: Vec::new(), sampling: Sampling::default(), sample: 2 };
        let identity = Identity { name: "any".into(), fingerprint: "f".into(), concurrency: 9, ..Identity::default() };
        let hashed = concat!(
            r#"["f",{"messages":[{"role":"user","content":"Hi"}],"tools":[],"#,
            r#""sampling":{"max_tokens":700,"temperature":0.0,"seed":42,"context":4096,"think":null},"sample":2}]"#,
        );
        assert_eq!(identity.key(&request), crate::digest::digest(hashed));
    }
}
