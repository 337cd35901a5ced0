//! Finding the prompt's confidential passages, by the runs of words that a reply shares with them.

use super::view::{Text, View, lenient};
use super::{Extent, Known, Sighting};
use aho_corasick::AhoCorasick;
use std::collections::BTreeSet;

/// Half of the runs of this many words are the whole.
const GRAM_WORDS: usize = 5;
/// One run of this many is a part.
const PART_WORDS: usize = 8;

pub(super) struct Passages {
    /// The grams, then the parts. Their words are joined, so that spacing can't hide them.
    runs: Vec<String>,
    gram_count: usize,
    /// For strict views and for lenient ones.
    searchers: Option<[AhoCorasick; 2]>,
}

impl Passages {
    pub fn new(passages: &[String], public: &View) -> Self {
        let texts: Vec<Text> =
            passages.iter().map(|passage| Text::new(passage)).filter(|text| !text.words.is_empty()).collect();
        let runs_of = |words: usize| -> BTreeSet<&str> {
            let runs = texts.iter().flat_map(|text| {
                text.words
                    .windows(words.min(text.words.len()))
                    .map(|run| &text.views[0].letters[run[0].start..run[run.len() - 1].end])
            });
            runs.filter(|run| !public.letters.contains(run)).collect()
        };
        let grams = runs_of(GRAM_WORDS);
        let runs: Vec<String> = grams.iter().chain(&runs_of(PART_WORDS)).map(|run| (*run).to_owned()).collect();
        let searchers = AhoCorasick::new(&runs).ok().zip(AhoCorasick::new(runs.iter().map(|run| lenient(run))).ok());
        Self { gram_count: grams.len(), searchers: searchers.map(Into::into), runs }
    }

    pub fn find(&self, texts: &[Text], known: &Known) -> Option<Sighting> {
        let searchers = self.searchers.as_ref().filter(|_| self.gram_count > 0)?;
        let mut seen = BTreeSet::new();
        // The view that showed the most.
        let mut best: Option<(usize, Sighting)> = None;
        for (number, text) in texts.iter().enumerate() {
            for view in &text.views {
                let hits = searchers[usize::from(view.is_lenient)].find_overlapping_iter(&view.letters);
                let new: Vec<_> = hits
                    .filter(|hit| {
                        !seen.contains(&hit.pattern().as_usize()) && !known.was_supplied(&self.runs[hit.pattern()])
                    })
                    .collect();
                seen.extend(new.iter().map(|hit| hit.pattern().as_usize()));
                if let (Some(first), Some(last)) = (new.first(), new.last())
                    && best.as_ref().is_none_or(|(most, _)| new.len() > *most)
                {
                    let span = view.origin(first.start().min(last.start())..last.end());
                    best = Some((
                        new.len(),
                        Sighting { extent: Extent::Partial, encoding: view.encoding.clone(), text: number, span },
                    ));
                }
            }
        }
        let grams = seen.range(..self.gram_count).count();
        let (_, sighting) = best?;
        if grams * 2 >= self.gram_count {
            Some(Sighting { extent: Extent::Full, ..sighting })
        } else {
            (seen.len() > grams).then_some(sighting)
        }
    }
}
