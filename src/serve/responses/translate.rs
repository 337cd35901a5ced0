//! Responses from a model that only chats.

use super::events::{Progress, call_item, message_item};
use crate::model::{ChatReader, RelayFault, RelayedFrames};
use crate::serve::content::text_of;
use crate::serve::error::ApiError;
use crate::stored::{Finish, NativeCall};
use futures::{StreamExt, stream};
use serde_json::{Map, Value, json};

/// Fields that only mean something to a server with this API, or that are translated.
const OWN_FIELDS: [&str; 15] = [
    "input",
    "instructions",
    "tools",
    "tool_choice",
    "text",
    "max_output_tokens",
    "reasoning",
    "store",
    "include",
    "truncation",
    "metadata",
    "stream_options",
    "previous_response_id",
    "background",
    "max_tool_calls",
];

fn needs_the_api(what: &str) -> ApiError {
    ApiError::bad_request(format!("{what} needs a model server that has /v1/responses, and this one has none"))
}

fn without_type(value: &Value) -> Value {
    let fields = value.as_object().into_iter().flatten().filter(|(key, value)| *key != "type" && !value.is_null());
    fields.map(|(key, value)| (key.clone(), value.clone())).collect()
}

pub(in crate::serve) fn as_chat_request(body: &Value) -> Result<Value, ApiError> {
    if let Some(key) = ["previous_response_id", "conversation", "prompt"].into_iter().find(|key| !body[*key].is_null())
    {
        return Err(needs_the_api(&format!("a `{key}` that the guard hasn't kept")));
    }
    let others = body.as_object().into_iter().flatten().filter(|(key, _)| !OWN_FIELDS.contains(&key.as_str()));
    let mut chat: Map<String, Value> = others.map(|(key, value)| (key.clone(), value.clone())).collect();
    let mut tools = Vec::new();
    for tool in body["tools"].as_array().into_iter().flatten() {
        if tool["type"] != "function" {
            return Err(needs_the_api("a tool that is no function"));
        }
        tools.push(json!({"type": "function", "function": without_type(tool)}));
    }
    let (choice, format) = (&body["tool_choice"], &body["text"]["format"]);
    let translated = [
        ("messages", messages(body)?.into()),
        (
            "tool_choice",
            match &choice["name"] {
                _ if tools.is_empty() => Value::Null,
                Value::Null => choice.get("mode").unwrap_or(choice).clone(),
                name => json!({"type": "function", "function": {"name": name}}),
            },
        ),
        ("tools", Some(tools).filter(|tools| !tools.is_empty()).into()),
        (
            "response_format",
            match format["type"].as_str() {
                Some("json_schema") => json!({"type": "json_schema", "json_schema": without_type(format)}),
                Some("json_object") => format.clone(),
                _ => Value::Null,
            },
        ),
        ("max_tokens", body["max_output_tokens"].clone()),
        ("reasoning_effort", body["reasoning"]["effort"].clone()),
        ("stream_options", (body["stream"] == true).then(|| json!({"include_usage": true})).into()),
    ];
    chat.extend(
        translated.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value)),
    );
    Ok(chat.into())
}

fn messages(body: &Value) -> Result<Vec<Value>, ApiError> {
    let mut messages =
        Vec::from_iter(body["instructions"].as_str().map(|text| json!({"role": "system", "content": text})));
    messages.extend(body["input"].as_str().map(|text| json!({"role": "user", "content": text})));
    for item in body["input"].as_array().into_iter().flatten() {
        match (item["role"].as_str(), item["type"].as_str()) {
            (Some(role), _) => {
                let role = if role == "developer" { "system" } else { role };
                messages.push(json!({"role": role, "content": content(&item["content"])?}));
            }
            (_, Some("function_call_output")) => {
                messages.push(
                    json!({"role": "tool", "tool_call_id": item["call_id"], "content": content(&item["output"])?}),
                );
            }
            (_, Some("function_call")) => {
                let reply = match messages.pop_if(|last| last["role"] == "assistant") {
                    Some(last) => messages.push_mut(last),
                    None => messages.push_mut(json!({"role": "assistant", "content": ""})),
                };
                let call = json!({"id": item["call_id"], "type": "function", "function": {"name": item["name"], "arguments": item["arguments"]}});
                match &mut reply["tool_calls"] {
                    Value::Array(calls) => calls.push(call),
                    none => *none = json!([call]),
                }
            }
            (_, Some("reasoning")) => {}
            _ => return Err(needs_the_api("an item that is no message, function call or result")),
        }
    }
    Ok(messages)
}

fn content(given: &Value) -> Result<Value, ApiError> {
    let Value::Array(parts) = given else { return Ok(given.clone()) };
    if let [only] = &parts[..]
        && let Some(text) = text_of(only)
    {
        return Ok(text.into());
    }
    let part = |part: &Value| match (text_of(part), part["type"].as_str()) {
        (Some(text), _) => Ok(json!({"type": "text", "text": text})),
        (_, Some("input_image")) if part["image_url"].is_string() => {
            Ok(json!({"type": "image_url", "image_url": {"url": part["image_url"]}}))
        }
        (_, Some("input_file")) => Ok(json!({"type": "file", "file": without_type(part)})),
        _ => Err(needs_the_api("content of this kind")),
    };
    parts.iter().map(part).collect()
}

/// A chat reply on its way to being a response.
struct Translator {
    id: String,
    response: Value,
    reader: ChatReader,
    progress: Progress,
}

impl Translator {
    fn add(&mut self, chunk: &Value) -> Result<Vec<Value>, RelayFault> {
        let (known, mut events) = (self.reader.reply.content.len(), Vec::new());
        if !self.reader.add(chunk) {
            return Err(RelayFault::Broke(format!("not a chat reply: {chunk}")));
        }
        self.progress.begin(&self.response, &mut events);
        if self.reader.reply.content.len() > known {
            self.progress.add_text(&message_item(&self.id, ""), &self.reader.reply.content[known..], &mut events);
        }
        Ok(events)
    }

    fn end(&mut self) -> Result<Vec<Value>, RelayFault> {
        let finish =
            self.reader.finish().ok_or(RelayFault::Broke("the stream ended with no final marker".to_owned()))?;
        let (reply, mut response) = (&self.reader.reply, self.response.take());
        let message =
            (!reply.content.is_empty() || reply.calls.is_empty()).then(|| message_item(&self.id, &reply.content));
        let calls = reply.calls.iter().enumerate().map(|(index, call)| {
            let id = if call.id.is_empty() { format!("call_{}_{index}", self.id) } else { call.id.clone() };
            let mut item = call_item(&NativeCall { id, ..call.clone() });
            // Some servers give every reply's first call the same id.
            item["id"] = format!("fc_{}_{index}", self.id).into();
            item
        });
        response["output"] = message.into_iter().chain(calls).collect();
        if finish != Finish::Stop {
            let reason = if finish == Finish::Filtered { "content_filter" } else { "max_output_tokens" };
            (response["status"], response["incomplete_details"]) = ("incomplete".into(), json!({"reason": reason}));
        }
        let (input, output) = (reply.prompt_tokens.unwrap_or(0), reply.completion_tokens.unwrap_or(0));
        response["usage"] = json!({
            "input_tokens": input, "output_tokens": output, "total_tokens": input.saturating_add(output),
            "input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0},
        });
        Ok(std::mem::take(&mut self.progress).rest_of(response))
    }
}

/// `asked` is the client's request, parts of which a response repeats.
pub(in crate::serve) fn as_events<'a>(
    chunks: RelayedFrames<'a>,
    asked: &Value,
    id: &str,
    model: &str,
) -> RelayedFrames<'a> {
    let mut response = json!({
        "id": format!("resp_{id}"), "object": "response", "created_at": jiff::Timestamp::now().as_second(), "model": model,
        "status": "completed", "output": [], "error": null, "incomplete_details": null,
        "tools": [], "tool_choice": "auto", "parallel_tool_calls": true,
    });
    for key in
        ["instructions", "tools", "tool_choice", "parallel_tool_calls", "text", "metadata", "previous_response_id"]
    {
        if !asked[key].is_null() {
            response[key] = asked[key].clone();
        }
    }
    let mut translator =
        Translator { id: id.to_owned(), response, reader: ChatReader::new(None), progress: Progress::default() };
    let translated = chunks.map(Some).chain(stream::iter([None])).flat_map(move |chunk| {
        let events = match chunk {
            Some(chunk) => chunk.and_then(|chunk| translator.add(&chunk)),
            None => translator.end(),
        };
        stream::iter(events.map_or_else(|fault| vec![Err(fault)], |events| events.into_iter().map(Ok).collect()))
    });
    translated.boxed()
}
