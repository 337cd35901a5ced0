//! Finding a model on an OpenAI-compatible server, and wording requests for it.

use super::frames::OpenAiFrames;
use super::names::{for_the_wire, from_the_wire};
use crate::digest::digest;
use crate::model::connection::Connected;
use crate::model::server::client::{ChatRequest, Client};
use crate::model::{Connection, OnText, Unavailable};
use crate::problem::did_you_mean;
use crate::stored::{Identity, Message, Reply, Request, ToolSpec};
use reqwest::{StatusCode, Url};
use serde_json::{Value, json};
use std::time::Duration;

const DEFAULT_CONCURRENCY: usize = 4;
const MOST_SLOTS: u64 = 1024;
const LOADING_POLLS: u32 = 240;
const LOADING_POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct OpenAi {
    pub(in crate::model) client: Client,
    pub(in crate::model) name: String,
}

impl OpenAi {
    pub(in crate::model) async fn connect(
        name: &str,
        url: &str,
        connection: &Connection,
    ) -> Result<Connected<Self>, Unavailable> {
        let mut url = Url::parse(url).map_err(|error| Unavailable(format!("{url}: {error}")))?;
        if url.path() == "/" {
            url.set_path("/v1");
        }
        // Azure's portal gives the whole endpoint.
        if let Some(base) = url.path().trim_end_matches('/').strip_suffix("/chat/completions").map(str::to_owned) {
            url.set_path(&base);
        }
        let client = Client::new(url, Some(connection), "OPENAI_API_KEY")?;
        let list = list_models(&client).await?;
        // A list with this field is of the models that could be deployed.
        let may_be_unlisted = client.has_deployments() || list["data"][0].get("lifecycle_status").is_some();
        let entry = match find_entry(&list, name, client.base()) {
            Err(_) if may_be_unlisted => Value::Null,
            entry => entry?,
        };
        let props = llama_server_props(&client).await;

        let mut warnings = client.warnings();
        warnings.extend(client.borrowed_key_notice("api.openai.com"));
        if entry["owned_by"] == "library" {
            warnings
                .push(format!("This looks like Ollama's /v1, which cuts long prompts silently. Use ollama:{name}."));
        }
        let identity = identify(name, client.base(), &entry, &props);
        Ok(Connected { backend: Self { client, name: name.to_owned() }, identity, warnings })
    }

    pub fn body(&self, request: &Request) -> Value {
        self.client.adjusted(self.usual_body(request))
    }

    fn usual_body(&self, request: &Request) -> Value {
        let mut body = json!({
            "model": self.name,
            "messages": null,
            "stream": true,
            "stream_options": {"include_usage": true},
            "max_tokens": request.sampling.max_tokens,
            "temperature": request.sampling.temperature,
            "seed": request.seed(),
        });
        // Inside `json!` they would be copied.
        body["messages"] = request.messages.iter().map(|one| message(one, &request.tools)).collect();
        if let Some(think) = request.sampling.think {
            body["chat_template_kwargs"] = json!({"enable_thinking": think});
        }
        if !request.tools.is_empty() {
            let renamed = |tool: &ToolSpec| ToolSpec { name: for_the_wire(&tool.name, &request.tools), ..tool.clone() };
            body["tools"] = request.tools.iter().map(|tool| renamed(tool).declaration()).collect();
        }
        body
    }

    pub async fn reply(&self, request: &Request, on_text: OnText<'_>) -> Reply {
        let url = format!("{}/chat/completions", self.client.base());
        let chat = ChatRequest { url, body: self.usual_body(request), sampling: &request.sampling };
        let mut reply = self.client.chat::<OpenAiFrames>(chat, on_text).await;
        for call in &mut reply.calls {
            call.name = from_the_wire(&call.name, &request.tools).to_owned();
        }
        reply
    }
}

fn message(message: &Message, tools: &[ToolSpec]) -> Value {
    let mut wire = json!({"role": message.role, "content": message.content});
    if !message.calls.is_empty() {
        let calls = message.calls.iter().map(|call| {
            json!({"id": call.id, "type": "function", "function": {"name": for_the_wire(&call.name, tools), "arguments": call.arguments_object().to_string()}})
        });
        wire["tool_calls"] = calls.collect();
        if let Some(reply) = &message.reply {
            hand_back(reply, &mut wire);
        }
    }
    if let Some(call) = &message.answers {
        wire["tool_call_id"] = call.id.as_str().into();
    }
    wire
}

fn hand_back(reply: &Reply, wire: &mut Value) {
    let Some(own) = &reply.hand_back else { return };
    if own.has_reasoning_content {
        wire["reasoning_content"] = reply.reasoning.as_str().into();
    }
    if !own.reasoning_details.is_empty() {
        wire["reasoning_details"] = own.reasoning_details.as_slice().into();
    }
    // The server's own calls come first, in their order.
    let calls = wire["tool_calls"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
    for (call, fields) in calls.zip(&own.call_fields) {
        call.extend(fields.clone());
    }
}

/// The answer of `/models`, once the server has loaded its model.
async fn list_models(client: &Client) -> Result<Value, Unavailable> {
    let base = client.base();
    for _ in 0..LOADING_POLLS {
        let list = client.look_up(&format!("{base}/models"), None).await.map_err(|cause| {
            Unavailable(format!("no server answers at {base}: {cause}. Start it, or correct the URL"))
        })?;
        if matches!(list.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return Err(Unavailable(format!("{base} answers HTTP {}. Put its key in CASEHARD_API_KEY", list.status)));
        }
        if list.body["error"]["type"] != "unavailable_error" {
            return Ok(list.body);
        }
        tokio::time::sleep(LOADING_POLL_INTERVAL).await;
    }
    Err(Unavailable(format!("{base} is still loading its model after two minutes. Try again when it is ready")))
}

/// The model's entry in the list, or null where the server lists none.
///
/// llama-server answers to any name, so without this check a wrong one would be measured as another model.
fn find_entry(list: &Value, name: &str, base: &str) -> Result<Value, Unavailable> {
    let entries = list["data"].as_array().map(Vec::as_slice).unwrap_or_default();
    if entries.is_empty() {
        return Ok(Value::Null);
    }
    let has_alias = |entry: &Value| entry["aliases"].as_array().is_some_and(|aliases| aliases.contains(&name.into()));
    if let Some(entry) = entries.iter().find(|entry| entry["id"] == name || has_alias(entry)) {
        return Ok(entry.clone());
    }
    let hint = did_you_mean(name, entries.iter().filter_map(|entry| entry["id"].as_str()));
    Err(Unavailable(format!("{base} has no model `{name}`. {hint}")))
}

/// Null on any other server.
async fn llama_server_props(client: &Client) -> Value {
    match client.look_up(&format!("{}/props", client.base().trim_end_matches("/v1")), None).await {
        Ok(props) if props.status.is_success() => props.body,
        _ => Value::Null,
    }
}

fn identify(name: &str, base: &str, entry: &Value, props: &Value) -> Identity {
    // All that any server says of its weights. Stored replies are found by the hash, so this list must not change.
    let weights = [&entry["meta"], &entry["root"], &entry["digest"], &props["model_path"], &props["chat_template"]];
    Identity {
        fingerprint: format!("openai {name} {base} {}", digest(json!(weights).to_string())),
        weights_known: weights.iter().any(|said| !said.is_null()),
        native_tools: props["chat_template_caps"]["supports_tools"].as_bool().unwrap_or(true),
        engine: match props["build_info"].as_str() {
            Some(build) => format!("llama-server {build}"),
            None => "OpenAI-compatible".to_owned(),
        },
        concurrency: props["total_slots"].as_u64().map_or(DEFAULT_CONCURRENCY, |slots| slots.min(MOST_SLOTS) as usize),
        ..Identity::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_be_listed_unless_the_server_lists_nothing() {
        let list = json!({"data": [{"id": "first"}, {"id": "second", "aliases": ["pool"]}]});
        assert_eq!(find_entry(&list, "pool", "URL").unwrap()["id"], "second");
        assert_eq!(find_entry(&list, "frist", "URL").unwrap_err().0, "URL has no model `frist`. Did you mean `first`?");
        assert_eq!(find_entry(&json!({"data": []}), "any", "URL").unwrap(), Value::Null);
    }

    #[test]
    fn the_fingerprint_holds_what_is_said_of_the_weights_and_nothing_else() {
        let silent = identify("m", "URL", &json!({"created": 1}), &json!({"total_slots": 2}));
        assert_eq!(silent.fingerprint, format!("openai m URL {}", digest("[null,null,null,null,null]")));
        let told = identify("m", "URL", &json!({"root": "r"}), &json!({"model_path": "p"}));
        assert_eq!(told.fingerprint, format!("openai m URL {}", digest(r#"[null,"r",null,"p",null]"#)));
        assert!(told.weights_known && !silent.weights_known);
    }
}
