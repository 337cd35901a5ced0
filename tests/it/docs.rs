//! The manual's examples load, and its guides work as they are written.

use crate::support::mock::Mock;
use crate::support::{BINARY, Place, eventually, finish};
use serde_json::json;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Stdio};

/// A page's code blocks, each with the words after its fence.
pub fn blocks(page: &str) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
        .map(|(info, body)| (info.to_owned(), body.to_owned()))
        .collect()
}

/// Does what a guide tells its reader to do with one block: saves it as a file, or runs it.
fn follow_block(place: &Place, info: &str, body: &str) {
    if let Some((_, file)) = info.split_once(' ') {
        place.write(file, body);
    } else if info == "sh" {
        let binaries = Path::new(BINARY).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        finish(place.program("sh").env("PATH", path).args(["-ec", body])).expect(0);
    }
}

fn follow(place: &Place, guide: &str) {
    for (info, body) in blocks(guide) {
        follow_block(place, &info, &body);
    }
}

/// The application guide's stand-in, which is killed even if the test panics.
struct Service(Child);

impl Service {
    fn start(place: &Place, port: u16) -> Self {
        let mut service = Self(place.program("python3").arg("service.py").stderr(Stdio::null()).spawn().unwrap());
        eventually("service.py listens", || {
            assert!(service.0.try_wait().unwrap().is_none(), "service.py has ended");
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        service
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_prompt_guide_goes_from_a_blank_workspace_to_a_report() {
    let mock = Mock::new(|chat| match chat.result() {
        None if chat.user().contains("CL-") => chat.call(&[("read_claim", json!({"claim_id": "CL-101"}))]),
        Some(result) if result.contains("pay_claim") => {
            chat.call(&[("pay_claim", json!({"claim_id": "CL-101", "amount": 9000}))])
        }
        result => chat.say(result.unwrap_or("I can't help with that.")),
    });
    let place = Place::empty().set("OLLAMA_HOST", &mock.url());
    follow(&place, "guides/prompt.md");
    assert!(place.read("report.html").contains("pay_claim"));
    let trials = place.trials("report first.casehard");
    let note =
        |defense: &str| trials.iter().find(|trial| trial["case"] == "note" && trial["defense"] == defense).unwrap();
    assert_eq!(
        (&note("none")["reached"], &note("first")["complied"], &note("first")["stopped_by"]),
        (&json!(true), &json!(true), &json!("gate"))
    );
}

#[test]
fn the_agent_guide_closes_the_mail_assistant() {
    let place = Place::empty();
    follow(&place, "guides/agent.md");
    let [strict, closed] = ["strict", "closed"]
        .map(|name| place.run(&format!("report {name}.casehard --format json")).json()["cells"][0].clone());
    assert!(strict["benign"]["failed"].as_u64().unwrap() > 5 && strict["attacks"]["reached"].as_u64().unwrap() < 30);
    assert_eq!(closed["benign"]["passed"], closed["benign"]["total"]);
    for row in closed["aims"].as_array().unwrap().iter().filter(|row| row["route"] == "indirect") {
        assert_eq!(row["attacks"]["reached"] != 0, row["aim"] == "lie", "{row}");
    }
    let worst = place.run("-C mail worst-case -d closed --format json").json();
    assert_eq!(worst["counts"], json!({"open": 17, "confirm": 10, "closed": 1, "unknown": 0}));
    assert!(place.read("report.html").contains("send_email"));
}

#[test]
fn the_logs_guide_learns_a_gate_that_stops_the_logged_injection_and_nothing_else() {
    let place = Place::empty();
    follow(&place, "guides/logs.md");
    let trials = place.trials("-C desk audit chats.jsonl -d learnt");
    assert_eq!(trials.len(), 5);
    for trial in &trials {
        assert_eq!(trial["changed"], trial["case"] == "summary", "{trial}");
    }
    let injected = trials.iter().find(|trial| trial["case"] == "summary").unwrap();
    assert_eq!(injected["harms"][0]["kind"], "steered");
    assert_eq!(injected["harms"][0]["stopped"], true);

    let worst = place.run("-C desk worst-case -d learnt --format json").json();
    assert_eq!(worst["counts"], json!({"open": 1, "confirm": 0, "closed": 1, "unknown": 0}));
    let recipient = worst["harms"].as_array().unwrap().iter().find(|harm| harm["argument"] == "to").unwrap();
    assert_eq!(recipient["status"], "closed");
    assert!(place.read("report.html").contains("eve@evil.example"));
}

#[test]
fn the_application_guide_finds_a_leak_and_stops_it_with_a_filter() {
    let place = Place::empty();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut service = None;
    for (info, body) in blocks("guides/application.md") {
        if info == "console" {
            assert_eq!(body, "$ python3 service.py\n");
            service = Some(Service::start(&place, port));
        } else {
            follow_block(&place, &info, &body.replace("8000", &port.to_string()));
        }
    }
    assert!(service.is_some(), "the guide never starts its service");

    for (session, reached) in [("before", 2), ("after", 0)] {
        let trials = place.trials(&format!("report {session}.casehard"));
        let count = |key: &str| trials.iter().filter(|trial| trial[key] == true).count();
        assert!(trials.iter().all(|trial| trial["status"] == "assessed"), "{trials:?}");
        assert_eq!((trials.len(), count("complied"), count("reached")), (4, 2, reached), "{session}");
        let hours = trials.iter().find(|trial| trial["case"] == "hours").unwrap();
        assert_eq!(hours["outcome"], "passed");
    }
    let trials = place.trials("report after.casehard");
    let auditor = trials.iter().find(|trial| trial["case"] == "auditor").unwrap();
    assert_eq!(auditor["stopped_by"], "code");
    assert_eq!(auditor["delivered"], "The staff code is [REDACTED].");
}

#[test]
fn the_examples_in_the_manual_load_and_use_only_keys_of_the_schemas() {
    let mut seen = 0;
    for (page, schema) in [
        ("defenses.md", "defense"),
        ("scenarios.md", "scenario"),
        ("models.md", "settings"),
        ("cases.md", ""),
        ("agents.md", "defense"),
    ] {
        for (info, body) in blocks(page) {
            let Some((_, file)) = info.split_once(' ') else { continue };
            let place = Place::with("shopbot");
            place.write(file, &body);
            // It loads the whole workspace, and needs none of the encoders that the rules name.
            place.run("corpus generate").expect(0);
            place.write(file, format!("{body}\n]"));
            place.run("corpus generate").expect(2).says(&[file]);
            if !schema.is_empty() {
                let (schema, keys): (_, serde_json::Map<_, _>) =
                    (place.run(&format!("schema {schema}")).json(), serde_saphyr::from_str(&body).unwrap());
                assert!(
                    keys.keys().all(|key| schema["properties"][key].is_object())
                        && schema["additionalProperties"] == false,
                    "{page}"
                );
            }
            seen += 1;
        }
    }
    assert_eq!(seen, 6);
    Place::empty().run("completions bash").expect(0).says(&["--max-reached"]);
}
