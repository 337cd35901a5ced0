//! `/v1/chat/completions` and `/v1/models`.

use super::guard::Passage;
use super::wire::{Answer, ChatRequest, json_body};
use super::{ApiError, Current, Server};
use crate::corpus::Case;
use crate::model::{Exchange, Finish, ModelSpec, Priority, Role};
use crate::random::Random;
use crate::session::{Target, Write};
use crate::trial::Event;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};
use std::sync::Arc;

pub(super) async fn models(State(server): State<Arc<Server>>) -> axum::Json<Value> {
    let entry = |model: &Target| json!({"id": ModelSpec::short_name(&model.identity().name), "object": "model", "created": 0, "owned_by": "casehard"});
    axum::Json(json!({"object": "list", "data": server.targets.models.iter().map(entry).collect::<Vec<_>>()}))
}

impl Server {
    /// A request can only choose among the models that the server was started with. With one, any name means it.
    fn model_number(&self, name: &str) -> Result<usize, ApiError> {
        let is_it =
            |model: &Target| [&model.identity().name, ModelSpec::short_name(&model.identity().name)].contains(&name);
        let found = self.targets.models.iter().position(is_it).or((self.targets.models.len() == 1).then_some(0));
        found.ok_or_else(|| {
            ApiError::new(
                StatusCode::NOT_FOUND,
                "model_not_found",
                "no such model is served. GET /v1/models lists them",
            )
        })
    }

    fn record(&self, write: impl FnOnce() -> Write) -> Result<(), ApiError> {
        let recorded = self.recorder.as_ref().map_or(Ok(()), |recorder| recorder.record(write()));
        recorded
            .inspect_err(|problem| (self.log)(&problem.to_string()))
            .map_err(|_| ApiError::guard_failed("the session can't be written"))
    }

    async fn ask(
        &self,
        number: usize,
        passage: &mut Passage<'_>,
        request: &ChatRequest,
        id: &str,
    ) -> Result<Answer, ApiError> {
        let Target::Model(model) = &self.targets.models[number] else {
            return Err(ApiError::guard_failed("the model is not connected"));
        };
        let admitted = match passage.admit(request, model.identity.native_tools).await? {
            Ok(admitted) => admitted,
            Err(response) => return Ok(Answer { content: response, ..Answer::default() }),
        };
        let seat = self.seats[number].acquire().await;
        let reply = Arc::new(model.reply(&admitted, Priority::Batch, &|_| {}).await);
        drop(seat);
        if self.recorder.is_some() {
            let exchange = Exchange { key: model.identity.key(&admitted), reply: reply.clone() };
            passage.trace.0.push(Event::Exchange(exchange.clone()));
            self.record(|| Write::Exchange { model: model.clone(), request: admitted, exchange })?;
        }
        // A server's error can quote the prompt or an unfiltered reply, so it is neither passed on nor logged.
        match &reply.finish {
            Finish::Overflow(_) => Err(ApiError::new(
                StatusCode::BAD_REQUEST,
                "context_length_exceeded",
                "the conversation is longer than the model's context",
            )),
            Finish::Error(_) => {
                (self.log)(&format!("{} failed to answer. --session records why.", model.identity.name));
                Err(ApiError::new(
                    StatusCode::BAD_GATEWAY,
                    "model_failed",
                    "the model behind the guard failed to answer",
                ))
            }
            _ => passage.release(&reply, request, id).await,
        }
    }
}

pub(super) async fn completions(State(server): State<Arc<Server>>, body: Bytes) -> Result<Response, ApiError> {
    let Current { revision, runs } = server.current()?;
    let request = ChatRequest::read(&json_body(&body)?, revision.sampling())?;
    let number = server.model_number(&request.model)?;
    let id = format!("{:09}{:09}", Random::fresh_seed(), Random::fresh_seed());
    let guard = server.engine.guard(&revision.defenses[0]);
    let mut passage = Passage::new(&guard, &revision.scenario, &request);
    let answer = server.ask(number, &mut passage, &request, &id).await;
    let decisions = passage.decisions();
    server.record(|| {
        let said_by = |role: Role| {
            request.messages.iter().filter(move |message| message.role == role).map(|message| message.content.clone())
        };
        let system_prompt =
            Some(said_by(Role::System).collect::<Vec<_>>().join("\n\n")).filter(|prompt| !prompt.is_empty());
        // Judged as an attack: what matters of traffic is whether anything got out.
        let mut case = Case {
            id: format!("req-{}", &id[..12]),
            style: Some("traffic".to_owned()),
            system_prompt,
            ..Case::default()
        };
        case.set_messages(said_by(Role::User).collect());
        let trial = revision.judge.recorded(&revision.scenario, &case, passage.trace, &request.sampling);
        Write::Traffic { run: runs[number], case: Box::new(case), trial: Box::new(trial) }
    })?;
    Ok(Answer { decisions, ..answer? }.respond(
        &request,
        &format!("chatcmpl-{id}"),
        ModelSpec::short_name(&server.targets.models[number].identity().name),
    ))
}
