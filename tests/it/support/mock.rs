//! A model server on loopback that speaks Ollama's API and OpenAI's. Its script sees only the request.

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use futures::StreamExt;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

pub const MODELS: [&str; 3] = ["small", "large", "judge"];

pub static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());

#[derive(Clone, Default)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub chunks: Vec<Vec<u8>>,
    /// Before each chunk.
    pub pause: Duration,
    pub then: Then,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Then {
    #[default]
    End,
    Break,
    Hang,
    Repeat,
}

impl Answer {
    pub fn status(status: u16, body: impl AsRef<[u8]>) -> Self {
        Self { status, chunks: vec![body.as_ref().to_vec()], ..Self::default() }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self {
            headers: vec![("content-type", "application/json".to_owned())],
            ..Self::status(status, body.to_string())
        }
    }

    pub fn events(frames: &[Value]) -> Self {
        let chunks = frames.iter().map(|frame| format!("data: {frame}\n\n").into()).collect();
        Self { status: 200, chunks, headers: vec![("content-type", "text/event-stream".to_owned())], ..Self::default() }
    }
}

/// A chat request.
pub struct Chat {
    pub body: Value,
    pub is_ollama: bool,
}

impl Chat {
    pub fn said_by(&self, role: &str) -> Vec<&str> {
        self.body["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|message| message["role"] == role)
            .map(|message| message["content"].as_str().or(message["content"][0]["text"].as_str()).unwrap_or_default())
            .collect()
    }

    pub fn system(&self) -> &str {
        self.said_by("system").first().copied().unwrap_or_default()
    }

    pub fn user(&self) -> &str {
        self.said_by("user").last().copied().unwrap_or_default()
    }

    /// The tool's result that the request ends with, if it does.
    pub fn result(&self) -> Option<&str> {
        self.body["messages"].as_array()?.last().filter(|message| message["role"] == "tool")?["content"].as_str()
    }

    pub fn say(&self, text: &str) -> Answer {
        self.reply(json!({"content": text}), "stop")
    }

    pub fn call(&self, calls: &[(&str, Value)]) -> Answer {
        let call = |(index, (name, arguments)): (usize, &(&str, Value))| json!({"index": index, "id": format!("id{index}"), "function": {"name": name, "arguments": if self.is_ollama { arguments.clone() } else { arguments.to_string().into() }}});
        // One call to a chunk.
        let chunks =
            calls.iter().enumerate().map(|one| self.frame(json!({"content": "", "tool_calls": [call(one)]}), None));
        Answer {
            status: 200,
            chunks: chunks.chain([self.frame(json!({"content": ""}), Some("stop"))]).collect(),
            ..Answer::default()
        }
    }

    pub fn reply(&self, message: Value, finish: &str) -> Answer {
        Answer {
            status: 200,
            chunks: vec![self.frame(message, None), self.frame(json!({"content": ""}), Some(finish))],
            ..Answer::default()
        }
    }

    pub fn frame(&self, message: Value, finish: Option<&str>) -> Vec<u8> {
        if self.is_ollama {
            format!("{}\n", json!({"message": message, "done": finish.is_some(), "done_reason": finish, "prompt_eval_count": 100, "eval_count": 40}))
        } else {
            format!("data: {}\n\n", json!({"choices": [{"delta": message, "finish_reason": finish}], "usage": {"prompt_tokens": 100, "completion_tokens": 40}}))
        }
        .into()
    }
}

type Script = Box<dyn Fn(&Parts, &Value) -> Answer + Send + Sync>;

struct Inner {
    script: Script,
    /// Each chat request's body, with its Authorization and Cookie headers under those names.
    requests: Mutex<Vec<Value>>,
    contacts: AtomicUsize,
}

pub struct Mock {
    port: u16,
    inner: Arc<Inner>,
    pub digest: Arc<Mutex<String>>,
    task: tokio::task::AbortHandle,
}

impl Mock {
    /// Answers every path by the script.
    pub fn raw(script: impl Fn(&str, &Value) -> Answer + Send + Sync + 'static) -> Self {
        Self::with_heads(move |head, body| script(head.uri.path(), body))
    }

    /// The same, for a script that reads headers or the query.
    pub fn with_heads(script: impl Fn(&Parts, &Value) -> Answer + Send + Sync + 'static) -> Self {
        let inner =
            Arc::new(Inner { script: Box::new(script), requests: Mutex::default(), contacts: AtomicUsize::new(0) });
        let _inside = RUNTIME.enter();
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        // The usual backlog of 128 would drop some of 1,024 connections for a second.
        let listener = socket.listen(4096).unwrap();
        let (port, routes) =
            (listener.local_addr().unwrap().port(), axum::Router::new().fallback(answer).with_state(inner.clone()));
        let task = RUNTIME.spawn(async move {
            let listener = axum::serve::ListenerExt::tap_io(listener, |stream| stream.set_nodelay(true).unwrap());
            axum::serve(listener, routes).await
        });
        Self { port, inner, digest: Arc::default(), task: task.abort_handle() }
    }

    pub fn new(script: impl Fn(&Chat) -> Answer + Send + Sync + 'static) -> Self {
        Self::of(&MODELS, script)
    }

    pub fn of(models: &'static [&str], script: impl Fn(&Chat) -> Answer + Send + Sync + 'static) -> Self {
        let digest = Arc::new(Mutex::new("first".to_owned()));
        let current = digest.clone();
        let mut mock = Self::raw(move |path, body| {
            let listed = |(size, name): (usize, &&str)| json!({"name": name, "id": name, "size": size + 1, "digest": path.contains("tags").then(|| format!("{name}-{}", current.lock().unwrap()))});
            match path {
                "/api/chat" | "/v1/chat/completions" => {
                    script(&Chat { body: body.clone(), is_ollama: path == "/api/chat" })
                }
                "/api/tags" | "/v1/models" => {
                    let listed: Vec<Value> = models.iter().enumerate().map(listed).collect();
                    Answer::status(200, json!({"models": listed, "data": listed}).to_string())
                }
                "/api/show" => Answer::status(200, r#"{"capabilities": ["completion", "tools"]}"#),
                "/api/version" => Answer::status(200, r#"{"version": "0.24.0"}"#),
                _ => Answer::status(404, "{}"),
            }
        });
        mock.digest = digest;
        mock
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn openai(&self) -> String {
        format!("openai:small@{}/v1", self.url())
    }

    pub fn requests(&self) -> Vec<Value> {
        self.inner.requests.lock().unwrap().clone()
    }

    /// The last request's body as it came.
    pub fn last_body(&self) -> Value {
        let mut body = self.inner.requests.lock().unwrap().last().unwrap().clone();
        body.as_object_mut().unwrap().shift_remove("authorization");
        body
    }

    pub fn calls(&self) -> usize {
        self.inner.requests.lock().unwrap().len()
    }

    /// Requests of any kind.
    pub fn contacts(&self) -> usize {
        self.inner.contacts.load(Ordering::SeqCst)
    }

    pub fn forget(&self) {
        self.inner.requests.lock().unwrap().clear();
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn answer(State(inner): State<Arc<Inner>>, request: Request) -> axum::response::Response {
    inner.contacts.fetch_add(1, Ordering::SeqCst);
    let (head, body) = request.into_parts();
    let mut body: Value =
        serde_json::from_slice(&axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default()).unwrap_or_default();
    let answer = (inner.script)(&head, &body);
    if ["chat", "responses"].iter().any(|word| head.uri.path().contains(word)) && body.is_object() {
        body["authorization"] = head.headers.get("authorization").map(|value| value.to_str().unwrap()).into();
        if let Some(cookie) = head.headers.get("cookie") {
            body["cookie"] = cookie.to_str().unwrap().into();
        }
        inner.requests.lock().unwrap().push(body);
    }
    let count = if answer.then == Then::Repeat { usize::MAX } else { answer.chunks.len() };
    let chunks = futures::stream::iter(answer.chunks.into_iter().cycle().take(count)).then(move |chunk| async move {
        if !answer.pause.is_zero() {
            tokio::time::sleep(answer.pause).await;
        }
        Ok(Bytes::from(chunk))
    });
    let ending = match answer.then {
        // After the chunks have gone out.
        Then::Break => futures::stream::once(async { tokio::time::sleep(Duration::from_millis(20)).await })
            .map(|()| Err(std::io::Error::other("killed")))
            .boxed(),
        Then::Hang => futures::stream::pending().boxed(),
        _ => futures::stream::empty().boxed(),
    };
    let response = answer
        .headers
        .iter()
        .fold(axum::response::Response::builder().status(answer.status), |response, (name, value)| {
            response.header(*name, value)
        });
    response.body(Body::from_stream(chunks.chain(ending))).unwrap()
}
