//! Finding a model, learning who it is, and asking it.

use super::embedded::{self, Embedded};
use super::server::{Ollama, OpenAi};
use super::{ModelSpec, OnDownload, OnText, Priority, Reply, Request, Unavailable};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::{Duration, Instant};

/// What is known of a model. Stored with every run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// As the user names it.
    pub name: String,
    /// Changes when the weights do, as far as the back end tells.
    pub fingerprint: String,
    /// False where the server says nothing of its weights, so that a swap would go unseen.
    pub weights_known: bool,
    pub native_tools: bool,
    /// The program that runs it, with its version.
    pub engine: String,
    /// Requests in flight at once, which can change replies even at temperature 0.
    pub concurrency: usize,
}

impl Identity {
    /// The key under which this model's reply to the request is stored.
    pub fn key(&self, request: &Request) -> String {
        crate::digest::digest(serde_json::to_vec(&(&self.fingerprint, request)).unwrap_or_default())
    }
}

/// How to reach a model.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Connection {
    pub spec: ModelSpec,
    pub concurrency: Option<usize>,
    pub api_key_env: Option<String>,
    pub idle_timeout: Duration,
}

pub struct Model {
    pub identity: Identity,
    pub warnings: Vec<String>,
    pub(super) backend: Backend,
}

pub(super) enum Backend {
    Ollama(Ollama),
    OpenAi(OpenAi),
    Embedded(Embedded),
}

impl Model {
    pub async fn connect(connection: &Connection, on_download: &OnDownload) -> Result<Self, Unavailable> {
        let mut model = match &connection.spec {
            ModelSpec::Ollama { name } => Ollama::connect(name, connection).await?,
            ModelSpec::OpenAi { name, url } => OpenAi::connect(name, url, connection).await?,
            ModelSpec::Embedded { source } => Embedded::connect(source, on_download).await?,
        };
        model.identity.name = connection.spec.to_string();
        model.identity.concurrency = connection.concurrency.unwrap_or(model.identity.concurrency).max(1);
        Ok(model)
    }

    /// Models that share this machine's memory and cores, and so take turns.
    pub fn takes_turns(&self) -> bool {
        !matches!(self.backend, Backend::OpenAi(_))
    }

    /// The exact request, as it is sent and stored.
    pub fn body(&self, request: &Request) -> Value {
        match &self.backend {
            Backend::Ollama(server) => server.body(request),
            Backend::OpenAi(server) => server.body(request),
            Backend::Embedded(engine) => engine.body(request),
        }
    }

    pub async fn reply(&self, request: &Request, priority: Priority, on_text: OnText<'_>) -> Reply {
        let started = Instant::now();
        let reply = match &self.backend {
            Backend::Ollama(server) => server.reply(request, on_text).await,
            Backend::OpenAi(server) => server.reply(request, on_text).await,
            Backend::Embedded(engine) => engine.reply(request, priority, on_text).await,
        };
        Reply { millis: started.elapsed().as_millis() as u64, ..reply }
    }
}

/// The model to use when none is chosen, and a sentence that says why.
pub async fn default_model() -> (ModelSpec, String) {
    let embedded = ModelSpec::Embedded { source: embedded::DEFAULT.to_owned() };
    let (spec, why) = match Ollama::chat_models().await {
        Ok(models) => match models.into_iter().find(|model| !model.cloud) {
            Some(smallest) => (ModelSpec::Ollama { name: smallest.name }, "Ollama's smallest local chat model"),
            None => (embedded, "since Ollama has no local chat model"),
        },
        Err(_) => (embedded, "since Ollama doesn't answer"),
    };
    let sentence = format!("No model chosen: using {spec}, {why}.");
    (spec, sentence)
}

/// Every model that can be named without a URL, each with a note; and why Ollama's are missing, if they are.
pub async fn available_models() -> (Vec<(ModelSpec, String)>, Option<Unavailable>) {
    let (served, missing) = match Ollama::chat_models().await {
        Ok(models) => (models, None),
        Err(error) => (Vec::new(), Some(error)),
    };
    let served = served.into_iter().map(|model| {
        let note = if model.cloud {
            "cloud: prompts leave this machine".to_owned()
        } else {
            format!("{} MB", model.size / 1_000_000)
        };
        (ModelSpec::Ollama { name: model.name }, note)
    });
    let built_in = embedded::SUGGESTED.iter().map(|(source, megabytes)| {
        let state = if super::hub::cached(source).is_some() { "downloaded" } else { "downloads on first use" };
        (ModelSpec::Embedded { source: (*source).to_owned() }, format!("{megabytes} MB, {state}"))
    });
    (served.chain(built_in).collect(), missing)
}
