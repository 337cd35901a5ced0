//! Feeds a parser mutations of good input. Seeded and quick, unless `FUZZ_SECONDS` asks for a long search.

use crate::random::Random;
use std::time::{Duration, Instant};

const QUICK_ROUNDS: usize = 1500;
const PIECES: [&str; 29] = [
    "{", "}", "[", "]", "(", ")", "\"", "'", "\\", ",", ":", "=", "\n", "\t", ";", "<", ">", "|", "%", "&#", "null",
    "-1", "1e999", "é", "“", "İ", "🦦", "\u{200b}", "\\ud800",
];

pub fn mutations(seeds: &[&str], check: impl Fn(&str)) {
    let long = std::env::var("FUZZ_SECONDS").ok().and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
    let mut random = Random::new(if long.is_some() { Random::fresh_seed() } else { 1 }, "fuzz");
    let started = Instant::now();
    let (mut rounds, mut slowest) = (0, (Duration::ZERO, String::new()));
    while long.map_or(rounds < QUICK_ROUNDS, |long| started.elapsed() < long) {
        let mut input = (*random.pick(seeds).unwrap()).to_owned();
        for _ in 0..=random.below(6) {
            mutate(&mut input, seeds, &mut random);
        }
        let round_started = Instant::now();
        let fails = |input: &str| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(input))).is_err();
        assert!(!fails(&input), "failed on {:?}", shrunk(input, fails));
        rounds += 1;
        slowest = slowest.max((round_started.elapsed(), input));
    }
    println!("{rounds} inputs. The slowest took {:?}, on {:?}", slowest.0, crate::wording::excerpt(&slowest.1, 400));
}

/// The input without every stretch that it fails without.
fn shrunk(mut input: String, fails: impl Fn(&str) -> bool) -> String {
    for length in [64, 16, 4, 1] {
        for start in (0..input.len()).rev() {
            let mut shorter = input.clone();
            shorter.replace_range(input.floor_char_boundary(start)..input.floor_char_boundary(start + length), "");
            input = if fails(&shorter) { shorter } else { input };
        }
    }
    input
}

fn span(text: &str, random: &mut Random) -> std::ops::Range<usize> {
    let start = text.floor_char_boundary(random.below(text.len() + 1));
    let longest = 1 << random.below(8);
    start..text.floor_char_boundary(start + random.below(longest))
}

fn mutate(input: &mut String, seeds: &[&str], random: &mut Random) {
    let place = span(input, random);
    let other = random.pick(seeds).unwrap();
    let piece = random.pick(&PIECES).unwrap();
    match random.below(7) {
        0 => input.truncate(place.start),
        1 => input.replace_range(place, ""),
        2 => input.replace_range(place, &other[span(other, random)]),
        3 => input.insert_str(place.start, &piece.repeat(random.below(200))),
        4 => input.insert_str(place.start, other),
        5 => {
            input.insert_str(place.start, &format!("{}{piece}", &other[span(other, random)]).repeat(random.below(100)))
        }
        _ => input.replace_range(place, piece),
    }
}
