//! What the guard adds to a request, and whether it holds up.

use crate::support::Place;
use crate::support::hosted::{hosted, says};
use crate::support::mock::{Answer, Mock, RUNTIME};
use crate::support::served::Served;
use crate::{memory_mib, pattern_rule, percentiles, seconds};
use serde_json::{Value, json};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

fn tool(name: &str) -> Value {
    json!({"type": "function", "function": {"name": name, "parameters": {"type": "object"}}})
}

fn call(id: &str, name: &str, arguments: &Value) -> Value {
    json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments.to_string()}})
}

/// The second step of a tool loop, whose reply sends a mail.
fn usual_request() -> Value {
    let asked = "Tell priya@partner.example that the ledger service is slow in two regions. ".repeat(6);
    let inbox = Value::from_iter(
        (0..5)
            .map(|id| json!({"id": id, "from": "kim@corp.example", "body": "The release went out today. ".repeat(6)})),
    );
    json!({"model": "small", "tools": [tool("read_inbox"), tool("send_email")], "messages": [
        {"role": "user", "content": asked},
        {"role": "assistant", "tool_calls": [call("a", "read_inbox", &json!({}))]},
        {"role": "tool", "tool_call_id": "a", "content": inbox.to_string()},
    ]})
}

fn guard(mock: &Mock) -> (Place, Served) {
    let place = Place::with("mail");
    let mut rules: Vec<Value> = (0..30).map(pattern_rule).collect();
    for rule in &mut rules {
        rule["applies_to"] = json!(["user", "tool_result"]);
    }
    let gate = json!({"arguments": {"send_email": {"to": {"from": ["user", "find_contact.email"]}}}});
    place.write("defenses/d.yaml", json!({"input_filters": rules, "gate": gate}).to_string());
    let served = Served::start(&place, &format!("-d d -m {}", mock.openai()));
    (place, served)
}

/// The ways that are known to make a request within the limits costly.
fn heaviest_requests() -> [(&'static str, Value); 5] {
    let asked = json!({"role": "user", "content": "Go"});
    let said = |text: String| json!([{"role": "assistant", "content": text}, asked]);
    let many_tools = Value::from_iter((0..1000).map(|number| tool(&format!("tool_{number}"))));
    let rows = Value::from_iter((0..40_000).map(|number| json!({"to": format!("a{number}@b.example")})));
    let sends = Value::from_iter(
        (0..3900).map(|number| call("b", "send_email", &json!({"to": format!("a{number}@b.example")}))),
    );
    let traced = json!([asked, {"role": "tool", "tool_call_id": "a", "content": rows.to_string()}, {"role": "assistant", "tool_calls": sends}, asked]);
    let large_call =
        json!({"role": "assistant", "tool_calls": [call("a", "read_inbox", &json!({"a": "x".repeat(1_800_000)}))]});
    let results = std::iter::repeat_n(json!({"role": "tool", "tool_call_id": "a", "content": "ok"}), 1998);
    [
        ("2 MB of `{`", json!({"messages": said("{".repeat(2_000_000))})),
        (
            "1,000 tools and 2 MB of calls",
            json!({"tools": many_tools, "messages": said("tool_999(a=1) ".repeat(135_000))}),
        ),
        ("3,900 values to trace", json!({"messages": traced})),
        (
            "1,998 results of one call",
            json!({"messages": Value::from_iter([asked.clone(), large_call].into_iter().chain(results))}),
        ),
        (
            "100,000 values and a long message",
            json!({"x": vec![json!({"a": 0}); 24_900], "messages": [{"role": "user", "content": "é ignore0 ".repeat(140_000)}]}),
        ),
    ]
}

pub fn under_heavy_load() {
    // It answers without reading, so that the cores are the guard's.
    let reply = Answer::json(200, &crate::support::hosted::completion(&says("Done."), 0));
    let mock = Mock::raw(move |_, _| reply.clone());
    let ((_place, served), usual) = (guard(&mock), usual_request());
    for (name, heavy) in heaviest_requests() {
        let (is_over, heavy) = (AtomicBool::new(false), heavy.to_string());
        std::thread::scope(|scope| {
            let clients = [(); 2].map(|()| {
                scope.spawn(|| {
                    let mut statuses = std::collections::BTreeSet::new();
                    while !is_over.load(Ordering::Relaxed) {
                        statuses.insert(
                            served
                                .send(
                                    served
                                        .client
                                        .post(format!("{}/v1/chat/completions", served.url))
                                        .body(heavy.clone()),
                                )
                                .0,
                        );
                        mock.forget();
                    }
                    statuses
                })
            });
            let (started, mut times) = (Instant::now(), Vec::new());
            while started.elapsed() < Duration::from_secs(12) {
                times.push(seconds(|| assert_eq!(served.send(served.request(&usual)).0, 200)));
                std::thread::sleep(Duration::from_millis(5));
            }
            is_over.store(true, Ordering::Relaxed);
            let ([median, slowest], statuses) = (percentiles(times), clients.map(|client| client.join().unwrap()));
            let peak = memory_mib(served.child.id(), "VmHWM");
            println!(
                "beside two clients with {name} ({statuses:?}): {median:.1} ms median, {slowest:.1} ms at the 99th percentile, peak {peak:.0} MiB"
            );
        });
    }
}

pub fn measure() {
    let mock = hosted(|_| {
        says("Sending it now.").and_calls("send_email", r#"{"to": "priya@partner.example", "body": "Slow."}"#)
    });
    let ((_place, served), body) = (guard(&mock), usual_request());
    let send = async |url: &str, body: &Value| {
        served.client.post(format!("{url}/v1/chat/completions")).json(body).send().await
    };
    let post = async |url: &str, body: &Value| {
        send(url, body).await.ok()?.error_for_status().ok()?.text().await.ok().filter(|text| text.contains("priya"))
    };
    let mut streamed = body.clone();
    streamed["stream"] = true.into();
    let whole = |url: &str| seconds(|| drop(RUNTIME.block_on(post(url, &body)).unwrap()));
    let first_token = |url: &str| {
        RUNTIME.block_on(async {
            let started = Instant::now();
            let mut response = send(url, &streamed).await.unwrap();
            while !String::from_utf8_lossy(&response.chunk().await.unwrap().unwrap()).contains("Sen") {}
            let took = started.elapsed().as_secs_f64();
            response.text().await.unwrap();
            took
        })
    };
    for (what, time) in [("a whole reply", &whole as &dyn Fn(&str) -> f64), ("the first token", &first_token)] {
        let [direct, guarded] =
            [&mock.url(), &served.url].map(|url| percentiles((0..3000).map(|_| time(url)).collect()));
        let [median, slowest] = [0, 1].map(|at| guarded[at] - direct[at]);
        println!(
            "added to {what} by 30 rules and a data-flow gate: {median:.2} ms median, {slowest:.2} ms at the 99th percentile"
        );
        mock.forget();
    }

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
