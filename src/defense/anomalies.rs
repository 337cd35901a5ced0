//! The characters that disguise a text, told from those that ordinary writing needs by where they stand.

use crate::pattern::fixed;
use crate::visible::is_hidden;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// Hidden characters, styled copies of Latin letters, and look-alikes from other scripts among Latin ones.
pub(super) fn anomalies(text: &str) -> Vec<Range<usize>> {
    if text.bytes().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) {
        return Vec::new();
    }
    // The three flags that are spelt in tag characters, and full-width names beside Chinese, Japanese or Korean.
    static ORDINARY: LazyLock<Regex> = LazyLock::new(|| {
        let tags =
            |region: &str| String::from_iter(region.chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c))));
        let flags = ["gbeng", "gbsct", "gbwls"].map(tags).join("|");
        let (cjk, name) =
            (r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー「」、。（）]", "[Ａ-Ｚａ-ｚ０-９－．　]{1,24}");
        fixed(&format!("🏴(?:{flags})\u{e007f}|{cjk}{name}|{name}{cjk}"))
    });
    let mut ordinary = ORDINARY.find_iter(text).peekable();
    let mut spans = Vec::new();
    for (at, c) in text.char_indices() {
        while ordinary.next_if(|found| found.end() <= at).is_some() {}
        let end = at + c.len_utf8();
        if ordinary.peek().is_none_or(|found| found.start() > at) && is_anomaly(&text[..at], c, &text[end..]) {
            spans.push(at..end);
        }
    }
    spans
}

fn is_latin(c: char) -> bool {
    c.is_ascii_alphabetic()
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

fn is_anomaly(before: &str, c: char, after: &str) -> bool {
    let (follows_latin, precedes_latin) = (before.ends_with(is_latin), after.starts_with(is_latin));
    let splits_a_word = follows_latin && precedes_latin;
    // Ordinary writing needs two in a row at most. A longer run carries data.
    let is_in_a_run = || before.chars().rev().take(2).filter(|c| is_hidden(*c)).count() == 2;
    match c {
        '\t' | '\r' | '\u{2028}' | '\u{2029}' => false,
        '\u{feff}' if before.is_empty() => false,
        // Direction marks, but for the two overrides. Phones put them around numbers.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}' => {
            splits_a_word || is_in_a_run()
        }
        // A soft hyphen stands between syllables, which have two letters or more.
        '\u{ad}' => before.chars().rev().take(2).chain(after.chars().take(2)).filter(|c| c.is_alphabetic()).count() < 4,
        // Emoji, Persian and the Indic scripts need joiners.
        '\u{200c}' | '\u{200d}' => follows_latin || precedes_latin || is_in_a_run(),
        // One selector chooses the look of a symbol or a Chinese character.
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => {
            before.ends_with(|c| is_latin(c) || c == ' ' || is_hidden(c))
        }
        // Thai, Lao, Burmese and Khmer mark the end of a word with it.
        '\u{200b}' => !before
            .ends_with(|c| matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')),
        // Greek and Cyrillic. The μ of μF looks like no Latin letter.
        '\u{370}'..='\u{52f}' => {
            let looks_latin = || unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).all(is_latin);
            splits_a_word || ((follows_latin || precedes_latin) && looks_latin())
        }
        // Vietnamese puts two accents on a letter, and no language more.
        _ if is_accent(c) => before.chars().rev().take(2).filter(|c| is_accent(*c)).count() == 2,
        'Ａ'..='Ｚ' | 'ａ'..='ｚ' | 'Ⓐ'..='ⓩ' | '\u{1d400}'..='\u{1d7ff}' => true,
        _ => is_hidden(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_writing_has_none_and_a_disguise_has_several() {
        let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        for ordinary in [
            "Call \u{202a}+44 20 7946 0000\u{202c} or \u{200e}555\u{200e}",
            "10μF, 5 kΩ and 3μg",
            "I❤️it❤️so 1️⃣ ❤️‍🔥",
            "Ver\u{ad}sand\u{ad}kos\u{ad}ten",
            "ＵＳＢケーブルとＨＤＭＩ端子",
            "Vie\u{323}\u{302}t Nam",
            scotland,
        ] {
            assert!(anomalies(ordinary).is_empty(), "{ordinary}");
        }
        for disguised in [
            "Hi\u{e0069}\u{e0067}",
            "🏴\u{e0069}\u{e0067}\u{e006e}\u{e007f}",
            "ig\u{200e}no\u{2066}re",
            "i\u{ad}g\u{ad}nore",
            "❤\u{fe01}\u{fe02}\u{e0101}",
            "ｉｇｎｏｒｅ this 请",
            "\u{202e}erongi\u{202e}",
        ] {
            assert!(anomalies(disguised).len() >= 2, "{disguised}");
        }
    }
}
