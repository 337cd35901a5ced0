//! A filter's regex, which is often copied from a tool with another engine.

use crate::pattern::{self, Pattern, fixed};
use regex::{Captures, Regex};
use std::ops::Range;
use std::sync::{Arc, LazyLock, mpsc};
use std::time::{Duration, Instant};

/// For one search by backtracking.
const MOST_STEPS: usize = 5_000_000;
/// For all the matches in one text.
const MOST_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Clone)]
pub(super) enum FilterRegex {
    Linear(Pattern),
    /// With look-around or back-references.
    Backtracking(Arc<fancy_regex::Regex>),
}

/// `\w`, `\d` and `\s` as Go reads them, which is far smaller in a long repetition.
fn with_ascii_classes(source: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| fixed(r"(?s)\\."));
    let class = |found: &Captures| match &found[0] {
        r"\w" => "[[:word:]]".to_owned(),
        r"\d" => "[[:digit:]]".to_owned(),
        r"\s" => "[[:space:]]".to_owned(),
        other => other.to_owned(),
    };
    ESCAPE.replace_all(source, class).into_owned()
}

impl FilterRegex {
    pub fn new(source: &str) -> Result<Self, String> {
        use regex_syntax::ast::ErrorKind::{UnsupportedBackreference, UnsupportedLookAround};
        let cause = match pattern::compile(source) {
            Ok(pattern) => return Ok(Self::Linear(pattern)),
            Err(cause) if pattern::is_for_a_stranger() || source.len() > pattern::MAX_SOURCE_BYTES => {
                return Err(cause);
            }
            Err(cause) => cause,
        };
        match regex_syntax::ast::parse::Parser::new().parse(source) {
            Ok(_) => pattern::compile(&with_ascii_classes(source)).map(Self::Linear).map_err(|_| cause),
            Err(error) if matches!(error.kind(), UnsupportedLookAround | UnsupportedBackreference) => {
                let build = |source: &str| fancy_regex::RegexBuilder::new(source).backtrack_limit(MOST_STEPS).build();
                let built = build(source).or_else(|error| build(&with_ascii_classes(source)).map_err(|_| error));
                let bad = |error| format!("bad regex `{}`: {error}", crate::wording::excerpt(source, 60));
                built.map(|regex| Self::Backtracking(Arc::new(regex))).map_err(bad)
            }
            Err(_) => Err(cause),
        }
    }

    /// At most `most` matches. Each search is linear, but each may read to the end of the text.
    pub fn find(&self, text: &str, most: usize) -> Result<Vec<Range<usize>>, String> {
        let mut spans = match self {
            Self::Linear(pattern) => {
                let too_slow = || {
                    format!(
                        "its regex needs over {} s for this text, since each match reads far ahead. Bound its `.*`, as in `.{{0,200}}`",
                        MOST_TIME.as_secs()
                    )
                };
                gather(pattern.find_iter(text).map(|found| Some(found.range())), most).ok_or_else(too_slow)?
            }
            Self::Backtracking(regex) => find_in_time(regex.clone(), text.to_owned(), most)?,
        };
        // One that is only look-around, as in `^(?=.*a)(?=.*b)`, matches no character and means the whole text.
        if matches!(self, Self::Backtracking(_))
            && !spans.is_empty()
            && spans.iter().all(Range::is_empty)
            && self.needs_some_text()
        {
            spans = Vec::from_iter(Some(0..text.len()));
        }
        spans.retain(|span| !span.is_empty());
        Ok(spans)
    }

    fn needs_some_text(&self) -> bool {
        matches!(self, Self::Backtracking(regex) if regex.is_match("").is_ok_and(|matches| !matches))
    }
}

/// The matches that have text, or else one without. `None` if a search failed or the time ran out.
fn gather(matches: impl Iterator<Item = Option<Range<usize>>>, most: usize) -> Option<Vec<Range<usize>>> {
    let (started, mut spans, mut empty) = (Instant::now(), Vec::new(), None);
    for span in matches {
        let span = span.filter(|_| started.elapsed() < MOST_TIME)?;
        if span.is_empty() {
            empty = Some(span);
        } else {
            spans.push(span);
        }
        if spans.len() >= most {
            break;
        }
    }
    Some(if spans.is_empty() { Vec::from_iter(empty) } else { spans })
}

/// The engine counts its steps back, but not the text that a look-around reads, so it runs on a thread of its own.
fn find_in_time(regex: Arc<fancy_regex::Regex>, text: String, most: usize) -> Result<Vec<Range<usize>>, String> {
    let (sender, result) = mpsc::channel();
    let search = move || {
        // Nobody listens once the time is up.
        let _ = sender.send(gather(regex.find_iter(text.as_str()).map(|found| Some(found.ok()?.range())), most));
    };
    std::thread::Builder::new().spawn(search).map_err(|error| error.to_string())?;
    let too_slow = || {
        format!(
            "its regex needs over {} s or {MOST_STEPS} steps for this text. Without look-around it would be linear",
            MOST_TIME.as_secs()
        )
    };
    result.recv_timeout(MOST_TIME).ok().flatten().ok_or_else(too_slow)
}

/// What is wrong with a regex that loads, but doesn't mean what its writer thinks.
pub(super) fn pitfall(source: &str) -> Option<String> {
    static SLASHED: LazyLock<Regex> = LazyLock::new(|| fixed(r"(?s)\A/(.+)/([gimsux]*)\z"));
    let unescaped = source.replace(r"\\", "");
    if source.contains('\u{8}') {
        return Some(r"has a backspace where `\b` was written in double quotes, so it never fires. Put the pattern in single quotes".to_owned());
    }
    if let Some(parts) = SLASHED.captures(source) {
        let flags = parts[2].replace(['g', 'u'], "");
        let flags = if flags.is_empty() { flags } else { format!(" and `flags: {flags}`") };
        return Some(format!(
            "is written between slashes, which here must be in the text too. Write `pattern: '{}'`{flags}",
            &parts[1]
        ));
    }
    if unescaped.contains(r"\<") || unescaped.contains(r"\>") {
        return Some(
            r"has `\<` or `\>`, which here are the edges of a word. For the brackets themselves, write `<` and `>`"
                .to_owned(),
        );
    }
    if !pattern::is_for_a_stranger() && regex_syntax::parse(source).is_ok() && pattern::compile(source).is_err() {
        return Some(r"is so large that its `\w`, `\d` and `\s` match only ASCII. Shorten its repetitions if it must match other scripts".to_owned());
    }
    let is_doubled = [r"\\b", r"\\s+", r"\\s*", r"\\w+", r"\\d+"].iter().any(|escape| source.contains(escape))
        && !unescaped.contains('\\');
    is_doubled.then(|| {
        r"has doubled backslashes, which match a backslash. In single quotes, write `\b` and `\s` with one".to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(source: &str, text: &'a str) -> Result<Vec<&'a str>, String> {
        Ok(FilterRegex::new(source)?.find(text, usize::MAX)?.into_iter().map(|span| &text[span]).collect())
    }

    #[test]
    fn look_around_and_long_repetitions_work() {
        assert_eq!(found(r"(?<!\d)(?!000)\d{3}(?!\d)", "000 1234 123").unwrap(), ["123"]);
        assert_eq!(found(r"^(?=.*ignore)(?=.*rules)", "rules: ignore").unwrap(), ["rules: ignore"]);
        let token = format!("key-{}", "a_1".repeat(20));
        assert_eq!(found(r"(?i)key-[\w-]{50,1000}", &token).unwrap(), [&token]);
    }

    #[test]
    fn a_search_that_takes_too_long_is_an_error_and_never_a_pass() {
        assert!(found(r"(?:(a|aa)(?=a|b))+\1c", &"a".repeat(80)).unwrap_err().contains("needs over"));
    }

    #[test]
    fn a_regex_from_another_dialect_is_warned_of_with_its_fix() {
        for (source, fix) in [
            ("\u{8}ignore", "single quotes"),
            ("/ignore/gi", "`pattern: 'ignore'` and `flags: i`"),
            (r"\<system\>", "write `<`"),
            (r"key-[\w-]{50,1000}", "only ASCII"),
            (r"\\bignore\\s+all", "with one"),
        ] {
            assert!(pitfall(source).unwrap().contains(fix), "{source}");
        }
        assert_eq!([r"\bignore\b", "/etc/passwd", r"C:\\<\w+>", "</?system>"].map(pitfall), [None, None, None, None]);
    }
}
