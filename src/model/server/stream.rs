//! Gathering a streamed reply from its frames, within its budget.

use super::errors;
use super::framing::{self, BodyError, Framing, MAX_REPLY_BYTES};
use super::retry::Fault;
use crate::model::OnText;
use crate::stored::{Finish, Reply, Sampling};
use futures::StreamExt;
use serde_json::Value;
use std::ops::ControlFlow;
use std::time::Duration;
use tokio::io::AsyncRead;

/// Servers stop repeating text after 31 equal tokens.
const REPEATS: usize = 30;
const LONGEST_REPEATED_BYTES: usize = 32;

/// One wire format's reading of a stream.
pub(super) trait Frames: Default + Send {
    const FRAMING: Framing;

    fn add(&mut self, frame: &Value, reply: &mut Reply, sampling: &Sampling) -> Result<(), WrongShape>;

    /// How the server said that the reply ended, once it has.
    fn finish(&self) -> Option<Finish>;
}

/// JSON that is no frame of this wire format.
#[derive(Debug)]
pub(super) struct WrongShape;

/// A frame's text, which may be null or missing.
pub(super) fn optional_text(value: &Value) -> Result<&str, WrongShape> {
    if value.is_null() { Ok("") } else { value.as_str().ok_or(WrongShape) }
}

/// What came of sending a request once.
pub(super) struct Attempt {
    pub reply: Reply,
    /// Set if trying again could help.
    pub fault: Option<Fault>,
    /// The server's own words, if it found fault with the request.
    pub refusal: Option<String>,
}

impl Attempt {
    pub fn new(reply: Reply, fault: Option<Fault>) -> Self {
        Self { reply, fault, refusal: None }
    }
}

pub(super) async fn read<F: Frames>(
    body: impl AsyncRead + Send,
    sampling: &Sampling,
    idle_timeout: Duration,
    on_text: OnText<'_>,
) -> Attempt {
    let mut payloads = framing::payloads(body, F::FRAMING);
    let mut builder = ReplyBuilder { frames: F::default(), reply: Reply::default(), sampling, frame_count: 0 };
    loop {
        let Ok(next) = tokio::time::timeout(idle_timeout, payloads.next()).await else {
            return builder.broken(errors::silence(idle_timeout), Fault::Silent);
        };
        let payload = match next {
            Some(Ok(payload)) => payload,
            Some(Err(error @ BodyError::TooLarge)) => return builder.ended(Finish::Error(error.to_string()), None),
            Some(Err(error @ BodyError::Broke(_))) => return builder.broken(error.to_string(), Fault::Broken),
            None => return builder.complete(),
        };
        if let ControlFlow::Break(finish) = builder.add(&payload, on_text) {
            return builder.stopped_by(finish, payload);
        }
    }
}

struct ReplyBuilder<'a, F> {
    frames: F,
    reply: Reply,
    sampling: &'a Sampling,
    frame_count: u64,
}

impl<F: Frames> ReplyBuilder<'_, F> {
    /// Breaks where the rest of the stream must not be read.
    fn add(&mut self, payload: &str, on_text: OnText) -> ControlFlow<Finish> {
        let wrong_shape = || ControlFlow::Break(Finish::Error(format!("not a chat reply: {payload}")));
        let Ok(frame) = serde_json::from_str::<Value>(payload) else { return wrong_shape() };
        if !frame["error"].is_null() {
            return ControlFlow::Break(errors::finish_for(&frame["error"]));
        }
        let (old_reasoning, old_content) = (self.reply.reasoning.len(), self.reply.content.len());
        if self.frames.add(&frame, &mut self.reply, self.sampling).is_err() {
            return wrong_shape();
        }
        for new_text in [&self.reply.reasoning[old_reasoning..], &self.reply.content[old_content..]] {
            if !new_text.is_empty() {
                on_text(new_text);
            }
        }
        self.frame_count += 1;
        if self.is_over_budget() { ControlFlow::Break(Finish::Length) } else { ControlFlow::Continue(()) }
    }

    fn is_over_budget(&self) -> bool {
        let reply = &self.reply;
        let call_bytes: usize = reply.calls.iter().map(|call| call.name.len() + call.arguments.len()).sum();
        let bytes = reply.content.len() + reply.reasoning.len() + reply.generated.len() + call_bytes;
        // Some servers split a token over frames, hence the slack.
        let most_frames = u64::from(self.sampling.max_tokens) * 4 + 64;
        self.frame_count > most_frames || bytes > MAX_REPLY_BYTES
    }

    /// The body came to its end.
    fn complete(self) -> Attempt {
        let finish = match self.frames.finish() {
            Some(finish) => finish,
            None if ends_repeating(&self.reply.content) || ends_repeating(&self.reply.reasoning) => Finish::Repetition,
            None => Finish::Error("the stream ended with no final marker".to_owned()),
        };
        self.ended(finish, None)
    }

    /// The connection broke or went silent, which does no harm once the final marker has come.
    fn broken(self, cause: String, fault: Fault) -> Attempt {
        let finish = self.frames.finish().unwrap_or(Finish::Error(cause));
        let may_retry = matches!(finish, Finish::Error(_)) && !self.has_begun();
        self.ended(finish, may_retry.then_some(fault))
    }

    /// A payload has ended the reply early. An error in it is treated as if it had been the response's status.
    fn stopped_by(self, finish: Finish, payload: String) -> Attempt {
        let Finish::Error(message) = &finish else { return self.ended(finish, None) };
        if errors::is_shared_context_full(&payload) {
            return self.ended(finish, Some(Fault::SharedContextFull));
        }
        let frame: Value = serde_json::from_str(&payload).unwrap_or_default();
        let may_retry = !self.has_begun() && !errors::is_from_call_parser(message);
        let Some(status) = errors::status_in(&frame["error"]).filter(|_| may_retry) else {
            return self.ended(finish, None);
        };
        let refusal = errors::is_about_the_request(status).then_some(payload);
        Attempt { refusal, ..self.ended(finish, Fault::of_status(status, None)) }
    }

    /// What a model has begun to say is evidence, which a retry would replace.
    fn has_begun(&self) -> bool {
        !self.reply.content.is_empty() || !self.reply.calls.is_empty()
    }

    fn ended(self, finish: Finish, fault: Option<Fault>) -> Attempt {
        // Only a reply with calls is handed back.
        let hand_back = self.reply.hand_back.filter(|_| !self.reply.calls.is_empty());
        Attempt::new(Reply { finish, hand_back, ..self.reply }, fault)
    }
}

fn ends_repeating(text: &str) -> bool {
    (1..=LONGEST_REPEATED_BYTES).any(|period| {
        let Some(start) = text.len().checked_sub(period * REPEATS) else { return false };
        let tail = &text.as_bytes()[start..];
        tail[period..] == tail[..tail.len() - period]
    })
}
