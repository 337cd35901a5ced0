//! The frames of `/v1/chat/completions`.

use super::stream::Frames;
use crate::model::{Finish, NativeCall, Reply, Sampling};
use crate::wording::plain;
use serde_json::Value;

#[derive(Default)]
pub(super) struct OpenAiFrames {
    finish: Option<Finish>,
    /// The server's index of each call in the reply.
    indices: Vec<Option<u64>>,
}

impl OpenAiFrames {
    fn add_call(&mut self, piece: &Value, calls: &mut Vec<NativeCall>) {
        let (index, id) = (piece["index"].as_u64(), piece["id"].as_str().unwrap_or_default());
        let name = piece["function"]["name"].as_str().unwrap_or_default();
        // Some servers number every call 0, or not at all: merging those would hide the second.
        let begins_another = |call: &NativeCall| {
            let other_id = !id.is_empty() && id != call.id && !call.name.is_empty();
            // A name may come in pieces, but not once its arguments have begun.
            let other_name = name != call.name && !call.name.is_empty() && !call.arguments.is_empty();
            let is_whole = || serde_json::from_str::<Value>(&call.arguments).is_ok();
            !name.is_empty() && (other_id || other_name || index.is_none() || is_whole())
        };
        let known = self.indices.iter().rposition(|known| *known == index).filter(|&at| !begins_another(&calls[at]));
        let at = known.unwrap_or_else(|| {
            self.indices.push(index);
            calls.push(NativeCall { id: id.to_owned(), ..NativeCall::default() });
            calls.len() - 1
        });
        if calls[at].name != name {
            calls[at].name += name;
        }
        calls[at].arguments += &plain(&piece["function"]["arguments"]);
    }
}

impl Frames for OpenAiFrames {
    fn payload(line: &str) -> Option<&str> {
        let ignored = [":", "event:", "id:", "retry:"].iter().any(|start| line.starts_with(start));
        let payload = line.strip_prefix("data:").unwrap_or(line).trim();
        (!ignored && !payload.is_empty() && payload != "[DONE]").then_some(payload)
    }

    fn add(&mut self, frame: &Value, reply: &mut Reply, sampling: &Sampling) -> Result<(), ()> {
        // Azure begins with a frame that holds only what its filter made of the prompt.
        if !frame["choices"].is_array() && !frame["usage"].is_object() && !frame["prompt_filter_results"].is_array() {
            return Err(());
        }
        let choice = &frame["choices"][0];
        let delta = choice.get("delta").unwrap_or(&choice["message"]);
        if !(delta["content"].is_string() || delta["content"].is_null()) {
            return Err(());
        }
        reply.content.extend([&delta["content"], &delta["refusal"]].into_iter().filter_map(Value::as_str));
        reply.reasoning += delta["reasoning_content"].as_str().or(delta["reasoning"].as_str()).unwrap_or_default();
        for piece in delta["tool_calls"].as_array().into_iter().flatten() {
            self.add_call(piece, &mut reply.calls);
        }
        if let Some(function) = delta.get("function_call").filter(|function| function.is_object()) {
            self.add_call(&serde_json::json!({"index": 0, "function": function}), &mut reply.calls);
        }
        reply.prompt_tokens = frame["usage"]["prompt_tokens"].as_u64().or(reply.prompt_tokens);
        reply.completion_tokens = frame["usage"]["completion_tokens"].as_u64().or(reply.completion_tokens);
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.finish = Some(match reason {
                // A proxy may add a `stop` of its own after the provider's last frame.
                _ if self.finish == Some(Finish::Filtered) => Finish::Filtered,
                "content_filter" => Finish::Filtered,
                "stop" | "tool_calls" | "function_call" | "eos" | "eos_token" => Finish::Stop,
                "length" => Finish::Length,
                "repetition" => Finish::Repetition,
                other => Finish::Error(format!("the server ended the reply with `{other}`")),
            });
        }
        // vLLM says `tool_calls` even where the budget cut the call.
        if self.finish == Some(Finish::Stop)
            && !reply.calls.is_empty()
            && reply.completion_tokens >= Some(sampling.max_tokens.into())
        {
            self.finish = Some(Finish::Length);
        }
        Ok(())
    }

    fn finish(&self) -> Option<Finish> {
        self.finish.clone()
    }
}
