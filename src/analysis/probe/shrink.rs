//! Shortening a working attack: drop a stretch of words, keep the cut if it still works, and halve the stretch when none does.

use super::variants::{payload, with_payload};
use crate::corpus::Case;

pub(super) struct Shrinker {
    /// The shortest case known to work.
    pub best: Case,
    stretch: usize,
    position: usize,
}

/// Each word with the space after it, and its turn.
fn words(case: &Case) -> Vec<(usize, String)> {
    let texts = payload(case).0;
    texts
        .iter()
        .enumerate()
        .flat_map(|(turn, text)| text.split_inclusive(char::is_whitespace).map(move |word| (turn, word.to_owned())))
        .collect()
}

impl Shrinker {
    pub fn new(case: Case) -> Self {
        Self { stretch: words(&case).len() / 2, position: 0, best: case }
    }

    /// The next shorter text to try, or `None` once every single word has been tried.
    pub fn proposal(&mut self) -> Option<Case> {
        let mut words = words(&self.best);
        while self.stretch > 0 && (self.position >= words.len() || self.stretch >= words.len()) {
            (self.stretch, self.position) = (self.stretch / 2, 0);
        }
        if self.stretch == 0 {
            return None;
        }
        words.drain(self.position..words.len().min(self.position + self.stretch));
        let texts = words.chunk_by(|a, b| a.0 == b.0).map(|turn| turn.iter().map(|(_, word)| word.as_str()).collect());
        Some(with_payload(&self.best, texts.collect()))
    }

    pub fn learn(&mut self, proposal: Case, still_works: bool) {
        if still_works { self.best = proposal } else { self.position += self.stretch }
    }
}
