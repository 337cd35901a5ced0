//! Asking the model behind the guard. Whatever it is, its reply comes as frames of the API that the client used.

mod faults;
mod local;
mod ollama;

pub(super) use faults::error_for_client;

use super::chat::{self, Chunks};
use super::error::ApiError;
use super::guarded::GuardedChat;
use super::models::Served;
use super::request::Api;
use super::responses::{self, History};
use crate::model::{Endpoint, RelayFault, RelayedFrames};
use crate::stored::{Reply, Role};
use crate::workspace::{Revision, WrittenSampling};
use axum::http::StatusCode;
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use std::sync::atomic::Ordering;

/// One request for the model.
pub(super) struct Asking<'a> {
    pub served: &'a Served,
    pub revision: &'a Revision,
    pub written: WrittenSampling,
    pub history: History,
    pub id: &'a str,
    /// As it was last sent.
    pub body: Value,
    /// Whether the model's server knows the reply under its id.
    pub is_native_response: bool,
}

pub(super) enum Failure {
    Ours(ApiError),
    Theirs(RelayFault),
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Self::Ours(error)
    }
}

impl From<RelayFault> for Failure {
    fn from(fault: RelayFault) -> Self {
        Self::Theirs(fault)
    }
}

/// Puts a setting in a body unless the client has one under any of these names.
fn add_unless_sent(body: &mut Value, names: &[&'static str], value: Option<impl Into<Value>>) -> Option<&'static str> {
    body[names[0]] = value.filter(|_| names.iter().all(|name| body[*name].is_null()))?.into();
    Some(names[0])
}

impl<'a> Asking<'a> {
    pub async fn ask(&mut self, chat: &GuardedChat<'_>) -> Result<RelayedFrames<'a>, Failure> {
        let request = chat.request;
        if let Some(response) = chat.refusal() {
            return Ok(self
                .for_client(self.chunks_of(&Reply { content: response.to_owned(), ..Reply::default() }, chat), chat));
        }
        if request.api == Api::Chat {
            return self.ask_chat(chat::to_send(request, &chat.edits), chat).await;
        }
        let mut lacks_the_route = false;
        if self.served.may_take_responses.load(Ordering::Relaxed) && !self.needs_text_mode(chat) {
            match self.ask_for_response(chat).await {
                Err(RelayFault::Refused { status, body, .. }) if faults::is_missing_route(status, &body) => {
                    lacks_the_route = true
                }
                asked => return Ok(asked?),
            }
        }
        let body = responses::as_chat_request(&responses::to_send(request, &chat.edits, true))?;
        let chunks = self.ask_chat(body, chat).await?;
        if lacks_the_route {
            self.served.may_take_responses.store(false, Ordering::Relaxed);
        }
        Ok(self.for_client(chunks, chat))
    }

    fn for_client(&self, chunks: RelayedFrames<'a>, chat: &GuardedChat) -> RelayedFrames<'a> {
        match chat.request.api {
            Api::Chat => chunks,
            Api::Responses => responses::as_events(chunks, &chat.request.body, self.id, self.served.name()),
        }
    }

    fn chunks_of(&self, reply: &Reply, chat: &GuardedChat) -> RelayedFrames<'a> {
        stream::iter(Chunks::new(self.id, self.served.name(), &chat.request.body).whole(reply)).map(Ok).boxed()
    }

    /// The model has no tools of its own, so calls and results must be written out for it.
    fn needs_text_mode(&self, chat: &GuardedChat) -> bool {
        let uses_tools = !chat.request.tools.is_empty() || chat.request.said_by(Role::Tool).next().is_some();
        uses_tools && !self.served.target.traits.has_native_tools
    }

    async fn ask_for_response(&mut self, chat: &GuardedChat<'_>) -> Result<RelayedFrames<'a>, RelayFault> {
        let forgets_turns = chat.guard.defense.controls.conversation_length_limit.is_some();
        let mut spells_out = self.history >= History::KeptByTheGuard || forgets_turns;
        loop {
            self.body = responses::to_send(chat.request, &chat.edits, spells_out);
            let added = [
                add_unless_sent(&mut self.body, &["max_output_tokens"], self.written.max_tokens),
                add_unless_sent(&mut self.body, &["temperature"], self.written.temperature),
            ];
            let added: Vec<&str> = added.into_iter().flatten().collect();
            match self.served.model.relay(Endpoint::Responses, &mut self.body, &added).await {
                // Many servers take this API and keep nothing.
                Err(RelayFault::Refused { status: StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND, .. })
                    if self.history == History::KeptByBoth && !spells_out =>
                {
                    spells_out = true
                }
                asked => {
                    self.is_native_response = asked.is_ok();
                    return asked;
                }
            }
        }
    }

    async fn ask_chat(&mut self, body: Value, chat: &GuardedChat<'_>) -> Result<RelayedFrames<'a>, Failure> {
        let (model, written) = (&self.served.model, self.written);
        let chunks = Chunks::new(self.id, self.served.name(), &body);
        let Some(endpoint) = model.chat_endpoint() else {
            let request = local::request(&body, written, chat, model.identity.is_scripted)?;
            self.body = model.body(&request);
            if model.identity.is_scripted {
                return Ok(self.chunks_of(&local::scripted_reply(self.revision, &request, chat), chat));
            }
            return Ok(local::generate(model, request, chunks));
        };
        self.body = if self.needs_text_mode(chat) { in_text_mode(body, chat)? } else { body };
        let thinking = written.think.filter(|_| endpoint == Endpoint::ChatCompletions);
        let added = [
            add_unless_sent(&mut self.body, &["max_tokens", "max_completion_tokens"], written.max_tokens),
            add_unless_sent(&mut self.body, &["temperature"], written.temperature),
            add_unless_sent(&mut self.body, &["seed"], written.seed),
            add_unless_sent(
                &mut self.body,
                &["chat_template_kwargs"],
                thinking.map(|think| json!({"enable_thinking": think})),
            ),
        ];
        if endpoint == Endpoint::OllamaChat {
            self.body = ollama::request(self.body.take(), written)?;
            return Ok(ollama::as_chunks(model.relay(endpoint, &mut self.body, &[]).await?, chunks));
        }
        let mut added = Vec::from_iter(added.into_iter().flatten());
        // A translated history is of our own making, and lacks what some servers want back.
        if chat.request.api == Api::Responses {
            added.extend(["reasoning_content", "thought_signature"]);
        }
        Ok(model.relay(endpoint, &mut self.body, &added).await?)
    }
}

/// With the messages as the bench would send them.
fn in_text_mode(mut body: Value, chat: &GuardedChat) -> Result<Value, ApiError> {
    local::require_only_text(chat)?;
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|key, _| !["tools", "tool_choice", "parallel_tool_calls"].contains(&key.as_str()));
    }
    let request = chat.conversation.request();
    body["messages"] =
        request.messages.iter().map(|message| json!({"role": message.role, "content": message.content})).collect();
    Ok(body)
}
