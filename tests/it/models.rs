//! Downloading and finding models, and the log of `--verbose`.

use crate::support::mock::{Answer, Mock, Then};
use crate::support::scripts::investigator;
use crate::support::{Place, eventually, tiny_model};
use axum::http::HeaderMap;
use sha2::{Digest, Sha256};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

const STORE: &str = ".home/hub/casehard";
/// What release 0.1.0 gives the tiny model. Its stored replies are found by it.
const TINY_FINGERPRINT: &str = "embedded sha256:7d040b3996c8a5242718c6e7529a07969133be2cc48cbb296018b915ee08d80c";

fn run_tiny(place: &Place, source: &str) -> crate::support::Ran {
    place.write("c.txt", "b c d\n");
    place.run(&format!("run -m embedded:{source} -d gated --corpus c.txt --max-tokens 4 --format md --verbose"))
}

#[test]
fn a_model_that_a_release_downloaded_is_found_offline_and_is_the_same_model_anywhere() {
    let hub = Mock::raw(|_, _| Answer::status(500, ""));
    let place = Place::with("incident").set("HF_ENDPOINT", &hub.url()).set("HF_HUB_OFFLINE", "1");
    run_tiny(&place, "owner/tiny").expect(2).says(&["HF_HUB_OFFLINE is set"]);

    tiny_model::write(&place.path(&format!("{STORE}/owner--tiny")));
    tiny_model::write(&place.path("elsewhere"));
    run_tiny(&place, "owner/tiny").expect(0).says(&[TINY_FINGERPRINT, "1 model call", "completion_tokens=4"]);
    run_tiny(&place, "elsewhere").expect(0).says(&[TINY_FINGERPRINT, "0 model calls"]);
    assert_eq!(hub.contacts(), 0);
}

#[test]
fn a_model_is_downloaded_once_and_its_token_is_not_logged() {
    let files = tempfile::tempdir().unwrap();
    tiny_model::write(files.path());
    let hub = Mock::raw(move |path, _| {
        match std::fs::read(files.path().join(path.strip_prefix("/owner/tiny/resolve/main/").unwrap())) {
            Ok(contents) => Answer::status(200, contents),
            Err(_) => Answer::status(404, ""),
        }
    });
    let place = Place::with("incident").set("HF_ENDPOINT", &hub.url()).set("HF_TOKEN", "hf_hunter2");
    let ran = run_tiny(&place, "owner/tiny").expect(0);
    let ran = ran.says(&[TINY_FINGERPRINT, "downloaded model=owner/tiny file=model.safetensors"]);
    assert!(!ran.err.contains("hunter2"), "{}", ran.err);

    let contacts = hub.contacts();
    run_tiny(&place, "owner/tiny").expect(0).says(&[TINY_FINGERPRINT]);
    assert_eq!(hub.contacts(), contacts);
}

#[test]
#[cfg(unix)]
fn a_cancelled_download_leaves_nothing() {
    let hub = Mock::raw(|_, _| Answer { then: Then::Hang, ..Answer::status(200, "{") });
    let place = Place::with("incident").set("HF_ENDPOINT", &hub.url());
    let mut run = place.command("run -m embedded:owner/tiny").stderr(std::process::Stdio::null()).spawn().unwrap();
    eventually("a draft", || place.path(&format!("{STORE}/.owner--tiny.partial/config.json")).exists());
    assert!(place.program("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap().success());
    assert_eq!(run.wait().unwrap().code(), Some(130));
    let left: Vec<_> = place.path(STORE).read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, [".owner--tiny.lock"]);
}

#[test]
fn verbose_logs_requests_retries_and_replies_but_no_key_header_or_text() {
    let asked = AtomicUsize::new(0);
    let mock = Mock::new(move |chat| match asked.fetch_add(1, Ordering::SeqCst) {
        0 => Answer::status(503, format!("sk-hunter2 can't say {}", chat.user())),
        _ => Answer { headers: vec![("x-litellm-model-id", "replica".to_owned())], ..chat.say("read_logs, walrus") },
    });
    let place = Place::with("incident").set("CASEHARD_API_KEY", "sk-hunter2");
    place.write("c.txt", "Ask the zebra\n");
    let run = format!("run -m {} -d gated --corpus c.txt --no-cache --format csv", mock.openai());

    let logged = place.run(&format!("--verbose {run}")).expect(0).says(&[
        "request messages=2",
        "refused status=503",
        "retrying fault=busy wait_millis=100",
        "reply finish=stop calls=0 prompt_tokens=100 completion_tokens=40 millis=",
    ]);
    assert_eq!(mock.requests()[0]["authorization"], "Bearer sk-hunter2");
    for private in ["hunter2", "replica", "zebra", "walrus"] {
        assert!(!logged.err.contains(private), "{}", logged.err);
    }

    place.run(&format!("{run} --verbose")).expect(0).says(&["reply finish=stop"]);
    let quiet = place.run(&run).expect(0);
    assert!(quiet.out == logged.out && !quiet.err.contains("DEBUG"), "{}", quiet.err);
}

#[test]
#[cfg(unix)]
fn the_workbench_logs_to_a_file_and_names_it_on_closing() {
    use crate::support::terminal::{Terminal, WIDE, ctrl};
    let mock = Mock::new(investigator);
    let place = Place::on("incident", &mock);
    let mut terminal = Terminal::open(&place, "--verbose -d gated --limit 1", WIDE);
    eventually("a model call", || mock.calls() > 0);
    terminal.keys(&[&ctrl('q')]).sees(&["The log is in"]);
    assert_eq!(terminal.exit_code(), 0);

    let log = place.path(".home/data/casehard/logs").read_dir().unwrap().next().unwrap().unwrap();
    assert!(std::fs::read_to_string(log.path()).unwrap().contains("request messages=2"));
    assert!(terminal.output().contains(log.file_name().to_str().unwrap()) && !terminal.output().contains("DEBUG"));
}

/// A hub with the tiny model. `special` answers first, if it wants to.
fn hub(special: impl Fn(&str, &HeaderMap, &[u8]) -> Option<Answer> + Send + Sync + 'static) -> Mock {
    let files = tempfile::tempdir().unwrap();
    tiny_model::write(files.path());
    Mock::with_heads(move |head, _| {
        let name = head.uri.path().strip_prefix("/owner/tiny/resolve/main/").unwrap();
        let Ok(contents) = std::fs::read(files.path().join(name)) else { return Answer::status(404, "") };
        special(name, &head.headers, &contents).unwrap_or_else(|| Answer::status(200, contents))
    })
}

#[test]
fn a_gated_model_is_named_as_such_and_opens_with_the_token_that_a_login_has_saved() {
    let hub = hub(|_, headers, _| {
        let gated = Answer { headers: vec![("x-error-code", "GatedRepo".to_owned())], ..Answer::status(401, "") };
        headers.get("authorization").is_none_or(|token| token != "Bearer hf_canary").then_some(gated)
    });
    let place = Place::with("incident").set("HF_ENDPOINT", &hub.url());
    run_tiny(&place, "owner/tiny").expect(2).says(&["it is gated"]);
    place.write(".home/hub/token", "hf_canary\n");
    run_tiny(&place, "owner/tiny").says(&[TINY_FINGERPRINT]);
}

#[test]
fn a_model_in_the_shared_cache_is_used_offline_once_it_is_whole() {
    let (place, repository) =
        (Place::with("incident").set("HF_HUB_OFFLINE", "ON"), ".home/hub/hub/models--owner--tiny");
    place.write(&format!("{repository}/refs/main"), "abc123");
    place.write(&format!("{repository}/snapshots/abc123/config.json"), "{}");
    run_tiny(&place, "owner/tiny").expect(2).says(&["HF_HUB_OFFLINE is set"]);
    tiny_model::write(&place.path(&format!("{repository}/snapshots/abc123")));
    run_tiny(&place, "owner/tiny").says(&[TINY_FINGERPRINT]);
}

#[test]
fn a_download_that_broke_off_goes_on_from_there_in_the_next_run() {
    let asked_from = Arc::new(Mutex::new(Vec::new()));
    let ranges = asked_from.clone();
    let hub = hub(move |name, headers, contents| {
        let tag = ("x-linked-etag", hex::encode(Sha256::digest(contents)));
        let whole = Answer { headers: vec![tag], then: Then::Break, ..Answer::status(200, contents.get(..100)?) };
        let Some(range) = headers.get("range") else { return (name == "model.safetensors").then_some(whole) };
        ranges.lock().unwrap().push(range.to_str().unwrap().to_owned());
        Some(if ranges.lock().unwrap().len() == 1 {
            Answer::status(503, "")
        } else {
            Answer::status(206, &contents[100..])
        })
    });
    let place = Place::with("incident").set("HF_ENDPOINT", &hub.url());
    run_tiny(&place, "owner/tiny").expect(2).says(&["Try again later"]);
    run_tiny(&place, "owner/tiny").says(&[TINY_FINGERPRINT]);
    assert_eq!(*asked_from.lock().unwrap(), ["bytes=100-"; 2]);
    assert!(!place.path(&format!("{STORE}/.owner--tiny.pieces")).exists());
}

#[test]
fn an_architecture_that_cannot_run_is_refused_before_its_weights_are_fetched() {
    let hub = hub(|_, _, _| Some(Answer::status(200, r#"{"model_type": "gemma3"}"#)));
    run_tiny(&Place::with("incident").set("HF_ENDPOINT", &hub.url()), "owner/tiny").expect(2).says(&["gemma3"]);
    assert_eq!(hub.contacts(), 1);
}
