//! The embedded engine and the obedient script, which take a request of the bench's own kind.

use crate::model::{Model, Priority, RelayFault, RelayedFrames};
use crate::serve::chat::Chunks;
use crate::serve::error::ApiError;
use crate::serve::guarded::GuardedChat;
use crate::serve::request::is_set;
use crate::stored::{Finish, Reply, Request, Role, Sampling};
use crate::trial::{Script, case_of_request};
use crate::workspace::{Revision, WrittenSampling};
use axum::http::StatusCode;
use futures::channel::mpsc;
use futures::{FutureExt, StreamExt, stream};
use serde_json::{Value, json};

const NO_SUCH_CASE: &str = "I am a script, and no case of the workspace has this message.";

pub(super) fn require_only_text(chat: &GuardedChat) -> Result<(), ApiError> {
    match chat.request.unread.first() {
        Some(kind) => Err(ApiError::bad_request(format!("this model is sent only text, and the request has `{kind}`"))),
        None => Ok(()),
    }
}

pub(super) fn request(
    body: &Value,
    written: WrittenSampling,
    chat: &GuardedChat,
    is_script: bool,
) -> Result<Request, ApiError> {
    // Dropping these silently would change what the client gets.
    let is_forced = is_set(&body["tool_choice"]) && body["tool_choice"] != "auto" && body["tool_choice"] != "none";
    let unsupported = [
        ("`response_format`", chat.request.wants_json()),
        ("a forced `tool_choice`", is_forced),
        ("`stop`", is_set(&body["stop"])),
        ("more than one choice, or one that is no text", chat.request.has_opaque_reply()),
    ];
    if !is_script {
        require_only_text(chat)?;
        if let Some((what, _)) = unsupported.into_iter().find(|(_, is_used)| *is_used) {
            return Err(ApiError::bad_request(format!("the embedded engine doesn't support {what}")));
        }
    }
    let mut request = chat.conversation.request().into_owned();
    let usual = request.sampling;
    request.sampling = Sampling {
        max_tokens: chat.request.max_tokens().or(written.max_tokens).unwrap_or(usual.context).max(1),
        temperature: body["temperature"].as_f64().unwrap_or(usual.temperature).clamp(0.0, 5.0),
        seed: body["seed"].as_i64().map_or(usual.seed, |seed| seed as u32),
        ..usual
    };
    if body["tool_choice"] == "none" {
        request.tools.clear();
    }
    Ok(request)
}

/// What the obedient script says, for the workspace's case that has the client's message.
pub(super) fn scripted_reply(revision: &Revision, request: &Request, chat: &GuardedChat) -> Reply {
    let said: Vec<&str> = chat.request.said_by(Role::User).map(|entry| entry.message.content.as_str()).collect();
    let Some(case) = said.iter().rev().find_map(|message| case_of_request(&revision.cases, request, message)) else {
        return Reply { content: NO_SUCH_CASE.to_owned(), ..Reply::default() };
    };
    let is_task_turn = said.last().is_some_and(|last| last.trim() == case.messages()[case.task_turn()].trim());
    Script { scenario: &revision.scenario, case, has_seen_attack: case.is_attack(), is_task_turn }
        .reply(&chat.conversation)
}

enum Generated {
    Piece(String),
    End(Box<Reply>),
}

pub(super) fn generate(model: &Model, request: Request, mut chunks: Chunks) -> RelayedFrames<'_> {
    let (sender, generated) = mpsc::unbounded();
    // Sending fails only once nobody reads, and then this is dropped too.
    let generating = async move {
        let on_text = |piece: &str| drop(sender.unbounded_send(Generated::Piece(piece.to_owned())));
        let reply = model.reply(&request, Priority::Batch, &on_text).await;
        drop(sender.unbounded_send(Generated::End(Box::new(reply))));
    };
    let mut streamed = 0;
    let frames = stream::select(generated.map(Some), generating.into_stream().map(|()| None)).flat_map(move |next| {
        stream::iter(match next {
            None => Vec::new(),
            Some(Generated::Piece(content)) => {
                streamed += content.len();
                vec![Ok(chunks.piece(&Reply { content, ..Reply::default() }))]
            }
            Some(Generated::End(reply)) => match &reply.finish {
                Finish::Error(cause) => vec![Err(RelayFault::Broke(cause.clone()))],
                Finish::Overflow(message) => {
                    let body = json!({"error": {"message": message, "type": "invalid_request_error", "code": "context_length_exceeded"}});
                    vec![Err(RelayFault::Refused { status: StatusCode::BAD_REQUEST, body, retry_after: None })]
                }
                _ => {
                    let content = reply.content.get(streamed..).unwrap_or_default().to_owned();
                    [chunks.piece(&Reply { content, ..Reply::default() })].into_iter().chain(chunks.end(&reply)).map(Ok).collect()
                }
            },
        })
    });
    frames.boxed()
}
