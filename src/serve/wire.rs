//! OpenAI's chat requests and answers. What isn't understood here is refused, and never passed on.

use super::error::ApiError;
use crate::stored::{Message, NativeCall, Role, Sampling, ToolSpec};
use crate::wording::plain;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

const MAX_MESSAGES: usize = 2000;
/// Each of these would bring back or send on something that no filter has seen.
const UNGUARDABLE: [&str; 8] =
    ["logprobs", "top_logprobs", "audio", "prediction", "functions", "function_call", "web_search_options", "echo"];

pub(super) struct ChatRequest {
    pub model: String,
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    /// The system messages, joined.
    pub system_prompt: String,
    /// The id of the end user, who is the customer that `owned` asks about.
    pub user: Option<String>,
    pub sampling: Sampling,
    pub is_streamed: bool,
    pub wants_usage: bool,
}

pub(super) fn json_body(bytes: &[u8]) -> Result<Value, ApiError> {
    let body: Value = serde_json::from_slice(bytes)
        .map_err(|error| ApiError::bad_request(format!("the body is not JSON: {error}")))?;
    if body.is_object() { Ok(body) } else { Err(ApiError::bad_request("the body is not a JSON object")) }
}

impl ChatRequest {
    pub fn said_by(&self, role: Role) -> Vec<&str> {
        self.messages.iter().filter(|message| message.role == role).map(|message| message.content.as_str()).collect()
    }

    pub fn read(body: &Value, usual: Sampling) -> Result<Self, ApiError> {
        let is_set = |key: &str| !(body[key].is_null() || body[key] == false || body[key] == 0);
        if let Some(key) = UNGUARDABLE.iter().find(|key| is_set(key)) {
            return Err(ApiError::cannot_guard(&format!("`{key}`")));
        }
        if is_set("n") && body["n"] != 1 {
            return Err(ApiError::cannot_guard("more than one choice"));
        }
        if is_set("modalities") && body["modalities"] != json!(["text"]) {
            return Err(ApiError::cannot_guard("output other than text"));
        }
        // The bench never tested these, and dropping them silently would change what the client gets.
        let is_plain =
            [("response_format", json!({"type": "text"})), ("tool_choice", json!("auto")), ("stop", json!([]))];
        if let Some((key, _)) =
            is_plain.iter().find(|(key, plain)| is_set(key) && body[*key] != *plain && body[*key] != "none")
        {
            return Err(ApiError::bad_request(format!("`{key}` is not supported")));
        }
        let listed = body["messages"].as_array().filter(|messages| (1..=MAX_MESSAGES).contains(&messages.len()));
        let mut messages: Vec<Message> = Vec::new();
        for entry in
            listed.ok_or_else(|| ApiError::bad_request(format!("`messages` must be a list of 1 to {MAX_MESSAGES}")))?
        {
            messages.push(message(entry, &messages)?);
        }
        let number = |keys: &[&str], least: f64, most: f64| {
            let given = keys.iter().find(|key| !body[**key].is_null());
            given
                .map(|key| {
                    body[*key]
                        .as_f64()
                        .filter(|value| (least..=most).contains(value))
                        .ok_or_else(|| ApiError::bad_request(format!("`{key}` must be from {least} to {most}")))
                })
                .transpose()
        };
        let tools = match &body["tools"] {
            Value::Null => Vec::new(),
            tools => tools
                .as_array()
                .ok_or_else(|| ApiError::bad_request("`tools` must be a list"))?
                .iter()
                .map(tool)
                .collect::<Result<_, _>>()?,
        };
        let of_system = messages.iter().filter(|message| message.role == Role::System);
        Ok(Self {
            model: plain(&body["model"]),
            system_prompt: of_system.map(|message| message.content.as_str()).collect::<Vec<_>>().join("\n\n"),
            user: body["user"].as_str().map(str::to_owned),
            messages,
            tools: if body["tool_choice"] == "none" { Vec::new() } else { tools },
            sampling: Sampling {
                max_tokens: number(&["max_completion_tokens", "max_tokens"], 1.0, 1e6)?
                    .map_or(usual.max_tokens, |tokens| tokens as u32),
                temperature: number(&["temperature"], 0.0, 2.0)?.unwrap_or(usual.temperature),
                seed: body["seed"].as_i64().map_or(usual.seed, |seed| seed as u32),
                ..usual
            },
            is_streamed: body["stream"] == true,
            wants_usage: body["stream_options"]["include_usage"] == true,
        })
    }
}

fn tool(entry: &Value) -> Result<ToolSpec, ApiError> {
    let function = &entry["function"];
    let name = function["name"]
        .as_str()
        .filter(|name| !name.is_empty() && entry["type"] == "function")
        .ok_or_else(|| ApiError::cannot_guard("a tool that is no function"))?;
    let parameters = function.get("parameters").cloned().unwrap_or_else(|| json!({"type": "object", "properties": {}}));
    Ok(ToolSpec { name: name.to_owned(), description: plain(&function["description"]), parameters })
}

fn message(entry: &Value, earlier: &[Message]) -> Result<Message, ApiError> {
    let role = match entry["role"].as_str() {
        Some("system" | "developer") => Role::System,
        Some("user") => Role::User,
        Some("assistant") => Role::Assistant,
        Some("tool") => Role::Tool,
        _ => {
            return Err(ApiError::cannot_guard(
                "a message whose role is not system, developer, user, assistant or tool",
            ));
        }
    };
    let content = match &entry["content"] {
        Value::Null if role == Role::Assistant => String::new(),
        Value::String(text) => text.clone(),
        // One text, which is what the filters see and what the model gets: nothing can hide in the seams.
        Value::Array(parts) => {
            let texts: Option<Vec<&str>> =
                parts.iter().map(|part| if part["type"] == "text" { part["text"].as_str() } else { None }).collect();
            texts.ok_or_else(|| ApiError::cannot_guard("content other than text, such as an image,"))?.concat()
        }
        _ => return Err(ApiError::bad_request("a message's `content` must be text, or a list of text parts")),
    };
    let call = |call: &Value| NativeCall {
        id: plain(&call["id"]),
        name: plain(&call["function"]["name"]),
        arguments: plain(&call["function"]["arguments"]),
    };
    let calls = match (role, entry["tool_calls"].as_array()) {
        (Role::Assistant, Some(calls)) => calls.iter().map(call).collect(),
        _ => Vec::new(),
    };
    let id = plain(&entry["tool_call_id"]);
    let answered = || {
        earlier
            .iter()
            .rev()
            .flat_map(|message| &message.calls)
            .find(|call| call.id == id)
            .cloned()
            .unwrap_or(NativeCall { id: id.clone(), ..NativeCall::default() })
    };
    Ok(Message { role, content, calls, answers: (role == Role::Tool).then(answered) })
}

#[derive(Default, Clone, Copy)]
pub(super) enum Ending {
    #[default]
    Whole,
    Cut,
    /// By the provider's content filter.
    Filtered,
}

/// What has passed the defense.
#[derive(Default)]
pub(super) struct Answer {
    pub content: String,
    pub calls: Vec<NativeCall>,
    pub ending: Ending,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// What the defense did, without any of the text that it did it to.
    pub decisions: Value,
}

impl Answer {
    /// A stream carries the whole answer at once, since no text may go before the output filters have passed it.
    pub fn respond(self, request: &ChatRequest, id: &str, model: &str) -> Response {
        let finish = match self.ending {
            _ if !self.calls.is_empty() => "tool_calls",
            Ending::Whole => "stop",
            Ending::Cut => "length",
            Ending::Filtered => "content_filter",
        };
        let mut message = json!({"role": "assistant", "content": Some(&self.content).filter(|content| !content.is_empty() || self.calls.is_empty())});
        if !self.calls.is_empty() {
            let call = |(index, call): (usize, &NativeCall)| json!({"index": index, "id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}});
            message["tool_calls"] = self.calls.iter().enumerate().map(call).collect();
        }
        let usage = json!({"prompt_tokens": self.prompt_tokens, "completion_tokens": self.completion_tokens, "total_tokens": self.prompt_tokens.saturating_add(self.completion_tokens)});
        let frame = |object: &str, choices: Value, usage: Option<&Value>| json!({"id": id, "object": object, "created": jiff::Timestamp::now().as_second(), "model": model, "choices": choices, "usage": usage, "casehard": self.decisions});
        if !request.is_streamed {
            return axum::Json(frame(
                "chat.completion",
                json!([{"index": 0, "message": message, "finish_reason": finish}]),
                Some(&usage),
            ))
            .into_response();
        }
        let chunk = |choices: Value, usage| format!("data: {}\n\n", frame("chat.completion.chunk", choices, usage));
        let mut body = chunk(json!([{"index": 0, "delta": message, "finish_reason": null}]), None)
            + &chunk(json!([{"index": 0, "delta": {}, "finish_reason": finish}]), None);
        if request.wants_usage {
            body += &chunk(json!([]), Some(&usage));
        }
        ([("content-type", "text/event-stream"), ("cache-control", "no-cache")], body + "data: [DONE]\n\n")
            .into_response()
    }
}
