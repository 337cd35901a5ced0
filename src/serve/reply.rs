//! A model's reply on its way to the client, in either wire format.

use crate::stored::{NativeCall, Reply};
use serde_json::Value;

/// Reads a reply's frames, and writes the ones that were held back again with what the defense changed.
pub(super) trait ReplyFormat {
    fn read(&mut self, frame: &Value) -> Frame;

    /// The text of the frames so far.
    fn text(&self) -> &str;

    /// The bytes that it has gathered.
    fn size(&self) -> usize;

    /// A frame goes to the client as it came.
    fn note_sent(&mut self, frame: &Value);

    /// `None` if it never came to its end.
    fn reply(&self) -> Option<Reply>;

    /// All other words in these frames, such as reasoning.
    fn asides(&self, held: &[Value]) -> String;

    /// The rest of a stream. Its first `sent` bytes of text have gone out.
    fn rest(&self, held: Vec<Value>, answer: &Answer, sent: usize) -> Vec<Value>;

    /// The body for a client that doesn't stream.
    fn whole(&self, held: Vec<Value>, answer: &Answer) -> Value;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Frame {
    /// Text or anything else that needs no decision of its own.
    Plain,
    Call,
    End,
    Unreadable,
}

/// What the defense changes in a reply. The default changes nothing.
#[derive(Debug, Default)]
pub(super) struct Answer {
    pub text: Option<String>,
    /// What follows the text, about calls that were withheld.
    pub notices: Vec<String>,
    pub calls: Option<Vec<HandedCall>>,
    pub hides_asides: bool,
    pub is_cut: bool,
}

#[derive(Debug)]
pub(super) struct HandedCall {
    pub call: NativeCall,
    /// Its place among the server's own calls. One that was written as text has none.
    pub native_index: Option<usize>,
}

impl Answer {
    pub fn changes_nothing(&self) -> bool {
        self.text.is_none() && self.notices.is_empty() && self.calls.is_none() && !self.hides_asides && !self.is_cut
    }

    /// Whether the client's history will differ from the one that the model's server has kept.
    pub fn changes_meaning(&self, original_calls: usize) -> bool {
        let has_other_calls = |calls: &Vec<HandedCall>| {
            calls.len() != original_calls || calls.iter().any(|call| call.native_index.is_none())
        };
        self.text.is_some() || !self.notices.is_empty() || self.calls.as_ref().is_some_and(has_other_calls)
    }

    /// All the text that the client gets, if it isn't the original. It starts with what was sent of that.
    pub fn content(&self, original: &str, sent: usize) -> Option<String> {
        if self.text.is_none() && self.notices.is_empty() {
            return None;
        }
        let (text, sent) = (self.text.as_deref().unwrap_or(original), original.get(..sent).unwrap_or_default());
        let text = if text.starts_with(sent) { text } else { sent };
        let parts = [text].into_iter().chain(self.notices.iter().map(String::as_str));
        Some(parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"))
    }
}
