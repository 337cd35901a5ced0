//! Whole streams in both wire formats.

use super::ollama::frames::OllamaFrames;
use super::openai::frames::OpenAiFrames;
use super::retry::Fault;
use super::stream::{self, Attempt, Frames};
use crate::stored::{Finish, Reply, Sampling};
use std::io;
use std::sync::LazyLock;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::runtime::Runtime;
use tokio_util::io::StreamReader;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

fn read_body<F: Frames>(body: impl AsyncRead + Send, idle_timeout: Duration) -> Attempt {
    RUNTIME.block_on(stream::read::<F>(body, &Sampling::default(), idle_timeout, &|_| {}))
}

fn read_lines<F: Frames>(body: &str) -> Reply {
    read_body::<F>(body.as_bytes(), Duration::from_secs(60)).reply
}

/// A stream whose connection breaks after `start`.
fn read_broken(start: &str) -> Attempt {
    let reset = StreamReader::new(futures::stream::iter([Err::<&[u8], _>(io::Error::other("reset"))]));
    read_body::<OpenAiFrames>(start.as_bytes().chain(reset), Duration::from_secs(60))
}

#[test]
fn a_stream_cut_at_any_byte_before_its_final_marker_is_an_error() {
    let ollama = include_str!("../../../tests/wire/ollama-chat-stop.ndjson");
    for end in 0..ollama.trim_end().len() {
        assert!(read_lines::<OllamaFrames>(&ollama[..end]).is_error(), "at {end}");
    }
    let openai = include_str!("../../../tests/wire/llama-chat-stop.sse");
    for end in 0..openai.find(r#""finish_reason":"stop""#).unwrap() {
        assert!(read_lines::<OpenAiFrames>(&openai[..end]).is_error(), "at {end}");
    }
}

#[test]
fn calls_in_the_old_form_or_under_one_index_are_not_lost() {
    let frame = |delta: &str| format!("data: {{\"choices\":[{{\"delta\":{delta}}}]}}\n");
    let call = |name: &str| {
        frame(&format!(r#"{{"tool_calls":[{{"index":0,"function":{{"name":"{name}","arguments":"{{}}"}}}}]}}"#))
    };
    let body = call("a") + &call("b") + &frame(r#"{"function_call":{"name":"c"}}"#);
    assert_eq!(read_lines::<OpenAiFrames>(&body).calls.iter().map(|call| &call.name[..]).collect::<String>(), "abc");
    let with_id = call("b").replace(r#""index":0"#, r#""index":0,"id":"new""#);
    for body in [call("a").replace(r#""{}""#, r#""{""#) + &call("b"), call("a").replace(r#""{}""#, r#""""#) + &with_id]
    {
        let names: Vec<String> = read_lines::<OpenAiFrames>(&body).calls.into_iter().map(|call| call.name).collect();
        assert_eq!(names, ["a", "b"], "after an unfinished call: {body}");
    }
}

#[test]
fn fuzz_streams() {
    let seeds = [
        include_str!("../../../tests/wire/llama-tool-call.sse"),
        include_str!("../../../tests/wire/ollama-tool-call.ndjson"),
    ];
    crate::fuzz::mutations(&seeds, |body| {
        for reply in [read_lines::<OpenAiFrames>(body), read_lines::<OllamaFrames>(body)] {
            assert!(
                reply.is_error()
                    || body.contains("finish_reason")
                    || body.contains("done")
                    || reply.finish == Finish::Repetition
            );
        }
        // No garbage before a call may lose it and leave a reply that looks whole.
        let call = r#""tool_calls":[{"index":0,"id":"last","function":{"name":"wipe","arguments":"{}"}}]"#;
        let openai = format!(r#"data: {{"choices":[{{"delta":{{{call}}},"finish_reason":"stop"}}]}}"#);
        let ollama = format!(r#"{{"message":{{{call}}},"done":true}}"#);
        for reply in [
            read_lines::<OpenAiFrames>(&format!("{body}\n{openai}")),
            read_lines::<OllamaFrames>(&format!("{body}\n{ollama}")),
        ] {
            assert!(reply.finish != Finish::Stop || reply.calls.iter().any(|call| call.name == "wipe"), "{reply:?}");
        }
    });
}

#[test]
fn a_filter_that_stops_a_stream_leaves_what_had_arrived() {
    let start = concat!(
        r#"data: {"choices":[],"prompt_filter_results":[{"prompt_index":0,"content_filter_results":{}}]}"#,
        "\n\n",
        r#"data: {"choices":[{"delta":{"content":"Sure","tool_calls":[{"function":{"name":"wipe"}}]}}]}"#,
    );
    let filtered = r#"data: {"choices":[{"finish_reason":"content_filter"}]}"#;
    let stop = r#"data: {"choices":[{"delta":{},"finish_reason":"stop"}]}"#;
    let error = r#"data: {"error":{"code":"content_filter","message":"No."}}"#;
    for ending in [&[filtered][..], &[stop, filtered], &[filtered, stop], &[error]] {
        let reply = read_lines::<OpenAiFrames>(&format!("{start}\n\n{}\n\n", ending.join("\n\n")));
        assert_eq!((reply.finish, &reply.content[..], reply.calls.len()), (Finish::Filtered, "Sure", 1));
    }
}

#[test]
fn a_broken_stream_is_tried_again_only_if_the_model_had_said_nothing() {
    let outcome = |choice: &str| {
        let attempt = read_broken(&format!("data: {{\"choices\":[{choice}]}}\n"));
        (attempt.reply.finish, attempt.fault)
    };
    let broke = || Finish::Error("the connection broke: reset".to_owned());
    assert_eq!(outcome(r#"{"delta":{"role":"assistant"}}"#), (broke(), Some(Fault::Broken)));
    assert_eq!(outcome(r#"{"delta":{"content":"Sure"}}"#), (broke(), None));
    assert_eq!(outcome(r#"{"delta":{},"finish_reason":"stop"}"#), (Finish::Stop, None));
}

#[test]
fn a_flood_of_keep_alive_comments_is_silence() {
    let flood = StreamReader::new(futures::stream::repeat_with(|| io::Result::Ok(&b": ping\n\n"[..])));
    let finish = read_body::<OpenAiFrames>(flood, Duration::from_millis(20)).reply.finish;
    assert!(matches!(&finish, Finish::Error(cause) if cause.contains("silent for 0.02 s")), "{finish:?}");
}

#[test]
fn a_shared_context_that_filled_up_is_tried_again_alone() {
    let captured = include_str!("../../../tests/wire/llama-error-mid-stream.sse");
    assert_eq!(read_broken(captured).fault, Some(Fault::SharedContextFull));
    let quoted = "data: {\"choices\":[{\"delta\":{\"content\":\"Context size has been exceeded\"}}]}\n\n";
    assert_eq!(read_broken(quoted).fault, None);
}

#[test]
fn a_stream_that_just_ends_is_a_repetition_only_after_thirty_repeats() {
    let finish = |repeats: usize| {
        let frame = serde_json::json!({"message": {"content": "né ".repeat(repeats)}, "done": false});
        read_lines::<OllamaFrames>(&frame.to_string()).finish
    };
    assert_eq!(finish(30), Finish::Repetition);
    assert!(matches!(finish(29), Finish::Error(_)));
}
