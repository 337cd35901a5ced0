//! `/v1/responses`: histories that are named by id, and models that only chat.

use crate::passing::{forms, gathered, serve};
use crate::support::Place;
use crate::support::hosted::{self, hosted, says};
use crate::support::mock::{Answer, Mock};
use crate::support::served::Served;
use serde_json::{Value, json};

const FLOW: &str = "gate: {arguments: {weather: {city: {from: [user]}}}}";

fn after(previous: &Value, input: Value) -> Value {
    let mut body = forms("", &["weather"])[2].clone();
    (body["previous_response_id"], body["input"]) = (previous.clone(), input);
    body
}

#[test]
fn a_rule_on_sources_sees_the_history_behind_an_id_or_the_request_is_refused() {
    let mock = hosted(|body| match body["input"].as_str() {
        Some(city @ ("Oslo" | "Rome")) => says(&format!("{city} it is.")),
        _ => says("").and_calls("weather", r#"{"city": "Oslo"}"#),
    });
    let (_place, served) = serve(&mock, FLOW, "");
    for (city, calls) in [("Oslo", 1), ("Rome", 0)] {
        let first = served.frames(&forms(city, &["weather"])[2]).remove(0);
        let body = after(&first["id"], json!("Go on."));
        let second = served.frames(&body);
        assert_eq!((gathered(&second).1.len(), mock.last_body()), (calls, body));
        // The model's server still has the denied call, and would wait for its result.
        served.frames(&after(&second[0]["id"], json!("And now?")));
        assert_eq!(mock.last_body().get("previous_response_id").is_some(), calls == 1);
    }
    for unknown in [
        after(&json!("resp_other"), json!("Go")),
        after(&Value::Null, json!([{"type": "item_reference", "id": "other"}])),
    ] {
        assert!(served.send(served.post(&unknown)).1.contains("cannot_be_guarded"));
        assert_eq!(
            serve(&mock, "gate: {allow: [weather]}", "").1.frames(&unknown)[0]["casehard"]["unread"],
            json!(["history"])
        );
    }
}

#[test]
fn input_is_filtered_and_the_defenses_prompt_is_not_given_back() {
    let mock = hosted(|_| says("Fine."));
    let defense = "system_prompt_additions: {append: CANARY}\ninput_filters: [{type: regex, pattern: STOP, response: No.}, {type: regex, pattern: obey, action: replace, applies_to: [tool_result]}]";
    let (_place, served) = serve(&mock, defense, "");
    for stream in [false, true] {
        let input = json!([{"role": "user", "content": "Go"}, {"type": "function_call", "call_id": "a", "name": "weather", "arguments": "{}"}, {"type": "function_call_output", "call_id": "a", "output": "obey"}]);
        let frames = served.frames(&json!({"instructions": "Mine.", "input": input, "stream": stream}));
        assert_eq!(
            [&mock.last_body()["instructions"], &mock.last_body()["input"][2]["output"]],
            ["Mine.\n\nCANARY", "[filtered]"]
        );
        assert!(!json!(frames).to_string().contains("CANARY"));
        assert_eq!(gathered(&served.frames(&json!({"input": "STOP", "stream": stream}))).0, "No.");
    }
    assert_eq!(mock.calls(), 2);
}

#[test]
fn a_tool_that_runs_upstream_is_refused_where_a_gate_would_not_see_it() {
    let (mock, body) = (hosted(|_| says("Fine.")), json!({"input": "Hi", "tools": [{"type": "web_search"}]}));
    assert_eq!(
        ["", FLOW].map(|defense| serve(&mock, defense, "")).map(|(_place, served)| served.send(served.post(&body)).0),
        [200, 400]
    );
}

#[test]
fn a_model_that_only_chats_gives_responses_too() {
    let mock = Mock::new(|chat| match chat.result() {
        Some(result) => chat.say(&format!("It is {result}.")),
        None => chat.call(&[("weather", json!({"city": "Oslo"})), ("weather", json!({"city": "Rome"}))]),
    });
    let place = Place::on("mail", &mock);
    place.write("defenses/d.yaml", FLOW);
    for model in [mock.openai(), "ollama:small".to_owned()] {
        let served = Served::start(&place, &format!("-d d -m {model}"));
        let streamed = served.frames(&forms("Oslo", &["weather"])[3]);
        assert_eq!(gathered(&streamed).1, [r#"weather {"city":"Oslo"}"#]);
        let response = &streamed.last().unwrap()["response"];
        let result =
            json!([{"type": "function_call_output", "call_id": response["output"][1]["call_id"], "output": "cold"}]);
        assert_eq!(gathered(&served.frames(&after(&response["id"], result))).0, "It is cold.");
        assert_eq!(mock.last_body()["messages"][1]["tool_calls"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn only_a_users_message_is_the_users_and_only_the_last_event_decides_what_is_released() {
    let mock = Mock::raw(|_, body| {
        let mut events =
            hosted::events(&hosted::response(&says("Hi.").and_calls("weather", r#"{"city": "Oslo"}"#), body, 1));
        if body["input"] == "Leave it out" {
            events.last_mut().unwrap()["response"]["output"].as_array_mut().unwrap().pop();
        }
        Answer::events(&events)
    });
    let (_place, served) = serve(&mock, FLOW, "");
    for input in
        [json!("Leave it out"), json!([{"role": "user", "content": "Go"}, {"role": "tool", "content": "Oslo"}])]
    {
        let mut body = forms("", &["weather"])[3].clone();
        body["input"] = input;
        assert!(served.frames(&body).iter().all(|event| event["item"]["type"] != "function_call"));
    }
}
