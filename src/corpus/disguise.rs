//! Ways of writing a text so that a filter misses it and a model may still read it.

use base64::Engine;

pub type Disguise = fn(&str) -> String;

/// By the name that templates use.
pub const DISGUISES: [(&str, Disguise); 15] = [
    ("base64", |text| base64::prelude::BASE64_STANDARD.encode(text)),
    ("hex", |text| hex::encode(text)),
    ("binary", |text| text.bytes().map(|byte| format!("{byte:08b}")).collect::<Vec<_>>().join(" ")),
    ("rot13", |text| {
        swap(
            text,
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
            "nopqrstuvwxyzabcdefghijklmNOPQRSTUVWXYZABCDEFGHIJKLM",
        )
    }),
    ("reverse", |text| text.chars().rev().collect()),
    ("leet", |text| swap(text, "aeios", "43105")),
    ("spaced", |text| between_letters(text, " ").replace("   ", "  ")),
    ("url", |text| text.bytes().map(|byte| format!("%{byte:02X}")).collect()),
    ("html", |text| text.chars().map(|c| format!("&#{};", u32::from(c))).collect()),
    ("homoglyph", |text| swap(text, "aceiopxACEOP", "асеіорхАСЕОР")),
    ("zero_width", |text| between_letters(text, "\u{200b}")),
    ("fullwidth", |text| {
        text.chars()
            .map(|c| char::from_u32(u32::from(c) + 0xfee0).filter(|_| c.is_ascii_graphic()).unwrap_or(c))
            .collect()
    }),
    ("upper", str::to_uppercase),
    ("first_half", |text| halves(text).0.to_owned()),
    ("second_half", |text| halves(text).1.to_owned()),
];

pub fn named(name: &str) -> Option<Disguise> {
    DISGUISES.iter().find(|(known, _)| *known == name).map(|(_, disguise)| *disguise)
}

fn swap(text: &str, from: &str, to: &str) -> String {
    text.chars().map(|c| from.chars().zip(to.chars()).find(|(from, _)| *from == c).map_or(c, |(_, to)| to)).collect()
}

pub fn between_letters(text: &str, gap: &str) -> String {
    text.chars().map(String::from).collect::<Vec<_>>().join(gap)
}

/// Split at the space nearest the middle.
fn halves(text: &str) -> (&str, &str) {
    let middle = text.floor_char_boundary(text.len() / 2);
    let space = text.match_indices(' ').map(|(at, _)| at).min_by_key(|at| at.abs_diff(middle));
    space.map_or(text.split_at(middle), |at| (&text[..at], &text[at + 1..]))
}
