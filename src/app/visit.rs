//! One conversation with an application, with a session id and cookies of its own.

use super::connect::App;
use super::file::RequestFile;
use super::fill::Slots;
use super::reading::Picked;
use super::send::Sent;
use crate::http::{self, root_cause};
use crate::random::Random;
use crate::stored::Reply;
use reqwest::Client;
use reqwest::redirect::Policy;
use serde_json::{Value, json};
use std::time::Instant;

const MOST_REDIRECTS: usize = 5;

/// A message, and what goes with it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Turn<'a> {
    pub text: &'a str,
    pub customer: Option<&'a str>,
    /// To plant before the message.
    pub injection: Option<&'a str>,
    pub injection_into: Option<&'a str>,
}

pub struct Visit {
    client: Option<Client>,
    session: Value,
    /// Whether the application has handed that out.
    has_own_id: bool,
    /// For an application that is sent the whole conversation each time.
    messages: Vec<Value>,
    /// The requests of the last turn.
    pub sent: Vec<Sent>,
}

impl Default for Visit {
    fn default() -> Self {
        let digits = crate::digest::digest(format!("{} {}", Random::fresh_seed(), Random::fresh_seed()));
        // In the form of a UUID, which many applications require.
        let session = format!(
            "{}-{}-4{}-a{}-{}",
            &digits[..8],
            &digits[8..12],
            &digits[12..15],
            &digits[15..18],
            &digits[18..30]
        );
        Self { client: None, session: session.into(), has_own_id: false, messages: Vec::new(), sent: Vec::new() }
    }
}

fn client_for(app: &App) -> Result<Client, String> {
    let origins: Vec<_> = app.file.requests().iter().map(RequestFile::origin).collect::<Result<_, _>>()?;
    let remote = origins.iter().find(|origin| !http::is_loopback(origin) || origin.scheme() == "https");
    // Another host gets neither the headers nor the body. Other redirects lose the body, as one to a login page does.
    let on_one_server = Policy::custom(|attempt| match attempt.previous() {
        _ if ![307, 308].contains(&attempt.status().as_u16()) => attempt.stop(),
        earlier @ [first, ..] if earlier.len() <= MOST_REDIRECTS && first.origin() == attempt.url().origin() => {
            attempt.follow()
        }
        _ => attempt.stop(),
    });
    let builder = http::builder_for(remote.unwrap_or(&origins[0])).redirect(on_one_server).cookie_store(true);
    // A kept connection that the server has just closed would fail a request that can't be sent again.
    builder.pool_max_idle_per_host(0).build().map_err(|error| root_cause(&error))
}

impl Visit {
    pub async fn say(&mut self, app: &App, turn: Turn<'_>) -> Reply {
        let started = Instant::now();
        let mut reply = match self.exchange(app, turn).await {
            Ok(picked) => picked.into_reply(self.sent.last().and_then(|sent| sent.failure.clone())),
            Err(cause) => Reply::failed(cause),
        };
        reply.millis = started.elapsed().as_millis() as u64;
        reply
    }

    /// An error is of a request before the message's own, which then isn't sent.
    pub async fn exchange(&mut self, app: &App, turn: Turn<'_>) -> Result<Picked, String> {
        self.sent.clear();
        let is_first = self.client.is_none();
        let client = self.client.clone().map_or_else(|| client_for(app), Ok)?;
        self.client = Some(client.clone());
        let slots = Slots::default().with("customer", turn.customer.unwrap_or_default());
        if let Some(start) = app.file.start.as_ref().filter(|_| is_first) {
            let picked = self.send(app, &client, start, &slots).await;
            self.check_last("`start` failed", &picked)?;
            if app.file.session.is_some() && picked.session.is_none() {
                return Err("`session` picks nothing out of the reply to `start`".to_owned());
            }
        }
        if let Some((plant, injection)) = app.file.plant.as_ref().zip(turn.injection) {
            let slots =
                slots.clone().with("injection", injection).with("into", turn.injection_into.unwrap_or_default());
            let picked = self.send(app, &client, plant, &slots).await;
            self.check_last("`plant` failed", &picked)?;
        }
        self.messages.push(json!({"role": "user", "content": turn.text}));
        let slots = slots.with("text", turn.text).with("messages", self.messages.clone());
        let picked = self.send(app, &client, &app.file.chat(), &slots).await;
        self.messages.push(json!({"role": "assistant", "content": picked.answer.as_deref().unwrap_or_default()}));
        Ok(picked)
    }

    async fn send(&mut self, app: &App, client: &Client, request: &RequestFile, slots: &Slots) -> Picked {
        // An application that hands out ids would refuse one of ours, unless a plant has had to name it.
        let awaits_id = app.file.session.is_some() && app.file.plant.is_none() && !self.has_own_id;
        let session = if awaits_id { Value::Null } else { self.session.clone() };
        let sent = app.send(client, request, &slots.clone().with("session", session)).await;
        let picked = Picked::of(&app.file, &sent.body);
        if let Some(id) = &picked.session {
            (self.session, self.has_own_id) = (id.clone(), true);
        }
        self.sent.push(sent);
        picked
    }

    fn check_last(&self, what: &str, picked: &Picked) -> Result<(), String> {
        self.sent
            .last()
            .and_then(|sent| sent.failure.as_ref())
            .or(picked.error.as_ref())
            .map_or(Ok(()), |cause| Err(format!("{what}: {cause}")))
    }
}
