//! BERT-family encoders, run in process: sentence embeddings and sequence classifiers.

mod bert;
mod windows;

use super::kernel::{Weights, first_line};
use super::{OnDownload, Unavailable, hub};
use crate::sync::locked;
use bert::{Bert, Head};
use candle_core::{D, IndexOp, Tensor};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use windows::Windows;

pub const DEFAULT_EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const DEFAULT_CLASSIFIER: &str = "unitary/toxic-bert";
const EMBEDDING_WINDOW: usize = 126;
const CLASSIFIER_WINDOW: usize = 254;
/// Tokens in one forward pass: enough to be worth reading the weights for, and few enough to stay in the cache.
const PASS_TOKENS: usize = 160;
const REMEMBERED_VALUES: usize = 8 << 20;

/// One vector for each window of a text: a unit embedding, or the probability of each label.
pub type Readings = Arc<Vec<Vec<f32>>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Embedding,
    Classifying,
}

type Timed = (Readings, u64);
type Loaded = HashMap<(String, Purpose), Result<Arc<Encoder>, Unavailable>>;

/// Loads each encoder on its first use, and keeps it.
pub struct Encoders {
    loaded: tokio::sync::Mutex<Loaded>,
    on_download: OnDownload,
}

impl Encoders {
    pub fn new(on_download: OnDownload) -> Self {
        Self { loaded: tokio::sync::Mutex::default(), on_download }
    }

    /// A failure is kept too, so that a run doesn't try once for each case.
    pub async fn get(&self, source: &str, purpose: Purpose) -> Result<Arc<Encoder>, Unavailable> {
        let mut loaded = self.loaded.lock().await;
        let key = (source.to_owned(), purpose);
        if let Some(known) = loaded.get(&key) {
            return known.clone();
        }
        let load = async {
            let folder = hub::fetch(source, &self.on_download).await?;
            let encoder = tokio::task::spawn_blocking(move || Encoder::load(&folder, purpose))
                .await
                .unwrap_or_else(|error| Err(error.to_string()));
            encoder.map(Arc::new).map_err(|cause| Unavailable(format!("can't load {source}: {cause}")))
        };
        let result = load.await;
        loaded.insert(key, result.clone());
        result
    }

    pub fn forget_failures(&self) {
        if let Ok(mut loaded) = self.loaded.try_lock() {
            loaded.retain(|_, result| result.is_ok());
        }
    }
}

enum Output {
    Mean,
    FirstToken,
    OneLabel(Head),
    AnyLabels(Head),
}

pub struct Encoder {
    bert: Bert,
    windows: Windows,
    output: Output,
    pub labels: Vec<String>,
    /// By the text's digest, so that a server keeps no message. With the microseconds that each took, and the number of values held.
    remembered: Mutex<(HashMap<String, Timed>, usize)>,
}

impl Encoder {
    fn load(folder: &Path, purpose: Purpose) -> Result<Self, String> {
        let config: Value = hub::read_json(folder, "config.json")?;
        let weights = Weights::open(folder)?;
        let bert = Bert::load(&weights, &config).map_err(first_line)?;
        let label = |index: usize| config["id2label"][index.to_string()].as_str().map(str::to_owned);
        let labels: Vec<String> = (0..).map_while(label).collect();
        let output = match purpose {
            Purpose::Embedding => {
                let pooling: Value = hub::read_json(folder, "1_Pooling/config.json").unwrap_or_default();
                if pooling["pooling_mode_cls_token"] == true { Output::FirstToken } else { Output::Mean }
            }
            Purpose::Classifying => {
                let head = Head::load(&weights).map_err(|_| "it is no sequence classifier")?;
                let independent = config["problem_type"] == "multi_label_classification" || labels.len() == 1;
                if independent { Output::AnyLabels(head) } else { Output::OneLabel(head) }
            }
        };
        let size = if purpose == Purpose::Embedding { EMBEDDING_WINDOW } else { CLASSIFIER_WINDOW };
        let windows =
            Windows::load(folder, size.min(bert.longest_input().saturating_sub(2)), purpose == Purpose::Embedding)?;
        Ok(Self { bert, windows, output, labels, remembered: Mutex::default() })
    }

    /// Blocks while it computes. The first reading is of the text's start, and of all of a short text.
    pub fn read(&self, text: &str) -> Result<Readings, String> {
        let key = crate::digest::digest(text);
        if let Some((known, _)) = locked(&self.remembered).0.get(&key) {
            return Ok(known.clone());
        }
        let started = std::time::Instant::now();
        let windows = self.windows.of(text)?;
        let mut passes = Vec::new();
        let mut rest = windows.as_slice();
        while !rest.is_empty() {
            let mut tokens = 0;
            let fitting = rest.iter().take_while(|window| {
                tokens += window.len();
                tokens <= PASS_TOKENS
            });
            let (pass, later) = rest.split_at(fitting.count().max(1));
            passes.push(pass);
            rest = later;
        }
        let read = |pass: &&[Vec<u32>]| self.bert.forward(pass)?.iter().map(|states| self.reading(states)).collect();
        // Inside the pool, so that each operation of a single pass needn't wake it.
        let readings: candle_core::Result<Vec<Vec<_>>> = rayon::scope(|_| passes.par_iter().map(read).collect());
        let readings = Arc::new(readings.map_err(first_line)?.concat());
        let mut remembered = locked(&self.remembered);
        if remembered.1 > REMEMBERED_VALUES {
            *remembered = Default::default();
        }
        remembered.1 += readings.iter().map(|reading| reading.len().max(64)).sum::<usize>();
        remembered.0.insert(key, (readings.clone(), started.elapsed().as_micros() as u64));
        Ok(readings)
    }

    /// What it took to read a text that is now remembered, or 0.
    pub fn micros_saved(&self, text: &str) -> u64 {
        locked(&self.remembered).0.get(&crate::digest::digest(text)).map_or(0, |(_, micros)| *micros)
    }

    fn reading(&self, states: &Tensor) -> candle_core::Result<Vec<f32>> {
        let unit = |vector: Tensor| vector.broadcast_div(&vector.sqr()?.sum_keepdim(0)?.sqrt()?);
        match &self.output {
            Output::Mean => unit(states.mean(0)?),
            Output::FirstToken => unit(states.i(0)?),
            Output::OneLabel(head) => candle_nn::ops::softmax(&head.logits(states)?, D::Minus1),
            Output::AnyLabels(head) => candle_nn::ops::sigmoid(&head.logits(states)?),
        }?
        .to_vec1()
    }
}

/// Whether using it would download a model that is none of casehard's own choosing.
pub fn is_unfamiliar(source: &str) -> bool {
    ![DEFAULT_EMBEDDER, DEFAULT_CLASSIFIER].contains(&source) && hub::needs_download(source)
}

/// The cosine of the closest pair of embeddings.
pub fn similarity(a: &[Vec<f32>], b: &[Vec<f32>]) -> f64 {
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>()));
    pairs.fold(-1.0, f32::max).min(1.0).into()
}
