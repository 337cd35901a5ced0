//! What every family of encoders is built from.

use crate::engine::kernel::{Linear, Weights};
use candle_core::{Result, Tensor, bail};
use serde_json::Value;

/// A family's forward pass.
pub(super) trait Network: Send + Sync {
    /// In tokens.
    fn longest_input(&self) -> usize;

    /// Each window's final states. The windows go through the linear layers together, with no padding.
    fn forward(&self, windows: &[Vec<u32>]) -> Result<Vec<Tensor>>;
}

pub(super) struct Norm {
    weight: Tensor,
    bias: Tensor,
    epsilon: f32,
}

impl Norm {
    pub fn of(&self, input: &Tensor) -> Result<Tensor> {
        candle_nn::ops::layer_norm(&input.contiguous()?, &self.weight, &self.bias, self.epsilon)
    }
}

/// Reads tensors from under the prefix that a checkpoint gives them all.
pub(super) struct Loader<'a> {
    weights: &'a Weights,
    root: &'static str,
    epsilon: f32,
}

impl<'a> Loader<'a> {
    pub fn new(weights: &'a Weights, config: &Value) -> Self {
        let is_root = |root: &&str| {
            ["word", "tok"].iter().any(|word| weights.has(&format!("{root}embeddings.{word}_embeddings.weight")))
        };
        let root = ["bert.", "distilbert.", "roberta.", "mpnet.", "deberta.", "model."].into_iter().find(is_root);
        let usual = match config["model_type"].as_str() {
            Some("modernbert") => config["norm_eps"].as_f64().unwrap_or(1e-5),
            Some("deberta-v2") => config["layer_norm_eps"].as_f64().unwrap_or(1e-7),
            _ => config["layer_norm_eps"].as_f64().unwrap_or(1e-12),
        };
        Self { weights, root: root.unwrap_or_default(), epsilon: usual as f32 }
    }

    /// For a classifier's head, which lies outside the prefix.
    pub fn at_the_top(self) -> Self {
        Self { root: "", ..self }
    }

    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        self.weights.float(&format!("{}{name}", self.root))
    }

    /// The layers under `prefix` as one, with their outputs side by side.
    pub fn linear(&self, prefix: &str, layers: &[&str]) -> Result<Linear> {
        self.weights.linear(&format!("{}{prefix}", self.root), layers)
    }

    pub fn norm(&self, name: &str) -> Result<Norm> {
        let part = |part: &str| self.tensor(&format!("{name}.{part}"));
        // The oldest checkpoints say gamma and beta, and the newest have no bias.
        let weight = part("weight").or_else(|_| part("gamma"))?;
        let bias = part("bias").or_else(|_| part("beta")).or_else(|_| weight.zeros_like())?;
        Ok(Norm { weight, bias, epsilon: self.epsilon })
    }
}

pub(super) fn require_gelu(config: &Value, keys: &[&str]) -> Result<()> {
    match keys.iter().filter_map(|key| config[key].as_str()).find(|activation| *activation != "gelu") {
        Some(other) => bail!("its activation is `{other}`, and only gelu is supported"),
        None => Ok(()),
    }
}

/// At least 1.
pub(super) fn count(config: &Value, keys: &[&str]) -> usize {
    keys.iter().find_map(|key| config[key].as_u64()).unwrap_or(1).max(1) as usize
}

/// Queries, keys and values, each as heads by tokens by size.
pub(super) fn by_head(projected: &Tensor, heads: usize) -> Result<[Tensor; 3]> {
    let (length, width) = projected.dims2()?;
    let parts = projected.reshape((length, 3, heads, width / 3 / heads))?.permute((1, 2, 0, 3))?.contiguous()?;
    Ok([parts.get(0)?, parts.get(1)?, parts.get(2)?])
}

pub(super) fn split_by_window(rows: &Tensor, windows: &[Vec<u32>]) -> Result<Vec<Tensor>> {
    let mut parts = Vec::new();
    let mut start = 0;
    for window in windows {
        parts.push(rows.narrow(0, start, window.len())?);
        start += window.len();
    }
    Ok(parts)
}
