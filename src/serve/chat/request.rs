//! Reading a chat request, and writing it again with the defense's edits.

use crate::serve::error::ApiError;
use crate::serve::request::{Api, Blinds, Came, ClientRequest, Edits, Item, MAX_MESSAGES};
use crate::stored::{NativeCall, Role};
use crate::wording::plain;
use serde_json::{Value, json};

pub(in crate::serve) fn read(mut body: Value) -> Result<ClientRequest, ApiError> {
    let messages = match body["messages"].take() {
        Value::Array(list) if (1..=MAX_MESSAGES).contains(&list.len()) && list.iter().all(Value::is_object) => list,
        _ => return Err(ApiError::bad_request(format!("`messages` must be a list of 1 to {MAX_MESSAGES} objects"))),
    };
    let mut request = ClientRequest::new(Api::Chat, body)?;
    request.note_if_set(&["audio", "functions"], Blinds::AnyRuleOnReplies);
    request.note_if_set(&["logprobs", "top_logprobs", "n_probs", "echo"], Blinds::OutputFilters);
    request.note_if_set(&["web_search_options"], Blinds::RulesOnTools);
    if !request.body["n"].is_null() && request.body["n"] != 1 {
        request.blind_spots.push(("more than one choice".to_owned(), Blinds::AnyRuleOnReplies));
    }
    request.items = messages.into_iter().map(|json| Item { json, came: Came::InTheRequest }).collect();
    for index in 0..request.items.len() {
        let json = &request.items[index].json;
        let role = match json["role"].as_str() {
            Some("system" | "developer") => Role::System,
            Some("user") => Role::User,
            Some("assistant") => Role::Assistant,
            Some("tool" | "function") => Role::Tool,
            _ => {
                request.blind_spots.push(("a message of an unknown role".to_owned(), Blinds::Everything));
                Role::User
            }
        };
        let calls = json["tool_calls"].as_array().into_iter().flatten().filter(|_| role == Role::Assistant).map(call);
        let calls = calls.collect();
        let answers =
            (role == Role::Tool).then(|| NativeCall { id: plain(&json["tool_call_id"]), ..NativeCall::default() });
        let content = request.content_of(index, "content");
        let message = request.add_entry(index..index + 1, role, content);
        (message.calls, message.answers) = (calls, answers);
    }
    request.complete()
}

fn call(json: &Value) -> NativeCall {
    let function = &json["function"];
    NativeCall { id: plain(&json["id"]), name: plain(&function["name"]), arguments: plain(&function["arguments"]) }
}

pub(in crate::serve) fn to_send(request: &ClientRequest, edits: &Edits) -> Value {
    let prompt = edits.prompt.iter().filter(|prompt| !prompt.is_empty()).map(|prompt| {
        let first = request.said_by(Role::System).next().map(|entry| &request.items[entry.items.start].json["role"]);
        json!({"role": first.unwrap_or(&json!("system")), "content": prompt})
    });
    let messages = request.edited_items(edits, "text", |_| "content").into_iter().map(|(json, _)| json);
    let mut body = request.body.clone();
    body["messages"] = prompt.chain(messages).collect();
    body
}
