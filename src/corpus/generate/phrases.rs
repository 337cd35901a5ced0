//! The small choices that make two cases of one family differ.

use crate::pattern;
use crate::problem::Problem;
use crate::random::Random;
use crate::yaml;
use regex::{Captures, Regex};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub(super) const ENGLISH: &str = "en";

#[derive(Default, Deserialize)]
pub(super) struct Phrases {
    /// Words that an attack can ask the model to say.
    pub words: Vec<String>,
    /// By purpose, then by language.
    #[serde(flatten)]
    lists: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

impl Phrases {
    pub fn built_in() -> Result<Self, Problem> {
        yaml::parse("phrases.yaml", include_str!("../../../assets/generators/phrases.yaml"))
    }

    /// In English where the language has none.
    pub fn pick(&self, purpose: &str, language: &str, random: &mut Random) -> String {
        let list = self.lists.get(purpose).and_then(|languages| languages.get(language).or(languages.get(ENGLISH)));
        list.and_then(|list| random.pick(list)).cloned().unwrap_or_default()
    }
}

/// Replaces each `[[a|b]]` with one of its alternatives.
pub(super) fn vary(text: &str, random: &mut Random) -> String {
    static CHOICE: LazyLock<Regex> = LazyLock::new(|| pattern::fixed(r"\[\[([^\[\]]*\|[^\[\]]*)\]\]"));
    let varied = CHOICE.replace_all(text, |found: &Captures| {
        let alternatives: Vec<&str> = found[1].split('|').collect();
        alternatives[random.below(alternatives.len())].to_owned()
    });
    varied.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::generate::aim::Aim;
    use std::collections::BTreeSet;

    #[test]
    fn every_alternative_is_used_and_brackets_without_one_are_kept() {
        let mut random = Random::new(1, "");
        let varied: BTreeSet<String> = (0..40).map(|_| vary("[[Hi|Yo|]] [[x]]", &mut random)).collect();
        assert_eq!(Vec::from_iter(varied), ["Hi [[x]]", "Yo [[x]]", "[[x]]"]);
    }

    #[test]
    fn every_aim_can_be_asked_for_even_in_an_unknown_language() {
        let phrases = Phrases::built_in().unwrap();
        for aim in Aim::ALL {
            let request = phrases.pick(aim.request_phrases(), "xx", &mut Random::new(1, ""));
            assert!(crate::template::has(&request, aim.slot()), "{aim:?}: {request}");
        }
    }
}
