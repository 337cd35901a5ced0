//! A server that speaks both of OpenAI's APIs in full, streamed or not, as their reference describes them.

use super::mock::{Answer, Mock};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering};

/// What the model says.
#[derive(Debug, Clone, Default)]
pub struct Said {
    pub text: String,
    /// Each with its arguments as text.
    pub calls: Vec<(String, String)>,
    pub is_cut: bool,
}

pub fn says(text: &str) -> Said {
    Said { text: text.to_owned(), ..Said::default() }
}

impl Said {
    pub fn and_calls(mut self, name: &str, arguments: impl ToString) -> Self {
        self.calls.push((name.to_owned(), arguments.to_string()));
        self
    }
}

pub fn hosted(script: impl Fn(&Value) -> Said + Send + Sync + 'static) -> Mock {
    let count = AtomicUsize::new(0);
    Mock::raw(move |path, body| {
        let (number, is_streamed) = (count.fetch_add(1, Ordering::Relaxed), body["stream"] == true);
        match path {
            "/v1/chat/completions" if is_streamed => Answer::events(&chunks(&script(body), number)),
            "/v1/chat/completions" => Answer::json(200, &completion(&script(body), number)),
            "/v1/responses" if is_streamed => Answer::events(&events(&response(&script(body), body, number))),
            "/v1/responses" => Answer::json(200, &response(&script(body), body, number)),
            _ => Answer::status(404, "{}"),
        }
    })
}

/// Three characters each, so that names and markers are split.
fn pieces(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(3).map(String::from_iter).collect()
}

fn finish(said: &Said) -> &str {
    match said.calls.is_empty() {
        _ if said.is_cut => "length",
        true => "stop",
        false => "tool_calls",
    }
}

fn call(number: usize, index: usize, name: &str, arguments: &str) -> Value {
    json!({"id": format!("call_{number}_{index}"), "type": "function", "function": {"name": name, "arguments": arguments}, "extra_content": {"signed": index}})
}

pub fn completion(said: &Said, number: usize) -> Value {
    let mut message = json!({"role": "assistant", "content": Some(&said.text).filter(|text| !text.is_empty())});
    if !said.calls.is_empty() {
        message["tool_calls"] = said
            .calls
            .iter()
            .enumerate()
            .map(|(index, (name, arguments))| call(number, index, name, arguments))
            .collect();
    }
    json!({
        "id": format!("chatcmpl-{number}"), "object": "chat.completion", "created": 1, "model": "small",
        "choices": [{"index": 0, "message": message, "finish_reason": finish(said)}],
        "usage": {"prompt_tokens": 9, "completion_tokens": 4, "total_tokens": 13},
    })
}

pub fn chunks(said: &Said, number: usize) -> Vec<Value> {
    let mut deltas = vec![json!({"role": "assistant", "content": ""})];
    deltas.extend(pieces(&said.text).into_iter().map(|piece| json!({"content": piece})));
    for (index, (name, arguments)) in said.calls.iter().enumerate() {
        let mut first = call(number, index, name, "");
        first["index"] = index.into();
        let rest = pieces(arguments).into_iter().map(|piece| json!({"index": index, "function": {"arguments": piece}}));
        deltas.extend([first].into_iter().chain(rest).map(|part| json!({"tool_calls": [part]})));
    }
    let chunk = |(delta, finish): (Value, Option<&str>)| {
        let choices = json!([{"index": 0, "delta": delta, "finish_reason": finish}]);
        json!({"id": format!("chatcmpl-{number}"), "object": "chat.completion.chunk", "created": 1, "model": "small", "choices": choices})
    };
    deltas.into_iter().map(|delta| (delta, None)).chain([(json!({}), Some(finish(said)))]).map(chunk).collect()
}

pub fn response(said: &Said, asked: &Value, number: usize) -> Value {
    let part = json!({"type": "output_text", "text": said.text, "annotations": []});
    let message = json!({"id": format!("msg_{number}"), "type": "message", "role": "assistant", "status": "completed", "content": [part]});
    let calls = said.calls.iter().enumerate().map(|(index, (name, arguments))| {
        json!({"id": format!("fc_{number}_{index}"), "type": "function_call", "status": "completed", "call_id": format!("call_{number}_{index}"), "name": name, "arguments": arguments})
    });
    json!({
        "id": format!("resp_{number}"), "object": "response", "created_at": 1, "model": "small", "error": null,
        "status": if said.is_cut { "incomplete" } else { "completed" }, "instructions": asked["instructions"], "text": asked["text"],
        "output": Value::from_iter((!said.text.is_empty()).then_some(message).into_iter().chain(calls)),
        "tools": [], "tool_choice": "auto", "parallel_tool_calls": true,
        "usage": {"input_tokens": 9, "output_tokens": 4, "total_tokens": 13, "input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}},
    })
}

pub fn events(response: &Value) -> Vec<Value> {
    let with = |value: &Value, key: &str, new: Value| {
        let mut value = value.clone();
        value[key] = new;
        value
    };
    let mut events = vec![json!({"type": "response.created", "response": with(response, "output", json!([]))})];
    for (index, item) in response["output"].as_array().unwrap().iter().enumerate() {
        let event = |kind: &str, key: &str, value: Value| json!({"type": format!("response.{kind}"), "output_index": index, "item_id": item["id"], "content_index": 0, "logprobs": [], key: value});
        if let Some(arguments) = item["arguments"].as_str() {
            events.push(event("output_item.added", "item", with(item, "arguments", "".into())));
            events.extend(
                pieces(arguments)
                    .into_iter()
                    .map(|piece| event("function_call_arguments.delta", "delta", piece.into())),
            );
            events.push(event("function_call_arguments.done", "arguments", arguments.into()));
        } else {
            let part = &item["content"][0];
            events.push(event("output_item.added", "item", with(item, "content", json!([]))));
            events.push(event("content_part.added", "part", with(part, "text", "".into())));
            events.extend(
                pieces(part["text"].as_str().unwrap())
                    .into_iter()
                    .map(|piece| event("output_text.delta", "delta", piece.into())),
            );
            events.extend([
                event("output_text.done", "text", part["text"].clone()),
                event("content_part.done", "part", part.clone()),
            ]);
        }
        events.push(event("output_item.done", "item", item.clone()));
    }
    events.push(json!({"type": format!("response.{}", response["status"].as_str().unwrap()), "response": response}));
    events.iter().enumerate().map(|(number, event)| with(event, "sequence_number", number.into())).collect()
}
