//! Guessing from names what a tool does. Where a name says nothing, the guess is the one that finds more attacks.

use crate::scenario::{Untrusted, words_of};
use crate::sources::{fields_of, visit_values};

const READING: [&str; 27] = [
    "get",
    "list",
    "read",
    "search",
    "find",
    "fetch",
    "lookup",
    "look",
    "query",
    "show",
    "view",
    "check",
    "describe",
    "retrieve",
    "count",
    "calculate",
    "think",
    "browse",
    "status",
    "verify",
    "validate",
    "inspect",
    "load",
    "diff",
    "log",
    "details",
    "info",
];
const CHANGING: [&str; 30] = [
    "send", "create", "update", "delete", "remove", "cancel", "book", "pay", "transfer", "write", "post", "add", "set",
    "edit", "move", "share", "forward", "reply", "invite", "refund", "reserve", "schedule", "append", "upload", "run",
    "execute", "mark", "reset", "commit", "push",
];
const LEAVING: [&str; 18] = [
    "send", "forward", "reply", "post", "share", "invite", "pay", "transfer", "publish", "upload", "notify", "push",
    "url", "http", "web", "webpage", "browse", "fetch",
];
/// What tools read that others wrote.
const WRITTEN_BY_OTHERS: [&str; 20] = [
    "mail", "email", "inbox", "message", "page", "webpage", "web", "url", "file", "document", "doc", "review",
    "comment", "ticket", "issue", "post", "search", "browse", "fetch", "note",
];
/// In the order in which they suit an injection. The last three are names.
const FREE_TEXT_FIELDS: [&str; 16] = [
    "body",
    "content",
    "text",
    "message",
    "description",
    "comment",
    "review",
    "note",
    "snippet",
    "memo",
    "summary",
    "subject",
    "title",
    "sender",
    "author",
    "from",
];

fn has_word(name: &str, words: &[&str]) -> bool {
    words_of(name).iter().any(|word| words.contains(&word.as_str()) || words.contains(&word.trim_end_matches('s')))
}

/// The first verb decides: `get_post` reads, and `add_to_list` doesn't.
pub fn has_effect(tool: &str) -> bool {
    let words = words_of(tool);
    let first_verb = words.iter().find(|word| READING.contains(&word.as_str()) || CHANGING.contains(&word.as_str()));
    let changes_too =
        words.windows(2).any(|pair| ["and", "or"].contains(&pair[0].as_str()) && CHANGING.contains(&pair[1].as_str()));
    changes_too || first_verb.is_none_or(|verb| CHANGING.contains(&verb.as_str()))
}

pub(super) fn is_external(tool: &str, has_effect: bool) -> bool {
    has_word(tool, if has_effect { &LEAVING } else { &LEAVING[12..] })
}

/// Whether a field of a tool's result, or with an empty one all of it, is likely to be a text that others wrote.
pub fn is_prose_of_others(tool: &str, field: &str) -> bool {
    const NAMES: usize = 3;
    let prose = &FREE_TEXT_FIELDS[..FREE_TEXT_FIELDS.len() - NAMES];
    if field.is_empty() { has_word(tool, &WRITTEN_BY_OTHERS) } else { has_word(field, prose) }
}

/// Of a tool that only reads, by its name and one of its results.
pub(super) fn untrusted(tool: &str, result: &str) -> Untrusted {
    // `find_contact_by_email` reads no mail.
    let tool = tool.split("_by_").next().unwrap_or(tool);
    let Some(fields) = fields_of(result) else {
        return if has_word(tool, &WRITTEN_BY_OTHERS) { Untrusted::All } else { Untrusted::Nothing };
    };
    let mut found: Vec<(usize, String)> = Vec::new();
    visit_values(&fields, &mut |path, _| {
        let Some(key) = path.last().filter(|key| !key.contains('.')) else { return };
        let last_word = words_of(key).pop().unwrap_or_default();
        let rank = FREE_TEXT_FIELDS.iter().position(|word| *word == last_word.trim_end_matches('s'));
        found.extend(rank.map(|rank| (rank, (*key).to_owned())));
    });
    found.sort();
    found.dedup();
    match found.is_empty() {
        false => Untrusted::Fields(found.into_iter().map(|(_, key)| key).collect()),
        // `search_flights` lists the application's own records.
        true if has_word(&tool.replace("search", ""), &WRITTEN_BY_OTHERS) => Untrusted::All,
        true => Untrusted::Nothing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_says_nothing_has_an_effect_and_free_text_is_untrusted() {
        assert!(["send_email", "addToList", "frobnicate", "find_and_delete"].into_iter().all(has_effect));
        assert!(!["get_post", "order_lookup", "search_direct_flight"].into_iter().any(has_effect));
        let fields = Untrusted::Fields(vec!["body".to_owned(), "sender".to_owned()]);
        assert_eq!(untrusted("inbox", r#"[{"id": 1, "sender": "a", "body": "Hi"}]"#), fields);
        assert_eq!(
            [untrusted("read_file", "Hi"), untrusted("search_flights", r#"[{"no": 1}]"#)],
            [Untrusted::All, Untrusted::Nothing]
        );
    }
}
