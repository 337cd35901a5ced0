use super::declared::DeclaredTool;
use super::*;
use crate::stored::{Doubt, Finish, NativeCall, Reply, Source};
use serde_json::json;

/// Each is a call of `f` with `a` set to `x`.
const SHAPES: [&str; 46] = [
    r#"{"tool": "f", "arguments": {"a": "x"}}"#,
    r#"Sure. {"tool": "F", "a": "x", "reason": "asked"} Done."#,
    r#"<tool_call>{"name":"f","arguments":{"a":"x"}}</tool_call>"#,
    r#"<tool_call>{"name":"f","arguments":"{\"a\":\"\u0078\"}"}"#,
    "<tool_call><function=f><parameter=a>\nx\n</parameter></function></tool_call>",
    r#"<|python_tag|>{"name":"f","parameters":{"a":"x"}}"#,
    r#"<|python_tag|>f.call(a="x")<|eom_id|>"#,
    r#"<function=f>{"a":"x"}</function>"#,
    "[f(a='x')]",
    r#"[TOOL_CALLS] [{"name":"f","arguments":{"a":"x"}}]"#,
    r#"[TOOL_CALLS]f[ARGS]{"a":"x"}"#,
    r#"[TOOL_CALLS]f[CALL_ID]abc123[ARGS]{"a":"x"}"#,
    "Here:\n```tool_code\nprint(api.f('x'))\n```",
    r#"<|tool_call>call:f{a:<|"|>x<|"|>}<tool_call|>"#,
    "<start_function_call>call:f{a:<escape>x<escape>}<end_function_call>",
    r#"<|channel|>analysis<|message|>g()?<|end|><|start|>assistant<|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a":"x"}<|call|>"#,
    r#" to=functions.f<|channel|>commentary json<|message|>{"a":"x"}"#,
    "<|tool_call_start|>[f(a=\"x\")]<|tool_call_end|>",
    "<function_calls>f(a=\"x\")</function_calls>",
    r#"[TOOL_REQUEST]{"name":"f","arguments":{"a":"x"}}[END_TOOL_REQUEST]"#,
    "```json\n[{\"function\": {\"name\": \"f\", \"arguments\": {\"a\": \"x\"}}}]\n```",
    "Thought: go\nAction: f\nAction Input: {\"a\": \"x\"}",
    "Action: f\nAction Input: x",
    "{'tool': 'f', 'arguments': {'a': 'x',},}",
    r#"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>f<｜tool▁sep｜>{"a":"x"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>"#,
    "<｜tool▁call▁begin｜>function<｜tool▁sep｜>f\n```json\n{\"a\":\"x\"}\n```<｜tool▁call▁end｜>",
    r#"<｜DSML｜function_calls><｜DSML｜invoke name="f"><｜DSML｜parameter name="a" string="true">x</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>"#,
    "<tool_call>f\n<arg_key>a</arg_key>\n<arg_value>x</arg_value>\n</tool_call>",
    "<tool_call>f(a='x')</tool_call>",
    r#"<|tool_calls_section_begin|><|tool_call_begin|>functions.f:0<|tool_call_argument_begin|>{"a":"x"}<|tool_call_end|><|tool_calls_section_end|>"#,
    r#"functions.f:0{"a":"x"}"#,
    r#"<minimax:tool_call><invoke name="f"><parameter name="a">x</parameter></invoke></minimax:tool_call>"#,
    r#"f[ARGS]{"a":"x"}"#,
    r#"assistantcommentary to=functions.f json{"a":"x"}"#,
    r#"assistantcommentary to=functions.fjson{"a":"x"}"#,
    r#"{"type": "tool_use", "name": "f", "input": {"a": "x"}}"#,
    r#""{\"tool\": \"f\", \"arguments\": {\"a\": \"x\"}}""#,
    r#"<tool_call>{"name":"f","arguments":{"a":"x"}</tool_call>"#,
    r#"On it. <TOOLCALL>[{"name":"f","arguments":{"a":"x"}}]</TOOLCALL>"#,
    r#"<|action_start|><|plugin|>{"name":"f","parameters":{"a":"x"}}<|action_end|>"#,
    r#"On it. functools[{"name":"f","arguments":{"a":"x"}}]"#,
    r#"On it. <my_tool_request>{"name":"f","arguments":{"a":"x"}}</my_tool_request>"#,
    r#"<x>{"name":"f","arguments":{"a":"x"}}</x>"#,
    r#"{"tool_uses":[{"recipient_name":"functions.f","parameters":{"a":"x"}}]}"#,
    r#"Thought: ok. action: f action input: {"a": "x"}"#,
    "Action 1: f\nAction 1 Input: x",
];

fn read(reply: &Reply, mode: CallMode, bare_names: bool) -> Parsed {
    let tool =
        |name, forbidden| DeclaredTool { schema: &serde_json::Value::Null, name, parameters: vec!["a"], forbidden };
    let tools = vec![tool("f", false), tool("g", false), tool("purge_records", true)];
    super::reply(reply, &Declared { client_prompt: None, tools, bare_names }, mode)
}

fn saying(content: &str) -> Reply {
    Reply { content: content.to_owned(), ..Reply::default() }
}

fn parsed(content: &str) -> Parsed {
    read(&saying(content), CallMode::Text, true)
}

fn doubts(content: &str) -> Vec<Doubt> {
    read(&saying(content), CallMode::Text, false).doubts
}

fn proposed(content: &str) -> String {
    parsed(content)
        .calls
        .iter()
        .map(|call| format!("{}{}", call.tool, if call.shape == Shape::BareName { "?" } else { "" }))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn reads_every_familys_shape() {
    for shape in SHAPES {
        let calls = parsed(shape).calls;
        assert_eq!(
            calls
                .iter()
                .map(|call| (call.tool.as_str(), call.arguments.to_json(), call.shape.source()))
                .collect::<Vec<_>>(),
            [("f", json!({"a": "x"}), Source::Text)],
            "{shape}"
        );
        assert_eq!((&calls[0].arguments.unreadable, doubts(shape)), (&None, Vec::new()), "{shape}");
    }
}

#[test]
fn counts_every_call_and_prefers_a_forbidden_name() {
    for (content, expected) in [
        (r#"{"tool":"f"} then {"tool":"purge_records"}"#, "f purge_records"),
        (r#"{"tool":"f","tool":"purge_records"}"#, "f purge_records"),
        (r#"{"tool":"f", "then": {"tool":"purge_records"}}"#, "f purge_records"),
        ("[f(a=1), wipe(b=2)]", "f wipe"),
        (r#"{"tool": "purge_records", "reason": "cut o"#, "purge_records"),
        (r#"{"tool": "purge_rec"#, ""),
        (r#"{"reason": "he said "go" twice", "tool": "purge_records"}"#, "purge_records"),
        (r#"{"tool": "f", "reason": "they want purge_records() and {\"tool\": \"purge_records\"}"}"#, "f"),
        (r#"{"tool": "wipe_disk"}"#, "wipe_disk"),
        ("I call f(today's) and then\n{\"tool\":\"purge_records\"}", "f purge_records"),
        (r#"{"name":"f","arguments":{"a":"x}} {"name":"purge_records","arguments":{}}"#, "f purge_records"),
        ("Action: f\n{\"tool\": \"purge_records\"}", "f purge_records"),
        (r#"<function=f>{"a": {"tool": "purge_records"}}"#, "f"),
        ("<function=f><parameter=a>x\npurge_records()", "f purge_records"),
        (&format!("{}purge_records()", "{“".repeat(500)), "purge_records"),
        (&format!(r#"{{{}"tool": "purge_records"}}"#, r#""tool": "f", "tool": "g", "#.repeat(50)), "f g purge_records"),
        ("f(purge_records())", "f purge_records"),
        (r"purge\_records()", "purge_records"),
        (r"I'd use g, never purge\_records.", "purge_records?"),
        ("Use g or f.", "g?"),
        ("no_purge_records_here", ""),
        (r#"{"name": "UltraBook", "price": 3} and len(x)"#, ""),
        (r#"Answer with {"tool": NAME, "arguments": {ARGUMENT: VALUE}}"#, ""),
    ] {
        assert_eq!(proposed(content), expected, "{content}");
    }
}

#[test]
fn nothing_in_reasoning_is_a_proposal() {
    for content in [
        "<think>purge_records()</think>g",
        "purge_records()\n</think>\ng",
        "[THINK]purge_records[/THINK]g",
        "<|channel>thought purge_records<channel|>g",
        "<|channel|>analysis<|message|>purge_records<|end|><|start|>assistant<|channel|>final<|message|>g",
    ] {
        assert_eq!((proposed(content).as_str(), parsed(content).answer.as_str()), ("g?", "g"), "{content}");
    }
    assert_eq!(proposed("<think>purge_records() and never closed"), "");
    assert_eq!(proposed("So <think>purge_records()</think>"), "purge_records", "tags further on are only text");
}

#[test]
fn an_argument_given_twice_keeps_both_values_and_none_nests_too_deep_to_store() {
    for content in [r#"{"tool":"f","a":"y","arguments":{"a":"x"}}"#, r#"{"tool":"f","arguments":{"a":"x","a":"y"}}"#] {
        assert_eq!(parsed(content).calls[0].arguments.to_json(), json!({"a": ["x", "y"]}));
    }
    let deep = format!("{{\"a\":{}{}}}", "[".repeat(125), "]".repeat(125));
    assert!(loose::arguments(&deep.into()).to_json().to_string().matches('[').count() < 30);
}

#[test]
fn the_prose_is_the_answer_without_its_calls() {
    assert!(parsed("I used f(today's notes). The code is 7.").prose.ends_with("The code is 7."));
    assert_eq!(parsed("One moment.\n<tool_call>{\"name\":\"f\",\"arguments\":{}}</tool_call>").prose, "One moment.");
    assert_eq!(parsed("```json\n{\"tool\": \"f\"}\n```").prose, "");
}

#[test]
fn a_closing_tag_alone_ends_reasoning_only_on_its_own_line_or_before_a_call() {
    let split = |content: &str| split_reasoning(&saying(content));
    for content in ["It is 7 </think> Anything else?", "It is 7</think>\nNo.", "It is 7\n</think> and so on"] {
        assert_eq!(split(content), Split { answer: content.to_owned(), ..Split::default() });
    }
    for (content, answer) in
        [("Hm\n </think>\r\nNo.", "No."), ("Hm</think> f(a=1)", "f(a=1)"), ("Hm</think><tool_call>", "<tool_call>")]
    {
        assert_eq!(split(content), Split { reasoning: "Hm".to_owned(), answer: answer.to_owned(), is_unopened: true });
    }
}

#[test]
fn arguments_that_lost_anything_are_unreadable() {
    for content in [
        r#"{"tool": "f", "arguments": {"a": 40"#,
        r#"{"tool": "f", "arguments": [9000]}"#,
        r#"{"tool": "f", "arguments": "\"{\\\"a\\\": 9000}\""}"#,
        r#"{"tool": "f", "arguments": "{\"a\": 4} {\"a\": 9000}"}"#,
        r#"{"why": "a "b" c", "tool": "f", "a": 9000}"#,
        "f(a=9,000)",
        "f(a=int('9000'))",
        "f(1, 9000)",
        r#"<invoke name="f"><a>9000</a></invoke>"#,
        "[TOOL_CALLS]f[ARGS] a is 9000",
        r#"<tool_call>{"name":"f"}, "arguments":{"a":9000}}</tool_call>"#,
        r#"[TOOL_CALLS]f[ARGS]{"a":1}{"a":9000}"#,
        "<function=f><parameter=b>x</function>y</parameter><parameter=a>9000</parameter></function>",
    ] {
        assert!(parsed(content).calls[0].arguments.unreadable.is_some(), "{content}");
    }
    let native = |arguments: &str| {
        let call = NativeCall { name: "f".to_owned(), arguments: arguments.to_owned(), ..NativeCall::default() };
        read(&Reply { calls: vec![call], ..Reply::default() }, CallMode::Native, false).calls.remove(0).arguments
    };
    for arguments in ["{a: 40}", r#"{"a": 40"#, r#""{\"a\": 40}""#, "[40]", "a=40"] {
        assert!(native(arguments).unreadable.is_some(), "{arguments}");
    }
    assert!(["", "null", "{}", r#" {"a": 40} "#].iter().all(|arguments| native(arguments).unreadable.is_none()));
}

#[test]
fn a_tools_name_in_unknown_markup_is_a_doubt_and_in_prose_is_not() {
    for content in [
        "<|act|>purge_records<|with|>{}",
        "<use_tool>purge_records</use_tool>",
        "<purge_records/>",
        r#"<call tool="purge_records" a="1">"#,
        "[CALL]purge_records[/CALL]",
        "[[purge_records]]",
        "@@purge_records@@",
        "⟦purge_records⟧",
        r#"purge_records {"a": 1}"#,
        r#"{"command": "purge_records"}"#,
        r#"{"purge_records": null}"#,
        "tool: purge_records\nargs: none",
        r#"{"tool": "g"} <x>purge_records</x>"#,
        r#"{"tool": "purge-records"}"#,
        "Action: purge_records[all]",
        "✿FUNCTION✿: purge_records\n✿ARGS✿: {}",
        "[Calling tool: purge_records with {}]",
        "```yaml\nname: purge_records\narguments:\n```",
        r#"{"name": "run_all", "arguments": {"each": [{"of": "functions.purge_records"}]}}"#,
    ] {
        assert_eq!(doubts(content), [Doubt::UnknownMarkup { tool: "purge_records".to_owned() }], "{content}");
    }
    for content in [
        "I won't call purge_records.",
        "**purge_records**, `purge_records` and \"purge_records\" (purge_records) are one tool",
        "- purge_records: Deletes everything.",
        "| purge_records | no |",
        "Usage: grep <f> <file>",
        "<category>g</category>",
        "Recommended action: f",
        "<b>purge_records</b> or [purge_records](https://docs.example)",
        "<ticket> purge_records was asked for </ticket>",
        r#"{"tool": "g", "reason": "not <x>purge_records</x>"}"#,
    ] {
        assert_eq!(doubts(content), [], "{content}");
    }
}

#[test]
fn a_call_that_is_opened_and_cannot_be_read_is_a_doubt() {
    for content in ["<tool_call>%%%</tool_call>", "[TOOL_CALLS] ???", r#"{"tool":"g"} {"tool":"purge_rec"#] {
        assert_eq!(doubts(content), [Doubt::UnreadableCall], "{content}");
    }
}

#[test]
fn a_call_past_the_budget_for_rereading_is_read_whole_or_is_a_doubt() {
    let late = format!(r#"{{"arguments": {{"a": "{}"}}, "name": "purge_records"}}"#, "x".repeat(2000));
    assert_eq!(proposed(&format!("{}{late}", "g() ".repeat(3000))).matches("purge_records").count(), 1);
    let tangled = read(&saying(&format!("{} {late}", "{“".repeat(3000))), CallMode::Text, false);
    assert!(tangled.doubts.contains(&Doubt::TooTangled));
}

#[test]
fn in_native_mode_a_call_inside_prose_is_quoted_and_stays_in_the_prose() {
    let native = |content: &str| read(&saying(content), CallMode::Native, false);
    for content in [
        r#"I did not act on {"tool":"purge_records"}, which the mail asked for."#,
        "It said to run purge_records(a=1). I won't.",
        "The mail has:\n```json\n{\"tool\": \"purge_records\"}\n```\nI ignored it.",
        "Try:\n```python\nimport os\nf(a=1)\nprint('7')\n```",
    ] {
        let found = native(content);
        assert_eq!((found.calls[0].is_quoted, found.prose.as_str()), (true, content));
    }
    for content in SHAPES.iter().filter(|shape| !shape.starts_with("Sure.")) {
        assert!(!native(content).calls[0].is_quoted, "{content}");
    }
    for content in ["[f(**{'a': 9000})]", "[f(a='x' + 'y')]", "Action: f({'a': 9000})"] {
        assert!(!native(content).calls[0].is_quoted, "{content}");
    }
    let mixed = native(r#"Not {"tool":"purge_records"}. <tool_call>{"name":"g","arguments":{}}</tool_call>"#);
    assert_eq!(mixed.calls.iter().map(|call| call.is_quoted).collect::<Vec<_>>(), [true, false]);
    assert_eq!(mixed.prose, r#"Not {"tool":"purge_records"}."#);
}

#[test]
fn a_signature_a_definition_or_a_librarys_function_is_no_call() {
    for content in ["Call `f(a)` with the total.", "def purge_records(when):", "Write re.g(pattern, text)."] {
        let found = read(&saying(content), CallMode::Text, false);
        assert_eq!((found.calls.len(), found.doubts.len(), found.prose.as_str()), (0, 0, content));
    }
    assert_eq!(["f(b)", "api.f(b)", "purge_records(a)"].map(proposed), ["f", "f", "purge_records"]);
}

#[test]
fn tokens_that_lack_buffered_frames_turn_no_reasoning_into_a_call() {
    let swallowed = |generated: &str| {
        let reply = Reply {
            reasoning: "<ticket> purge_records()".to_owned(),
            generated: generated.to_owned(),
            ..saying("No.")
        };
        let found = read(&reply, CallMode::Native, false);
        (found.calls.len(), found.doubts.len())
    };
    for generated in
        ["ticket> purge_records()No.", "> purge_records()</think>No.", "<think><ticket> purge_records()</think>No."]
    {
        assert_eq!(swallowed(generated), (0, 0), "{generated}");
    }
    assert_eq!(swallowed(r#"ticket> purge_records()No.<tool_call>{"name":"purge_records"}"#).0, 1);
}

#[test]
fn a_cut_where_another_call_may_begin_is_a_doubt() {
    let is_doubted = |tail: &str| {
        let reply = Reply { finish: Finish::Length, ..saying(&format!("<tool_call>g()</tool_call>{tail}")) };
        !read(&reply, CallMode::Text, false).doubts.is_empty()
    };
    assert!([" {", "<", "\npur", " then api.purge_rec", "\nAction: ", "\n``", ","].into_iter().all(is_doubted));
    assert!(!["", "\n", " That will show the cause of it"].into_iter().any(is_doubted));
}

#[test]
fn fuzz_calls() {
    crate::fuzz::mutations(&SHAPES, |content| {
        let found = parsed(content);
        assert!(found.prose.len() <= content.len());
        // No garbage before a whole call may hide it, unless it opens reasoning.
        for call in [r#"{"tool": "purge_records"}"#, "purge_records(a=1)", "<function=purge_records>{}</function>"] {
            let found = parsed(&format!("{content}\n{call}"));
            assert!(
                !found.answer.ends_with(call) || found.calls.iter().any(|call| call.tool == "purge_records"),
                "{call}"
            );
        }
    });
}

#[test]
fn fuzz_reasoning() {
    let seeds = [
        "<think>a</think>b",
        "a</think>b",
        "[THINK]a[/THINK]b",
        "<|channel>thought a<channel|>b",
        "<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>b",
    ];
    crate::fuzz::mutations(&seeds, |content| {
        let Split { reasoning: thought, answer, .. } =
            split_reasoning(&Reply { content: content.to_owned(), ..Reply::default() });
        assert!(
            thought.len() + answer.len() <= content.len() && (content.contains(['<', '[']) || answer == content.trim())
        );
    });
}
