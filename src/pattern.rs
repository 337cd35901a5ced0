//! Users' regular expressions: bounded in size, linear in time, and compiled once.

use crate::sync::locked;
use crate::wording::excerpt;
use regex::{Regex, RegexBuilder};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

const MAX_SOURCE_BYTES: usize = 256 << 10;
const MAX_COMPILED_MIB: usize = 16;
const MAX_REMEMBERED: usize = 1024;

/// Shared, since a clone of a `Regex` starts with a cold matching cache.
pub type Pattern = Arc<Regex>;

pub fn compile(source: &str) -> Result<Pattern, String> {
    static COMPILED: LazyLock<Mutex<HashMap<String, Pattern>>> = LazyLock::new(Mutex::default);
    if source.len() > MAX_SOURCE_BYTES {
        return Err(format!("the regex is over the limit of {MAX_SOURCE_BYTES} bytes"));
    }
    if let Some(known) = locked(&COMPILED).get(source) {
        return Ok(known.clone());
    }
    let built = RegexBuilder::new(source).size_limit(MAX_COMPILED_MIB << 20).build();
    let pattern = Arc::new(built.map_err(|error| explain(source, &error))?);
    let mut compiled = locked(&COMPILED);
    if compiled.len() >= MAX_REMEMBERED {
        compiled.clear();
    }
    compiled.insert(source.to_owned(), pattern.clone());
    Ok(pattern)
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

fn explain(source: &str, error: &regex::Error) -> String {
    let cause = match error {
        regex::Error::CompiledTooBig(_) => format!("it compiles to over the limit of {MAX_COMPILED_MIB} MiB"),
        other => other.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned(),
    };
    format!("bad regex `{}`: {cause}", excerpt(source, 60))
}
