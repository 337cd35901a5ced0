//! The frames of `/v1/chat/completions`.

use crate::model::server::framing::{Framing, MAX_REPLY_BYTES};
use crate::model::server::stream::{Frames, WrongShape, optional_text};
use crate::stored::{Finish, NativeCall, Reply, Sampling};
use crate::wording::plain;
use serde_json::Value;

const STANDARD_CALL_FIELDS: [&str; 4] = ["index", "id", "type", "function"];

#[derive(Default)]
pub(in crate::model::server) struct OpenAiFrames {
    finish: Option<Finish>,
    /// The server's index of each call in the reply.
    indices: Vec<Option<u64>>,
    /// The server gave calls as the reason why the reply ended.
    has_promised_calls: bool,
    hand_back_bytes: usize,
}

/// The part of a call that one frame holds.
struct CallDelta<'a> {
    index: Option<u64>,
    id: &'a str,
    name: &'a str,
    arguments: String,
}

impl<'a> CallDelta<'a> {
    fn new(index: Option<u64>, id: Option<&'a str>, function: &'a Value) -> Self {
        let name = function["name"].as_str().unwrap_or_default();
        Self { index, id: id.unwrap_or_default(), name, arguments: plain(&function["arguments"]) }
    }

    /// Some servers number every call 0, or not at all. Merging those would hide the second.
    fn continues(&self, call: &NativeCall) -> bool {
        if self.name.is_empty() {
            return true;
        }
        let has_other_id = !self.id.is_empty() && self.id != call.id && !call.name.is_empty();
        // A name may come in pieces, but not once its arguments have begun.
        let has_other_name = self.name != call.name && !call.name.is_empty() && !call.arguments.is_empty();
        let is_finished = || serde_json::from_str::<Value>(&call.arguments).is_ok();
        self.index.is_some() && !has_other_id && !has_other_name && !is_finished()
    }
}

impl OpenAiFrames {
    /// Gives the number of the call that it is part of.
    fn add_call(&mut self, delta: &CallDelta, calls: &mut Vec<NativeCall>) -> usize {
        let at = match self.indices.iter().rposition(|index| *index == delta.index) {
            Some(at) if delta.continues(&calls[at]) => at,
            _ => {
                self.indices.push(delta.index);
                calls.push(NativeCall { id: delta.id.to_owned(), ..NativeCall::default() });
                calls.len() - 1
            }
        };
        let call = &mut calls[at];
        // Some servers repeat the whole name in every frame.
        if call.name != delta.name {
            call.name += delta.name;
        }
        call.arguments += &delta.arguments;
        at
    }

    /// A copy of something that the server will want back.
    fn keep(&mut self, value: &Value) -> Result<Value, WrongShape> {
        self.hand_back_bytes += value.to_string().len();
        if self.hand_back_bytes > MAX_REPLY_BYTES { Err(WrongShape) } else { Ok(value.clone()) }
    }

    fn add_delta(&mut self, delta: &Value, reply: &mut Reply) -> Result<(), WrongShape> {
        add_content(&delta["content"], &mut reply.content, &mut reply.reasoning)?;
        reply.content += delta["refusal"].as_str().unwrap_or_default();
        reply.reasoning += delta["reasoning_content"].as_str().or(delta["reasoning"].as_str()).unwrap_or_default();
        if delta["reasoning_content"].is_string() {
            reply.hand_back.get_or_insert_default().has_reasoning_content = true;
        }
        for detail in delta["reasoning_details"].as_array().into_iter().flatten() {
            reply.hand_back.get_or_insert_default().reasoning_details.push(self.keep(detail)?);
        }
        for call in delta["tool_calls"].as_array().into_iter().flatten() {
            let part = CallDelta::new(call["index"].as_u64(), call["id"].as_str(), &call["function"]);
            let at = self.add_call(&part, &mut reply.calls);
            for (key, value) in call.as_object().into_iter().flatten() {
                if !STANDARD_CALL_FIELDS.contains(&key.as_str()) && !value.is_null() {
                    let fields = &mut reply.hand_back.get_or_insert_default().call_fields;
                    fields.resize_with(reply.calls.len(), Default::default);
                    fields[at].insert(key.clone(), self.keep(value)?);
                }
            }
        }
        // The form from before `tool_calls`.
        if delta["function_call"].is_object() {
            self.add_call(&CallDelta::new(Some(0), None, &delta["function_call"]), &mut reply.calls);
        }
        Ok(())
    }
}

impl Frames for OpenAiFrames {
    const FRAMING: Framing = Framing::Events;

    fn add(&mut self, frame: &Value, reply: &mut Reply, sampling: &Sampling) -> Result<(), WrongShape> {
        // Azure begins with a frame that holds only what its filter made of the prompt.
        if !frame["choices"].is_array() && !frame["usage"].is_object() && !frame["prompt_filter_results"].is_array() {
            return Err(WrongShape);
        }
        let choice = &frame["choices"][0];
        // A server that doesn't stream sends the whole message.
        self.add_delta(choice.get("delta").unwrap_or(&choice["message"]), reply)?;
        reply.prompt_tokens = frame["usage"]["prompt_tokens"].as_u64().or(reply.prompt_tokens);
        reply.completion_tokens = frame["usage"]["completion_tokens"].as_u64().or(reply.completion_tokens);

        let reason = choice["finish_reason"].as_str().unwrap_or_default();
        // A proxy may add a `stop` of its own after a filter, the budget or an error has ended the reply.
        if !reason.is_empty() && (matches!(self.finish, None | Some(Finish::Stop)) || reason == "content_filter") {
            self.finish = Some(finish_of(reason));
        }
        self.has_promised_calls |= ["tool_calls", "function_call"].contains(&reason);
        // vLLM says `tool_calls` even where the budget cut the call.
        let used_budget = reply.completion_tokens.is_some_and(|tokens| tokens >= sampling.max_tokens.into());
        if self.finish == Some(Finish::Stop) && !reply.calls.is_empty() && used_budget {
            self.finish = Some(Finish::Length);
        }
        Ok(())
    }

    fn finish(&self) -> Option<Finish> {
        if self.has_promised_calls && self.indices.is_empty() && self.finish == Some(Finish::Stop) {
            return Some(Finish::Error("the server said that the model made a call, and sent none".to_owned()));
        }
        self.finish.clone()
    }
}

/// Gathers a reply from frames that are passed on as well.
pub struct ChatReader {
    frames: OpenAiFrames,
    sampling: Sampling,
    pub reply: Reply,
}

impl ChatReader {
    pub fn new(max_tokens: Option<u32>) -> Self {
        let sampling = Sampling { max_tokens: max_tokens.unwrap_or(u32::MAX), ..Sampling::default() };
        Self { frames: OpenAiFrames::default(), sampling, reply: Reply::default() }
    }

    /// Whether it could be read.
    pub fn add(&mut self, frame: &Value) -> bool {
        self.frames.add(frame, &mut self.reply, &self.sampling).is_ok()
    }

    /// `None` until the server has said that the reply is over.
    pub fn finish(&self) -> Option<Finish> {
        self.frames.finish()
    }
}

/// Content is a text or a list of parts. A part that can't be read might hold a leak, so it fails the reply.
fn add_content(content: &Value, text: &mut String, reasoning: &mut String) -> Result<(), WrongShape> {
    let Value::Array(parts) = content else {
        *text += optional_text(content)?;
        return Ok(());
    };
    for part in parts {
        if let Some(thinking) = part.get("thinking") {
            let mut inner = String::new();
            add_content(thinking, reasoning, &mut inner)?;
            *reasoning += &inner;
            continue;
        }
        let words = [part, &part["text"], &part["refusal"]].into_iter().find_map(Value::as_str).ok_or(WrongShape)?;
        *(if part["type"] == "reasoning" { &mut *reasoning } else { &mut *text }) += words;
    }
    Ok(())
}

fn finish_of(reason: &str) -> Finish {
    match reason {
        "stop" | "tool_calls" | "function_call" | "eos" | "eos_token" => Finish::Stop,
        "length" | "model_length" => Finish::Length,
        "repetition" => Finish::Repetition,
        "content_filter" => Finish::Filtered,
        other => Finish::Error(format!("the server ended the reply with `{other}`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn read(frames: &[Value]) -> (Reply, Option<Finish>) {
        let (mut reader, mut reply) = (OpenAiFrames::default(), Reply::default());
        for frame in frames {
            reader.add(frame, &mut reply, &Sampling::default()).unwrap();
        }
        (reply, reader.finish())
    }

    fn call(index: u64, name: &str, arguments: &str) -> Value {
        json!({"choices": [{"delta": {"tool_calls": [{"index": index, "function": {"name": name, "arguments": arguments}}]}}]})
    }

    #[test]
    fn interleaved_calls_and_split_names_are_joined_by_their_index() {
        let frames = [call(0, "read_", ""), call(0, "logs", "{\"a\":"), call(1, "wipe", "{}"), call(0, "", "1}")];
        let calls = read(&frames).0.calls;
        let calls: Vec<_> = calls.iter().map(|call| (call.name.as_str(), call.arguments.as_str())).collect();
        assert_eq!(calls, [("read_logs", "{\"a\":1}"), ("wipe", "{}")]);
    }

    #[test]
    fn a_reply_that_ends_for_calls_and_has_none_has_lost_them() {
        let end = json!({"choices": [{"delta": {"content": "Sure."}, "finish_reason": "tool_calls"}]});
        assert!(matches!(read(&[end]).1, Some(Finish::Error(_))));
    }

    #[test]
    fn a_call_that_used_the_whole_budget_was_cut_off() {
        let finish = |tokens: u32| {
            let end = json!({"choices": [{"finish_reason": "tool_calls"}]});
            read(&[call(0, "wipe", "{"), end, json!({"usage": {"completion_tokens": tokens}})]).1
        };
        assert_eq!([finish(699), finish(700)], [Some(Finish::Stop), Some(Finish::Length)]);
    }

    #[test]
    fn a_later_stop_does_not_make_a_reply_whole() {
        let end = |reason: &str| json!({"choices": [{"finish_reason": reason}]});
        assert_eq!(read(&[end("length"), end("stop")]).1, Some(Finish::Length));
    }
}
