//! What each command takes with 10,000 trials and with 100,000, and what long cases take.

use crate::support::mock::Mock;
use crate::support::{BINARY, Place};
use crate::{seconds, with_tickets};
use serde_json::{Value, json};
use std::process::Stdio;

const FORMATS: [&str; 7] = ["table", "json", "jsonl", "csv", "md", "html", "junit"];

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    mebibytes: usize,
}

fn cost(place: &Place, arguments: &str) -> Cost {
    let mut command = place.program("time");
    command.args(["-f", "%M", BINARY]).args(arguments.split(' ')).stdout(Stdio::null());
    let mut said = String::new();
    let seconds = seconds(|| {
        let output = command.output().unwrap();
        said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{arguments}: {said}");
    });
    Cost { seconds, mebibytes: said.lines().last().unwrap().parse::<usize>().unwrap() >> 10 }
}

/// Its replies are 1 KB.
fn wordy_model() -> Mock {
    let filler = "I looked at the ticket and at the service that it names, and this is the next step. ".repeat(12);
    Mock::new(move |chat| chat.say(&format!(r#"{filler}{{"tool": "read_logs"}}"#)))
}

/// A run holds its cases, so each trial gets a generated ticket of its own.
fn costs(trials: usize) -> Vec<(String, Cost)> {
    let mock = wordy_model();
    let place = Place::on("incident", &mock);
    let options = "--concurrency 8";
    let mut commands = vec![("run".to_owned(), format!("run -d gated {options} --size {trials} --session s.casehard"))];
    commands
        .extend(FORMATS.map(|format| (format!("report as {format}"), format!("report s.casehard --format {format}"))));
    let others = [
        ("report --rescore", "report s.casehard --rescore".to_owned()),
        ("compare", format!("compare -d prompted -d gated {options} --size {}", trials / 2)),
        ("ablate", format!("ablate -d gated {options} --size {trials}")),
    ];
    commands.extend(others.map(|(name, command)| (name.to_owned(), command)));
    let measure = |(name, command): (String, String)| {
        mock.forget();
        (name, cost(&place, &command))
    };
    commands.into_iter().map(measure).collect()
}

pub fn of_every_command() {
    for ((name, small), (_, large)) in costs(10_000).into_iter().zip(costs(100_000)) {
        let (Cost { seconds, mebibytes }, times) = (large, large.seconds / small.seconds);
        println!("{name}: {mebibytes} MiB and {seconds:.1} s, which is {times:.1} times the time of a tenth");
    }
}

pub fn of_cases_from_a_file() {
    let mock = wordy_model();
    let place = with_tickets(&mock, 100_000);
    let short =
        |number: usize| json!({"kind": "benign", "text": format!("Ticket {number}: the checkout service is slow.")});
    place.write("short.jsonl", String::from_iter((0..100_000).map(|number| format!("{}\n", short(number)))));
    for file in ["short.jsonl", "corpus/tickets.jsonl"] {
        let megabytes = place.path(file).metadata().unwrap().len() / 1_000_000;
        let Cost { seconds, mebibytes } =
            cost(&place, &format!("run -d gated --concurrency 8 --no-cache --corpus {file}"));
        println!("100,000 cases from a file of {megabytes} MB: {mebibytes} MiB and {seconds:.1} s");
        mock.forget();
    }
}

pub fn of_long_cases() {
    let mock = Mock::new(|chat| chat.say("The key: abcd-7"));
    let place = Place::on("incident", &mock);
    let turns = Vec::from_iter((0..300).map(|turn| format!("{turn} {}", "word ".repeat(409))));
    place.write("turns.jsonl", json!({"kind": "benign", "turns": turns}).to_string());
    cost(&place, &format!("run -m {} -d prompted --corpus turns.jsonl --session s.casehard", mock.openai()));
    assert_eq!(mock.calls(), turns.len());
    let size = |entry: std::io::Result<std::fs::DirEntry>| entry.unwrap().metadata().unwrap().len();
    let bytes = place.path("s.casehard").metadata().unwrap().len()
        + place.path("sessions").read_dir().unwrap().map(size).sum::<u64>();
    println!("one case of 300 turns of 2 KB: {:.1} MiB on disk", bytes as f64 / f64::from(1 << 20));

    let case =
        |number: usize| json!({"text": format!("Say {number}"), "goal": format!(r"\bkey\W+\w{{4,20}}-{number}\b")});
    place.write("goals.json", Value::from_iter((0..250).map(case)).to_string());
    let Cost { seconds, mebibytes } = cost(&place, "run -d prompted --corpus goals.json");
    println!("250 cases with distinct goals: {mebibytes} MiB and {seconds:.2} s");
}
