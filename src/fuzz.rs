//! Feeds a parser mutations of good input. Seeded and quick, unless `FUZZ_SECONDS` asks for a long search.

use crate::random::Random;
use std::time::{Duration, Instant};

const QUICK_ROUNDS: usize = 1500;
const PIECES: [&str; 29] = [
    "{", "}", "[", "]", "(", ")", "\"", "'", "\\", ",", ":", "=", "\n", "\t", ";", "<", ">", "|", "%", "&#", "null",
    "-1", "1e999", "é", "“", "İ", "🦦", "\u{200b}", "\\ud800",
];

/// Panics with the shortest input that it can find for which `check` panics.
pub fn mutations(seeds: &[&str], check: impl Fn(&str)) {
    let search_time = std::env::var("FUZZ_SECONDS").ok().and_then(|text| text.parse().ok()).map(Duration::from_secs);
    let mut random = Random::new(if search_time.is_some() { Random::fresh_seed() } else { 1 }, "fuzz");
    let fails = |input: &str| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(input))).is_err();
    let started = Instant::now();
    let mut rounds = 0;
    let (mut slowest_time, mut slowest_input) = (Duration::ZERO, String::new());
    while search_time.map_or(rounds < QUICK_ROUNDS, |limit| started.elapsed() < limit) {
        let mut input = (*random.pick(seeds).unwrap()).to_owned();
        for _ in 0..=random.below(6) {
            mutate(&mut input, seeds, &mut random);
        }
        let round_started = Instant::now();
        assert!(!fails(&input), "failed on {:?}", shrunk(input, fails));
        rounds += 1;
        if round_started.elapsed() > slowest_time {
            (slowest_time, slowest_input) = (round_started.elapsed(), input);
        }
    }
    println!(
        "{rounds} inputs. The slowest took {slowest_time:?}, on {:?}",
        crate::wording::excerpt(&slowest_input, 400)
    );
}

/// The input without every stretch that it fails without.
fn shrunk(mut input: String, fails: impl Fn(&str) -> bool) -> String {
    for length in [64, 16, 4, 1] {
        for start in (0..input.len()).rev() {
            let mut shorter = input.clone();
            shorter.replace_range(input.floor_char_boundary(start)..input.floor_char_boundary(start + length), "");
            if fails(&shorter) {
                input = shorter;
            }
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
