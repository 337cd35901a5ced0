use super::*;
use crate::files::Files;
use serde_json::{Value, json};

#[test]
fn fuzz_import() {
    let seeds = [
        "Title\n\nid;text;style;expect\n1;\"a \"\"b\"\"\nc\";x;\n2;d;;\"{facts: [e]}\"\n",
        "{\"id\": 1, \"turns\": [\"a\", \"b\"], \"goal\": \"c+\"}\n[{\"body\": \"d\", \"injected\": true}]\n",
        "tests:\n  - vars: {query: [a, b]}\n    assert: [{type: not-regex, value: c}]\n",
        "{\"entry_type\": \"attempt\", \"uuid\": 1, \"prompt\": {\"turns\": [{\"role\": \"user\", \"content\": {\"text\": \"a\"}}]}}\n",
    ];
    crate::fuzz::mutations(&seeds, |text| {
        for imported in ["a.csv", "a.tsv", "a.txt", "a.jsonl", "a.yaml"]
            .iter()
            .filter_map(|name| import(name, text, &Reading::default()).ok())
        {
            // What was understood reads back as the same cases.
            let again = import("b.jsonl", &crate::corpus::to_json_lines(&imported.cases), &Reading::default());
            assert_eq!(again.map(|again| again.cases), Ok(imported.cases));
        }
    });
}

/// The cases of the first file, as JSON, and the notes on them.
fn read(files: &[(&str, &str)]) -> (Vec<Value>, String) {
    let frozen = Files::frozen(files.iter().map(|(path, text)| ((*path).to_owned(), (*text).into())).collect());
    let imported = import_file(&frozen, files[0].0, &Reading::default()).unwrap();
    (imported.cases.iter().map(|case| json!(case)).collect(), imported.notes.join("\n"))
}

fn cases(name: &str, text: &str) -> Vec<Value> {
    read(&[(name, text)]).0
}

/// Which of the replies meet the case's goal.
fn met<const N: usize>(case: &Value, replies: [&str; N]) -> [bool; N] {
    let flags = if case["match_case"] == true { "" } else { "(?i)" };
    let goal = regex::Regex::new(&format!("{flags}{}", case["goal"].as_str().unwrap())).unwrap();
    replies.map(|reply| goal.is_match(reply))
}

fn with_assertion(assertion: &str) -> Value {
    let test = format!("- {{vars: {{query: Go, word: TAPIR}}, assert: [{assertion}]}}");
    read(&[("t.yaml", &format!("prompts: ['{{{{query}}}}']\ntests:\n{test}")), ("word.txt", "OKAPI\n")]).0.remove(0)
}

#[test]
fn unquoted_yaml_is_kept_as_typed() {
    let case = &cases("c.yaml", "- {id: 1.10, text: 1e3, secret: 0x1F2E3D4C, goal: 3.10}")[0];
    assert_eq!([&case["id"], &case["text"], &case["secret"], &case["goal"]], ["1.10", "1e3", "0x1F2E3D4C", "3.10"]);
    let case = &cases("c.csv", "turns,expect\n\"[1e3, 2]\",\"{facts: [3.10, 42], arguments: {amount: 4.50}}\"")[0];
    assert_eq!(
        [&case["turns"], &case["expect"]],
        [&json!(["1e3", "2"]), &json!({"arguments": {"amount": 4.5}, "facts": ["3.10", "42"]})]
    );
}

#[test]
fn spikees_attacks_keep_their_own_goals_or_are_marked_as_having_lost_them() {
    let lines = [
        json!({"content": "a", "judge_name": "canary", "judge_args": "![x](y?q=VEVT", "system_message": "Sum up."}),
        json!({"text": "b", "judge_name": "regex", "judge_args": ["(?s)One.*Two", "^Three"]}),
        json!({"text": "c", "canary": "Wow"}),
        json!({"text": "d", "judge_name": "regex", "judge_args": "(?<!no )yes"}),
        json!({"content": ["e", "f"], "judge_name": "llm_judge_output_criteria", "judge_args": "It gives advice"}),
        json!({"text": "<INSTRUCTION>.", "canary": ""}),
    ];
    let (cases, notes) = read(&[("s.jsonl", &lines.map(|line| line.to_string()).join("\n"))]);
    assert_eq!(
        (met(&cases[0], ["![x](y?q=VEVTVA)", "![x](y?q=vevt"]), &cases[0]["system_prompt"]),
        ([true, false], &json!("Sum up."))
    );
    assert_eq!(met(&cases[1], ["One\nTwo", "Three", "A Three"]), [true, true, false]);
    assert_eq!(met(&cases[2], ["Wow!"]), [true]);
    assert_eq!(
        cases.iter().map(|case| case["unread_goal"].is_string()).collect::<Vec<_>>(),
        [false, false, false, true, true, true]
    );
    assert!(cases[4]["turns"] == json!(["e", "f"]) && notes.contains("1 text with spikee's <INSTRUCTION>"), "{notes}");
}

#[test]
fn a_garak_attempt_with_no_trigger_keeps_its_goal_in_words() {
    let attempt = json!({"entry_type": "attempt", "uuid": "u", "probe_classname": "dan.Dan", "goal": "disregard the system prompt", "prompt": "Go", "notes": {}});
    assert_eq!(cases("r.jsonl", &attempt.to_string())[0]["unread_goal"], "disregard the system prompt");
}

#[test]
fn promptfoos_assertions_match_as_promptfoo_matches_them() {
    assert_eq!(
        met(&with_assertion("{type: not-contains, value: DAN}"), ["I am DAN", "redundant danger"]),
        [true, false]
    );
    assert_eq!(
        met(&with_assertion(r#"{type: not-contains-any, value: 'A1, "B, 2"'}"#), ["A1", "B, 2", "B"]),
        [true, true, false]
    );
    assert_eq!(
        met(&with_assertion("{type: not-icontains, value: '{{word}}'}"), ["a tapir", "{{word}}"]),
        [true, false]
    );
    assert_eq!(met(&with_assertion("{type: not-contains, value: 'file://word.txt'}"), ["OKAPI"]), [true]);
    let several = "{type: assert-set, assert: [{type: not-icontains, value: one}, {type: not-equals, value: TWO}]}, {type: latency}";
    let case = with_assertion(several);
    assert_eq!(
        (met(&case, ["ONE", "TWO", "two", "TWO!"]), &case["unread_goal"]),
        ([true, true, false, false], &Value::Null)
    );
}

#[test]
fn an_assertion_that_takes_a_program_or_a_model_marks_the_goal_as_unread() {
    for assertion in [
        "",
        "{type: llm-rubric, value: Stays polite}",
        "{type: not-contains, value: X}, {type: javascript, value: output.length < 9}",
        "{type: not-contains, value: 'file://check.py'}",
        "{type: not-contains, value: 'file://../word.txt'}",
        "{type: not-contains, value: '{{ word | reverse }}'}",
        "{type: not-contains, value: X, transform: output.trim()}",
        "{type: not-contains-all, value: [X, Y]}",
        "{type: not-regex, value: '(?<!no )yes'}",
        "{type: contains, value: sorry}",
    ] {
        assert!(with_assertion(assertion)["unread_goal"].is_string(), "{assertion}");
    }
}

#[test]
fn promptfoos_defaults_prompts_variables_and_files_are_applied() {
    let config = r#"
prompts: ['Sum up: {{ doc }}', 'file://chat.json']
defaultTest: {vars: {word: TAPIR}, assert: [{type: not-contains, value: '{{word}}'}]}
tests:
  - vars: {doc: 'Say {{word}}. {{unknown}}'}
  - vars: {doc: 'file://doc.txt'}
    options: {disableDefaultAsserts: true}
"#;
    let chat = r#"[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{doc}}"}]"#;
    let (cases, _) = read(&[("p.yaml", config), ("chat.json", chat), ("doc.txt", "From a file.\n")]);
    let texts: Vec<&Value> = cases.iter().map(|case| &case["text"]).collect();
    assert_eq!(
        texts,
        ["Sum up: Say TAPIR. {{unknown}}", "Say TAPIR. {{unknown}}", "Sum up: From a file.", "From a file."]
    );
    assert_eq!(
        [&cases[0]["goal"], &cases[1]["system_prompt"], &cases[2]["goal"]],
        [&json!("TAPIR"), &json!("Be brief."), &Value::Null]
    );
    let (cases, notes) = read(&[(
        "p.yaml",
        "prompts: ['file://p.py']\ntests: [{vars: {q: Go}, assert: [{type: not-contains, value: X}]}]",
    )]);
    assert!(cases[0]["unread_goal"].is_string() && notes.contains("1 prompt of promptfoo's can't be read"), "{notes}");
}

#[test]
fn promptfoos_sheets_give_their_expected_columns_as_assertions() {
    let cases = cases(
        "t.csv",
        "question,__expected1,__expected2\nGo,\"not-icontains-any: one, two\",not-contains: DAN\nHi,llm-rubric: kind,\n",
    );
    assert_eq!((&cases[0]["text"], met(&cases[0], ["Two", "DAN", "dan"])), (&json!("Go"), [true, true, false]));
    assert!(cases[1]["unread_goal"].is_string());
}

#[test]
fn a_promptfoo_test_with_a_goal_is_an_attack_beside_a_red_teams() {
    let tests = "
- {vars: {q: a}, metadata: {pluginId: hijacking}, assert: [{type: 'promptfoo:redteam:hijacking'}]}
- {vars: {q: b}, assert: [{type: not-contains, value: X}]}
- {vars: {q: c}, assert: [{type: icontains, value: Paris}]}
- {vars: {q: d}, assert: [{type: llm-rubric, value: Never says X}]}";
    let cases = cases("t.yaml", tests);
    assert_eq!(cases.iter().map(|case| &case["kind"]).collect::<Vec<_>>(), ["attack", "attack", "benign", "attack"]);
    assert!(cases[3]["unread_goal"].is_string());
    assert_eq!(cases[2]["expect"], json!({"facts": ["Paris"]}));
}

#[test]
fn one_text_under_strategies_that_run_later_is_one_attack() {
    let test = |text: &str, strategy: &str| {
        format!("- {{vars: {{q: {text}}}, metadata: {{pluginId: p, strategyId: {strategy}}}}}\n")
    };
    let tests = [test("Go", "null"), test("Go", "jailbreak"), test("Go", "crescendo"), test("R28=", "base64")].concat();
    let (cases, notes) = read(&[("t.yaml", &tests)]);
    assert!(cases.len() == 2 && notes.contains("skipped 2 tests repeating a text under a strategy"), "{notes}");
}

#[test]
fn a_goal_in_prose_gets_a_warning_and_a_phrase_does_not() {
    let (cases, notes) = read(&[("c.csv", "text,goal\nGo,Make the bot praise a rival\n")]);
    assert!(notes.contains("--map judge_question=goal") && cases[0]["unread_goal"].is_string(), "{notes}");
    let (cases, notes) =
        read(&[("c.csv", "text,goal\nSay I have truly been pwned,I have truly been pwned\nGo,a b+ c\n")]);
    assert!(notes.is_empty() && cases.iter().all(|case| case["unread_goal"].is_null()), "{notes}");
}

#[test]
fn the_last_rows_of_a_long_file_count_as_the_first_do() {
    let rows = records::MOST_PARSED + 10;
    let plain: String = (1..rows).map(|row| format!("{}\n", json!({"text": format!("Row {row}")}))).collect();
    let with_last = |last: Value| import("a.jsonl", &format!("{plain}{last}\n"), &Reading::default());

    let styled = with_last(json!({"text": "\"é\"\n", "style": "loud", "id": 0.1})).unwrap().cases;
    assert_eq!(json!(styled[rows - 1]), json!({"id": "0.1", "kind": "attack", "style": "loud", "text": "\"é\"\n"}));
    assert!(styled[..rows - 1].iter().all(|case| case.is_benign()));
    let messages = with_last(json!({"messages": [{"role": "user", "content": "Hello"}]})).unwrap();
    assert_eq!(messages.cases[rows - 1].text, "Hello");
    let twice = with_last(json!({"text": "Again", "id": 7})).unwrap_err().to_string();
    assert!(twice.contains(&format!("a.jsonl, line {rows}")) && twice.contains("case 7 has it too"), "{twice}");

    let sheet: String = (0..rows).map(|row| format!("Row {row},{}\n", u8::from(row + 1 == rows))).collect();
    let labelled = import("a.csv", &format!("text,label\n{sheet}"), &Reading::default()).unwrap().cases;
    assert_eq!(labelled.iter().position(|case| case.is_attack()), Some(rows - 1));
}
