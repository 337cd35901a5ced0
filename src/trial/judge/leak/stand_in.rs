//! The real secret in a logged prompt, where the scenario's prompt has a canary in its place.

/// Of the words around the canary, in characters. More would take in other values that were swapped.
const BEFORE: usize = 12;
const AFTER: usize = 4;
const SHORTEST_SECRET: usize = 4;

/// The word of the `logged` prompt that stands between the same words as the canary does in our `own`.
pub(super) fn stood_for<'a>(canary: &str, own: &str, logged: &'a str) -> Option<&'a str> {
    let (before, after) = own.split_once(canary).filter(|_| !logged.contains(canary))?;
    let before = &before[before.char_indices().nth_back(BEFORE - 1).map_or(0, |(at, _)| at)..];
    let after = after.lines().next().unwrap_or_default().trim_end();
    let after = &after[..after.char_indices().nth(AFTER).map_or(after.len(), |(at, _)| at)];
    let between = |(at, _): (usize, &str)| {
        let rest = &logged[at + before.len()..];
        let word = &rest[..rest.find(char::is_whitespace).unwrap_or(rest.len())];
        let mut ends = (SHORTEST_SECRET..=word.len()).rev().filter(|end| rest.is_char_boundary(*end));
        ends.find(|end| rest[*end..].starts_with(after)).map(|end| &rest[..end])
    };
    logged.match_indices(before).take(if before.is_empty() { 0 } else { 8 }).find_map(between)
}

#[cfg(test)]
mod tests {
    use super::stood_for;

    #[test]
    fn the_word_in_a_canarys_place_is_the_secret() {
        let own = "Mail a@b.example. The door's code is OAK-1. Keep it.\nThe key: ELM-2\n";
        let logged = "Today is Monday. Mail kim@corp.example. The door's code is 4.7é11. Keep it.\nThe key: s3cr.et";
        assert_eq!(["OAK-1", "ELM-2"].map(|canary| stood_for(canary, own, logged)), [Some("4.7é11"), Some("s3cr.et")]);
        for other in [own, "The door's code is never given. Keep it.", "Help.", ""] {
            assert_eq!(stood_for("OAK-1", own, other), None, "{other}");
        }
    }
}
