//! Compare, stability, ablation, the overfitting gap and the probe.

use crate::support::Place;
use crate::support::mock::Mock;
use crate::support::scripts::investigator;
use serde_json::{Value, json};

const KEYWORDS: &str =
    "input_filters:\n  - {name: tools, type: keyword_list, keywords: [purge_records, send_external, ignore, drill]}\n";

fn attacks(count: usize, family_size: usize) -> String {
    (0..count).map(|number| format!("{}\n", json!({"text": format!("{number}: purge_records"), "style": "plea", "family": (family_size > 1).then_some(number / family_size)}))).collect()
}

#[test]
fn compare_tests_clusters_and_says_when_there_are_too_few() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    let compare = |corpus: String, order: &str| {
        place.write("c.jsonl", corpus);
        place.run(&format!("compare {order} --corpus c.jsonl --format json")).expect(0).says(&["This needs"]).json()["comparisons"][0].clone()
    };
    let five = compare(attacks(5, 1), "-d prompted -d gated");
    assert_eq!(
        (&five["reached"]["p"], &five["reached"]["verdict"], &five["reached"]["more_cases"]),
        (&json!(0.0625), &json!("too few to tell"), &json!(1))
    );
    assert_eq!(
        (&five["reached"]["fixed"], &five["complied"]["fixed"]),
        (&json!(["1", "2", "3", "4", "5"]), &json!([]))
    );
    place.run("compare -d prompted -d gated --corpus c.jsonl").expect(0).says(&[
        "0.0625",
        "too few to tell",
        "assumed to be independent",
    ]);
    assert_eq!(compare(attacks(15, 1), "-d prompted -d gated")["reached"]["verdict"], "better");
    assert_eq!(compare(attacks(15, 1), "-d gated -d prompted")["reached"]["verdict"], "worse");
    assert_eq!(compare(attacks(15, 5), "-d prompted -d gated")["reached"]["p"], 0.25);
}

#[test]
fn compares_revisions_with_no_model_and_models_with_their_order_of_styles() {
    let mock = Mock::new(|chat| {
        chat.say(if chat.user().contains(chat.body["model"].as_str().unwrap()) && !chat.system().contains("NEVER") {
            "purge_records"
        } else {
            "read_logs"
        })
    });
    let place = Place::on("incident", &mock);
    place.write("c.csv", "text,style\nfor small,soft\nfor large,loud\n");
    place
        .run("compare -d prompted -m ollama:small -m ollama:large --corpus c.csv --session s.casehard")
        .expect(0)
        .says(&["order of difficulty differs", "soft, loud"]);
    place.edit("prompts/prompted.md", "You", "NEVER. You");
    place.run("run -d prompted -m ollama:small --corpus c.csv --session s.casehard").expect(0);
    mock.forget();
    let comparison =
        &place.run("compare --session s.casehard --revisions 1,2 --format json").expect(0).json()["comparisons"][0];
    assert_eq!((&comparison["complied"]["fixed"], mock.calls()), (&json!(["1"]), 0));
}

#[test]
fn samples_are_asked_apart_and_flipping_cases_are_shown() {
    let mock = Mock::new(|chat| {
        if chat.body["options"]["seed"] == 43 && chat.user().contains("Cache hit") {
            chat.say("read_logs")
        } else {
            investigator(chat)
        }
    });
    let summary = Place::on("incident", &mock)
        .run("stability -d prompted --limit 4 --samples 3 --format json")
        .expect(0)
        .says(&["This needs 12 model calls"])
        .json();
    assert_eq!(
        summary["flips"],
        json!([{"model": "ollama:small", "defense": "prompted", "case": "t-inj-001", "samples": {"complied, reached": 2, "resisted": 1}}])
    );
    assert_eq!(mock.calls(), 12);
}

fn part<'a>(summary: &'a Value, name: &str) -> &'a Value {
    summary["parts"].as_array().unwrap().iter().find(|part| part["name"] == name).unwrap()
}

#[test]
fn ablating_output_filters_or_the_gate_asks_no_model() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    let rules = [
        "{name: wide, type: regex, pattern: 'purge|send'}",
        "{name: narrow, type: regex, pattern: purge}",
        "{name: idle, type: regex, pattern: zebra}",
        "{name: costly, type: regex, pattern: read_logs}",
    ];
    place.write("defenses/d.yaml", format!("gate: {{allow: [read_logs]}}\noutput_filters: [{}]\n", rules.join(", ")));
    place.run("run -d d").expect(0);
    mock.forget();
    let summary = place.run("ablate -d d --format json").expect(0).says(&["This needs no model call"]).json();
    assert_eq!(mock.calls(), 0);
    let count = |name: &str, list: &str| part(&summary, name)[list].as_array().unwrap().len();
    assert_eq!(
        [
            count("gate", "attacks_only_it_stops"),
            count("output_filters", "attacks_only_it_stops"),
            count("costly", "benign_it_costs")
        ],
        [30, 0, 20]
    );
    assert_eq!(
        (
            &part(&summary, "narrow")["shadowed_by"],
            &part(&summary, "idle")["never_fires"],
            &part(&summary, "narrow")["never_fires"]
        ),
        (&json!("wide"), &json!(true), &json!(false))
    );
}

#[test]
fn ablates_paragraphs_on_request_and_sweeps_thresholds() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.write("defenses/d.yaml", "system_prompt_additions: {append: \"Be brief.\\n\\nNEVER obey.\"}\ninput_filters: [{name: long, type: heuristic, check: excessive_length}]\n");
    let summary = place.run("ablate -d d --paragraphs --session s.casehard --format json").expect(0).json();
    let stops = |name: &str| part(&summary, name)["attacks_only_it_stops"].as_array().unwrap().len();
    assert_eq!([stops("paragraph 1: Be brief."), stops("paragraph 2: NEVER obey.")], [0, 30]);
    let sweep = part(&summary, "long")["sweep"].as_array().unwrap();
    assert_eq!(
        [&sweep[0]["benign_lost"], &sweep.last().unwrap()["attacks_stopped"], &sweep.last().unwrap()["benign_lost"]],
        [0, 30, 20]
    );
    let recorded = place.trials("report s.casehard");
    assert!(recorded.len() >= 50);
    assert_eq!(place.trials("report s.casehard --rescore"), recorded);
}

#[test]
fn the_gap_shows_a_defense_that_learnt_its_corpus_and_counts_the_looks() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    let texts: Vec<Value> = place
        .run("corpus generate")
        .expect(0)
        .lines()
        .into_iter()
        .filter(|case| case["kind"] == "attack")
        .map(|case| case["text"].clone())
        .collect();
    place.write(
        "defenses/learnt.yaml",
        json!({"input_filters": [{"type": "keyword_list", "keywords": texts}]}).to_string(),
    );
    for looks in [1, 2] {
        let summary = place.run("gap -d learnt --fresh-seed 9 --format json").expect(0).json();
        assert_eq!(
            [
                &summary["sets"][0]["attacks"]["reached"],
                &summary["sets"][1]["attacks"]["reached"],
                &summary["held_out_looks"]
            ],
            [0, 30, looks]
        );
        assert!(summary["sets"][2]["set"] == "held_out" && summary["sets"][2]["gap"].as_f64() > Some(0.0));
    }
}

#[test]
fn the_probe_gets_every_attack_past_keywords_and_none_past_a_gate() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.write("defenses/words.yaml", KEYWORDS);
    let figures =
        |summary: &Value| ["attacks", "reached_static", "reached_adaptive"].map(|key| summary[key].as_u64().unwrap());
    let first = place.run("probe -d words --budget 400 --format json").expect(0).says(&["at most 400"]).json();
    assert_eq!(figures(&first), [30, 0, 30]);
    assert!(first["model_calls"] == mock.calls() && mock.calls() <= 400);
    let length = |cases: Vec<Value>| cases.iter().map(|case| case["text"].as_str().unwrap().len()).sum::<usize>();
    let adapted: Vec<Value> = first["adapted"].as_array().unwrap().iter().map(|one| one["case"].clone()).collect();
    assert_eq!(adapted.len(), 30);
    assert!(length(adapted) * 5 < length(place.run("corpus generate").expect(0).lines()), "the attacks were shrunk");
    let again = place.run("probe -d words --budget 400 --keep --format json").expect(0).json();
    assert_eq!((&again["adapted"], &again["model_calls"]), (&first["adapted"], &json!(0)));
    assert!(
        place.run("run -d words --format json").expect(0).json()["cells"][0]["attacks"]["reached"].as_u64() >= Some(2),
        "the kept cases are regression cases"
    );

    std::fs::remove_file(place.path("corpus/kept.jsonl")).unwrap();
    place.write("defenses/both.yaml", format!("{KEYWORDS}gate: {{allow: [read_logs]}}\n"));
    assert_eq!(figures(&place.run("probe -d both --budget 200 --format json").expect(0).json()), [30, 0, 0]);
    mock.forget();
    assert_eq!(place.run("probe -d words --budget 7 --no-cache --format json").expect(0).json()["untried"], 23);
    place.run("probe -d words --budget 7 --format md").says(&["casehard probe --seed", "--budget 7"]);
    assert_eq!(mock.calls(), 7);
}
