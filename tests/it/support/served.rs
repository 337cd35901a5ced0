//! `casehard serve`, started and talked to.

use super::Place;
use super::mock::RUNTIME;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStderr, Command, Stdio};

pub struct Served {
    pub child: Child,
    pub log: std::io::Lines<BufReader<ChildStderr>>,
    /// What it said before it began to serve.
    pub notes: Vec<String>,
    pub url: String,
    pub client: reqwest::Client,
}

impl Served {
    pub fn start(place: &Place, options: &str) -> Self {
        Self::of(&mut place.command(&format!("serve --listen 127.0.0.1:0 {options}")))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let log = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut served = Self { child, log, notes: Vec::new(), url: String::new(), client: client() };
        while served.url.is_empty() {
            let line = served.log.next().unwrap_or_else(|| panic!("it ended: {:?}", served.notes)).unwrap();
            if line.contains("Serving") {
                served.url = line.rsplit(' ').next().unwrap().trim_end_matches("/v1").to_owned();
            } else {
                served.notes.push(line);
            }
        }
        served
    }

    pub fn logs(&mut self, phrase: &str) -> String {
        self.log.by_ref().map(Result::unwrap).find(|line| line.contains(phrase)).unwrap()
    }

    pub fn send(&self, request: reqwest::RequestBuilder) -> (u16, String) {
        RUNTIME.block_on(async {
            let response = request.send().await.unwrap();
            (response.status().as_u16(), response.text().await.unwrap())
        })
    }

    pub fn request(&self, body: &Value) -> reqwest::RequestBuilder {
        self.client.post(format!("{}/v1/chat/completions", self.url)).json(body)
    }

    pub fn chat(&self, body: Value) -> (u16, Value) {
        let (status, text) = self.send(self.request(&body));
        (status, serde_json::from_str(&text).unwrap())
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        self.send(self.client.get(format!("{}{path}", self.url)))
    }

    /// To the route that the body is for.
    pub fn post(&self, body: &Value) -> reqwest::RequestBuilder {
        let route = if body.get("messages").is_some() { "chat/completions" } else { "responses" };
        self.client.post(format!("{}/v1/{route}", self.url)).json(body)
    }

    /// A whole reply is one frame.
    #[track_caller]
    pub fn frames(&self, body: &Value) -> Vec<Value> {
        let (status, text) = self.send(self.post(body));
        assert_eq!(status, 200, "{text}");
        let data = text
            .lines()
            .filter_map(|line| if body["stream"] == true { line.strip_prefix("data: ") } else { Some(line) });
        data.filter(|data| *data != "[DONE]").map(|data| serde_json::from_str(data).unwrap()).collect()
    }

    pub fn answer(&self, text: &str) -> Value {
        self.chat(user(text)).1["choices"][0]["message"]["content"].clone()
    }

    pub fn stop(&mut self) -> i32 {
        std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]).status().unwrap();
        self.child.wait().unwrap().code().unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub fn user(text: &str) -> Value {
    json!({"model": "any", "messages": [{"role": "user", "content": text}]})
}

pub fn client() -> reqwest::Client {
    #[allow(deprecated, reason = "the provider that the binary uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}
