//! What every request passes first: the token, and the limits on size and on requests in flight.

use super::error::ApiError;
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
/// A client that never finishes its body must not count as in flight for ever.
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

pub(super) struct AccessLayer {
    /// Digests are compared, so that the time taken says nothing of the token.
    token_digest: Option<String>,
    in_flight: Semaphore,
}

impl AccessLayer {
    pub fn new(token: Option<String>) -> Self {
        Self { token_digest: token.map(digest), in_flight: Semaphore::new(MAX_IN_FLIGHT) }
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let value = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let Some(expected) = &self.token_digest else {
            // Any web page can post to loopback, or point a name of its own at it.
            let is_local = |url: &str| reqwest::Url::parse(url).is_ok_and(|url| is_loopback(&url));
            let is_ours = value(header::HOST).is_none_or(|host| is_local(&format!("http://{host}")))
                && value(header::ORIGIN).is_none_or(is_local);
            let message = "with no CASEHARD_TOKEN, the Host and Origin must be loopback";
            return if is_ours { Ok(()) } else { Err(ApiError::new(StatusCode::FORBIDDEN, "not_local", message)) };
        };
        let given = value(header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        match given {
            Some((_, token)) if digest(token.trim()) == *expected => Ok(()),
            _ => {
                Err(ApiError::new(StatusCode::UNAUTHORIZED, "invalid_api_key", "send CASEHARD_TOKEN as a bearer token"))
            }
        }
    }
}

pub(super) async fn admit(
    State(layer): State<Arc<AccessLayer>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    layer.check(request.headers())?;
    let busy = |_| {
        ApiError::new(
            StatusCode::TOO_MANY_REQUESTS,
            "too_many_requests",
            format!("over the limit of {MAX_IN_FLIGHT} requests in flight"),
        )
    };
    let _in_flight = layer.in_flight.try_acquire().map_err(busy)?;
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
