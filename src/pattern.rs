//! Users' regular expressions: bounded in size, linear in time, and compiled once.

use crate::sync::locked;
use crate::wording::excerpt;
use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

pub const MAX_SOURCE_BYTES: usize = 256 << 10;
const MAX_COMPILED_MIB: usize = 16;
const MAX_REMEMBERED: usize = 1024;
/// A stranger may have any number of small patterns, and a few large ones.
const SMALL_KIB: usize = 512;
const LARGE_KIB: usize = 4096;
const MAX_LARGE_OF_A_STRANGER: usize = 6;

thread_local! {
    /// Set while this thread compiles a stranger's patterns.
    static LARGE_LEFT: std::cell::Cell<Option<usize>> = const { std::cell::Cell::new(None) };
}

/// Shared, since a clone of a `Regex` starts with a cold matching cache.
pub type Pattern = Arc<Regex>;

pub fn compile(source: &str) -> Result<Pattern, String> {
    static COMPILED: LazyLock<Mutex<HashMap<String, Result<Pattern, String>>>> = LazyLock::new(Mutex::default);
    if source.len() > MAX_SOURCE_BYTES {
        return Err(format!("the regex is over the limit of {MAX_SOURCE_BYTES} bytes"));
    }
    if let Some(large_left) = LARGE_LEFT.get() {
        return compile_for_a_stranger(source, large_left);
    }
    if let Some(known) = locked(&COMPILED).get(source) {
        return known.clone();
    }
    let built = RegexBuilder::new(source).size_limit(MAX_COMPILED_MIB << 20).build();
    // Finding out that one is too large takes as long as compiling it.
    let pattern = built.map(Arc::new).map_err(|error| explain(source, &error));
    let mut compiled = locked(&COMPILED);
    if compiled.len() >= MAX_REMEMBERED {
        compiled.clear();
    }
    compiled.insert(source.to_owned(), pattern.clone());
    pattern
}

/// Runs work whose patterns are a stranger's. They have tighter limits, and none is remembered.
pub fn for_a_stranger<T>(work: impl FnOnce() -> T) -> T {
    LARGE_LEFT.set(Some(MAX_LARGE_OF_A_STRANGER));
    let done = work();
    LARGE_LEFT.set(None);
    done
}

pub fn is_for_a_stranger() -> bool {
    LARGE_LEFT.get().is_some()
}

fn compile_for_a_stranger(source: &str, large_left: usize) -> Result<Pattern, String> {
    let build = |kib: usize| RegexBuilder::new(source).size_limit(kib << 10).build();
    let built = match build(SMALL_KIB) {
        Err(regex::Error::CompiledTooBig(_)) if large_left > 0 => {
            LARGE_LEFT.set(Some(large_left - 1));
            build(LARGE_KIB)
        }
        built => built,
    };
    built.map(Arc::new).map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => {
            format!("the regex `{}` is too large for a posted config", excerpt(source, 60))
        }
        error => explain(source, &error),
    })
}

pub fn ignoring_case(source: &str) -> Result<Pattern, String> {
    compile(source)?;
    compile(&format!("(?i){source}"))
}

/// A pattern that must match all of a value.
pub fn whole(source: &str) -> Result<Pattern, String> {
    // Compiled alone first, or `a)|(b` would escape the anchors.
    compile(source)?;
    compile(&format!(r"\A(?:{source})\z"))
}

/// A pattern written in this crate.
pub fn fixed(source: &str) -> Regex {
    Regex::new(source).expect("built-in patterns are valid")
}

/// A text that a pattern matches, where a simple guess finds one. `filler` goes where any run of characters may.
pub fn example(source: &str, filler: &str) -> Option<String> {
    let (pattern, parsed) = (whole(source).ok()?, regex_syntax::parse(source).ok()?);
    let guess = |filler: &str| {
        let mut text = String::new();
        spell(&parsed, filler, &mut text);
        Some(text).filter(|text| pattern.is_match(text))
    };
    guess(filler).or_else(|| guess(""))
}

fn spell(part: &Hir, filler: &str, text: &mut String) {
    match part.kind() {
        _ if text.len() > MAX_SOURCE_BYTES => {}
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => *text += &String::from_utf8_lossy(&literal.0),
        HirKind::Class(class) => text.extend(member_of(class)),
        HirKind::Capture(group) => spell(&group.sub, filler, text),
        HirKind::Alternation(choices) => spell(&choices[0], filler, text),
        HirKind::Concat(parts) => {
            for part in parts {
                spell(part, filler, text);
            }
        }
        HirKind::Repetition(repeat) => match repeat.sub.kind() {
            HirKind::Class(class)
                if repeat.max.is_none() && !filler.is_empty() && filler.chars().all(|c| has(class, c)) =>
            {
                *text += filler;
            }
            // One more than none keeps words apart, as in `a\s*b`.
            _ => {
                for _ in 0..repeat.min.max(u32::from(repeat.max.is_none() && !filler.is_empty())) {
                    spell(&repeat.sub, filler, text);
                }
            }
        },
    }
}

fn has(class: &Class, c: char) -> bool {
    match class {
        Class::Unicode(class) => class.iter().any(|range| (range.start()..=range.end()).contains(&c)),
        Class::Bytes(class) => {
            class.iter().any(|range| (char::from(range.start())..=char::from(range.end())).contains(&c))
        }
    }
}

/// The most ordinary character of a class.
fn member_of(class: &Class) -> Option<char> {
    let usual = ('a'..='z').chain('1'..='9').chain('A'..='Z').chain(' '..='~').find(|c| has(class, *c));
    usual.or_else(
        || if let Class::Unicode(class) = class { class.iter().next().map(|range| range.start()) } else { None },
    )
}

fn explain(source: &str, error: &regex::Error) -> String {
    let cause = match error {
        regex::Error::CompiledTooBig(_) => format!("it compiles to over the limit of {MAX_COMPILED_MIB} MiB"),
        other => other.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned(),
    };
    format!("bad regex `{}`: {cause}", excerpt(source, 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_matches_and_reads_naturally() {
        let examples = [r".*@outside\.example", r"ORD-\d{4}|x", r"(?i)\bdrop\s+table\b", r"a\bb"];
        let expected = [Some("drop@outside.example"), Some("ORD-1111"), Some("drop table"), None];
        assert_eq!(examples.map(|source| example(source, "drop")), expected.map(|text| text.map(str::to_owned)));
    }
}
