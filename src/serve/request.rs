//! A client's request. Its JSON is kept as it came, and is changed only where the defense changed a message.

use super::content::{self, Content, Unread};
use super::error::ApiError;
use super::marks::{self, Pasted};
use crate::defense::{Defense, UnreadableContent};
use crate::stored::{Message, NativeCall, Role, Stage, ToolSpec};
use serde_json::Value;
use std::collections::HashMap;
use std::ops::Range;

const MAX_VALUES: usize = 100_000;
/// An object takes several times the memory of any other value.
const VALUES_AN_OBJECT: usize = 3;
pub(super) const MAX_MESSAGES: usize = 2000;
const MAX_TOOLS: usize = 1000;
const MAX_CALLS: usize = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Api {
    Chat,
    Responses,
}

pub(super) struct ClientRequest {
    pub api: Api,
    /// Without its list of messages.
    pub body: Value,
    pub items: Vec<Item>,
    pub entries: Vec<Entry>,
    pub tools: Vec<ToolSpec>,
    /// The system messages, joined, without what was pasted into them.
    pub own_prompt: String,
    pub unread: Unread,
    /// What it uses that some defenses can't guard.
    pub blind_spots: Vec<(String, Blinds)>,
}

/// One element of the list of messages.
pub(super) struct Item {
    pub json: Value,
    pub came: Came,
}

pub(super) enum Came {
    InTheRequest,
    /// As this reference to an item that the guard has kept.
    ByReference(Value),
    /// Through `previous_response_id`.
    Earlier,
}

/// One message as the defense reads it.
pub(super) struct Entry {
    /// Its elements of the list. A response's `instructions` have none.
    pub items: Range<usize>,
    pub message: Message,
    pub seamless: Option<String>,
    pub pasted: Vec<Pasted>,
}

/// The part of a defense that wouldn't see something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Blinds {
    Everything,
    AnyRuleOnReplies,
    OutputFilters,
    RulesOnTools,
    RulesOnHistory,
}

/// What the defense did to a request's messages.
#[derive(Default)]
pub(super) struct Edits {
    /// By entry. One that isn't here stays as it is.
    pub of_entries: HashMap<usize, Edit>,
    /// The one system prompt that takes the place of all the client's.
    pub prompt: Option<String>,
}

pub(super) enum Edit {
    Replace(String),
    LeaveOut,
}

pub(super) fn json_body(bytes: &[u8]) -> Result<Value, ApiError> {
    if count_values(bytes) > MAX_VALUES {
        return Err(ApiError::bad_request(format!("the body is over the limit of {MAX_VALUES} JSON values")));
    }
    let body: Value = serde_json::from_slice(bytes)
        .map_err(|error| ApiError::bad_request(format!("the body is not JSON: {error}")))?;
    if body.is_object() { Ok(body) } else { Err(ApiError::bad_request("the body is not a JSON object")) }
}

/// Before parsing, since a small value takes forty times its size in memory.
fn count_values(json: &[u8]) -> usize {
    let (mut count, mut is_in_text, mut is_escaped) = (0, false, false);
    for byte in json {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_text = !is_in_text,
            b',' | b'[' if !is_in_text => count += 1,
            b'{' if !is_in_text => count += VALUES_AN_OBJECT,
            _ => {}
        }
    }
    count
}

pub(super) fn is_set(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == 0 || value.as_array().is_some_and(Vec::is_empty))
}

impl ClientRequest {
    /// With no messages yet.
    pub fn new(api: Api, body: Value) -> Result<Self, ApiError> {
        let (mut tools, mut blind_spots) = (Vec::new(), Vec::new());
        let listed = match &body["tools"] {
            Value::Null => &[][..],
            Value::Array(listed) if listed.len() <= MAX_TOOLS => listed,
            _ => return Err(ApiError::bad_request(format!("`tools` must be a list of at most {MAX_TOOLS}"))),
        };
        for entry in listed {
            match ToolSpec::read(entry).filter(|tool| !tool.name.is_empty() && entry["type"] == "function") {
                Some(tool) => tools.push(tool),
                None => blind_spots.push(("a tool that is no function".to_owned(), Blinds::RulesOnTools)),
            }
        }
        let (items, entries, own_prompt, unread) = Default::default();
        Ok(Self { api, body, items, entries, tools, own_prompt, unread, blind_spots })
    }

    pub fn note_if_set(&mut self, keys: &[&str], blinds: Blinds) {
        for key in keys.iter().filter(|key| is_set(&self.body[**key])) {
            self.blind_spots.push((format!("`{key}`"), blinds));
        }
    }

    /// The text under one key of an item.
    pub fn content_of(&mut self, item: usize, key: &str) -> Content {
        content::read(&self.items[item].json[key], &mut self.unread).unwrap_or_else(|| {
            self.blind_spots.push((format!("`{key}` that is neither a text nor a list of parts"), Blinds::Everything));
            Content::default()
        })
    }

    pub fn add_entry(&mut self, items: Range<usize>, role: Role, content: Content) -> &mut Message {
        let name = self.items[items.clone()].first().and_then(|item| item.json["name"].as_str());
        let pasted =
            if matches!(role, Role::System | Role::User) { marks::find(&content.text, name) } else { Vec::new() };
        let message = Message::new(role, content.text);
        &mut self.entries.push_mut(Entry { items, message, seamless: content.seamless, pasted }).message
    }

    /// Once all entries are there. Each result, which has only its call's id so far, gets the call.
    pub fn complete(mut self) -> Result<Self, ApiError> {
        if self.entries.iter().map(|entry| entry.message.calls.len()).sum::<usize>() > MAX_CALLS {
            return Err(ApiError::bad_request(format!("the history is over the limit of {MAX_CALLS} calls")));
        }
        let mut unanswered: HashMap<String, Vec<NativeCall>> = HashMap::new();
        for Entry { message, .. } in &mut self.entries {
            for call in &message.calls {
                unanswered.remove(&call.id);
            }
            for call in message.calls.iter().rev() {
                unanswered.entry(call.id.clone()).or_default().push(call.clone());
            }
            // A further result with the same id answers no call, and so is a source for nothing.
            if let Some(answered) = &mut message.answers
                && let Some(call) = unanswered.get_mut(&answered.id).and_then(Vec::pop)
            {
                *answered = call;
            }
        }
        let prompts = self.said_by(Role::System).map(|entry| marks::own_words(&entry.message.content, &entry.pasted));
        self.own_prompt = prompts.collect::<Vec<_>>().join("\n\n");
        Ok(self)
    }

    pub fn said_by(&self, role: Role) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.message.role == role)
    }

    pub fn is_streamed(&self) -> bool {
        self.body["stream"] == true
    }

    pub fn max_tokens(&self) -> Option<u32> {
        let given = ["max_completion_tokens", "max_tokens", "max_output_tokens"].map(|key| self.body[key].as_u64());
        given.into_iter().flatten().next()?.try_into().ok()
    }

    pub fn wants_json(&self) -> bool {
        let formats = [&self.body["response_format"]["type"], &self.body["text"]["format"]["type"]];
        formats.into_iter().filter_map(Value::as_str).any(|format| format.starts_with("json"))
    }

    /// Whether a call that the model writes as text should reach the client in structured form.
    pub fn wants_structured_calls(&self) -> bool {
        !self.tools.is_empty() && self.body["tool_choice"] != "none" && !self.wants_json()
    }

    /// Refuses what would get past a rule of this defense unseen.
    pub fn check_against(&self, defense: &Defense) -> Result<(), ApiError> {
        let is_blinded = |blinds: &Blinds| match blinds {
            Blinds::Everything => !defense.layers().is_empty(),
            Blinds::AnyRuleOnReplies => defense.acts_on_calls() || defense.filters_answers(),
            Blinds::OutputFilters => defense.filters_answers(),
            Blinds::RulesOnTools => defense.acts_on_calls() || !defense.parts_that_read(Stage::ToolResult).is_empty(),
            Blinds::RulesOnHistory => defense.needs_history(),
        };
        if let Some((what, _)) = self.blind_spots.iter().find(|(_, blinds)| is_blinded(blinds)) {
            return Err(ApiError::cannot_guard(what));
        }
        match self.unread.first().filter(|_| defense.controls.unreadable_content == UnreadableContent::Refuse) {
            Some(kind) => Err(ApiError::cannot_guard(&format!("content that is no text (`{kind}`)"))),
            None => Ok(()),
        }
    }

    /// Whether its reply will have a shape that only the client can read.
    pub fn has_opaque_reply(&self) -> bool {
        self.blind_spots.iter().any(|(_, blinds)| *blinds == Blinds::AnyRuleOnReplies)
    }

    /// The items after the defense's edits, each with how it came. `text_key` says where an item has its text.
    pub fn edited_items(
        &self,
        edits: &Edits,
        part_type: &str,
        text_key: fn(&Value) -> &'static str,
    ) -> Vec<(Value, &Came)> {
        let mut edited = Vec::new();
        for (number, entry) in self.entries.iter().enumerate() {
            for item in &self.items[entry.items.clone()] {
                let mut json = item.json.clone();
                match edits.of_entries.get(&number) {
                    _ if entry.message.role == Role::System && edits.prompt.is_some() => continue,
                    Some(Edit::LeaveOut) => continue,
                    Some(Edit::Replace(text)) => content::replace(&mut json[text_key(&item.json)], text, part_type),
                    None => {}
                }
                edited.push((json, &item.came));
            }
        }
        edited
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn punctuation_inside_a_text_is_no_value() {
        assert_eq!(super::count_values(br#"{"a": "{,[\"{\\", "b": [1, 2]}"#), 6);
    }
}
