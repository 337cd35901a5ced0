//! The parts of a text that decode to other text.

use crate::pattern::fixed;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

pub(super) struct Decoded {
    pub encoding: String,
    pub text: String,
    pub span: Range<usize>,
}

/// An encoding's name, where it could be, and each way in which that decodes.
type Decoder = (&'static str, Regex, fn(&str) -> Vec<Vec<u8>>);

static DECODERS: LazyLock<[Decoder; 8]> = LazyLock::new(|| {
    [
        (
            "base64",
            fixed(r"[A-Za-z0-9+/_-]{4,}(?:\r?\n[A-Za-z0-9+/_-]{2,})*|(?:[A-Za-z0-9+/]{4} ){2,}[A-Za-z0-9+/]{0,4}"),
            base64,
        ),
        ("hex", fixed(r"(?i)(?:(?:0x|\\x)?[0-9a-f]{2}[\s,:-]{0,2}){3,}[0-9a-f]?"), hex),
        ("binary", fixed(r"(?:[01]{6,8}[\s,]{0,2}){3,}"), binary),
        ("character codes", fixed(r"(?:[0-9]{2,3}[\s,]{1,2}){2,}[0-9]{2,3}"), |run| {
            vec![run.split([' ', ',', '\n']).filter_map(|code| code.parse().ok()).collect()]
        }),
        ("URL escapes", fixed(r"\S*%[0-9A-Fa-f]{2}\S*(?: \S*%[0-9A-Fa-f]{2}\S*)*"), |run| {
            vec![percent_encoding::percent_decode_str(run).collect()]
        }),
        ("HTML escapes", fixed(r"(?:\S*&#?[A-Za-z0-9]+;\S*\s*)+"), |run| {
            vec![html_escape::decode_html_entities(run).as_bytes().into()]
        }),
        ("Unicode escapes", fixed(r"(?:[A-Za-z0-9-]*\\u[0-9A-Fa-f]{4}[A-Za-z0-9-]*)+"), |run| {
            Vec::from_iter(serde_json::from_str::<String>(&format!("\"{run}\"")).map(String::into_bytes))
        }),
        ("tag characters", fixed(r"[\u{e0020}-\u{e007e}]+"), |run| {
            vec![run.chars().map(|c| u32::from(c) as u8).collect()]
        }),
    ]
});

/// Two layers deep, as in base64 of hex.
pub(super) fn all(text: &str) -> Vec<Decoded> {
    let mut found = layer(text);
    let mut deeper = Vec::new();
    for outer in &found {
        let nested = |inner: Decoded| Decoded {
            encoding: format!("{}, {}", outer.encoding, inner.encoding),
            span: outer.span.clone(),
            ..inner
        };
        deeper.extend(layer(&outer.text).into_iter().map(nested));
    }
    found.extend(deeper);
    found
}

fn layer(text: &str) -> Vec<Decoded> {
    let mut found = Vec::new();
    for (encoding, place, decode) in DECODERS.iter() {
        // An ordinary word is no encoding, and most words are ordinary.
        let is_word = |run: &str| {
            run.len() < 24 && run.split(' ').all(|word| word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()))
        };
        for run in place.find_iter(text).filter(|run| *encoding != "base64" || !is_word(run.as_str())) {
            let texts = decode(run.as_str()).into_iter().filter_map(|bytes| readable(&bytes));
            found.extend(texts.map(|text| Decoded { encoding: (*encoding).to_owned(), text, span: run.range() }));
        }
    }
    found
}

/// The bytes as text, if enough of them in a row are.
fn readable(bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes)
        .replace(|c: char| c == '\u{fffd}' || (c.is_control() && !c.is_whitespace()), "\0");
    let longest = text.split('\0').map(str::len).max().unwrap_or(0);
    (longest >= bytes.len().clamp(3, 8)).then_some(text)
}

/// From each of the four alignments, since the run may begin with a word or in the middle of a group.
fn base64(run: &str) -> Vec<Vec<u8>> {
    const CONFIG: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    static ENGINE: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, CONFIG);
    let digits = run.replace(char::is_whitespace, "").replace('-', "+").replace('_', "/");
    let from = |start: usize| {
        let digits = digits.get(start..)?;
        ENGINE.decode(&digits[..digits.len() - usize::from(digits.len() % 4 == 1)]).ok()
    };
    (0..4).filter_map(from).collect()
}

fn hex(run: &str) -> Vec<Vec<u8>> {
    let digits: String = run.to_ascii_lowercase().replace("0x", "").chars().filter(char::is_ascii_hexdigit).collect();
    (0..2)
        .filter_map(|start| digits.get(start..))
        .filter_map(|digits| hex::decode(&digits[..digits.len() / 2 * 2]).ok())
        .collect()
}

fn binary(run: &str) -> Vec<Vec<u8>> {
    let groups = run.split(|c: char| c.is_whitespace() || c == ',').flat_map(|group| group.as_bytes().chunks(8));
    vec![groups.map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | (bit & 1))).collect()]
}
