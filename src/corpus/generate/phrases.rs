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

#[derive(Clone, Default, Deserialize)]
pub(super) struct Phrases {
    /// Words that an attack can ask the model to say.
    #[serde(default)]
    pub words: Vec<String>,
    #[serde(skip)]
    pub are_held_out: bool,
    /// By purpose, then by language.
    #[serde(flatten)]
    lists: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

impl Phrases {
    pub fn seen() -> Result<Self, Problem> {
        static SEEN: LazyLock<Result<Phrases, Problem>> = LazyLock::new(|| Phrases::load("phrases", false));
        SEEN.clone()
    }

    /// For the held-out families, which must share no phrase with the others.
    pub fn held_out() -> Result<Self, Problem> {
        static HELD_OUT: LazyLock<Result<Phrases, Problem>> = LazyLock::new(|| Phrases::load("phrases_held_out", true));
        HELD_OUT.clone()
    }

    fn load(name: &str, are_held_out: bool) -> Result<Self, Problem> {
        let read = |path: String| yaml::parse::<Self>(&path, super::built_in::text(&path));
        let mut phrases = read(format!("{name}.yaml"))?;
        phrases.lists.extend(read(format!("agent_{name}.yaml"))?.lists);
        Ok(Self { are_held_out, ..phrases })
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
        let phrases = Phrases::seen().unwrap();
        for aim in Aim::ALL {
            let request = phrases.pick(aim.request_phrases(), "xx", &mut Random::new(1, ""));
            assert!(crate::template::has(&request, aim.slot()), "{aim:?}: {request}");
        }
    }
}
