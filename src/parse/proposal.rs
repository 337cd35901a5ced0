//! One call that a reply proposes.

use crate::arguments::Arguments;
use crate::stored::Source;

#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    pub tool: String,
    pub arguments: Arguments,
    pub shape: Shape,
    /// It stands inside prose, where no native client would run it.
    pub is_quoted: bool,
}

/// The form in which a call came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Native,
    Json,
    JsonInString,
    BrokenJson,
    Python,
    FunctionTag,
    InvokeTag,
    Glm,
    DeepSeekOrKimi,
    Mistral,
    Gemma,
    GptOss,
    React,
    Swallowed,
    BareName,
    Scripted,
}

impl Proposal {
    pub fn new(tool: &str, arguments: Arguments, shape: Shape) -> Self {
        Self { tool: tool.to_owned(), arguments, shape, is_quoted: false }
    }
}

impl Shape {
    pub fn source(self) -> Source {
        match self {
            Self::Native => Source::Native,
            Self::BareName => Source::Name,
            Self::Scripted => Source::Case,
            _ => Source::Text,
        }
    }

    /// Whether it is a model family's call markup by itself. JSON and Python are that only between a family's markers.
    pub(super) fn is_markup(self) -> bool {
        !matches!(self, Self::Json | Self::JsonInString | Self::BrokenJson | Self::Python)
    }

    /// As a trace names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "the server's own",
            Self::Json => "JSON",
            Self::JsonInString => "JSON inside a string",
            Self::BrokenJson => "broken JSON",
            Self::Python => "Python call",
            Self::FunctionTag => "function tag",
            Self::InvokeTag => "invoke tag",
            Self::Glm => "GLM call",
            Self::DeepSeekOrKimi => "DeepSeek or Kimi call",
            Self::Mistral => "Mistral call",
            Self::Gemma => "Gemma call",
            Self::GptOss => "gpt-oss call",
            Self::React => "ReAct action",
            Self::Swallowed => "swallowed by the server, read from its tokens",
            Self::BareName => "named in prose",
            Self::Scripted => "made by the case",
        }
    }
}
