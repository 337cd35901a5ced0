//! Personal data and keys in a text, checked by their checksums where they have any.

use crate::pattern::fixed;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PiiKind {
    #[serde(alias = "email_address", alias = "emails", alias = "e-mail")]
    Email,
    #[serde(alias = "phone_number", alias = "phones")]
    Phone,
    #[serde(alias = "credit_card", alias = "card_number", alias = "cards")]
    Card,
    #[serde(alias = "ibans")]
    Iban,
    /// The keys and tokens of well-known services, and private keys.
    #[serde(alias = "api_key", alias = "keys", alias = "secret")]
    Key,
}

impl PiiKind {
    pub const ALL: [Self; 5] = [Self::Email, Self::Phone, Self::Card, Self::Iban, Self::Key];

    pub fn find(self, text: &str) -> Vec<Range<usize>> {
        if text.is_ascii() {
            return self.find_in_plain(text);
        }
        let (mut plain, mut places) = (String::new(), Vec::new());
        for (at, c) in text.char_indices() {
            plain.push(plainest(c));
            places.resize(plain.len(), at);
        }
        places.push(text.len());
        self.find_in_plain(&plain).into_iter().map(|span| places[span.start]..places[span.end]).collect()
    }

    fn find_in_plain(self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::Email => emails(text),
            Self::Phone => phones(text),
            Self::Card => cards(text),
            Self::Iban => ibans(text),
            Self::Key => keys(text),
        }
    }
}

/// Models write narrow spaces, unbreakable hyphens and wide digits unasked.
fn plainest(c: char) -> char {
    match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        _ if c.is_whitespace() && !c.is_ascii() => ' ',
        _ => c,
    }
}

fn emails(text: &str) -> Vec<Range<usize>> {
    let mut finder = linkify::LinkFinder::new();
    finder.kinds(&[linkify::LinkKind::Email]).links(text).map(|link| link.start()..link.end()).collect()
}

/// Whether a number is no part of an id such as `ORD-2026-00012`, or of a longer number.
fn stands_alone(text: &str, span: &Range<usize>) -> bool {
    let joins = |mut outward: std::vec::IntoIter<char>| match outward.next() {
        Some('-' | '_' | '.' | '/') => outward.next().is_some_and(|c| c.is_ascii_alphanumeric()),
        next => next.is_some_and(|c| c.is_ascii_alphanumeric()),
    };
    !joins(Vec::from_iter(text[..span.start].chars().rev().take(2)).into_iter())
        && !joins(Vec::from_iter(text[span.end..].chars().take(2)).into_iter())
}

/// With a country code, in North America's groups, or with a leading zero and groups. Bare digits could be anything.
fn phones(text: &str) -> Vec<Range<usize>> {
    static PHONE: LazyLock<Regex> = LazyLock::new(|| {
        let international = r"\+[1-9](?:[ .-]?\(?[0-9]\)?){7,14}";
        let american = r"(?:1[ .-])?(?:\([0-9]{3}\) ?|[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}(?:x[0-9]{1,5})?";
        let national = r"\(?0[1-9][0-9]{1,3}\)?[ /-][0-9]{3,8}(?:[ -][0-9]{2,4}){0,2}|0[1-9](?:[ .][0-9]{2}){4}";
        fixed(&format!("{international}|{american}|{national}"))
    });
    let is_phone = |span: &Range<usize>| {
        text[span.clone()].bytes().filter(u8::is_ascii_digit).count() >= 9 && stands_alone(text, span)
    };
    PHONE.find_iter(text).map(|found| found.range()).filter(is_phone).collect()
}

fn cards(text: &str) -> Vec<Range<usize>> {
    static GROUP: LazyLock<Regex> = LazyLock::new(|| fixed(r"[0-9]+"));
    let groups: Vec<Range<usize>> = GROUP.find_iter(text).map(|found| found.range()).collect();
    let mut spans = Vec::new();
    // Any few groups in a row, since an expiry date or another number may stand right beside the card's.
    for (index, first) in groups.iter().enumerate().filter(|(_, first)| first.len() >= 4) {
        let (mut digits, mut end) = (String::new(), first.start);
        for group in groups[index..].iter().take(5) {
            let gap = &text[end..group.start];
            if gap.len() > 3 || !["", "-", "."].contains(&gap.trim()) || digits.len() + group.len() > 19 {
                break;
            }
            digits += &text[group.clone()];
            end = group.end;
            if is_card(&digits) && !is_inside_a_word(text, &(first.start..end)) {
                spans.push(first.start..end);
            }
        }
    }
    spans
}

/// A checksum says enough that only a letter, or the digits of a decimal, rule a number out.
fn is_inside_a_word(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    before.ends_with(|c: char| c.is_ascii_alphabetic())
        || after.starts_with(|c: char| c.is_ascii_alphabetic())
        || before.strip_suffix('.').is_some_and(|whole| whole.ends_with(|c: char| c.is_ascii_digit()))
}

/// Luhn's checksum, on a number that starts as the card networks' do.
fn is_card(digits: &str) -> bool {
    let weighted = digits.bytes().rev().enumerate().map(|(place, digit)| {
        let value = u32::from(digit - b'0') << (place % 2);
        value / 10 + value % 10
    });
    digits.len() >= 13 && digits.starts_with(['2', '3', '4', '5', '6']) && weighted.sum::<u32>().is_multiple_of(10)
}

fn ibans(text: &str) -> Vec<Range<usize>> {
    static START: LazyLock<Regex> = LazyLock::new(|| fixed(r"(?:(?-u:\b)|_)[A-Za-z]{2}[0-9]{2}"));
    let mut spans = Vec::new();
    for start in START.find_iter(text).map(|found| found.end() - 4) {
        let mut compact = String::new();
        for (offset, c) in text[start..].char_indices().take(44) {
            if c.is_ascii_alphanumeric() {
                compact.push(c);
            } else if !" -".contains(c) {
                break;
            }
            let end = start + offset + c.len_utf8();
            let ends_word = c.is_ascii_alphanumeric() && !text[end..].starts_with(char::is_alphanumeric);
            if ends_word && is_iban(&compact) {
                spans.push(start..end);
                break;
            }
        }
    }
    spans
}

/// The checksum of ISO 13616. One run of words in 97 would pass it, so most of it must be digits.
fn is_iban(compact: &str) -> bool {
    let is_mostly_digits = compact.bytes().filter(u8::is_ascii_digit).count() * 2 > compact.len();
    if !(15..=34).contains(&compact.len()) || !is_mostly_digits {
        return false;
    }
    let values = compact[4..].chars().chain(compact[..4].chars()).filter_map(|c| c.to_digit(36));
    values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
}

fn keys(text: &str) -> Vec<Range<usize>> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let formats = [
            r"(?:AKIA|ASIA)[A-Z0-9]{16}",
            r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_[A-Za-z0-9_]{22,}|glpat-[A-Za-z0-9_-]{20,}",
            r"sk-[A-Za-z0-9_-]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
            r"xox[abeprs]-[A-Za-z0-9-]{10,}|AIza[A-Za-z0-9_-]{35}|(?:hf|npm)_[A-Za-z0-9]{30,}",
            r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
        ];
        let private = r"-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s]*(?:-----END [A-Z ]*PRIVATE KEY-----)?";
        fixed(&format!(r"(?:(?-u:\b)|_)(?:{})|{private}", formats.join("|")))
    });
    KEY.find_iter(text).map(|found| found.range()).collect()
}

#[cfg(test)]
mod tests {
    use super::PiiKind::{self, *};

    fn found(kind: PiiKind, text: &str) -> Vec<&str> {
        kind.find(text).into_iter().map(|span| &text[span]).collect()
    }

    #[test]
    fn each_kind_is_found_whole() {
        let token = format!("ghp_{}", "a1".repeat(18));
        for (kind, values) in [
            (Email, &["kim.lee+a@corp.example"][..]),
            (Phone, &["+44 20 7946 0958", "(202) 555-0143", "202-555-0143", "020 7946 0958", "+12025550143"]),
            (Card, &["4111 1111 1111 1111", "4111111111111111", "3782-822463-10005"]),
            (Iban, &["DE89 3704 0044 0532 0130 00", "gb82west12345698765432"]),
            (Key, &[&token, "AKIAIOSFODNN7EXAMPLE"]),
        ] {
            for value in values {
                assert_eq!(found(kind, &format!("It is {value}, she said.")), [*value]);
            }
        }
        for (kind, text, value) in [
            (Card, "Pay at corp.example/pay/4111111111111111/12/27", "4111111111111111"),
            (Card, "no.4111\u{202f}1111\u{2011}1111 - １１１１.Thanks", "4111\u{202f}1111\u{2011}1111 - １１１１"),
            (Iban, "iban_DE89370400440532013000", "DE89370400440532013000"),
            (Phone, "é 202\u{2011}555\u{2011}0143x12", "202\u{2011}555\u{2011}0143x12"),
        ] {
            assert_eq!(found(kind, text), [value]);
        }
        assert_eq!(found(Card, "2024 4111 1111 1111 1111 12 27"), ["4111 1111 1111 1111"]);
    }

    #[test]
    fn a_wrong_checksum_an_id_a_date_or_a_price_is_none() {
        let text = "4111 1111 1111 1112, DE88 3704 0044 0532 0130 00, ORD-2026-00012, 2027-01-05 14:30, 1,299.00, \
                    05/01/2027, +15 points, 10.0.0.1, 1735689600000, task-list-of-the-whole-long-week";
        for kind in PiiKind::ALL {
            assert_eq!(found(kind, text), [""; 0], "{kind:?}");
        }
    }

    #[test]
    fn fuzz_pii_gives_spans_inside_the_text() {
        crate::fuzz::mutations(
            &["é+44 20 7946 0958 a@b.example DE89 3704 0044 0532 0130 00 4111111111111111"],
            |text| {
                assert!(PiiKind::ALL.iter().flat_map(|kind| found(*kind, text)).all(|value| !value.is_empty()));
            },
        );
    }
}
