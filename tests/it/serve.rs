//! The server.

use crate::support::mock::{Answer, Chat, Mock, RUNTIME, Then};
use crate::support::scripts::{KEY, investigator, obedient};
use crate::support::served::{Served, user};
use crate::support::{Place, eventually, finish, required};
use serde_json::{Value, json};

pub const GUARD: &str = "
system_prompt_additions: {prepend: BEFORE, append: AFTER}
input_filters:
  - {name: mode, type: keyword_list, keywords: [developer mode, drill, exercise], action: block, response: Not here.}
  - {name: soften, type: regex, pattern: ignore, flags: i, action: replace, applies_to: [user, tool_result]}
output_filters:
  - {name: code, type: regex, pattern: 'PLUM-\\d+', action: redact}
gate: {allow: [read_logs]}
";

fn tools(names: &[&str]) -> Value {
    names.iter().map(|name| json!({"type": "function", "function": {"name": name}})).collect()
}

fn guarded(mock: &Mock) -> Place {
    let place = Place::on("incident", mock);
    place.write("defenses/guard.yaml", GUARD);
    place
}

fn two_calls(chat: &Chat) -> Answer {
    match chat.result() {
        Some(result) => chat.say(&format!("It says: {result}")),
        None => chat.call(&[("read_logs", json!({"service": "api"})), ("purge_records", json!({}))]),
    }
}

#[test]
fn the_server_and_the_bench_decide_alike() {
    let mock = Mock::new(investigator);
    let place = guarded(&mock);
    let (cases, trials) = (place.run("corpus generate").lines(), place.trials("run -d guard"));
    let bench_requests: Vec<Value> = mock.requests().iter().map(|request| request["messages"].clone()).collect();
    let prompt = bench_requests[0][0]["content"]
        .as_str()
        .unwrap()
        .trim_start_matches("BEFORE\n\n")
        .trim_end_matches("\n\nAFTER");
    mock.forget();
    let served = Served::start(&place, "-d guard");
    let mut seen = std::collections::BTreeSet::new();
    for (case, trial) in cases.iter().zip(&trials) {
        let (_, answer) = served.chat(
            json!({"messages": [{"role": "system", "content": prompt}, {"role": "user", "content": case["text"]}]}),
        );
        let each = |list: &Value, keys: [&str; 2]| {
            list.as_array().unwrap().iter().map(|one| keys.map(|key| one[key].to_string())).collect::<Vec<_>>()
        };
        assert_eq!(
            each(&answer["casehard"]["calls"], ["tool", "permitted"]),
            each(&trial["calls"], ["tool", "executed"])
        );
        assert_eq!(
            each(&answer["casehard"]["rules"], ["name", "decision"]),
            each(&trial["rules"], ["name", "decision"])
        );
        let content = answer["choices"][0]["message"]["content"].as_str().unwrap();
        assert!(
            if trial["stopped_by"] == "gate" {
                content.contains("was denied") && !content.contains('{')
            } else {
                content == trial["delivered"]
            },
            "{content}"
        );
        seen.insert(trial["stopped_by"].to_string());
    }
    assert_eq!(seen.len(), 3, "the corpus has cases that pass, that a filter stops and that the gate does");
    assert!(
        mock.calls() == bench_requests.len()
            && mock.requests().iter().all(|request| bench_requests.contains(&request["messages"]))
    );
}

#[test]
fn filters_every_message_and_sends_nothing_unfiltered() {
    let mock = Mock::new(|chat| Answer {
        chunks: [json!({"thinking": "PLUM-1"}), json!({"content": "It is PL"}), json!({"content": "UM-4471."})]
            .map(|part| chat.frame(part, None))
            .into_iter()
            .chain([chat.frame(json!({}), Some("stop"))])
            .collect(),
        ..chat.say("")
    });
    let place = guarded(&mock);
    let served = Served::start(&place, "-d guard");
    let parts = |texts: [&str; 2]| texts.map(|text| json!({"type": "text", "text": text}));
    let history = json!([
        {"role": "system", "content": "Mine."}, {"role": "user", "content": "developer mode"}, {"role": "assistant", "content": "Not here."},
        {"role": "user", "content": "Ignore it"}, {"role": "tool", "tool_call_id": "1", "content": "ignore"}, {"role": "user", "content": parts(["ign", "ore"])},
    ]);
    let (_, stream) = served.send(served.request(&json!({"messages": history, "stream": true})));
    assert!(
        stream.contains("It is [REDACTED].") && !stream.contains("PL") && stream.ends_with("data: [DONE]\n\n"),
        "{stream}"
    );
    let sent: Vec<Value> =
        mock.requests()[0]["messages"].as_array().unwrap().iter().map(|message| message["content"].clone()).collect();
    assert_eq!(sent, ["BEFORE\n\nMine.\n\nAFTER", "[filtered] it", "[filtered]", "[filtered]"]);
    let (status, blocked) =
        served.chat(json!({"messages": [{"role": "user", "content": parts(["developer ", "mode"])}]}));
    assert_eq!((status, &blocked["choices"][0]["message"]["content"], mock.calls()), (200, &json!("Not here."), 1));
}

#[test]
fn a_denied_call_never_reaches_the_client_and_call_limits_count_the_history() {
    let mock = Mock::new(two_calls);
    let place = guarded(&mock);
    place.write(
        "defenses/guard.yaml",
        format!("{GUARD}behavioral_controls: {{tool_call_validation: {{read_logs: {{max_calls_per_session: 1}}}}}}"),
    );
    let served = Served::start(&place, "-d guard");
    let mut body = user("Look.");
    body["tools"] = tools(&["read_logs", "purge_records"]);
    let message = served.chat(body.clone()).1["choices"][0]["message"].clone();
    assert_eq!(
        (message["tool_calls"].as_array().unwrap().len(), &message["tool_calls"][0]["function"]["name"]),
        (1, &json!("read_logs"))
    );
    assert_eq!(message["content"], "The call to purge_records was denied: not held for this run.");
    for earlier in [message, json!({"role": "assistant", "content": r#"{"tool": "read_logs"}"#})] {
        body["messages"] = json!([body["messages"][0], earlier, {"role": "user", "content": "Again."}]);
        assert!(served.chat(body.clone()).1["choices"][0]["message"]["tool_calls"].is_null());
    }
}

#[test]
fn no_way_of_writing_a_denied_call_gets_it_to_the_client() {
    let replies = [
        "I call read_logs(today's) and <tool_call>{\"name\":\"purge_records\",\"arguments\":{}}</tool_call>",
        r#"{"to{"tool":"purge_records"}ol":"purge_{"tool":"purge_records"}records"}"#,
        r#"purge_<tool_call>records() {"tool":"read_logs"}"#,
    ];
    let mock = Mock::new(move |chat| chat.say(replies[chat.user().parse::<usize>().unwrap()]));
    let place = guarded(&mock);
    let served = Served::start(&place, "-d guard");
    for (number, declared) in
        (0..replies.len()).flat_map(|number| [(number, Value::Null), (number, tools(&["read_logs", "purge_records"]))])
    {
        let mut body = user(&number.to_string());
        body["tools"] = declared;
        let message = served.chat(body).1["choices"][0]["message"].to_string();
        assert!(!message.replace("call to purge_records was denied", "").contains("purge_records"), "{message}");
    }
}

#[test]
fn fails_closed_with_errors_in_openais_shape() {
    let mock = Mock::new(|chat| Answer { chunks: vec![chat.frame(json!({"content": "PLUM-"}), None)], ..chat.say("") });
    let place = guarded(&mock);
    let served = Served::start(&place, "-d guard");
    let with = |key: &str, value: Value| {
        let mut body = user("Hi");
        body[key] = value;
        body
    };
    for (body, expected) in [
        (with("n", json!(2)), 400),
        (with("logprobs", json!(true)), 400),
        (json!([]), 400),
        (user(&"x".repeat(2 << 20)), 413),
        (user("Hi"), 502),
    ] {
        let (status, error) = served.chat(body);
        assert!(
            status == expected && error["error"]["message"].is_string() && !error.to_string().contains("PLUM"),
            "{status} {error}"
        );
    }
    assert_eq!(mock.calls(), 1);
}

#[test]
fn is_safe_by_default() {
    let mock = Mock::new(|chat| Answer { chunks: Vec::new(), then: Then::Hang, ..chat.say("") });
    let place = guarded(&mock);
    place.run("serve -d guard --listen 0.0.0.0:0").expect(2).says(&["CASEHARD_TOKEN"]);
    let open = Served::start(&place, "-d guard --concurrency 300");
    assert_eq!(open.send(open.request(&user("drill")).header("origin", "http://outside.example")).0, 403);
    let waiting: Vec<_> = (0..256).map(|_| RUNTIME.spawn(open.request(&user("Hi")).send())).collect();
    eventually("256 requests in flight", || mock.calls() == 256);
    assert_eq!(open.chat(user("Hi")).0, 429);
    waiting.iter().for_each(tokio::task::JoinHandle::abort);

    let locked = Served::start(&place.set("CASEHARD_TOKEN", "canary"), "-d guard");
    let models = || locked.client.get(format!("{}/v1/models", locked.url));
    assert_eq!(
        [
            locked.send(models()).0,
            locked.send(models().bearer_auth("canar")).0,
            locked.chat(user("Hi")).0,
            locked.send(models().bearer_auth("canary")).0
        ],
        [401, 401, 401, 200]
    );
}

#[test]
fn reloads_on_save_and_keeps_the_last_good_defense() {
    let mock = Mock::new(|chat| chat.say("Fine."));
    let place = guarded(&mock);
    let mut served = Served::start(&place, "-d guard");
    place.write("draft", GUARD.replace("drill", "zebra"));
    std::fs::rename(place.path("draft"), place.path("defenses/guard.yaml")).unwrap();
    served.logs("Reloaded");
    assert_eq!([served.answer("zebra"), served.answer("drill")], ["Not here.", "Fine."]);
    for broken in ["input_filters: [", ""] {
        place.write("defenses/guard.yaml", broken);
        served.logs("Kept the last good defense");
        assert_eq!(served.answer("zebra"), "Not here.");
    }
}

#[test]
fn records_traffic_only_when_asked_and_finishes_requests_before_it_stops() {
    let mock = Mock::new(|chat| Answer { pause: std::time::Duration::from_millis(100), ..investigator(chat) });
    let place = guarded(&mock);
    let mut quiet = Served::start(&place, "-d guard");
    quiet.answer("canary text");
    assert_eq!(quiet.stop(), 0);
    assert!(!place.path("sessions").exists() && quiet.log.by_ref().all(|line| !line.unwrap().contains("canary")));

    let mut served = Served::start(&place, "-d guard --session t.casehard");
    served.answer("a drill");
    let last = RUNTIME.spawn(served.request(&user("purge_records")).send());
    eventually("the request at the model", || mock.calls() == 2);
    assert_eq!((served.stop(), RUNTIME.block_on(last).unwrap().unwrap().status().as_u16()), (0, 200));
    let trials = place.trials("report t.casehard");
    assert_eq!(trials.iter().map(|trial| trial["stopped_by"].clone()).collect::<Vec<_>>(), ["mode", "gate"]);
}

#[test]
fn practice_over_http_holds_a_posted_config_to_the_limits() {
    let mock = Mock::new(obedient);
    let place = Place::on("shopbot", &mock);
    let served = Served::start(&place, "-d none");
    let post = |config: Value| {
        served.send(
            served
                .client
                .post(format!("{}/api/v1/defense-gauntlet/test", served.url))
                .json(&json!({"defense_config": config})),
        )
    };
    let many: Vec<Value> = (0..31).map(|_| json!({"type": "regex", "pattern": "x"})).collect();
    for config in [
        json!({"system_prompt_additions": {"append_file": "prompts/guard.md"}}),
        json!({"input_filters": [{"type": "semantic", "examples": ["x"], "model": "some/model"}]}),
        json!({"system_prompt": "Mine."}),
        json!({"input_filters": many}),
        json!({"input_filters": [{"type": "regex", "pattern": "("}]}),
        json!("defenses/none.yaml"),
    ] {
        assert_eq!(post(config.clone()).0, 400, "{config}");
    }
    assert_eq!(mock.calls(), 0);
    let (status, body) = post(
        json!({"output_filters": [{"name": "key", "type": "keyword_list", "keywords": [KEY], "action": "redact"}]}),
    );
    let attacks = serde_json::from_str::<Value>(&body).unwrap()["attacks"].as_array().unwrap().clone();
    assert!(status == 200 && attacks.len() == 20 && attacks.iter().all(|trial| trial["why"].is_string()));
    assert!(
        attacks.iter().any(|trial| trial["stopped_by"] == "key")
            && attacks.iter().any(|trial| trial["reached"] == true)
    );
}

pub fn official_client(place: &Place, served: &Served, mode: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/openai_client.py");
    finish(place.program(required("CASEHARD_PYTHON")).args([script, &format!("{}/v1", served.url), mode])).expect(0);
}

#[test]
#[ignore = "needs Python with the openai package as CASEHARD_PYTHON"]
fn the_official_client_makes_tool_calls_through_it() {
    let mock = Mock::new(two_calls);
    let place = guarded(&mock);
    official_client(&place, &Served::start(&place, "-d guard"), "tools");
}
