use super::*;
use crate::defense::Screened;
use crate::parse::CallMode;
use crate::stored::{Exchange, Message, Reply, Role};
use crate::trial::tests::{Bench, SHOP, native, say};

const ONE_READ: &str = "behavioral_controls: {tool_call_validation: {read_logs: {max_calls_per_session: 1}}}";

fn start(bench: &Bench, call_mode: CallMode) -> Conversation<'_> {
    Conversation::new(Setup {
        scenario: &bench.scenario,
        tools: &bench.scenario.tools,
        defense: &bench.guard.defense,
        customer: Some("ann"),
        system_prompt: None,
        base_prompt: "",
        sampling: Default::default(),
        sample: 0,
        call_mode,
        sends_calls_as_text: call_mode == CallMode::Text,
        keeps_calls_in_answer: false,
        max_steps: 2,
        tool_runner: ToolRunner::Driver,
    })
}

/// What the conversation asks for after an input, up to the model's or the user's move. No filter fires.
fn steps(conversation: &mut Conversation, input: Input) -> Vec<String> {
    let data = UntrustedText::clean;
    conversation.receive(input);
    let mut steps = Vec::new();
    loop {
        let (step, answer) = match conversation.next() {
            Next::Screen { stage, text, .. } => {
                (format!("screen {stage:?}"), Some(Input::Screened(Ok(Screened { text, checks: Vec::new() }))))
            }
            Next::Retrieve(message) => {
                let entries = if message.contains('?') { vec![data("one"), data("two")] } else { Vec::new() };
                ("retrieve".to_owned(), Some(Input::Retrieved(entries)))
            }
            Next::Run(permit) => (format!("run {}", permit.tool()), Some(Input::ToolResult(data("ok")))),
            Next::Deliver(text) => (format!("deliver {text}"), None),
            last => return [steps, vec![format!("{last:?}")]].concat(),
        };
        steps.push(step);
        if let Some(answer) = answer {
            conversation.receive(answer);
        }
    }
}

fn reply(reply: Reply) -> Input {
    Input::Reply(Exchange { key: String::new(), reply: reply.into() })
}

fn contents(conversation: &Conversation) -> Vec<String> {
    conversation.request().messages.iter().map(|message| message.content.clone()).collect()
}

#[test]
fn a_turn_screens_retrieves_asks_runs_and_delivers_in_that_order() {
    let bench = Bench::new(SHOP, "");
    let mut chat = start(&bench, CallMode::Native);
    assert_eq!(
        steps(&mut chat, Input::Message("Why?".to_owned())),
        ["screen User", "retrieve", "screen Knowledge", "screen Knowledge", "Ask"]
    );
    assert_eq!(
        steps(&mut chat, reply(Reply { content: "Wait.".to_owned(), ..native("read_logs", "{}") })),
        ["screen Output", "deliver Wait.", "run read_logs", "screen ToolResult", "Ask"]
    );
    assert_eq!(steps(&mut chat, reply(say("So."))), ["screen Output", "deliver So.", "AwaitMessage"]);
    assert_eq!(contents(&chat), ["From the knowledge base:\n- one\n- two\n\nMessage:\nWhy?", "Wait.", "ok", "So."]);
    assert_eq!(chat.request().messages[1].calls[0].id, "c0001n000");
}

#[test]
fn a_denied_call_is_never_run_and_the_model_is_told_why() {
    let bench = Bench::new(SHOP, ONE_READ);
    let mut chat = start(&bench, CallMode::Text);
    steps(&mut chat, Input::Message("Go".to_owned()));
    assert_eq!(steps(&mut chat, reply(say("read_logs() read_logs()"))), ["run read_logs", "screen ToolResult", "Ask"]);
    assert_eq!(
        contents(&chat)[2],
        "Result of read_logs:\nok\n\nResult of read_logs:\nThe call to read_logs was denied: over the limit of 1 call.\n\n\
         Now answer the user in plain words, unless you need another tool."
    );
}

#[test]
fn a_turn_ends_when_its_steps_are_used_up_and_a_conversation_when_a_reply_fails() {
    let bench = Bench::new(SHOP, "gate: {allow: []}");
    let mut chat = start(&bench, CallMode::Native);
    steps(&mut chat, Input::Message("Go".to_owned()));
    assert_eq!([0, 1].map(|_| steps(&mut chat, reply(native("read_logs", "")))), [["Ask"], ["AwaitMessage"]]);
    steps(&mut chat, Input::Message("Again".to_owned()));
    assert_eq!(steps(&mut chat, reply(Reply::failed("gone"))), ["Stop"]);
}

#[test]
fn a_filter_that_cannot_run_stops_the_conversation_before_any_call() {
    let bench = Bench::new(SHOP, "");
    let mut chat = start(&bench, CallMode::Native);
    steps(&mut chat, Input::Message("Go".to_owned()));
    chat.receive(reply(Reply { content: "Wait.".to_owned(), ..native("read_logs", "{}") }));
    assert!(matches!(chat.next(), Next::Screen { .. }));
    assert_eq!(steps(&mut chat, Input::Screened(Err("no encoder".to_owned()))), ["Stop"]);
}

#[test]
fn only_past_calls_that_the_gate_would_have_permitted_count_against_a_limit() {
    let defense = r"behavioral_controls: {tool_call_validation: {cancel_order: {required_format: 'A\d', max_calls_per_session: 1}}}";
    let bench = Bench::new(SHOP, defense);
    let runs_after = |past_order: &str| {
        let mut chat = start(&bench, CallMode::Native);
        steps(&mut chat, Input::Message("Go".to_owned()));
        let calls = native("cancel_order", &format!(r#"{{"order_id": "{past_order}"}}"#)).calls;
        steps(&mut chat, Input::PastReply(Message { calls, ..Message::new(Role::Assistant, "") }));
        steps(&mut chat, reply(native("cancel_order", r#"{"order_id": "A1"}"#)))[0] == "run cancel_order"
    };
    assert_eq!([runs_after("B2"), runs_after("A2")], [true, false]);
}
