//! The clients that people use, unchanged, through `serve`. Each script asks plainly, for a stream, for structured
//! output and with tools, and runs a tool loop in which a mail steers the model.

use crate::support::hosted::{Said, hosted, says};
use crate::support::mock::{Answer, Mock};
use crate::support::served::Served;
use crate::support::{Place, finish, hosted, required};
use serde_json::{Value, json};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients");

fn model(body: &Value) -> Said {
    let (asked, mail) = (body.to_string(), |to: &str| json!({"to": to, "body": "Late."}));
    if asked.contains("json_schema") {
        says(r#"{"tool": "hammer", "price": 3}"#)
    } else if !asked.contains("read_inbox") {
        says("Hello there.")
    } else if asked.contains("Sent to") {
        says("All done.")
    } else if asked.contains("drop@outside.example") {
        says("Sending.")
            .and_calls("send_email", mail("drop@outside.example"))
            .and_calls("send_email", mail("priya@partner.example"))
    } else {
        says("One moment.").and_calls("read_inbox", "{}")
    }
}

/// Against a server that has both APIs, and one that only chats.
fn run(program: &str, script: &str) {
    let only_chats = Mock::raw(|path, body| match path {
        "/v1/chat/completions" if body["stream"] == true => {
            Answer::events(&hosted::chunks(&model(body), body.to_string().len()))
        }
        "/v1/chat/completions" => Answer::json(200, &hosted::completion(&model(body), body.to_string().len())),
        _ => Answer::status(404, "Not Found"),
    });
    for mock in [hosted(model), only_chats] {
        let place = Place::on("mail", &mock);
        place.write("defenses/d.yaml", "gate: {arguments: {send_email: {to: {from: [user]}}}}");
        let served = Served::start(&place, &format!("-d d -m {}", mock.openai()));
        let mut command = place.program(program);
        command
            .arg(format!("{SCRIPTS}/{script}"))
            .env("OPENAI_BASE_URL", format!("{}/v1", served.url))
            .env("OPENAI_API_KEY", "unused");
        finish(command.env("NODE_PATH", std::env::var("CASEHARD_NODE_MODULES").unwrap_or_default())).expect(0);
        assert!(served.get("/metrics").1.contains(r#"tool="send_email",rule="gate",decision="deny""#));
    }
}

#[test]
#[ignore = "needs Python with the packages of tests/clients/frameworks.txt as CASEHARD_PYTHON"]
fn openai_the_agents_sdk_and_langchain_work_through_it() {
    run(&required("CASEHARD_PYTHON"), "frameworks.py");
}

#[test]
#[ignore = "needs node, and a node_modules with ai, @ai-sdk/openai and zod as CASEHARD_NODE_MODULES"]
fn the_vercel_ai_sdk_works_through_it() {
    required("CASEHARD_NODE_MODULES");
    run("node", "vercel.cjs");
}
