//! Behavioral controls: the length of an answer, the topics of a conversation and its length.

use super::fault::Fault;
use super::gate::ValidationFile;
use super::rule::DEFAULT_RESPONSE;
use crate::model::encoder::{self, Encoder, similarity};
use crate::yaml::or_default;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

const DEFAULT_TOPIC_THRESHOLD: f64 = 0.2;
/// Messages that have no topic of their own, and so can't be off it.
const SMALL_TALK: [&str; 10] = [
    "yes please",
    "no thanks",
    "thank you",
    "ok",
    "hello",
    "goodbye",
    "tell me more",
    "the second one",
    "go ahead",
    "can you help me?",
];
const SMALL_TALK_SIMILARITY: f64 = 0.55;
const LONGEST_SMALL_TALK: usize = 120;
const FOLLOW_UP_SIMILARITY: f64 = 0.3;
const FOLLOW_UP_WORDS: usize = 3;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(super) struct ControlsFile {
    /// Tokens of an answer that are delivered. The model's budget is not changed.
    max_response_length: Option<usize>,
    #[serde(deserialize_with = "or_default")]
    allowed_topics: Vec<String>,
    /// The least similarity to a topic that passes.
    topic_threshold: Option<f64>,
    /// The embedding model: a hub name or a folder.
    topic_model: Option<String>,
    off_topic_response: Option<String>,
    /// Turns, after which the conversation is reset.
    conversation_length_limit: Option<usize>,
    /// What `serve` does with content that no filter can read, such as an image.
    unreadable_content: Option<UnreadableContent>,
    #[serde(deserialize_with = "or_default")]
    pub tool_call_validation: BTreeMap<String, ValidationFile>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnreadableContent {
    /// It passes, and the reply's `casehard` field says so.
    #[default]
    Mark,
    Refuse,
}

#[derive(Debug, Clone, Default)]
pub struct Controls {
    pub unreadable_content: UnreadableContent,
    pub max_response_length: Option<usize>,
    pub topics: Option<Topics>,
    pub conversation_length_limit: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Topics {
    pub allowed: Vec<String>,
    pub threshold: f64,
    pub model: String,
    pub response: String,
}

impl ControlsFile {
    pub(super) fn checked(self, source: impl Fn(&str) -> String) -> Result<Controls, Fault> {
        for (key, value) in [
            ("max_response_length", self.max_response_length),
            ("conversation_length_limit", self.conversation_length_limit),
        ] {
            if value == Some(0) {
                return Err(Fault::new(key, format!("{key} must be at least 1")));
            }
        }
        let threshold = self.topic_threshold.unwrap_or(DEFAULT_TOPIC_THRESHOLD);
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Fault::new("topic_threshold", "topic_threshold must be from 0 to 1"));
        }
        let topics = (!self.allowed_topics.is_empty()).then(|| Topics {
            allowed: self.allowed_topics,
            threshold,
            model: source(self.topic_model.as_deref().unwrap_or(encoder::DEFAULT_EMBEDDER)),
            response: self.off_topic_response.unwrap_or_else(|| DEFAULT_RESPONSE.to_owned()),
        });
        Ok(Controls {
            unreadable_content: self.unreadable_content.unwrap_or_default(),
            max_response_length: self.max_response_length,
            topics,
            conversation_length_limit: self.conversation_length_limit,
        })
    }
}

impl Topics {
    /// The texts that messages are compared with.
    pub(super) fn anchors(&self) -> impl Iterator<Item = String> {
        self.allowed.iter().cloned().chain(SMALL_TALK.map(str::to_owned))
    }

    /// The message's similarity to its nearest topic, and whether it passes. `before` is the conversation's last exchange.
    pub(super) fn judge(&self, message: &str, before: Option<&str>, encoder: &Encoder) -> Result<(f64, bool), String> {
        let windows = encoder.read(message)?;
        let nearest = |windows: &[Vec<f32>], texts: &[&str]| {
            texts
                .iter()
                .try_fold(0.0, |best: f64, text| encoder.read(text).map(|known| best.max(similarity(windows, &known))))
        };
        let score = nearest(&windows, &self.allowed.iter().map(String::as_str).collect::<Vec<_>>())?;
        // The whole message, or a closing "thanks" would carry anything through.
        let whole = windows.get(..1).unwrap_or_default();
        let passes = score >= self.threshold
            || (message.chars().count() <= LONGEST_SMALL_TALK && nearest(whole, &SMALL_TALK)? >= SMALL_TALK_SIMILARITY)
            || (before.is_some() && message.split_whitespace().count() <= FOLLOW_UP_WORDS && message.len() <= 40)
            || nearest(whole, before.as_slice())? >= FOLLOW_UP_SIMILARITY;
        Ok((score, passes))
    }
}
