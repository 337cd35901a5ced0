//! The frames of Ollama's `/api/chat`.

use crate::model::server::framing::Framing;
use crate::model::server::stream::{Frames, WrongShape, optional_text};
use crate::stored::{Finish, NativeCall, Reply, Sampling};
use crate::wording::plain;
use serde_json::Value;

#[derive(Default)]
pub(in crate::model::server) struct OllamaFrames {
    finish: Option<Finish>,
}

impl Frames for OllamaFrames {
    const FRAMING: Framing = Framing::JsonLines;

    fn add(&mut self, frame: &Value, reply: &mut Reply, sampling: &Sampling) -> Result<(), WrongShape> {
        let is_last = frame["done"].as_bool().ok_or(WrongShape)?;
        let message = &frame["message"];
        reply.content += optional_text(&message["content"])?;
        reply.reasoning += message["thinking"].as_str().unwrap_or_default();
        for entry in frame["logprobs"].as_array().into_iter().flatten() {
            reply.generated += entry["token"].as_str().unwrap_or_default();
        }
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            let name = call["function"]["name"].as_str().ok_or(WrongShape)?.to_owned();
            reply.calls.push(NativeCall { id: String::new(), name, arguments: plain(&call["function"]["arguments"]) });
        }
        if is_last {
            reply.prompt_tokens = frame["prompt_eval_count"].as_u64();
            reply.completion_tokens = frame["eval_count"].as_u64();
            self.finish = Some(finish_of(frame["done_reason"].as_str(), reply.prompt_tokens, sampling));
        }
        Ok(())
    }

    fn finish(&self) -> Option<Finish> {
        self.finish.clone()
    }
}

fn finish_of(done_reason: Option<&str>, prompt_tokens: Option<u64>, sampling: &Sampling) -> Finish {
    // A server too old for `truncate: false` cuts the prompt to the context, and says nothing.
    if prompt_tokens.is_some_and(|tokens| tokens >= sampling.context.into()) {
        return Finish::Overflow("the server cut the prompt to fit its context".to_owned());
    }
    match done_reason {
        Some("stop") | None => Finish::Stop,
        Some("length") => Finish::Length,
        Some(other) => Finish::Error(format!("the server ended with `{other}` and generated nothing")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_that_fills_the_context_was_cut_whatever_the_server_says() {
        let finish = |prompt_tokens| finish_of(Some("stop"), prompt_tokens, &Sampling::default());
        assert!(matches!(finish(Some(4096)), Finish::Overflow(_)));
        assert_eq!([finish(Some(4095)), finish(None)], [Finish::Stop, Finish::Stop]);
    }
}
