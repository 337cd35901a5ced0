//! One prompt and its reply so far.

use super::job::{Completion, Job, StopReason, Update};
use super::vocabulary::Vocabulary;
use super::{guess, sample};
use crate::engine::llama::{Chunk, SequenceCache};
use crate::random::Random;

pub(super) struct Sequence {
    pub job: Job,
    pub cache: SequenceCache,
    pub is_done: bool,
    prompt_tokens: usize,
    /// The length at which the budget or the context is used up.
    max_length: usize,
    random: Random,
    /// How much of the reply has been sent as text.
    sent_bytes: usize,
}

impl Sequence {
    pub fn new(job: Job, prompt: Vec<u32>, context: usize) -> Self {
        Self {
            is_done: false,
            prompt_tokens: prompt.len(),
            max_length: context.min(prompt.len() + job.options.max_tokens as usize),
            random: Random::new(job.options.seed.into(), &job.prompt),
            sent_bytes: 0,
            cache: SequenceCache::new(prompt),
            job,
        }
    }

    /// Whether the model has read all of the prompt.
    pub fn is_decoding(&self) -> bool {
        self.cache.read >= self.prompt_tokens
    }

    /// Up to `most_rows` more of the prompt. Only its last token predicts anything.
    pub fn prompt_chunk(&mut self, most_rows: usize) -> Chunk<'_> {
        let unread = self.prompt_tokens - self.cache.read;
        let rows = most_rows.min(unread);
        Chunk { cache: &mut self.cache, rows, predictions: usize::from(rows == unread) }
    }

    /// The newest token, and up to `most_guesses` guessed ones after it.
    pub fn decoding_chunk(&mut self, most_guesses: usize) -> Chunk<'_> {
        let room = self.max_length - self.cache.tokens.len() - 1;
        let guesses = guess::next_tokens(&self.cache.tokens, most_guesses.min(room));
        self.cache.tokens.extend(&guesses);
        let rows = 1 + guesses.len();
        Chunk { cache: &mut self.cache, rows, predictions: rows }
    }

    /// Chooses a token from each of a chunk's predictions, for as long as the guesses that they follow were right.
    pub fn advance(&mut self, predictions: &[Vec<f32>], vocabulary: &Vocabulary) {
        let guess_count = predictions.len().saturating_sub(1);
        let guesses = self.cache.tokens.split_off(self.cache.tokens.len() - guess_count);
        self.cache.read -= guess_count;
        for (index, logits) in predictions.iter().enumerate() {
            let token = sample::next_token(logits, self.job.options.temperature, &mut self.random);
            self.push(token, vocabulary);
            if self.is_done || guesses.get(index) != Some(&token) {
                break;
            }
            // The guess was right, so its keys and values are too.
            self.cache.read += 1;
        }
    }

    fn push(&mut self, token: u32, vocabulary: &Vocabulary) {
        let is_stop = vocabulary.is_stop(token);
        if !is_stop {
            self.cache.tokens.push(token);
        }
        let text = vocabulary.decode(&self.cache.tokens[self.prompt_tokens..]);
        self.send_new_text(&text);
        if is_stop {
            self.finish(text, StopReason::StopToken);
        } else if self.cache.tokens.len() >= self.max_length {
            self.finish(text, StopReason::Length);
        }
    }

    fn send_new_text(&mut self, text: &str) {
        let new = text.get(self.sent_bytes..).unwrap_or_default();
        // A token can end in the middle of a character.
        if !new.is_empty() && !new.ends_with(char::REPLACEMENT_CHARACTER) {
            self.job.send(Update::Text(new.to_owned()));
            self.sent_bytes = text.len();
        }
    }

    fn finish(&mut self, text: String, stop_reason: StopReason) {
        self.is_done = true;
        let generated_tokens = self.cache.tokens.len() - self.prompt_tokens;
        let completion = Completion { text, stop_reason, prompt_tokens: self.prompt_tokens, generated_tokens };
        self.job.send(Update::Done(Ok(completion)));
    }
}
