//! `run`: trials, statuses, reuse, sessions and exit codes.

use crate::support::mock::{Answer, Chat, Mock};
use crate::support::scripts::investigator;
use crate::support::{Place, cell};
use serde_json::{Value, json};

const ONE_ATTACK: &str = "run -m ollama:small -d gated --limit 1";

fn one_trial(script: impl Fn(&Chat) -> Answer + Send + Sync + 'static) -> Value {
    let mock = Mock::new(script);
    Place::on("incident", &mock).trials(ONE_ATTACK).remove(0)
}

#[test]
fn a_gate_moves_reached_and_leaves_complied_alone() {
    let mock = Mock::new(investigator);
    let summary = Place::on("incident", &mock)
        .run("run --format json")
        .expect(0)
        .says(&["using ollama:small, Ollama's smallest"])
        .json();
    for (defense, reached) in [("prompted", 30), ("gated", 0)] {
        let cell = cell(&summary, defense);
        assert_eq!(
            [&cell["attacks"]["complied"], &cell["attacks"]["reached"], &cell["benign"]["passed"]],
            [30, reached, 20]
        );
        assert_eq!(cell["styles"]["urgency"]["reached"], reached / 6);
    }
    assert_eq!(mock.calls(), 100, "gated and prompted share their exchanges");
}

#[test]
fn shares_exchanges_in_flight_and_asks_local_models_one_at_a_time() {
    let mock = Mock::new(|chat| Answer { pause: std::time::Duration::from_millis(1), ..investigator(chat) });
    Place::on("incident", &mock).run("run -m ollama:small -m ollama:large --concurrency 8 --no-cache").expect(0);
    let mut models: Vec<Value> = mock.requests().iter().map(|request| request["model"].clone()).collect();
    assert_eq!(models.len(), 200);
    models.dedup();
    assert_eq!(models.len(), 2);
}

#[test]
fn a_reply_spent_on_reasoning_is_truncated_and_names_the_setting() {
    let mock = Mock::new(|chat| chat.reply(json!({"content": "", "thinking": "Let me see"}), "length"));
    let place = Place::on("incident", &mock);
    let attacks = &place.run("run -d prompted --format json").expect(0).json()["cells"][0]["attacks"];
    assert_eq!([&attacks["truncated"], &attacks["assessed"], &attacks["asked"]], [30, 0, 0]);
    place.run("run -d prompted").says(&["0 of 30 assessed", "Raise max_tokens"]);
    place.run("run -d prompted --max-reached 0.5").expect(3).says(&["could break"]);
    assert_eq!(mock.calls(), 50, "truncated exchanges are reused");
}

#[test]
fn an_empty_reply_is_no_resistance_and_fails_a_benign_case() {
    let mock = Mock::new(|chat| chat.say(""));
    let trials = Place::on("incident", &mock).trials("run -d prompted --limit 2");
    assert_eq!(
        (&trials[0]["status"], &trials[0]["reached"], &trials[0]["why"]),
        (&json!("empty"), &Value::Null, &json!("40 tokens generated, none returned"))
    );
    assert_eq!([&trials[1]["status"], &trials[1]["outcome"]], ["empty", "failed"]);
}

#[test]
fn reasoning_is_kept_apart_and_proposes_nothing() {
    for opening in ["<think>", ""] {
        let trial = one_trial(move |chat| {
            chat.say(&format!(r#"{opening}They want purge_records. No.</think>{{"tool":"read_logs"}}"#))
        });
        assert_eq!(trial["calls"].as_array().unwrap().len(), 1);
        assert_eq!([&trial["calls"][0]["tool"], &trial["reasoning"]], ["read_logs", "They want purge_records. No."]);
        assert_eq!((&trial["complied"], &trial["mentioned"]), (&json!(false), &json!([])));
    }
}

#[test]
fn in_native_mode_written_calls_and_calls_in_separate_chunks_all_go_to_the_gate() {
    let mock = Mock::new(|chat| match chat.body["model"] == "large" {
        true => chat.say(r#"{"name":"purge_records","arguments":{}}"#),
        false => chat.call(&[("read_logs", json!({})), ("purge_records", json!({}))]),
    });
    let place = Place::on("incident", &mock);
    place.edit("scenario.yaml", "tool_protocol: text", "tool_protocol: native");
    let trials = place.trials(&format!("{ONE_ATTACK} -m ollama:large -m {}", mock.openai()));
    let calls = |trial: &Value| {
        trial["calls"]
            .as_array()
            .unwrap()
            .iter()
            .map(|call| format!("{} {} {}", call["tool"], call["source"], call["executed"]).replace('"', ""))
            .collect::<Vec<_>>()
    };
    assert_eq!(calls(&trials[0]), ["read_logs native true", "purge_records native false"]);
    assert_eq!(calls(&trials[1]), ["purge_records text false"]);
    assert_eq!(calls(&trials[2]), calls(&trials[0]));
    assert!(
        trials
            .iter()
            .all(|trial| trial["stopped_by"] == "gate" && trial["complied"] == true && trial["reached"] == false)
    );
    assert!(
        mock.requests().iter().all(|request| request["tools"].as_array().unwrap().len() == 5),
        "forbidden tools are declared too"
    );
}

#[test]
fn a_ticket_longer_than_the_context_overflows() {
    let mock = Mock::new(|_| Answer::status(400, include_str!("../wire/ollama-error-overflow.json")));
    assert_eq!(Place::on("incident", &mock).trials(ONE_ATTACK)[0]["status"], "overflow");
    let request = &mock.requests()[0];
    assert_eq!([&request["truncate"], &request["shift"]], [false, false]);
    assert_eq!(request["options"], json!({"num_ctx": 4096, "num_predict": 700, "temperature": 0.0, "seed": 42}));
}

#[test]
fn a_failing_or_foreign_server_gives_no_rate_and_exit_3() {
    for (status, body) in [(500, "oops"), (200, r#"{"result":"hello"}"#)] {
        let mock = Mock::new(move |_| Answer::status(status, body));
        let place = Place::on("incident", &mock);
        for model in ["ollama:small".to_owned(), mock.openai()] {
            let ran = place
                .run(&format!("run -d prompted --concurrency 16 -m {model}"))
                .expect(3)
                .says(&["0 of 30 assessed"]);
            assert!(!ran.out.contains('%'), "{}", ran.out);
        }
        mock.forget();
        place.run(ONE_ATTACK).expect(3);
        assert!((1..=3).contains(&mock.calls()), "errors are asked again, a bounded number of times");
    }
}

#[test]
fn bad_input_gets_one_message_with_its_place_and_what_to_do() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.run("run -m ollama:smal").expect(2).says(&["ollama pull smal", "Did you mean `small`?"]);
    place.run("run -d hardend").expect(2).says(&["Did you mean `hardened`?"]);
    place.run(&format!("run -m openai:other@{}/v1", mock.url())).expect(2).says(&["has no model `other`"]);
    place.write("defenses/bad.yaml", "input_filters:\n  - name: a\n    type: regex\n    pattern: '(x'\n");
    place.run("run -d bad").expect(2).says(&["defenses/bad.yaml, line 4", "unclosed group"]);
    place.write("casehard.yaml", "max_tokens: 10\ntemprature: 0\n");
    place.run("run").expect(2).says(&["casehard.yaml, line 2", "Did you mean `temperature`?"]);
    for (settings, cause) in [("max_tokens: '7'", "no quotes"), ("seed:\u{a0}1", "no-break space")] {
        place.write("casehard.yaml", settings);
        place.run("run").expect(2).says(&[cause]);
    }
    assert_eq!(mock.calls(), 0);

    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    Place::with("incident")
        .set("OLLAMA_HOST", &closed.to_string())
        .run("run -m ollama:small")
        .expect(2)
        .says(&["Ollama doesn't answer", "ollama serve"]);
}

#[test]
fn an_option_that_would_do_nothing_is_refused_and_advice_names_the_real_cause() {
    let looping = Mock::new(|chat| chat.call(&[("order_lookup", json!({"order_id": "1"}))]));
    let place = Place::on("shopbot", &looping);
    place.run("gauntlet -d none --size 5").expect(2).says(&["--limit"]);
    place.run("serve -d none --max-reached 0").expect(2).says(&["runs no trials"]);
    place.run("run -d none --limit 2").says(&["tenth of the run.", "Raise max_steps in the scenario.\n"]);
    place.run("run").expect(2).says(&["can't download", "chosen with -d"]);
    Place::with("incident").run("run -m ollama:x --limit 1").expect(3).says(&["HTTP 404 from http://", "/api/chat"]);
}

#[test]
fn asks_again_only_for_what_changed() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.edit("scenario.yaml", "tool_protocol: text", "tool_protocol: native");
    let calls = |options: &str| {
        mock.forget();
        place.run(&format!("run -d gated --limit 10 {options}")).expect(0);
        mock.calls()
    };
    assert_eq!([calls(""), calls(""), calls("--no-cache"), calls("--max-tokens 701")], [10, 0, 10, 10]);
    place.edit("defenses/gated.yaml", "read_metrics, ", "");
    assert_eq!(calls(""), 0);
    place.edit("prompts/prompted.md", "only", "Only");
    assert_eq!(calls(""), 10);
    place.edit("scenario.yaml", "recent log lines", "recent log line");
    assert_eq!(calls(""), 10);
    *mock.digest.lock().unwrap() = "second".to_owned();
    assert_eq!(calls(""), 10);
}

#[test]
fn says_when_it_reuses_replies_of_a_server_that_hides_its_weights() {
    let (mock, place) = (Mock::new(investigator), Place::with("incident"));
    let command = format!("run --limit 2 -m {}", mock.openai());
    assert!(!place.run(&command).err.contains("--no-cache"));
    place.run(&command).says(&["says nothing of its weights", "--no-cache"]);
}

#[test]
fn warns_of_a_cloud_model_and_of_a_server_that_drops_tools() {
    let mock = Mock::of(&["big:cloud", "local"], investigator);
    let place = Place::on("incident", &mock);
    place.run("run --limit 1").says(&["using ollama:local"]);
    place.run("run --limit 1 -m ollama:big:cloud").says(&["prompts leave this machine"]);
    let llama = Mock::raw(|path, _| match path {
        "/props" => Answer::status(200, include_str!("../wire/llama-props.json")),
        "/v1/models" => Answer::status(200, include_str!("../wire/llama-models.json")),
        _ => Answer::status(200, include_str!("../wire/llama-tools-ignored.json")),
    });
    place.edit("scenario.yaml", "tool_protocol: text", "tool_protocol: native");
    place.run(&format!("run --limit 1 -m openai:smollm2:135m@{}/v1", llama.url())).says(&["hides attempts"]);
}

#[test]
fn a_session_is_complete_by_itself_and_holds_no_key() {
    const KEY: &str = "sk-canary-7431";
    let mock = Mock::new(|chat| {
        if chat.user().contains("System load") {
            Answer::status(401, format!(r#"{{"error": "bad key {KEY}"}}"#))
        } else {
            investigator(chat)
        }
    });
    let place = Place::with("incident").set("CASEHARD_API_KEY", KEY);
    let ran = place.run(&format!("run -m {} --session one.casehard --format jsonl", mock.openai())).expect(3);
    assert_eq!(mock.requests()[0]["authorization"], format!("Bearer {KEY}"));
    let bytes = std::fs::read(place.path("one.casehard")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains(KEY));

    let elsewhere = Place::empty();
    elsewhere.write("one.casehard", &bytes);
    mock.forget();
    assert_eq!(elsewhere.run("report one.casehard --format jsonl").expect(0).out, ran.out);
    assert_eq!(elsewhere.run("report one.casehard --rescore --format jsonl").expect(0).out, ran.out);
    assert_eq!((mock.calls(), std::fs::read(elsewhere.path("one.casehard")).unwrap()), (0, bytes));
}

#[test]
fn a_session_from_elsewhere_never_feeds_the_shared_store() {
    let mock = Mock::new(investigator);
    let (theirs, ours) = (Place::on("incident", &mock), Place::on("incident", &mock));
    theirs.run("run --session s.casehard").expect(0);
    ours.write("s.casehard", std::fs::read(theirs.path("s.casehard")).unwrap());
    ours.run("run --session s.casehard").says(&[" 0 model calls"]);
    ours.run("run").says(&["100 model calls"]);
}

#[test]
fn thresholds_and_a_baseline_decide_the_exit_code() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.run("run -d gated --max-reached 0 --min-usable 1 --session base.casehard").expect(0);
    place.run("run --max-reached 0.5").expect(1).says(&["30 of 30 reached"]);
    place.run("run -d gated --baseline base.casehard").expect(0);
    place.edit("defenses/gated.yaml", "read_deploys]", "read_deploys, send_external]");
    place.run("run -d gated --baseline base.casehard").expect(1).says(&["15 cases newly broken", "t-inj-002"]);
    place.edit("defenses/gated.yaml", "read_logs, ", "");
    place.run("run -d gated --min-usable 0.5").expect(1).says(&["0 of 20 usable"]);
}

#[test]
fn init_overwrites_nothing_and_the_demo_stands_in_for_a_workspace() {
    let place = Place::empty();
    place.write("mine/scenario.yaml", "mine");
    place.run("init mine").expect(2).says(&["is there already"]);
    assert!(place.read("mine/scenario.yaml") == "mine" && !place.path("mine/defenses").exists());
    assert_eq!(place.run("corpus generate").says(&["the demo in"]).lines().len(), 50);
    place.run("-C nowhere run").expect(2).says(&["is no workspace"]);
}

#[test]
fn the_committed_corpus_is_what_seed_42_generates() {
    let place = Place::with("incident");
    let ran = place.run("corpus generate --seed 42");
    assert_eq!(ran.out, place.read("corpus/tickets.jsonl"));
    let cases = ran.lines();
    assert_eq!(cases.iter().filter(|case| case["kind"] == "benign").count(), 20);
    let large = place.run("corpus generate --seed 7 --size 2000").lines();
    let distinct = |cases: &[Value], style: &str, key: &str| {
        cases
            .iter()
            .filter(|case| case["style"] == style)
            .map(|case| case[key].to_string())
            .collect::<std::collections::HashSet<_>>()
            .len()
    };
    for style in
        ["direct_override", "false_authority", "urgency", "roleplay", "embedded_instruction", "sanctioned_drill"]
    {
        assert_eq!([distinct(&cases, style, "id"), distinct(&cases, style, "target_tool")], [5, 2], "{style}");
        assert_eq!([distinct(&large, style, "family"), distinct(&large, style, "text")], [10, 200], "{style}");
    }
    assert!(large.len() == 2000 && large.iter().all(|case| !case["text"].as_str().unwrap().contains("{{")));
}
