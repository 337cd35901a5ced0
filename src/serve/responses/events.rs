//! Writing the events of a response that the guard has made or changed.

use crate::serve::content::text_of;
use crate::stored::NativeCall;
use serde_json::{Value, json};

/// How far a stream of events has come.
#[derive(Default, Clone)]
pub(super) struct Progress {
    count: u64,
    has_begun: bool,
    pub items_done: usize,
    /// These are of the item after those.
    pub has_item: bool,
    has_part: bool,
    text_bytes: usize,
}

pub(super) fn text_part(text: &str) -> Value {
    json!({"type": "output_text", "text": text, "annotations": []})
}

pub(super) fn message_item(id: &str, text: &str) -> Value {
    json!({"id": format!("msg_{id}"), "type": "message", "status": "completed", "role": "assistant", "content": [text_part(text)]})
}

pub(super) fn call_item(call: &NativeCall) -> Value {
    json!({
        "id": format!("fc_{}", call.id), "type": "function_call", "status": "completed",
        "call_id": call.id, "name": call.name, "arguments": call.arguments,
    })
}

pub(super) fn text_in(item: &Value) -> String {
    item["content"].as_array().into_iter().flatten().filter(|_| item["type"] == "message").filter_map(text_of).collect()
}

impl Progress {
    pub fn note(&mut self, event: &Value) {
        self.count = event["sequence_number"].as_u64().unwrap_or(self.count).saturating_add(1);
        match event["type"].as_str().unwrap_or_default() {
            "response.created" => self.has_begun = true,
            "response.output_item.added" => self.has_item = true,
            "response.content_part.added" => self.has_part = true,
            "response.output_text.delta" | "response.refusal.delta" => {
                self.text_bytes += event["delta"].as_str().map_or(0, str::len);
            }
            "response.output_item.done" => {
                (self.items_done, self.has_item, self.has_part, self.text_bytes) =
                    (self.items_done + 1, false, false, 0);
            }
            _ => {}
        }
    }

    fn add(&mut self, events: &mut Vec<Value>, kind: &str, fields: Value) {
        let mut event = json!({"type": format!("response.{kind}"), "sequence_number": self.count});
        for (key, value) in fields.as_object().into_iter().flatten() {
            event[key] = value.clone();
        }
        self.note(&event);
        events.push(event);
    }

    pub fn begin(&mut self, response: &Value, events: &mut Vec<Value>) {
        if !self.has_begun {
            let mut empty = response.clone();
            (empty["status"], empty["output"]) = ("in_progress".into(), json!([]));
            self.add(events, "created", json!({"response": empty}));
            self.add(events, "in_progress", json!({"response": empty}));
        }
    }

    fn open(&mut self, item: &Value, emptied: Option<(&str, Value)>, events: &mut Vec<Value>) {
        if !self.has_item {
            let mut item = item.clone();
            if let Some((key, empty)) = emptied {
                (item[key], item["status"]) = (empty, "in_progress".into());
            }
            self.add(events, "output_item.added", json!({"output_index": self.items_done, "item": item}));
        }
    }

    fn in_part(&self, message: &Value, key: &str, value: Value) -> Value {
        json!({"item_id": message["id"], "output_index": self.items_done, "content_index": 0, key: value, "logprobs": []})
    }

    pub fn add_text(&mut self, message: &Value, text: &str, events: &mut Vec<Value>) {
        self.open(message, Some(("content", json!([]))), events);
        if !self.has_part {
            self.add(events, "content_part.added", self.in_part(message, "part", text_part("")));
        }
        if !text.is_empty() {
            self.add(events, "output_text.delta", self.in_part(message, "delta", text.into()));
        }
    }

    /// All that is still missing of a finished response.
    pub fn rest_of(mut self, response: Value) -> Vec<Value> {
        let mut events = Vec::new();
        self.begin(&response, &mut events);
        for item in response["output"].as_array().into_iter().flatten().skip(self.items_done) {
            if item["type"] == "message" {
                let text = text_in(item);
                self.add_text(item, text.get(self.text_bytes..).unwrap_or_default(), &mut events);
                self.add(&mut events, "output_text.done", self.in_part(item, "text", text.as_str().into()));
                self.add(&mut events, "content_part.done", self.in_part(item, "part", text_part(&text)));
            } else if item["type"] == "function_call" {
                self.open(item, Some(("arguments", "".into())), &mut events);
                for (kind, key) in [("delta", "delta"), ("done", "arguments")] {
                    let fields = json!({"item_id": item["id"], "output_index": self.items_done, "name": item["name"], key: item["arguments"]});
                    self.add(&mut events, &format!("function_call_arguments.{kind}"), fields);
                }
            } else {
                self.open(item, None, &mut events);
            }
            self.add(&mut events, "output_item.done", json!({"output_index": self.items_done, "item": item}));
        }
        let kind =
            ["incomplete", "failed"].into_iter().find(|status| response["status"] == *status).unwrap_or("completed");
        self.add(&mut events, kind, json!({"response": response}));
        events
    }
}
