//! The way from a request's own thread to its client.

use super::error::ApiError;
use super::request::Api;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use std::convert::Infallible;
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

/// A client that reads nothing for this long is taken to have gone.
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_SENDS_WAITING: usize = 16;

pub(super) struct Outlet {
    api: Api,
    /// Until the response has begun, an error can still be its status.
    start: Option<oneshot::Sender<Start>>,
    events: Option<mpsc::Sender<String>>,
    pub client_left: CancellationToken,
}

/// What is left to send once a reply has been decided on.
pub(super) enum Last {
    Whole(Value),
    Frames(Vec<Value>),
}

enum Start {
    Whole(Response),
    Stream(mpsc::Receiver<String>),
}

/// An outlet, and the response that comes of it. Dropping that or its body tells the outlet that the client has left.
pub(super) fn open(api: Api) -> (Outlet, impl Future<Output = Response>) {
    let ((start, started), client_left) = (oneshot::channel(), CancellationToken::new());
    let presence = client_left.clone().drop_guard();
    let response = async move {
        match started.await {
            Ok(Start::Whole(response)) => response,
            Ok(Start::Stream(events)) => {
                let body = futures::stream::unfold((events, presence), async |(mut events, presence)| {
                    Some((Ok::<_, Infallible>(events.recv().await?), (events, presence)))
                });
                ([("content-type", "text/event-stream"), ("cache-control", "no-cache")], Body::from_stream(body))
                    .into_response()
            }
            Err(_) => ApiError::guard_failed("the guard failed").into_response(),
        }
    };
    (Outlet { api, start: Some(start), events: None, client_left }, response)
}

impl Outlet {
    pub async fn end(&mut self, last: Last) {
        match last {
            Last::Whole(body) => self.send_whole(axum::Json(body)),
            Last::Frames(frames) => self.send_frames(&frames, true).await,
        }
    }

    fn send_whole(&mut self, response: impl IntoResponse) {
        if let Some(start) = self.start.take() {
            // It fails only if the client has left.
            let _ = start.send(Start::Whole(response.into_response()));
        }
    }

    pub async fn send_frames(&mut self, frames: &[Value], are_last: bool) {
        let mut text = String::new();
        for frame in frames {
            if let Some(kind) =
                frame["type"].as_str().filter(|kind| self.api == Api::Responses && !kind.contains(['\r', '\n']))
            {
                text += &format!("event: {kind}\n");
            }
            text += &format!("data: {frame}\n\n");
        }
        if are_last && self.api == Api::Chat {
            text += "data: [DONE]\n\n";
        }
        if !text.is_empty() {
            self.send_text(text).await;
        }
    }

    async fn send_text(&mut self, text: String) {
        let receiver = self.events.is_none().then(|| {
            let (events, receiver) = mpsc::channel(MOST_SENDS_WAITING);
            self.events = Some(events);
            receiver
        });
        if let Some(events) = &self.events
            && !self.client_left.is_cancelled()
            && events.send_timeout(text, SEND_TIMEOUT).await.is_err()
        {
            self.client_left.cancel();
        }
        // After the text, so that the head and the first frame go out together.
        if let Some((start, receiver)) = self.start.take().zip(receiver) {
            let _ = start.send(Start::Stream(receiver));
        }
    }

    pub async fn fail(&mut self, error: ApiError) {
        if self.start.is_some() {
            return self.send_whole(error);
        }
        let inner = &error.body["error"];
        let frame = match self.api {
            Api::Chat => json!({"error": inner}),
            Api::Responses => {
                json!({"type": "error", "code": inner["code"], "message": inner["message"], "param": null, "error": inner})
            }
        };
        self.send_frames(&[frame], false).await;
    }
}
