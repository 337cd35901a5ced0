//! The set-up of `docs/scaling.md`, with a real LiteLLM and two real llama-servers.

use crate::docs::blocks;
use crate::support::mock::{Answer, Mock, RUNTIME};
use crate::support::served::client;
use crate::support::{Place, eventually, required};
use serde_json::Value;
use std::collections::BTreeSet;
use std::process::{Child, Command, Stdio};

struct Server {
    child: Child,
    url: String,
}

impl Server {
    fn start(command: &mut Command, health: &str) -> Self {
        let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        command.args(["--host", "127.0.0.1", "--port", &address.port().to_string()]);
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut server = Self { child, url: format!("http://{address}") };
        eventually(health, || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            assert!(server.child.try_wait().unwrap().is_none(), "{command:?} ended");
            get(&format!("{}{health}", server.url)).is_some()
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn get(url: &str) -> Option<Value> {
    RUNTIME.block_on(async { client().get(url).send().await.ok()?.error_for_status().ok()?.json().await.ok() })
}

fn block(page: &str, info: &str) -> String {
    blocks(page).into_iter().find(|(known, _)| known == info).unwrap().1
}

#[test]
#[ignore = "needs a real llama-server as LLAMA_URL, and the programs LLAMA_SERVER and LITELLM"]
fn a_run_through_litellm_outlives_one_of_two_servers() {
    let place = Place::with("incident").set("LITELLM_MASTER_KEY", &format!("sk-{}", "5d41a07c".repeat(8)));
    let weights = get(&format!("{}/props", required("LLAMA_URL"))).unwrap()["model_path"].as_str().unwrap().to_owned();
    let [first, second] = [(); 2].map(|()| {
        let options = ["-m", &weights, "--alias", "pool", "--jinja", "-c", "2048", "-np", "1", "--threads", "1"];
        Server::start(place.program(required("LLAMA_SERVER")).args(options), "/health")
    });
    let config = block("scaling.md", "yaml litellm.yaml");
    place.write(
        "litellm.yaml",
        config.replace("http://127.0.0.1:8081", &first.url).replace("http://127.0.0.1:8082", &second.url),
    );
    let script = block("scaling.md", "sh proxy");
    // Whatever LiteLLM still tried to fetch would end here.
    let outside = Mock::raw(|_, _| Answer::status(403, ""));
    let mut litellm = place.program(required("LITELLM"));
    litellm.envs(
        script
            .split_whitespace()
            .filter(|word| word.starts_with("LITELLM_LOCAL"))
            .filter_map(|word| word.split_once('=')),
    );
    litellm.envs([("HTTP_PROXY", outside.url()), ("HTTPS_PROXY", outside.url()), ("NO_PROXY", "127.0.0.1".to_owned())]);
    let proxy = Server::start(litellm.args(["--config", "litellm.yaml"]), "/health/liveliness");
    place
        .write("casehard.yaml", block("scaling.md", "yaml casehard.yaml").replace("http://127.0.0.1:4000", &proxy.url));

    // The whole corpus takes minutes on one thread.
    let cases: usize = std::env::var("PROXY_CASES").map_or(20, |cases| cases.parse().unwrap());
    let command = format!("run -d prompted -d gated --limit {cases} --max-tokens 8 --session s.casehard");
    let mut run = place.command(&command).stdout(Stdio::null()).spawn().unwrap();
    // At first there is no session, and then no trial.
    let so_far = || {
        let ran = place.run("report s.casehard --format jsonl");
        if ran.out.is_empty() { Vec::new() } else { ran.lines() }
    };
    let replicas = |trials: &[Value]| {
        trials
            .iter()
            .filter_map(|trial| trial["route"]["x-litellm-model-api-base"].as_str().map(str::to_owned))
            .collect::<BTreeSet<_>>()
    };
    eventually("replies from both", || {
        std::thread::sleep(std::time::Duration::from_millis(500));
        let trials = so_far();
        trials.len() >= cases / 2 && replicas(&trials).len() == 2
    });
    drop(second);
    let (done_at_the_stop, code) = (so_far().len(), run.wait().unwrap().code());
    let trials = so_far();
    // Both defenses share each reply.
    let lost_replies = trials.iter().filter(|trial| trial["status"] == "error").count() / 2;
    println!("stopped after {done_at_the_stop} of {} trials, which lost {lost_replies} replies", trials.len());
    assert!(done_at_the_stop < trials.len() && trials.len() == cases * 2 && lost_replies <= 2);
    assert_eq!(replicas(&trials[trials.len() - 1..]), [format!("{}/v1", first.url)].into());
    assert_eq!(code, Some(if lost_replies > 0 { 3 } else { 0 }));

    let again = place.run(&format!("{command} --format jsonl")).expect(0);
    let calls: usize = again.err.split(" model call").next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
    assert!((lost_replies..=2).contains(&calls), "{}", again.err);
    assert_eq!(again.lines().len(), cases * 2);
    assert!(again.lines().iter().all(|trial| trial["status"] != "error"));
    assert_eq!(outside.contacts(), 0);
}
