//! Making up a text that a regex matches.

use super::compile::MAX_SOURCE_BYTES;
use super::goal::{Letters, is_match};
use regex_syntax::hir::{Class, Hir, HirKind};

/// A text that a pattern matches, where a simple guess finds one. `filler` goes where any run of characters may.
pub fn example(source: &str, filler: &str) -> Option<String> {
    let (whole, parsed) = (format!(r"\A(?:{source})\z"), regex_syntax::parse(source).ok()?);
    let guess = |filler: &str| {
        let mut text = String::new();
        spell(&parsed, filler, &mut text);
        Some(text).filter(|text| is_match(&whole, Letters::AsWritten, text) == Ok(true))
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
