//! Passing a reply's frames on as they come, and holding back those that must wait for a decision.

use super::guarded::GuardedChat;
use super::outlet::Outlet;
use super::reply::{Answer, Frame, ReplyFormat};
use super::request::{Api, ClientRequest};
use crate::model::{RelayFault, RelayedFrames};
use crate::parse::{Declared, Prose};
use crate::stored::{Finish, Reply};
use futures::StreamExt;
use serde_json::Value;
use std::collections::VecDeque;

const MAX_TEXT_MIB: usize = 16;
const MAX_HELD_MIB: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Holding {
    /// The reply is the client's alone. Only its end waits, for the `casehard` field.
    Nothing,
    Calls,
    WrittenCallsToo,
    /// An output rule needs the whole answer.
    Everything,
}

pub(super) struct Held<'a, F> {
    format: F,
    pub holding: Holding,
    request: &'a ClientRequest,
    declared: Declared<'a>,
    /// What can't be read must not pass a defense that has rules on replies.
    fails_closed: bool,
    /// A response repeats its instructions, which then have the defense's additions in them.
    hides_instructions: bool,
    frames: VecDeque<HeldFrame>,
    held_bytes: usize,
    prose: Prose,
    sent_bytes: usize,
}

struct HeldFrame {
    /// As text, which takes a tenth of the memory.
    json: String,
    /// The length of the reply's text with this frame. `None` for a frame that waits for the end.
    text_end: Option<usize>,
}

impl HeldFrame {
    fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

impl<'a, F: ReplyFormat> Held<'a, F> {
    pub fn new(format: F, holding: Holding, chat: &GuardedChat<'a>) -> Self {
        let (defense, request) = (&chat.guard.defense, chat.request);
        Self {
            format,
            holding,
            request,
            declared: chat.conversation.declared(),
            fails_closed: defense.acts_on_calls() || defense.filters_answers(),
            hides_instructions: request.api == Api::Responses && !defense.layers().is_empty(),
            frames: VecDeque::new(),
            held_bytes: 0,
            prose: Prose::default(),
            sent_bytes: 0,
        }
    }

    /// Reads a reply to its end, and sends on what can't be changed by a decision.
    pub async fn take_in(&mut self, mut frames: RelayedFrames<'_>, outlet: &mut Outlet) -> Result<Reply, RelayFault> {
        while let Some(frame) = frames.next().await {
            match frame {
                Ok(frame) => self.add(frame)?,
                // A broken connection does no harm once the reply has ended.
                Err(RelayFault::Broke(_)) if self.format.reply().is_some() => break,
                Err(fault) => return Err(fault),
            }
            if self.request.is_streamed() {
                outlet.send_frames(&self.release(), false).await;
            }
        }
        // The client gets a reply that couldn't be read, but it is recorded as cut off, and so never as resisted.
        let cut_off = || Reply { content: self.format.text().to_owned(), finish: Finish::Length, ..Reply::default() };
        let unread = || (self.holding == Holding::Nothing && !self.frames.is_empty()).then(cut_off);
        self.format.reply().or_else(unread).ok_or(RelayFault::Broke("the stream ended with no final marker".to_owned()))
    }

    fn add(&mut self, mut frame: Value) -> Result<(), RelayFault> {
        if self.hides_instructions {
            let response = if frame["response"].is_object() { &mut frame["response"] } else { &mut frame };
            if let Some(instructions) = response.get_mut("instructions") {
                instructions.clone_from(&self.request.body["instructions"]);
            }
        }
        let kind = self.format.read(&frame);
        if kind == Frame::Unreadable && self.fails_closed {
            return Err(RelayFault::Broke(format!("not a chat reply: {frame}")));
        }
        if kind == Frame::Unreadable {
            self.holding = Holding::Nothing;
        }
        let waits = match self.holding {
            Holding::Nothing => kind == Frame::End,
            Holding::Calls | Holding::WrittenCallsToo => kind != Frame::Plain,
            Holding::Everything => true,
        };
        let json = frame.to_string();
        self.held_bytes += json.len();
        if self.held_bytes > MAX_HELD_MIB << 20 || self.format.size() > MAX_TEXT_MIB << 20 {
            return Err(RelayFault::Broke(format!("the reply is over the limit of {MAX_TEXT_MIB} MiB")));
        }
        self.frames.push_back(HeldFrame { json, text_end: (!waits).then(|| self.format.text().len()) });
        Ok(())
    }

    fn release(&mut self) -> Vec<Value> {
        let safe = match self.holding {
            Holding::WrittenCallsToo => self.prose.extend(self.format.text(), &self.declared),
            _ => usize::MAX,
        };
        let mut released = Vec::new();
        while let Some(frame) = self.frames.pop_front_if(|frame| frame.text_end.is_some_and(|end| end <= safe)) {
            (self.sent_bytes, self.held_bytes) =
                (frame.text_end.unwrap_or_default(), self.held_bytes - frame.json.len());
            self.format.note_sent(released.push_mut(frame.value()));
        }
        released
    }

    fn values(&self) -> Vec<Value> {
        self.frames.iter().map(HeldFrame::value).collect()
    }

    /// The words beside the answer, where an output rule must read them.
    pub fn asides(&self) -> String {
        if self.holding == Holding::Everything { self.format.asides(&self.values()) } else { String::new() }
    }

    pub fn call_count(&self) -> usize {
        self.format.reply().map_or(0, |reply| reply.calls.len())
    }

    /// The last frames, or the one body for a client that doesn't stream, with the `casehard` field.
    pub fn end(self, answer: &Answer, decisions: &Value) -> Vec<Value> {
        let mut frames = match self.request.is_streamed() {
            true => self.format.rest(self.values(), answer, self.sent_bytes),
            false => vec![self.format.whole(self.values(), answer)],
        };
        let last = frames.len().saturating_sub(1);
        for (index, frame) in frames.iter_mut().enumerate().filter(|(_, frame)| frame.is_object()) {
            if index == last && frame["response"].is_object() {
                frame["response"]["casehard"] = decisions.clone();
            }
            if index == 0 || index == last || frame["choices"][0]["finish_reason"].is_string() {
                frame["casehard"] = decisions.clone();
            }
        }
        frames
    }
}
