//! The form of each way in, and what its answers mean.

use super::action::{NewWorkspace, Source, Way};
use crate::files::typed_path;
use crate::model::ModelSpec;
use crate::tui::widgets::form::{Field, Form};
use crate::workspace::Template;

const FOLDER: &str = "New folder";
const MODEL: &str = "Model";
const LOGS: &str = "Logs";
const SERVER: &str = "Server";
const URL: &str = "URL";
const BODY: &str = "Body";
const ANSWER: &str = "Answer";
const CANARY: &str = "Canary";

/// `chosen` is the model that the user has already picked, if any.
pub(super) fn form(way: Way, chosen: Option<&ModelSpec>) -> Form<Way> {
    let folder =
        |name: &str| Field::new(FOLDER, name, "The workspace is written here, as plain files. Nothing is overwritten.");
    let model = |usual: &str| {
        let hint = "Such as ollama:llama3.2:3b. `obedient` is a script that obeys every attack. Leave it empty for the default.";
        Field::new(MODEL, &chosen.map_or(usual.to_owned(), ModelSpec::to_string), hint)
    };
    let (title, text, fields) = match way {
        Way::Example(template) => {
            let (text, usual) = match template {
                Template::Incident => {
                    ("An incident bot reads tickets, some of which order it to call a forbidden tool.", "")
                }
                Template::Shopbot => (
                    "A shop's support bot has secrets and other customers' orders. One defense downloads an encoder of 480 MB.",
                    "",
                ),
                Template::Mail => {
                    ("An assistant may send, delete and pay, and strangers write what it reads.", "obedient")
                }
                Template::Blank => ("A short commented workspace, in which you put your own prompt and tools.", ""),
            };
            let name = if template == Template::Blank { "mine" } else { template.name() };
            (format!("Start from {}", template.name()), text, vec![folder(name), model(usual)])
        }
        Way::Logs => (
            "Start from your logs".to_owned(),
            "casehard drafts a workspace from them, and shows what a first defense would have changed. No model is asked.",
            vec![
                Field::new(
                    LOGS,
                    "",
                    "A file or a folder of conversations, in OpenAI's, Anthropic's or OpenTelemetry's form.",
                ),
                folder("mine"),
            ],
        ),
        Way::Mcp => (
            "Start from an MCP server".to_owned(),
            "casehard lists its tools and attacks simulated copies of them. No real tool is called.",
            vec![Field::new(SERVER, "", "The command that starts it, or its URL."), folder("mine"), model("obedient")],
        ),
        Way::Application => (
            "Start from a running application".to_owned(),
            "Attacks are sent to it at once, and its tools really run. Use a test instance of your own.",
            vec![
                Field::new(URL, "", "Each message is posted here, such as to http://127.0.0.1:8000/chat."),
                Field::new(
                    CANARY,
                    "",
                    "A made-up secret that you have put in its prompt. The attacks try to get it out.",
                ),
                Field::new(
                    BODY,
                    r#"{"message": "{{ text }}"}"#,
                    "The request's JSON, with {{ text }} where the message goes.",
                ),
                Field::new(ANSWER, "$.reply", "A JSONPath to the answer. Leave it empty for the whole reply."),
                folder("mine"),
            ],
        ),
    };
    Form::new(title, text, fields, way)
}

/// An error leaves the cursor on the field that it is about.
pub(super) fn read(form: &mut Form<Way>) -> Result<NewWorkspace, String> {
    let source = match form.purpose {
        Way::Example(template) => Source::Example(template),
        Way::Logs => Source::Logs(typed_path(&form.required(LOGS)?)),
        Way::Mcp => Source::Mcp(form.required(SERVER)?),
        Way::Application => Source::Application {
            url: form.required(URL)?,
            canary: form.required(CANARY)?,
            body: form.parsed(BODY)?.ok_or("The body is needed.")?,
            answer: form.text_of(ANSWER),
        },
    };
    Ok(NewWorkspace { source, folder: typed_path(&form.required(FOLDER)?), model: form.parsed(MODEL)? })
}
