//! Chunks for a reply that didn't come as chunks: one of Ollama, of a model in this process, or of the guard itself.

use crate::stored::{Finish, NativeCall, Reply};
use serde_json::{Value, json};

pub(in crate::serve) struct Chunks {
    id: String,
    model: String,
    created: i64,
    wants_usage: bool,
    has_begun: bool,
    calls: usize,
}

pub(in crate::serve) fn call_json(call: &NativeCall) -> Value {
    json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}})
}

impl Chunks {
    /// For the reply to this chat request.
    pub fn new(id: &str, model: &str, body: &Value) -> Self {
        Self {
            id: id.to_owned(),
            model: model.to_owned(),
            created: jiff::Timestamp::now().as_second(),
            wants_usage: body["stream"] != true || body["stream_options"]["include_usage"] == true,
            has_begun: false,
            calls: 0,
        }
    }

    fn with_choices(&self, choices: Value) -> Value {
        let id = format!("chatcmpl-{}", self.id);
        json!({"id": id, "object": "chat.completion.chunk", "created": self.created, "model": self.model, "choices": choices})
    }

    /// A chunk with the text, the reasoning and the calls of a part of a reply.
    pub fn piece(&mut self, piece: &Reply) -> Value {
        let mut delta = json!({"content": piece.content});
        if !std::mem::replace(&mut self.has_begun, true) {
            delta["role"] = "assistant".into();
        }
        if !piece.reasoning.is_empty() {
            delta["reasoning"] = piece.reasoning.as_str().into();
        }
        let mut calls = Vec::new();
        for call in &piece.calls {
            let mut json = call_json(&NativeCall { id: format!("call_{}_{}", self.id, self.calls), ..call.clone() });
            json["index"] = self.calls.into();
            calls.push(json);
            self.calls += 1;
        }
        if !calls.is_empty() {
            delta["tool_calls"] = calls.into();
        }
        self.with_choices(json!([{"index": 0, "delta": delta, "finish_reason": null}]))
    }

    /// The chunks with a reply's finish and its counts of tokens.
    pub fn end(&self, reply: &Reply) -> Vec<Value> {
        let finish = match reply.finish {
            Finish::Stop if self.calls > 0 => "tool_calls",
            Finish::Stop => "stop",
            Finish::Filtered => "content_filter",
            _ => "length",
        };
        let mut chunks = vec![self.with_choices(json!([{"index": 0, "delta": {}, "finish_reason": finish}]))];
        if self.wants_usage {
            let (prompt, completion) = (reply.prompt_tokens.unwrap_or(0), reply.completion_tokens.unwrap_or(0));
            chunks.push_mut(self.with_choices(json!([])))["usage"] = json!({
                "prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt.saturating_add(completion),
            });
        }
        chunks
    }

    pub fn whole(mut self, reply: &Reply) -> Vec<Value> {
        [vec![self.piece(reply)], self.end(reply)].concat()
    }
}
