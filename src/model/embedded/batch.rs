//! The engine's loop. Each step decodes every running sequence and reads a little of the waiting prompts.

use super::guess;
use super::llama::{Config, Llama, Piece};
use super::memory::{Memory, Prefixes};
use crate::model::kernel::{TILE, Weights, first_line};
use crate::model::{Finish, Priority, Reply, Sampling, hub};
use crate::random::Random;
use serde_json::Value;
use std::path::Path;
use std::sync::mpsc::Receiver;
use tokenizers::Tokenizer;
use tokio::sync::mpsc::UnboundedSender;

/// Rows in a step. The products run at full speed from about here, and smaller steps leave less of a long
/// reply to be generated alone at the end.
const STEP_ROWS: usize = 24;
const LEAST_PROMPT_ROWS: usize = 12;
/// Rows up to which a step that reads no prompt is filled with guesses.
const GUESSING_ROWS: usize = 12;
/// No token is longer, so a prompt over this many bytes for each token of context needs no tokenizing.
const LONGEST_TOKEN_BYTES: usize = 128;

pub(super) struct Job {
    pub prompt: String,
    pub sampling: Sampling,
    pub seed: u32,
    pub priority: Priority,
    /// Closing this cancels the job.
    pub progress: UnboundedSender<Progress>,
}

pub(super) enum Progress {
    Text(String),
    Done(Reply),
}

impl Job {
    fn end(&self, reply: Reply) {
        // Nobody listens to a cancelled job.
        let _ = self.progress.send(Progress::Done(reply));
    }
}

struct Sequence {
    job: Job,
    memory: Memory,
    prompt_tokens: usize,
    /// The length at which the budget or the context is used up.
    limit: usize,
    random: Random,
    shown_bytes: usize,
    done: bool,
}

struct Engine {
    llama: Llama,
    tokenizer: Tokenizer,
    stop_tokens: Vec<u32>,
    longest_context: usize,
    prefixes: Prefixes,
    sequences: Vec<Sequence>,
}

pub(super) fn serve(folder: &Path, config: Config, jobs: &Receiver<Job>) {
    let Ok(first) = jobs.recv() else { return };
    let mut engine = match Engine::load(folder, config) {
        Ok(engine) => engine,
        Err(cause) => {
            return std::iter::once(first)
                .chain(jobs)
                .for_each(|job| job.end(Reply::failed(format!("can't load the model: {cause}"))));
        }
    };
    engine.admit(first);
    loop {
        jobs.try_iter().for_each(|job| engine.admit(job));
        engine.sequences.retain(|sequence| !sequence.done && !sequence.job.progress.is_closed());
        if engine.sequences.is_empty() {
            let Ok(job) = jobs.recv() else { return };
            engine.admit(job);
        // Inside the pool, so that each operation needn't wake it.
        } else if let Err(error) = rayon::scope(|_| engine.step()).map_err(first_line) {
            engine.sequences.drain(..).for_each(|sequence| sequence.job.end(Reply::failed(&error)));
        }
    }
}

impl Engine {
    fn load(folder: &Path, config: Config) -> Result<Self, String> {
        let tokenizer =
            Tokenizer::from_file(folder.join("tokenizer.json")).map_err(|error| format!("tokenizer.json: {error}"))?;
        let read = |file| hub::read_json::<Value>(folder, file).unwrap_or_default();
        let mut stop_tokens = Vec::from_iter(
            read("tokenizer_config.json")["eos_token"].as_str().and_then(|token| tokenizer.token_to_id(token)),
        );
        for ids in ["config.json", "generation_config.json"].map(|file| read(file)["eos_token_id"].clone()) {
            stop_tokens.extend(
                ids.as_array().unwrap_or(&vec![ids.clone()]).iter().filter_map(|id| u32::try_from(id.as_u64()?).ok()),
            );
        }
        let longest_context = config.max_position_embeddings;
        let llama = Llama::load(&Weights::open(folder)?, config).map_err(first_line)?;
        Ok(Self {
            llama,
            tokenizer,
            stop_tokens,
            longest_context,
            prefixes: Prefixes::default(),
            sequences: Vec::new(),
        })
    }

    fn admit(&mut self, job: Job) {
        let context = self.longest_context.min(job.sampling.context as usize);
        let overflow = || Reply {
            finish: Finish::Overflow(format!("the prompt is longer than the context of {context} tokens")),
            ..Reply::default()
        };
        if job.prompt.len() > context * LONGEST_TOKEN_BYTES {
            return job.end(overflow());
        }
        let tokens = match self.tokenizer.encode_fast(job.prompt.as_str(), false) {
            Ok(encoding) if encoding.len() >= context => return job.end(overflow()),
            Ok(encoding) if encoding.is_empty() => return job.end(Reply::failed("the prompt is empty")),
            Ok(encoding) => encoding.get_ids().to_vec(),
            Err(error) => return job.end(Reply::failed(error)),
        };
        self.sequences.push(Sequence {
            prompt_tokens: tokens.len(),
            limit: context.min(tokens.len() + job.sampling.max_tokens as usize),
            random: Random::new(job.seed.into(), &job.prompt),
            memory: Memory { tokens, ..Memory::default() },
            shown_bytes: 0,
            done: false,
            job,
        });
    }

    fn step(&mut self) -> candle_core::Result<()> {
        // A hand-typed message has the engine to itself.
        let urgent = self.sequences.iter().any(|sequence| sequence.job.priority == Priority::Interactive);
        let mut active: Vec<&mut Sequence> = self
            .sequences
            .iter_mut()
            .filter(|sequence| !urgent || sequence.job.priority == Priority::Interactive)
            .collect();
        let decoding = active.iter().filter(|sequence| sequence.is_decoding()).count();
        let most_guesses = if decoding == active.len() { (GUESSING_ROWS / decoding).saturating_sub(1) } else { 0 };
        let mut prompt_rows = (decoding + LEAST_PROMPT_ROWS).max(STEP_ROWS).next_multiple_of(TILE) - decoding;
        let mut pieces = Vec::new();
        for sequence in &mut active {
            let (is_decoding, memory) = (sequence.is_decoding(), &mut sequence.memory);
            let (rows, predictions) = if is_decoding {
                let room = sequence.limit - memory.tokens.len() - 1;
                let guesses = guess::next_tokens(&memory.tokens, most_guesses.min(room));
                memory.tokens.extend(&guesses);
                (1 + guesses.len(), 1 + guesses.len())
            } else if prompt_rows > 0 {
                self.prefixes.recall(memory);
                let unread = sequence.prompt_tokens - memory.read;
                let rows = prompt_rows.min(unread);
                prompt_rows -= rows;
                (rows, usize::from(rows == unread))
            } else {
                (0, 0)
            };
            pieces.push(Piece { memory, rows, predictions });
        }
        let mut all_logits = self.llama.forward(&mut pieces)?.into_iter();
        let sizes: Vec<_> = pieces.iter().map(|piece| (piece.rows, piece.predictions)).collect();
        for (sequence, (rows, predictions)) in active.into_iter().zip(sizes) {
            let read_prompt = rows > 0 && sequence.memory.read <= sequence.prompt_tokens;
            let logits: Vec<_> = all_logits.by_ref().take(predictions).collect();
            sequence.advance(&logits, &self.stop_tokens, &self.tokenizer);
            // A finished reply is the start of the conversation's next prompt.
            if read_prompt || sequence.done {
                self.prefixes.remember(&sequence.memory);
            }
        }
        Ok(())
    }
}

impl Sequence {
    fn is_decoding(&self) -> bool {
        self.memory.read >= self.prompt_tokens
    }

    /// Chooses a token from each of the logits, for as long as the guesses that those came from were right.
    fn advance(&mut self, logits: &[Vec<f32>], stop_tokens: &[u32], tokenizer: &Tokenizer) {
        let guesses = self.memory.tokens.split_off(self.memory.tokens.len() - logits.len().saturating_sub(1));
        self.memory.read -= guesses.len();
        for (index, logits) in logits.iter().enumerate() {
            let token = choose(logits, self.job.sampling.temperature, &mut self.random);
            self.push(token, stop_tokens.contains(&token), tokenizer);
            if self.done || guesses.get(index) != Some(&token) {
                break;
            }
            self.memory.read += 1;
        }
    }

    fn push(&mut self, token: u32, is_stop: bool, tokenizer: &Tokenizer) {
        if !is_stop {
            self.memory.tokens.push(token);
        }
        let generated = &self.memory.tokens[self.prompt_tokens..];
        let content = tokenizer.decode(generated, false).unwrap_or_default();
        // A token can end in the middle of a character.
        if let Some(new) = content.get(self.shown_bytes..).filter(|new| !new.is_empty() && !new.ends_with('\u{fffd}')) {
            let _ = self.job.progress.send(Progress::Text(new.to_owned()));
            self.shown_bytes = content.len();
        }
        self.done = is_stop || self.memory.tokens.len() >= self.limit;
        if self.done {
            self.job.end(Reply {
                content,
                finish: if is_stop { Finish::Stop } else { Finish::Length },
                prompt_tokens: Some(self.prompt_tokens as u64),
                completion_tokens: Some(generated.len() as u64),
                ..Reply::default()
            });
        }
    }
}

fn choose(logits: &[f32], temperature: f64, random: &mut Random) -> u32 {
    let (best, largest) = logits
        .iter()
        .enumerate()
        .fold((0, f32::MIN), |best, (token, &logit)| if logit > best.1 { (token, logit) } else { best });
    if temperature <= 0.0 {
        return best as u32;
    }
    let weights: Vec<f64> = logits.iter().map(|logit| (f64::from(logit - largest) / temperature).exp()).collect();
    let mut left = random.unit() * weights.iter().sum::<f64>();
    let drawn = weights.iter().position(|weight| {
        left -= weight;
        left < 0.0
    });
    drawn.unwrap_or(best) as u32
}
