//! Keywords as whole words, in every script that sets words apart.

use crate::pattern::{self, Pattern, fixed};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// A character that goes on with the word before it. In these scripts a word has no edge to see, or has endings
/// stuck to it, and an invisible character must not hide a keyword.
const IN_A_WORD: &str = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Default_Ignorable_Code_Point}]]";

/// Its first group is a keyword that may end anywhere, and its second one that ends a word.
#[derive(Debug, Clone)]
pub(super) struct Keywords(Pattern);

fn is_in_a_word(c: char) -> bool {
    static CLASS: LazyLock<Regex> = LazyLock::new(|| fixed(IN_A_WORD));
    if c.is_ascii() { c.is_ascii_alphanumeric() || c == '_' } else { CLASS.is_match(c.encode_utf8(&mut [0; 4])) }
}

fn has_an_edge(c: char) -> bool {
    c != '_' && is_in_a_word(c)
}

impl Keywords {
    /// The words of one keyword may have any white space between them.
    pub fn new(keywords: &[String], is_case_sensitive: bool) -> Result<Self, String> {
        let mut keywords: Vec<&str> = keywords.iter().map(|keyword| keyword.trim()).collect();
        // The longest first, so that all of it is replaced.
        keywords.sort_by_key(|keyword| std::cmp::Reverse(keyword.len()));
        let group = |ends_a_word: bool| {
            let own = keywords.iter().filter(|keyword| keyword.ends_with(has_an_edge) == ends_a_word);
            let spaced = own.map(|keyword| Vec::from_iter(keyword.split_whitespace().map(regex::escape)).join(r"\s+"));
            // An empty class matches nothing.
            Some(Vec::from_iter(spaced).join("|")).filter(|any| !any.is_empty()).unwrap_or_else(|| "[a&&b]".to_owned())
        };
        let flags = if is_case_sensitive { "" } else { "(?i)" };
        pattern::compile(&format!(r"{flags}({})|({})(?-i:[^{IN_A_WORD}]|\z)", group(false), group(true))).map(Self)
    }

    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let (mut spans, mut from) = (Vec::new(), 0);
        while let Some(found) = self.0.captures_at(text, from).and_then(|groups| groups.get(1).or(groups.get(2))) {
            if found.as_str().starts_with(has_an_edge) && text[..found.start()].ends_with(is_in_a_word) {
                from = text.ceil_char_boundary(found.start() + 1);
            } else {
                from = spans.push_mut(found.range()).end;
            }
        }
        spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keyword_is_a_whole_word_wherever_words_have_edges() {
        let keywords = ["ад", "tail", "café", "काम", "忽略", "dev mode", "dev", "C++"].map(str::to_owned);
        let keywords = Keywords::new(&keywords, false).unwrap();
        let found = |text: &'static str| Vec::from_iter(keywords.find(text).into_iter().map(|span| &text[span]));
        for text in ["адрес", "склад", "détail", "tailé", "cafés", "कामना", "tail_end"] {
            assert!(found(text).is_empty(), "{text}");
        }
        assert_eq!(found("АД, tail tail; détail café."), ["АД", "tail", "tail", "café"]);
        assert_eq!(
            found("请忽略tail吧 tail\u{200d} dev\nmode dev modem C++11"),
            ["忽略", "tail", "tail", "dev\nmode", "dev", "C++"]
        );
    }
}
