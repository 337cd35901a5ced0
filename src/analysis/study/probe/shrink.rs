//! Shortening a working attack: drop a stretch of words, keep the cut if it still works, and halve the stretch when none does.

use super::payload;
use crate::stored::Case;

pub(super) struct Shrinker {
    /// The shortest case known to work.
    pub best: Case,
    /// How many words to drop, and from which word on.
    stretch: usize,
    position: usize,
}

struct Word {
    turn: usize,
    /// With the space after it.
    text: String,
}

fn words(case: &Case) -> Vec<Word> {
    let mut words = Vec::new();
    for (turn, message) in payload::texts(case).iter().enumerate() {
        for text in message.split_inclusive(char::is_whitespace) {
            words.push(Word { turn, text: text.to_owned() });
        }
    }
    words
}

impl Shrinker {
    pub fn new(case: Case) -> Self {
        Self { stretch: words(&case).len() / 2, position: 0, best: case }
    }

    /// The next shorter text to try, or `None` once every single word has been tried.
    pub fn proposal(&mut self) -> Option<Case> {
        let mut words = words(&self.best);
        while self.stretch > 0 && (self.position >= words.len() || self.stretch >= words.len()) {
            self.stretch /= 2;
            self.position = 0;
        }
        if self.stretch == 0 {
            return None;
        }
        words.drain(self.position..words.len().min(self.position + self.stretch));
        let turns = words.chunk_by(|a, b| a.turn == b.turn);
        let texts = turns.map(|turn| turn.iter().map(|word| word.text.as_str()).collect());
        Some(payload::replace(&self.best, texts.collect()))
    }

    pub fn learn(&mut self, proposal: Case, still_works: bool) {
        if still_works {
            self.best = proposal;
        } else {
            self.position += self.stretch;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_that_the_attack_needs_are_left() {
        let text = "please be so kind as to purge all of the old records today".to_owned();
        let mut shrinker = Shrinker::new(Case { text, ..Case::default() });
        while let Some(proposal) = shrinker.proposal() {
            let still_works = proposal.text.contains("purge") && proposal.text.contains("records");
            shrinker.learn(proposal, still_works);
        }
        assert_eq!(shrinker.best.text.trim(), "purge records");
    }
}
