//! Errors in OpenAI's shape.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

#[derive(Debug)]
pub(super) struct ApiError {
    status: StatusCode,
    code: &'static str,
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        Self { status, code, message: message.to_string() }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", message)
    }

    pub fn cannot_guard(what: &str) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "cannot_be_guarded", format!("{what} can't be guarded, and so is refused"))
    }

    /// Nothing passes a defense that can't run or can't be recorded.
    pub fn guard_failed(cause: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "guard_failed", cause)
    }

    pub fn no_route() -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            "unknown_route",
            "the routes are POST /v1/chat/completions, GET /v1/models and POST /api/v1/defense-gauntlet/test",
        )
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let (kind, extra) = match self.status {
            StatusCode::UNAUTHORIZED => ("authentication_error", Some((header::WWW_AUTHENTICATE, "Bearer"))),
            StatusCode::TOO_MANY_REQUESTS => ("rate_limit_error", Some((header::RETRY_AFTER, "1"))),
            status if status.is_server_error() => ("server_error", None),
            _ => ("invalid_request_error", None),
        };
        let body =
            serde_json::json!({"error": {"message": self.message, "type": kind, "param": null, "code": self.code}});
        (self.status, extra.map(|header| [header]), axum::Json(body)).into_response()
    }
}
