//! Reading a request for a response, and writing it again with the defense's edits.

use super::kept::{Found, Kept};
use crate::serve::content::{Content, note_unread};
use crate::serve::error::ApiError;
use crate::serve::request::{Api, Blinds, Came, ClientRequest, Edit, Edits, Item, MAX_MESSAGES};
use crate::stored::{NativeCall, Role};
use crate::sync::locked;
use crate::wording::plain;
use serde_json::{Value, json};
use std::sync::Mutex;

/// A turn with parallel calls is several items.
const MAX_ITEMS: usize = 3 * MAX_MESSAGES;
/// Of all that a request's ids stand for.
const MAX_HISTORY_MIB: usize = 4;

/// Who has the items that a request names by id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::serve) enum History {
    NoneNamed,
    KeptByBoth,
    /// The defense changed them, or the model's server never saw them.
    KeptByTheGuard,
    NotKept,
}

struct Resolver<'a> {
    kept: &'a Mutex<Kept>,
    history: History,
    bytes: usize,
}

impl Resolver<'_> {
    fn items(&mut self, id: &Value) -> Result<Option<Vec<Value>>, ApiError> {
        let found = locked(self.kept).find(id);
        self.history = self.history.max(match found {
            Some(Found { is_upstream_too: true, .. }) => History::KeptByBoth,
            Some(_) => History::KeptByTheGuard,
            None => History::NotKept,
        });
        self.bytes += found.as_ref().map_or(0, Found::bytes);
        if self.bytes > MAX_HISTORY_MIB << 20 {
            return Err(ApiError::bad_request(format!("the history is over the limit of {MAX_HISTORY_MIB} MiB")));
        }
        Ok(found.map(|found| found.items()))
    }
}

fn is_reference(item: &Value) -> bool {
    item["type"] == "item_reference" || (item["type"].is_null() && item["role"].is_null() && item["id"].is_string())
}

fn is_output(item: &Value) -> bool {
    item["type"].as_str().is_some_and(|kind| kind.ends_with("_output"))
}

fn text_key(item: &Value) -> &'static str {
    if is_output(item) { "output" } else { "content" }
}

pub(in crate::serve) fn read(mut body: Value, kept: &Mutex<Kept>) -> Result<(ClientRequest, History), ApiError> {
    let given = match &mut body["input"] {
        // The empty text that is left says how it came.
        Value::String(text) => vec![json!({"role": "user", "content": std::mem::take(text)})],
        Value::Array(items) if items.iter().all(Value::is_object) => std::mem::take(items),
        Value::Null => Vec::new(),
        _ => return Err(ApiError::bad_request("`input` must be a text or a list of objects")),
    };
    let mut request = ClientRequest::new(Api::Responses, body)?;
    let mut resolver = Resolver { kept, history: History::NoneNamed, bytes: 0 };
    if !request.body["previous_response_id"].is_null() {
        let earlier = resolver.items(&request.body["previous_response_id"])?.unwrap_or_default();
        request.items.extend(earlier.into_iter().map(|json| Item { json, came: Came::Earlier }));
    }
    for json in given {
        let found = if is_reference(&json) { resolver.items(&json["id"])?.and_then(|mut one| one.pop()) } else { None };
        request.items.push(match found {
            Some(found) => Item { json: found, came: Came::ByReference(json) },
            None => Item { json, came: Came::InTheRequest },
        });
    }
    if request.items.len() > MAX_ITEMS {
        return Err(ApiError::bad_request(format!("the history is over the limit of {MAX_ITEMS} items")));
    }
    let history = if request.body["conversation"].is_null() { resolver.history } else { History::NotKept };
    note_blind_spots(&mut request, history);
    if !request.body["instructions"].is_null() {
        let text = plain(&request.body["instructions"]);
        request.add_entry(0..0, Role::System, Content { text, seamless: None });
    }
    for index in 0..request.items.len() {
        add_item(&mut request, index);
    }
    Ok((request.complete()?, history))
}

fn note_blind_spots(request: &mut ClientRequest, history: History) {
    request.note_if_set(&["background"], Blinds::AnyRuleOnReplies);
    request.note_if_set(&["top_logprobs"], Blinds::OutputFilters);
    if history == History::NotKept {
        let what = "history that the guard hasn't kept, such as an old `previous_response_id`,";
        request.blind_spots.push((what.to_owned(), Blinds::RulesOnHistory));
        request.unread.insert("history".to_owned());
    }
    if !request.body["prompt"].is_null() {
        request.unread.insert("prompt".to_owned());
    }
}

fn add_item(request: &mut ClientRequest, index: usize) {
    let json = &request.items[index].json;
    let (kind, call_id) = (json["type"].clone(), plain(&json["call_id"]));
    let role = match json["role"].as_str() {
        _ if is_output(json) => Role::Tool,
        Some("system" | "developer") => Role::System,
        Some("assistant") => Role::Assistant,
        Some("user") => Role::User,
        // Whoever it is, it isn't the user.
        Some(_) => Role::Tool,
        None => Role::Assistant,
    };
    let call = (kind == "function_call").then(|| NativeCall {
        id: call_id.clone(),
        name: plain(&json["name"]),
        arguments: plain(&json["arguments"]),
    });
    let key = text_key(json);
    let has_text = role == Role::Tool || !json["role"].is_null();
    if !has_text && call.is_none() && kind != "reasoning" && !is_reference(json) {
        note_unread(&mut request.unread, &kind);
    }
    let content = if has_text { request.content_of(index, key) } else { Content::default() };
    // A reply's reasoning, text and calls are items of their own, and one message to the defense.
    match request.entries.last_mut().filter(|last| role == Role::Assistant && last.message.role == role) {
        Some(last) => {
            last.items.end = index + 1;
            last.message.content += &content.text;
            last.message.calls.extend(call);
        }
        None => {
            let message = request.add_entry(index..index + 1, role, content);
            message.calls.extend(call);
            message.answers = (role == Role::Tool).then(|| NativeCall { id: call_id, ..NativeCall::default() });
        }
    }
}

/// With `spells_out`, the items that the guard has kept take the place of their ids.
pub(in crate::serve) fn to_send(request: &ClientRequest, edits: &Edits, spells_out: bool) -> Value {
    let mut input = Vec::new();
    for (json, came) in request.edited_items(edits, "input_text", text_key) {
        match came {
            Came::Earlier if !spells_out => {}
            Came::ByReference(reference) if !spells_out => input.push(reference.clone()),
            _ => input.push(json),
        }
    }
    let mut body = request.body.clone();
    let Some(fields) = body.as_object_mut() else { return body };
    if spells_out && request.items.iter().any(|item| matches!(item.came, Came::Earlier)) {
        fields.shift_remove("previous_response_id");
    }
    match (&request.body["input"], &mut input[..]) {
        (Value::Null, []) => fields.shift_remove("input"),
        (Value::String(_), [only]) => fields.insert("input".to_owned(), only["content"].take()),
        _ => fields.insert("input".to_owned(), input.into()),
    };
    let own = match edits
        .of_entries
        .get(&0)
        .filter(|_| request.entries.first().is_some_and(|first| first.items.is_empty()))
    {
        Some(Edit::Replace(text)) => Some(text),
        _ => None,
    };
    if let Some(prompt) = edits.prompt.as_ref().or(own) {
        fields.insert("instructions".to_owned(), prompt.as_str().into());
    }
    body
}
