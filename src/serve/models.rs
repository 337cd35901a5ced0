//! The models that are served.

use super::error::ApiError;
use crate::model::{Endpoint, Model, ModelSpec};
use crate::run::Error;
use crate::target::Target;
use crate::workspace::Revision;
use axum::http::StatusCode;
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use tokio::sync::Semaphore;

pub(super) struct Served {
    pub target: Target,
    pub model: Arc<Model>,
    pub in_flight: Semaphore,
    /// Until its server turns out to lack `/v1/responses`.
    pub may_take_responses: AtomicBool,
}

impl Served {
    pub fn new(target: &Target, revision: &Revision) -> Result<Self, Error> {
        let name = &target.identity().name;
        let not_a_model = || Error::Plan(format!("{name} is an application, and `serve` stands in front of a model"));
        let model = target.model().ok_or_else(not_a_model)?.clone();
        let written = name
            .parse()
            .ok()
            .and_then(|spec| revision.settings.connection(&spec, revision.choices.concurrency).concurrency);
        // A server has a queue of its own, which the guard doesn't second-guess unless it is told to.
        let is_limited = written.is_some() || (model.chat_endpoint().is_none() && !model.identity.is_scripted);
        Ok(Self {
            in_flight: Semaphore::new(if is_limited { model.identity.concurrency } else { Semaphore::MAX_PERMITS }),
            may_take_responses: (model.chat_endpoint() == Some(Endpoint::ChatCompletions)).into(),
            target: target.clone(),
            model,
        })
    }

    pub fn name(&self) -> &str {
        let identity = &self.model.identity;
        if identity.is_scripted { &identity.name } else { ModelSpec::short_name(&identity.name) }
    }

    pub fn entry(&self) -> Value {
        json!({"id": self.name(), "object": "model", "created": 0, "owned_by": "casehard"})
    }
}

/// A request can only choose among the models that the server was started with. With one, any name means it.
pub(super) fn number_of(models: &[Served], name: &str) -> Result<usize, ApiError> {
    match models.iter().position(|served| served.model.identity.name == name || served.name() == name) {
        Some(number) => Ok(number),
        None if models.len() == 1 => Ok(0),
        None => Err(no_such_model()),
    }
}

pub(super) fn no_such_model() -> ApiError {
    ApiError::new(StatusCode::NOT_FOUND, "model_not_found", "no such model is served. GET /v1/models lists them")
}
