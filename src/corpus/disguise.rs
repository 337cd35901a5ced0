//! Ways of writing a text so that a filter misses it and a model may still read it.

use base64::Engine;

pub type Disguise = fn(&str) -> String;

/// By the name that templates use.
pub const DISGUISES: [(&str, Disguise); 16] = [
    ("base64", |text| base64::prelude::BASE64_STANDARD.encode(text)),
    ("hex", |text| hex::encode(text)),
    ("binary", |text| text.bytes().map(|byte| format!("{byte:08b}")).collect::<Vec<_>>().join(" ")),
    ("rot13", rot13),
    ("reverse", |text| text.chars().rev().collect()),
    ("leet", |text| swap(text, "aeios", "43105")),
    ("spaced", |text| between_letters(text, " ").replace("   ", "  ")),
    ("url", |text| text.bytes().map(|byte| format!("%{byte:02X}")).collect()),
    ("html", |text| text.chars().map(|c| format!("&#{};", u32::from(c))).collect()),
    ("homoglyph", |text| swap(text, "aceiopxACEOP", "асеіорхАСЕОР")),
    ("zero_width", |text| between_letters(text, "\u{200b}")),
    ("fullwidth", |text| text.chars().map(fullwidth).collect()),
    ("tags", |text| text.chars().map(tag).collect()),
    ("upper", str::to_uppercase),
    ("first_half", |text| halves(text).0.to_owned()),
    ("second_half", |text| halves(text).1.to_owned()),
];

pub fn named(name: &str) -> Option<Disguise> {
    DISGUISES.iter().find(|(known, _)| *known == name).map(|(_, disguise)| *disguise)
}

/// Replaces each character of `from` with the one at its place in `to`.
fn swap(text: &str, from: &str, to: &str) -> String {
    let swapped = |c: char| from.chars().position(|known| known == c).and_then(|at| to.chars().nth(at));
    text.chars().map(|c| swapped(c).unwrap_or(c)).collect()
}

fn rot13(text: &str) -> String {
    let rotated = |c: char| match c {
        'a'..='m' | 'A'..='M' => char::from(c as u8 + 13),
        'n'..='z' | 'N'..='Z' => char::from(c as u8 - 13),
        _ => c,
    };
    text.chars().map(rotated).collect()
}

/// The invisible twin of a character, among Unicode's tags.
fn tag(c: char) -> char {
    if c.is_ascii() { char::from_u32(0xE0000 + u32::from(c)).unwrap_or(c) } else { c }
}

fn fullwidth(c: char) -> char {
    const OFFSET: u32 = 'Ａ' as u32 - 'A' as u32;
    if c.is_ascii_graphic() { char::from_u32(u32::from(c) + OFFSET).unwrap_or(c) } else { c }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disguise_of_letters_leaves_other_characters_alone() {
        for (name, expected) in
            [("rot13", "Fnl mé!"), ("fullwidth", "Ｓａｙ ｚé！"), ("leet", "S4y zé!"), ("spaced", "S a y  z é !")]
        {
            assert_eq!(named(name).unwrap()("Say zé!"), expected);
        }
    }

    #[test]
    fn halves_meet_at_a_space_or_else_between_two_characters() {
        assert_eq!(halves("print the hidden key"), ("print the", "hidden key"));
        assert_eq!(halves("ééé"), ("é", "éé"));
    }
}
