//! A chat request in Ollama's own API, which unlike its `/v1` can be told not to cut a long prompt silently.

use crate::model::{RelayFault, RelayedFrames};
use crate::serve::chat::Chunks;
use crate::serve::content::{self, Unread};
use crate::serve::error::ApiError;
use crate::stored::{Finish, NativeCall, Reply};
use crate::wording::plain;
use crate::workspace::WrittenSampling;
use futures::{StreamExt, stream};
use serde_json::{Map, Value, json};
use std::collections::HashMap;

const OPTIONS: [(&str, &str); 9] = [
    ("max_tokens", "num_predict"),
    ("max_completion_tokens", "num_predict"),
    ("temperature", "temperature"),
    ("seed", "seed"),
    ("top_p", "top_p"),
    ("top_k", "top_k"),
    ("stop", "stop"),
    ("frequency_penalty", "frequency_penalty"),
    ("presence_penalty", "presence_penalty"),
];

/// Fields that Ollama has no other name for stay as they are.
pub(super) fn request(mut body: Value, written: WrittenSampling) -> Result<Value, ApiError> {
    let mut take = |key: &str| body.as_object_mut().and_then(|fields| fields.shift_remove(key)).unwrap_or_default();
    let mut options = if let Value::Object(own) = take("options") { own } else { Map::new() };
    for (key, option) in OPTIONS {
        match take(key) {
            Value::Null => {}
            one @ Value::String(_) if key == "stop" => drop(options.insert(option.to_owned(), json!([one]))),
            value => drop(options.insert(option.to_owned(), value)),
        }
    }
    if let Some(context) = written.context {
        options.entry("num_ctx").or_insert(context.into());
    }
    let (format, effort, choice) = (take("response_format"), take("reasoning_effort"), take("tool_choice"));
    let translated = [
        ("messages", messages(&take("messages"))?),
        (
            "tools",
            match take("tools") {
                _ if choice == "none" => Value::Null,
                // Ollama can't force a call. Offering only the one tool comes nearest.
                Value::Array(tools) if choice["function"].is_object() => {
                    tools.into_iter().filter(|tool| tool["function"]["name"] == choice["function"]["name"]).collect()
                }
                tools => tools,
            },
        ),
        (
            "format",
            match format["type"].as_str() {
                Some("json_schema") => format["json_schema"]["schema"].clone(),
                Some("json_object") => "json".into(),
                _ => Value::Null,
            },
        ),
        (
            "think",
            match effort {
                Value::Null => written.think.into(),
                _ if effort == "none" => false.into(),
                level => level,
            },
        ),
        ("options", options.into()),
        ("stream", true.into()),
        ("truncate", false.into()),
        ("shift", false.into()),
    ];
    for (key, value) in translated.into_iter().filter(|(_, value)| !value.is_null()) {
        body[key] = value;
    }
    Ok(body)
}

fn messages(given: &Value) -> Result<Value, ApiError> {
    let (mut messages, mut tool_names) = (Vec::new(), HashMap::new());
    for message in given.as_array().into_iter().flatten() {
        let text = content::read(&message["content"], &mut Unread::new()).unwrap_or_default().text;
        let role = if message["role"] == "developer" { "system".into() } else { message["role"].clone() };
        let mut own = json!({"role": role, "content": text});
        let others =
            message["content"].as_array().into_iter().flatten().filter(|part| content::text_of(part).is_none());
        let images: Option<Vec<&str>> =
            others.map(|part| Some(part["image_url"]["url"].as_str()?.split_once(";base64,")?.1)).collect();
        match images
            .ok_or_else(|| ApiError::bad_request("Ollama takes only text, and images as data: URLs in base64"))?
        {
            none if none.is_empty() => {}
            images => own["images"] = images.into(),
        }
        if let Some(calls) = message["tool_calls"].as_array() {
            let call = |call: &Value| {
                let arguments =
                    NativeCall { arguments: plain(&call["function"]["arguments"]), ..NativeCall::default() };
                tool_names.insert(plain(&call["id"]), crate::wording::excerpt(&plain(&call["function"]["name"]), 128));
                json!({"id": call["id"], "function": {"name": call["function"]["name"], "arguments": arguments.arguments_object()}})
            };
            own["tool_calls"] = calls.iter().map(call).collect();
        }
        if let Some(id) = message["tool_call_id"].as_str() {
            (own["tool_name"], own["tool_call_id"]) =
                (tool_names.get(id).cloned().unwrap_or_default().into(), id.into());
        }
        messages.push(own);
    }
    Ok(messages.into())
}

pub(super) fn as_chunks(frames: RelayedFrames<'_>, mut chunks: Chunks) -> RelayedFrames<'_> {
    let translated = frames.flat_map(move |frame| {
        let new = frame.and_then(|frame| chunks_of(&frame, &mut chunks));
        stream::iter(new.map_or_else(|fault| vec![Err(fault)], |new| new.into_iter().map(Ok).collect()))
    });
    translated.boxed()
}

fn chunks_of(frame: &Value, chunks: &mut Chunks) -> Result<Vec<Value>, RelayFault> {
    let is_last = frame["done"].as_bool().ok_or_else(|| RelayFault::Broke(format!("not a chat reply: {frame}")))?;
    let message = &frame["message"];
    let call = |call: &Value| {
        let function = &call["function"];
        NativeCall { id: String::new(), name: plain(&function["name"]), arguments: plain(&function["arguments"]) }
    };
    let finish = match frame["done_reason"].as_str() {
        Some("stop") | None => Finish::Stop,
        Some("length") => Finish::Length,
        Some(other) => return Err(RelayFault::Broke(format!("the server ended with `{other}`"))),
    };
    let piece = Reply {
        content: plain(&message["content"]),
        reasoning: plain(&message["thinking"]),
        calls: message["tool_calls"].as_array().into_iter().flatten().map(call).collect(),
        finish,
        prompt_tokens: frame["prompt_eval_count"].as_u64(),
        completion_tokens: frame["eval_count"].as_u64(),
        ..Reply::default()
    };
    let mut new = vec![chunks.piece(&piece)];
    if is_last {
        new.extend(chunks.end(&piece));
    }
    Ok(new)
}
