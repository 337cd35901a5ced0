//! Reading a text with an encoder, window by window.

use super::bert::Bert;
use super::cache::{Entry, ReadingCache, Readings};
use super::head::Head;
use super::modernbert::ModernBert;
use super::parts::Network;
use super::pooling::Pooling;
use super::windows::Windows;
use crate::digest::digest;
use crate::engine::Precision;
use crate::engine::folder::read_json;
use crate::engine::kernel::{Weights, first_line};
use crate::sync::locked;
use candle_core::{D, Tensor};
use rayon::prelude::*;
use serde_json::Value;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

const EMBEDDING_WINDOW: usize = 126;
const CLASSIFIER_WINDOW: usize = 254;
/// Tokens in one forward pass: enough to be worth reading the weights for, and few enough to stay in the cache.
const PASS_TOKENS: usize = 160;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Embedding,
    Classifying,
}

pub struct Encoder {
    pub labels: Vec<String>,
    network: Box<dyn Network>,
    windows: Windows,
    output: Output,
    cache: Mutex<ReadingCache>,
}

/// How the final states of a window's tokens become one vector.
enum Output {
    Embedding(Pooling),
    OneLabel(Head),
    AnyLabels(Head),
}

/// Needs only `config.json`.
pub fn check_encoder_config(folder: &Path) -> Result<(), String> {
    let config: Value = read_json(folder, "config.json")?;
    if config["model_type"] == "modernbert" { ModernBert::check_config(&config) } else { Bert::check_config(&config) }
        .map_err(first_line)
}

impl Encoder {
    /// Blocks while it reads the files.
    pub fn load(folder: &Path, purpose: Purpose, precision: Precision) -> Result<Self, String> {
        // Some classifiers are known to lose much by rounding, and a missed attack would not show it.
        let precision = if purpose == Purpose::Embedding { precision } else { Precision::Exact };
        let (config, weights): (Value, _) = (read_json(folder, "config.json")?, Weights::open(folder)?.at(precision));
        let network: Box<dyn Network> = match config["model_type"].as_str() {
            Some("modernbert") => Box::new(ModernBert::load(&weights, &config).map_err(first_line)?),
            _ => Box::new(Bert::load(&weights, &config).map_err(first_line)?),
        };
        // Each window also has an opening and a closing token.
        let longest = network.longest_input().saturating_sub(2);
        if purpose == Purpose::Embedding {
            let (output, windows) =
                (Output::Embedding(Pooling::load(folder)?), Windows::load(folder, EMBEDDING_WINDOW.min(longest))?);
            return Ok(Self {
                labels: Vec::new(),
                network,
                windows: windows.with_sentences(),
                output,
                cache: Mutex::default(),
            });
        }
        let head = Head::load(&weights, &config).map_err(first_line)?;
        // `transformers` leaves out the names that it would make up itself.
        let label = |index: usize| {
            config["id2label"][index.to_string()].as_str().map_or(format!("LABEL_{index}"), str::to_owned)
        };
        let labels: Vec<String> = (0..head.label_count).map(label).collect();
        let are_independent = config["problem_type"] == "multi_label_classification" || labels.len() == 1;
        let output = if are_independent { Output::AnyLabels(head) } else { Output::OneLabel(head) };
        Ok(Self {
            labels,
            network,
            windows: Windows::load(folder, CLASSIFIER_WINDOW.min(longest))?,
            output,
            cache: Mutex::default(),
        })
    }

    /// Whether it knows the script that most of a text is in.
    pub fn can_read(&self, text: &str) -> bool {
        self.windows.can_read(text)
    }

    /// Blocks while it computes. The first reading is of the text's start, and of all of a short text.
    pub fn read(&self, text: &str) -> Result<Readings, String> {
        let key = digest(text);
        if let Some(known) = locked(&self.cache).get(&key) {
            return Ok(known.readings.clone());
        }
        let started = Instant::now();
        let windows = self.windows.of(text)?;
        let passes = group_into_passes(&windows);
        // Inside the pool, so that each operation of a single pass needn't wake it.
        let by_pass: candle_core::Result<Vec<_>> =
            rayon::scope(|_| passes.par_iter().map(|pass| self.read_pass(pass)).collect());
        let readings = Arc::new(by_pass.map_err(first_line)?.concat());
        let micros = started.elapsed().as_micros() as u64;
        locked(&self.cache).insert(key, Entry { readings: readings.clone(), micros });
        Ok(readings)
    }

    fn read_pass(&self, windows: &[Vec<u32>]) -> candle_core::Result<Vec<Vec<f32>>> {
        self.network.forward(windows)?.iter().map(|states| self.output.of(states)?.to_vec1()).collect()
    }

    /// What it took to read a text that is now cached, or 0.
    pub fn micros_saved(&self, text: &str) -> u64 {
        locked(&self.cache).get(&digest(text)).map_or(0, |known| known.micros)
    }
}

impl Output {
    fn of(&self, states: &Tensor) -> candle_core::Result<Tensor> {
        match self {
            Self::Embedding(pooling) => pooling.of(states),
            Self::OneLabel(head) => candle_nn::ops::softmax(&head.logits(states)?, D::Minus1),
            Self::AnyLabels(head) => candle_nn::ops::sigmoid(&head.logits(states)?),
        }
    }
}

/// Neighbouring windows, up to `PASS_TOKENS` together. A longer window has a pass to itself.
fn group_into_passes(windows: &[Vec<u32>]) -> Vec<&[Vec<u32>]> {
    let mut passes = Vec::new();
    let (mut start, mut tokens) = (0, 0);
    for (index, window) in windows.iter().enumerate() {
        if index > start && tokens + window.len() > PASS_TOKENS {
            passes.push(&windows[start..index]);
            (start, tokens) = (index, 0);
        }
        tokens += window.len();
    }
    if start < windows.len() {
        passes.push(&windows[start..]);
    }
    passes
}

/// The cosine of the closest pair of embeddings.
pub fn similarity(left: &[Vec<f32>], right: &[Vec<f32>]) -> f64 {
    let mut closest = -1f32;
    for a in left {
        for b in right {
            closest = closest.max(a.iter().zip(b).map(|(a, b)| a * b).sum());
        }
    }
    closest.min(1.0).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_window_is_in_one_pass_even_if_it_is_longer_than_a_pass() {
        let windows = [200, 100, 60, 1, 200].map(|length| vec![0; length]);
        let lengths = |pass: &[Vec<u32>]| pass.iter().map(Vec::len).collect::<Vec<_>>();
        let passes: Vec<_> = group_into_passes(&windows).into_iter().map(lengths).collect();
        assert_eq!(passes, [vec![200], vec![100, 60], vec![1], vec![200]]);
    }

    #[test]
    fn two_texts_are_as_similar_as_their_closest_windows() {
        let (east, north, west) = (vec![1.0, 0.0], vec![0.0, 1.0], vec![-1.0, 0.0]);
        assert_eq!(similarity(&[west.clone(), north], std::slice::from_ref(&east)), 0.0);
        assert_eq!(similarity(&[west, east.clone()], &[east]), 1.0);
    }
}
