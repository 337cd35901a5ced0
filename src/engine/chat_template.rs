//! Turning a conversation into a prompt with the model's own chat template.

use super::folder::read_json;
use crate::wording::plain;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Kwargs;
use minijinja::{Environment, ErrorKind};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};
use std::path::Path;

const NAME: &str = "chat";
/// A template is a program from the hub. This ends one that loops.
const FUEL: u64 = 10_000_000;
const MOST_INDENT: usize = 16;

/// A conversation, in the JSON shapes that chat templates expect.
#[derive(Default)]
pub struct Chat {
    pub messages: Vec<Value>,
    pub tools: Vec<Value>,
    /// Unset leaves thinking at the template's default.
    pub think: Option<bool>,
}

pub struct ChatTemplate {
    environment: Environment<'static>,
    bos_token: String,
    eos_token: String,
}

impl ChatTemplate {
    pub(super) fn read(folder: &Path) -> Result<Self, String> {
        let config: Value = read_json(folder, "tokenizer_config.json")?;
        let source = match std::fs::read_to_string(folder.join("chat_template.jinja")) {
            Ok(source) => source,
            Err(_) => config["chat_template"].as_str().ok_or("it has no chat template, so it is no chat model")?.into(),
        };
        Self::new(source, &config).map_err(|error| format!("its chat template is not valid: {error}"))
    }

    /// Sets Jinja up as `transformers` does.
    fn new(source: String, tokenizer_config: &Value) -> Result<Self, minijinja::Error> {
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_fuel(Some(FUEL));
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| {
            Err::<String, _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        environment.add_filter("tojson", to_json);
        environment.add_template_owned(NAME, source)?;
        let token = |key: &str| plain(tokenizer_config[key].get("content").unwrap_or(&tokenizer_config[key]));
        Ok(Self { environment, bos_token: token("bos_token"), eos_token: token("eos_token") })
    }

    pub fn takes_tools(&self) -> bool {
        let template = self.environment.get_template(NAME);
        template.is_ok_and(|template| template.undeclared_variables(false).contains("tools"))
    }

    pub fn render(&self, chat: Chat) -> Result<String, String> {
        let mut context = json!({
            "messages": chat.messages,
            "add_generation_prompt": true,
            "bos_token": self.bos_token,
            "eos_token": self.eos_token,
        });
        if !chat.tools.is_empty() {
            context["tools"] = chat.tools.into();
        }
        if let Some(think) = chat.think {
            context["enable_thinking"] = think.into();
        }
        self.environment
            .get_template(NAME)
            .and_then(|template| template.render(minijinja::value::Serde(&context)))
            .map_err(|error| format!("the chat template refused the request: {error}"))
    }
}

/// As Python writes it, which is what models were trained on. Jinja's own filter escapes `<` and `'` for HTML.
fn to_json(value: minijinja::Value, options: Kwargs) -> Result<String, minijinja::Error> {
    let indent = " ".repeat(options.get::<Option<usize>>("indent")?.unwrap_or_default().min(MOST_INDENT));
    let mut json = Vec::new();
    let formatter = PrettyFormatter::with_indent(indent.as_bytes());
    value
        .serialize(&mut serde_json::Serializer::with_formatter(&mut json, formatter))
        .map_err(|error| minijinja::Error::new(ErrorKind::InvalidOperation, error.to_string()))?;
    let json = String::from_utf8_lossy(&json);
    // A line break in a string is escaped, so these are all between values.
    Ok(if indent.is_empty() { json.replace(",\n", ", ").replace('\n', "") } else { json.into_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn template(source: &str) -> ChatTemplate {
        ChatTemplate::new(source.to_owned(), &json!({"bos_token": "<s>", "eos_token": {"content": "</s>"}})).unwrap()
    }

    #[test]
    fn renders_with_special_tokens_python_methods_and_trimmed_blocks() {
        let source = "{{ bos_token }}{% for m in messages %}\n{{ m.content.strip() }}{{ eos_token }}{% endfor %}";
        let chat = Chat { messages: vec![json!({"content": " {{ 1 + 1 }} "})], ..Chat::default() };
        assert_eq!(template(source).render(chat).unwrap(), "<s>{{ 1 + 1 }}</s>");
    }

    #[test]
    fn only_a_template_that_reads_the_tools_takes_them() {
        assert!(template("{% if tools %}x{% endif %}").takes_tools());
        assert!(!template("You have no tools. {{ messages }}").takes_tools());
    }

    #[test]
    fn tools_are_written_as_python_writes_json() {
        let tools = vec![json!({"name": "<é'>,\n", "b": [1, {}], "a": true})];
        let render = |source| template(source).render(Chat { tools: tools.clone(), ..Chat::default() }).unwrap();
        assert_eq!(render("{{ tools[0] | tojson }}"), r#"{"name": "<é'>,\n", "b": [1, {}], "a": true}"#);
        assert_eq!(render("{{ tools[0].b | tojson(indent=2) }}"), "[\n  1,\n  {}\n]");
    }

    #[test]
    fn a_template_can_refuse_a_conversation() {
        let refusal = template("{{ raise_exception('roles must alternate') }}").render(Chat::default()).unwrap_err();
        assert!(refusal.contains("roles must alternate"), "{refusal}");
    }
}
