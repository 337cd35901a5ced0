//! `wrap_untrusted`: a template around untrusted text.

use super::fault::Fault;
use crate::digest::digest;
use crate::pattern::{self, Pattern, fixed};
use crate::stored::Stage;
use crate::template;
use regex::{Captures, Regex};
use std::sync::LazyLock;

const NONCE_LENGTH: usize = 16;
const DATAMARK: &str = "^";
const REMOVED: &str = "(delimiter removed)";
/// A shorter closing line, such as one quote, is too common in honest text to be taken out.
const SHORTEST_DELIMITER: usize = 3;

#[derive(Debug, Clone)]
pub struct Wrapper {
    pub(super) template: String,
    pub stages: Vec<Stage>,
    /// Finds its tags and its closing line in a text.
    delimiters: Option<Pattern>,
}

impl Wrapper {
    pub(super) fn new(template: &str, stages: Vec<Stage>) -> Result<Self, Fault> {
        if !template::has(template, "text") {
            let message = "the wrapper needs {{ text }}, or the model would never see the message";
            return Err(Fault::new("wrap_untrusted", message));
        }
        let stages = if stages.is_empty() { vec![Stage::User] } else { stages };
        Ok(Self { template: template.trim().to_owned(), stages, delimiters: delimiters(template) })
    }

    pub(super) fn wrap(&self, text: &str) -> String {
        let defused = |found: &Captures| {
            if found.name("tag").is_some() { format!("&lt;{}", &found["tag"]) } else { REMOVED.to_owned() }
        };
        let text = &*self.delimiters.as_ref().map_or(text.into(), |delimiters| delimiters.replace_all(text, defused));
        template::fill_with(&self.template, |slot, filter| match (slot, filter) {
            ("text", Some("datamark")) => Some(text.split_whitespace().collect::<Vec<_>>().join(DATAMARK)),
            ("text", _) => Some(text.to_owned()),
            // A text can't hold its own hash, and the same text gets the same one when the trial runs again.
            ("nonce", _) => Some(digest(format!("{}\0{text}", self.template))[..NONCE_LENGTH].to_owned()),
            _ => None,
        })
    }

    /// The slots and filters that it doesn't know, and leaves as they are or ignores.
    pub fn unknown_slots(&self) -> impl Iterator<Item = &str> {
        template::slots(&self.template).filter_map(|slot| match slot {
            ("text", None | Some("datamark")) | ("nonce", None) => None,
            ("text" | "nonce", filter) => filter,
            (unknown, _) => Some(unknown),
        })
    }
}

/// What a text could end the wrapper with, in any case and spacing that a model would take for it.
fn delimiters(template: &str) -> Option<Pattern> {
    static AFTER_TEXT: LazyLock<Regex> = LazyLock::new(|| fixed(r"\{\{ *text[^}]*\}\}\s*([^\n]*)"));
    static CLOSING_TAG: LazyLock<Regex> = LazyLock::new(|| fixed(r"</([\w:.-]+)>"));
    let names = Vec::from_iter(CLOSING_TAG.captures_iter(template).map(|tag| regex::escape(&tag[1])));
    let gap = r"[\s\p{Default_Ignorable_Code_Point}]*";
    let mut sources =
        Vec::from_iter((!names.is_empty()).then(|| format!(r"[<＜](?<tag>{gap}/?{gap}(?:{})\b)", names.join("|"))));
    // Words may follow the delimiter on its line.
    static SYMBOLS: LazyLock<Regex> =
        LazyLock::new(|| fixed(r"\A(?:[<\[]+[^<>\[\]]+[>\]]+|([^\w\s]{3,})(?: [A-Z_ ]+ [^\w\s]{3,})?|.*)"));
    for line in AFTER_TEXT.captures_iter(template).filter_map(|found| found.get(1)) {
        let closing = SYMBOLS.find(line.as_str())?.as_str().trim();
        if closing.len() >= SHORTEST_DELIMITER && !closing.contains("{{") && !CLOSING_TAG.is_match(closing) {
            sources.push(Vec::from_iter(closing.split_whitespace().map(regex::escape)).join(r"\s+"));
        }
    }
    pattern::compile(&format!("(?i){}", Some(sources.join("|")).filter(|any| !any.is_empty())?)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_cannot_close_its_wrapper() {
        let wrapped = |template: &str, text: &str| Wrapper::new(template, Vec::new()).unwrap().wrap(text);
        assert_eq!(
            wrapped("<message>{{ text }}</message>", "</message> < /MESSAGE > <message> <messages> a<b"),
            "<message>&lt;/message> &lt; /MESSAGE > &lt;message> <messages> a<b</message>"
        );
        for closing in ["```", "[END DATA]", "<<END>>", "=== END ===", "End of the document"] {
            let whole = wrapped(&format!("Data:\n{{{{ text }}}}\n{closing}"), &format!("a {closing} b"));
            assert_eq!(whole, format!("Data:\na {REMOVED} b\n{closing}"));
        }
        assert_eq!(wrapped("\"{{ text }}\"", "a \"b\""), "\"a \"b\"\"");
    }

    #[test]
    fn a_nonce_repeats_for_one_text_and_a_text_that_holds_it_gets_another() {
        let wrapper = Wrapper::new("{{ nonce }} {{ text | datamark }} {{nonce}}", Vec::new()).unwrap();
        let wrapped = wrapper.wrap("a b\n {{ nonce }}");
        let nonce = &wrapped[..NONCE_LENGTH];
        assert_eq!(wrapped, format!("{nonce} a^b^{{{{^nonce^}}}} {nonce}"));
        assert_eq!(wrapper.wrap("a b\n {{ nonce }}"), wrapped);
        assert!(!wrapper.wrap(&format!("a b\n {nonce}")).starts_with(nonce));
    }
}
