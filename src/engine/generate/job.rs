//! What the engine's thread is asked, and what it answers.

use tokio::sync::mpsc::UnboundedSender;

/// Whether somebody is waiting at the keyboard for this one reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Priority {
    #[default]
    Batch,
    Interactive,
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub max_tokens: u32,
    pub temperature: f64,
    pub seed: u32,
    /// The most tokens of prompt and reply together. The model's own limit may be lower.
    pub context: u32,
    pub priority: Priority,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Completion {
    pub text: String,
    pub stop_reason: StopReason,
    pub prompt_tokens: usize,
    pub generated_tokens: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StopReason {
    StopToken,
    /// The budget or the context is used up.
    Length,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum GenerateError {
    #[error("the prompt is longer than the context of {context} tokens")]
    PromptTooLong { context: usize },
    #[error("the prompt is empty")]
    EmptyPrompt,
    #[error("can't load the model: {0}")]
    Load(String),
    /// In the tokenizer or the forward pass.
    #[error("{0}")]
    Compute(String),
    #[error("the embedded engine stopped")]
    Stopped,
}

pub(super) enum Update {
    Text(String),
    Done(Result<Completion, GenerateError>),
}

pub(super) struct Job {
    pub prompt: String,
    pub options: Options,
    /// Dropping the receiver cancels the job.
    pub updates: UnboundedSender<Update>,
}

impl Job {
    pub fn send(&self, update: Update) {
        // Nobody listens to a cancelled job.
        let _ = self.updates.send(update);
    }

    pub fn fail(&self, error: GenerateError) {
        self.send(Update::Done(Err(error)));
    }

    pub fn is_cancelled(&self) -> bool {
        self.updates.is_closed()
    }
}
