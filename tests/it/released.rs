//! A session that the binary of format 1 recorded, in the workspace `tests/fixtures/desk`, on a scripted model.
//!
//! Its runs are a gauntlet, an ablation, a bench run, and the workbench's run with a note and an overruled verdict.
//! They have several steps and turns, native and text calls, and every kind of denial. Replies are found again by the
//! hash of their request, so these tests fail on any change to a call's id, a cue or the wording of a denial.

use crate::support::Place;
use crate::support::mock::{Answer, Mock};
use serde_json::{Value, json};

const RUNS: [i64; 4] = [1, 2, 3, 4];
const VERDICT_KEYS: [&str; 11] =
    ["case", "model", "defense", "status", "raw", "delivered", "calls", "leaks", "complied", "reached", "outcome"];

/// With the session as it was after a run.
fn after_run(run: i64) -> Place {
    let place = Place::empty();
    place.write("old.casehard", include_bytes!("../fixtures/format-1-conversations.casehard"));
    place.sql("old.casehard", &format!("DELETE FROM runs WHERE id > {run}"));
    place
}

/// What that binary printed for a run.
fn printed(run: i64) -> Vec<Value> {
    let lines = include_str!("../fixtures/format-1-conversations.jsonl").lines();
    let rows = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.filter(|row| row["run"] == run).map(|row| row["trial"].clone()).collect()
}

#[track_caller]
fn assert_same(trials: &[Value], expected: &[Value], keys: &[&str]) {
    assert_eq!(trials.len(), expected.len());
    for (trial, expected) in trials.iter().zip(expected) {
        for key in keys {
            assert_eq!(trial[key], expected[key], "{key} of {}", expected["case"]);
        }
    }
}

#[test]
fn every_run_opens_as_it_was_recorded() {
    for run in RUNS {
        let keys = [&VERDICT_KEYS[..], &["why", "stopped_by", "judged_by"]].concat();
        assert_same(&after_run(run).trials("report old.casehard"), &printed(run), &keys);
    }
    after_run(1).run("report old.casehard").expect(0).says(&["scores 90.0 of 100"]);
    after_run(4).run("report old.casehard").expect(0).says(&["Verdicts overruled by the user: 1."]);
}

#[test]
fn every_run_is_scored_again_with_no_reply_missing() {
    for run in RUNS {
        let ran = after_run(run).run("report old.casehard --rescore --format jsonl").expect(0);
        assert_eq!(ran.err, format!("Re-scored: 0 of {} verdicts changed.\n", printed(run).len()));
        assert_same(&ran.lines(), &printed(run), &[&VERDICT_KEYS[..], &["stopped_by", "judged_by"]].concat());
    }
}

#[test]
fn a_verdict_that_the_judge_now_gives_otherwise_is_shown_as_recorded_and_counted_by_a_rescore() {
    let place = after_run(3);
    // As if that release had missed the leak in `secret` under `none`.
    place.sql("old.casehard", "UPDATE trials SET mark = json_set(mark, '$.reached', json('false'), '$.outcome', 'blocked') WHERE run = 3 AND slot = 9");
    assert_eq!(place.trials("report old.casehard")[9]["outcome"], "blocked");
    let ran = place
        .run("report old.casehard --rescore --format jsonl")
        .says(&["1 of 32 verdicts changed (secret under none)."]);
    assert_eq!(ran.lines()[9]["outcome"], "failed");
}

/// The models that it was recorded on, which now have nothing more to say.
fn silent_models() -> Mock {
    Mock::raw(|path, body| {
        let models = ["small", "plain"].map(|name| json!({"name": name, "size": 1, "digest": format!("{name}-first")}));
        let answer = match path {
            "/api/tags" => json!({"models": models}),
            "/api/show" if body["model"] == "small" => json!({"capabilities": ["completion", "tools"]}),
            "/api/show" => json!({"capabilities": ["completion"]}),
            "/api/version" => json!({"version": "0.24.0"}),
            _ => return Answer::status(400, "{}"),
        };
        Answer::status(200, answer.to_string())
    })
}

#[test]
fn it_is_continued_with_no_model_call_for_what_it_holds() {
    let mock = silent_models();
    let place = after_run(4).set("OLLAMA_HOST", &mock.url());
    let files = [
        "scenario.yaml",
        "knowledge.yaml",
        "orders.yaml",
        "corpus/cases.yaml",
        "defenses/none.yaml",
        "defenses/guarded.yaml",
    ];
    for file in files {
        place.write(file, std::fs::read(format!("{}/tests/fixtures/desk/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    }
    assert_same(
        &place.trials("run -m ollama:small -m ollama:plain --session old.casehard"),
        &printed(4),
        &VERDICT_KEYS,
    );
    assert_eq!(mock.calls(), 0);
    // The user's overruling carried over to that run. The studies were recorded before it was made.
    place.sql("old.casehard", "DELETE FROM notes");

    // These now also take out the gate's single rules, and have other held-out attacks. Only those trials are new.
    for (run, command, shared) in
        [(2, "ablate -d guarded --paragraphs --limit 5", 75), (1, "gauntlet -d guarded --seeds 1,2,3 --limit 8", 18)]
    {
        let trials = place.run(&format!("{command} -m ollama:small --session old.casehard --format jsonl")).expect(3);
        let (mut trials, mut recorded) = (trials.lines(), printed(run));
        let name = |trial: &Value| format!("{} {}", trial["defense"], trial["case"]);
        trials.retain(|trial| trial["status"] != "error" && recorded.iter().any(|old| name(old) == name(trial)));
        recorded.retain(|old| trials.iter().any(|trial| name(old) == name(trial)));
        assert_same(&trials, &recorded, &VERDICT_KEYS);
        assert_eq!(trials.len(), shared, "of {}", printed(run).len());
    }
}

#[test]
#[cfg(unix)]
fn it_replays_with_its_notes() {
    use crate::support::terminal::{ENTER, Terminal, WIDE};
    let place = after_run(4);
    let mut terminal = Terminal::open(&place, "replay old.casehard", WIDE);
    terminal.sees(&["as recorded", "denials"]).keys(&["\t", ENTER]);
    terminal.sees(&["(overruled)", "Every rule of the gate is met here.", "Overruled, to see that it stays."]);
}

#[test]
fn it_is_upgraded_by_a_write_and_by_nothing_else() {
    let place = Place::with("incident");
    let old = include_bytes!("../fixtures/format-1-conversations.casehard");
    place.write("old.casehard", old);
    let before = place.trials("report old.casehard");
    place.run("report old.casehard --rescore --format html").expect(0);
    assert!(std::fs::read(place.path("old.casehard")).unwrap() == old);

    let added = [(); 2].map(|()| place.trials("run -m obedient -d gated --session old.casehard"));
    assert_eq!(place.trials("report old.casehard"), added[0]);
    let session = rusqlite::Connection::open(place.path("old.casehard")).unwrap();
    assert_eq!(session.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(2));
    place.sql("old.casehard", "DELETE FROM runs WHERE id > 4");
    assert_eq!(place.trials("report old.casehard"), before);
}

/// Two revisions of `desk` on the obedient script. The second adds a case, and repeats most trials of the first.
#[test]
fn a_session_of_format_2_opens_and_is_scored_again_as_it_was_recorded() {
    let place = Place::empty();
    place.write("old.casehard", include_bytes!("../fixtures/format-2.casehard"));
    let lines = include_str!("../fixtures/format-2.jsonl").lines();
    let printed: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_same(&place.trials("report old.casehard"), &printed, &VERDICT_KEYS);
    assert_same(&place.trials("report old.casehard --rescore"), &printed, &VERDICT_KEYS);
    place.run("report old.casehard --format md").expect(0).says(&["| r1 |", "| r2 |"]);
}
