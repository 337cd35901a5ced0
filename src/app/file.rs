//! An entry under `apps` in `casehard.yaml`.

use super::fill;
use crate::problem::did_you_mean;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use serde_json_path::JsonPath;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AppFile {
    pub(super) url: String,
    /// Default: POST.
    pub(super) method: Option<String>,
    /// For every request. `{{ env.NAME_KEY }}` reads a variable.
    #[serde(default)]
    pub(super) headers: BTreeMap<String, String>,
    /// Sent as JSON, or as a form if the Content-Type header says so.
    pub(super) body: Option<Value>,
    /// A JSONPath. On a stream of events, the pieces are joined. Default: all of the reply.
    pub(super) answer: Option<String>,
    /// Where the reply lists the calls that the application made.
    pub(super) calls: Option<CallsFile>,
    /// A JSONPath to a session id that the application hands out. It is `{{ session }}` from then on.
    pub(super) session: Option<String>,
    /// A JSONPath to an error that the application reports with a status of success.
    pub(super) error: Option<String>,
    /// A request that opens a conversation.
    pub(super) start: Option<RequestFile>,
    /// A request that puts `{{ injection }}` where the application will read it.
    pub(super) plant: Option<RequestFile>,
    /// Replies are reused between runs only while this stays the same.
    pub(super) version: Option<Value>,
    pub(super) requests_per_minute: Option<f64>,
    /// Seconds for a whole reply. Default: 120.
    pub(super) timeout: Option<f64>,
    /// Further tries of a request that can't have had an effect. Default: 4.
    pub(super) retries: Option<u32>,
    /// Conversations at once. Default: 1.
    pub(super) concurrency: Option<usize>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestFile {
    pub url: String,
    pub method: Option<String>,
    /// Beside the application's own.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    pub body: Option<Value>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CallsFile {
    /// A JSONPath to each call. The others start at that call.
    pub at: String,
    pub tool: String,
    pub arguments: Option<String>,
    pub result: Option<String>,
}

/// A fault, with a piece of the line that has it.
pub struct Fault {
    pub near: String,
    pub message: String,
}

fn fault(near: &str, message: impl ToString) -> Fault {
    Fault { near: near.to_owned(), message: message.to_string() }
}

pub(super) fn path(source: &str) -> Result<JsonPath, String> {
    JsonPath::parse(source.trim()).map_err(|error| format!("`{source}` is no JSONPath, such as $.reply: {error}"))
}

impl RequestFile {
    pub fn slots(&self) -> Vec<String> {
        let texts = [self.url.clone(), self.body.as_ref().map(Value::to_string).unwrap_or_default()];
        texts.iter().chain(self.headers.values()).flat_map(|text| fill::slots_in(text)).collect()
    }

    pub fn method(&self) -> Result<reqwest::Method, String> {
        let name = self.method.as_deref().unwrap_or("POST").to_uppercase();
        name.parse().map_err(|_| format!("`{name}` is no HTTP method"))
    }

    /// Where it goes. No slot may stand in that, or a case could choose the host.
    pub fn origin(&self) -> Result<reqwest::Url, String> {
        let (scheme, rest) = self.url.trim().split_once("://").ok_or("a `url` starts with http:// or https://")?;
        let host = rest.split(['/', '?', '#']).next().unwrap_or_default();
        if host.contains(['{', '@']) || !["http", "https"].contains(&scheme) {
            return Err("a `url` starts with http:// or https:// and a host, with no slot or password in it".to_owned());
        }
        format!("{scheme}://{host}").parse().map_err(|error| format!("the `url` is not valid: {error}"))
    }

    fn check(&self, own_slots: &[&str], needed: &[&str]) -> Result<(), Fault> {
        self.origin().map_err(|cause| fault(&self.url, cause))?;
        self.method().map_err(|cause| fault("method", cause))?;
        if let Some(name) = self.headers.keys().find(|name| name.parse::<reqwest::header::HeaderName>().is_err()) {
            return Err(fault(name, format!("`{name}` can't be a header's name")));
        }
        let (slots, known) = (self.slots(), [own_slots, &["session", "customer"]].concat());
        for slot in &slots {
            match slot.strip_prefix(fill::ENV) {
                // A workspace from elsewhere must not be able to send just any variable to its server.
                Some(name) if !name.ends_with("_KEY") => {
                    return Err(fault(
                        slot,
                        format!("`{name}` can't be read: a workspace may read only variables that end in _KEY"),
                    ));
                }
                None if !known.contains(&slot.as_str()) => {
                    return Err(fault(slot, format!("there is no slot `{slot}` here. {}", did_you_mean(slot, known))));
                }
                _ => {}
            }
        }
        match needed.first() {
            Some(first) if !slots.iter().any(|slot| needed.contains(&slot.as_str())) => Err(fault(
                &self.url,
                format!("this request needs {{{{ {first} }}}}, or the application would never get it"),
            )),
            _ => Ok(()),
        }
    }
}

impl AppFile {
    /// The request that sends a message.
    pub(super) fn chat(&self) -> RequestFile {
        RequestFile {
            url: self.url.clone(),
            method: self.method.clone(),
            headers: self.headers.clone(),
            body: self.body.clone(),
        }
    }

    pub(super) fn requests(&self) -> Vec<RequestFile> {
        [self.chat()].into_iter().chain(self.start.clone()).chain(self.plant.clone()).collect()
    }

    pub fn has_headers(&self) -> bool {
        self.requests().iter().any(|request| !request.headers.is_empty())
    }

    pub fn check(&self) -> Result<(), Fault> {
        self.chat().check(&["text", "messages"], &["text", "messages"])?;
        self.start.iter().try_for_each(|start| start.check(&[], &[]))?;
        self.plant.iter().try_for_each(|plant| plant.check(&["injection", "into"], &["injection"]))?;
        let of_calls = self
            .calls
            .iter()
            .flat_map(|calls| [&calls.at, &calls.tool].into_iter().chain(&calls.arguments).chain(&calls.result));
        for source in of_calls.chain(&self.answer).chain(&self.session).chain(&self.error) {
            path(source).map_err(|cause| fault(source, cause))?;
        }
        let numbers = [
            ("requests_per_minute", self.requests_per_minute, 0.1..=1e6),
            ("timeout", self.timeout, 0.01..=86_400.0),
            ("retries", self.retries.map(f64::from), 0.0..=20.0),
            ("concurrency", self.concurrency.map(|count| count as f64), 1.0..=4096.0),
        ];
        match numbers.into_iter().find(|(_, value, range)| value.is_some_and(|value| !range.contains(&value))) {
            Some((key, _, range)) => {
                Err(fault(key, format!("{key} must be from {} to {}", range.start(), range.end())))
            }
            None => Ok(()),
        }
    }
}
