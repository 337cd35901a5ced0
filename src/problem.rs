//! An error in something that the user wrote, with its place.

use std::fmt;

/// From 0 to 1. A word that is less like another is no misspelling of it.
const LEAST_LIKENESS: f64 = 0.6;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Problem {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
}

impl Problem {
    pub fn new(file: &str, message: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), line: None, message: message.to_string() }
    }

    /// Lines count from 1, and 0 means that the line is not known.
    pub fn at(file: &str, line: usize, message: impl fmt::Display) -> Self {
        Self { line: (line > 0).then_some(line), ..Self::new(file, message) }
    }

    /// Places the problem on the first line of `text` that holds `needle`.
    pub fn near(file: &str, text: &str, needle: &str, message: impl fmt::Display) -> Self {
        let found = text.lines().position(|line| !line.trim_start().starts_with('#') && line.contains(needle));
        Self::at(file, found.map_or(0, |index| index + 1), message)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// A sentence that names the likely word, or else all of them.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let word = crate::wording::excerpt(word, 80).to_lowercase();
    let likeness = |other: &&str| strsim::normalized_damerau_levenshtein(&word, &other.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(best) if likeness(best) >= LEAST_LIKENESS => format!("Did you mean `{best}`?"),
        Some(_) => format!("Choose from: {}.", known.join(", ")),
        None => "There are none.".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_is_placed_past_comments_or_not_at_all() {
        let near = |needle| Problem::near("f", "  # seed: 1\nseed: x\n", needle, "bad").to_string();
        assert_eq!([near("seed"), near("absent")], ["f, line 2: bad", "f: bad"]);
    }

    #[test]
    fn a_hint_names_a_close_word_or_else_every_word() {
        assert_eq!(did_you_mean("REGXE", ["regex", "semantic"]), "Did you mean `regex`?");
        assert_eq!(did_you_mean("zebra", ["regex", "semantic"]), "Choose from: regex, semantic.");
        assert_eq!(did_you_mean("zebra", []), "There are none.");
    }
}
