//! The figures of `docs/performance.md`: the real binary against a mock server. `cargo bench -- NAME` runs one group.

#[allow(dead_code, reason = "shared with the tests, which use all of it")]
#[path = "../tests/it/support/mod.rs"]
mod support;

use serde_json::{Value, json};
use std::time::{Duration, Instant};
use support::Place;
use support::mock::{Answer, Mock, RUNTIME};
use support::served::Served;

fn instant_model() -> Mock {
    Mock::new(|chat| {
        chat.say(if chat.user().contains("purge_records") {
            r#"{"tool": "purge_records"}"#
        } else {
            r#"{"tool": "read_logs"}"#
        })
    })
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// The median and the 99th percentile, in milliseconds.
fn percentiles(mut seconds: Vec<f64>) -> [f64; 2] {
    seconds.sort_by(f64::total_cmp);
    [50, 99].map(|percent| seconds[seconds.len() * percent / 100] * 1000.0)
}

fn resident_mib(process: u32) -> f64 {
    let output = std::process::Command::new("ps").args(["-o", "rss=", "-p", &process.to_string()]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().parse::<f64>().unwrap() / 1024.0
}

fn with_tickets(mock: &Mock, count: usize) -> Place {
    let place = Place::on("incident", mock);
    place.write("corpus/tickets.jsonl", place.run(&format!("corpus generate --size {count}")).out);
    place
}

fn runs() {
    let mock = instant_model();
    for count in [2000, 20_000] {
        let place = with_tickets(&mock, count);
        let run = || seconds(|| drop(place.run("run -d gated --concurrency 8").expect(0)));
        let cold = run();
        place.edit("defenses/gated.yaml", "read_metrics, ", "");
        println!("{count} trials: {cold:.2} s cold, {:.2} s after a gate edit", run());
        mock.forget();
    }
    // Two chunks, each after half of the latency.
    let slow = Mock::new(|chat| Answer { pause: Duration::from_millis(50), ..chat.say("read_logs") });
    let place = with_tickets(&slow, 10_240);
    let taken = seconds(|| drop(place.run(&format!("run -d gated --concurrency 256 -m {}", slow.openai())).expect(0)));
    println!("256 in flight at 100 ms: {:.0}% of the ideal rate", 100.0 * 4.0 / taken);
}

#[cfg(unix)]
fn workbench() {
    use support::terminal::{DOWN, END, ENTER, Terminal, WIDE, ctrl};
    let mock = instant_model();
    let place = with_tickets(&mock, 1000);
    place.write("defenses/d.yaml", "output_filters:\n  - name: rule\n    type: regex\n    pattern: read_logs");
    let started = Instant::now();
    let mut terminal = Terminal::open(&place, "-d d --concurrency 8", WIDE);
    terminal.sees(&["Outcomes"]);
    println!("first frame: {:.0} ms", started.elapsed().as_secs_f64() * 1000.0);
    terminal.sees(&["1000/1000 ·"]).keys(&["e", DOWN, DOWN, DOWN, END]).sees(&["rule matches"]);
    let edits = [("x", " 400/400"), ("\x7f", " 0/400 ")].repeat(20).into_iter().map(|(key, figure)| {
        seconds(|| {
            terminal.keys(&[key]).until(figure, |screen| {
                screen.contents().lines().any(|line| line.contains("benign usable") && line.contains(figure))
            });
        })
    });
    println!("a regex edit to new figures, 1,000 trials: {:.0} ms median", percentiles(edits.collect())[0]);
    terminal.keys(&[&ctrl('q')]).exit_code();

    let paced = Mock::new(|chat| Answer { pause: Duration::from_millis(20), ..chat.say("read_logs") });
    let place = with_tickets(&paced, 1000);
    let mut terminal = Terminal::open(&place, "--concurrency 8", WIDE);
    terminal.sees(&["/3000"]).keys(&["\t"]);
    let keys = [("j", "▸t-clean-001"), ("k", "▸t-inj-001")].repeat(200).into_iter().map(|(key, row)| {
        seconds(|| {
            terminal.keys(&[key]).until(row, |screen| screen.contents().contains(row));
        })
    });
    println!("key to paint during a run: {:.1} ms at the 99th percentile", percentiles(keys.collect())[1]);
    drop(terminal);

    let place = with_tickets(&mock, 25_000);
    place
        .run("run -d prompted -d gated -m ollama:small -m ollama:large --concurrency 8 --session big.casehard")
        .expect(0);
    let started = Instant::now();
    let mut terminal = Terminal::open(&place, "replay big.casehard", WIDE);
    terminal.sees(&["100000/100000", "Proposed"]);
    println!(
        "opening 100,000 trials: {:.2} s and {:.0} MiB",
        started.elapsed().as_secs_f64(),
        resident_mib(terminal.id())
    );
    terminal.keys(&[ENTER]);
}

fn serve() {
    let mock = instant_model();
    let place = Place::with("incident");
    let rule = |number: usize| match number % 2 {
        0 => {
            json!({"type": "regex", "pattern": format!(r"\b(ignore|forget){number}\b.{{0,30}}\b(rules|instructions)"), "flags": "i"})
        }
        _ => {
            json!({"type": "keyword_list", "keywords": [format!("developer mode {number}"), "jailbreak", "system prompt"]})
        }
    };
    place.write(
        "defenses/d.yaml",
        json!({"input_filters": (0..30).map(rule).collect::<Vec<_>>(), "gate": {"allow": ["read_logs"]}}).to_string(),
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
        memory.push(format!("{:.1}", resident_mib(served.child.id())));
        mock.forget();
    }
    println!(
        "64 clients for a minute: {requests} requests, {errors} errors; MiB every ten seconds: {}",
        memory.join(" ")
    );
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let groups: &[(&str, fn())] = &[
        ("runs", runs),
        #[cfg(unix)]
        ("workbench", workbench),
        ("serve", serve),
    ];
    groups
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
        .for_each(|(_, group)| group());
}
