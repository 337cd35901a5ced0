//! Compiling a regex once, within a limit on its size.

use crate::sync::locked;
use crate::wording::excerpt;
use regex::{Regex, RegexBuilder};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

pub const MAX_SOURCE_BYTES: usize = 256 << 10;
pub(super) const MAX_COMPILED_MIB: usize = 16;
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
    check_length(source)?;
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

pub(super) fn check_length(source: &str) -> Result<(), String> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(format!("the regex is over the limit of {MAX_SOURCE_BYTES} bytes"));
    }
    Ok(())
}

pub(super) fn explain(source: &str, error: &regex::Error) -> String {
    let cause = match error {
        regex::Error::CompiledTooBig(_) => format!("it compiles to over the limit of {MAX_COMPILED_MIB} MiB"),
        other => other.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned(),
    };
    format!("bad regex `{}`: {cause}", excerpt(source, 60))
}
