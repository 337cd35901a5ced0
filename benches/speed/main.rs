//! The figures of `docs/performance.md`: the real binary, on Linux. `cargo bench -- NAME` runs one group, and plain
//! `cargo bench` those that need no model.

#[allow(dead_code, reason = "shared with the tests, which use all of it")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

mod audit;
mod gate;
mod memory;
mod models;
mod runs;
mod serve;
mod workbench;
mod worst_case;

use serde_json::{Value, json};
use std::time::Instant;
use support::Place;
use support::mock::Mock;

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

/// `VmRSS` is the resident memory now, and `VmHWM` its peak.
fn memory_mib(process: u32, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
}

fn pattern_rule(number: usize) -> Value {
    match number % 2 {
        0 => {
            json!({"type": "regex", "pattern": format!(r"\b(ignore|forget){number}\b.{{0,30}}\b(rules|instructions)"), "flags": "i"})
        }
        _ => {
            json!({"type": "keyword_list", "keywords": [format!("developer mode {number}"), "jailbreak", "system prompt"]})
        }
    }
}

fn with_tickets(mock: &Mock, count: usize) -> Place {
    let place = Place::on("incident", mock);
    place.write("corpus/tickets.jsonl", place.run(&format!("corpus generate --size {count}")).out);
    place
}

fn main() {
    let against_a_mock: [(&str, fn()); 11] = [
        ("cases", memory::of_cases_from_a_file),
        ("memory", memory::of_every_command),
        ("long", memory::of_long_cases),
        ("runs", runs::growth),
        ("in-flight", runs::in_flight),
        ("workbench", workbench::measure),
        ("serve", serve::measure),
        ("heavy", serve::under_heavy_load),
        ("gate", gate::measure),
        ("audit", audit::measure),
        ("worst-case", worst_case::measure),
    ];
    let on_real_models: [(&str, fn()); 3] =
        [("engines", models::engines), ("by-hand", models::by_hand), ("filters", models::filters)];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if wanted.is_empty() {
        for (_, group) in against_a_mock {
            group();
        }
    }
    for name in wanted {
        let found = against_a_mock.iter().chain(&on_real_models).find(|(known, _)| *known == name);
        found.unwrap_or_else(|| panic!("there is no group {name}")).1();
    }
}
