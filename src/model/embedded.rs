//! The embedded engine as a back end.

use super::connection::{Connected, OnText, Unavailable};
use super::hub::{self, OnDownload};
use crate::engine::{Chat, ChatModel, Completion, GenerateError, Options, Precision, Priority, StopReason};
use crate::stored::{Finish, Identity, Message, Reply, Request, ToolSpec};
use serde_json::{Value, json};

const ENGINE: &str = concat!("casehard ", env!("CARGO_PKG_VERSION"));
/// Sequences decoded together. More add waiting, and no speed.
const DEFAULT_CONCURRENCY: usize = 24;

pub(super) struct Embedded {
    model: Box<ChatModel>,
}

impl Embedded {
    pub async fn connect(
        source: &str,
        precision: Precision,
        on_download: &OnDownload,
    ) -> Result<Connected<Self>, Unavailable> {
        let folder = hub::fetch(source, ChatModel::check_config, on_download).await?;
        let place = folder.display().to_string();
        let opening =
            tokio::task::spawn_blocking(move || ChatModel::open(&folder, precision, &hub::fingerprint_cache()));
        let model = opening.await.unwrap_or_else(|panic| Err(panic.to_string())).map_err(|cause| {
            Unavailable(format!(
                "can't load {source}: {cause}. Its files are in {place}; a download that is deleted is fetched again"
            ))
        })?;
        let identity = Identity {
            fingerprint: model.fingerprint.clone(),
            weights_known: true,
            native_tools: model.template.takes_tools(),
            engine: match precision {
                Precision::Exact => ENGINE.to_owned(),
                Precision::Q8 => format!("{ENGINE}, with 8-bit weights"),
            },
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Files;
    use crate::run::{Engine, Plan};
    use crate::session::{Recorder, Store};
    use crate::workspace::{Choices, Revision, Template};
    use std::sync::Arc;

    /// `docs/performance.md` has its figure for the 360M model on all 50 tickets.
    #[tokio::test]
    #[ignore = "downloads a model"]
    async fn eight_bits_and_exact_weights_have_the_same_top_token_nearly_everywhere() {
        let whole = std::env::var("CASEHARD_FULL_CHECK").is_ok();
        let source = format!("HuggingFaceTB/SmolLM2-{}-Instruct", if whole { "360M" } else { "135M" });
        let choices = Choices {
            models: vec![crate::model::ModelSpec::Embedded { source: source.clone() }],
            defenses: vec!["defenses/prompted.yaml".to_owned()],
            limit: (!whole).then_some(3),
            max_tokens: (!whole).then_some(40),
            ..Choices::default()
        };
        let revision = Arc::new(Revision::load(&Files::frozen(Template::Incident.files()), &choices, None).unwrap());
        let mut store = Store::default();
        let session = store.recorder.insert(Recorder::scratch().unwrap()).session().unwrap();
        let engine = Engine::new(store, |_| {});
        let plan = Plan::bench(&revision, &engine.connect(&revision).await.unwrap());
        let mut exchanges = Vec::new();
        for exchange in engine.run(&plan, &|_| {}).await.unwrap().results.exchanges() {
            let request = session.request(&exchange.key).unwrap().unwrap();
            exchanges.push((request["prompt"].as_str().unwrap().to_owned(), exchange.reply.content.clone()));
        }

        let folder = hub::fetch(&source, ChatModel::check_config, &(Arc::new(|_| {}) as OnDownload)).await.unwrap();
        let [exact, q8] =
            [Precision::Exact, Precision::Q8].map(|at| crate::engine::top_tokens(&folder, at, &exchanges));
        let same = exact.iter().zip(&q8).filter(|(exact, q8)| exact == q8).count();
        println!("{source}: the same top token at {same} of {} positions", exact.len());
        assert!(exact.len() > 40 && same * 100 >= exact.len() * 95);
    }
}
