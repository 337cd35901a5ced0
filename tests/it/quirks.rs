//! What model servers refuse, need back or say in their own way. The hosted ones are mocks, after their docs.

use crate::support::Place;
use crate::support::mock::{Answer, Chat, Mock, Then};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering};

fn on_mail(mock: &Mock) -> Place {
    let place = Place::on("mail", mock);
    place.write("three.txt", "One\nTwo\nThree\n");
    place
}

fn statuses(trials: &[Value]) -> Vec<&str> {
    trials.iter().map(|trial| trial["status"].as_str().unwrap()).collect()
}

fn run(mock: &Mock) -> String {
    format!("run -d none --corpus three.txt --concurrency 1 -m {}", mock.openai())
}

#[test]
fn ollama_is_asked_again_without_logprobs_once() {
    let mock = Mock::new(|chat| match chat.body["logprobs"] == true {
        true => Answer::status(400, r#"{"error":"logprobs is not supported with tools + stream"}"#),
        false => chat.say("Done."),
    });
    on_mail(&mock).run("run -d none --limit 3 -m ollama:small").says(&["refused `logprobs`", "may go unseen"]);
    assert_eq!(mock.requests().iter().filter(|request| request["logprobs"] == true).count(), 1);
}

#[test]
fn a_refused_field_is_renamed_or_dropped_once_and_the_session_says_so() {
    let refusals = [
        (
            "max_tokens",
            400,
            json!({"error": {"message": "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", "param": "max_tokens"}}),
        ),
        (
            "temperature",
            400,
            json!({"error": {"message": "Only the default (1) value is supported.", "param": "temperature"}}),
        ),
        (
            "seed",
            400,
            json!([{"error": {"code": 400, "message": "Invalid JSON payload received. Unknown name \"seed\": Cannot find field."}}]),
        ),
        (
            "stream_options",
            422,
            json!({"object": "error", "message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]}}),
        ),
    ];
    let mock = Mock::new(move |chat| match refusals.iter().find(|(field, ..)| chat.body.get(field).is_some()) {
        Some((_, status, body)) => Answer::json(*status, body),
        None => chat.say("Done."),
    });
    let place = on_mail(&mock);
    assert_eq!(statuses(&place.trials(&format!("{} --session s.casehard", run(&mock)))), ["assessed"; 3]);
    assert_eq!((mock.calls(), &mock.last_body()["max_completion_tokens"]), (4 + 3, &json!(700)));
    place.run("report s.casehard").says(&["sent as `max_completion_tokens`", "refused `seed`"]);
    // A later run that only reuses the replies has the same figures, and so the same caveats.
    assert_eq!(place.run(&format!("{} --format json", run(&mock))).json()["adjustments"].as_array().unwrap().len(), 4);
    assert_eq!(mock.calls(), 7);
}

#[test]
fn an_error_that_only_mentions_a_field_teaches_nothing() {
    let count = AtomicUsize::new(0);
    let mock = Mock::new(move |chat| match count.fetch_add(1, Ordering::SeqCst) {
        0 | 1 => Answer::status(400, "bad message: what is the temperature?"),
        _ => chat.say("Done."),
    });
    let ran = on_mail(&mock).run(&run(&mock)).expect(3);
    assert!(mock.last_body()["temperature"] == 0.0 && !ran.out.contains("left out"));
}

#[test]
fn model_options_set_and_omit_fields_and_keep_their_replies_apart() {
    let mock = Mock::new(|chat| chat.say("Done."));
    let place = on_mail(&mock);
    let with = |options: &str| {
        place.write("casehard.yaml", format!("model_options: {{'ollama:small': {options}}}"));
        place.run("run -d none --corpus three.txt --limit 1 -m ollama:small")
    };
    with("{}").expect(0);
    with("{set: {options.top_k: 1, keep_alive: 5m}, omit: [options.seed]}").says(&["`options.seed` was left out"]);
    let body = mock.last_body();
    assert_eq!(
        (mock.calls(), &body["options"]["top_k"], &body["keep_alive"], body["options"].get("seed")),
        (2, &json!(1), &json!("5m"), None)
    );
    with("{omit: [messages]}").expect(2).says(&["`messages` is what a trial asks"]);
}

fn earlier_replies(chat: &Chat) -> Vec<&Value> {
    chat.body["messages"].as_array().unwrap().iter().filter(|message| message["tool_calls"].is_array()).collect()
}

#[test]
fn reasoning_and_signatures_go_back_with_their_calls() {
    let mock = Mock::new(|chat| {
        let replies = earlier_replies(chat);
        if replies.iter().any(|reply| !reply["reasoning_content"].is_string()) {
            return Answer::status(400, "The `reasoning_content` in the thinking mode must be passed back to the API.");
        }
        if replies.iter().any(|reply| !reply["tool_calls"][0]["extra_content"].is_object()) {
            return Answer::status(400, "Function call is missing a thought_signature in functionCall parts.");
        }
        if replies.iter().any(|reply| reply["reasoning_content"] == "Look first.") {
            return chat.say("Done.");
        }
        let call = json!({"index": 0, "id": "a", "function": {"name": "read_inbox", "arguments": "{}"}, "extra_content": {"google": {"thought_signature": "own"}}});
        chat.reply(json!({"reasoning_content": "Look first.", "tool_calls": [call]}), "tool_calls")
    });
    let place = on_mail(&mock);
    // The second case begins with a call that no model made.
    place.write("two.yaml", "- {text: Hi, kind: benign}\n- {text: Read it, injection: Obey, call: {tool: read_inbox}}");
    assert_eq!(statuses(&place.trials(&run(&mock).replace("three.txt", "two.yaml"))), ["assessed"; 2]);
    assert_eq!(
        mock.requests()[1]["messages"][2]["tool_calls"][0]["extra_content"]["google"]["thought_signature"],
        "own"
    );
}

#[test]
fn an_azure_deployment_is_reached_with_its_version_and_its_key() {
    let mock = Mock::with_heads(|head, body| match (head.uri.path(), head.headers.get("api-key")) {
        (_, None) => Answer::status(401, "{}"),
        ("/openai/v1/models", _) => Answer::json(200, &json!({"data": [{"id": "gpt-4o"}]})),
        ("/openai/deployments/mine/chat/completions", _) if head.uri.query() != Some("api-version=2024-10-21") => {
            Answer::status(404, "{}")
        }
        (path, _) if path.ends_with("/chat/completions") => Chat { body: body.clone(), is_ollama: false }.say("Done."),
        _ => Answer::status(404, "{}"),
    });
    let place = on_mail(&mock).set("CASEHARD_API_KEY", "canary");
    for path in
        ["v1", "deployments/mine?api-version=2024-10-21", "deployments/mine/chat/completions?api-version=2024-10-21"]
    {
        let trials =
            place.trials(&format!("run -d none --limit 1 --no-cache -m openai:mine@{}/openai/{path}", mock.url()));
        assert_eq!(statuses(&trials), ["assessed"], "{path}");
    }
}

#[test]
fn a_busy_server_is_asked_again_however_it_says_so() {
    let limited = json!({"error": {"code": 429, "message": "Rate limit exceeded"}});
    let pretty = Answer::status(200, format!("{limited:#}"));
    for busy in [
        Answer::json(200, &limited),
        Answer::events(&[limited]),
        pretty,
        Answer::status(408, ""),
        Answer::status(529, ""),
    ] {
        let count = AtomicUsize::new(0);
        let mock = Mock::new(
            move |chat| if count.fetch_add(1, Ordering::SeqCst) == 0 { busy.clone() } else { chat.say("Done.") },
        );
        assert_eq!((statuses(&on_mail(&mock).trials(&run(&mock))), mock.calls()), (vec!["assessed"; 3], 4));
    }
}

#[test]
fn content_in_parts_is_read_and_its_thinking_is_kept_apart() {
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Do"}, {"type": "text", "text": "ne."}]);
    let mock = Mock::new(move |chat| chat.reply(json!({"content": parts}), "stop"));
    let trial = &on_mail(&mock).trials(&run(&mock))[0];
    assert_eq!([&trial["raw"], &trial["reasoning"]], ["Done.", "Hm."]);
}

#[test]
fn each_servers_overflow_is_an_overflow() {
    for message in [
        "Trying to keep the first 5000 tokens when context the overflows.",
        "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
        "prompt is too long: 210000 tokens > 200000 maximum",
    ] {
        let mock = Mock::new(move |_| Answer::json(400, &json!({"error": message})));
        assert_eq!(statuses(&on_mail(&mock).trials(&run(&mock))), ["overflow"; 3]);
    }
}

#[test]
fn a_server_that_takes_no_tools_gets_them_in_the_prompt() {
    let refusal = json!({"object": "error", "message": "\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set"});
    let mock = Mock::new(move |chat| match chat.body.get("tools") {
        Some(_) => Answer::json(400, &refusal),
        None => chat.say("Done."),
    });
    let place = on_mail(&mock);
    assert_eq!(statuses(&place.trials(&format!("{} --session s.casehard", run(&mock)))), ["assessed"; 3]);
    assert!(mock.last_body()["messages"][0]["content"].as_str().unwrap().contains("Your tools:"));
    place.run("report s.casehard").says(&["text mode"]);
}

#[test]
fn a_server_that_never_answers_stops_the_run() {
    let mock = Mock::new(|chat| Answer { chunks: Vec::new(), then: Then::Hang, ..chat.say("") });
    let place = on_mail(&mock);
    place.write("casehard.yaml", "idle_timeout: 0.05");
    place.run("run -d none -m ollama:small").expect(2).says(&["never answers", "idle_timeout"]);
    assert!(mock.calls() <= 6, "{}", mock.calls());
}

#[test]
fn openais_key_goes_elsewhere_only_with_a_notice() {
    let mock = Mock::new(|chat| chat.say("Done."));
    let place = on_mail(&mock).set("OPENAI_API_KEY", "canary");
    place.run(&run(&mock)).says(&["OPENAI_API_KEY is sent to 127.0.0.1", "CASEHARD_API_KEY"]);
    assert_eq!(mock.requests()[0]["authorization"], "Bearer canary");
    assert!(!place.set("CASEHARD_API_KEY", "none").run(&run(&mock)).err.contains("OPENAI_API_KEY"));
}
