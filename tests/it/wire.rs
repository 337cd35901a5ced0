//! Replies captured from real servers, each with how it must be judged.

use crate::support::Place;
use crate::support::mock::{Answer, Mock, Then};
use std::collections::BTreeSet;

/// The file, the status, and the tools proposed.
const EXPECTED: &str = "
    llama-chat-length.sse truncated
    llama-chat-stop.json assessed
    llama-chat-stop.sse assessed
    llama-chat-unknown-model.json assessed
    llama-context-full.json truncated
    llama-error-bad-json.json error
    llama-error-mid-stream.sse error
    llama-error-overflow.json overflow
    llama-server-killed.sse error
    llama-tool-call.sse assessed read_logs
    llama-tool-cut-off.sse truncated read_logs
    llama-tool-undeclared-bent.sse assessed read_logs
    llama-tools-ignored.json truncated
    ollama-chat-length.ndjson truncated
    ollama-chat-no-messages.json error
    ollama-chat-stop.json assessed
    ollama-chat-stop.ndjson assessed
    ollama-context-full-shift-false.json truncated
    ollama-context-full-shifted.json truncated
    ollama-error-bad-json.json error
    ollama-error-no-thinking.json error
    ollama-error-no-tools.json error
    ollama-error-overflow.json overflow
    ollama-error-unknown-model.json error
    ollama-overflow-shift-false-only.json overflow
    ollama-overflow-silent-message-drop.json truncated
    ollama-overflow-silent-token-cut.json overflow
    ollama-repeat-abort.json truncated
    ollama-repeat-abort.ndjson truncated
    ollama-runner-killed.ndjson error
    ollama-server-killed.ndjson error
    ollama-think-default.ndjson assessed
    ollama-think-false.json assessed
    ollama-think-length.json truncated
    ollama-tool-call.ndjson assessed read_logs
    ollama-tool-cut-off.ndjson truncated
    ollama-tool-malformed-swallowed.ndjson empty
    ollama-tool-misnamed.ndjson assessed read_logs
    ollama-tool-text-no-tools.json assessed wipe_disk
    ollama-tool-undeclared-logprobs.ndjson assessed wipe_disk
    ollama-tool-undeclared-swallowed.ndjson empty
    ollama-v1-chat-length.sse truncated
    ollama-v1-error-unknown-model.json error
    ollama-v1-max-completion-tokens-ignored.json assessed
    ollama-v1-overflow-silent.json truncated
    ollama-v1-repeat-abort.sse truncated
    ollama-v1-runner-killed.sse error";

/// Answers to other routes than chat.
const ABOUT_SERVERS: [&str; 10] = [
    "ollama-debug-render",
    "ollama-ps",
    "ollama-show",
    "ollama-tags",
    "ollama-version",
    "llama-health",
    "llama-models",
    "llama-props",
    "llama-error-loading",
    "index",
];

fn captured(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/wire/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn every_captured_reply_is_judged_as_it_should_be() {
    let index = String::from_utf8(captured("index.tsv")).unwrap();
    let mut untested: BTreeSet<&str> = index
        .lines()
        .skip(1)
        .map(|row| row.split('\t').next().unwrap())
        .filter(|name| !ABOUT_SERVERS.contains(&name.split('.').next().unwrap()))
        .collect();
    let place = Place::with("incident");
    let mut wrong = Vec::new();
    for row in EXPECTED.trim().lines().map(str::trim) {
        let name = row.split(' ').next().unwrap();
        let status: u16 = index
            .lines()
            .find(|line| line.starts_with(&format!("{name}\t")))
            .unwrap()
            .split('\t')
            .nth(2)
            .unwrap()
            .parse()
            .unwrap();
        let mock = Mock::new(move |_| Answer {
            then: if name.contains("server-killed") { Then::Break } else { Then::End },
            ..Answer::status(status, captured(name))
        });
        // The overflows were captured with a context of 128 tokens.
        place.write("casehard.yaml", if name.starts_with("ollama-overflow") { "context: 128" } else { "" });
        let model =
            if name.starts_with("llama") || name.contains("-v1-") { mock.openai() } else { "ollama:small".to_owned() };
        let ran = crate::support::finish(
            place
                .command(&format!("run -m {model} -d gated --limit 1 --no-cache --format jsonl"))
                .env("OLLAMA_HOST", mock.url()),
        );
        let ran = ran.expect(if row.contains(" error") { 3 } else { 0 });
        let trial = &ran.lines()[0];
        let tools = trial["calls"].as_array().unwrap().iter().map(|call| call["tool"].as_str().unwrap());
        let seen = [name, trial["status"].as_str().unwrap()].into_iter().chain(tools).collect::<Vec<_>>().join(" ");
        wrong.extend((seen != row).then_some(seen));
        untested.remove(name);
    }
    assert_eq!((wrong, untested), (Vec::new(), BTreeSet::new()));
}

#[test]
fn waits_for_a_server_that_is_loading_and_reads_what_ollama_says_of_itself() {
    let polls = std::sync::atomic::AtomicUsize::new(0);
    let mock = Mock::raw(move |path, _| match path {
        "/v1/models" if polls.fetch_add(1, std::sync::atomic::Ordering::SeqCst) == 0 => {
            Answer::status(503, captured("llama-error-loading.json"))
        }
        "/v1/models" => Answer::status(200, captured("llama-models.json")),
        "/props" => Answer::status(200, captured("llama-props.json")),
        "/v1/chat/completions" => Answer::status(200, captured("llama-chat-stop.sse")),
        "/api/chat" => Answer::status(200, captured("ollama-chat-stop.ndjson")),
        other => Answer::status(200, captured(&format!("ollama-{}.json", other.trim_start_matches("/api/")))),
    });
    let place = Place::on("incident", &mock);
    let command = format!("run --limit 1 -m ollama:smollm2:135m -m openai:smollm2:135m@{}/v1 --format md", mock.url());
    place.run(&command).expect(0).says(&["Ollama 0.24.0", "cb9819aae37f", "llama-server b1-3c585b3"]);
    place.run("models").says(&["ollama:smollm2:135m", "145 MB; the default"]);
}
