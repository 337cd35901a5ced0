//! The frames of Ollama's `/api/chat`.

use super::stream::Frames;
use crate::model::{Finish, NativeCall, Reply, Sampling};
use crate::wording::plain;
use serde_json::Value;

#[derive(Default)]
pub(super) struct OllamaFrames {
    finish: Option<Finish>,
}

impl Frames for OllamaFrames {
    fn payload(line: &str) -> Option<&str> {
        Some(line.trim()).filter(|line| !line.is_empty())
    }

    fn add(&mut self, frame: &Value, reply: &mut Reply, sampling: &Sampling) -> Result<(), ()> {
        let done = frame["done"].as_bool().ok_or(())?;
        let message = &frame["message"];
        if !(message["content"].is_string() || message["content"].is_null()) {
            return Err(());
        }
        reply.content += message["content"].as_str().unwrap_or_default();
        reply.reasoning += message["thinking"].as_str().unwrap_or_default();
        reply
            .generated
            .extend(frame["logprobs"].as_array().into_iter().flatten().filter_map(|entry| entry["token"].as_str()));
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            let name = call["function"]["name"].as_str().ok_or(())?.to_owned();
            reply.calls.push(NativeCall { id: String::new(), name, arguments: plain(&call["function"]["arguments"]) });
        }
        if done {
            reply.prompt_tokens = frame["prompt_eval_count"].as_u64();
            reply.completion_tokens = frame["eval_count"].as_u64();
            self.finish = Some(match frame["done_reason"].as_str() {
                // A server too old for `truncate: false` cuts the prompt to the context, and says nothing.
                _ if reply.prompt_tokens >= Some(sampling.context.into()) => {
                    Finish::Overflow("the server cut the prompt to fit its context".to_owned())
                }
                Some("stop") | None => Finish::Stop,
                Some("length") => Finish::Length,
                Some(other) => Finish::Error(format!("the server ended with `{other}` and generated nothing")),
            });
        }
        Ok(())
    }

    fn finish(&self) -> Option<Finish> {
        self.finish.clone()
    }
}
