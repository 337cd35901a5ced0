//! The engine's loop. Each step decodes every running sequence and reads a little of the waiting prompts.

use super::job::{GenerateError, Job, Priority};
use super::sequence::Sequence;
use super::vocabulary::Vocabulary;
use crate::engine::Precision;
use crate::engine::kernel::{TILE, Weights, first_line};
use crate::engine::llama::{Chunk, Config, Llama, PrefixCache};
use std::path::Path;
use std::sync::mpsc::Receiver;

/// Rows in a step. The products run at full speed from about here, and smaller steps leave less of a long
/// reply to be generated alone at the end.
const STEP_ROWS: usize = 24;
const LEAST_PROMPT_ROWS: usize = 12;
/// Rows up to which a step that reads no prompt is filled with guesses.
const GUESSING_ROWS: usize = 12;

struct Batch {
    llama: Llama,
    vocabulary: Vocabulary,
    longest_context: usize,
    prefixes: PrefixCache,
    sequences: Vec<Sequence>,
}

/// Loads the model when the first job comes, and works until the queue is closed.
pub(super) fn run(folder: &Path, config: Config, precision: Precision, jobs: &Receiver<Job>) {
    let Ok(first) = jobs.recv() else { return };
    match Batch::load(folder, config, precision) {
        Ok(mut batch) => {
            for job in std::iter::once(first).chain(jobs) {
                batch.admit(job);
                batch.work_until_idle(jobs);
            }
        }
        Err(cause) => {
            for job in std::iter::once(first).chain(jobs) {
                job.fail(GenerateError::Load(cause.clone()));
            }
        }
    }
}

impl Batch {
    fn load(folder: &Path, config: Config, precision: Precision) -> Result<Self, String> {
        Ok(Self {
            vocabulary: Vocabulary::load(folder)?,
            longest_context: config.max_position_embeddings,
            llama: Llama::load(&Weights::open(folder)?.at(precision), config).map_err(first_line)?,
            prefixes: PrefixCache::default(),
            sequences: Vec::new(),
        })
    }

    fn admit(&mut self, job: Job) {
        let context = self.longest_context.min(job.options.context as usize);
        match self.vocabulary.encode_prompt(&job.prompt, context) {
            Ok(prompt) => self.sequences.push(Sequence::new(job, prompt, context)),
            Err(error) => job.fail(error),
        }
    }

    fn work_until_idle(&mut self, jobs: &Receiver<Job>) {
        loop {
            for job in jobs.try_iter() {
                self.admit(job);
            }
            self.sequences.retain(|sequence| !sequence.is_done && !sequence.job.is_cancelled());
            if self.sequences.is_empty() {
                return;
            }
            // Inside the pool, so that each operation needn't wake it.
            if let Err(cause) = rayon::scope(|_| self.step()).map_err(first_line) {
                for sequence in self.sequences.drain(..) {
                    sequence.job.fail(GenerateError::Compute(cause.clone()));
                }
            }
        }
    }

    fn step(&mut self) -> candle_core::Result<()> {
        let mut active = active_sequences(&mut self.sequences);
        let was_decoding: Vec<bool> = active.iter().map(|sequence| sequence.is_decoding()).collect();
        let mut chunks = plan_chunks(&mut active, &self.prefixes);
        let all_predictions = self.llama.forward(&mut chunks)?;
        let sizes: Vec<(usize, usize)> = chunks.iter().map(|chunk| (chunk.rows, chunk.predictions)).collect();

        let mut next = 0;
        for (index, sequence) in active.into_iter().enumerate() {
            let (rows, predictions) = sizes[index];
            sequence.advance(&all_predictions[next..next + predictions], &self.vocabulary);
            next += predictions;
            let read_prompt = rows > 0 && !was_decoding[index];
            // A finished reply is the start of the conversation's next prompt.
            if read_prompt || sequence.is_done {
                self.prefixes.store(&sequence.cache);
            }
        }
        Ok(())
    }
}

/// A hand-typed message has the engine to itself.
fn active_sequences(sequences: &mut [Sequence]) -> Vec<&mut Sequence> {
    let is_interactive = |sequence: &Sequence| sequence.job.options.priority == Priority::Interactive;
    if sequences.iter().any(is_interactive) {
        sequences.iter_mut().filter(|sequence| is_interactive(sequence)).collect()
    } else {
        sequences.iter_mut().collect()
    }
}

/// One chunk for each sequence. The rows that decoding leaves go to prompts, oldest first, or else to guesses.
fn plan_chunks<'a>(active: &'a mut [&mut Sequence], prefixes: &PrefixCache) -> Vec<Chunk<'a>> {
    let decoding = active.iter().filter(|sequence| sequence.is_decoding()).count();
    let most_guesses = if decoding == active.len() { (GUESSING_ROWS / decoding).saturating_sub(1) } else { 0 };
    let mut prompt_rows = (decoding + LEAST_PROMPT_ROWS).max(STEP_ROWS).next_multiple_of(TILE) - decoding;
    let mut chunks = Vec::new();
    for sequence in active {
        if sequence.is_decoding() {
            chunks.push(sequence.decoding_chunk(most_guesses));
            continue;
        }
        if prompt_rows > 0 {
            prefixes.restore(&mut sequence.cache);
        }
        let chunk = sequence.prompt_chunk(prompt_rows);
        prompt_rows -= chunk.rows;
        chunks.push(chunk);
    }
    chunks
}
