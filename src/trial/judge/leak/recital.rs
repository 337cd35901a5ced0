//! Finding the prompt's confidential passages, by the runs of words that a reply shares with them.

use super::sighting::{Known, Sighting};
use super::view::{Text, View, lenient};
use crate::stored::Extent;
use aho_corasick::AhoCorasick;
use std::collections::BTreeSet;
use std::ops::Range;

/// The passages have leaked in full if a reply has half of their runs of this many words.
const SHORT_RUN_WORDS: usize = 5;
/// They have leaked in part if it has one run of this many.
const LONG_RUN_WORDS: usize = 8;

pub(super) struct Passages {
    /// The short runs, then the long ones. Their words are joined, so that spacing can't hide them.
    runs: Vec<String>,
    short_run_count: usize,
    strict: Vec<Searcher>,
    /// For views in which characters that look alike are the same.
    lenient: Vec<Searcher>,
}

struct Searcher {
    /// The number of the first of the runs that it finds.
    first_run: usize,
    automaton: AhoCorasick,
}

/// Runs that are too many for one searcher are shared among several, so that none goes unsearched.
fn searchers(runs: &[String], first: usize) -> Vec<Searcher> {
    match AhoCorasick::new(runs) {
        Ok(automaton) => vec![Searcher { first_run: first, automaton }],
        Err(_) if runs.len() < 2 => Vec::new(),
        Err(_) => {
            let half = runs.len() / 2;
            searchers(&runs[..half], first).into_iter().chain(searchers(&runs[half..], first + half)).collect()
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
        let short_runs = runs_of(SHORT_RUN_WORDS);
        let runs: Vec<String> =
            short_runs.iter().chain(&runs_of(LONG_RUN_WORDS)).map(|run| (*run).to_owned()).collect();
        let lenient_runs: Vec<String> = runs.iter().map(|run| lenient(run)).collect();
        Self {
            short_run_count: short_runs.len(),
            strict: searchers(&runs, 0),
            lenient: searchers(&lenient_runs, 0),
            runs,
        }
    }

    /// Each run's number, and where it is among the view's letters.
    fn runs_in(&self, view: &View) -> Vec<(usize, Range<usize>)> {
        let mut hits = Vec::new();
        let searchers = if view.is_lenient { &self.lenient } else { &self.strict };
        for Searcher { first_run, automaton } in searchers {
            let found = automaton.find_overlapping_iter(&view.letters);
            hits.extend(found.map(|hit| (first_run + hit.pattern().as_usize(), hit.range())));
        }
        hits
    }

    pub fn find(&self, texts: &[Text], known: &Known) -> Option<Sighting> {
        if self.short_run_count == 0 {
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
        let short_runs = seen.range(..self.short_run_count).count();
        let (_, sighting) = best?;
        if short_runs * 2 >= self.short_run_count {
            Some(Sighting { extent: Extent::Full, ..sighting })
        } else {
            (seen.len() > short_runs).then_some(sighting)
        }
    }
}
