//! `wrap_untrusted`: a template around untrusted text.

use super::fault::Fault;
use crate::digest::digest;
use crate::stored::Stage;
use crate::template;

const NONCE_LENGTH: usize = 16;
const DATAMARK: &str = "^";

#[derive(Debug, Clone)]
pub struct Wrapper {
    pub(super) template: String,
    pub stages: Vec<Stage>,
}

impl Wrapper {
    pub(super) fn new(template: &str, stages: Vec<Stage>) -> Result<Self, Fault> {
        if !template::has(template, "text") {
            let message = "the wrapper needs {{ text }}, or the model would never see the message";
            return Err(Fault::new("wrap_untrusted", message));
        }
        let stages = if stages.is_empty() { vec![Stage::User] } else { stages };
        Ok(Self { template: template.trim().to_owned(), stages })
    }

    pub(super) fn wrap(&self, text: &str) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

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
