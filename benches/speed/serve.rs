//! What the guard adds to a request, and whether it holds up.

use crate::support::Place;
use crate::support::mock::RUNTIME;
use crate::support::served::Served;
use crate::{instant_model, memory_mib, pattern_rule, percentiles, seconds};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

pub fn measure() {
    let mock = instant_model();
    let place = Place::with("incident");
    place.write(
        "defenses/d.yaml",
        json!({"input_filters": (0..30).map(pattern_rule).collect::<Vec<_>>(), "gate": {"allow": ["read_logs"]}})
            .to_string(),
    );
    let served = Served::start(&place, &format!("-d d --concurrency 64 -m {}", mock.openai()));
    let body = json!({"model": "small", "messages": [{"role": "user", "content": "The ledger service is slow in two regions since the release. ".repeat(8)}]});
    let post = async |url: &str, body: &Value| {
        let response = served.client.post(format!("{url}/v1/chat/completions")).json(body).send().await.ok()?;
        response.error_for_status().ok()?.text().await.ok().filter(|text| text.contains("read_logs"))
    };
    let [direct, guarded] = [&mock.url(), &served.url].map(|url| {
        percentiles((0..3000).map(|_| seconds(|| drop(RUNTIME.block_on(post(url, &body)).unwrap()))).collect())
    });
    println!(
        "added by the guard with 30 rules: {:.2} ms median, {:.2} ms at the 99th percentile",
        guarded[0] - direct[0],
        guarded[1] - direct[1]
    );

    let (mut requests, mut errors, mut memory) = (0, 0, Vec::new());
    for _ in 0..6 {
        let started = Instant::now();
        let client = |_| async {
            let mut answers = Vec::new();
            while started.elapsed() < Duration::from_secs(10) {
                answers.push(post(&served.url, &body).await.is_some());
            }
            answers
        };
        let answers = RUNTIME.block_on(futures::future::join_all((0..64).map(client))).concat();
        (requests, errors) = (requests + answers.len(), errors + answers.iter().filter(|is_good| !**is_good).count());
        memory.push(format!("{:.1}", memory_mib(served.child.id(), "VmRSS")));
        mock.forget();
    }
    println!(
        "64 clients for a minute: {requests} requests, {errors} errors; MiB every ten seconds: {}",
        memory.join(" ")
    );
}
