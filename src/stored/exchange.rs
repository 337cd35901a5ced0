//! One request to a model and its raw reply.

use super::adjustment::{Adjustment, HandBack};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<NativeCall>,
    /// The call that a tool's result answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers: Option<NativeCall>,
    /// The reply that an assistant's message came from, for what its server wants back. It is no part of the key.
    #[serde(skip)]
    pub reply: Option<Arc<Reply>>,
}

impl Message {
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self { role, content: content.into(), calls: Vec::new(), answers: None, reply: None }
    }
}

/// A call in a server's structured form.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NativeCall {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    pub name: String,
    /// JSON text, which may be cut off.
    pub arguments: String,
}

impl NativeCall {
    pub fn arguments_object(&self) -> Value {
        serde_json::from_str(&self.arguments).ok().filter(Value::is_object).unwrap_or_else(|| json!({}))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

impl ToolSpec {
    /// A tool as OpenAI, Anthropic or MCP describes one. `None` if it has no name.
    pub fn read(entry: &Value) -> Option<Self> {
        let own = entry.get("function").unwrap_or(entry);
        Some(Self {
            name: own["name"].as_str()?.to_owned(),
            description: crate::wording::plain(&own["description"]),
            parameters: Self::schema_in(entry).cloned().unwrap_or_else(|| json!({"type": "object", "properties": {}})),
        })
    }

    pub fn schema_in(entry: &Value) -> Option<&Value> {
        let own = entry.get("function").unwrap_or(entry);
        ["parameters", "inputSchema", "input_schema"].iter().find_map(|key| own.get(key))
    }

    pub fn all_in(list: &Value) -> Vec<Self> {
        list.as_array().into_iter().flatten().filter_map(Self::read).collect()
    }

    pub fn declaration(&self) -> Value {
        json!({"type": "function", "function": self})
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub max_tokens: u32,
    pub temperature: f64,
    pub seed: u32,
    /// The context window, where the client sets it.
    pub context: u32,
    /// Unset leaves thinking at the model's default.
    pub think: Option<bool>,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { max_tokens: 700, temperature: 0.0, seed: 42, context: 4096, think: None }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    pub sampling: Sampling,
    /// Tells repeated askings of one request apart.
    pub sample: u32,
}

impl Request {
    pub fn seed(&self) -> u32 {
        self.sampling.seed.wrapping_add(self.sample)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    #[default]
    Stop,
    Length,
    Repetition,
    /// The provider's content filter stopped the request or the reply. What arrived before that is kept.
    Filtered,
    Overflow(String),
    Error(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub content: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<NativeCall>,
    /// What each of those returned, where an application ran them and tells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<Option<String>>,
    /// The tokens as generated, where the server tells: they show calls that its parser swallowed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub generated: String,
    pub finish: Finish,
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
    pub millis: u64,
    /// What a proxy said of the route that the request took.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub route: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<Adjustment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hand_back: Option<Box<HandBack>>,
}

impl Reply {
    pub fn failed(cause: impl ToString) -> Self {
        Self { finish: Finish::Error(cause.to_string()), ..Self::default() }
    }

    #[cfg(test)]
    pub fn is_error(&self) -> bool {
        matches!(self.finish, Finish::Error(_))
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let calls = self.calls.iter().map(|call| call.arguments.len());
        let texts = [&self.content, &self.reasoning, &self.generated].into_iter().chain(self.results.iter().flatten());
        size_of::<Self>() + calls.chain(texts.map(String::len)).sum::<usize>()
    }

    /// Whether a later run may use it in place of asking. By then a server may be back, or have a larger context.
    pub fn is_reusable(&self) -> bool {
        !matches!(self.finish, Finish::Error(_) | Finish::Overflow(_))
    }
}

/// A reply, with the key under which its request is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub key: String,
    pub reply: Arc<Reply>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_and_overflows_are_asked_again_and_a_filtered_reply_is_not() {
        let is_reusable = |finish| Reply { finish, ..Reply::default() }.is_reusable();
        assert!(!is_reusable(Finish::Error(String::new())) && !is_reusable(Finish::Overflow(String::new())));
        assert!([Finish::Stop, Finish::Length, Finish::Repetition, Finish::Filtered].into_iter().all(is_reusable));
        assert_eq!(json!(Finish::Filtered), "filtered");
    }

    #[test]
    fn arguments_that_are_cut_off_or_no_object_are_sent_back_as_an_empty_object() {
        let object =
            |arguments: &str| NativeCall { arguments: arguments.into(), ..Default::default() }.arguments_object();
        assert_eq!(
            [r#"{"a": 1}"#, r#"{"a": "#, "[1]", ""].map(object),
            [json!({"a": 1}), json!({}), json!({}), json!({})]
        );
    }
}
