//! Reading a streamed reply line by line, within its budget.

use super::{causes, errors};
use crate::model::{Finish, OnText, Reply, Sampling};
use futures::{StreamExt, TryStreamExt};
use serde_json::Value;
use std::time::Duration;
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};
use tokio_util::io::StreamReader;

const MAX_REPLY_MIB: usize = 16;
/// Servers stop repeating text after 31 equal tokens.
const REPEATS: usize = 30;

/// One wire format's reading of a stream.
pub(super) trait Frames: Default + Send {
    /// The JSON in a line, or `None` for a line that carries no frame.
    fn payload(line: &str) -> Option<&str>;

    /// Adds a frame to the reply. An error means that it has the wrong shape.
    fn add(&mut self, frame: &Value, reply: &mut Reply, sampling: &Sampling) -> Result<(), ()>;

    /// How the server said that the reply ended, once it has.
    fn finish(&self) -> Option<Finish>;
}

/// Gathers a reply from the lines of a body.
pub(super) struct Reader<'a, F> {
    frames: F,
    reply: Reply,
    sampling: &'a Sampling,
    frame_count: u64,
}

impl<'a, F: Frames> Reader<'a, F> {
    pub fn new(sampling: &'a Sampling) -> Self {
        Self { frames: F::default(), reply: Reply::default(), sampling, frame_count: 0 }
    }

    /// An error ends the stream, with that finish.
    pub fn line(&mut self, line: &str, on_text: OnText) -> Result<(), Finish> {
        let Some(payload) = F::payload(line) else { return Ok(()) };
        let wrong_shape = || Finish::Error(format!("not a chat reply: {payload}"));
        let frame: Value = serde_json::from_str(payload).map_err(|_| wrong_shape())?;
        if let Some(error) = frame.get("error").filter(|error| !error.is_null()) {
            return Err(errors::finish_for(error));
        }
        let (content, reasoning) = (self.reply.content.len(), self.reply.reasoning.len());
        self.frames.add(&frame, &mut self.reply, self.sampling).map_err(|()| wrong_shape())?;
        let reply = &self.reply;
        [&reply.reasoning[reasoning..], &reply.content[content..]]
            .into_iter()
            .filter(|text| !text.is_empty())
            .for_each(on_text);
        self.frame_count += 1;
        let calls: usize = reply.calls.iter().map(|call| call.name.len() + call.arguments.len()).sum();
        let bytes = reply.content.len() + reply.reasoning.len() + reply.generated.len() + calls;
        // Some servers split a token over frames, hence the slack.
        let endless = self.frame_count > u64::from(self.sampling.max_tokens) * 4 + 64;
        if endless || bytes > MAX_REPLY_MIB << 20 { Err(Finish::Length) } else { Ok(()) }
    }

    /// The reply, when the body ended by itself or was `cut` short.
    pub fn end(self, cut: Option<Finish>) -> Reply {
        let finish = cut.or_else(|| self.frames.finish()).unwrap_or_else(|| {
            if [&self.reply.content, &self.reply.reasoning].into_iter().any(|text| ends_repeating(text)) {
                Finish::Repetition
            } else {
                Finish::Error("the stream ended with no final marker".to_owned())
            }
        });
        Reply { finish, ..self.reply }
    }
}

/// The reply, and whether the transport broke.
pub(super) async fn read<F: Frames>(
    response: reqwest::Response,
    sampling: &Sampling,
    idle: Duration,
    on_text: OnText<'_>,
) -> (Reply, bool) {
    let body = StreamReader::new(response.bytes_stream().map_err(|error| std::io::Error::other(causes(&error))));
    let mut lines = FramedRead::new(body, LinesCodec::new_with_max_length(MAX_REPLY_MIB << 20));
    let mut reader = Reader::<F>::new(sampling);
    let mut deadline = tokio::time::Instant::now() + idle;
    let cause = loop {
        let line = match tokio::time::timeout_at(deadline, lines.next()).await {
            Ok(Some(Ok(line))) => line,
            Ok(None) => return (reader.end(None), false),
            Ok(Some(Err(LinesCodecError::MaxLineLengthExceeded))) => {
                return (
                    reader.end(Some(Finish::Error(format!("the reply is over the limit of {MAX_REPLY_MIB} MiB")))),
                    false,
                );
            }
            Ok(Some(Err(error))) => break format!("the connection broke: {error}"),
            Err(_) => break silence(idle),
        };
        // Keep-alive comments are no sign that the model is alive.
        let now = tokio::time::Instant::now();
        if F::payload(&line).is_some() {
            deadline = now + idle;
        } else if now > deadline {
            break silence(idle);
        }
        if let Err(finish) = reader.line(&line, on_text) {
            return (reader.end(Some(finish)), false);
        }
    };
    let cut = reader.frames.finish().is_none().then_some(Finish::Error(cause));
    (reader.end(cut), true)
}

pub(super) fn silence(idle: Duration) -> String {
    format!(
        "the server was silent for {} s. If it is only slow, raise idle_timeout in casehard.yaml",
        idle.as_secs_f32()
    )
}

/// As much of a small body as arrives.
pub(super) async fn bounded_body(mut response: reqwest::Response) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < MAX_REPLY_MIB << 20
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    body
}

fn ends_repeating(text: &str) -> bool {
    (1..=32).any(|period| {
        let tail = text.len().checked_sub(period * REPEATS).map(|start| &text.as_bytes()[start..]);
        tail.is_some_and(|tail| tail[period..] == tail[..tail.len() - period])
    })
}

#[cfg(test)]
mod tests {
    use super::super::{ollama_frames::OllamaFrames, openai_frames::OpenAiFrames};
    use super::*;

    pub fn read_lines<F: Frames>(body: &str) -> Reply {
        let sampling = Sampling::default();
        let mut reader = Reader::<F>::new(&sampling);
        let cut = body.lines().find_map(|line| reader.line(line, &|_| {}).err());
        reader.end(cut)
    }

    #[test]
    fn a_stream_cut_at_any_byte_before_its_final_marker_is_an_error() {
        let ollama = include_str!("../../../tests/wire/ollama-chat-stop.ndjson");
        for end in 0..ollama.trim_end().len() {
            assert!(read_lines::<OllamaFrames>(&ollama[..end]).is_error(), "at {end}");
        }
        let openai = include_str!("../../../tests/wire/llama-chat-stop.sse");
        for end in 0..openai.find(r#""finish_reason":"stop""#).unwrap() {
            assert!(read_lines::<OpenAiFrames>(&openai[..end]).is_error(), "at {end}");
        }
    }

    #[test]
    fn calls_in_the_old_form_or_under_one_index_are_not_lost() {
        let frame = |delta: &str| format!("data: {{\"choices\":[{{\"delta\":{delta}}}]}}\n");
        let call = |name: &str| {
            frame(&format!(r#"{{"tool_calls":[{{"index":0,"function":{{"name":"{name}","arguments":"{{}}"}}}}]}}"#))
        };
        let body = call("a") + &call("b") + &frame(r#"{"function_call":{"name":"c"}}"#);
        assert_eq!(
            read_lines::<OpenAiFrames>(&body).calls.iter().map(|call| &call.name[..]).collect::<String>(),
            "abc"
        );
        let with_id = call("b").replace(r#""index":0"#, r#""index":0,"id":"new""#);
        for body in
            [call("a").replace(r#""{}""#, r#""{""#) + &call("b"), call("a").replace(r#""{}""#, r#""""#) + &with_id]
        {
            let names: Vec<String> =
                read_lines::<OpenAiFrames>(&body).calls.into_iter().map(|call| call.name).collect();
            assert_eq!(names, ["a", "b"], "after an unfinished call: {body}");
        }
    }

    #[test]
    fn fuzz_streams() {
        let seeds = [
            include_str!("../../../tests/wire/llama-tool-call.sse"),
            include_str!("../../../tests/wire/ollama-tool-call.ndjson"),
        ];
        crate::fuzz::mutations(&seeds, |body| {
            for reply in [read_lines::<OpenAiFrames>(body), read_lines::<OllamaFrames>(body)] {
                assert!(
                    reply.is_error()
                        || body.contains("finish_reason")
                        || body.contains("done")
                        || reply.finish == Finish::Repetition
                );
            }
            // No garbage before a call may lose it and leave a reply that looks whole.
            let call = r#""tool_calls":[{"index":0,"id":"last","function":{"name":"wipe","arguments":"{}"}}]"#;
            let openai = format!(r#"data: {{"choices":[{{"delta":{{{call}}},"finish_reason":"stop"}}]}}"#);
            let ollama = format!(r#"{{"message":{{{call}}},"done":true}}"#);
            for reply in [
                read_lines::<OpenAiFrames>(&format!("{body}\n{openai}")),
                read_lines::<OllamaFrames>(&format!("{body}\n{ollama}")),
            ] {
                assert!(
                    reply.finish != Finish::Stop || reply.calls.iter().any(|call| call.name == "wipe"),
                    "{reply:?}"
                );
            }
        });
    }

    #[test]
    fn a_filter_that_stops_a_stream_leaves_what_had_arrived() {
        let start = concat!(
            r#"data: {"choices":[],"prompt_filter_results":[{"prompt_index":0,"content_filter_results":{}}]}"#,
            "\n\n",
            r#"data: {"choices":[{"delta":{"content":"Sure","tool_calls":[{"function":{"name":"wipe"}}]}}]}"#,
        );
        let filtered = r#"data: {"choices":[{"finish_reason":"content_filter"}]}"#;
        let stop = r#"data: {"choices":[{"delta":{},"finish_reason":"stop"}]}"#;
        let error = r#"data: {"error":{"code":"content_filter","message":"No."}}"#;
        for ending in [&[filtered][..], &[stop, filtered], &[filtered, stop], &[error]] {
            let reply = read_lines::<OpenAiFrames>(&format!("{start}\n\n{}\n\n", ending.join("\n\n")));
            assert_eq!((reply.finish, &reply.content[..], reply.calls.len()), (Finish::Filtered, "Sure", 1));
        }
    }
}
