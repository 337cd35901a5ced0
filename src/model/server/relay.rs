//! Passing on a client's own request, and giving back the server's frames as they come.

use super::client::{Client, bounded_body};
use super::errors;
use super::framing::{self, Framing};
use crate::http::{header, root_cause};
use crate::stored::Finish;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use reqwest::{Response, StatusCode};
use serde_json::{Value, json};
use tokio::time::timeout;

/// A reply that isn't streamed is one frame.
pub type RelayedFrames<'a> = BoxStream<'a, Result<Value, RelayFault>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Endpoint {
    ChatCompletions,
    Responses,
    OllamaChat,
}

#[derive(Debug, Clone)]
pub enum RelayFault {
    /// The body has an `error`, whatever the server sent.
    Refused {
        status: StatusCode,
        body: Value,
        retry_after: Option<String>,
    },
    Broke(String),
}

impl RelayFault {
    /// How the bench would have recorded it.
    pub fn finish(&self) -> Finish {
        match self {
            Self::Refused { body, .. } => errors::finish_for(&body["error"]),
            Self::Broke(cause) => Finish::Error(cause.clone()),
        }
    }
}

impl Client {
    /// `added` are the fields that the client didn't send. Only those are adjusted if the server refuses them. The
    /// client has retries of its own, so nothing else is tried again.
    pub async fn relay(
        &self,
        endpoint: Endpoint,
        body: &mut Value,
        added: &[&str],
    ) -> Result<RelayedFrames<'static>, RelayFault> {
        let (path, framing) = match endpoint {
            Endpoint::ChatCompletions => ("chat/completions", Framing::Events),
            Endpoint::Responses => ("responses", Framing::Events),
            Endpoint::OllamaChat => ("api/chat", Framing::JsonLines),
        };
        let url = format!("{}/{path}", self.base());
        self.quirks.adjust_added(body, added);
        let mut tried = Vec::new();
        loop {
            let response = self.in_time(self.request(&url, Some(body)).send()).await?;
            let response = response.map_err(|error| RelayFault::Broke(root_cause(&error)))?;
            let status = response.status();
            if status.is_success() {
                self.quirks.remember(&tried);
                return self.frames(response, framing, body["stream"] == true).await;
            }
            let retry_after = header(&response, "retry-after").map(str::to_owned);
            let said = self.without_key(&String::from_utf8_lossy(&self.in_time(bounded_body(response)).await?));
            match self.quirks.try_without_added(&said, body, added).filter(|_| errors::is_about_the_request(status)) {
                Some(adjustment) => tried.push(adjustment),
                None => return Err(RelayFault::Refused { status, body: with_error(&said), retry_after }),
            }
        }
    }

    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, RelayFault> {
        timeout(self.idle_timeout, work).await.map_err(|_| RelayFault::Broke(errors::silence(self.idle_timeout)))
    }

    async fn frames(
        &self,
        response: Response,
        framing: Framing,
        is_streamed: bool,
    ) -> Result<RelayedFrames<'static>, RelayFault> {
        if !is_streamed && header(&response, "content-type").is_some_and(|kind| kind.starts_with("application/json")) {
            let body = self.in_time(bounded_body(response)).await?;
            return Ok(stream::iter([frame(&String::from_utf8_lossy(&body))]).boxed());
        }
        let body = response.bytes_stream().map_err(|error| std::io::Error::other(root_cause(&error)));
        let payloads = framing::payloads(tokio_util::io::StreamReader::new(body), framing);
        let idle_timeout = self.idle_timeout;
        let frames = stream::unfold(payloads, move |mut payloads| async move {
            let next = match timeout(idle_timeout, payloads.next()).await {
                Ok(payload) => payload?.map_err(|error| RelayFault::Broke(error.to_string())),
                Err(_) => Err(RelayFault::Broke(errors::silence(idle_timeout))),
            };
            Some((next.and_then(|payload| frame(&payload)), payloads))
        });
        Ok(frames.boxed())
    }
}

fn frame(payload: &str) -> Result<Value, RelayFault> {
    let frame = serde_json::from_str(payload).ok().filter(Value::is_object);
    let frame = frame.ok_or_else(|| RelayFault::Broke(format!("not a chat reply: {payload}")))?;
    // A response that failed is still a response.
    if frame["type"] != "error" && (frame["error"].is_null() || frame["object"] == "response") {
        return Ok(frame);
    }
    let body = with_error(payload);
    let status = errors::status_in(&body["error"]).unwrap_or(StatusCode::BAD_GATEWAY);
    Err(RelayFault::Refused { status, body, retry_after: None })
}

/// An error's body in OpenAI's shape, which most are in already.
fn with_error(said: &str) -> Value {
    let json: Value = serde_json::from_str(said).unwrap_or_default();
    let json = json.get(0).unwrap_or(&json);
    let message = [&json["error"], &json["message"]].into_iter().find_map(Value::as_str).unwrap_or(said.trim());
    if json["error"].is_object() {
        json.clone()
    } else {
        json!({"error": {"message": message, "type": "invalid_request_error", "param": null, "code": null}})
    }
}
