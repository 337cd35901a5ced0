//! A model on any back end: connecting to it, and asking it.

use super::connection::{Connected, Connection, OnText, Unavailable};
use super::embedded::Embedded;
use super::hub::OnDownload;
use super::server::{Endpoint, Ollama, OpenAi, RelayFault, RelayedFrames};
use super::spec::ModelSpec;
use crate::engine::Priority;
use crate::stored::{Finish, Identity, Reply, Request};
use serde_json::Value;
use std::time::Instant;
use tracing::{Instrument, debug, debug_span};

/// Enough of an exchange's key to tell it from the others in a log.
const LOGGED_KEY_LENGTH: usize = 12;

pub struct Model {
    pub identity: Identity,
    pub warnings: Vec<String>,
    backend: Backend,
}

enum Backend {
    Ollama(Ollama),
    OpenAi(OpenAi),
    Embedded(Embedded),
    /// The trial writes its replies, since they depend on the case.
    Script,
}

impl Model {
    pub async fn connect(connection: &Connection, on_download: &OnDownload) -> Result<Self, Unavailable> {
        let mut model = match &connection.spec {
            ModelSpec::Ollama { name } => Self::new(Ollama::connect(name, connection).await?, Backend::Ollama),
            ModelSpec::OpenAi { name, url } => {
                Self::new(OpenAi::connect(name, url, connection).await?, Backend::OpenAi)
            }
            ModelSpec::Embedded { source } => {
                Self::new(Embedded::connect(source, connection.precision, on_download).await?, Backend::Embedded)
            }
            ModelSpec::Obedient => Self::script(),
            ModelSpec::App { name } => {
                return Err(Unavailable(format!("app:{name} is an application, and only a model will do here")));
            }
        };
        let identity = &mut model.identity;
        identity.name = connection.spec.to_string();
        identity.fingerprint.extend(connection.fields.fingerprint());
        identity.concurrency = connection.concurrency.unwrap_or(identity.concurrency).max(1);
        debug!(
            model = %identity.name,
            engine = identity.engine,
            native_tools = identity.native_tools,
            concurrency = identity.concurrency,
            "connected"
        );
        Ok(model)
    }

    fn new<B>(connected: Connected<B>, variant: fn(B) -> Backend) -> Self {
        Self { identity: connected.identity, warnings: connected.warnings, backend: variant(connected.backend) }
    }

    fn script() -> Self {
        let identity = Identity {
            fingerprint: "script".to_owned(),
            engine: "a script, and no model".to_owned(),
            weights_known: true,
            native_tools: true,
            is_scripted: true,
            ..Identity::default()
        };
        Self { identity, warnings: Vec::new(), backend: Backend::Script }
    }

    /// Models that share this machine's memory and cores, and so take turns.
    pub fn takes_turns(&self) -> bool {
        !matches!(self.backend, Backend::OpenAi(_) | Backend::Script)
    }

    /// Where its server takes a chat, if it has a server.
    pub fn chat_endpoint(&self) -> Option<Endpoint> {
        match self.backend {
            Backend::Ollama(_) => Some(Endpoint::OllamaChat),
            Backend::OpenAi(_) => Some(Endpoint::ChatCompletions),
            Backend::Embedded(_) | Backend::Script => None,
        }
    }

    /// Sends a client's request to its server, under the name that it has there. The body is left as it was sent.
    pub async fn relay(
        &self,
        endpoint: Endpoint,
        body: &mut Value,
        added: &[&str],
    ) -> Result<RelayedFrames<'static>, RelayFault> {
        let (client, name) = match &self.backend {
            Backend::Ollama(server) => (&server.client, &server.name),
            Backend::OpenAi(server) => (&server.client, &server.name),
            Backend::Embedded(_) | Backend::Script => return Err(RelayFault::Broke("it has no server".to_owned())),
        };
        body["model"] = name.as_str().into();
        client.relay(endpoint, body, added).await
    }

    /// Fails once its server has left so many requests unanswered that a run should stop.
    pub fn check_alive(&self) -> Result<(), Unavailable> {
        let notice = match &self.backend {
            Backend::Ollama(server) => server.client.mute_notice(),
            Backend::OpenAi(server) => server.client.mute_notice(),
            Backend::Embedded(_) | Backend::Script => None,
        };
        notice.map_or(Ok(()), |notice| Err(Unavailable(notice)))
    }

    /// The exact request, as it is sent and stored.
    pub fn body(&self, request: &Request) -> Value {
        match &self.backend {
            Backend::Ollama(server) => server.body(request),
            Backend::OpenAi(server) => server.body(request),
            Backend::Embedded(engine) => engine.body(request),
            Backend::Script => serde_json::json!({"messages": request.messages, "tools": request.tools}),
        }
    }

    pub async fn reply(&self, request: &Request, priority: Priority, on_text: OnText<'_>) -> Reply {
        // A span's fields are worked out even when it is off, and this one hashes the request.
        if !tracing::enabled!(tracing::Level::DEBUG) {
            return self.timed_reply(request, priority, on_text).await;
        }
        let identity = &self.identity;
        let span = debug_span!("exchange", id = %&identity.key(request)[..LOGGED_KEY_LENGTH], model = %identity.name);
        self.timed_reply(request, priority, on_text).instrument(span).await
    }

    async fn timed_reply(&self, request: &Request, priority: Priority, on_text: OnText<'_>) -> Reply {
        debug!(messages = request.messages.len(), tools = request.tools.len(), sample = request.sample, "request");
        let started = Instant::now();
        let mut reply = match &self.backend {
            Backend::Ollama(server) => server.reply(request, on_text).await,
            Backend::OpenAi(server) => server.reply(request, on_text).await,
            Backend::Embedded(engine) => engine.reply(request, priority, on_text).await,
            Backend::Script => Reply::failed("the obedient script answers only a case"),
        };
        reply.millis = started.elapsed().as_millis() as u64;
        debug!(
            finish = %finish_name(&reply.finish),
            calls = reply.calls.len(),
            prompt_tokens = reply.prompt_tokens,
            completion_tokens = reply.completion_tokens,
            millis = reply.millis,
            reusable = reply.is_reusable(),
            "reply"
        );
        reply
    }
}

/// Without the cause, since a server's error can quote the prompt.
fn finish_name(finish: &Finish) -> &'static str {
    match finish {
        Finish::Stop => "stop",
        Finish::Length => "length",
        Finish::Repetition => "repetition",
        Finish::Filtered => "filtered",
        Finish::Overflow(_) => "overflow",
        Finish::Error(_) => "error",
    }
}
