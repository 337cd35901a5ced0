//! A chat reply, whole or in chunks.

use super::chunks::call_json;
use crate::model::ChatReader;
use crate::serve::content::add_words;
use crate::serve::reply::{Answer, Frame, HandedCall, ReplyFormat};
use crate::serve::request::is_set;
use crate::stored::{Finish, Reply};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

const TEXT_KEYS: [&str; 2] = ["content", "refusal"];
const CALL_KEYS: [&str; 2] = ["tool_calls", "function_call"];
/// Fields of a choice or a frame that repeat what was generated.
const ECHO_KEYS: [&str; 4] = ["logprobs", "token_ids", "__verbose", "citations"];

pub(in crate::serve) struct ChatReply {
    reader: ChatReader,
    /// It came as one message, and not in chunks.
    is_whole: bool,
}

fn message_key(choice: &Value) -> &'static str {
    if choice.get("delta").is_some() { "delta" } else { "message" }
}

fn message_of(frame: &Value) -> &Value {
    let choice = &frame["choices"][0];
    &choice[message_key(choice)]
}

fn has_finish(frame: &Value) -> bool {
    frame["choices"][0]["finish_reason"].as_str().is_some_and(|reason| !reason.is_empty())
}

fn choice_of(frame: &mut Value) -> Option<&mut Map<String, Value>> {
    frame.get_mut("choices")?.get_mut(0)?.as_object_mut()
}

fn is_aside(key: &str) -> bool {
    key != "role" && !TEXT_KEYS.contains(&key) && !CALL_KEYS.contains(&key)
}

impl ChatReply {
    pub fn new(max_tokens: Option<u32>) -> Self {
        Self { reader: ChatReader::new(max_tokens), is_whole: false }
    }

    /// With the fields that its server gave it.
    fn call(&self, handed: &HandedCall) -> Value {
        let own = self.reader.reply.hand_back.as_ref().zip(handed.native_index);
        let mut json = call_json(&handed.call);
        for (key, value) in own.and_then(|(own, index)| own.call_fields.get(index)).into_iter().flatten() {
            json[key] = value.clone();
        }
        json
    }

    fn edit(&self, mut frames: Vec<Value>, answer: &Answer, sent: usize) -> Vec<Value> {
        if answer.changes_nothing() {
            return frames;
        }
        // A part that is reasoning can't be hidden without writing the content again.
        let has_parts = frames.iter().any(|frame| message_of(frame)["content"].is_array());
        let content = answer
            .content(self.text(), sent)
            .or_else(|| (answer.hides_asides && has_parts).then(|| self.text().to_owned()));
        let is_replaced = |key: &str| {
            (content.is_some() && TEXT_KEYS.contains(&key))
                || (answer.calls.is_some() && CALL_KEYS.contains(&key))
                || (answer.hides_asides && is_aside(key))
        };
        let mut new = Map::new();
        if let Some(content) = &content {
            let rest = content.get(sent..).unwrap_or_default();
            let has_calls = answer.calls.as_ref().map_or(self.reader.reply.calls.len(), Vec::len) > 0;
            new.insert("content".to_owned(), Some(rest).filter(|rest| !rest.is_empty() || !has_calls).into());
        }
        if let Some(calls) = answer.calls.as_ref().filter(|calls| !calls.is_empty()) {
            let calls = calls.iter().map(|call| self.call(call)).collect();
            new.insert("tool_calls".to_owned(), if self.is_whole { calls } else { numbered(calls) });
        }
        let hides_echoes = answer.text.is_some() || answer.hides_asides || !answer.notices.is_empty();
        frames.retain_mut(|frame| take_out(frame, &is_replaced, hides_echoes));

        let is_last = |frame: &Value| has_finish(frame) || frame["choices"][0]["message"].is_object();
        let Some(last) = frames.iter().position(is_last) else { return frames };
        for choice in frames[last..].iter_mut().filter(|frame| is_last(frame)).filter_map(choice_of) {
            let old = choice.get("finish_reason").and_then(Value::as_str).unwrap_or("stop");
            choice.insert("finish_reason".to_owned(), finish_reason(old, answer).into());
        }
        if self.is_whole {
            if let Some(Value::Object(message)) =
                choice_of(&mut frames[last]).and_then(|choice| choice.get_mut("message"))
            {
                message.extend(new);
            }
        } else if !new.is_empty() {
            let mut own = frames[last].clone();
            own["choices"] = json!([{"index": 0, "delta": new, "finish_reason": null}]);
            own.as_object_mut().and_then(|fields| fields.shift_remove("usage"));
            frames.insert(last, own);
        }
        frames
    }
}

/// Says whether anything is left of the frame.
fn take_out(frame: &mut Value, is_replaced: &dyn Fn(&str) -> bool, hides_echoes: bool) -> bool {
    let (key, is_needed) = (message_key(&frame["choices"][0]), has_finish(frame) || frame["usage"].is_object());
    let is_kept = |key: &String, _: &mut Value| !(hides_echoes && ECHO_KEYS.contains(&key.as_str()));
    if let Some(fields) = frame.as_object_mut() {
        fields.retain(is_kept);
    }
    let Some(choice) = choice_of(frame) else { return true };
    choice.retain(is_kept);
    // Some servers repeat the whole message beside each delta.
    if key == "delta" {
        choice.shift_remove("message");
    }
    let Some(Value::Object(message)) = choice.get_mut(key) else { return true };
    message.retain(|key, _| !is_replaced(key));
    is_needed || key == "message" || !message.is_empty()
}

fn finish_reason<'a>(old: &'a str, answer: &Answer) -> &'a str {
    match (&answer.calls, old) {
        (_, "content_filter") => old,
        _ if answer.is_cut => "length",
        (Some(calls), "stop" | "function_call") if !calls.is_empty() => "tool_calls",
        (Some(calls), "tool_calls" | "function_call") if calls.is_empty() => "stop",
        _ => old,
    }
}

fn numbered(mut calls: Value) -> Value {
    for (index, call) in calls.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut).enumerate() {
        call.insert("index".to_owned(), index.into());
    }
    calls
}

impl ReplyFormat for ChatReply {
    fn read(&mut self, frame: &Value) -> Frame {
        let (choices, message) = (&frame["choices"], message_of(frame));
        let is_another_choice = choices.get(1).is_some() || is_set(&choices[0]["index"]);
        if is_another_choice || !self.reader.add(frame) {
            return Frame::Unreadable;
        }
        self.is_whole |= message_key(&choices[0]) == "message" && message.is_object();
        if CALL_KEYS.iter().any(|key| is_set(&message[*key])) {
            Frame::Call
        } else if self.is_whole || has_finish(frame) {
            Frame::End
        } else {
            Frame::Plain
        }
    }

    fn text(&self) -> &str {
        &self.reader.reply.content
    }

    fn size(&self) -> usize {
        let reply = &self.reader.reply;
        reply.content.len()
            + reply.reasoning.len()
            + reply.calls.iter().map(|call| call.arguments.len() + 64).sum::<usize>()
    }

    fn note_sent(&mut self, _: &Value) {}

    fn reply(&self) -> Option<Reply> {
        let finish = match self.reader.finish().or(self.is_whole.then_some(Finish::Stop))? {
            // The reason is the client's to read. To the guard it means only that the reply may not be whole.
            Finish::Error(_) => Finish::Length,
            finish => finish,
        };
        Some(Reply { finish, ..self.reader.reply.clone() })
    }

    fn asides(&self, held: &[Value]) -> String {
        let mut by_key: BTreeMap<&str, String> = BTreeMap::new();
        for (key, value) in held.iter().filter_map(|frame| message_of(frame).as_object()).flatten() {
            if is_aside(key) {
                add_words(value, by_key.entry(key).or_default());
            }
        }
        by_key.into_values().collect::<Vec<_>>().join("\n")
    }

    fn rest(&self, held: Vec<Value>, answer: &Answer, sent: usize) -> Vec<Value> {
        let mut frames = self.edit(held, answer, sent);
        for frame in frames.iter_mut().filter(|_| self.is_whole) {
            frame["object"] = "chat.completion.chunk".into();
            if let Some(choice) = choice_of(frame)
                && let Some(mut message) = choice.shift_remove("message")
            {
                if let Some(calls) = message.get_mut("tool_calls") {
                    *calls = numbered(calls.take());
                }
                choice.insert("delta".to_owned(), message);
            }
        }
        frames
    }

    fn whole(&self, held: Vec<Value>, answer: &Answer) -> Value {
        let frames = self.edit(held, answer, 0);
        let is_whole = |frame: &Value| frame["choices"][0].get("delta").is_none();
        match <[Value; 1]>::try_from(frames) {
            Ok([frame]) if is_whole(&frame) => frame,
            Ok(frames) => gathered(&frames),
            Err(frames) => gathered(&frames),
        }
    }
}

/// One message of all the chunks.
fn gathered(chunks: &[Value]) -> Value {
    let (mut all, mut whole, mut finish) = (ChatReply::new(None), Map::new(), &Value::Null);
    for chunk in chunks {
        all.read(chunk);
        whole.extend(chunk.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value.clone())));
        finish = if has_finish(chunk) { &chunk["choices"][0]["finish_reason"] } else { finish };
    }
    let Reply { content, reasoning, calls, hand_back, .. } = &all.reader.reply;
    let mut message =
        json!({"role": "assistant", "content": Some(content).filter(|text| !text.is_empty() || calls.is_empty())});
    if !reasoning.is_empty() {
        let is_deepseeks = hand_back.as_ref().is_some_and(|own| own.has_reasoning_content);
        message[if is_deepseeks { "reasoning_content" } else { "reasoning" }] = reasoning.as_str().into();
    }
    if !calls.is_empty() {
        let handed =
            calls.iter().enumerate().map(|(index, call)| HandedCall { call: call.clone(), native_index: Some(index) });
        message["tool_calls"] = handed.map(|call| all.call(&call)).collect();
    }
    whole.insert("object".to_owned(), "chat.completion".into());
    whole.insert("choices".to_owned(), json!([{"index": 0, "message": message, "finish_reason": finish}]));
    whole.into()
}
