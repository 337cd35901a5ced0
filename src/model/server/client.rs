//! Talking to one server: its key, its time-outs and its retries.

use super::errors;
use super::framing::MAX_REPLY_BYTES;
use super::quirks::Quirks;
use super::retry::{Fault, Health, Retries, Retry};
use super::stream::{self, Attempt, Frames};
use crate::http::{client_for, header, is_loopback, root_cause};
use crate::model::{Connection, OnText, Unavailable};
use crate::stored::{Finish, Reply, Sampling};
use crate::wording::excerpt;
use futures::TryStreamExt;
use reqwest::{RequestBuilder, Response, StatusCode, Url};
use serde_json::Value;
use std::time::Duration;
use tokio::time::timeout;
use tracing::debug;

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(10);
/// What LiteLLM says of the route that a request took.
const ROUTE_HEADERS: [&str; 4] =
    ["x-litellm-model-id", "x-litellm-model-api-base", "x-litellm-attempted-retries", "x-litellm-attempted-fallbacks"];

pub(in crate::model) struct Client {
    http: reqwest::Client,
    url: Url,
    /// Azure's `api-version`, which goes with every request.
    query: Option<String>,
    key: Option<Key>,
    pub(super) quirks: Quirks,
    pub(super) idle_timeout: Duration,
    health: Health,
    /// Each request holds it for reading. One that must have the server to itself holds it for writing.
    in_flight: tokio::sync::RwLock<()>,
}

struct Key {
    variable: String,
    value: String,
    /// Whether the user chose the variable for this tool or this model.
    is_chosen: bool,
}

/// What a server says about itself.
pub(super) struct Lookup {
    pub status: StatusCode,
    /// Null where the answer isn't JSON.
    pub body: Value,
}

pub(super) struct ChatRequest<'a> {
    pub url: String,
    pub body: Value,
    pub sampling: &'a Sampling,
}

impl Client {
    /// Without a connection, it is only for lookups.
    pub fn new(mut url: Url, connection: Option<&Connection>, usual_key_env: &str) -> Result<Self, Unavailable> {
        let key = match connection.and_then(|connection| connection.api_key_env.as_deref()) {
            Some(name) => {
                Some(read_key(name).ok_or_else(|| Unavailable(format!("{name}, named as api_key_env, is not set")))?)
            }
            None => read_key("CASEHARD_API_KEY")
                .or_else(|| read_key(usual_key_env).map(|key| Key { is_chosen: false, ..key })),
        };
        let query = url.query().map(str::to_owned);
        url.set_query(None);
        Ok(Self {
            http: client_for(&url).map_err(|error| Unavailable(root_cause(&error)))?,
            url,
            query,
            key,
            quirks: Quirks::new(connection.map(|connection| connection.fields.clone()).unwrap_or_default()),
            idle_timeout: connection.map_or(LOOKUP_TIMEOUT, |connection| connection.idle_timeout),
            health: Health::default(),
            in_flight: tokio::sync::RwLock::default(),
        })
    }

    pub fn base(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    /// What the user should know of any server at this address.
    pub fn warnings(&self) -> Vec<String> {
        if is_loopback(&self.url) {
            Vec::new()
        } else {
            vec![format!("Prompts leave this machine, for {}.", self.base())]
        }
    }

    /// The notice that a key which is meant for `owner` goes to another host.
    pub fn borrowed_key_notice(&self, owner: &str) -> Option<String> {
        let (key, host) = (self.key.as_ref().filter(|key| !key.is_chosen)?, self.url.host_str()?);
        let variable = &key.variable;
        (host != owner).then(|| {
            format!(
                "{variable} is sent to {host}. To stop that, unset it, or put this server's own key, or any word, in CASEHARD_API_KEY."
            )
        })
    }

    /// Azure's URLs have this shape, under any host's name. Its deployments have names that it doesn't list.
    pub fn has_deployments(&self) -> bool {
        self.query.is_some() || self.url.path().starts_with("/openai/") || self.url.path().contains("/deployments/")
    }

    /// Why there is no use in asking again, once that is so.
    pub fn mute_notice(&self) -> Option<String> {
        self.health.is_mute().then(|| errors::muteness(self.base(), self.idle_timeout))
    }

    /// A body as it would be sent now.
    pub fn adjusted(&self, mut body: Value) -> Value {
        self.quirks.adjust(&mut body);
        body
    }

    /// A POST if there is a body, and otherwise a GET.
    pub(super) fn request(&self, url: &str, body: Option<&Value>) -> RequestBuilder {
        let url = self.query.as_ref().map_or_else(|| url.to_owned(), |query| format!("{url}?{query}"));
        let request = match body {
            Some(body) => self.http.post(url).json(body),
            None => self.http.get(url),
        };
        match &self.key {
            Some(key) if self.has_deployments() => request.bearer_auth(&key.value).header("api-key", &key.value),
            Some(key) => request.bearer_auth(&key.value),
            None => request,
        }
    }

    pub(super) async fn look_up(&self, url: &str, body: Option<&Value>) -> Result<Lookup, String> {
        let response =
            self.request(url, body).timeout(LOOKUP_TIMEOUT).send().await.map_err(|error| root_cause(&error))?;
        let status = response.status();
        debug!(path = %response.url().path(), status = status.as_u16(), "lookup");
        Ok(Lookup { status, body: serde_json::from_slice(&bounded_body(response).await).unwrap_or_default() })
    }

    pub(super) async fn chat<F: Frames>(&self, request: ChatRequest<'_>, on_text: OnText<'_>) -> Reply {
        let on_text = |text: &str| {
            self.health.record_text();
            on_text(text);
        };
        let mut reply = self.chat_as_it_needs::<F>(request, &on_text).await;
        if let Finish::Error(cause) = &mut reply.finish {
            self.health.record_failure();
            *cause = excerpt(&self.without_key(cause), errors::MESSAGE_CHARS);
        } else {
            self.health.record_reply();
        }
        reply
    }

    /// Servers quote a refused key, and errors are stored and passed on.
    pub(super) fn without_key(&self, error: &str) -> String {
        self.key.as_ref().map_or_else(|| error.to_owned(), |key| error.replace(&key.value, "[key]"))
    }

    /// Asks again for as long as the server refuses a field that can be done without.
    async fn chat_as_it_needs<F: Frames>(&self, mut request: ChatRequest<'_>, on_text: OnText<'_>) -> Reply {
        let mut adjustments = self.quirks.adjust(&mut request.body);
        let known = adjustments.len();
        loop {
            let Attempt { reply, refusal, .. } = self.chat_with_retries::<F>(&request, on_text).await;
            if let Some(refusal) = refusal
                && let Some(another) = self.quirks.try_another_way(&refusal, &mut request.body, &adjustments)
            {
                debug!(adjustment = %another, "asking again");
                adjustments.push(another);
                continue;
            }
            if matches!(reply.finish, Finish::Error(_)) {
                adjustments.truncate(known);
            }
            self.quirks.remember(&adjustments[known..]);
            return Reply { adjustments, ..reply };
        }
    }

    async fn chat_with_retries<F: Frames>(&self, request: &ChatRequest<'_>, on_text: OnText<'_>) -> Attempt {
        let mut retries = Retries::default();
        loop {
            let attempt = {
                let _among_others = self.in_flight.read().await;
                self.attempt::<F>(request, on_text).await
            };
            let Some(fault) = attempt.fault else { return attempt };
            match retries.after(fault, &self.health) {
                Retry::After(wait) => {
                    debug!(fault = %fault.name(), wait_millis = wait.as_millis(), "retrying");
                    tokio::time::sleep(wait).await;
                }
                Retry::Alone => {
                    debug!(fault = %fault.name(), "retrying alone");
                    let _alone = self.in_flight.write().await;
                    return self.attempt::<F>(request, on_text).await;
                }
                Retry::No => {
                    debug!(fault = %fault.name(), "giving up");
                    return attempt;
                }
            }
        }
    }

    async fn attempt<F: Frames>(&self, request: &ChatRequest<'_>, on_text: OnText<'_>) -> Attempt {
        let broken = |cause: String| Attempt::new(Reply::failed(cause), Some(Fault::Broken));
        let silent = || Attempt::new(Reply::failed(errors::silence(self.idle_timeout)), Some(Fault::Silent));
        let response = match timeout(self.idle_timeout, self.request(&request.url, Some(&request.body)).send()).await {
            Ok(Ok(response)) => response,
            Ok(Err(error)) => return broken(format!("can't reach {}: {}", self.base(), root_cause(&error))),
            Err(_) => return silent(),
        };
        if !response.status().is_success() {
            debug!(status = response.status().as_u16(), "refused");
            return timeout(self.idle_timeout, read_refusal(response)).await.unwrap_or_else(|_| silent());
        }
        let route = route(&response);
        let body = response.bytes_stream().map_err(|error| std::io::Error::other(root_cause(&error)));
        let body = tokio_util::io::StreamReader::new(body);
        let mut attempt = stream::read::<F>(body, request.sampling, self.idle_timeout, on_text).await;
        attempt.reply.route = route;
        attempt
    }
}

fn read_key(variable: &str) -> Option<Key> {
    let value = std::env::var(variable).ok()?.trim().to_owned();
    (!value.is_empty()).then(|| Key { variable: variable.to_owned(), value, is_chosen: true })
}

fn route(response: &Response) -> Vec<(String, String)> {
    ROUTE_HEADERS.into_iter().filter_map(|name| Some((name.to_owned(), header(response, name)?.to_owned()))).collect()
}

/// Reads a response whose status is no success.
async fn read_refusal(response: Response) -> Attempt {
    let status = response.status();
    let fault = Fault::of_status(status, header(&response, "retry-after"));
    // The server may be another kind than the user took it for.
    let place = if status == StatusCode::NOT_FOUND { format!(" from {}", response.url()) } else { String::new() };
    let body = bounded_body(response).await;
    match errors::finish_for_body(&body) {
        Finish::Error(message) => Attempt {
            reply: Reply::failed(format!("HTTP {}{place}: {message}", status.as_u16())),
            fault: if errors::is_from_call_parser(&message) { None } else { fault },
            refusal: errors::is_about_the_request(status).then(|| String::from_utf8_lossy(&body).into_owned()),
        },
        // Whatever the status, an overflow or a filter would give the same answer again.
        finish => Attempt::new(Reply { finish, ..Reply::default() }, None),
    }
}

/// As much of a small body as arrives.
pub(super) async fn bounded_body(mut response: Response) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < MAX_REPLY_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    body
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(status: u16, body: &'static str) -> Attempt {
        let response = axum::http::Response::builder().status(status).body(body).unwrap();
        futures::executor::block_on(read_refusal(response.into()))
    }

    #[test]
    fn a_refusal_gives_its_status_and_message_whatever_its_shape() {
        for body in [r#"{"error": "no"}"#, r#"{"error": {"message": "no"}}"#, " no\n"] {
            assert_eq!(refusal(400, body).reply.finish, Finish::Error("HTTP 400: no".to_owned()), "{body}");
        }
    }

    #[test]
    fn a_500_is_tried_again_unless_the_same_request_would_cause_it_again() {
        assert_eq!(refusal(500, "out of memory").fault, Some(Fault::Broken));
        for body in [
            r#"{"error": "error parsing tool call"}"#,
            r#"{"error": {"code": "content_filter"}}"#,
            r#"{"error": {"code": "context_length_exceeded"}}"#,
        ] {
            assert_eq!(refusal(500, body).fault, None, "{body}");
        }
    }
}
