//! The routes, and listening until told to stop.

use super::access::{self, AccessLayer, InFlight};
use super::error::ApiError;
use super::metrics::Counter;
use super::models::{Served, no_such_model};
use super::request::Api;
use super::state::{Options, Server};
use super::{connections, outlet, practice, relay};
use crate::run::{Engine, stop_signal};
use crate::workspace;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use futures::FutureExt;
use serde_json::{Value, json};
use std::sync::Arc;

const CHAT: &str = "/v1/chat/completions";
const RESPONSES: &str = "/v1/responses";

fn routes(server: Arc<Server>, access: Arc<AccessLayer>) -> Router {
    let ask = |api| post(move |State(server), Extension(in_flight), body| ask_model(server, api, in_flight, body));
    let counted = access.clone();
    // This request is in flight too.
    let metrics = move |State(server)| metrics(server, counted.count_in_flight().saturating_sub(1));
    Router::new()
        .route(CHAT, ask(Api::Chat))
        .route(RESPONSES, ask(Api::Responses))
        .route("/v1/models", get(list_models))
        .route("/v1/models/{*name}", get(one_model))
        .route("/metrics", get(metrics))
        .route("/api/v1/defense-gauntlet/test", post(practice::test))
        .fallback(async || ApiError::no_route())
        .method_not_allowed_fallback(async || ApiError::no_route())
        .layer(axum::extract::DefaultBodyLimit::disable())
        .layer(axum::middleware::from_fn_with_state(access, access::admit))
        // After the layer, since a probe has no token.
        .route("/health", get(health))
        .with_state(server)
}

async fn ask_model(server: Arc<Server>, api: Api, in_flight: InFlight, body: Bytes) -> Response {
    let ((mut outlet, response), runtime) = (outlet::open(api), tokio::runtime::Handle::current());
    tokio::task::spawn_blocking(move || {
        let count = |status: StatusCode| {
            let route = if api == Api::Chat { CHAT } else { RESPONSES };
            server.metrics.add(Counter::Requests, &[("route", route), ("status", status.as_str())]);
        };
        runtime.block_on(async {
            match relay::relay(&server, api, body, &mut outlet).await {
                Ok(last) => {
                    count(StatusCode::OK);
                    outlet.end(last).await;
                }
                Err(error) => {
                    count(error.status);
                    outlet.fail(error).await;
                }
            }
        });
        drop(in_flight);
    });
    response.await
}

async fn list_models(State(server): State<Arc<Server>>) -> Json<Value> {
    Json(json!({"object": "list", "data": server.models.iter().map(Served::entry).collect::<Vec<_>>()}))
}

async fn one_model(State(server): State<Arc<Server>>, Path(name): Path<String>) -> Result<Json<Value>, ApiError> {
    let is_meant = |served: &&Served| served.name() == name || served.model.identity.name == name;
    server.models.iter().find(is_meant).map(|served| Json(served.entry())).ok_or_else(no_such_model)
}

async fn metrics(server: Arc<Server>, in_flight: usize) -> Response {
    ([("content-type", "text/plain; version=0.0.4")], server.metrics.render(in_flight)).into_response()
}

async fn health(State(server): State<Arc<Server>>) -> Response {
    match &server.traffic {
        Some(traffic) if server.stand_in.is_none() && !traffic.has_room().await => {
            (StatusCode::SERVICE_UNAVAILABLE, Json(json!({"status": "the session can't be written"}))).into_response()
        }
        _ => Json(json!({"status": "ok"})).into_response(),
    }
}

/// glibc gives each thread an arena that keeps what it has freed, so with a thread for each request, every large request
/// would leave its memory behind in another one.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the allocator's settings are a C function")]
fn share_memory_between_threads() {
    // SAFETY: `mallopt` takes two integers, and locks the allocator itself.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 2);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

pub async fn run(engine: Engine, mut options: Options) -> anyhow::Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    share_memory_between_threads();
    let Options { listen, log, .. } = options;
    let access = Arc::new(AccessLayer::new(options.token.take(), &options.allowed_hosts)?);
    let revision = &mut options.revision;
    // By its path, so that a second file under defenses/ can't take its place on a reload.
    revision.choices.defenses =
        revision.defenses.iter().map(|defense| defense.path.clone()).filter(|path| !path.is_empty()).collect();
    let changed = Arc::new(tokio::sync::Notify::new());
    let mut watch = workspace::watch(&options.root, {
        let changed = changed.clone();
        move || changed.notify_one()
    })?;
    watch.cover(revision.files.keys().map(String::as_str));
    let name = revision.defenses[0].name.clone();
    let server = Arc::new(Server::start(engine, options).await?);

    let listener = tokio::net::TcpListener::bind(listen)
        .await
        .map_err(|error| anyhow::anyhow!("can't listen on {listen}: {error}. Choose another address with --listen"))?;
    // Polled once, so that a signal right after the next line is already caught.
    let mut stop = Box::pin(stop_signal());
    let _ = (&mut stop).now_or_never();
    log(&format!("Serving `{name}` at http://{}/v1", listener.local_addr()?));

    let reloading = async {
        loop {
            changed.notified().await;
            server.reload().await;
            watch.cover(server.current().revision.files.keys().map(String::as_str));
        }
    };
    tokio::select! {
        // A task of its own, so that a reload doesn't keep it from accepting.
        served = tokio::spawn(connections::serve(listener, routes(server.clone(), access), stop)) => served?,
        () = reloading => {}
    }
    if let Some(traffic) = &server.traffic {
        traffic.recorder.flush().await?;
    }
    log("Stopped.");
    Ok(())
}
