//! Finding a model on Ollama, and wording requests for it.

use super::frames::OllamaFrames;
use super::host::host_url;
use crate::model::connection::Connected;
use crate::model::server::client::{ChatRequest, Client};
use crate::model::{Connection, OnText, Unavailable};
use crate::problem::did_you_mean;
use crate::stored::{Identity, Message, Reply, Request, ToolSpec};
use crate::wording::plain;
use serde_json::{Value, json};

pub struct Ollama {
    pub(in crate::model) client: Client,
    pub(in crate::model) name: String,
    is_cloud: bool,
}

/// An entry of `/api/tags`.
#[derive(Default)]
pub struct ListedModel {
    pub name: String,
    pub bytes: u64,
    pub is_cloud: bool,
    /// Empty where the server gives none.
    pub digest: String,
}

impl ListedModel {
    fn parse(entry: &Value) -> Option<Self> {
        let name = entry["name"].as_str().or(entry["model"].as_str())?;
        Some(Self {
            name: name.to_owned(),
            bytes: entry["size"].as_u64().unwrap_or(0),
            is_cloud: has_cloud_name(name) || entry["remote_host"].as_str().is_some_and(|host| !host.is_empty()),
            digest: plain(&entry["digest"]),
        })
    }

    fn answers_to(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) || self.name.eq_ignore_ascii_case(&format!("{name}:latest"))
    }
}

impl Ollama {
    /// The models that can chat, smallest first.
    pub async fn chat_models() -> Result<Vec<ListedModel>, Unavailable> {
        let client = new_client(None)?;
        let mut models = Vec::new();
        for model in list_models(&client).await?.unwrap_or_default() {
            let details = show(&client, &model.name).await;
            if has_capability(&details, "completion").unwrap_or(!model.name.contains("embed")) {
                models.push(model);
            }
        }
        models.sort_by_key(|model| model.bytes);
        Ok(models)
    }

    pub(in crate::model) async fn connect(name: &str, connection: &Connection) -> Result<Connected<Self>, Unavailable> {
        let client = new_client(Some(connection))?;
        let listed = find_model(list_models(&client).await?, name)?;
        let details = show(&client, name).await;
        let version = version(&client).await;
        let is_cloud = listed.is_cloud || details["remote_host"].is_string();
        let has_digest = !listed.digest.is_empty();

        let mut warnings = client.warnings();
        if is_cloud {
            warnings.push(format!("{name} is a cloud model: prompts leave this machine."));
        }
        if drops_messages_silently(&version) {
            warnings.push(format!(
                "Ollama {version} drops long messages silently, which hides attacks. Use 0.12.4 or later."
            ));
        }
        let identity = Identity {
            fingerprint: format!("ollama {name} {}", if has_digest { &listed.digest } else { client.base() }),
            weights_known: has_digest && !is_cloud,
            native_tools: has_capability(&details, "tools").unwrap_or(true),
            engine: format!("Ollama {version}"),
            concurrency: 1,
            ..Identity::default()
        };
        Ok(Connected { backend: Self { client, name: name.to_owned(), is_cloud }, identity, warnings })
    }

    pub fn body(&self, request: &Request) -> Value {
        self.client.adjusted(self.usual_body(request))
    }

    fn usual_body(&self, request: &Request) -> Value {
        let sampling = &request.sampling;
        let mut body = json!({
            "model": self.name,
            "messages": request.messages.iter().map(message).collect::<Vec<_>>(),
            "stream": true,
            "truncate": false,
            "shift": false,
            "options": {"num_ctx": sampling.context, "num_predict": sampling.max_tokens, "temperature": sampling.temperature, "seed": request.seed()},
        });
        if let Some(think) = sampling.think {
            body["think"] = think.into();
        }
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(ToolSpec::declaration).collect();
            // Ollama swallows a call that it can't parse. The tokens still show it.
            body["logprobs"] = (!self.is_cloud).into();
        }
        body
    }

    pub async fn reply(&self, request: &Request, on_text: OnText<'_>) -> Reply {
        let url = format!("{}/api/chat", self.client.base());
        let chat = ChatRequest { url, body: self.usual_body(request), sampling: &request.sampling };
        self.client.chat::<OllamaFrames>(chat, on_text).await
    }
}

fn message(message: &Message) -> Value {
    let mut wire = json!({"role": message.role, "content": message.content});
    if !message.calls.is_empty() {
        let calls = message
            .calls
            .iter()
            .map(|call| json!({"id": call.id, "function": {"name": call.name, "arguments": call.arguments_object()}}));
        wire["tool_calls"] = calls.collect();
    }
    if let Some(call) = &message.answers {
        wire["tool_name"] = call.name.as_str().into();
        wire["tool_call_id"] = call.id.as_str().into();
    }
    wire
}

fn new_client(connection: Option<&Connection>) -> Result<Client, Unavailable> {
    let host = std::env::var("OLLAMA_HOST").unwrap_or_default();
    let url = host_url(&host)
        .ok_or_else(|| Unavailable(format!("OLLAMA_HOST is `{host}`, which is no address. Write HOST:PORT")))?;
    Client::new(url, connection, "OLLAMA_API_KEY")
}

/// `None` where the server answers, but with no list.
async fn list_models(client: &Client) -> Result<Option<Vec<ListedModel>>, Unavailable> {
    let base = client.base();
    let tags = client.look_up(&format!("{base}/api/tags"), None).await.map_err(|cause| {
        Unavailable(format!(
            "Ollama doesn't answer at {base}: {cause}. Start it with `ollama serve`, or set OLLAMA_HOST"
        ))
    })?;
    Ok(tags.body["models"].as_array().map(|entries| entries.iter().filter_map(ListedModel::parse).collect()))
}

/// A cloud model needn't be listed, and a server with no list is taken to have any model.
fn find_model(listed: Option<Vec<ListedModel>>, name: &str) -> Result<ListedModel, Unavailable> {
    let unlisted = ListedModel { name: name.to_owned(), is_cloud: has_cloud_name(name), ..ListedModel::default() };
    let Some(mut listed) = listed else { return Ok(unlisted) };
    if let Some(at) = listed.iter().position(|model| model.answers_to(name)) {
        return Ok(listed.swap_remove(at));
    }
    if unlisted.is_cloud {
        return Ok(unlisted);
    }
    let hint = did_you_mean(name, listed.iter().map(|model| model.name.as_str()));
    Err(Unavailable(format!(
        "Ollama has no model `{name}`. Get it with `ollama pull {name}`, or use one that it has. {hint}"
    )))
}

/// A model's details, or null.
async fn show(client: &Client, name: &str) -> Value {
    let shown = client.look_up(&format!("{}/api/show", client.base()), Some(&json!({"model": name}))).await;
    shown.map(|shown| shown.body).unwrap_or_default()
}

/// Empty where the server doesn't say.
async fn version(client: &Client) -> String {
    match client.look_up(&format!("{}/api/version", client.base()), None).await {
        Ok(answer) => answer.body["version"].as_str().unwrap_or_default().to_owned(),
        Err(_) => String::new(),
    }
}

/// `None` on a server too old to list capabilities.
fn has_capability(details: &Value, capability: &str) -> Option<bool> {
    details["capabilities"].as_array().map(|all| all.iter().any(|one| one == capability))
}

fn has_cloud_name(name: &str) -> bool {
    name.ends_with(":cloud") || name.ends_with("-cloud")
}

/// Before 0.12.4, `truncate: false` is ignored. A build from source calls itself 0.0.0, whatever its age.
fn drops_messages_silently(version: &str) -> bool {
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    (vec![0, 0, 1]..vec![0, 12, 4]).contains(&numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_release_before_0_12_4_is_warned_of() {
        assert!(["0.9.6", "0.12.3", "0.12.3-rc1"].into_iter().all(drops_messages_silently));
        assert!(!["0.12.4", "0.12.10", "1.0.0", "0.0.0", ""].into_iter().any(drops_messages_silently));
    }

    #[test]
    fn a_model_is_found_as_ollama_finds_it() {
        let find = |name| {
            let entry = json!({"name": "Llama3:latest", "digest": "abc"});
            find_model(Some(vec![ListedModel::parse(&entry).unwrap()]), name)
        };
        assert_eq!(find("llama3").unwrap().digest, "abc");
        assert!(find("big:120b-cloud").unwrap().is_cloud);
        assert!(find("llama3:lates").err().unwrap().0.ends_with("Did you mean `Llama3:latest`?"));
    }
}
