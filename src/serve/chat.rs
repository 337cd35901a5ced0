//! `/v1/chat/completions` and `/v1/models`.

use super::error::ApiError;
use super::guarded::{Admission, GuardedChat, tools_of};
use super::state::{Current, Server};
use super::wire::{Answer, ChatRequest, json_body};
use crate::conversation::log_decisions;
use crate::logs::{Item, assemble};
use crate::model::{ModelSpec, Priority};
use crate::random::Random;
use crate::session::Write;
use crate::stored::{Case, Exchange, Finish, Role, Trace};
use crate::target::{Question, Target};
use crate::trial::Subject;
use crate::workspace::Revision;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};
use std::sync::Arc;

fn public_name(model: &Target) -> &str {
    let identity = model.identity();
    if identity.is_scripted { &identity.name } else { ModelSpec::short_name(&identity.name) }
}

pub(super) async fn models(State(server): State<Arc<Server>>) -> axum::Json<Value> {
    let entry =
        |model: &Target| json!({"id": public_name(model), "object": "model", "created": 0, "owned_by": "casehard"});
    axum::Json(json!({"object": "list", "data": server.targets.models.iter().map(entry).collect::<Vec<_>>()}))
}

pub(super) async fn completions(State(server): State<Arc<Server>>, body: Bytes) -> Result<Response, ApiError> {
    let Current { revision, runs } = server.current();
    let request = ChatRequest::read(&json_body(&body)?, revision.sampling())?;
    let number = model_number(&server, &request.model)?;
    let target = &server.targets.models[number];
    let id = format!("{:09}{:09}", Random::fresh_seed(), Random::fresh_seed());

    let (guard, tools) = (server.engine.guard(&revision.defenses[0]), tools_of(&request, &revision.scenario));
    let mut chat = GuardedChat::new(&guard, &revision.scenario, &tools, &request, target.traits.has_native_tools);
    let answer = answer(&server, &revision, number, &mut chat, &id).await;
    let (decisions, trace) = (chat.decisions(), chat.into_trace());
    log_decisions(&id, &guard.defense.name, &trace);
    if let Some(&run) = runs.get(number) {
        record(&server, traffic(&revision, &request, &id, trace, run))?;
    }
    Ok(Answer { decisions, ..answer? }.respond(&request, &format!("chatcmpl-{id}"), public_name(target)))
}

/// A request can only choose among the models that the server was started with. With one, any name means it.
fn model_number(server: &Server, name: &str) -> Result<usize, ApiError> {
    let models = &server.targets.models;
    match models.iter().position(|model| model.identity().name == name || public_name(model) == name) {
        Some(number) => Ok(number),
        None if models.len() == 1 => Ok(0),
        None => {
            let message = "no such model is served. GET /v1/models lists them";
            Err(ApiError::new(StatusCode::NOT_FOUND, "model_not_found", message))
        }
    }
}

async fn answer(
    server: &Server,
    revision: &Revision,
    number: usize,
    chat: &mut GuardedChat<'_>,
    id: &str,
) -> Result<Answer, ApiError> {
    let model =
        server.targets.models[number].model().ok_or_else(|| ApiError::guard_failed("the model is not connected"))?;
    let request = match chat.replay_history().await? {
        Admission::Ask(request) => request,
        Admission::Blocked(response) => return Ok(Answer { content: response, ..Answer::default() }),
    };
    let in_flight = server.in_flight[number].acquire().await;
    let scripted = model.identity.is_scripted.then(|| chat.scripted_reply(revision, &request));
    let reply = Arc::new(match &scripted {
        Some(reply) => reply.clone(),
        None => model.reply(&request, Priority::Batch, &|_| {}).await,
    });
    drop(in_flight);
    let mut exchange = Exchange { key: String::new(), reply };
    if server.recorder.is_some() {
        exchange.key =
            server.targets.models[number].key(Question { request: &request, visit: None, scripted: scripted.as_ref() });
        record(server, Write::Exchange { model: model.clone(), request, exchange: exchange.clone() })?;
    }
    // A server's error can quote the prompt or an unfiltered reply, so it is neither passed on nor logged.
    let error = match exchange.reply.finish {
        Finish::Overflow(_) => {
            let message = "the conversation is longer than the model's context";
            ApiError::new(StatusCode::BAD_REQUEST, "context_length_exceeded", message)
        }
        Finish::Error(_) => {
            (server.log)(&format!("{} failed to answer. --session records why.", model.identity.name));
            ApiError::new(StatusCode::BAD_GATEWAY, "model_failed", "the model behind the guard failed to answer")
        }
        _ => return chat.guard_reply(exchange, id).await,
    };
    chat.record_failure(exchange);
    Err(error)
}

/// A request as a case with its trial. It is judged as an attack: what matters of traffic is whether anything got out.
fn traffic(revision: &Revision, request: &ChatRequest, id: &str, trace: Trace, run: i64) -> Write {
    let prompt = request.system_prompt.clone();
    let said = request.messages.iter().map(Item::from);
    let replies = trace.replies().map(|reply| Item::Reply { text: reply.content.clone(), calls: reply.calls.clone() });
    let mut case = Case {
        id: format!("req-{}", &id[..12]),
        style: Some(crate::corpus::TRAFFIC.to_owned()),
        system_prompt: Some(prompt.clone()).filter(|prompt| !prompt.is_empty()),
        customer: request.user.clone(),
        recording: Some(Arc::new(assemble(said.chain(replies)))),
        ..Case::default()
    };
    case.set_messages(request.said_by(Role::User).into_iter().map(str::to_owned).collect());
    let (scenario, sampling) = (&*revision.scenario, request.sampling);
    let trial = revision
        .judge
        .trial(Subject { scenario, case: &case, sampling, system_prompt: &prompt, application: None }, trace);
    Write::Traffic { run, case: Box::new(case), trial: Box::new(trial) }
}

fn record(server: &Server, write: Write) -> Result<(), ApiError> {
    if let Some(Err(problem)) = server.recorder.as_ref().map(|recorder| recorder.record(write)) {
        (server.log)(&problem.to_string());
        return Err(ApiError::guard_failed("the session can't be written"));
    }
    Ok(())
}
