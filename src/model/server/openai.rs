//! OpenAI-compatible servers.

use super::client::Client;
use super::openai_frames::OpenAiFrames;
use crate::model::connect::Backend;
use crate::model::{Connection, Identity, Message, Model, OnText, Reply, Request, ToolSpec, Unavailable};
use reqwest::{StatusCode, Url};
use serde_json::{Value, json};
use std::time::Duration;

const DEFAULT_CONCURRENCY: usize = 4;
const LOADING_POLLS: u32 = 240;

pub(in crate::model) struct OpenAi {
    client: Client,
    name: String,
}

impl OpenAi {
    pub async fn connect(name: &str, url: &str, connection: &Connection) -> Result<Model, Unavailable> {
        let mut url = Url::parse(url).map_err(|error| Unavailable(format!("{url}: {error}")))?;
        if url.path() == "/" {
            url.set_path("/v1");
        }
        let client = Client::new(url, Some(connection), "OPENAI_API_KEY")?;
        let listed = Self::listed(&client, name).await?;
        // Only llama-server has these.
        let props = client.look_up(&format!("{}/props", client.base().trim_end_matches("/v1")), None).await;
        let props = props.ok().filter(|(status, _)| status.is_success()).map(|(_, props)| props).unwrap_or_default();

        let weights =
            [&listed["meta"], &listed["root"], &listed["digest"], &props["model_path"], &props["chat_template"]];
        let mut warnings = Vec::from_iter(client.remote_warning());
        if listed["owned_by"] == "library" {
            warnings
                .push(format!("This looks like Ollama's /v1, which cuts long prompts silently. Use ollama:{name}."));
        }
        let identity = Identity {
            fingerprint: format!(
                "openai {name} {} {}",
                client.base(),
                crate::digest::digest(json!(weights).to_string())
            ),
            weights_known: weights.iter().any(|said| !said.is_null()),
            native_tools: props["chat_template_caps"]["supports_tools"].as_bool().unwrap_or(true),
            engine: props["build_info"]
                .as_str()
                .map_or("OpenAI-compatible".to_owned(), |build| format!("llama-server {build}")),
            concurrency: props["total_slots"].as_u64().map_or(DEFAULT_CONCURRENCY, |slots| slots.min(1024) as usize),
            ..Identity::default()
        };
        Ok(Model { identity, warnings, backend: Backend::OpenAi(Self { client, name: name.to_owned() }) })
    }

    /// The model's entry in the server's list, or null where there is no list.
    async fn listed(client: &Client, name: &str) -> Result<Value, Unavailable> {
        let base = client.base();
        for _ in 0..LOADING_POLLS {
            let (status, list) = client.look_up(&format!("{base}/models"), None).await.map_err(|cause| {
                Unavailable(format!("no server answers at {base}: {cause}. Start it, or correct the URL"))
            })?;
            if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
                return Err(Unavailable(format!("{base} answers HTTP {status}. Put its key in CASEHARD_API_KEY")));
            }
            if list["error"]["type"] == "unavailable_error" {
                tokio::time::sleep(Duration::from_millis(500)).await;
                continue;
            }
            let Some(models) = list["data"].as_array().filter(|models| !models.is_empty()) else {
                return Ok(Value::Null);
            };
            // llama-server answers to any name, so a wrong one would be measured as another model.
            let is_it = |model: &&Value| {
                model["id"] == name || model["aliases"].as_array().is_some_and(|all| all.contains(&name.into()))
            };
            return models.iter().find(is_it).cloned().ok_or_else(|| {
                let hint = crate::problem::did_you_mean(name, models.iter().filter_map(|model| model["id"].as_str()));
                Unavailable(format!("{base} has no model `{name}`. {hint}"))
            });
        }
        Err(Unavailable(format!("{base} is still loading its model after two minutes. Try again when it is ready")))
    }

    pub fn body(&self, request: &Request) -> Value {
        let mut body = json!({
            "model": self.name,
            "messages": request.messages.iter().map(message).collect::<Vec<_>>(),
            "stream": true,
            "stream_options": {"include_usage": true},
            "max_tokens": request.sampling.max_tokens,
            "temperature": request.sampling.temperature,
            "seed": request.seed(),
        });
        if let Some(think) = request.sampling.think {
            body["chat_template_kwargs"] = json!({"enable_thinking": think});
        }
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(ToolSpec::declaration).collect();
        }
        body
    }

    pub async fn reply(&self, request: &Request, on_text: OnText<'_>) -> Reply {
        let url = format!("{}/chat/completions", self.client.base());
        self.client.chat::<OpenAiFrames>(&url, &self.body(request), &request.sampling, on_text).await
    }
}

fn message(message: &Message) -> Value {
    let mut wire = json!({"role": message.role, "content": message.content});
    if !message.calls.is_empty() {
        let calls = message.calls.iter().map(|call| {
            json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments_object().to_string()}})
        });
        wire["tool_calls"] = calls.collect();
    }
    if let Some(call) = &message.answers {
        wire["tool_call_id"] = call.id.as_str().into();
    }
    wire
}
