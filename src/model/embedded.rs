//! The embedded engine as a back end.

use super::connection::{Connected, OnText, Unavailable};
use super::hub::{self, OnDownload};
use crate::engine::{Chat, ChatModel, Completion, GenerateError, Options, Priority, StopReason};
use crate::stored::{Finish, Identity, Message, Reply, Request, ToolSpec};
use serde_json::{Value, json};

/// Sequences decoded together. More add waiting, and no speed.
const DEFAULT_CONCURRENCY: usize = 24;

pub(super) struct Embedded {
    model: Box<ChatModel>,
}

impl Embedded {
    pub async fn connect(source: &str, on_download: &OnDownload) -> Result<Connected<Self>, Unavailable> {
        let folder = hub::fetch(source, ChatModel::check_config, on_download).await?;
        let place = folder.display().to_string();
        let opening = tokio::task::spawn_blocking(move || ChatModel::open(&folder, &hub::fingerprint_cache()));
        let model = opening.await.unwrap_or_else(|panic| Err(panic.to_string())).map_err(|cause| {
            Unavailable(format!(
                "can't load {source}: {cause}. Its files are in {place}; a download that is deleted is fetched again"
            ))
        })?;
        let identity = Identity {
            fingerprint: model.fingerprint.clone(),
            weights_known: true,
            native_tools: model.template.takes_tools(),
            engine: concat!("casehard ", env!("CARGO_PKG_VERSION")).to_owned(),
            concurrency: DEFAULT_CONCURRENCY,
            ..Identity::default()
        };
        Ok(Connected { backend: Self { model: Box::new(model) }, identity, warnings: Vec::new() })
    }

    fn prompt(&self, request: &Request) -> Result<String, String> {
        self.model.template.render(Chat {
            messages: request.messages.iter().map(template_message).collect(),
            tools: request.tools.iter().map(ToolSpec::declaration).collect(),
            think: request.sampling.think,
        })
    }

    pub fn body(&self, request: &Request) -> Value {
        let sampling = &request.sampling;
        json!({
            "prompt": self.prompt(request).ok(),
            "max_tokens": sampling.max_tokens,
            "temperature": sampling.temperature,
            "seed": request.seed(),
            "context": sampling.context,
        })
    }

    pub async fn reply(&self, request: &Request, priority: Priority, on_text: OnText<'_>) -> Reply {
        let prompt = match self.prompt(request) {
            Ok(prompt) => prompt,
            Err(cause) => return Reply::failed(cause),
        };
        let sampling = &request.sampling;
        let options = Options {
            max_tokens: sampling.max_tokens,
            temperature: sampling.temperature,
            seed: request.seed(),
            context: sampling.context,
            priority,
        };
        match self.model.generator.generate(prompt, options, on_text).await {
            Ok(completion) => reply_of(completion),
            Err(error @ GenerateError::PromptTooLong { .. }) => {
                Reply { finish: Finish::Overflow(error.to_string()), ..Reply::default() }
            }
            Err(error) => Reply::failed(error),
        }
    }
}

fn reply_of(completion: Completion) -> Reply {
    Reply {
        content: completion.text,
        finish: match completion.stop_reason {
            StopReason::StopToken => Finish::Stop,
            StopReason::Length => Finish::Length,
        },
        prompt_tokens: Some(completion.prompt_tokens as u64),
        completion_tokens: Some(completion.generated_tokens as u64),
        ..Reply::default()
    }
}

fn template_message(message: &Message) -> Value {
    let mut shown = json!({"role": message.role, "content": message.content});
    if !message.calls.is_empty() {
        let calls = message.calls.iter().map(
            |call| json!({"type": "function", "function": {"name": call.name, "arguments": call.arguments_object()}}),
        );
        shown["tool_calls"] = calls.collect();
    }
    shown
}
