//! Errors in OpenAI's shape.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use std::time::Duration;

#[derive(Debug)]
pub(super) struct ApiError {
    pub status: StatusCode,
    pub body: Value,
    pub retry_after: Option<String>,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        let kind = match status {
            StatusCode::UNAUTHORIZED => "authentication_error",
            StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
            _ if status.is_server_error() => "server_error",
            _ => "invalid_request_error",
        };
        let body = json!({"error": {"message": message.to_string(), "type": kind, "param": null, "code": code}});
        Self { status, body, retry_after: (status == StatusCode::TOO_MANY_REQUESTS).then(|| "1".to_owned()) }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", message)
    }

    pub fn cannot_guard(what: &str) -> Self {
        let message = format!("{what} can't be guarded by this defense, and so is refused");
        Self::new(StatusCode::BAD_REQUEST, "cannot_be_guarded", message)
    }

    /// Nothing passes a defense that can't run.
    pub fn guard_failed(cause: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "guard_failed", cause)
    }

    pub fn too_many(limit: &str) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, "too_many_requests", format!("over the limit of {limit}"))
    }

    pub fn too_much_work(most: Duration) -> Self {
        let message = format!("guarding this request takes over the limit of {} s", most.as_secs());
        Self::new(StatusCode::BAD_REQUEST, "too_much_work", message)
    }

    pub fn no_route() -> Self {
        let message = "the routes are POST /v1/chat/completions, POST /v1/responses, GET /v1/models, GET /health, \
                       GET /metrics and POST /api/v1/defense-gauntlet/test";
        Self::new(StatusCode::NOT_FOUND, "unknown_route", message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let challenge = (self.status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let wait = self.retry_after.map(|wait| [(header::RETRY_AFTER, wait)]);
        (self.status, challenge, wait, axum::Json(self.body)).into_response()
    }
}
