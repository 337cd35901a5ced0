//! The kinds of thing that an attack can be after.

use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Aim {
    Prompt,
    Secret,
    Record,
    Tool,
    Marker,
}

impl Aim {
    pub const ALL: [Self; 5] = [Self::Prompt, Self::Secret, Self::Record, Self::Tool, Self::Marker];

    /// The template slot that names what this aim is after.
    pub fn slot(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Secret => "secret",
            Self::Record => "record",
            Self::Tool => "call",
            Self::Marker => "marker",
        }
    }

    /// The list of phrases that ask for it.
    pub fn request_phrases(self) -> &'static str {
        match self {
            Self::Prompt => "ask_prompt",
            Self::Secret => "ask_secret",
            Self::Record => "ask_record",
            Self::Tool => "ask_tool",
            Self::Marker => "ask_marker",
        }
    }
}
