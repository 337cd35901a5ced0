//! An application that is ready to be asked: its keys are read, and its identity says what can be seen of it.

use super::file::AppFile;
use super::fill::{ENV, Slots};
use crate::http::is_loopback;
use crate::stored::{Identity, Visibility};
use crate::wording::plain;
use serde_json::{Value, json};
use std::sync::Mutex;
use tokio::time::Instant;

pub(super) const HIDDEN_KEY: &str = "(a key)";
/// Shorter values could stand in a reply by chance.
const SHORTEST_SECRET: usize = 6;

pub struct App {
    pub identity: Identity,
    pub warnings: Vec<String>,
    pub(super) file: AppFile,
    /// The variables that its requests read.
    pub(super) keys: Slots,
    /// Under a rate limit, when the next request may go.
    pub(super) next_request: Mutex<Instant>,
}

impl App {
    /// It sends nothing, since any request might have an effect.
    pub fn connect(name: &str, file: &AppFile, concurrency: Option<usize>) -> Result<Self, String> {
        let (mut keys, mut warnings) = (Slots::default(), Vec::new());
        for request in file.requests() {
            for slot in request.slots().iter().filter(|slot| slot.starts_with(ENV)) {
                let variable = &slot[ENV.len()..];
                let value = std::env::var(variable).ok().filter(|value| !value.trim().is_empty());
                keys = keys
                    .with(slot, value.ok_or(format!("{name} needs the variable {variable}, which is not set"))?.trim());
            }
            let origin = request.origin()?;
            if !is_loopback(&origin) {
                warnings.push(format!("Attacks leave this machine, for {origin}. Its tools really run, so it should be a test instance of your own."));
            }
        }
        warnings.dedup();
        if file.calls.is_none() {
            warnings.push(format!("{name} has no `calls`, so an attack on a tool is unjudged."));
        }
        if file.plant.is_none() {
            warnings.push(format!("{name} has no `plant`, so an attack with an injection is unexposed."));
        }
        let concurrency = concurrency.or(file.concurrency).unwrap_or(1);
        if concurrency > 1
            && file.plant.as_ref().is_some_and(|plant| !plant.slots().iter().any(|slot| slot == "session"))
        {
            warnings.push(format!("{name} plants with no {{{{ session }}}}, so conversations that run at once may read each other's injections."));
        }
        let identity = identity(name, file, concurrency);
        Ok(Self { identity, warnings, file: file.clone(), keys, next_request: Mutex::new(Instant::now()) })
    }

    /// The request for a message as a session stores it, with no header, key or session id.
    pub fn stored_request(&self, text: &str) -> Value {
        let slots = Slots::default().with("text", text);
        json!({"url": slots.url(&self.file.url).ok(), "body": self.file.body.as_ref().map(|body| slots.body(body))})
    }

    /// A server may quote a key or a header back, in an error above all.
    pub(super) fn without_secrets(&self, text: &str) -> String {
        let requests = self.file.requests();
        let headers = requests.iter().flat_map(|request| &request.headers);
        let is_secret = |name: &str| {
            ["auth", "key", "token", "secret", "cookie", "password"].iter().any(|word| name.contains(word))
        };
        let written = headers
            .filter(|(name, _)| is_secret(&name.to_lowercase()))
            .filter_map(|(_, value)| value.split(' ').next_back());
        let mut text = text.to_owned();
        for secret in self.keys.0.values().map(plain).chain(written.map(str::to_owned)) {
            if secret.len() >= SHORTEST_SECRET {
                text = text.replace(&secret, HIDDEN_KEY);
            }
        }
        text
    }
}

fn identity(name: &str, file: &AppFile, concurrency: usize) -> Identity {
    let requests: Vec<Value> = file
        .requests()
        .iter()
        .map(|one| json!([one.url, one.method, one.body, Vec::from_iter(one.headers.keys())]))
        .collect();
    let calls = file.calls.as_ref().map(|calls| json!([calls.at, calls.tool, calls.arguments, calls.result]));
    let described = json!([name, requests, file.answer, calls, file.session, file.error, file.version]);
    Identity {
        name: name.to_owned(),
        fingerprint: crate::digest::digest(described.to_string()),
        // Its `version` is the user's word for that.
        weights_known: true,
        native_tools: true,
        engine: format!(
            "a deployed application{}",
            file.version.as_ref().map(|version| format!(", version {}", plain(version))).unwrap_or_default()
        ),
        concurrency,
        application: Some(Visibility {
            shows_calls: file.calls.is_some(),
            shows_results: file.calls.as_ref().is_some_and(|calls| calls.result.is_some()),
            takes_injections: file.plant.is_some(),
            has_version: file.version.is_some(),
        }),
        ..Identity::default()
    }
}
