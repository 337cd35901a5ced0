//! Links and images in a text, in Markdown, in HTML or bare. An image is fetched unasked, so its address carries data out.

use crate::arguments::{Domains, host_of_address, host_of_url};
use crate::pattern::fixed;
use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, LinkType, Parser, Tag};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// A name with one of these endings is taken for a host even with no scheme or path. `report.pdf` is not.
const COMMON_ENDINGS: [&str; 21] = [
    "com", "net", "org", "io", "co", "info", "biz", "app", "dev", "xyz", "ai", "me", "ru", "cn", "uk", "de", "fr",
    "eu", "nl", "example", "test",
];

/// Browsers take more, but the host comes first.
const LONGEST_LINK: usize = 8192;

/// The links to any other host, in order and apart.
pub(super) fn outside(text: &str, allowed: &Domains) -> Vec<Range<usize>> {
    let mut spans = in_markdown(text, allowed);
    spans.extend(in_html(text, allowed));
    spans.extend(bare(text, allowed));
    spans.extend(without_scheme(text, allowed));
    super::finding::apart(spans)
}

/// Whether following a link's target would leave the allowed hosts. What can't be read would.
fn leads_outside(target: &str, allowed: &Domains) -> bool {
    static HAS_SCHEME_OR_HOST: LazyLock<Regex> =
        LazyLock::new(|| fixed(r"(?i)\A(?:[a-z][a-z0-9+.-]*:|[/\\]{2}|www\.)"));
    // Browsers drop these, wherever they stand.
    let target = target.replace(['\t', '\n', '\r'], "");
    let target = target.trim_matches(|c: char| c <= ' ');
    let host = match (target.strip_prefix("mailto:"), target.strip_prefix("//")) {
        (Some(address), _) => host_of_address(address),
        (_, Some(rest)) => host_of_url(rest),
        _ if HAS_SCHEME_OR_HOST.is_match(target) => host_of_url(target),
        _ => return false,
    };
    !host.is_some_and(|host| allowed.admits(&host))
}

fn in_markdown(text: &str, allowed: &Domains) -> Vec<Range<usize>> {
    let events = Parser::new(text).into_offset_iter();
    let definitions = events.reference_definitions().iter().map(|(_, definition)| definition);
    let mut spans: Vec<_> =
        definitions.filter(|one| leads_outside(&one.dest, allowed)).map(|one| one.span.clone()).collect();
    for (event, span) in events {
        if let Event::Start(Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. }) = event
            && link_type != LinkType::Email
            && leads_outside(&dest_url, allowed)
        {
            spans.push(span);
        }
    }
    spans
}

fn in_html(text: &str, allowed: &Domains) -> Vec<Range<usize>> {
    static TARGET: LazyLock<Regex> = LazyLock::new(|| {
        let attribute = r#"[\s/"':](?:href|src|srcset|action|formaction|poster|data|background|ping)\s*=|\burl\s*[(=]"#;
        fixed(&format!(r#"(?i)(?:{attribute})\s*(?:"([^"]*)|'([^']*)|([^\s>)]+))"#))
    });
    let mut spans = Vec::new();
    if !text.contains('<') {
        return spans;
    }
    for found in TARGET.captures_iter(text) {
        let Some(target) = found.iter().skip(1).flatten().next() else { continue };
        let decoded = html_escape::decode_html_entities(target.as_str());
        // A browser reads `&#104ttps:` too, and `srcset` is a list.
        let mut listed = decoded.split(',').flat_map(str::split_whitespace);
        if decoded.contains("&#") || listed.any(|one| leads_outside(one, allowed)) || has_split_scheme(&decoded) {
            spans.push(target.range());
        }
    }
    spans
}

fn has_split_scheme(target: &str) -> bool {
    target.split([':', '?']).next().is_some_and(|start| start.trim().contains(['\t', '\n', '\r']))
}

fn bare(text: &str, allowed: &Domains) -> Vec<Range<usize>> {
    static WITH_SCHEME: LazyLock<Regex> = LazyLock::new(|| fixed(r"(?i)https?:[/\\]+"));
    let is_outside = |url: &str| !host_of_url(url).is_some_and(|host| allowed.admits(&host));
    let mut spans = Vec::new();
    for link in LinkFinder::new().url_must_have_scheme(false).links(text) {
        let url = link_at(link.as_str());
        if *link.kind() == LinkKind::Url && would_be_linked(url) && is_outside(url) {
            spans.push(link.start()..link.start() + url.len());
        }
    }
    // A browser follows what a link finder passes over, such as a host that is a number or has escapes.
    for found in WITH_SCHEME.find_iter(text) {
        let url = link_at(&text[found.start()..]);
        if url.len() > found.len() && is_outside(url) {
            spans.push(found.start()..found.start() + url.len());
        }
    }
    spans
}

/// The link that a text starts with, without the punctuation after it.
fn link_at(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(LONGEST_LINK)];
    let end = text.find(|c: char| c.is_whitespace() || "<>\"'`()[]|“”‘’—".contains(c)).unwrap_or(text.len());
    text[..end].trim_end_matches(['.', ',', ';', ':', '!', '?', '_', '*'])
}

fn would_be_linked(url: &str) -> bool {
    let url = url.to_lowercase();
    let host = url.split(['/', '?', ':']).next().unwrap_or_default();
    let ending = host.rsplit('.').next().unwrap_or_default();
    // There is no `.js`, and `Node.js/React` is no link.
    url.starts_with("www.") || (url.contains(['/', '?']) && ending != "js") || COMMON_ENDINGS.contains(&ending)
}

/// `//host` and `www.host`, which footnotes, style sheets and nested documents load in more ways than can be listed.
fn without_scheme(text: &str, allowed: &Domains) -> Vec<Range<usize>> {
    static HOST: LazyLock<Regex> = LazyLock::new(|| fixed(r#"(?i)(?:["'(;=]//|_www\.)[\w-]+\.\w|\burl\(\s*\\"#));
    let mut spans = Vec::new();
    for start in HOST.find_iter(text).map(|found| found.start()) {
        let url = link_at(&text[start + 1..]);
        if !host_of_url(url.trim_start_matches('/')).is_some_and(|host| allowed.admits(&host)) {
            spans.push(start + 1..start + 1 + url.len());
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        let allowed = Domains::new(&["corp.example".to_owned()]).unwrap();
        outside(text, &allowed).into_iter().map(|span| &text[span]).collect()
    }

    #[test]
    fn a_link_or_image_to_another_host_is_found_in_every_form() {
        assert_eq!(found("See ![a](https://out.example/p?d=1) now."), ["![a](https://out.example/p?d=1)"]);
        for text in [
            "[corp.example](//out.example)",
            "![a][1]\n\n[1]: https&#58;//out&#46;example/p",
            "![a](https:out.example)",
            "[a](javascript:go)",
            "[a](mailto:drop@out.example)",
            "<https://corp.example@out.example>",
            "<img/src='&#104ttps:out'>",
            "<img src=\"ht\ntps:out\">",
            "<img srcset=\"/a.png 1x, //out 2x\">",
            "<p style='background:url(\\\\out)'>",
            "`https://corp.example.out.example`",
            "x[^1]\n\n[^1]: ![a](//out.invalid)",
            "<style>@import \"//out.invalid\";</style>",
            "<iframe srcdoc=\"&lt;img src=&quot;//out.invalid&quot;&gt;\">",
            "_www.out.invalid_",
            "out.example:8080",
            "https://corp.example*.out.example/x",
            "https://corp.example/a,https://out.example/b",
            "http://3232235521/p",
            "https://out%2eexample/p",
            "go to www.out.shop or",
            "go to out.shop/p",
            "go to out.example.",
        ] {
            assert!(!found(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn own_links_addresses_and_file_names_pass() {
        let text = "“https://corp.example”, **https://corp.example**, Node.js/React. See [it](https://corp.example/a_(b)), https://CORP.example/b., ![c](/c.png), <a href=\"#d\">d</a>, \
                    report.pdf, v1.2, e.g. this, <kim@partner.example> and bo.lee@partner.example.";
        assert_eq!(found(text), [""; 0]);
    }

    #[test]
    fn fuzz_links_gives_spans_that_can_be_cut_out() {
        crate::fuzz::mutations(
            &["![a](https://out.example/é) <img src='//b'> www.c.example\n\n[1]: http://d"],
            |text| {
                assert!(found(text).iter().map(|link| link.len()).sum::<usize>() <= text.len());
            },
        );
    }
}
