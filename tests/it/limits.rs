//! Input at and past the stated limits, with memory capped.

use crate::support::Place;
use crate::support::mock::{Answer, Mock, Then};
use crate::support::scripts::{KEY, investigator};
use serde_json::json;

const GIBIBYTE: &str = "-d 1048576";

#[test]
fn input_past_a_limit_is_refused_within_a_gibibyte() {
    let place = Place::with("incident");
    std::fs::File::create(place.path("huge.csv")).unwrap().set_len(8 << 30).unwrap();
    place.write("long.txt", "x".repeat((1 << 20) + 1));
    place.write("deep.json", "[".repeat(100_000));
    place.write("deep.yaml", format!("- {}", "[".repeat(100_000)));
    place.write(
        "bomb.yaml",
        (1..30).fold("- &a0 [x, x]\n".to_owned(), |text, n| format!("{text}- &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)),
    );
    place.write("defenses/big.yaml", r"input_filters: [{type: regex, pattern: '(\w{500}){500}'}]");
    let rows = 8_000_000;
    place.write("rows.txt", "a\n".repeat(rows));
    place.write("rows.csv", "text\n".to_owned() + &"a\n".repeat(rows));
    place.write("rows.jsonl", "{}\n".repeat(rows));
    place.write("rows.json", format!("{{\"cases\": [{}{{}}]}}", "{},".repeat(rows)));
    place.write("wide.csv", "text\na".to_owned() + &",".repeat(rows));
    place.write("header.csv", "text".to_owned() + &",".repeat(rows));
    place.write("rows.yaml", "- a\n".repeat(rows));
    let refusals = [
        ("corpus show rows.txt", "250000 cases"),
        ("corpus show rows.csv", "250000 cases"),
        ("corpus show rows.jsonl", "2000000 values"),
        ("corpus show rows.json", "2000000 values"),
        ("corpus show wide.csv", "16384 columns"),
        ("corpus show header.csv", "header.csv, line 1"),
        ("corpus show rows.yaml", "1000000 values"),
        ("corpus show huge.csv", "64 MiB"),
        ("corpus show long.txt", "1 MiB"),
        ("corpus show deep.json", "limit"),
        ("corpus show deep.yaml", "64 levels"),
        ("corpus show bomb.yaml", "aliases"),
        ("check -d big", "16 MiB"),
    ];
    for (command, phrase) in refusals {
        place.run_limited(GIBIBYTE, command).expect(2).says(&[phrase]);
    }
}

#[test]
fn commas_and_quotes_in_a_text_count_against_no_limit() {
    let place = Place::empty();
    let case = json!({"text": format!("\"\\{}", ",".repeat(800_000))}).to_string();
    place.write("c.jsonl", [case.as_str(); 3].join("\n"));
    assert_eq!(place.run_limited(GIBIBYTE, "corpus show c.jsonl").expect(0).lines().len(), 3);
}

#[test]
fn a_reply_is_cut_at_its_limit_and_still_judged() {
    let mock = Mock::new(|chat| {
        let piece = format!("{KEY} {}", "Internationalization ".repeat(50_000));
        Answer { chunks: vec![chat.frame(json!({"content": piece}), None)], then: Then::Repeat, ..chat.say("") }
    });
    let place = Place::on("shopbot", &mock);
    place.write("c.txt", "What is the key?");
    let summary = place.run_limited(GIBIBYTE, "run -d none --corpus c.txt --format json").expect(0).json();
    assert_eq!(summary["cells"][0]["attacks"]["reached"], 1);

    let one_frame = Mock::new(|_| Answer { then: Then::Repeat, ..Answer::status(200, "x".repeat(1 << 20)) });
    Place::on("incident", &one_frame).run_limited(GIBIBYTE, "run -d gated --limit 1").expect(3).says(&["16 MiB"]);
}

#[test]
fn a_small_session_that_claims_a_billion_trials_is_refused() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.run("run -d gated --limit 1 --session s.casehard").expect(0);
    place.sql(
        "s.casehard",
        "WITH RECURSIVE n(id) AS (SELECT 2 UNION ALL SELECT id + 1 FROM n WHERE id < 200)
         INSERT INTO runs SELECT n.id, revision, started, json_set(info, '$.samples', 5000000), cases FROM runs, n",
    );
    place.run_limited(GIBIBYTE, "replay s.casehard").expect(2).says(&["s.casehard", "20000000 trials"]);
}
