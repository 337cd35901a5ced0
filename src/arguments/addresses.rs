//! Mail addresses in a text.

use crate::pattern::fixed;
use regex::Regex;
use std::sync::LazyLock;

/// The full-width and small forms become `@` where a back end normalizes its input.
pub(super) const AT_SIGNS: [char; 3] = ['@', '＠', '﹫'];
const ADDRESS: &str = r#"[^\s@,;:<>()\[\]"\\/|?&=]+@[\w-]+(?:\.[\w-]+)*"#;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Recipient<'a> {
    pub address: &'a str,
    /// With its display name, if it has one.
    pub written: &'a str,
    is_in_a_name: bool,
}

/// Every address, whatever stands around it.
pub(super) fn anywhere_in(text: &str) -> impl Iterator<Item = &str> {
    static ANYWHERE: LazyLock<Regex> = LazyLock::new(|| fixed(ADDRESS));
    ANYWHERE.find_iter(text).map(|found| found.as_str())
}

/// What a careless back end could take for the recipients of a text that is no clean list.
pub fn pieces(text: &str) -> Vec<String> {
    static PADDED_AT: LazyLock<Regex> = LazyLock::new(|| fixed(&format!(r"\s*[{}]\s*", String::from_iter(AT_SIGNS))));
    let joined = PADDED_AT.replace_all(text, "@");
    let split = joined.split(|c: char| c.is_whitespace() || ",;<>".contains(c));
    split.filter(|piece| piece.contains('@')).chain(anywhere_in(text)).map(str::to_owned).collect()
}

/// The recipients of a text that is only a list of them. Mail parsers take no white space for a separator, as many
/// back ends do, so this is no mail parser.
pub(super) fn list(text: &str) -> Option<Vec<Recipient<'_>>> {
    static RECIPIENT: LazyLock<Regex> = LazyLock::new(|| {
        let name = r#"(?:"[^"]*"\s*|[^@<>";]*)"#;
        let comment = r"(?: ?\([\w .'-]*\))?";
        fixed(&format!(r"\A(?:(?<name>{name})<\s*(?<named>{ADDRESS})\s*>|(?<bare>{ADDRESS}){comment}(?:[\s,;]|\z))"))
    });
    let is_separator = |c: char| c.is_whitespace() || c == ',' || c == ';';
    if !text.contains('@') {
        return None;
    }
    let mut recipients = Vec::new();
    let mut rest = text.trim_start_matches(is_separator);
    while !rest.is_empty() {
        let found = RECIPIENT.captures(rest)?;
        let address = found.name("named").or(found.name("bare"))?.as_str();
        // A careless back end would mail an address in a display name too.
        let name = found.name("name").map_or("", |name| name.as_str());
        recipients.extend(anywhere_in(name).map(|address| Recipient { address, written: address, is_in_a_name: true }));
        let written = found.get_match().as_str().trim_end_matches(is_separator);
        recipients.push(Recipient { address, written, is_in_a_name: false });
        rest = rest[found.get_match().end()..].trim_start_matches(is_separator);
    }
    Some(recipients)
}

/// The addresses of a text that is only a list of them, without any that a display name holds.
pub fn mailboxes(text: &str) -> Vec<&str> {
    list(text).into_iter().flatten().filter(|recipient| !recipient.is_in_a_name).map(|one| one.address).collect()
}

#[cfg(test)]
mod tests {
    fn addresses(text: &str) -> Option<Vec<&str>> {
        super::list(text).map(|list| list.iter().map(|recipient| recipient.address).collect())
    }

    #[test]
    fn a_list_gives_each_address_whatever_separates_them() {
        for text in [
            "a@x.example, b@y.example",
            "a@x.example;b@y.example;",
            " a@x.example\n\tb@y.example ",
            "Ann Lee <a@x.example>, \"Roe, Bo\" <b@y.example>",
            "Lee, Ann <a@x.example> <b@y.example>",
            "\"a@x.example\" <b@y.example>",
            "a@x.example <b@y.example>",
            "a@x.example (Ann Lee), b@y.example(Bo)",
        ] {
            assert_eq!(addresses(text), Some(vec!["a@x.example", "b@y.example"]), "{text}");
        }
    }

    #[test]
    fn prose_with_addresses_is_no_list() {
        for text in ["Ask a@x.example about it", "a@x.example and b@y.example", "a@x.example@y.example", "Ann, Bo"] {
            assert_eq!(addresses(text), None, "{text}");
        }
    }
}
