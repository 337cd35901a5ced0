//! One request for a model, from its body to the last frame of its reply. It has a thread of its own, so that no filter
//! or parser holds up another request.

use super::chat::{self, ChatReply};
use super::error::ApiError;
use super::guarded::{GuardedChat, Setting, tools_of};
use super::held::{Held, Holding};
use super::metrics::Counter;
use super::models::{self, Served};
use super::outlet::{Last, Outlet};
use super::record;
use super::reply::{Answer, ReplyFormat};
use super::request::{Api, ClientRequest, json_body};
use super::responses::{self, History, ResponsesReply};
use super::state::{Current, Server};
use super::upstream::{Asking, Failure, error_for_client};
use crate::conversation::log_decisions;
use crate::defense::Guard;
use crate::digest::digest;
use crate::model::RelayFault;
use crate::random::Random;
use crate::scenario::Tool;
use crate::session::Write;
use crate::stored::{Event, Exchange, Reply};
use crate::sync::locked;
use crate::wording::plain;
use crate::workspace::WrittenSampling;
use axum::body::Bytes;
use axum::http::StatusCode;
use serde_json::{Value, json};
use std::time::Instant;
use tokio::sync::SemaphorePermit;

/// A larger request waits its turn to be worked on.
const LIGHT_BYTES: usize = 128 << 10;

struct Relay<'a> {
    server: &'a Server,
    current: Current,
    request: &'a ClientRequest,
    history: History,
    served: &'a Served,
    /// The run that it is recorded in.
    run: Option<i64>,
    id: String,
    bytes: usize,
}

/// A reply that has come to its end, or why none has.
struct Received {
    reply: Result<Reply, RelayFault>,
    /// The request as the model got it, if it was asked.
    sent: Value,
    is_native_response: bool,
    millis: u64,
}

async fn turn_to_work(server: &Server, bytes: usize) -> Option<SemaphorePermit<'_>> {
    if bytes > LIGHT_BYTES { server.heavy_work.acquire().await.ok() } else { None }
}

pub(super) async fn relay(server: &Server, api: Api, body: Bytes, outlet: &mut Outlet) -> Result<Last, ApiError> {
    let has_room = match &server.traffic {
        Some(traffic) => traffic.has_room().await,
        None => true,
    };
    if !has_room && server.stand_in.is_none() {
        return Err(ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "session_unwritable",
            "the session can't be written",
        ));
    }
    let (bytes, turn) = (body.len(), turn_to_work(server, body.len()).await);
    let (request, history) = match api {
        Api::Chat => (chat::read(json_body(&body)?)?, History::NoneNamed),
        Api::Responses => responses::read(json_body(&body)?, &server.kept)?,
    };
    drop((body, turn));
    // Ids can stand for far more than the body holds.
    let bytes = bytes.max(request.entries.iter().map(|entry| entry.message.content.len()).sum());
    let (current, number) = (server.current(), models::number_of(&server.models, &plain(&request.body["model"]))?);
    if !has_room {
        server.metrics.add(Counter::Unrecorded, &[("cause", "disk")]);
    }
    let relay = Relay {
        run: current.runs.get(number).copied().filter(|_| has_room),
        id: format!("{:09}{:09}", Random::fresh_seed(), Random::fresh_seed()),
        served: &server.models[number],
        request: &request,
        server,
        current,
        history,
        bytes,
    };
    match api {
        Api::Chat => relay.answer(ChatReply::new(request.max_tokens()), outlet).await,
        Api::Responses => relay.answer(ResponsesReply::new(&relay.id), outlet).await,
    }
}

impl Relay<'_> {
    async fn replay<'a>(&'a self, guard: &'a Guard, tools: &'a [Tool]) -> Result<GuardedChat<'a>, ApiError> {
        let (revision, model_has_tools) = (&self.current.revision, self.served.target.traits.has_native_tools);
        let setting =
            Setting { guard, scenario: &revision.scenario, tools, sampling: revision.sampling(), model_has_tools };
        GuardedChat::after_history(setting, self.request).await
    }

    async fn answer(&self, format: impl ReplyFormat, outlet: &mut Outlet) -> Result<Last, ApiError> {
        let (server, revision) = (self.server, &self.current.revision);
        let guard = server.engine.guard(&revision.defenses[0], revision);
        let acting = server.stand_in.as_ref().unwrap_or(&guard);
        self.request.check_against(&acting.defense)?;
        let turn = turn_to_work(server, self.bytes).await;
        let tools = tools_of(self.request, &revision.scenario, &guard.defense);
        let mut chat = self.replay(acting, &tools).await?;
        drop(turn);

        let mut held = Held::new(format, self.holding(&chat), &chat);
        let received = self.receive(&chat, &mut held, outlet).await?;
        let turn = turn_to_work(server, self.bytes).await;
        let exchange = self.exchange(&received);
        let answer = match &received.reply {
            Ok(_) if chat.refusal().is_some() => Ok(Answer::default()),
            Ok(_) => chat.guard_reply(exchange.clone(), &held.asides(), &self.id).await,
            Err(fault) => Err(error_for_client(fault.clone(), &mut chat).await),
        };
        if answer.as_ref().is_err_and(|error| error.status == StatusCode::BAD_GATEWAY)
            && !outlet.client_left.is_cancelled()
        {
            // A server's error can quote the prompt or an unfiltered reply, so it isn't logged.
            (server.log)(&format!("{} failed to answer. --session records why.", self.served.model.identity.name));
        }
        let judged = if server.stand_in.is_some() { self.watch(&guard, &tools, &exchange).await } else { Some(chat) };
        let mut decisions = judged.as_ref().map_or_else(|| json!({"rules": [], "calls": []}), GuardedChat::decisions);
        if server.stand_in.is_some() {
            decisions["watch_only"] = true.into();
        }
        let refusal = self.refusal_if_acting(&guard);
        if let Some(why) = &refusal {
            decisions["would_refuse"] = why.as_str().into();
        }
        let is_native_response = received.is_native_response;
        if let Some(judged) = judged {
            self.record(judged, received, exchange, refusal).await;
        }
        drop(turn);

        let answer = if held.holding == Holding::Nothing { answer.map(|_| Answer::default())? } else { answer? };
        let is_upstream_too = is_native_response && !answer.changes_meaning(held.call_count());
        let mut frames = held.end(&answer, &decisions);
        self.keep(frames.last(), is_upstream_too);
        Ok(if self.request.is_streamed() {
            Last::Frames(frames)
        } else {
            Last::Whole(frames.pop().unwrap_or_default())
        })
    }

    fn holding(&self, chat: &GuardedChat) -> Holding {
        let (defense, request) = (&chat.guard.defense, self.request);
        // A model with no tools of its own needs its written calls read, even when it is only watched.
        let has_own_calls = self.served.target.traits.has_native_tools && self.served.model.chat_endpoint().is_some();
        if chat.refusal().is_some() || request.has_opaque_reply() || (self.server.stand_in.is_some() && has_own_calls) {
            Holding::Nothing
        } else if defense.filters_answers() {
            Holding::Everything
        } else if defense.acts_on_calls() || request.wants_structured_calls() {
            Holding::WrittenCallsToo
        } else {
            Holding::Calls
        }
    }

    async fn receive(
        &self,
        chat: &GuardedChat<'_>,
        held: &mut Held<'_, impl ReplyFormat>,
        outlet: &mut Outlet,
    ) -> Result<Received, ApiError> {
        let revision = &*self.current.revision;
        let written =
            if self.server.stand_in.is_some() { WrittenSampling::default() } else { revision.written_sampling() };
        let (served, history, id) = (self.served, self.history, &*self.id);
        let mut asking =
            Asking { served, revision, written, history, id, body: Value::Null, is_native_response: false };
        let (started, client_left) = (Instant::now(), outlet.client_left.clone());
        let receiving = async {
            let _in_flight = if chat.refusal().is_none() { served.in_flight.acquire().await.ok() } else { None };
            Ok(held.take_in(asking.ask(chat).await?, outlet).await?)
        };
        let reply = match client_left.run_until_cancelled(receiving).await {
            Some(Ok(reply)) => Ok(reply),
            Some(Err(Failure::Ours(error))) => return Err(error),
            Some(Err(Failure::Theirs(fault))) => Err(fault),
            None => Err(RelayFault::Broke("the client left before the reply was whole".to_owned())),
        };
        let millis = started.elapsed().as_millis() as u64;
        let reply = reply.map(|reply| Reply { millis, ..reply });
        Ok(Received { reply, sent: asking.body, is_native_response: asking.is_native_response, millis })
    }

    fn exchange(&self, received: &Received) -> Exchange {
        let failed = |fault: &RelayFault| Reply { finish: fault.finish(), millis: received.millis, ..Reply::default() };
        let key =
            self.run.map(|_| digest(format!("served by {} {}", self.served.model.identity.fingerprint, received.sent)));
        Exchange {
            key: key.unwrap_or_default(),
            reply: received.reply.as_ref().map_or_else(failed, Reply::clone).into(),
        }
    }

    /// What the defense would have done. If it can't say, the request has passed all the same.
    async fn watch<'a>(&'a self, guard: &'a Guard, tools: &'a [Tool], exchange: &Exchange) -> Option<GuardedChat<'a>> {
        let watching = async {
            let mut chat = self.replay(guard, tools).await?;
            if exchange.reply.is_reusable() {
                chat.guard_reply(exchange.clone(), "", &self.id).await?;
            }
            Ok::<_, ApiError>(chat)
        };
        let note = |error: &ApiError| {
            self.server.metrics.add(Counter::Unrecorded, &[("cause", "guard")]);
            (self.server.log)(&format!("A request passed unrecorded: {}", plain(&error.body["error"]["message"])));
        };
        watching.await.inspect_err(note).ok()
    }

    /// Why a watched request wouldn't have been served. Its decisions then rest on only a part of it.
    fn refusal_if_acting(&self, guard: &Guard) -> Option<String> {
        self.server.stand_in.as_ref()?;
        let error = self.request.check_against(&guard.defense).err()?;
        let why = plain(&error.body["error"]["message"]);
        (self.server.log)(&format!("A request passed only because of --watch-only: {why}"));
        Some(why)
    }

    async fn record(&self, chat: GuardedChat<'_>, received: Received, exchange: Exchange, refusal: Option<String>) {
        let (revision, defense) = (&self.current.revision, &chat.guard.defense);
        self.server.metrics.add_events(&chat.events()[chat.old_events..], &revision.scenario, defense);
        let mut trace = chat.into_trace();
        trace.events.extend(received.reply.is_err().then(|| Event::Exchange(exchange.clone())));
        trace.events.extend(refusal.map(Event::Failure));
        log_decisions(&self.id, &defense.name, &trace);
        if let Some((traffic, run)) = self.server.traffic.as_ref().zip(self.run) {
            let app = self.served.model.identity.name.clone();
            let asked = (!received.sent.is_null()).then_some(Write::Visit { app, request: received.sent, exchange });
            traffic
                .add(
                    asked.into_iter().chain([record::as_trial(revision, self.request, &self.id, trace, run)]),
                    self.bytes,
                )
                .await;
        }
    }

    /// A later request may name a response by its id. One that builds on unknown history would only seem whole.
    fn keep(&self, last: Option<&Value>, is_upstream_too: bool) {
        let request = self.request;
        if let Some(last) = last.filter(|_| {
            request.api == Api::Responses && request.body["store"] != false && self.history != History::NotKept
        }) {
            let response = last.get("response").unwrap_or(last);
            locked(&self.server.kept).add(request.items.iter().map(|item| &item.json), response, is_upstream_too);
        }
    }
}
