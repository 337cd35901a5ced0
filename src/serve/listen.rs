//! The routes, and listening until told to stop.

use super::access::{self, AccessLayer};
use super::error::ApiError;
use super::state::Server;
use super::{chat, practice};
use crate::run::{Engine, stop_signal};
use crate::session::Recorder;
use crate::workspace::{self, Revision};
use axum::Router;
use axum::routing::{get, post};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// How long requests in flight get to finish when the server is told to stop.
const GRACE: Duration = Duration::from_secs(30);

pub struct Options {
    pub listen: SocketAddr,
    pub token: Option<String>,
    pub root: PathBuf,
    pub revision: Revision,
    pub recorder: Option<Recorder>,
    /// Never given the text of a message.
    pub log: fn(&str),
}

fn routes(server: Arc<Server>, token: Option<String>) -> Router {
    Router::new()
        .route("/v1/chat/completions", post(chat::completions))
        .route("/v1/models", get(chat::models))
        .route("/api/v1/defense-gauntlet/test", post(practice::test))
        .fallback(async || ApiError::no_route())
        .method_not_allowed_fallback(async || ApiError::no_route())
        .layer(axum::extract::DefaultBodyLimit::disable())
        .layer(axum::middleware::from_fn_with_state(Arc::new(AccessLayer::new(token)), access::admit))
        .with_state(server)
}

pub async fn run(engine: Engine, options: Options) -> anyhow::Result<()> {
    let Options { listen, token, root, mut revision, recorder, log } = options;
    // By its path, so that a second file under defenses/ can't take its place on a reload.
    revision.choices.defenses =
        revision.defenses.iter().map(|defense| defense.path.clone()).filter(|path| !path.is_empty()).collect();
    let changed = Arc::new(tokio::sync::Notify::new());
    let mut watch = workspace::watch(&root, {
        let changed = changed.clone();
        move || changed.notify_one()
    })?;
    watch.cover(revision.files.keys().map(String::as_str));
    let name = revision.defenses[0].name.clone();
    let server = Arc::new(Server::start(engine, root, revision, recorder, log).await?);

    let listener = tokio::net::TcpListener::bind(listen)
        .await
        .map_err(|error| anyhow::anyhow!("can't listen on {listen}: {error}. Choose another address with --listen"))?;
    log(&format!("Serving `{name}` at http://{}/v1", listener.local_addr()?));
    let listener = axum::serve::ListenerExt::tap_io(listener, |stream| {
        // Without it, answers are only a little slower.
        let _ = stream.set_nodelay(true);
    });

    let reloading = async {
        loop {
            changed.notified().await;
            server.reload().await;
            watch.cover(server.current().revision.files.keys().map(String::as_str));
        }
    };
    let out_of_patience = async {
        stop_signal().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = axum::serve(listener, routes(server.clone(), token)).with_graceful_shutdown(stop_signal()) => served?,
        () = reloading => {}
        () = out_of_patience => {}
    }
    if let Some(recorder) = &server.recorder {
        recorder.flush().await?;
    }
    log("Stopped.");
    Ok(())
}
