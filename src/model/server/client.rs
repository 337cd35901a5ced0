//! Talking to one server: its key, its time-outs and its retries.

use super::errors;
use super::stream::{self, Frames};
use crate::model::{Connection, Finish, OnText, Reply, Sampling, Unavailable};
use reqwest::{RequestBuilder, Response, StatusCode, Url, header};
use serde_json::Value;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// After this many failures in a row the server is taken to be down, and failures are quick.
const FAILURES_BEFORE_GIVING_UP: u32 = 8;

pub(in crate::model) fn client_for(url: &Url) -> Result<reqwest::Client, Unavailable> {
    // Fails only when a provider is already installed.
    #[allow(deprecated, reason = "ring builds in seconds with only a C compiler")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::Client::builder()
        .connect_timeout(Duration::from_secs(5))
        // A redirect would send prompts to a server that the user never named.
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("casehard/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            // Loading the system's certificates costs more than a whole cached run.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build().map_err(|error| Unavailable(causes(&error)))
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The innermost cause, which is the one that tells a user something.
pub(in crate::model) fn causes(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), causes)
}

pub(super) struct Client {
    http: reqwest::Client,
    pub url: Url,
    key: Option<String>,
    idle_timeout: Duration,
    failures_in_a_row: AtomicU32,
    /// Goes up with each piece of text and each reply, from any request.
    signs_of_life: AtomicU32,
    /// Held exclusively to retry a request with the server to itself.
    company: tokio::sync::RwLock<()>,
}

enum Retry {
    Never,
    /// The server is busy or starting, and may have said for how long.
    Busy(Option<Duration>),
    Broken,
    Alone,
}

impl Client {
    pub fn new(url: Url, connection: Option<&Connection>, usual_key_env: &str) -> Result<Self, Unavailable> {
        let read = |name: &str| std::env::var(name).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let key = match connection.and_then(|connection| connection.api_key_env.as_deref()) {
            Some(name) => {
                Some(read(name).ok_or_else(|| Unavailable(format!("{name}, named as api_key_env, is not set")))?)
            }
            None => read("CASEHARD_API_KEY").or_else(|| read(usual_key_env)),
        };
        Ok(Self {
            http: client_for(&url)?,
            url,
            key,
            idle_timeout: connection.map_or(LOOKUP_TIMEOUT, |connection| connection.idle_timeout),
            failures_in_a_row: AtomicU32::new(0),
            signs_of_life: AtomicU32::new(0),
            company: tokio::sync::RwLock::default(),
        })
    }

    pub fn base(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    pub fn remote_warning(&self) -> Option<String> {
        (!is_loopback(&self.url)).then(|| format!("Prompts leave this machine, for {}.", self.base()))
    }

    fn request(&self, url: &str, body: Option<&Value>) -> RequestBuilder {
        let request = body.map_or_else(|| self.http.get(url), |body| self.http.post(url).json(body));
        match &self.key {
            Some(key) => request.bearer_auth(key),
            None => request,
        }
    }

    /// Asks the server about itself. The value is null where the answer isn't JSON.
    pub async fn look_up(&self, url: &str, body: Option<&Value>) -> Result<(StatusCode, Value), String> {
        let response = self.request(url, body).timeout(LOOKUP_TIMEOUT).send().await.map_err(|error| causes(&error))?;
        let status = response.status();
        Ok((status, serde_json::from_slice(&stream::bounded_body(response).await).unwrap_or_default()))
    }

    pub async fn chat<F: Frames>(&self, url: &str, body: &Value, sampling: &Sampling, on_text: OnText<'_>) -> Reply {
        let on_text = &|text: &str| {
            self.signs_of_life.fetch_add(1, Ordering::Relaxed);
            on_text(text);
        };
        let (mut attempt, mut breaks, mut refusals_in_silence, mut signs_seen) = (0, 0, 0, 0);
        let mut reply = loop {
            let (reply, retry) = {
                let _shared = self.company.read().await;
                self.attempt::<F>(url, body, sampling, on_text).await
            };
            let backoff = Duration::from_millis(100 << attempt.min(6));
            // A server that is answering other requests is only full, and this one's turn will come.
            let signs = self.signs_of_life.load(Ordering::Relaxed);
            refusals_in_silence =
                if std::mem::replace(&mut signs_seen, signs) == signs { refusals_in_silence + 1 } else { 1 };
            let hopeless = self.failures_in_a_row.load(Ordering::Relaxed) >= FAILURES_BEFORE_GIVING_UP;
            match retry {
                Retry::Alone => {
                    let _alone = self.company.write().await;
                    break self.attempt::<F>(url, body, sampling, on_text).await.0;
                }
                Retry::Busy(wait) if refusals_in_silence <= 7 && !hopeless => {
                    tokio::time::sleep(wait.unwrap_or(backoff).min(LONGEST_WAIT)).await
                }
                Retry::Broken if breaks < 2 && !hopeless => {
                    breaks += 1;
                    tokio::time::sleep(backoff).await
                }
                _ => break reply,
            }
            attempt += 1;
        };
        if let Finish::Error(cause) = &mut reply.finish {
            self.failures_in_a_row.fetch_add(1, Ordering::Relaxed);
            // Servers quote a refused key, and errors are stored.
            if let Some(key) = &self.key {
                *cause = cause.replace(key, "[key]");
            }
            *cause = crate::wording::excerpt(cause, errors::MESSAGE_CHARS);
        } else {
            self.failures_in_a_row.store(0, Ordering::Relaxed);
            self.signs_of_life.fetch_add(1, Ordering::Relaxed);
        }
        reply
    }

    async fn attempt<F: Frames>(
        &self,
        url: &str,
        body: &Value,
        sampling: &Sampling,
        on_text: OnText<'_>,
    ) -> (Reply, Retry) {
        let response = match tokio::time::timeout(self.idle_timeout, self.request(url, Some(body)).send()).await {
            Ok(Ok(response)) => response,
            Ok(Err(error)) => {
                return (Reply::failed(format!("can't reach {}: {}", self.base(), causes(&error))), Retry::Broken);
            }
            Err(_) => return (Reply::failed(stream::silence(self.idle_timeout)), Retry::Broken),
        };
        if !response.status().is_success() {
            let refusal = tokio::time::timeout(self.idle_timeout, refused(response)).await;
            return refusal.unwrap_or_else(|_| (Reply::failed(stream::silence(self.idle_timeout)), Retry::Broken));
        }
        let route = route(&response);
        let (reply, broke) = stream::read::<F>(response, sampling, self.idle_timeout, on_text).await;
        let retry = match &reply.finish {
            Finish::Error(cause) if cause.contains("Context size has been exceeded") => Retry::Alone,
            // What a model has begun to say is evidence, which a retry would replace.
            Finish::Error(_) if broke && reply.content.is_empty() && reply.calls.is_empty() => Retry::Broken,
            _ => Retry::Never,
        };
        (Reply { route, ..reply }, retry)
    }
}

fn route(response: &Response) -> Vec<(String, String)> {
    let kept = [
        "x-litellm-model-id",
        "x-litellm-model-api-base",
        "x-litellm-attempted-retries",
        "x-litellm-attempted-fallbacks",
    ];
    kept.iter()
        .filter_map(|name| Some(((*name).to_owned(), response.headers().get(*name)?.to_str().ok()?.to_owned())))
        .collect()
}

async fn refused(response: Response) -> (Reply, Retry) {
    let status = response.status();
    let wait = response.headers().get(header::RETRY_AFTER).and_then(|value| retry_after(value.to_str().ok()?));
    // The server may be another kind than the user took it for.
    let place = if status == StatusCode::NOT_FOUND { format!(" from {}", response.url()) } else { String::new() };
    let body = stream::bounded_body(response).await;
    let error = serde_json::from_slice::<Value>(&body).ok().and_then(|value| value.get("error").cloned());
    let finish = match errors::finish_for(&error.unwrap_or_else(|| String::from_utf8_lossy(&body).trim().into())) {
        Finish::Error(cause) => Finish::Error(format!("HTTP {}{place}: {cause}", status.as_u16())),
        other => other,
    };
    let retry = match (status.as_u16(), &finish) {
        (_, Finish::Overflow(_) | Finish::Filtered) => Retry::Never,
        (_, Finish::Error(cause)) if cause.contains("pars") && cause.contains("tool") => Retry::Never,
        (429 | 502 | 503, _) => Retry::Busy(wait),
        (500 | 504, _) => Retry::Broken,
        _ => Retry::Never,
    };
    (Reply { finish, ..Reply::default() }, retry)
}

/// `Retry-After` is seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    match value.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            jiff::fmt::rfc2822::parse(value).ok()?.timestamp().duration_since(jiff::Timestamp::now()).try_into().ok()
        }
    }
}
