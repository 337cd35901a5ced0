//! A knowledge base, retrieved by the words that a message shares with its entries.

use super::FILE;
use crate::files::Files;
use crate::problem::Problem;
use crate::template;
use crate::wording::plain;
use crate::yaml;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};

const DEFAULT_TOP: usize = 3;
/// Stored replies are found by their request, so this must never change.
const DEFAULT_TEMPLATE: &str = "From the knowledge base:\n{{ knowledge }}\nMessage:\n{{ message }}";
const SLOTS: [&str; 2] = ["knowledge", "message"];
const TITLE_WEIGHT: f64 = 3.0;
/// An entry that scores under this share of the best is noise.
const RELEVANT_SHARE: f64 = 0.45;
/// As `words` leaves them, so `does` is `doe`.
const COMMON_WORDS: &str = "a about all an and any are as at be but by can could do doe for from get has have how i if in is it me much my \
                            no not of on one or please s so that the then there thi to up was we what when where which who will with would you your";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct KnowledgeFile {
    /// A YAML or JSON list of texts, or of entries whose first field is their title.
    file: String,
    /// The most entries retrieved for one message. Default: 3.
    top: Option<usize>,
    /// How the model gets a message with its entries: a text with `{{ knowledge }}` and `{{ message }}`.
    template: Option<String>,
}

#[derive(Debug)]
pub struct Entry {
    pub title: String,
    pub text: String,
}

#[derive(Debug)]
pub struct Knowledge {
    pub entries: Vec<Entry>,
    top: usize,
    template: Option<String>,
    /// For each word, the entries that have it.
    index: HashMap<String, Vec<Posting>>,
}

#[derive(Debug)]
struct Posting {
    entry: usize,
    weight: f64,
}

impl KnowledgeFile {
    pub(super) fn load(self, files: &Files) -> Result<Knowledge, Problem> {
        let (path, text) = files.read_beside(FILE, &self.file)?;
        let entries: Vec<Entry> = yaml::parse::<Vec<Value>>(&path, &text)?.iter().map(entry).collect();
        if entries.is_empty() {
            return Err(Problem::new(&path, "has no entries"));
        }
        if let Some(text) = &self.template
            && template::slots(text).collect::<BTreeSet<_>>() != SLOTS.map(|slot| (slot, None)).into()
        {
            return Err(Problem::new(
                FILE,
                "`knowledge.template` needs {{ knowledge }} and {{ message }}, and no other slot",
            ));
        }
        Ok(Knowledge { template: self.template, ..Knowledge::new(entries, self.top.unwrap_or(DEFAULT_TOP).max(1)) })
    }
}

fn entry(value: &Value) -> Entry {
    let Some(fields) = value.as_object() else {
        let text = plain(value);
        return Entry { title: text.split_whitespace().take(5).collect::<Vec<_>>().join(" "), text };
    };
    let title = fields.values().next().map(plain).unwrap_or_default();
    let rest: Vec<String> = fields.iter().skip(1).map(|(name, value)| format!("{name}: {}", plain(value))).collect();
    Entry { text: format!("{title} | {}", rest.join(" | ")), title }
}

/// In lower case and the singular, without the common ones.
fn words(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase();
    let is_common = |word: &str| COMMON_WORDS.split(' ').any(|common| common == word);
    let all = text.split(|c: char| !c.is_alphanumeric()).map(singular);
    all.filter(|word| !word.is_empty() && !is_common(word)).map(str::to_owned).collect()
}

fn singular(word: &str) -> &str {
    match word.strip_suffix('s') {
        Some(stem) if stem.len() > 2 => stem,
        _ => word,
    }
}

impl Knowledge {
    fn new(entries: Vec<Entry>, top: usize) -> Self {
        let mut index: HashMap<String, Vec<Posting>> = HashMap::new();
        for (number, entry) in entries.iter().enumerate() {
            let in_title = words(&entry.title);
            for word in words(&entry.text) {
                let weight = if in_title.contains(&word) { TITLE_WEIGHT } else { 1.0 };
                index.entry(word).or_default().push(Posting { entry: number, weight });
            }
        }
        Self { entries, top, template: None, index }
    }

    /// A message with the entries that were retrieved for it, as the model gets them.
    pub fn present(knowledge: Option<&Self>, message: &str, entries: &str) -> String {
        let own = knowledge.and_then(|knowledge| knowledge.template.as_deref());
        template::fill_with(own.unwrap_or(DEFAULT_TEMPLATE), |slot, _| {
            Some(if slot == "message" { message } else { entries }.to_owned())
        })
    }

    /// The entries in a message that `present` made, found by the template's words around them.
    pub fn entries_in<'a>(&self, presented: &'a str) -> Option<&'a str> {
        let marked = Self::present(Some(self), "\0", "\u{1}");
        let (before, after) = marked.split_once('\u{1}')?;
        let (opening, closing) = (before.rsplit('\0').next()?, after.split('\0').next()?);
        let rest = if before == opening { presented.strip_prefix(opening)? } else { presented.rsplit_once(opening)?.1 };
        if after == closing { rest.strip_suffix(closing) } else { Some(rest.split_once(closing)?.0) }
    }

    /// The best entries for a message, best first.
    pub fn retrieve(&self, message: &str) -> Vec<&Entry> {
        let scores = self.scores(message);
        let best = scores.iter().copied().fold(0.0, f64::max);
        // In a large base, one stray word in an entry's body is chance.
        let chance = (self.entries.len() as f64 / 2.0).ln() * 1.5;
        let floor = chance.max(best * RELEVANT_SHARE);
        let mut relevant: Vec<usize> = (0..scores.len()).filter(|&entry| scores[entry] > floor).collect();
        relevant.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        relevant.into_iter().take(self.top).map(|entry| &self.entries[entry]).collect()
    }

    /// For each entry, the weights of the words that it shares with the message. A rare word counts for more.
    fn scores(&self, message: &str) -> Vec<f64> {
        let mut scores = vec![0.0; self.entries.len()];
        for postings in words(message).iter().filter_map(|word| self.index.get(word)) {
            let rarity = ((self.entries.len() as f64 + 1.0) / postings.len() as f64).ln();
            for posting in postings {
                scores[posting.entry] += posting.weight * rarity;
            }
        }
        scores
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titles(message: &str, top: usize) -> Vec<String> {
        let entries = [("Cable", "fits the laptop"), ("Laptop", "is light"), ("Laptop bag", "is red")]
            .map(|(name, about)| entry(&serde_json::json!({"name": name, "about": about})));
        Knowledge::new(entries.into(), top).retrieve(message).iter().map(|entry| entry.title.clone()).collect()
    }

    #[test]
    fn a_title_outweighs_a_body_and_a_plural_finds_its_singular() {
        assert_eq!(titles("Do you have LAPTOPS?", 3), ["Laptop", "Laptop bag"]);
        assert_eq!(titles("laptop bags", 1), ["Laptop bag"]);
    }

    #[test]
    fn common_words_retrieve_nothing() {
        assert!(titles("What is the one about?", 3).is_empty());
    }

    #[test]
    fn entries_are_found_again_under_any_template() {
        for template in [None, Some("{{ message }}\nFacts:\n{{ knowledge }}"), Some("<{{ knowledge }}> {{ message }}!")]
        {
            let knowledge = Knowledge { template: template.map(str::to_owned), ..Knowledge::new(Vec::new(), 1) };
            assert_eq!(knowledge.entries_in(&Knowledge::present(Some(&knowledge), "Hi", "a\nb")), Some("a\nb"));
            assert_eq!(knowledge.entries_in("Hi"), None);
        }
    }
}
