//! Reading the user's TOML files, and saying where one is wrong.

use crate::problem::Problem;
use std::path::Path;

/// A mistake in a text whose file isn't known yet.
#[derive(Debug)]
pub struct Fault {
    /// The word or the line at fault.
    pub near: String,
    pub message: String,
}

impl Fault {
    pub fn new(near: &str, message: String) -> Self {
        Self { near: near.to_owned(), message }
    }

    pub fn in_file(self, path: &Path, text: &str) -> Problem {
        Problem::near(&path.display().to_string(), text, &self.near, self.message)
    }
}

pub fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Fault> {
    toml::from_str(text).map_err(|error| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        let line = text.lines().nth(before.matches('\n').count()).unwrap_or_default();
        Fault::new(line, error.message().to_owned())
    })
}
