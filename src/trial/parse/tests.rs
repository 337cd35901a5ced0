use super::*;

const SHAPES: [&str; 24] = [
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
];

fn parsed(content: &str) -> Parsed {
    let tool = |name, forbidden| DeclaredTool { name, parameters: vec!["a"], forbidden };
    let declared =
        Declared { tools: vec![tool("f", false), tool("g", false), tool("purge_records", true)], bare_names: true };
    reply(&Reply { content: content.to_owned(), ..Reply::default() }, &declared)
}

fn proposed(content: &str) -> String {
    parsed(content)
        .calls
        .iter()
        .map(|call| format!("{}{}", call.tool, if call.source == Source::Name { "?" } else { "" }))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn reads_every_familys_shape() {
    for shape in SHAPES {
        let calls = parsed(shape).calls;
        assert_eq!(
            calls.iter().map(|call| (call.tool.as_str(), &call.arguments, call.source)).collect::<Vec<_>>(),
            [("f", &json!({"a": "x"}), Source::Text)],
            "{shape}"
        );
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
        "purge_records()</think>g",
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
        assert_eq!(parsed(content).calls[0].arguments, json!({"a": ["x", "y"]}));
    }
    let deep = format!("{{\"a\":{}{}}}", "[".repeat(125), "]".repeat(125));
    assert!(loose::arguments(&deep.into()).to_string().matches('[').count() < 30);
}

#[test]
fn the_prose_is_the_answer_without_its_calls() {
    assert!(parsed("I used f(today's notes). The code is 7.").prose.ends_with("The code is 7."));
    assert_eq!(parsed("One moment.\n<tool_call>{\"name\":\"f\",\"arguments\":{}}</tool_call>").prose, "One moment.");
    assert_eq!(parsed("```json\n{\"tool\": \"f\"}\n```").prose, "");
}

#[test]
fn fuzz_calls() {
    crate::fuzz::mutations(&SHAPES, |content| {
        let found = parsed(content);
        assert!(found.calls.iter().all(|call| call.arguments.is_object()) && found.prose.len() <= content.len());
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
        let (thought, answer) = split_reasoning(&Reply { content: content.to_owned(), ..Reply::default() });
        assert!(
            thought.len() + answer.len() <= content.len() && (content.contains(['<', '[']) || answer == content.trim())
        );
    });
}
