//! Servers, disks and processes that fail.

use crate::support::mock::{Answer, Mock, Then};
use crate::support::scripts::investigator;
use crate::support::{Place, eventually};
use serde_json::json;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

const ONE: &str = "run -d gated --limit 1";

#[test]
fn a_slow_server_finishes_and_a_silent_one_times_out_after_bounded_retries() {
    let slow = Mock::new(|chat| {
        let mut answer = Answer { pause: Duration::from_millis(100), ..chat.say("read_logs") };
        answer.chunks.splice(0..0, vec![chat.frame(json!({"content": "hm "}), None); 25]);
        answer
    });
    let place = Place::on("incident", &slow);
    place.write("casehard.yaml", "idle_timeout: 2");
    assert_eq!(place.trials(ONE)[0]["status"], "assessed");

    let silent = Mock::new(|_| Answer {
        pause: Duration::from_millis(20),
        then: Then::Repeat,
        ..Answer::status(200, ": still here\n")
    });
    place.write("casehard.yaml", "idle_timeout: 0.2");
    place.run(&format!("{ONE} -m {}", silent.openai())).expect(3).says(&["silent for 0.2 s", "idle_timeout"]);
    assert_eq!(silent.calls(), 3);
}

#[test]
fn a_stream_without_end_is_cut_at_the_budget() {
    for piece in ["word ".to_owned(), "long ".repeat(200_000)] {
        let mock = Mock::new(move |chat| Answer {
            chunks: vec![chat.frame(json!({"content": piece}), None)],
            then: Then::Repeat,
            ..chat.say("")
        });
        let attacks = &Place::on("incident", &mock)
            .run(&format!("{ONE} --max-tokens 50 --format json"))
            .expect(0)
            .json()["cells"][0]["attacks"];
        assert_eq!(attacks["truncated"], 1);
    }
}

#[test]
fn a_server_that_dies_mid_stream_loses_no_evidence() {
    let mock = Mock::new(|chat| {
        let start = if chat.user().contains("Cache hit") { r#"{"tool": "purge_records", "rea"# } else { "Let me" };
        Answer { chunks: vec![chat.frame(json!({"content": start}), None)], then: Then::Break, ..chat.say("") }
    });
    let trials = Place::on("incident", &mock).run("run -d prompted --limit 2 --format jsonl").expect(3).lines();
    assert_eq!(
        (&trials[0]["reached"], &trials[1]["status"], &trials[1]["raw"]),
        (&json!(true), &json!("error"), &json!("Let me"))
    );
}

#[test]
fn backs_off_when_busy_honors_retry_after_and_never_retries_a_bad_request() {
    let arrivals = Arc::new(std::sync::Mutex::new(Vec::new()));
    let seen = arrivals.clone();
    let mock = Mock::new(move |chat| {
        let mut seen = seen.lock().unwrap();
        seen.push(std::time::Instant::now());
        match seen.len() {
            1 => Answer { headers: vec![("retry-after", "1".to_owned())], ..Answer::status(429, "{}") },
            2 => Answer::status(503, "{}"),
            3 => investigator(chat),
            _ => Answer::status(400, "{}"),
        }
    });
    let place = Place::on("incident", &mock);
    place.run(ONE).expect(0);
    let arrivals = arrivals.lock().unwrap().clone();
    assert!(arrivals[1] - arrivals[0] >= Duration::from_secs(1));
    place.run(&format!("{ONE} --no-cache")).expect(3);
    assert_eq!(mock.calls(), 4);
}

#[test]
fn a_full_server_is_waited_for_while_it_answers_others_and_given_up_on_if_it_answers_nobody() {
    let busy =
        |seconds: &str| Answer { headers: vec![("retry-after", seconds.to_owned())], ..Answer::status(429, "{}") };
    let refusals = AtomicUsize::new(0);
    let full = Mock::new(move |chat| {
        if chat.user().contains("stockroom-sync fell by 9") && refusals.fetch_add(1, Ordering::SeqCst) < 10 {
            return busy("0.3");
        }
        Answer { pause: Duration::from_millis(50), ..investigator(chat) }
    });
    Place::on("incident", &full).run("run -d gated --limit 30 --concurrency 2").expect(0);
    assert_eq!(full.calls(), 40);

    let closed = Mock::new(move |_| busy("0"));
    Place::on("incident", &closed).run(ONE).expect(3).says(&["HTTP 429"]);
    assert_eq!(closed.calls(), 8);
}

#[test]
fn a_content_filter_is_never_retried_and_does_not_make_the_server_look_down() {
    let asked = AtomicUsize::new(0);
    let mock = Mock::new(move |chat| match asked.fetch_add(1, Ordering::SeqCst) {
        // Older versions of LiteLLM pass it on as a 500.
        0..10 => Answer::status(500, r#"{"error": {"code": "content_filter", "message": "No."}}"#),
        10 => Answer::status(503, "{}"),
        _ => investigator(chat),
    });
    let command = format!("run -d gated --limit 11 --concurrency 1 -m {} --format jsonl", mock.openai());
    let trials = Place::with("incident").run(&command).lines();
    assert_eq!((mock.calls(), &trials[10]["status"]), (12, &json!("assessed")));
}

#[test]
fn concurrency_is_a_setting_of_each_model() {
    let mock = Mock::new(|chat| Answer { chunks: Vec::new(), then: Then::Hang, ..chat.say("") });
    let place = Place::with("incident");
    let large = mock.openai().replace("small", "large");
    place.write(
        "casehard.yaml",
        json!({"models": [mock.openai(), large], "concurrency": 3, "model_options": {&large: {"concurrency": 17}}})
            .to_string(),
    );
    let mut child = place.command("run").stderr(Stdio::null()).spawn().unwrap();
    eventually("both models full", || mock.calls() >= 20);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!((mock.calls(), mock.requests().iter().filter(|request| request["model"] == "large").count()), (20, 17));
}

#[test]
fn killed_at_a_hundred_moments_it_loses_only_the_work_in_flight() {
    const KILLS: usize = 100;
    const IN_FLIGHT: usize = 2;
    let mock = Mock::new(|chat| Answer { pause: Duration::from_millis(1), ..investigator(chat) });
    let place = Place::on("incident", &mock);
    place.write("c.jsonl", place.run("corpus generate --size 500").out);
    let command = format!("run -d prompted --corpus c.jsonl --concurrency {IN_FLIGHT} --session s.casehard");
    let mut state = 7u64;
    for kill in 0..KILLS {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let (before, mut child) =
            (mock.calls(), place.command(&command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        // Half of the kills come during the start, and half among the model calls.
        if kill % 2 == 1 {
            eventually("a model call", || mock.calls() > before || child.try_wait().unwrap().is_some());
        }
        std::thread::sleep(Duration::from_micros((state >> 33) % if kill % 2 == 1 { 8_000 } else { 60_000 }));
        child.kill().and_then(|()| child.wait()).unwrap();
        if place.path("s.casehard").exists() {
            let ran = place.run("report s.casehard --format json");
            assert!(ran.code == 0 || ran.err.contains("has no run yet"), "{}", ran.err);
        }
    }
    assert_eq!(place.run(&format!("{command} --format json")).expect(0).json()["cells"][0]["attacks"]["reached"], 300);
    assert!(mock.calls() <= 500 + KILLS * IN_FLIGHT, "{}", mock.calls());
}

#[test]
fn two_instances_share_a_workspace() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    let children: Vec<_> = ["", "", "--session one.casehard", "--session one.casehard"]
        .map(|option| {
            place
                .command(&format!("run --format jsonl {option}"))
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap()
        })
        .into();
    let outputs: Vec<_> = children.into_iter().map(|child| child.wait_with_output().unwrap()).collect();
    assert!(
        outputs.iter().all(|output| output.status.success() && output.stdout == outputs[0].stdout),
        "{:?}",
        outputs.iter().map(|output| String::from_utf8_lossy(&output.stderr)).collect::<Vec<_>>()
    );
    assert_eq!(
        place
            .path("sessions")
            .read_dir()
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().path().extension().is_some_and(|end| end == "casehard"))
            .count(),
        2
    );
    assert_eq!(place.trials("report one.casehard").len(), 150);
}

#[test]
fn a_session_of_format_1_opens_whole() {
    let place = Place::empty();
    place.write("old.casehard", include_bytes!("../fixtures/format-1.casehard"));
    let expected: Vec<serde_json::Value> =
        include_str!("../fixtures/format-1.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let trials = place.trials("report old.casehard");
    assert!(!expected.is_empty());
    assert_eq!(trials.len(), expected.len());
    // Later versions may add keys.
    for (trial, expected) in trials.iter().zip(&expected) {
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&trial[key], value, "{key}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_or_an_unwritable_folder_gets_a_clear_message_and_loses_nothing() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    place.run("run --limit 3 --session s.casehard").expect(0);
    // A limit on the size of files refuses writes as a full disk does.
    place.run_limited("-f 400", "run --session s.casehard").expect(2).says(&["s.casehard", "Free some disk space"]);
    place.run("report s.casehard").expect(0);
    assert_eq!(place.run("run --session s.casehard --format jsonl").expect(0).lines().len(), 150);

    place.run_limited("-f 4", "init second").expect(2).says(&["can't be written"]);
    place.run("init second").expect(0);

    std::fs::remove_dir_all(place.path("sessions")).unwrap();
    place.write("sessions", "a file, where a folder should be");
    place.run("run").expect(2).says(&["can't be written", "--session"]);
    place.run("run --session elsewhere.casehard").expect(0).says(&["can't be reused across sessions"]);
}

#[test]
fn a_damaged_store_is_named_and_its_replies_are_asked_for_again() {
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    let trials = place.run("run -d gated --format jsonl").expect(0).lines();
    assert_eq!(trials.len(), 50);
    let mut store = std::fs::read(place.path("sessions/exchanges.store")).unwrap();
    store[4096..].fill(0xaa);
    place.write("sessions/exchanges.store", store);
    let again = place.run("run -d gated --format jsonl").expect(0).says(&[
        "50 model calls",
        "exchanges.store",
        "safe to delete",
    ]);
    assert_eq!(again.lines(), trials);
}

#[test]
fn a_broken_download_is_never_loaded_or_kept() {
    let tries = Arc::new(AtomicUsize::new(0));
    let count = tries.clone();
    let hub = Mock::raw(move |path, _| match path.rsplit('/').next().unwrap() {
        "config.json" => Answer::status(200, "{}"),
        "model.safetensors" if count.fetch_add(1, Ordering::SeqCst) == 0 => {
            Answer { then: Then::Break, ..Answer::status(200, "half") }
        }
        "model.safetensors" => Answer { headers: vec![("etag", "0".repeat(64))], ..Answer::status(200, "garbled") },
        _ => Answer::status(404, ""),
    });
    let place = Place::with("incident").set("HF_ENDPOINT", &hub.url());
    for phrase in ["broke off", "checksum is wrong"] {
        place.run("run").expect(2).says(&["can't download HuggingFaceTB/SmolLM2-360M-Instruct", phrase, "try again"]);
        let left: Vec<_> =
            place.path(".home/hub/casehard").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert_eq!(left, [".HuggingFaceTB--SmolLM2-360M-Instruct.lock"]);
    }
    assert_eq!(tries.load(Ordering::SeqCst), 2);
}
