//! What every request passes first: the token, and the limits on size and on requests in flight.

use super::ApiError;
use crate::digest::digest;
use crate::model::is_loopback;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;

const MAX_BODY_MIB: usize = 2;
const MAX_IN_FLIGHT: usize = 256;
/// A client that never finishes its body must not keep its place.
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

/// The token that requests must carry. Without one, only loopback may be listened on.
pub fn token_for(listen: SocketAddr) -> anyhow::Result<Option<String>> {
    let token =
        std::env::var("CASEHARD_TOKEN").ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
    anyhow::ensure!(
        token.is_some() || listen.ip().is_loopback(),
        "{listen} can be reached from other machines. Set CASEHARD_TOKEN, or listen on 127.0.0.1"
    );
    Ok(token)
}

pub(super) struct Door {
    /// Digests are compared, so that the time taken says nothing of the token.
    token_digest: Option<String>,
    places: Semaphore,
}

impl Door {
    pub fn new(token: Option<String>) -> Self {
        Self { token_digest: token.map(digest), places: Semaphore::new(MAX_IN_FLIGHT) }
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let value = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let Some(expected) = &self.token_digest else {
            // Any web page can post to loopback, or point a name of its own at it.
            let is_local = |url: &str| reqwest::Url::parse(url).is_ok_and(|url| is_loopback(&url));
            let is_ours = value(header::HOST).is_none_or(|host| is_local(&format!("http://{host}")))
                && value(header::ORIGIN).is_none_or(is_local);
            return is_ours.then_some(()).ok_or_else(|| {
                ApiError::new(
                    StatusCode::FORBIDDEN,
                    "not_local",
                    "with no CASEHARD_TOKEN, the Host and Origin must be loopback",
                )
            });
        };
        let given = value(header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let is_right = given.is_some_and(|(_, token)| digest(token.trim()) == *expected);
        is_right.then_some(()).ok_or_else(|| {
            ApiError::new(StatusCode::UNAUTHORIZED, "invalid_api_key", "send CASEHARD_TOKEN as a bearer token")
        })
    }
}

pub(super) async fn admit(State(door): State<Arc<Door>>, request: Request, next: Next) -> Result<Response, ApiError> {
    door.check(request.headers())?;
    let busy = |_| {
        ApiError::new(
            StatusCode::TOO_MANY_REQUESTS,
            "too_many_requests",
            format!("over the limit of {MAX_IN_FLIGHT} requests in flight"),
        )
    };
    let _place = door.places.try_acquire().map_err(busy)?;
    let (head, body) = request.into_parts();
    let read = tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, MAX_BODY_MIB << 20)).await;
    let bytes =
        read.map_err(|_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body didn't arrive in time"))?;
    let bytes = bytes.map_err(|_| {
        ApiError::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "too_large",
            format!("the body is over the limit of {MAX_BODY_MIB} MiB"),
        )
    })?;
    Ok(next.run(Request::from_parts(head, Body::from(bytes))).await)
}
