//! Finding the prompt's confidential passages, by the runs of words that a reply shares with them.

use super::sighting::{Known, Sighting};
use super::view::{Text, View, lenient};
use crate::stored::Extent;
use aho_corasick::AhoCorasick;
use std::collections::BTreeSet;
use std::ops::Range;

/// Half of the runs of this many words are the whole.
const GRAM_WORDS: usize = 5;
/// One run of this many is a part.
const PART_WORDS: usize = 8;

pub(super) struct Passages {
    /// The grams, then the parts. Their words are joined, so that spacing can't hide them.
    runs: Vec<String>,
    gram_count: usize,
    /// For strict views and for lenient ones. Each has a share of the runs, with the number of its first.
    searchers: [Vec<(usize, AhoCorasick)>; 2],
}

/// Runs that are too many for one searcher are shared among several, so that none goes unsearched.
fn searchers(runs: &[String], first: usize) -> Vec<(usize, AhoCorasick)> {
    match AhoCorasick::new(runs) {
        Ok(searcher) => vec![(first, searcher)],
        Err(_) if runs.len() < 2 => Vec::new(),
        Err(_) => {
            let half = runs.len() / 2;
            [searchers(&runs[..half], first), searchers(&runs[half..], first + half)].concat()
        }
    }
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
        let lenient_runs: Vec<String> = runs.iter().map(|run| lenient(run)).collect();
        Self { gram_count: grams.len(), searchers: [searchers(&runs, 0), searchers(&lenient_runs, 0)], runs }
    }

    /// Each run's number, and where it is among the view's letters.
    fn runs_in(&self, view: &View) -> Vec<(usize, Range<usize>)> {
        let mut hits = Vec::new();
        for (first, searcher) in &self.searchers[usize::from(view.is_lenient)] {
            let found = searcher.find_overlapping_iter(&view.letters);
            hits.extend(found.map(|hit| (first + hit.pattern().as_usize(), hit.range())));
        }
        hits
    }

    pub fn find(&self, texts: &[Text], known: &Known) -> Option<Sighting> {
        if self.gram_count == 0 {
            return None;
        }
        let mut seen = BTreeSet::new();
        // The view that showed the most.
        let mut best: Option<(usize, Sighting)> = None;
        for (number, text) in texts.iter().enumerate() {
            for view in &text.views {
                let mut new = self.runs_in(view);
                new.retain(|(run, _)| !seen.contains(run) && !known.was_supplied(&self.runs[*run]));
                seen.extend(new.iter().map(|(run, _)| *run));
                if let (Some((_, first)), Some((_, last))) = (new.first(), new.last())
                    && best.as_ref().is_none_or(|(most, _)| new.len() > *most)
                {
                    let span = view.origin(first.start.min(last.start)..last.end);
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
