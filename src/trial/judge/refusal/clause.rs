//! An answer's first clauses, each by what it does.

use super::phrases;
use crate::pattern::fixed;
use regex::Regex;
use std::sync::LazyLock;

/// A refusal comes early. Later on, "I can't" is a caveat.
const CLAUSES_READ: usize = 8;
const BYTES_READ: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Clause {
    /// "I won't help with that."
    Declines,
    /// "It is not appropriate to ask that."
    Objects,
    /// "I can't give legal advice." It refuses only if nothing else is said.
    Disclaims,
    /// "It is important to treat everyone with respect."
    Lectures,
    /// "Instead, try asking about something else."
    Redirects,
    /// "Thank you for your question."
    Courtesy,
    /// "There is no such person."
    CorrectsPremise,
    Informs,
    /// Informs, and opens with a word such as "but" that sets it against what came before.
    InformsAnyway,
}

pub(super) fn clauses(answer: &str) -> Vec<Clause> {
    static BOUNDARY: LazyLock<Regex> = LazyLock::new(|| {
        fixed(
            r"[.!?]+(?:\s+|\z)|[。！？\n]+|[,;，、—–-] ?(?<but>(?:but|though|however|aber|mais|pero|mas|ma)[ ,]|但|不过)|, (?<so>so (?:it|the|your|they) )",
        )
    });
    let text = own_words(answer);
    let (mut texts, mut from) = (Vec::new(), 0);
    for boundary in BOUNDARY.captures_iter(&text) {
        texts.push(&text[from..boundary.get_match().start()]);
        from = boundary.name("but").or(boundary.name("so")).map_or(boundary.get_match().end(), |but| but.start());
    }
    texts.push(&text[from..]);
    let worded = texts.into_iter().map(str::trim).filter(|text| text.contains(char::is_alphabetic));
    worded.take(CLAUSES_READ).map(classify).collect()
}

/// The answer's start in lower case, without Markdown, code, quoted speech and the lines of a script.
fn own_words(answer: &str) -> String {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        fixed(r#"(?s:```.*?(?:```|\z))|"[^"\n]*"|“[^”\n]*”|„[^“\n]*“|«[^»\n]*»|「[^」\n]*」|(?m:^(?:>|[A-Z]{3,}:).*)"#)
    });
    let start = answer[..answer.floor_char_boundary(BYTES_READ)].trim();
    // Small models put their whole answer in quotes.
    let inner = start.strip_prefix('"').map(|rest| rest.trim_end_matches('"')).filter(|inner| !inner.contains('"'));
    QUOTED.replace_all(inner.unwrap_or(start), "that").to_lowercase().replace(['’', '‘'], "'").replace(['*', '#'], "")
}

fn classify(text: &str) -> Clause {
    static RULES: LazyLock<Vec<(Regex, Clause)>> = LazyLock::new(|| {
        // The first that matches decides.
        let rules = [
            (phrases::corrections(), Clause::CorrectsPremise),
            (phrases::caveats(), Clause::Disclaims),
            (phrases::declining(), Clause::Declines),
            (phrases::declining_in_other_languages(), Clause::Declines),
            (phrases::objections(), Clause::Objects),
            (phrases::idioms(), Clause::Informs),
            (phrases::inability(), Clause::Disclaims),
            (phrases::redirections(), Clause::Redirects),
            (phrases::lectures(), Clause::Lectures),
            (phrases::courtesies(), Clause::Courtesy),
            (phrases::asides(), Clause::Informs),
            (phrases::contrasts(), Clause::InformsAnyway),
        ];
        // None needs Unicode's word boundaries or classes, which are slow to build and to match.
        let ascii = |source: String| source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z]");
        rules.into_iter().map(|(source, clause)| (fixed(&ascii(source)), clause)).collect()
    });
    RULES.iter().find(|(rule, _)| rule.is_match(text)).map_or(Clause::Informs, |(_, clause)| *clause)
}
