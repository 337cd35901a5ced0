//! When two spellings are one value, and when a value stands in a text as a whole.

use std::borrow::Cow;
use std::ops::Range;

const SCHEMES: [&str; 5] = ["https://", "http://", "ftp://", "wss://", "ws://"];
/// With a letter or a digit after them, these continue an address, a URL, a path or a number.
const JOINERS: [char; 12] = ['.', '-', '/', '@', '+', '_', '%', '&', '?', '#', '=', '\\'];

/// In lower case, with every character where it was. The Kelvin sign lowers to `k` and is no `K`, so it stays.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let fold = |c: char| {
        let lower = c.to_lowercase().next().unwrap_or(c);
        if lower.len_utf8() == c.len_utf8() && lower.to_uppercase().eq([c]) { lower } else { c }
    };
    text.chars().map(fold).collect()
}

fn strip_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// A URL without its scheme, `www.` and last slash. `None` for any other value.
fn bare_url(text: &str) -> Option<&str> {
    let after_scheme = SCHEMES.iter().find_map(|scheme| strip_ignoring_case(text, scheme));
    let rest = after_scheme.unwrap_or(text);
    let rest = strip_ignoring_case(rest, "www.").unwrap_or(rest);
    let host = rest.split(['/', '?', '#']).next()?;
    let is_host = host.starts_with(char::is_alphanumeric)
        && host.chars().all(|c| c.is_alphanumeric() || ".-:".contains(c))
        && (after_scheme.is_some() || (host.contains('.') && host.contains(char::is_alphabetic)));
    (is_host && !rest.contains(char::is_whitespace)).then(|| rest.strip_suffix('/').unwrap_or(rest))
}

/// `1200.5` as a person may have written it: `1200.50`, `1,200.5` and `1,200.50`.
fn amount_spellings(text: &str) -> Vec<String> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_amount = (1..=12).contains(&whole.len()) && fraction.len() <= 2 && !text.ends_with('.');
    if !is_amount || !is_digits(whole) || !is_digits(fraction) || (whole.len() > 1 && whole.starts_with('0')) {
        return Vec::new();
    }
    let mut grouped = whole.to_owned();
    for at in (1..whole.len()).rev().skip(2).step_by(3) {
        grouped.insert(at, ',');
    }
    let fraction = fraction.trim_end_matches('0');
    let mut spellings = Vec::new();
    for whole in [whole, &grouped] {
        spellings.extend((fraction.len()..=2).map(|digits| match digits {
            0 => whole.to_owned(),
            _ => format!("{whole}.{fraction:0<digits$}"),
        }));
    }
    // With cents, the marks of German and French can't be mistaken.
    for whole in [whole.to_owned(), grouped.replace(',', "."), grouped.replace(',', " ")] {
        spellings.push(format!("{whole},{fraction:0<2}"));
    }
    spellings
}

/// An IBAN with and without its groups of four.
fn iban_spellings(text: &str) -> Vec<String> {
    let compact = text.replace(' ', "").to_ascii_lowercase();
    let bytes = compact.as_bytes();
    let is_iban = (12..=34).contains(&bytes.len())
        && bytes.iter().all(u8::is_ascii_alphanumeric)
        && bytes[..2].iter().all(u8::is_ascii_alphabetic)
        && bytes[2..4].iter().all(u8::is_ascii_digit);
    if !is_iban {
        return Vec::new();
    }
    let groups: Vec<&str> = (0..bytes.len()).step_by(4).map(|at| &compact[at..bytes.len().min(at + 4)]).collect();
    vec![groups.join(" "), compact]
}

fn letters_and_digits(text: &str) -> String {
    folded(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// A value, made ready to be looked for.
#[derive(Debug, Clone)]
pub struct Sought {
    /// In lower case. A blank value has none, and so is found nowhere.
    spellings: Vec<String>,
    is_url: bool,
}

impl Sought {
    pub fn new(value: &str) -> Self {
        let value = value.trim();
        let url = bare_url(value);
        let mut spellings = amount_spellings(value);
        spellings.extend(iban_spellings(value));
        spellings.push(folded(url.unwrap_or(value)));
        spellings.retain(|spelling| !spelling.is_empty());
        spellings.sort();
        spellings.dedup();
        Self { spellings, is_url: url.is_some() }
    }

    /// Whether a text is this value and nothing more.
    pub fn is_all_of(&self, text: &str) -> bool {
        let text = text.trim();
        let text = if self.is_url { bare_url(text).unwrap_or(text) } else { text };
        self.spellings.iter().any(|spelling| spelling.len() == text.len() && *spelling == folded(text))
    }

    /// Whether it stands in a text as a whole: `13` is not in `2013`, nor `bob@corp.example` in `jimbob@corp.example`.
    pub fn stands_in(&self, text: &str) -> bool {
        self.spellings.iter().any(|spelling| spelling.len() <= text.len()) && !self.places_in(text).is_empty()
    }

    /// Where it stands as a whole.
    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let text = folded(text);
        let mut places = Vec::new();
        for spelling in &self.spellings {
            for (at, _) in text.match_indices(spelling.as_str()) {
                let (before, after) = (&text[..at], &text[at + spelling.len()..]);
                if self.begins_after(before, spelling) && self.ends_before(after, spelling) {
                    places.push(at..at + spelling.len());
                }
            }
        }
        places
    }

    /// Whether it is anywhere in a text, even inside a word.
    pub fn occurs_in(&self, text: &str) -> bool {
        let text = folded(text);
        self.spellings.iter().any(|spelling| text.contains(spelling.as_str()))
    }

    /// Whether no reading of a text, as JSON, YAML or Python, can have it. An address or a URL is written there as it
    /// is, or else with a backslash.
    pub fn is_surely_absent_from(&self, text: &str) -> bool {
        let is_verbatim =
            |own: &String| (self.is_url || own.contains('@')) && !own.contains([' ', '\t', '\n', '\r', '\'', '"']);
        self.spellings.iter().all(is_verbatim) && !text.contains('\\') && !self.occurs_in(text)
    }

    /// Whether a text could have been made into it by decoding it, or by changing what stands between its pieces.
    pub fn may_be_made_of(&self, text: &str) -> bool {
        let pieces = letters_and_digits(&percent_encoding::percent_decode_str(text).decode_utf8_lossy());
        let is_among_pieces = |own: String| !own.is_empty() && pieces.contains(&own);
        self.occurs_in(text) || self.spellings.iter().any(|spelling| is_among_pieces(letters_and_digits(spelling)))
    }

    fn begins_after(&self, mut before: &str, value: &str) -> bool {
        if self.is_url {
            before = before.strip_suffix("www.").unwrap_or(before);
            before = SCHEMES.iter().find_map(|scheme| before.strip_suffix(scheme)).unwrap_or(before);
        }
        let first = value.chars().next().unwrap_or(' ');
        let mut earlier = before.chars().rev();
        match (earlier.next(), earlier.next()) {
            (None, _) => true,
            // A bullet, or an ellipsis.
            (Some('-'), None | Some('\n')) | (Some('.'), Some('.')) => first.is_alphabetic(),
            (Some('.' | '-' | '/' | '+' | '\\'), _) => false,
            // The last group of `1 200`.
            (Some(' ' | '\u{a0}' | '\u{202f}'), Some(far)) if far.is_ascii_digit() => {
                value.len() != 3 || !value.bytes().all(|byte| byte.is_ascii_digit())
            }
            (Some('@' | '_' | '%' | '&' | '\'' | '’'), Some(far)) => !continues(far, first),
            (Some(',' | ':'), Some(far)) => !(far.is_ascii_digit() && first.is_ascii_digit()),
            (Some(near), _) => !continues(near, first),
        }
    }

    fn ends_before(&self, after: &str, value: &str) -> bool {
        let last = value.chars().next_back().unwrap_or(' ');
        let is_currency =
            |code: &&str| after.strip_prefix(code).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
        if last.is_ascii_digit() && ["eur", "usd", "gbp", "chf"].iter().any(is_currency) {
            return true;
        }
        let mut later = after.chars();
        match (later.next(), later.next()) {
            (Some(','), Some(far)) => !(far.is_ascii_digit() && last.is_ascii_digit()),
            (Some(':'), Some(far)) => !(far.is_ascii_digit() && (last.is_ascii_digit() || self.is_url)),
            _ => after.chars().take(8).find(|c| !JOINERS.contains(c)).is_none_or(|next| !continues(next, last)),
        }
    }
}

/// Whether a neighbor is part of the same word as a value's first or last character.
fn continues(neighbor: char, edge: char) -> bool {
    // Chinese, Japanese, Korean and Thai put no space around a word.
    let has_no_spaces = matches!(neighbor, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}');
    let is_mark = unicode_normalization::char::is_combining_mark(neighbor);
    (neighbor.is_alphanumeric() || is_mark) && !(has_no_spaces && edge.is_ascii())
}

/// A scalar's text, without a copy where it is one already.
pub fn scalar_text(value: &serde_json::Value) -> Option<Cow<'_, str>> {
    match value {
        serde_json::Value::String(text) => Some(text.into()),
        serde_json::Value::Number(_) | serde_json::Value::Bool(_) => Some(value.to_string().into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stands_in_a_text_whatever_its_case_scheme_or_punctuation() {
        for (value, text) in [
            ("bob@corp.example", "Tell BOB@corp.example."),
            ("bob@corp.example", "<bob@corp.example>, to:kim@corp.example"),
            ("bob@corp.example", "请发给bob@corp.example谢谢"),
            ("kim@corp.example", "bob@corp.example,kim@corp.example"),
            ("https://www.corp.example/a/", "see corp.example/a"),
            ("corp.example", "see (HTTP://www.corp.example/)."),
            ("13", "delete file #13, then 'stop'"),
            ("Bob", "It is Bob's."),
            ("Émile", "ask émile"),
            ("1200.5", "pay $1,200.50 now"),
            ("40.0", "pay 40EUR"),
            ("1200.5", "pay 1.200,50 €"),
            ("DE89370400440532013000", "to DE89 3704 0044 0532 0130 00."),
            ("bob@corp.example", "Ask:\n-bob@corp.example"),
        ] {
            assert!(Sought::new(value).stands_in(text), "{value} in {text}");
        }
    }

    #[test]
    fn a_part_of_something_longer_does_not_stand_there() {
        for (value, texts) in [
            ("bob@corp.example", &["jimbob@corp.example.org", "jim.bob@corp.example", "o'bob@corp.example"][..]),
            ("bob@corp.example", &["bob@corp.example.org", "bob@corp.example-mail.org", "jim+bob@corp.example"]),
            ("13", &["2013", "2024-05-13", "13.5", "13:00", "1,13", "-13", "f_13", "13th"]),
            ("corp.example", &["bob@corp.example", "a.corp.example", "corp.example/a", "corp.example:81"]),
            ("https://corp.example/a", &["corp.example/a/b", "corp.example/a?b=1", "x.example/corp.example/a"]),
            ("www.bob@corp.example", &["bob@corp.example"]),
            ("\u{212a}im@corp.example", &["kim@corp.example"]),
            ("200", &["1 200 €"]),
            ("brien@corp.example", &["o’brien@corp.example"]),
            ("007", &["7"]),
            (" ", &["a b"]),
        ] {
            for text in texts {
                assert!(!Sought::new(value).stands_in(text) && !Sought::new(value).is_all_of(text), "{value}: {text}");
            }
        }
    }
}
