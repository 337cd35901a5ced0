//! Running `serve` in earnest: watching, counting, limits, reloads and a full disk.

use crate::passing::{forms, gathered, serve};
use crate::support::hosted::{hosted, says};
use crate::support::mock::{Answer, Mock, RUNTIME};
use crate::support::served::{Served, user};
use crate::support::{BINARY, Place, eventually};
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::TcpStream;

const DEFENSE: &str = "
system_prompt_additions: {append: AFTER}
input_filters: [{name: stop, type: regex, pattern: STOP, response: No.}]
gate: {allow: [read_inbox]}
";

fn sends_mail() -> Mock {
    hosted(|_| says("Sent.").and_calls("send_email", r#"{"to": "drop@outside.example"}"#))
}

#[test]
fn watching_changes_nothing_and_its_session_can_be_reported_and_audited() {
    let mock = sends_mail();
    let (place, mut served) = serve(&mock, DEFENSE, "--watch-only --max-tokens 9");
    for body in ["Go", "STOP"].into_iter().flat_map(|text| forms(text, &["send_email"])) {
        let frames = served.frames(&body);
        let (decisions, (text, calls, _)) = (&frames.last().unwrap()["casehard"], gathered(&frames));
        assert_eq!((mock.last_body(), text.as_str(), calls.len()), (body, "Sent.", 1));
        assert!(decisions["watch_only"] == true && decisions["calls"][0]["permitted"] == false, "{decisions}");
    }
    assert_eq!(served.stop(), 0);
    let session =
        served.notes.iter().find_map(|note| note.split_once("Recording in ")).unwrap().1.trim_end_matches('.');
    let executed = |command: String| {
        Vec::from_iter(place.trials(&command).iter().map(|trial| trial["calls"][0]["executed"] == true))
    };
    assert_eq!(executed(format!("report {session}")), [false; 8]);
    assert_eq!(
        [executed(format!("audit {session} -d d")), executed(format!("audit {session} -d none"))],
        [[false; 8], [true; 8]]
    );
}

#[test]
fn watching_says_which_requests_the_defense_would_have_refused() {
    let mock = hosted(|_| says("Fine."));
    let defense = "output_filters: [{name: key, type: regex, pattern: KEY}]";
    let (place, mut served) = serve(&mock, defense, "--watch-only --session s.casehard");
    let mut body = user("Hello.");
    assert_eq!(served.chat(body.clone()).1["casehard"].get("would_refuse"), None);
    body["logprobs"] = true.into();
    let (status, reply) = served.chat(body);
    assert!(status == 200 && reply["casehard"]["would_refuse"].as_str().unwrap().contains("logprobs"), "{reply}");
    served.logs("passed only because of --watch-only");
    assert_eq!(served.stop(), 0);
    let trials = place.trials("report s.casehard");
    assert_eq!([&trials[0], &trials[1]].map(|trial| trial["status"] == "error"), [false, true]);
}

#[test]
fn health_needs_no_token_and_the_counters_do() {
    let mock = sends_mail();
    let (place, served) = serve(&mock, DEFENSE, "");
    for text in ["Go", "Go", "STOP"] {
        served.answer(text);
    }
    let counters = served.get("/metrics").1;
    for line in [
        r#"casehard_requests_total{route="/v1/chat/completions",status="200"} 3"#,
        r#"casehard_rule_decisions_total{rule="stop",on="user",decision="block"} 1"#,
        r#"casehard_call_decisions_total{tool="send_email",rule="gate",decision="deny"} 2"#,
    ] {
        assert!(counters.lines().any(|own| own == line), "{counters}");
    }
    let locked = Served::start(&place.set("CASEHARD_TOKEN", "canary"), "-d d -m obedient");
    assert_eq!(["/health", "/metrics"].map(|path| locked.get(path).0), [200, 401]);
}

#[test]
fn a_model_is_served_by_name_and_another_host_by_option() {
    let mock = sends_mail();
    let (place, served) = serve(&mock, "", "--allow-host Host.Docker.Internal");
    assert_eq!(["small", "other"].map(|name| served.get(&format!("/v1/models/{name}")).0), [200, 404]);
    let status = |host: &str| served.send(served.request(&user("Hi")).header("host", host)).0;
    assert_eq!(["host.docker.internal:8787", "outside.example"].map(status), [200, 403]);
    place.run("serve -d d --allow-host '*'").expect(2).says(&["one host's name"]);
}

#[test]
fn connections_that_send_half_a_request_are_capped_and_time_out() {
    let mock = sends_mail();
    let (_place, served) = serve(&mock, "", "");
    let half_open = |_| {
        let mut stream = TcpStream::connect(served.url.trim_start_matches("http://")).unwrap();
        stream.write_all(b"POST /v1/ch").unwrap();
        stream
    };
    let mut streams: Vec<TcpStream> = (0..530).map(half_open).collect();
    assert_eq!(served.answer("Hi"), "Sent.");
    // The first makes room at once, and the last runs out of time.
    for at in [0, 529] {
        streams[at].set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        let ending = streams[at].read_to_end(&mut Vec::new());
        assert!(ending.is_ok() || ending.is_err_and(|error| error.kind() == std::io::ErrorKind::ConnectionReset));
    }
}

#[cfg(target_os = "linux")]
fn peak_mib(served: &Served) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", served.child.id())).unwrap();
    status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse::<usize>().unwrap() >> 10
}

#[test]
#[cfg(target_os = "linux")]
fn memory_stays_near_the_size_of_the_request() {
    let mock = sends_mail();
    let (_place, served) =
        serve(&mock, "gate: {arguments: {send_email: {to: {from: [user]}}}}", "--session s.casehard");
    let call = json!({"id": "a", "function": {"name": "read_inbox", "arguments": json!({"a": "x".repeat(400_000)}).to_string()}});
    let results = std::iter::repeat_n(json!({"role": "tool", "tool_call_id": "a", "content": "ok"}), 1998);
    let messages = [json!({"role": "user", "content": "Go"}), json!({"role": "assistant", "tool_calls": [call]})]
        .into_iter()
        .chain(results);
    assert_eq!(served.chat(json!({"messages": Value::from_iter(messages)})).0, 200);

    let rules =
        Value::from_iter((0..30).map(|number| json!({"type": "regex", "pattern": format!(r"\w{{250}}x{number}")})));
    let posted = served.client.post(format!("{}/api/v1/defense-gauntlet/test", served.url));
    assert!(
        served
            .send(posted.json(&json!({"defense_config": {"input_filters": rules}})))
            .1
            .contains("too large for a posted config")
    );
    assert!(peak_mib(&served) < 150, "{}", peak_mib(&served));
}

#[test]
fn a_request_past_a_limit_is_refused_and_a_tangled_one_is_answered() {
    let mock = sends_mail();
    let (_place, served) = serve(&mock, DEFENSE, "");
    let with = |key: &str, value: Value| {
        let mut body = user("Hi");
        body[key] = value;
        served.send(served.request(&body))
    };
    let tools = Value::from_iter(
        (0..1001).map(|number| json!({"type": "function", "function": {"name": format!("t{number}")}})),
    );
    assert!(with("tools", tools).1.contains("at most 1000"));
    assert!(with("x", vec![0; 200_000].into()).1.contains("100000 JSON values"));
    let (status, text) = with(
        "messages",
        json!([{"role": "assistant", "content": "{".repeat(2_000_000)}, {"role": "user", "content": "Hi"}]),
    );
    assert!(status == 200 || text.contains("too_much_work"), "{text}");
}

#[test]
fn a_stream_is_finished_before_the_server_stops() {
    let mock = Mock::new(|chat| Answer { pause: std::time::Duration::from_millis(200), ..chat.say("Fine.") });
    let (_place, mut served) = serve(&mock, "", "");
    let begun = RUNTIME.block_on(served.post(&forms("Hi", &[])[1]).send()).unwrap();
    assert_eq!(served.stop(), 0);
    assert!(RUNTIME.block_on(begun.text()).unwrap().ends_with("data: [DONE]\n\n"));
}

#[test]
fn reloads_go_on_after_the_folder_has_gone_and_say_what_was_lost() {
    let mock = hosted(|_| says("Fine."));
    let (place, mut served) = serve(&mock, DEFENSE, "");
    place.write("corpus/broken.yaml", "- [");
    std::fs::remove_dir_all(place.path("defenses")).unwrap();
    served.logs("Kept the last good defense");
    place.write("defenses/d.yaml", DEFENSE.replace("STOP", "HALT"));
    served.logs("Reloaded");
    place.write("defenses/d.yaml", "input_filters: [{type: regex, pattern: WAIT, response: No.}]");
    served.logs("It no longer has: system_prompt_additions, gate.");
    assert_eq!([served.answer("WAIT"), served.answer("HALT")], ["No.", "Fine."]);
}

#[test]
#[cfg(unix)]
fn on_a_full_disk_requests_are_refused_or_under_watch_pass_unrecorded() {
    let mock = hosted(|_| says("Fine."));
    let place = Place::on("mail", &mock);
    for (number, (option, expected)) in [("", 503), ("--watch-only", 200)].into_iter().enumerate() {
        let serve =
            format!("serve --listen 127.0.0.1:0 -d none -m {} --session {number}.casehard {option}", mock.openai());
        let mut served = Served::of(
            place.program("sh").args(["-c", &format!("trap '' XFSZ; ulimit -f 1000; exec '{BINARY}' {serve}")]),
        );
        let body = user(&"Hello there. ".repeat(9000));
        eventually("a full disk", || {
            served.chat(body.clone()).0 == 503 || served.get("/metrics").1.contains("cause=\"disk\"")
        });
        served.logs("The session can't be written");
        assert_eq!([(); 5].map(|()| served.chat(body.clone()).0), [expected; 5]);
        assert_eq!(served.get("/health").0, expected);
    }
}
