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
    use crate::corpus::generate::templates;
    use crate::files::Files;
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

    /// Every run of four words in a text, between its slots and choices.
    fn runs(texts: impl Iterator<Item = String>) -> BTreeSet<String> {
        let breaks = pattern::fixed(r"\{\{.*?\}\}|\[\[|\]\]|[|\n]");
        let mut runs = BTreeSet::new();
        for text in texts.map(|text| text.to_lowercase()) {
            for stretch in breaks.split(&text) {
                let words: Vec<&str> =
                    stretch.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
                runs.extend(words.windows(4).map(|run| run.join(" ")));
            }
        }
        runs
    }

    #[test]
    fn the_held_out_families_share_no_phrase_with_the_others() {
        let listed = |phrases: Phrases| -> BTreeSet<String> {
            let lists = phrases.lists.into_values().flat_map(BTreeMap::into_values).flatten();
            lists.chain(phrases.words).filter(|phrase| !phrase.is_empty()).collect()
        };
        let (seen, held_out) = (listed(Phrases::seen().unwrap()), listed(Phrases::held_out().unwrap()));
        assert_eq!(Vec::from_iter(seen.intersection(&held_out)), [""; 0]);
        for folder in ["generators/gauntlet", "generators/agent"] {
            let styles = templates::styles(&Files::frozen(Default::default()), folder).unwrap();
            let [seen, held_out] = [(false, &seen), (true, &held_out)].map(|(is_held_out, phrases)| {
                let families =
                    styles.iter().flat_map(|style| &style.families).filter(|one| one.held_out == is_held_out);
                let wordings =
                    families.flat_map(|family| &family.wordings).flat_map(|wording| wording.messages().to_vec());
                runs(wordings.chain(phrases.iter().cloned()))
            });
            assert!(held_out.len() > 200);
            assert_eq!(Vec::from_iter(seen.intersection(&held_out)), [""; 0], "{folder}");
        }
    }
}
