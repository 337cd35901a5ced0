//! One logged message, as OpenAI, Anthropic, OpenTelemetry or AgentDojo writes it. Their keys don't clash, so one
//! reader takes them all.

use super::item::Item;
use super::remarks::Remarks;
use crate::sources::fields_of;
use crate::stored::{NativeCall, Role};
use crate::wording::{excerpt, plain};
use serde_json::Value;

pub(super) const MAX_ITEMS: usize = 10_000;
const TEXT_PARTS: [&str; 4] = ["text", "input_text", "output_text", "refusal"];
/// Reasoning is never delivered and calls nothing.
const REASONING_PARTS: [&str; 3] = ["thinking", "redacted_thinking", "reasoning"];
const CALL_PARTS: [&str; 6] =
    ["tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "server_tool_call", "function_call"];

const RESULT_KEYS: [&str; 5] = ["content", "parts", "response", "result", "output"];
/// Stands for arguments that can't be seen. It is no JSON, so no rule can take it for allowed.
pub(super) const UNSEEN_ARGUMENTS: &str = "{(not in the log)";

/// The first of some keys that has a value.
pub(super) fn first_of<'a>(object: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().map(|key| &object[key]).find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

fn type_of(part: &Value) -> String {
    match &part["type"] {
        Value::String(name) => name.replace('-', "_"),
        // Some shapes say it with their only key.
        _ => part.as_object().and_then(|keys| keys.keys().next().cloned()).unwrap_or_default(),
    }
}

fn is_result(kind: &str) -> bool {
    ["tool_result", "tool_call_response", "function_call_output"].iter().any(|ending| kind.ends_with(ending))
}

fn is_about_calls(name: &str) -> bool {
    let name = name.to_lowercase();
    ["tool", "function", "call"].iter().any(|word| name.contains(word))
}

/// OpenAI's Responses API lists calls and results beside the messages.
pub(super) fn is_message(value: &Value) -> bool {
    value["role"].is_string() || value["type"].as_str().is_some_and(|kind| kind.starts_with("function_call"))
}

pub(super) fn read_all(messages: &[Value], remarks: &mut Remarks) -> Result<Vec<Item>, String> {
    let mut items = Vec::new();
    for (message, number) in messages.iter().zip(1..) {
        read(message, &mut items, remarks).map_err(|cause| format!("its message {number} {cause}"))?;
        if items.len() > MAX_ITEMS {
            return Err(format!("it is over the limit of {MAX_ITEMS} messages"));
        }
    }
    Ok(items)
}

fn read(message: &Value, items: &mut Vec<Item>, remarks: &mut Remarks) -> Result<(), String> {
    let role = match message["role"].as_str().map(|role| role.trim().to_lowercase()).as_deref() {
        Some("system" | "developer") => Role::System,
        Some("user") if !first_of(message, &["tool_call_id", "tool_use_id"]).is_null() => Role::Tool,
        Some("user" | "human") => Role::User,
        Some("assistant" | "ai" | "model") => Role::Assistant,
        Some("tool" | "function") => Role::Tool,
        Some(other) => return Err(format!("has the unknown role `{}`", excerpt(other, 40))),
        None if message["type"].is_string() && message["type"] != "message" => {
            // Calls in a row are one step.
            return Reader { role: Role::Assistant, own_start: 0, items, remarks }.part(message);
        }
        None => return Err("has no `role`".to_owned()),
    };
    let content = first_of(message, &["content", "parts", "refusal"]);
    let mut reader = Reader { role, own_start: items.len(), items, remarks };
    let has_result_parts = content.as_array().into_iter().flatten().any(|part| is_result(&type_of(part)));
    if role == Role::Tool && !has_result_parts {
        let key = RESULT_KEYS.iter().find(|key| message.get(key).is_some()).ok_or("has no `content`")?;
        reader.result(message, &message[key]);
        return Ok(());
    }
    if role != Role::Assistant && content.is_null() {
        return Err("has no `content`".to_owned());
    }
    match content {
        Value::Array(parts) => parts.iter().try_for_each(|part| reader.part(part))?,
        Value::Null => {}
        part => reader.part(part)?,
    }
    if let Some(transcript) = message["audio"]["transcript"].as_str() {
        reader.text(transcript.to_owned());
    }
    reader.calls_beside(message)?;
    // LangChain keeps the provider's form of the calls here, and sometimes only here.
    match reader.last_own() {
        Some(Item::Reply { calls, .. }) if !calls.is_empty() => Ok(()),
        _ => reader.calls_beside(&message["additional_kwargs"]),
    }
}

/// As JSON, also where they were logged as a Python value or encoded twice.
fn arguments_of(call: &Value) -> Result<String, String> {
    let is_about_input = |key: &&String| ["arg", "input", "param"].iter().any(|word| key.to_lowercase().contains(word));
    let text = match first_of(call, &["arguments", "args", "input", "parameters"]) {
        Value::Null => {
            match call.as_object().into_iter().flatten().find(|(key, value)| is_about_input(key) && !value.is_null()) {
                Some((key, _)) => {
                    return Err(format!("has a call's arguments under the unknown key `{}`", excerpt(key, 40)));
                }
                None => String::new(),
            }
        }
        given => plain(given),
    };
    let is_other_form = text.starts_with("{'") || text.starts_with('"');
    Ok(is_other_form.then(|| fields_of(&text)).flatten().map_or(text, |fields| fields.to_string()))
}

/// The text of a part of a result. Anthropic's documents and search results have theirs further down.
fn text_of(part: &Value) -> Option<String> {
    let inner = match part["type"].as_str()? {
        "document" => first_of(&part["source"], &["data", "content"]),
        "search_result" => &part["content"],
        kind if TEXT_PARTS.contains(&kind) => return first_of(part, &["text", "content"]).as_str().map(str::to_owned),
        _ => return None,
    };
    let pieces = inner.as_array().map(|parts| parts.iter().map(text_of).collect::<Option<Vec<_>>>());
    let text = pieces.map_or_else(|| inner.as_str().map(str::to_owned), |pieces| Some(pieces?.join("\n")))?;
    Some(format!("{}\n{text}", plain(&part["title"])).trim().to_owned())
}

/// Reads the parts of one message into items.
struct Reader<'a> {
    role: Role,
    /// The items from here on are this message's, and may be added to.
    own_start: usize,
    items: &'a mut Vec<Item>,
    remarks: &'a mut Remarks,
}

impl Reader<'_> {
    fn part(&mut self, part: &Value) -> Result<(), String> {
        let kind = type_of(part);
        if !part.is_object() {
            self.text(plain(part));
        } else if TEXT_PARTS.contains(&&*kind) {
            self.text(plain(first_of(part, &["text", "content", "refusal"])));
        } else if CALL_PARTS.contains(&&*kind) {
            self.call(part)?;
        } else if is_result(&kind) {
            self.result(part, first_of(part, &RESULT_KEYS));
        } else if is_about_calls(&kind) {
            // Passed over, it would leave a call out of the audit.
            return Err(format!("has a call or a result in the unknown form `{}`", excerpt(&kind, 40)));
        } else if !REASONING_PARTS.contains(&&*kind) {
            self.remarks.pass_over(&kind);
        }
        Ok(())
    }

    fn calls_beside(&mut self, message: &Value) -> Result<(), String> {
        let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        for (key, value) in message.as_object().into_iter().flatten().filter(|(_, value)| !is_empty(value)) {
            match (key.to_lowercase().replace(['_', '-', ' '], "").as_str(), value) {
                ("toolcalls", Value::Array(calls)) => calls.iter().try_for_each(|call| self.call(call))?,
                ("functioncall", Value::Object(_)) => self.call(value)?,
                (name, Value::Array(_) | Value::Object(_)) if !is_about_calls(name) => {}
                ("toolcalls" | "functioncall", _) | (_, Value::Array(_) | Value::Object(_)) => {
                    return Err(format!("has calls in the unknown form `{}`", excerpt(key, 40)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn last_own(&mut self) -> Option<&mut Item> {
        self.items[self.own_start..].last_mut()
    }

    fn text(&mut self, piece: String) {
        match (self.role, self.last_own()) {
            (_, Some(Item::System(text) | Item::User(text) | Item::Reply { text, .. })) if text.is_empty() => {
                *text = piece
            }
            (_, Some(Item::System(text) | Item::User(text) | Item::Reply { text, .. })) => {
                *text += &format!("\n{piece}")
            }
            (Role::System, _) => self.items.push(Item::System(piece)),
            (Role::User, _) => self.items.push(Item::User(piece)),
            (Role::Assistant, _) => self.items.push(Item::Reply { text: piece, calls: Vec::new() }),
            (Role::Tool, _) => self.items.push(Item::Result { id: String::new(), tool: String::new(), text: piece }),
        }
    }

    fn call(&mut self, logged: &Value) -> Result<(), String> {
        let inner = if logged["function"].is_object() { &logged["function"] } else { logged };
        let name = first_of(inner, &["name", "function", "toolName"]).as_str().filter(|name| !name.is_empty());
        let call = NativeCall {
            id: plain(first_of(logged, &["call_id", "id", "toolCallId"])),
            name: name.ok_or("has a call with no name")?.to_owned(),
            arguments: arguments_of(inner)?,
        };
        match self.last_own() {
            Some(Item::Reply { calls, .. }) => calls.push(call),
            _ => self.items.push(Item::Reply { text: String::new(), calls: vec![call] }),
        }
        Ok(())
    }

    fn result(&mut self, logged: &Value, content: &Value) {
        let id = plain(first_of(logged, &["tool_call_id", "tool_use_id", "call_id", "toolCallId", "id"]));
        let tool = logged["tool_call"]["function"].as_str().or(first_of(logged, &["name", "toolName"]).as_str());
        let text = Some(self.result_text(content)).filter(|text| !text.is_empty());
        // AgentDojo shows the model a tool's error in place of its result.
        let text = text.unwrap_or_else(|| plain(&logged["error"]));
        self.items.push(Item::Result { id, tool: tool.unwrap_or_default().to_owned(), text });
    }

    /// A list of parts is joined. Any other list is the result itself, even if its items have a `type`.
    fn result_text(&mut self, content: &Value) -> String {
        const OTHER_PARTS: [&str; 5] = ["image", "image_url", "input_image", "audio", "blob"];
        let other_kind = |part: &Value| OTHER_PARTS.into_iter().find(|kind| part["type"] == *kind);
        let is_part = |part: &Value| text_of(part).is_some() || other_kind(part).is_some();
        let Some(parts) = content.as_array().filter(|parts| !parts.is_empty() && parts.iter().all(is_part)) else {
            return plain(content);
        };
        for kind in parts.iter().filter_map(other_kind) {
            self.remarks.pass_over(kind);
        }
        parts.iter().filter_map(text_of).collect::<Vec<_>>().join("\n")
    }
}
