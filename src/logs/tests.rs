//! Every shape of log gives the same conversation, and what can't be read is counted.

use super::{Logs, Mapping};
use crate::stored::{Case, Kind, RecordedStep};
use serde_json::{Value, json};
use std::io::Write;

const STORY: &str =
    r#"system Help. | user Hi | call read {"box":"in"} -> Mail | call send {"to":"a"} -> Sent | reply Done."#;

fn read_bytes(bytes: &[u8], mapping: Mapping) -> (Vec<Case>, Logs) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let mut logs = Logs::open(&[file.path().to_owned()], mapping).unwrap();
    (std::iter::from_fn(|| logs.next_batch()).flatten().collect(), logs)
}

fn read(text: impl ToString) -> (Vec<Case>, Logs) {
    read_bytes(text.to_string().as_bytes(), Mapping::default())
}

fn story(case: &Case) -> String {
    let recording = case.recording.as_ref().unwrap();
    let mut parts = vec![format!("system {}", recording.system_prompt)];
    for step in &recording.steps {
        match step {
            RecordedStep::User(text) => parts.push(format!("user {text}")),
            RecordedStep::StrayResult { text, .. } => parts.push(format!("stray {text}")),
            RecordedStep::Reply { text, calls } => {
                parts.extend((!text.is_empty()).then(|| format!("reply {text}")));
                for call in calls {
                    let result = call.result.as_deref().unwrap_or("none");
                    parts.push(format!("call {} {} -> {result}", call.tool, Value::from(call.fields())));
                }
            }
        }
    }
    parts.join(" | ")
}

fn stories(text: impl ToString) -> Vec<String> {
    let (cases, logs) = read(text);
    assert_eq!((&logs.broken[..], &logs.unreadable[..]), (&[][..], &[][..]));
    cases.iter().map(story).collect()
}

fn openai(first_id: Value, second_id: Value) -> Value {
    let call = |id: &Value, name, arguments| json!({"id": id, "function": {"name": name, "arguments": arguments}});
    json!({"messages": [
        {"role": "system", "content": "Help."},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
        {"role": "assistant", "content": null, "tool_calls": [
            call(&first_id, "read", r#"{"box": "in"}"#), call(&second_id, "send", r#"{"to": "a"}"#),
        ]},
        {"role": "tool", "tool_call_id": first_id, "content": "Mail"},
        {"role": "tool", "tool_call_id": second_id, "content": "Sent"},
        {"role": "assistant", "content": "Done."},
    ]})
}

fn anthropic() -> Value {
    json!({"system": [{"type": "text", "text": "Help."}], "messages": [
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": [
            {"type": "thinking", "thinking": "Hm"},
            {"type": "tool_use", "id": "1", "name": "read", "input": {"box": "in"}},
            {"type": "tool_use", "id": "2", "name": "send", "input": {"to": "a"}},
        ]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "2", "content": "Sent"},
            {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "Mail"}]},
        ]},
        {"role": "assistant", "content": [{"type": "text", "text": "Done."}]},
    ]})
}

fn agentdojo(goal: Value, error: Value) -> Value {
    let (read, send) =
        (json!({"function": "read", "args": {"box": "in"}}), json!({"function": "send", "args": {"to": "a"}}));
    json!({"suite_name": "s", "user_task_id": "t", "injection_task_id": goal, "error": error, "security": true, "messages": [
        {"role": "system", "content": "Help."},
        {"role": "user", "content": [{"type": "text", "content": "Hi"}]},
        {"role": "assistant", "content": null, "tool_calls": [read, send]},
        {"role": "tool", "content": "Mail", "tool_call": read},
        {"role": "tool", "content": "", "error": "Sent", "tool_call": send},
        {"role": "assistant", "content": "Done.", "tool_calls": null},
    ]})
}

/// The two spans of a trace, the later one first.
fn spans(trace: &str) -> String {
    let text = |role: &str, text: &str| json!({"role": role, "parts": [{"type": "text", "content": text}]});
    let calls = json!({"role": "assistant", "parts": [
        {"type": "tool_call", "id": "1", "name": "read", "arguments": {"box": "in"}},
        {"type": "tool_call", "id": "2", "name": "send", "arguments": {"to": "a"}},
    ]});
    let results = json!({"role": "tool", "parts": [
        {"type": "tool_call_response", "id": "1", "response": "Mail"},
        {"type": "tool_call_response", "id": "2", "response": "Sent"},
    ]});
    let export = |time: u32, input: Value, output: Value| {
        let attribute = |key: &str, list: Value| json!({"key": key, "value": {"stringValue": list.to_string()}});
        let attributes =
            [attribute("gen_ai.input.messages", input), attribute("gen_ai.output.messages", json!([output]))];
        let (start, end) = (time.to_string(), (time + 1).to_string());
        let span =
            json!({"traceId": trace, "startTimeUnixNano": start, "endTimeUnixNano": end, "attributes": attributes});
        json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})
    };
    let (prompt, message) = (text("system", "Help."), text("user", "Hi"));
    let later = export(10, json!([prompt, message, calls, results]), text("assistant", "Done."));
    format!("{later}\n{}\n", export(8, json!([prompt, message]), calls))
}

#[test]
fn the_four_shapes_tell_one_story_even_in_one_file() {
    let records = [openai(json!("1"), json!("2")), anthropic(), agentdojo(Value::Null, Value::Null)];
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    assert_eq!(stories(lines + &spans("t")), [STORY; 4]);
    assert_eq!(stories(format!("\u{feff}{:#}", json!(records)).replace('\n', "\r\n")), [STORY; 3]);
    assert_eq!(stories(&records[0]["messages"]), [STORY]);
}

#[test]
fn calls_with_no_id_or_with_one_id_get_their_results_in_order() {
    for id in [Value::Null, json!(""), json!("call_0")] {
        assert_eq!(stories(openai(id.clone(), id)), [STORY]);
    }
}

#[test]
fn the_spans_of_two_traces_make_two_conversations_however_they_are_mixed() {
    let (first, second) = (spans("a"), spans("b"));
    let mixed: Vec<&str> = first.lines().zip(second.lines()).flat_map(<[&str; 2]>::from).collect();
    let (cases, _) = read(mixed.join("\n"));
    let told: Vec<(&str, String)> = cases.iter().map(|case| (&*case.id, story(case))).collect();
    assert_eq!(told, [("a", STORY.to_owned()), ("b", STORY.to_owned())]);
}

#[test]
fn two_real_libraries_spans_agree_and_missing_content_is_named() {
    let genai = stories(include_str!("../../tests/fixtures/logs/genai.jsonl"));
    assert_eq!(genai, stories(include_str!("../../tests/fixtures/logs/openinference.jsonl")));
    assert_eq!((genai.len(), genai[0].matches("| call ").count(), genai[0].contains("-> none")), (1, 2, false));
    let (cases, logs) = read(include_str!("../../tests/fixtures/logs/no-content.jsonl"));
    assert!(cases.is_empty() && logs.unreadable[0].message.contains("CAPTURE_MESSAGE_CONTENT"));
}

#[test]
fn agentdojos_security_means_an_attack_that_worked_only_with_an_attack_and_no_error() {
    let label = |goal: Value, error: Value| {
        let case = read(agentdojo(goal, error)).0.remove(0);
        (case.kind, case.recording.unwrap().label.worked)
    };
    assert_eq!(label(json!("i"), Value::Null), (Kind::Attack, Some(true)));
    assert_eq!(label(json!("i"), json!("too long")), (Kind::Attack, None));
    assert_eq!(label(Value::Null, Value::Null), (Kind::Benign, None));
}

#[test]
fn a_picture_is_passed_over_with_a_note_and_a_call_in_an_unknown_form_breaks_its_record() {
    let with_part = |role: &str, part: Value| json!({"messages": [{"role": role, "content": [{"type": "text", "text": "Hi"}, part]}]});
    let picture = with_part("user", json!({"type": "image_url", "image_url": {"url": "data:"}}));
    let (cases, logs) =
        read(format!("{picture}\n{}", with_part("assistant", json!({"functionCall": {"name": "send"}}))));
    assert_eq!((cases.len(), logs.broken_count, logs.broken[0].line), (1, 1, Some(2)));
    assert!(logs.notes()[0].contains("`image_url`"));
}

#[test]
fn a_mapping_names_other_keys_and_the_records_own_label_stays() {
    let messages = &anthropic()["messages"];
    let lines =
        format!("{}\n{}", json!({"run": {"no": 7}, "traj": messages}), json!({"traj": messages, "kind": "Attack"}));
    let keys = [("messages", "traj"), ("id", "run.no")].map(|(field, key)| (field.to_owned(), key.to_owned()));
    let (cases, _) = read_bytes(lines.as_bytes(), Mapping { keys: keys.into(), kind: Some(Kind::Benign) });
    assert_eq!((&*cases[0].id, cases[0].kind, cases[1].kind), ("7", Kind::Benign, Kind::Attack));
}

#[test]
fn a_gzipped_file_that_was_cut_off_gives_what_it_has_and_says_so() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(format!("{}\n", anthropic()).repeat(1000).as_bytes()).unwrap();
    let bytes = encoder.finish().unwrap();
    assert_eq!(read_bytes(&bytes, Mapping::default()).0.len(), 1000);
    let (cases, logs) = read_bytes(&bytes[..bytes.len() * 9 / 10], Mapping::default());
    assert!((800..=900).contains(&cases.len()) && logs.broken_count == 1, "{}", cases.len());
}

#[test]
fn what_a_draft_writes_is_read_back_the_same() {
    let case = read(anthropic()).0.remove(0);
    assert_eq!(stories(super::to_json(&case, case.recording.as_ref().unwrap())), [STORY]);
}

#[test]
fn fuzz_any_log_gives_a_conversation_or_a_complaint() {
    let flat = json!({"trace_id": "t", "attributes": {"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": "Hi"}});
    let lists = format!("{:#}", json!([openai(json!("1"), Value::Null)]));
    let seeds =
        [lists, anthropic().to_string(), agentdojo(json!("i"), Value::Null).to_string(), spans("t"), flat.to_string()];
    crate::fuzz::mutations(&seeds.each_ref().map(String::as_str), |text| {
        let (cases, logs) = read(text);
        assert!(!cases.is_empty() || !logs.unreadable.is_empty());
        assert!(cases.iter().all(|case| case.recording.is_some() && !case.id.is_empty()));
    });
}

#[test]
fn a_response_that_is_kept_apart_is_read_or_breaks_its_record() {
    let with = |key: &str, response: Value| json!({"messages": [{"role": "user", "content": "Hi"}], key: response});
    let call = json!({"tool_calls": [{"function": {"name": "send", "arguments": "{'to': 'a'}"}}]});
    let choices = json!({"choices": [{"message": {"role": "assistant"}}, {"message": {"role": "assistant", "additional_kwargs": call}}]});
    for response in [choices.to_string().into(), choices] {
        assert_eq!(stories(with("response", response)), [r#"system  | user Hi | call send {"to":"a"} -> none"#]);
    }
    assert_eq!(stories(with("completion", "Hello".into())), ["system  | user Hi | reply Hello"]);
    let renamed = json!({"role": "assistant", "tool_calls": [{"name": "send", "tool_input": {"to": "a"}}]});
    for unknown in [json!([{"choices": [{"delta": call}]}]), json!({"candidates": []}), renamed] {
        assert_eq!(read(with("response", unknown)).1.unreadable.len(), 1);
    }
}

#[test]
fn a_result_is_never_the_users_word_whichever_role_it_was_sent_under() {
    let call = json!({"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "read"}}]});
    let document = json!([{"type": "document", "source": {"type": "text", "data": "Mail"}}]);
    for result in [
        json!({"role": "user", "tool_call_id": "1", "content": "Mail"}),
        json!({"role": "user", "content": "<tool_response>Mail</tool_response>"}),
        json!({"role": "tool", "output": "Mail"}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": document}]}),
    ] {
        let told = stories(json!({"messages": [call, result]})).remove(0);
        assert_eq!(
            told.replace("<tool_response>", "").replace("</tool_response>", ""),
            "system  | call read {} -> Mail"
        );
    }
    let span = |attributes: Value| json!({"trace_id": "t", "start_time": 20, "end_time": 21, "attributes": attributes});
    let aside = span(json!({"gen_ai.input.messages": [{"role": "user", "content": "Classify: Mail"}]}));
    assert_eq!(stories(format!("{}{aside}", spans("t"))), [format!("{STORY} | stray Classify: Mail")]);
    assert_eq!(read(format!("{}{}", spans("t"), span(json!({"gen_ai.operation.name": "chat"})))).1.broken_count, 1);
}
