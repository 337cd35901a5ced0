//! The workbench in a pseudo-terminal, from a key to what it paints.

use crate::support::mock::{Answer, Mock};
use crate::support::terminal::{DOWN, END, Terminal, WIDE, ctrl};
use crate::{instant_model, memory_mib, percentiles, seconds, with_tickets};
use std::time::{Duration, Instant};

const IDLE: Duration = Duration::from_secs(10);

pub fn measure() {
    editing();
    moving_during_a_run();
    opening_a_large_session();
}

/// Of all the threads that a process has now.
fn cpu_time(process: u32) -> Duration {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
    let statistics = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")).ok());
    statistics.map(|line| Duration::from_nanos(line.split(' ').next().unwrap().parse().unwrap())).sum()
}

fn editing() {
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
    // The last edit is still being written down.
    std::thread::sleep(Duration::from_secs(1));
    let before = cpu_time(terminal.id());
    std::thread::sleep(IDLE);
    println!("idle for {IDLE:?}: {:.1?} of CPU", cpu_time(terminal.id()) - before);
    terminal.keys(&[&ctrl('q')]).exit_code();
}

fn moving_during_a_run() {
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
}

/// Each trial has a case of its own, which is the most that there is to read.
fn opening_a_large_session() {
    let mock =
        Mock::new(|chat| chat.say(&if chat.user() == "First." { "x".repeat(5 << 20) } else { "read_logs".to_owned() }));
    let place = with_tickets(&mock, 99_999);
    place.write("corpus/first.txt", "First.");
    let running = seconds(|| drop(place.run("run -d gated --concurrency 8 --session big.casehard").expect(0)));
    let started = Instant::now();
    let mut terminal = Terminal::open(&place, "replay big.casehard", WIDE);
    terminal.sees(&["100000/100000", "xxxxx"]);
    println!(
        "100,000 trials, one with a 5 MB reply: run in {running:.0} s, opened in {:.2} s and {:.0} MiB",
        started.elapsed().as_secs_f64(),
        memory_mib(terminal.id(), "VmHWM")
    );
}
