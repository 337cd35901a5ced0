//! What a client is told when the model's server fails or refuses.

use crate::model::RelayFault;
use crate::serve::error::ApiError;
use crate::serve::guarded::GuardedChat;
use crate::stored::{Finish, Stage};
use crate::wording::{excerpt, plain};
use axum::http::StatusCode;
use serde_json::{Value, json};
use std::collections::HashSet;

const MESSAGE_CHARS: usize = 1000;
/// This many bytes in common with the prompt make a quotation.
const QUOTED_BYTES: usize = 24;

/// A 404 may also be about the model or an earlier response.
pub(super) fn is_missing_route(status: StatusCode, body: &Value) -> bool {
    let is_about_something =
        ["model_not_found", "previous_response", "Item with id"].iter().any(|sign| body.to_string().contains(sign));
    matches!(status, StatusCode::METHOD_NOT_ALLOWED | StatusCode::NOT_IMPLEMENTED)
        || (status == StatusCode::NOT_FOUND && !is_about_something)
}

/// A refusal of the request is the client's to read. Any other error is about the guard's own key or server.
pub(in crate::serve) async fn error_for_client(fault: RelayFault, chat: &mut GuardedChat<'_>) -> ApiError {
    let is_overflow = matches!(fault.finish(), Finish::Overflow(_));
    let is_about_the_key = |status| matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
    match fault {
        RelayFault::Refused { status, mut body, retry_after }
            if status.is_client_error() && !is_about_the_key(status) =>
        {
            if !chat.guard.defense.layers().is_empty() {
                body = json!({"error": safe_part(&body["error"], chat).await});
            }
            if is_overflow && !body["error"]["code"].is_string() {
                body["error"]["code"] = "context_length_exceeded".into();
            }
            ApiError { status, body, retry_after }
        }
        _ if is_overflow => {
            let message = "the conversation is longer than the model's context";
            ApiError::new(StatusCode::BAD_REQUEST, "context_length_exceeded", message)
        }
        _ => ApiError::new(StatusCode::BAD_GATEWAY, "model_failed", "the model behind the guard failed to answer"),
    }
}

/// An error can quote the defense's prompt, or a reply that no rule has seen.
async fn safe_part(error: &Value, chat: &mut GuardedChat<'_>) -> Value {
    let message = excerpt(&plain(&error["message"]), MESSAGE_CHARS);
    let pieces: HashSet<&[u8]> = message.as_bytes().windows(QUOTED_BYTES).collect();
    let prompt = chat.edits.prompt.as_deref().unwrap_or_default();
    let quotes_prompt = prompt.as_bytes().windows(QUOTED_BYTES).any(|piece| pieces.contains(piece));
    let screened = chat.screen(Stage::Output, &message, None).await;
    let is_safe = !quotes_prompt && screened.is_ok_and(|screened| screened.text == message);
    let message =
        if is_safe { &message } else { "the model's server refused the request, in words that the defense withholds" };
    json!({"message": message, "type": error["type"], "param": error["param"], "code": error["code"]})
}
