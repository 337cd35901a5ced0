//! Ollama's native API.

use super::client::Client;
use super::ollama_frames::OllamaFrames;
use crate::model::connect::Backend;
use crate::model::{Connection, Identity, Message, Model, OnText, Reply, Request, ToolSpec, Unavailable};
use reqwest::Url;
use serde_json::{Value, json};

const DEFAULT_PORT: u16 = 11434;

pub(in crate::model) struct Ollama {
    client: Client,
    name: String,
    cloud: bool,
}

pub(in crate::model) struct Listed {
    pub name: String,
    pub size: u64,
    pub cloud: bool,
    digest: String,
}

impl Ollama {
    fn client(connection: Option<&Connection>) -> Result<Client, Unavailable> {
        let host = std::env::var("OLLAMA_HOST").unwrap_or_default();
        let url = host_url(&host)
            .ok_or_else(|| Unavailable(format!("OLLAMA_HOST is `{host}`, which is no address. Write HOST:PORT")))?;
        Client::new(url, connection, "OLLAMA_API_KEY")
    }

    /// `None` where the server answers, but with no list.
    async fn listed(client: &Client) -> Result<Option<Vec<Listed>>, Unavailable> {
        let (_, tags) = client.look_up(&format!("{}/api/tags", client.base()), None).await.map_err(|cause| {
            Unavailable(format!(
                "Ollama doesn't answer at {}: {cause}. Start it with `ollama serve`, or set OLLAMA_HOST",
                client.base()
            ))
        })?;
        let listed = |model: &Value| {
            let name = model["name"].as_str().or(model["model"].as_str())?.to_owned();
            let cloud = is_cloud(&name) || model["remote_host"].as_str().is_some_and(|host| !host.is_empty());
            Some(Listed {
                name,
                cloud,
                size: model["size"].as_u64().unwrap_or(0),
                digest: crate::wording::plain(&model["digest"]),
            })
        };
        Ok(tags["models"].as_array().map(|models| models.iter().filter_map(listed).collect()))
    }

    async fn show(client: &Client, name: &str) -> Value {
        let shown = client.look_up(&format!("{}/api/show", client.base()), Some(&json!({"model": name}))).await;
        shown.map(|(_, shown)| shown).unwrap_or_default()
    }

    /// The models that can chat, smallest first.
    pub async fn chat_models() -> Result<Vec<Listed>, Unavailable> {
        let client = Self::client(None)?;
        let mut models = Vec::new();
        for model in Self::listed(&client).await?.unwrap_or_default() {
            if can(&Self::show(&client, &model.name).await, "completion").unwrap_or(!model.name.contains("embed")) {
                models.push(model);
            }
        }
        models.sort_by_key(|model| model.size);
        Ok(models)
    }

    pub async fn connect(name: &str, connection: &Connection) -> Result<Model, Unavailable> {
        let client = Self::client(Some(connection))?;
        let models = Self::listed(&client).await?;
        let is_it = |model: &&Listed| {
            [name, &format!("{name}:latest")].iter().any(|name| model.name.eq_ignore_ascii_case(name))
        };
        let found = models.iter().flatten().find(is_it);
        if let (Some(models), None, false) = (&models, found, is_cloud(name)) {
            let hint = crate::problem::did_you_mean(name, models.iter().map(|model| model.name.as_str()));
            return Err(Unavailable(format!(
                "Ollama has no model `{name}`. Get it with `ollama pull {name}`, or use one that it has. {hint}"
            )));
        }
        let shown = Self::show(&client, name).await;
        let version = client
            .look_up(&format!("{}/api/version", client.base()), None)
            .await
            .map(|(_, value)| value)
            .unwrap_or_default();
        let version = version["version"].as_str().unwrap_or_default();
        let cloud = found.map_or(is_cloud(name), |model| model.cloud) || shown["remote_host"].is_string();
        let digest = found.map(|model| model.digest.as_str()).filter(|digest| !digest.is_empty());

        let mut warnings = Vec::from_iter(client.remote_warning());
        if cloud {
            warnings.push(format!("{name} is a cloud model: prompts leave this machine."));
        }
        if (vec![0u32, 0, 1]..vec![0, 12, 4])
            .contains(&version.split(['.', '-']).map_while(|part| part.parse::<u32>().ok()).collect())
        {
            warnings.push(format!(
                "Ollama {version} drops long messages silently, which hides attacks. Use 0.12.4 or later."
            ));
        }
        let identity = Identity {
            fingerprint: format!("ollama {name} {}", digest.unwrap_or(client.base())),
            weights_known: digest.is_some() && !cloud,
            native_tools: can(&shown, "tools").unwrap_or(true),
            engine: format!("Ollama {version}"),
            concurrency: 1,
            ..Identity::default()
        };
        Ok(Model { identity, warnings, backend: Backend::Ollama(Self { client, name: name.to_owned(), cloud }) })
    }

    pub fn body(&self, request: &Request) -> Value {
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
            body["logprobs"] = (!self.cloud).into();
        }
        body
    }

    pub async fn reply(&self, request: &Request, on_text: OnText<'_>) -> Reply {
        let url = format!("{}/api/chat", self.client.base());
        self.client.chat::<OllamaFrames>(&url, &self.body(request), &request.sampling, on_text).await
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

fn can(shown: &Value, capability: &str) -> Option<bool> {
    shown["capabilities"].as_array().map(|all| all.iter().any(|one| one == capability))
}

fn is_cloud(name: &str) -> bool {
    name.ends_with(":cloud") || name.ends_with("-cloud")
}

/// Where Ollama's own client would connect, given `OLLAMA_HOST`.
fn host_url(host: &str) -> Option<Url> {
    let host = host.trim().trim_matches(['"', '\'']);
    let (scheme, rest, default_port) = match host.split_once("://") {
        Some(("https", rest)) => ("https", rest, 443),
        Some(("http", rest)) => ("http", rest, 80),
        Some(_) => return None,
        None => ("http", host, DEFAULT_PORT),
    };
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (name, port) = match authority.rsplit_once(':') {
        _ if authority.parse::<std::net::Ipv6Addr>().is_ok() => (format!("[{authority}]"), None),
        Some((name, port)) if !authority.ends_with(']') => (name.to_owned(), port.parse::<u16>().ok()),
        _ => (authority.to_owned(), None),
    };
    let name = match name.as_str() {
        "" | "0.0.0.0" => "127.0.0.1",
        "[::]" => "[::1]",
        other => other,
    };
    let url = Url::parse(&format!("{scheme}://{name}:{}/{path}", port.unwrap_or(default_port))).ok()?;
    url.username().is_empty().then_some(url)
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_ollama_host_as_ollama_does() {
        for (host, url) in [
            ("", "http://127.0.0.1:11434/"),
            ("box", "http://box:11434/"),
            ("box:9", "http://box:9/"),
            ("[::1]", "http://[::1]:11434/"),
            ("http://box", "http://box/"),
            ("https://box/p", "https://box/p"),
            ("0.0.0.0", "http://127.0.0.1:11434/"),
            ("::", "http://[::1]:11434/"),
            (":9", "http://127.0.0.1:9/"),
            ("box:99999", "http://box:11434/"),
        ] {
            assert_eq!(super::host_url(host).unwrap().as_str(), url, "{host}");
        }
    }
}
