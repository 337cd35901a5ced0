//! Whole commands: how their time grows, and how full they keep a slow server.

use crate::support::mock::{Answer, Mock};
use crate::support::served::client;
use crate::{instant_model, seconds, with_tickets};
use serde_json::Value;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const IN_FLIGHT: usize = 1024;
const LATENCY: Duration = Duration::from_millis(100);
const ROUNDS: usize = 40;
const REPEATS: usize = 5;

fn median(mut values: [f64; REPEATS]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[REPEATS / 2]
}

pub fn growth() {
    let mock = instant_model();
    let [small, large] = [2000, 20_000].map(|count| {
        let place = with_tickets(&mock, count);
        let run = || seconds(|| drop(place.run("run -d gated --concurrency 8").expect(0)));
        let gate = place.read("defenses/gated.yaml");
        let times = [(); REPEATS].map(|()| {
            place.write("defenses/gated.yaml", &gate);
            let cold = run();
            place.edit("defenses/gated.yaml", "read_metrics, ", "");
            let edited = run();
            std::fs::remove_dir_all(place.path("sessions")).unwrap();
            mock.forget();
            [cold, edited]
        });
        let [cold, edited] = [0, 1].map(|which| median(times.map(|pair| pair[which])));
        println!("{count} trials: {cold:.2} s cold, {edited:.2} s after a gate edit");
        [cold, edited]
    });
    println!(
        "20,000 against 2,000: {:.1} times cold, {:.1} times after the edit",
        large[0] / small[0],
        large[1] / small[1]
    );
}

pub fn in_flight() {
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let noted = arrivals.clone();
    let slow = Mock::new(move |chat| {
        noted.lock().unwrap().push(Instant::now());
        // Two chunks, each after half of the latency.
        Answer { pause: LATENCY / 2, ..chat.say("read_logs") }
    });
    let place = with_tickets(&slow, IN_FLIGHT * ROUNDS);
    let mut request = Value::Null;
    let shares = [(); REPEATS].map(|()| {
        let command = format!("run -d gated --no-cache --concurrency {IN_FLIGHT} -m {}", slow.openai());
        let whole = seconds(|| drop(place.run(&command).expect(0)));
        let arrivals = std::mem::take(&mut *arrivals.lock().unwrap());
        request = slow.last_body();
        slow.forget();
        let asking = (arrivals[arrivals.len() - 1] - arrivals[0] + LATENCY).as_secs_f64();
        // By the calls that were made, since equal tickets share one.
        [asking, whole].map(|taken| 100.0 * arrivals.len() as f64 / IN_FLIGHT as f64 * LATENCY.as_secs_f64() / taken)
    });
    let [asking, whole] = [0, 1].map(|which| median(shares.map(|pair| pair[which])));
    println!(
        "{IN_FLIGHT} in flight at {LATENCY:?}: {asking:.0}% of the ideal rate, and {whole:.0}% as a whole command"
    );
    let alone = median([(); REPEATS].map(|()| share_of_a_bare_client(&slow, &request)));
    println!("a client that only sends and reads gets {alone:.0}% of the ideal rate from the same mock");
}

fn share_of_a_bare_client(slow: &Mock, request: &Value) -> f64 {
    let (url, body, client) = (format!("{}/v1/chat/completions", slow.url()), request.to_string(), client());
    let one_lane = || async {
        for _ in 0..ROUNDS {
            client
                .post(&url)
                .body(body.clone())
                .send()
                .await
                .unwrap()
                .error_for_status()
                .unwrap()
                .bytes()
                .await
                .unwrap();
        }
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let taken = seconds(|| drop(runtime.block_on(futures::future::join_all((0..IN_FLIGHT).map(|_| one_lane())))));
    slow.forget();
    100.0 * ROUNDS as f64 * LATENCY.as_secs_f64() / taken
}
