//! A response, whole or as events.

use super::events::{Progress, call_item, message_item, text_in, text_part};
use crate::serve::content::add_words;
use crate::serve::reply::{Answer, Frame, HandedCall, ReplyFormat};
use crate::stored::{Finish, NativeCall, Reply};
use crate::wording::plain;
use serde_json::{Value, json};

pub(in crate::serve) struct ResponsesReply {
    id: String,
    streamed_text: String,
    done_items: Vec<Value>,
    /// From the last event, or as it came.
    response: Option<Value>,
    is_whole: bool,
    sent: Progress,
}

fn output_of(response: &Value) -> &[Value] {
    response["output"].as_array().map(Vec::as_slice).unwrap_or_default()
}

fn is_call(item: &Value) -> bool {
    item["type"].as_str().is_some_and(|kind| kind.ends_with("_call"))
}

impl ResponsesReply {
    pub fn new(id: &str) -> Self {
        let (streamed_text, done_items, sent) = Default::default();
        Self { id: id.to_owned(), streamed_text, done_items, response: None, is_whole: false, sent }
    }

    fn end_with(&mut self, response: &Value) -> Frame {
        if !response.is_object() || !output_of(response).iter().chain(&self.done_items).all(Value::is_object) {
            return Frame::Unreadable;
        }
        let response = self.response.insert(response.clone());
        // Some servers don't repeat the items at the end.
        if output_of(response).is_empty() && !self.done_items.is_empty() {
            response["output"] = std::mem::take(&mut self.done_items).into();
        }
        if self.streamed_text.is_empty() {
            self.streamed_text = output_of(response).iter().map(text_in).collect();
        }
        Frame::End
    }

    /// The response with the defense's changes. The items that have gone out whole stay as they are.
    fn edited(&self, answer: &Answer, sent: usize) -> Value {
        let mut response = self.response.clone().unwrap_or_default();
        if answer.changes_nothing() {
            return response;
        }
        let mut output = output_of(&response).to_vec();
        let mut open = output.split_off(self.sent.items_done.min(output.len()));
        if let Some(content) = answer.content(self.text(), sent) {
            let gone: usize = output.iter().map(|item| text_in(item).len()).sum();
            self.replace_text(&mut open, content.get(gone..).unwrap_or_default());
            if let Some(whole_text) = response.get_mut("output_text") {
                *whole_text = content.into();
            }
        }
        if let Some(calls) = &answer.calls {
            replace_calls(&mut open, calls);
        }
        if answer.hides_asides {
            open.retain_mut(without_asides);
            if let Some(message) = response.pointer_mut("/error/message") {
                *message = "withheld by the defense".into();
            }
        }
        response["output"] = [output, open].concat().into();
        if answer.is_cut && response["status"] != "incomplete" {
            (response["status"], response["incomplete_details"]) =
                ("incomplete".into(), json!({"reason": "max_output_tokens"}));
        }
        response
    }

    fn replace_text(&self, items: &mut Vec<Value>, text: &str) {
        let first = items.iter().position(|item| item["type"] == "message");
        let is_begun = first == Some(0) && self.sent.has_item;
        let mut message = first.map_or_else(|| message_item(&self.id, text), |at| items[at].clone());
        message["content"] = json!([text_part(text)]);
        items.retain(|item| item["type"] != "message");
        if !text.is_empty() || is_begun {
            items.insert(first.or_else(|| items.iter().position(is_call)).unwrap_or(items.len()), message);
        }
    }
}

/// A call that is handed over keeps its place and its other fields.
fn replace_calls(items: &mut Vec<Value>, calls: &[HandedCall]) {
    let mut index = 0;
    items.retain_mut(|item| {
        if item["type"] != "function_call" {
            return !is_call(item);
        }
        let handed = calls.iter().find(|handed| handed.native_index == Some(index));
        index += 1;
        let Some(HandedCall { call, .. }) = handed else { return false };
        (item["name"], item["arguments"]) = (call.name.as_str().into(), call.arguments.as_str().into());
        true
    });
    items.extend(calls.iter().filter(|handed| handed.native_index.is_none()).map(|handed| call_item(&handed.call)));
}

/// Says whether the item stays.
fn without_asides(item: &mut Value) -> bool {
    if item["type"] == "message" {
        item["content"] = json!([text_part(&text_in(item))]);
    } else if item["type"] == "reasoning" {
        (item["summary"], item["content"]) = (json!([]), json!([]));
    }
    is_call(item) || item["type"] == "message" || item["type"] == "reasoning"
}

impl ReplyFormat for ResponsesReply {
    fn read(&mut self, frame: &Value) -> Frame {
        let Some(kind) = frame["type"].as_str() else {
            self.is_whole = frame["output"].is_array();
            return if self.is_whole { self.end_with(frame) } else { Frame::Unreadable };
        };
        match kind {
            "response.completed" | "response.incomplete" | "response.failed" => {
                return self.end_with(&frame["response"]);
            }
            "response.output_text.delta" | "response.refusal.delta" => self.streamed_text += &plain(&frame["delta"]),
            "response.output_item.done" => self.done_items.push(frame["item"].clone()),
            _ => {}
        }
        // Text that no delta has shown must not pass in an event that repeats it.
        let repeated = [plain(&frame["text"]), plain(&frame["part"]["text"]), text_in(&frame["item"])];
        let has_new_text = !kind.contains("reasoning")
            && frame["part"]["type"] != "reasoning_text"
            && repeated.iter().any(|text| !self.streamed_text.ends_with(text));
        let has_call =
            is_call(&frame["item"]) || kind.contains("_call") || output_of(&frame["response"]).iter().any(is_call);
        if has_call || has_new_text { Frame::Call } else { Frame::Plain }
    }

    fn text(&self) -> &str {
        &self.streamed_text
    }

    fn size(&self) -> usize {
        self.streamed_text.len() + self.done_items.len() * 1024
    }

    fn note_sent(&mut self, frame: &Value) {
        self.sent.note(frame);
    }

    fn reply(&self) -> Option<Reply> {
        let response = self.response.as_ref()?;
        let mut reply = Reply {
            content: output_of(response).iter().map(text_in).collect(),
            prompt_tokens: response["usage"]["input_tokens"].as_u64(),
            completion_tokens: response["usage"]["output_tokens"].as_u64(),
            ..Reply::default()
        };
        reply.finish = match response["status"].as_str() {
            _ if response["incomplete_details"]["reason"] == "content_filter" => Finish::Filtered,
            Some("incomplete" | "failed") => Finish::Length,
            _ => Finish::Stop,
        };
        for item in output_of(response) {
            if item["type"] == "function_call" {
                let [id, name, arguments] = ["call_id", "name", "arguments"].map(|key| plain(&item[key]));
                reply.calls.push(NativeCall { id, name, arguments });
            } else if item["type"] == "reasoning" {
                add_words(item, &mut reply.reasoning);
            }
        }
        Some(reply)
    }

    fn asides(&self, held: &[Value]) -> String {
        let mut words = String::new();
        for item in self.response.iter().flat_map(output_of).filter(|item| !is_call(item)) {
            if item["type"] != "message" {
                add_words(item, &mut words);
            }
            for part in item["content"].as_array().into_iter().flatten() {
                add_words(&part["annotations"], &mut words);
            }
        }
        words.extend(self.response.iter().map(|response| plain(&response["error"]["message"])));
        // Events can hold reasoning that the last one leaves out.
        for event in held.iter().filter(|event| event["type"].as_str().is_some_and(|kind| kind.contains("reasoning"))) {
            add_words(&event["delta"], &mut words);
        }
        words
    }

    fn rest(&self, held: Vec<Value>, answer: &Answer, sent: usize) -> Vec<Value> {
        // Only the last event was judged, so the others pass only if they tell the same.
        let output = self.response.iter().flat_map(output_of);
        let is_judged = |item: &Value| output.clone().any(|own| own["id"] == item["id"] && is_call(own));
        let agree = output.clone().map(text_in).collect::<String>() == self.streamed_text
            && held.iter().map(|event| &event["item"]).filter(|item| is_call(item)).all(is_judged);
        if self.response.is_none() || (answer.changes_nothing() && agree && !self.is_whole) {
            return held;
        }
        self.sent.clone().rest_of(self.edited(answer, sent))
    }

    fn whole(&self, mut held: Vec<Value>, answer: &Answer) -> Value {
        if self.response.is_none() { held.pop().unwrap_or_default() } else { self.edited(answer, 0) }
    }
}
