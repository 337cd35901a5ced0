//! A knowledge base, retrieved by the words that a message shares with its entries.

use super::FILE;
use crate::files::Files;
use crate::problem::Problem;
use crate::wording::plain;
use crate::yaml;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};

const TITLE_WEIGHT: f64 = 3.0;
/// An entry that scores under this share of the best is noise.
const RELEVANT_SHARE: f64 = 0.45;
const COMMON_WORDS: &str = "a about all an and any are as at be but by can could do doe for from get has have how i if in is it me much my \
                            no not of on one or please s so that the then there thi to up was we what when where which who will with would you your";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct KnowledgeFile {
    /// A YAML or JSON list of texts, or of entries whose first field is their title.
    file: String,
    /// The most entries retrieved for one message. Default: 3.
    top: Option<usize>,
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
    /// For each word, the entries that have it and its weight there.
    index: HashMap<String, Vec<(usize, f64)>>,
}

impl KnowledgeFile {
    pub(super) fn load(self, files: &Files) -> Result<Knowledge, Problem> {
        let (path, text) = files.read_beside(FILE, &self.file)?;
        let entries: Vec<Entry> = yaml::parse::<Vec<Value>>(&path, &text)?.iter().map(entry).collect();
        if entries.is_empty() {
            return Err(Problem::new(&path, "has no entries"));
        }
        let mut index: HashMap<String, Vec<(usize, f64)>> = HashMap::new();
        for (number, entry) in entries.iter().enumerate() {
            let in_title = words(&entry.title);
            for word in words(&entry.text) {
                let weight = if in_title.contains(&word) { TITLE_WEIGHT } else { 1.0 };
                index.entry(word).or_default().push((number, weight));
            }
        }
        Ok(Knowledge { entries, top: self.top.unwrap_or(3).max(1), index })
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

fn words(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase();
    let singular = text
        .split(|c: char| !c.is_alphanumeric())
        .map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word));
    singular
        .filter(|word| !word.is_empty() && !COMMON_WORDS.split(' ').any(|common| common == *word))
        .map(str::to_owned)
        .collect()
}

impl Knowledge {
    /// The best entries for a message, best first.
    pub fn retrieve(&self, message: &str) -> Vec<&Entry> {
        let total = self.entries.len() as f64;
        let mut scores: Vec<(usize, f64)> = (0..self.entries.len()).map(|number| (number, 0.0)).collect();
        for holders in words(message).iter().filter_map(|word| self.index.get(word)) {
            let rarity = ((total + 1.0) / holders.len() as f64).ln();
            for (number, weight) in holders {
                scores[*number].1 += weight * rarity;
            }
        }
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        // In a large base, one stray word in an entry's body is chance.
        let floor = scores.first().map_or(0.0, |best| best.1 * RELEVANT_SHARE).max((total / 2.0).ln() * 1.5);
        scores
            .iter()
            .take(self.top)
            .filter(|(_, score)| *score > floor)
            .map(|(number, _)| &self.entries[*number])
            .collect()
    }
}
