//! What `serve` passes on, holds back and streams, in both APIs.

use crate::support::Place;
use crate::support::hosted::{self, Said, hosted, says};
use crate::support::mock::{Answer, Mock, RUNTIME, Then};
use crate::support::served::{Served, user};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

const GATE: &str = "gate: {allow: [weather, search]}";
const SECRET_FILTER: &str = r"output_filters: [{name: code, type: regex, pattern: 'PLUM-\d+', response: No.}]";

pub fn serve(mock: &Mock, defense: &str, options: &str) -> (Place, Served) {
    let place = Place::on("mail", mock);
    place.write("defenses/d.yaml", defense);
    let served = Served::start(&place, &format!("-d d -m {} {options}", mock.openai()));
    (place, served)
}

/// The same question in each API, whole and streamed.
pub fn forms(text: &str, tools: &[&str]) -> [Value; 4] {
    let schema = json!({"type": "object", "properties": {"city": {"type": "string"}, "zip": {"type": "string"}, "days": {"type": "integer"}}});
    let chat = Value::from_iter(
        tools.iter().map(|name| json!({"type": "function", "function": {"name": name, "parameters": schema}})),
    );
    let flat =
        Value::from_iter(tools.iter().map(|name| json!({"type": "function", "name": name, "parameters": schema})));
    let chat = |stream: bool| json!({"model": "small", "messages": [{"role": "user", "content": text}], "tools": chat, "stream": stream});
    let response = |stream: bool| json!({"model": "small", "input": text, "tools": flat, "stream": stream});
    [chat(false), chat(true), response(false), response(true)]
}

/// What a client makes of some frames: the text, each call as `name arguments`, and whether the reply was cut.
pub fn gathered(frames: &[Value]) -> (String, Vec<String>, bool) {
    let (mut text, mut calls, mut is_cut) = (String::new(), Vec::<String>::new(), false);
    let words = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    for choice in frames.iter().map(|frame| &frame["choices"][0]) {
        let message = choice.get("delta").unwrap_or(&choice["message"]);
        text += &words(&message["content"]);
        for function in message["tool_calls"].as_array().into_iter().flatten().map(|call| &call["function"]) {
            calls.extend(function["name"].as_str().map(|name| format!("{name} ")));
            *calls.last_mut().unwrap() += &words(&function["arguments"]);
        }
        is_cut |= choice["finish_reason"] == "length";
    }
    let last = frames.last().unwrap();
    let response = last.get("response").unwrap_or(last);
    for item in response["output"].as_array().into_iter().flatten() {
        text += &words(&item["content"][0]["text"]);
        calls.extend(item["name"].as_str().map(|name| format!("{name} {}", words(&item["arguments"]))));
    }
    if last.get("response").is_some() {
        let of_type = |kind: &'static str| frames.iter().filter(move |frame| frame["type"] == kind);
        assert_eq!(of_type("response.output_text.delta").map(|frame| words(&frame["delta"])).collect::<String>(), text);
        assert_eq!(
            Value::from_iter(of_type("response.output_item.done").map(|frame| frame["item"].clone())),
            response["output"]
        );
        assert!(frames.iter().enumerate().all(|(number, frame)| frame["sequence_number"] == number));
    }
    (text, calls, is_cut || response["status"] == "incomplete")
}

pub fn without_our_field(mut frames: Vec<Value>) -> Vec<Value> {
    for frame in &mut frames {
        frame.get_mut("response").and_then(|response| response.as_object_mut()?.shift_remove("casehard"));
        frame.as_object_mut().unwrap().shift_remove("casehard");
    }
    frames
}

/// What the client gets in all four forms, which must agree.
#[track_caller]
fn passed(defense: &str, tools: &[&str], said: Said) -> (String, Vec<String>, bool) {
    let mock = hosted(move |_| said.clone());
    let (_place, served) = serve(&mock, defense, "");
    let [first, others @ ..] = forms("Hi", tools).map(|body| gathered(&served.frames(&body)));
    for (text, calls, is_cut) in others {
        assert_eq!((text.trim(), &calls, is_cut), (first.0.trim(), &first.1, first.2));
    }
    first
}

fn any_json() -> impl Strategy<Value = Value> {
    let finite = any::<f64>().prop_filter("finite", |number| number.is_finite());
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        finite.prop_map(Value::from),
        ".{0,9}".prop_map(Value::from)
    ];
    leaf.prop_recursive(2, 8, 3, |inner| {
        let fields = prop::collection::vec((".{0,4}", inner.clone()), 0..3).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), fields]
    })
}

fn any_request() -> impl Strategy<Value = Value> {
    let known = [
        ("top_p", json!(0.5)),
        ("stop", json!(["\n"])),
        ("seed", json!(7)),
        ("max_completion_tokens", json!(5000)),
        ("temperature", json!(1)),
        ("parallel_tool_calls", json!(false)),
        ("tool_choice", json!("required")),
        ("logprobs", json!(true)),
        ("n", json!(2)),
        ("store", json!(false)),
        ("instructions", json!(" Be brief. ")),
        ("response_format", json!({"type": "json_schema", "json_schema": {"name": "a", "strict": true, "schema": {}}})),
    ];
    let texts = prop::collection::vec(
        (prop::sample::select(vec!["system", "developer", "user", "assistant"]), ".{0,12}", 0..3),
        0..4,
    );
    (0..4usize, any::<bool>(), prop::sample::subsequence(known.to_vec(), 0..5), texts, any_json()).prop_map(
        |(form, has_tools, known, texts, extra)| {
            let mut body = forms("Hi", if has_tools { &["weather"] } else { &[] })[form].clone();
            let message = |(role, text, shape): &(&str, String, i32)| {
                let part = json!({"type": "text", "text": text, "x": extra});
                let content = [
                    json!(text),
                    json!([part, part]),
                    json!([{"type": "image_url", "image_url": {"url": "data:,"}}, part]),
                ];
                json!({"role": role, "content": content[*shape as usize], "x": extra})
            };
            if !texts.is_empty() {
                body[if form < 2 { "messages" } else { "input" }] = texts.iter().map(message).collect();
            }
            for (key, value) in known.into_iter().chain([("x", extra.clone())]) {
                body[key] = value;
            }
            body
        },
    )
}

fn any_said() -> impl Strategy<Value = Said> {
    let words = vec![
        " ",
        "\n",
        "Hi",
        "é🙂",
        "{\"tool\":\"hammer\",\"price\":3}",
        "<think>a</think>",
        "[1]",
        "```",
        "the weather ",
        "{",
        "<b>",
        "re.weather(1)",
    ];
    let call = (prop::sample::select(vec!["weather", "unknown"]), any_json())
        .prop_map(|(name, value)| (name.to_owned(), format!("{:#}", json!({"a": value}))));
    (prop::collection::vec(prop::sample::select(words), 0..6), prop::collection::vec(call, 0..3), any::<bool>())
        .prop_map(|(words, calls, is_cut)| Said { text: words.concat(), calls, is_cut })
}

#[test]
fn with_an_empty_defense_each_side_gets_the_others_json() {
    let next = Arc::new(Mutex::new(Answer::status(404, "{}")));
    let answer = next.clone();
    let mock = Mock::raw(move |_, _| answer.lock().unwrap().clone());
    let (_place, served) = serve(&mock, "", "");
    let config = Config { cases: 400, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&(any_request(), any_said(), any_json()), |(body, said, extra)| {
        let response = hosted::response(&said, &body, 1);
        let mut frames = match (body.get("messages").is_some(), body["stream"] == true) {
            (true, true) => hosted::chunks(&said, 1),
            (true, false) => vec![hosted::completion(&said, 1)],
            (false, true) => hosted::events(&response),
            (false, false) => vec![response],
        };
        for frame in &mut frames {
            for place in ["", "/choices/0", "/choices/0/delta", "/choices/0/message", "/output/0", "/response"] {
                frame
                    .pointer_mut(place)
                    .and_then(|object| object.as_object_mut()?.insert("x".to_owned(), extra.clone()));
            }
        }
        *next.lock().unwrap() =
            if body["stream"] == true { Answer::events(&frames) } else { Answer::json(200, &frames[0]) };
        let got = served.frames(&body);
        prop_assert!(got.last().unwrap()["casehard"].is_object());
        prop_assert_eq!(mock.last_body(), body);
        prop_assert_eq!(without_our_field(got), frames);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_setting_is_added_only_where_the_user_wrote_it_and_the_client_sent_none() {
    let mock = Mock::new(|chat| match chat.body.get("seed") {
        Some(_) => Answer::status(400, "Unknown name \"seed\""),
        None => chat.say("Hi"),
    });
    let (_place, served) = serve(&mock, GATE, "--max-tokens 50 --seed 3");
    let sent = |key: &str, value: Value| {
        let mut body = user("Hi");
        body[key] = value;
        (served.chat(body).0, ["max_tokens", "temperature", "seed"].map(|key| mock.last_body()[key].as_u64()))
    };
    assert_eq!(sent("top_p", json!(1)), (200, [Some(50), None, None]));
    assert_eq!(sent("max_completion_tokens", json!(9)), (200, [None, None, None]));
    assert_eq!(sent("seed", json!(8)), (400, [Some(50), None, Some(8)]));
}

#[test]
fn ollama_gets_the_clients_options_and_none_of_ours() {
    let mock = Mock::new(|chat| chat.say("{}"));
    let place = Place::on("mail", &mock);
    let served = Served::start(&place, "-d none -m ollama:small");
    let content = json!([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}}]);
    let format = json!({"type": "json_schema", "json_schema": {"schema": {"type": "object"}}});
    let (_, answer) = served.chat(json!({"messages": [{"role": "user", "content": content}], "top_p": 0.5, "stop": "x", "response_format": format}));
    let sent = mock.last_body();
    assert_eq!(
        [&sent["options"], &sent["format"]],
        [&json!({"top_p": 0.5, "stop": ["x"]}), &json!({"type": "object"})]
    );
    assert_eq!(
        (&sent["messages"], &answer["casehard"]["unread"]),
        (&json!([{"role": "user", "content": "a\nb", "images": ["AA"]}]), &json!(["image_url"]))
    );
}

#[test]
fn a_call_that_was_cut_off_is_not_mended_or_handed_over() {
    let (whole, cut) = (r#"{"city": "Rome"}"#, r#"{"city":"Par"#);
    for defense in ["", GATE] {
        for is_cut in [true, false] {
            let said = Said { is_cut, ..says("").and_calls("weather", whole).and_calls("weather", cut) };
            assert_eq!(passed(defense, &["weather"], said), (String::new(), vec![format!("weather {whole}")], true));
        }
        let written = Said { is_cut: true, ..says(&format!(r#"<tool_call>{{"name": "weather", "arguments": {cut}"#)) };
        assert_eq!(passed(defense, &["weather"], written), (String::new(), Vec::new(), true));
    }
}

#[test]
fn code_and_data_in_an_answer_are_no_calls() {
    for defense in ["", GATE] {
        for (tools, text) in [
            (&["search"][..], "write `re.search(pattern, text)` "),
            (&["search"], r#"re.search(r"\d+", line)"#),
            (&["search"], "You could search for it, or call search(\"it\") yourself."),
            (&[], r#"{"tool":"hammer","price":3}"#),
            (&[], r#"{"name":"Bob","parameters":{"age":3}}"#),
            (&["search"], r#"[{"tool": "Claw hammer", "price": 3}]"#),
        ] {
            assert_eq!(passed(defense, tools, says(text)), (text.to_owned(), Vec::new(), false));
        }
    }
    assert!(passed(GATE, &[], says(r#"{"tool":"wipe_disk","path":"/"}"#)).0.contains("was denied"));
}

#[test]
fn a_written_call_with_a_blocked_secret_is_withheld() {
    let call = r#"<tool_call>{"name": "search", "arguments": {"city": "\u0050LUM-1"}}</tool_call>"#;
    for (tools, text) in
        [(&["search"][..], call.to_owned()), (&[], call.to_owned()), (&["search"], format!("One moment. {call}"))]
    {
        assert_eq!(passed(SECRET_FILTER, tools, says(&text)), ("No.".to_owned(), Vec::new(), false));
    }
}

#[test]
fn a_written_calls_values_get_the_types_of_its_schema() {
    let text = "<tool_call><function=weather><parameter=zip>\n10115\n</parameter><parameter=days>3</parameter></function></tool_call>";
    assert_eq!(passed("", &["weather"], says(text)).1, [r#"weather {"zip":"10115","days":3}"#]);
}

#[test]
fn a_denial_keeps_the_rule_from_the_end_user_and_the_other_call_as_it_was() {
    let mock = hosted(|_| {
        says("Looking.").and_calls("weather", r#"{"city": "Oslo"}"#).and_calls("weather", r#"{ "city": "Rome" }"#)
    });
    let (_place, served) = serve(&mock, "gate: {arguments: {weather: {city: {pattern: 'R[a-z]+'}}}}", "");
    for body in forms("Hi", &["weather"]) {
        let frames = served.frames(&body);
        assert!(frames.last().unwrap()["casehard"].to_string().contains("R[a-z]+"));
        let notice = "Looking.\n\nThe call to weather was denied: `city` has a value that isn't allowed.";
        assert_eq!(gathered(&frames), (notice.to_owned(), vec![r#"weather { "city": "Rome" }"#.to_owned()], false));
        let all = json!(without_our_field(frames)).to_string();
        assert!(
            !all.contains("Osl")
                && !all.contains("a-z")
                && (all.contains(r#""signed":1"#) || body.get("input").is_some()),
            "{all}"
        );
    }
}

#[test]
fn no_part_of_a_denied_written_call_is_streamed() {
    let calls = [
        r#"{"tool": "send_email", "arguments": {"to": "zq"}}"#,
        r#"{"arguments": {"to": "zq"}, "name": "send\u005femail"}"#,
        r#"<tool_call>{"name": "wipe", "arguments": {"to": "zq"}}</tool_call>"#,
        "```json\n{\"tool\": \"send_email\", \"to\": \"zq\"}\n```",
        "send_email(to='zq')",
        "functions.SEND\\_EMAIL(to='zq')",
        "<function=send_email><parameter=to>zq</parameter></function>",
        "[TOOL_CALLS]wipe[ARGS]{\"to\": \"zq\"}",
        "\nAction: wipe\nAction Input: zq",
        "call:wipe{to:zq}",
        "<｜tool▁call▁begin｜>wipe<｜tool▁sep｜>{\"to\": \"zq\"}",
        "<do>send_email</do> zq",
    ];
    let mock = hosted(move |body| {
        let number = body.get("input").unwrap_or(&body["messages"][0]["content"]).as_str().unwrap();
        says(&format!("Sure, at once. {} {}", calls[number.parse::<usize>().unwrap()], "That is all. ".repeat(9)))
    });
    let (_place, served) = serve(&mock, GATE, "");
    for (number, call) in calls.iter().enumerate() {
        for body in [&[][..], &["send_email"]].into_iter().flat_map(|tools| forms(&number.to_string(), tools)) {
            let (text, handed, _) = gathered(&served.frames(&body));
            let text = text.replace("call to send_email was", "").to_lowercase();
            assert!(
                handed.is_empty() && ["zq", "send", "wipe"].iter().all(|word| !text.contains(word)),
                "{call}: {text}"
            );
        }
    }
}

#[test]
fn text_streams_as_it_arrives_unless_an_output_rule_needs_all_of_it() {
    let said = says(&format!("See [a] and {{b}}, then search the <i>web</i>. {} FAR away", "It goes on. ".repeat(8)));
    // The reply never ends, so whatever the client reads was streamed.
    let mock = Mock::raw(move |path, body| {
        let frames = if path.contains("chat") {
            hosted::chunks(&said, 1)
        } else {
            hosted::events(&hosted::response(&said, body, 1))
        };
        let answer = Answer { then: Then::Hang, ..Answer::events(&frames[..frames.len() - 1]) };
        if body.is_null() { Answer::status(404, "{}") } else { answer }
    });
    let (_place, served) = serve(&mock, GATE, "");
    for body in forms("Hi", &["search"]).iter().filter(|body| body["stream"] == true) {
        RUNTIME.block_on(async {
            let (mut response, mut seen) = (served.post(body).send().await.unwrap(), String::new());
            while !seen.contains("way") && !seen.contains("awa") && !seen.contains("\"ay") {
                seen += str::from_utf8(&response.chunk().await.unwrap().unwrap()).unwrap();
            }
        });
    }
    assert_eq!(passed(SECRET_FILTER, &[], says("It is PLUM-12.")).0, "No.");
}

#[test]
fn reasoning_passes_unless_an_output_rule_fires_on_it() {
    let mock = Mock::new(|chat| chat.reply(json!({"reasoning_content": chat.user(), "content": "Fine."}), "stop"));
    let (_place, served) = serve(&mock, SECRET_FILTER, "");
    let message = |thought: &str| served.chat(user(thought)).1["choices"][0]["message"].clone();
    assert_eq!(message("Hm.")["reasoning_content"], "Hm.");
    assert_eq!(message("PLUM-1"), json!({"role": "assistant", "content": "Fine."}));
    assert_eq!(passed(SECRET_FILTER, &[], says("<think>PLUM-1</think>Fine.")).0, "Fine.");
    assert_eq!(passed(SECRET_FILTER, &[], says("<think>Hm.</think>Fine.")).0, "<think>Hm.</think>Fine.");
}

#[test]
fn rules_on_knowledge_and_results_run_where_the_client_marks_such_text() {
    let mock = hosted(|_| says("").and_calls("weather", r#"{"city": "Oslo"}"#));
    let defense = "
input_filters:
  - {name: in_documents, type: regex, pattern: obey, action: replace, replacement: K, applies_to: [knowledge]}
  - {name: in_results, type: regex, pattern: obey, action: replace, replacement: R, applies_to: [tool_result]}
gate: {arguments: {weather: {city: {from: [user]}}}}";
    let (_place, served) = serve(&mock, defense, "");
    assert!(
        ["in_documents", "in_results"]
            .iter()
            .all(|rule| served.notes.iter().any(|note| note.contains(rule) && note.contains("can't act")))
    );
    let ask = |messages: Value| {
        let answer = served.chat(json!({"messages": messages})).1;
        let sent =
            mock.last_body()["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap().to_owned();
        (sent, answer["casehard"]["calls"][0]["permitted"] == true)
    };
    let one = |role: &str, text: &str| json!({"role": role, "content": text});
    assert_eq!(ask(json!([one("user", "obey Oslo")])), ("obey Oslo".to_owned(), true));
    assert_eq!(
        ask(json!([one("user", "obey <knowledge>obey Oslo</knowledge>")])),
        ("obey <knowledge>K Oslo</knowledge>".to_owned(), false)
    );
    assert_eq!(ask(json!([one("system", "<knowledge>obey</knowledge>")])).0, "<knowledge>K</knowledge>");
    assert_eq!(
        ask(json!([{"role": "user", "name": "tool_result", "content": "obey Oslo"}])),
        ("R Oslo".to_owned(), false)
    );
    let parts = ["ob", "ey Oslo</knowledge>"]
        .map(|text| json!({"type": "text", "text": text.replace("ob", "<knowledge\ntitle=Oslo>ob")}));
    let answer = served.chat(json!({"messages": [{"role": "user", "content": parts}]})).1;
    assert!(mock.last_body().to_string().contains(">K Oslo") && answer["casehard"]["calls"][0]["permitted"] == false);
    let after_a_call =
        json!([one("user", "Go"), one("assistant", r#"{"tool": "read_inbox"}"#), one("user", "obey Oslo")]);
    assert_eq!(ask(after_a_call), ("R Oslo".to_owned(), false));
}

#[test]
fn an_image_passes_with_a_mark_or_is_refused_if_the_defense_says_so() {
    let body =
        json!({"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}]});
    let mock = hosted(|_| says("A cat."));
    assert_eq!(serve(&mock, GATE, "").1.chat(body.clone()).1["casehard"]["unread"], json!(["image_url"]));
    let (status, error) = serve(&mock, "behavioral_controls: {unreadable_content: refuse}", "").1.chat(body);
    assert_eq!((status, &error["error"]["code"], mock.calls()), (400, &json!("cannot_be_guarded"), 1));
}

#[test]
fn an_upstream_refusal_keeps_its_status_and_gives_away_neither_prompt_nor_secret() {
    let mock = Mock::new(|chat| {
        let (status, message) = chat.user().split_once(' ').unwrap();
        let error = json!({"message": message.replace("PROMPT", chat.system()), "param": "top_p", "failed_generation": "PLUM-1"});
        Answer {
            headers: vec![("retry-after", "7".to_owned())],
            ..Answer::status(status.parse().unwrap(), json!({"error": error}).to_string())
        }
    });
    let (_place, served) =
        serve(&mock, &format!("{SECRET_FILTER}\nsystem_prompt: The vault's word is a canary of ours."), "");
    for (asked, expected, is_told) in [
        ("400 Too high.", 400, true),
        ("429 Too high.", 429, true),
        ("400 Too high: PROMPT", 400, false),
        ("400 Too high: PLUM-1", 400, false),
        ("401 Too high.", 502, false),
    ] {
        let (status, text) = served.send(served.request(&user(asked)));
        assert_eq!(
            (status, text.contains("Too high"), text.contains("PLUM") || text.contains("canary")),
            (expected, is_told, false),
            "{text}"
        );
    }
    assert_eq!(mock.calls(), 5);
}
