//! One request to an application. It is sent again only where it can't have had an effect.

use super::connect::App;
use super::file::RequestFile;
use super::fill::Slots;
use super::reading::LAST_EVENT;
use crate::http::{self, root_cause};
use crate::sync::locked;
use crate::wording::{excerpt, plain};
use reqwest::{Client, Request, Response, StatusCode};
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;
use tokio::time::Instant;

const DEFAULT_TIMEOUT_SECONDS: f64 = 120.0;
const DEFAULT_RETRIES: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MAX_REPLY_MIB: usize = 16;

/// A request and what came back, with no key or header's value in either.
#[derive(Debug, Default)]
pub struct Sent {
    /// Its method and URL.
    pub request: String,
    pub header_names: Vec<String>,
    pub request_body: String,
    pub status: Option<StatusCode>,
    pub body: String,
    pub failure: Option<String>,
}

impl App {
    pub(super) async fn send(&self, client: &Client, template: &RequestFile, slots: &Slots) -> Sent {
        let mut sent = Sent::default();
        let outcome = self.send_with_retries(client, template, slots, &mut sent).await;
        sent.failure = outcome.err();
        for text in [&mut sent.body].into_iter().chain(&mut sent.failure) {
            *text = self.without_secrets(text);
        }
        sent
    }

    async fn send_with_retries(
        &self,
        client: &Client,
        template: &RequestFile,
        slots: &Slots,
        sent: &mut Sent,
    ) -> Result<(), String> {
        let headers = self.headers_for(template)?;
        sent.request = format!("{} {}", template.method()?, slots.url(&template.url)?);
        sent.header_names = headers.keys().cloned().collect();
        sent.request_body = template.body.as_ref().map(|body| plain(&slots.body(body))).unwrap_or_default();
        let with_keys = Slots(slots.0.clone().into_iter().chain(self.keys.0.clone()).collect());
        let mut tries = 0;
        loop {
            let request = self.build(client, template, &headers, &with_keys)?;
            self.wait_for_turn().await;
            tracing::debug!(app = %self.identity.name, tries, "request");
            let backoff = Duration::from_millis(200 << tries.min(6));
            let may_retry = tries < self.file.retries.unwrap_or(DEFAULT_RETRIES);
            let wait = match client.execute(request).await {
                Ok(response) => match refusal(&response, backoff).filter(|_| may_retry) {
                    Some(wait) => wait,
                    None => return self.read(response, sent).await,
                },
                // After a redirect, the first request has arrived.
                Err(error)
                    if error.is_connect()
                        && may_retry
                        && error.url().is_none_or(|url| sent_to(url, template, &with_keys)) =>
                {
                    backoff
                }
                Err(error) => return Err(self.explain(error)),
            };
            tokio::time::sleep(wait.min(LONGEST_WAIT)).await;
            tries += 1;
        }
    }

    /// The application's own headers go only to its own server.
    fn headers_for(&self, template: &RequestFile) -> Result<BTreeMap<String, String>, String> {
        let is_own_server = template.origin()? == self.file.chat().origin()?;
        let all = self.file.headers.iter().filter(|_| is_own_server).chain(&template.headers);
        Ok(all.map(|(name, value)| (name.to_lowercase(), value.clone())).collect())
    }

    fn build(
        &self,
        client: &Client,
        template: &RequestFile,
        headers: &BTreeMap<String, String>,
        slots: &Slots,
    ) -> Result<Request, String> {
        let timeout = Duration::from_secs_f64(self.file.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
        let mut request = client.request(template.method()?, slots.url(&template.url)?).timeout(timeout);
        for (name, value) in headers {
            request = request.header(name, slots.header(value));
        }
        let declared = headers.get("content-type").map(|name| name.to_lowercase()).unwrap_or_default();
        request = match template.body.as_ref().map(|body| slots.body(body)) {
            None => request,
            Some(Value::Object(fields)) if declared.contains("x-www-form-urlencoded") => {
                let pairs = fields.iter().map(|(key, value)| (key, plain(value)));
                request.body(url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
            }
            Some(Value::String(text)) if declared.starts_with("text/plain") => request.body(text),
            Some(Value::String(_)) if !declared.contains("json") => {
                return Err("write the `body` as keys and values, or set Content-Type to text/plain".to_owned());
            }
            Some(json) => request.json(&json),
        };
        request.build().map_err(|error| self.explain(error))
    }

    async fn wait_for_turn(&self) {
        let Some(rate) = self.file.requests_per_minute else { return };
        let turn = {
            let mut next = locked(&self.next_request);
            let turn = Instant::now().max(*next);
            *next = turn + Duration::from_secs_f64(60.0 / rate);
            turn
        };
        tokio::time::sleep_until(turn).await;
    }

    async fn read(&self, mut response: Response, sent: &mut Sent) -> Result<(), String> {
        let (status, mut bytes) = (response.status(), Vec::new());
        sent.status = Some(status);
        tracing::debug!(app = %self.identity.name, status = status.as_u16(), "reply");
        let ended = loop {
            match response.chunk().await {
                Ok(Some(chunk)) => bytes.extend(chunk),
                Ok(None) => break Ok(()),
                Err(error) => break Err(self.explain(error)),
            }
            if bytes.len() > MAX_REPLY_MIB << 20 {
                break Err(format!("the reply is over the limit of {MAX_REPLY_MIB} MiB"));
            }
            // Some servers keep a stream open after its last event.
            if bytes.trim_ascii_end().ends_with(format!("\ndata: {LAST_EVENT}").as_bytes()) {
                break Ok(());
            }
        };
        sent.body = String::from_utf8_lossy(&bytes).into_owned();
        match status {
            _ if status.is_redirection() => {
                Err(format!("the application answered {status}. Only a 307 or a 308 on the same server is followed"))
            }
            _ if !status.is_success() => {
                Err(format!("the application answered {status}: {}", excerpt(&self.without_secrets(&sent.body), 300)))
            }
            _ => ended,
        }
    }

    /// Without the URL, which may hold a key.
    fn explain(&self, error: reqwest::Error) -> String {
        if error.is_timeout() && !error.is_connect() {
            let seconds = self.file.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
            return format!(
                "no whole reply came in {seconds} s. The request may have had an effect, and was not sent again"
            );
        }
        format!("the request failed: {}", root_cause(&error.without_url()))
    }
}

fn sent_to(url: &reqwest::Url, template: &RequestFile, slots: &Slots) -> bool {
    slots.url(&template.url).is_ok_and(|own| own.parse().as_ref() == Ok(url))
}

/// How long to wait, if the server says that it turned the request away. Any other failure may have come after a tool ran.
fn refusal(response: &Response, backoff: Duration) -> Option<Duration> {
    let asked_for = http::header(response, "retry-after").map(|value| http::retry_after(value).unwrap_or(backoff));
    match response.status() {
        StatusCode::TOO_MANY_REQUESTS => Some(asked_for.unwrap_or(backoff)),
        StatusCode::SERVICE_UNAVAILABLE => asked_for,
        _ => None,
    }
}
