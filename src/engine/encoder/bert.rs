//! The forward pass that BERT, DistilBERT, RoBERTa and MPNet share. They differ mostly in their tensors' names.

use crate::engine::kernel::{Linear, Pointwise, Weights};
use candle_core::{Device, IndexOp, Result, Tensor, bail};
use serde_json::Value;

/// A family's names for the parts of a layer.
struct Names {
    layers: &'static str,
    query_key_value: [&'static str; 3],
    attention_output: &'static str,
    attention_norm: &'static str,
    up: &'static str,
    down: &'static str,
    output_norm: &'static str,
}

const BERT: Names = Names {
    layers: "encoder.layer",
    query_key_value: ["attention.self.query", "attention.self.key", "attention.self.value"],
    attention_output: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    up: "intermediate.dense",
    down: "output.dense",
    output_norm: "output.LayerNorm",
};

const MPNET: Names = Names {
    query_key_value: ["attention.attn.q", "attention.attn.k", "attention.attn.v"],
    attention_output: "attention.attn.o",
    attention_norm: "attention.LayerNorm",
    ..BERT
};

const DISTILBERT: Names = Names {
    layers: "transformer.layer",
    query_key_value: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    attention_output: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    up: "ffn.lin1",
    down: "ffn.lin2",
    output_norm: "output_layer_norm",
};

struct Norm {
    weight: Tensor,
    bias: Tensor,
    epsilon: f32,
}

impl Norm {
    fn of(&self, input: &Tensor) -> Result<Tensor> {
        candle_nn::ops::layer_norm(input, &self.weight, &self.bias, self.epsilon)
    }
}

struct Layer {
    query_key_value: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    up: Linear,
    down: Linear,
    output_norm: Norm,
}

pub(super) struct Bert {
    words: Tensor,
    /// From the first real position on, with the first segment's embedding added.
    positions: Tensor,
    norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
    /// MPNet's bias for each bucket of distances between two tokens.
    distance_bias: Option<Tensor>,
}

/// Reads tensors from under the prefix that a checkpoint gives them all.
struct Loader<'a> {
    weights: &'a Weights,
    root: &'static str,
    epsilon: f32,
}

impl<'a> Loader<'a> {
    fn new(weights: &'a Weights, config: &Value) -> Self {
        let is_root = |root: &&str| weights.has(&format!("{root}embeddings.word_embeddings.weight"));
        let root = ["bert.", "distilbert.", "roberta.", "mpnet."].into_iter().find(is_root).unwrap_or_default();
        Self { weights, root, epsilon: config["layer_norm_eps"].as_f64().unwrap_or(1e-12) as f32 }
    }

    fn tensor(&self, name: &str) -> Result<Tensor> {
        self.weights.float(&format!("{}{name}", self.root))
    }

    fn norm(&self, name: &str) -> Result<Norm> {
        let part = |part: &str| self.tensor(&format!("{name}.{part}"));
        // The oldest checkpoints say gamma and beta.
        let weight = part("weight").or_else(|_| part("gamma"))?;
        let bias = part("bias").or_else(|_| part("beta"))?;
        Ok(Norm { weight, bias, epsilon: self.epsilon })
    }

    fn layer(&self, names: &Names, index: usize) -> Result<Layer> {
        let prefix = format!("{}.{index}.", names.layers);
        let linear = |parts: &[&str]| self.weights.linear(&format!("{}{prefix}", self.root), parts);
        Ok(Layer {
            query_key_value: linear(&names.query_key_value)?,
            attention_output: linear(&[names.attention_output])?,
            attention_norm: self.norm(&format!("{prefix}{}", names.attention_norm))?,
            up: linear(&[names.up])?,
            down: linear(&[names.down])?,
            output_norm: self.norm(&format!("{prefix}{}", names.output_norm))?,
        })
    }
}

/// The names of its weights, and the position of its first token.
fn architecture(config: &Value) -> Result<(Names, usize)> {
    Ok(match config["model_type"].as_str().unwrap_or_default() {
        "bert" => (BERT, 0),
        "distilbert" => (DISTILBERT, 0),
        "roberta" | "xlm-roberta" | "camembert" => (BERT, 2),
        "mpnet" => (MPNET, 2),
        other => bail!("its type is `{other}`, and encoders are bert, distilbert, roberta, xlm-roberta or mpnet"),
    })
}

/// Needs only `config.json`.
pub fn check_encoder_config(folder: &std::path::Path) -> std::result::Result<(), String> {
    architecture(&crate::engine::folder::read_json(folder, "config.json")?)
        .map(|_| ())
        .map_err(|error| error.to_string())
}

impl Bert {
    pub fn load(weights: &Weights, config: &Value) -> Result<Self> {
        let (names, first_position) = architecture(config)?;
        let activation = config["hidden_act"].as_str().or(config["activation"].as_str()).unwrap_or("gelu");
        if activation != "gelu" {
            bail!("its activation is `{activation}`, and only gelu is supported");
        }
        let count = |keys: [&str; 2]| keys.iter().find_map(|key| config[key].as_u64()).unwrap_or(1).max(1) as usize;
        let layer_count = count(["num_hidden_layers", "n_layers"]);

        let loader = Loader::new(weights, config);
        let mut positions = loader.tensor("embeddings.position_embeddings.weight")?.i(first_position..)?;
        if let Ok(segments) = loader.tensor("embeddings.token_type_embeddings.weight") {
            positions = positions.broadcast_add(&segments.i(0)?)?;
        }
        Ok(Self {
            words: loader.tensor("embeddings.word_embeddings.weight")?,
            positions,
            norm: loader.norm("embeddings.LayerNorm")?,
            layers: (0..layer_count).map(|index| loader.layer(&names, index)).collect::<Result<_>>()?,
            heads: count(["num_attention_heads", "n_heads"]),
            distance_bias: loader.tensor("encoder.relative_attention_bias.weight").ok(),
        })
    }

    pub fn longest_input(&self) -> usize {
        self.positions.dim(0).unwrap_or(0)
    }

    /// Each window's final states. The windows go through the linear layers together, with no padding.
    pub fn forward(&self, windows: &[Vec<u32>]) -> Result<Vec<Tensor>> {
        let tokens = Tensor::new(windows.concat(), &Device::Cpu)?;
        let places = Tensor::from_iter(windows.iter().flat_map(|window| 0..window.len() as u32), &Device::Cpu)?;
        let embedded = (self.words.index_select(&tokens, 0)? + self.positions.index_select(&places, 0)?)?;
        let mut state = self.norm.of(&embedded)?;
        for layer in &self.layers {
            let projected = split_by_window(&layer.query_key_value.forward(&state)?, windows)?;
            let attended = projected.iter().map(|window| self.attend(window)).collect::<Result<Vec<_>>>()?;
            let attended = layer.attention_output.forward(&Tensor::cat(&attended, 0)?)?;
            state = layer.attention_norm.of(&(attended + state)?)?;

            let widened = Pointwise::Gelu.of(&layer.up.forward(&state)?)?;
            state = layer.output_norm.of(&(layer.down.forward(&widened)? + state)?)?;
        }
        split_by_window(&state, windows)
    }

    fn attend(&self, projected: &Tensor) -> Result<Tensor> {
        let (length, width) = projected.dims2()?;
        let size = width / 3 / self.heads;
        let parts = projected.reshape((length, 3, self.heads, size))?.permute((1, 2, 0, 3))?.contiguous()?;
        let (queries, keys, values) = (parts.i(0)?, parts.i(1)?, parts.i(2)?);
        let mut scores = (queries / (size as f64).sqrt())?.matmul(&keys.t()?)?;
        if let Some(table) = &self.distance_bias {
            let buckets = (0..length * length).map(|pair| distance_bucket(pair / length, pair % length));
            let bias = table.index_select(&Tensor::from_iter(buckets, &Device::Cpu)?, 0)?;
            scores = (scores + bias.t()?.reshape((self.heads, length, length))?)?;
        }
        Pointwise::Softmax.of(&scores)?.matmul(&values)?.transpose(0, 1)?.reshape((length, width / 3))
    }
}

fn split_by_window(rows: &Tensor, windows: &[Vec<u32>]) -> Result<Vec<Tensor>> {
    let mut parts = Vec::new();
    let mut start = 0;
    for window in windows {
        parts.push(rows.narrow(0, start, window.len())?);
        start += window.len();
    }
    Ok(parts)
}

/// Sixteen buckets in each direction: eight exact distances, then eight that grow up to 128.
fn distance_bucket(from: usize, to: usize) -> u32 {
    let distance = from.abs_diff(to) as u32;
    let bucket = if distance < 8 { distance } else { (8 + ((distance as f32 / 8.0).log2() * 2.0) as u32).min(15) };
    bucket + if to > from { 16 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_exact_up_to_eight_and_share_the_last_bucket_from_128() {
        let back = |distance: usize| distance_bucket(distance, 0);
        assert_eq!([0, 7, 8, 11, 12, 16, 128, 500].map(back), [0, 7, 8, 8, 9, 10, 15, 15]);
        assert_eq!(distance_bucket(0, 3), 19);
    }
}
