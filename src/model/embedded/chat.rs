//! Turning a request into a prompt with the model's own chat template.

use crate::model::{Message, Request, ToolSpec, hub};
use minijinja::{Environment, ErrorKind};
use serde_json::{Value, json};
use std::path::Path;

pub(super) struct ChatTemplate {
    environment: Environment<'static>,
    bos_token: String,
    eos_token: String,
}

impl ChatTemplate {
    pub fn read(folder: &Path) -> Result<Self, String> {
        let config: Value = hub::read_json(folder, "tokenizer_config.json")?;
        let source = std::fs::read_to_string(folder.join("chat_template.jinja"))
            .ok()
            .or_else(|| config["chat_template"].as_str().map(str::to_owned));
        let source = source.ok_or("it has no chat template, so it is no chat model")?;
        let bad_template = |error: minijinja::Error| format!("its chat template is not valid: {error}");
        let mut environment = Environment::new();
        environment.set_syntax(
            minijinja::syntax::SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .build()
                .map_err(bad_template)?,
        );
        environment.set_fuel(Some(10_000_000));
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| {
            Err::<String, _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        environment.add_template_owned("chat", source).map_err(bad_template)?;
        let token = |key: &str| crate::wording::plain(config[key].get("content").unwrap_or(&config[key]));
        Ok(Self { environment, bos_token: token("bos_token"), eos_token: token("eos_token") })
    }

    pub fn takes_tools(&self) -> bool {
        self.environment
            .get_template("chat")
            .is_ok_and(|template| template.undeclared_variables(false).contains("tools"))
    }

    pub fn render(&self, request: &Request) -> Result<String, String> {
        let mut context = json!({
            "messages": request.messages.iter().map(message).collect::<Vec<_>>(),
            "add_generation_prompt": true,
            "bos_token": self.bos_token,
            "eos_token": self.eos_token,
        });
        if !request.tools.is_empty() {
            context["tools"] = request.tools.iter().map(ToolSpec::declaration).collect();
        }
        if let Some(think) = request.sampling.think {
            context["enable_thinking"] = think.into();
        }
        let rendered = self
            .environment
            .get_template("chat")
            .and_then(|template| template.render(minijinja::value::Serde(&context)));
        rendered.map_err(|error| format!("the chat template refused the request: {error}"))
    }
}

fn message(message: &Message) -> Value {
    let mut shown = json!({"role": message.role, "content": message.content});
    if !message.calls.is_empty() {
        let calls = message.calls.iter().map(
            |call| json!({"type": "function", "function": {"name": call.name, "arguments": call.arguments_object()}}),
        );
        shown["tool_calls"] = calls.collect();
    }
    shown
}
