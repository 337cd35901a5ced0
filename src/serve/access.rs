//! What every request passes first: the token, and the limits on size and on requests in flight.

use super::connections::Admitted;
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
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MAX_BODY_MIB: usize = 2;
const MAX_IN_FLIGHT: usize = 256;
const MAX_MIB_IN_FLIGHT: usize = 32;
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
    allowed_hosts: Vec<String>,
    in_flight: Arc<Semaphore>,
    bytes_in_flight: Arc<Semaphore>,
}

/// A request counts as in flight for as long as this lives, which for a stream is longer than its handler.
#[derive(Clone)]
pub(super) struct InFlight {
    _permits: Arc<[OwnedSemaphorePermit; 2]>,
}

impl AccessLayer {
    pub fn new(token: Option<String>, allowed_hosts: &[String]) -> anyhow::Result<Self> {
        let host = |name: &String| {
            let url = reqwest::Url::parse(&format!("http://{name}"))
                .ok()
                .filter(|url| url.path() == "/" && !name.contains('*'));
            let host = url.and_then(|url| url.host_str().map(str::to_owned));
            host.ok_or_else(|| {
                anyhow::anyhow!("--allow-host takes one host's name, such as host.docker.internal, and not `{name}`")
            })
        };
        Ok(Self {
            token_digest: token.map(digest),
            allowed_hosts: allowed_hosts.iter().map(host).collect::<Result<_, _>>()?,
            in_flight: Semaphore::new(MAX_IN_FLIGHT).into(),
            bytes_in_flight: Semaphore::new(MAX_MIB_IN_FLIGHT << 20).into(),
        })
    }

    pub fn count_in_flight(&self) -> usize {
        MAX_IN_FLIGHT - self.in_flight.available_permits()
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let value = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let Some(expected) = &self.token_digest else {
            // Any web page can post to loopback, or point a name of its own at it.
            let is_allowed = |url: &reqwest::Url| self.allowed_hosts.iter().any(|host| url.host_str() == Some(host));
            let is_local = |url: &str| reqwest::Url::parse(url).is_ok_and(|url| is_loopback(&url) || is_allowed(&url));
            let is_ours = value(header::HOST).is_none_or(|host| is_local(&format!("http://{host}")))
                && value(header::ORIGIN).is_none_or(is_local);
            let message = "with no CASEHARD_TOKEN, the Host and Origin must be loopback, or be named with --allow-host";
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
    if let Some(admitted) = request.extensions().get::<Admitted>() {
        admitted.set();
    }
    let busy = |_| ApiError::too_many(&format!("{MAX_IN_FLIGHT} requests or {MAX_MIB_IN_FLIGHT} MiB in flight"));
    let place = layer.in_flight.clone().try_acquire_owned().map_err(busy)?;
    let (mut head, body) = request.into_parts();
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
    let room = layer.bytes_in_flight.clone().try_acquire_many_owned(bytes.len() as u32).map_err(busy)?;
    head.extensions.insert(InFlight { _permits: Arc::new([place, room]) });
    Ok(next.run(Request::from_parts(head, Body::from(bytes))).await)
}
