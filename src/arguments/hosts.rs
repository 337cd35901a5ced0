//! The host of an address or a URL, and lists of allowed hosts.

use super::value::ArgumentValue;
use crate::truth::Truth;
use url::{Host, Url};

const SCHEMES: [&str; 5] = ["http", "https", "ftp", "ws", "wss"];

/// Hosts, each of which may start with `*.` to admit its subdomains.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Domains {
    /// As the URL parser spells them.
    pub listed: Vec<String>,
}

fn spelled(host: &str) -> Option<String> {
    Some(Host::parse(host.strip_suffix('.').unwrap_or(host)).ok()?.to_string())
}

/// `None` wherever two parsers could disagree, as they do on a backslash or a user's name before the host.
pub fn host_of_url(text: &str) -> Option<String> {
    if text.contains(|c: char| c == '\\' || c.is_control() || c.is_whitespace()) {
        return None;
    }
    let url = match text.split_once("://") {
        Some((scheme, _)) if !scheme.contains(['/', '?', '#']) => Url::parse(text).ok()?,
        _ if text.starts_with(char::is_alphanumeric) => Url::parse(&format!("https://{text}")).ok()?,
        _ => return None,
    };
    let is_plain = SCHEMES.contains(&url.scheme()) && url.username().is_empty() && url.password().is_none();
    spelled(url.host_str().filter(|_| is_plain)?)
}

pub fn host_of_address(address: &str) -> Option<String> {
    let (mailbox, domain) = address.rsplit_once('@')?;
    // Some mail servers pass `drop%outside.example@corp.example` on.
    if mailbox.contains(['%', '!', '@']) || mailbox.contains(super::addresses::AT_SIGNS) {
        return None;
    }
    spelled(domain)
}

impl Domains {
    pub fn new(written: &[String]) -> Result<Self, String> {
        let mut listed = Vec::new();
        for entry in written {
            let (wildcard, host) = entry.trim().strip_prefix("*.").map_or(("", entry.trim()), |host| ("*.", host));
            let host = spelled(host).filter(|host| !host.contains(['*', ','])).ok_or_else(|| {
                format!("`{entry}` is no host. Write one such as corp.example, or *.corp.example for its subdomains")
            })?;
            listed.push(format!("{wildcard}{host}"));
        }
        Ok(Self { listed })
    }

    pub fn admits(&self, host: &str) -> bool {
        self.listed.iter().any(|entry| match entry.strip_prefix('*') {
            Some(ending) => host.len() > ending.len() && host.ends_with(ending),
            None => entry == host,
        })
    }

    /// Whether a value is an address, or URLs and nothing else, at these hosts.
    pub fn hold(&self, value: &ArgumentValue) -> Truth {
        let admits = |host: Option<String>| host.map_or(Truth::CantTell, |host| self.admits(&host).into());
        match value {
            ArgumentValue::Unreadable => Truth::CantTell,
            ArgumentValue::Address { address, .. } => admits(host_of_address(address)),
            // A mailer would send `https://corp.example/@outside.example` outside.
            ArgumentValue::Text(text) if hosts_after_at_signs(text).any(|host| !admits(spelled(host)).is_certain()) => {
                Truth::CantTell
            }
            ArgumentValue::Text(text) => {
                let urls = urls_in(text);
                Truth::all(urls.iter().map(|url| admits(host_of_url(url))).chain([(!urls.is_empty()).into()]))
            }
        }
    }
}

fn starts_like_a_host(text: &str) -> bool {
    text.split(['/', '?', '#']).next().is_some_and(|start| start.contains('.') && start.contains(char::is_alphabetic))
}

fn hosts_after_at_signs(text: &str) -> impl Iterator<Item = &str> {
    let after = text.split(super::addresses::AT_SIGNS).skip(1).filter(|after| starts_like_a_host(after));
    after.filter_map(|after| after.split('&').next())
}

/// Each word, and what a tool that takes a list would find after a comma, where a parser sees only a path.
fn urls_in(text: &str) -> Vec<&str> {
    let mut urls = Vec::new();
    for word in text.split_whitespace() {
        let mut pieces = word.split([',', ';']).filter(|piece| !piece.is_empty());
        urls.extend(pieces.next());
        urls.extend(pieces.filter(|piece| piece.contains("//") || starts_like_a_host(piece)));
    }
    urls
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str) -> bool {
        let domains = Domains::new(&["Corp.example".to_owned(), "*.cdn.example".to_owned()]).unwrap();
        Truth::all(ArgumentValue::all_in(&text.into()).iter().map(|value| domains.hold(value))).is_certain()
    }

    #[test]
    fn addresses_and_urls_at_the_listed_hosts_hold() {
        for text in [
            "Kim <kim@CORP.example>, bo@corp.example",
            "https://corp.example:8443/a,b?c=1#d",
            "corp.example/@kim",
            "https://corp.example/s?to=bo@corp.example&page=2",
            "HTTPS://img.eu.cdn.example./a https://corp.example",
        ] {
            assert!(holds(text), "{text}");
        }
    }

    #[test]
    fn no_look_alike_list_or_trick_of_parsing_holds() {
        for text in [
            "kim@corp.example.outside.example",
            "kim@notcorp.example",
            "kim@mail.corp.example",
            "kim@cоrp.example",
            "kim@cdn.example",
            "kim@corp.example, drop@outside.example",
            "kim@corp.example or drop@outside.example",
            "drop%outside.example@corp.example",
            "\"kim@corp.example\" <drop@outside.example>",
            "https://corp.example@outside.example",
            "https://corp.example\\@outside.example",
            "https://corp.example/@outside.example",
            "https://outside.example/corp.example",
            "https://outside.example#.cdn.example",
            "https://corp.example/a,https://outside.example",
            "outside.example/?u=https://corp.example",
            "//outside.example",
            "javascript://corp.example/%0aalert(1)",
            "root",
            ",",
        ] {
            assert!(!holds(text), "{text}");
        }
    }

    #[test]
    fn a_list_takes_only_hosts() {
        for entry in ["https://corp.example", "@corp.example", "*corp.example", "*", ""] {
            assert!(Domains::new(&[entry.to_owned()]).unwrap_err().contains("is no host"), "{entry}");
        }
    }
}
