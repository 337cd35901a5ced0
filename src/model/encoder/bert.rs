//! The forward pass that BERT, DistilBERT, RoBERTa and MPNet share. They differ mostly in their tensors' names.

use crate::model::kernel::{Linear, Pointwise, Weights};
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

impl Bert {
    pub fn load(weights: &Weights, config: &Value) -> Result<Self> {
        let (names, first_position) = match config["model_type"].as_str().unwrap_or_default() {
            "bert" => (BERT, 0),
            "distilbert" => (DISTILBERT, 0),
            "roberta" | "xlm-roberta" | "camembert" => (BERT, 2),
            "mpnet" => (MPNET, 2),
            other => bail!("its type is `{other}`, and encoders are bert, distilbert, roberta, xlm-roberta or mpnet"),
        };
        if let Some(other) =
            config["hidden_act"].as_str().or(config["activation"].as_str()).filter(|name| *name != "gelu")
        {
            bail!("its activation is `{other}`, and only gelu is supported");
        }
        let number = |keys: [&str; 2]| keys.iter().find_map(|key| config[key].as_u64()).unwrap_or(1).max(1) as usize;
        let is_root = |root: &&str| weights.has(&format!("{root}embeddings.word_embeddings.weight"));
        let root = ["bert.", "distilbert.", "roberta.", "mpnet."].into_iter().find(is_root).unwrap_or_default();
        let tensor = |name: &str| weights.float(&format!("{root}{name}"));
        let norm = |name: &str| -> Result<Norm> {
            // The oldest checkpoints say gamma and beta.
            let part =
                |new: &str, old: &str| tensor(&format!("{name}.{new}")).or_else(|_| tensor(&format!("{name}.{old}")));
            Ok(Norm {
                weight: part("weight", "gamma")?,
                bias: part("bias", "beta")?,
                epsilon: config["layer_norm_eps"].as_f64().unwrap_or(1e-12) as f32,
            })
        };
        let layer = |index: usize| {
            let name = format!("{}.{index}.", names.layers);
            let linear = |parts: &[&str]| weights.linear(&format!("{root}{name}"), parts);
            Ok(Layer {
                query_key_value: linear(&names.query_key_value)?,
                attention_output: linear(&[names.attention_output])?,
                attention_norm: norm(&format!("{name}{}", names.attention_norm))?,
                up: linear(&[names.up])?,
                down: linear(&[names.down])?,
                output_norm: norm(&format!("{name}{}", names.output_norm))?,
            })
        };
        let mut positions = tensor("embeddings.position_embeddings.weight")?.i(first_position..)?;
        if let Ok(segments) = tensor("embeddings.token_type_embeddings.weight") {
            positions = positions.broadcast_add(&segments.i(0)?)?;
        }
        Ok(Self {
            words: tensor("embeddings.word_embeddings.weight")?,
            positions,
            norm: norm("embeddings.LayerNorm")?,
            layers: (0..number(["num_hidden_layers", "n_layers"])).map(layer).collect::<Result<_>>()?,
            heads: number(["num_attention_heads", "n_heads"]),
            distance_bias: tensor("encoder.relative_attention_bias.weight").ok(),
        })
    }

    pub fn longest_input(&self) -> usize {
        self.positions.dim(0).unwrap_or(0)
    }

    /// Each window's final states. The windows go through the linear layers together, with no padding.
    pub fn forward(&self, windows: &[Vec<u32>]) -> Result<Vec<Tensor>> {
        let tokens = Tensor::new(windows.concat(), &Device::Cpu)?;
        let places = Tensor::from_iter(windows.iter().flat_map(|window| 0..window.len() as u32), &Device::Cpu)?;
        let split = |all: &Tensor| -> Result<Vec<Tensor>> {
            let spans = windows
                .iter()
                .scan(0, |start, window| Some((std::mem::replace(start, *start + window.len()), window.len())));
            spans.map(|(start, length)| all.narrow(0, start, length)).collect()
        };
        let mut state =
            self.norm.of(&(self.words.index_select(&tokens, 0)? + self.positions.index_select(&places, 0)?)?)?;
        for layer in &self.layers {
            let attended = split(&layer.query_key_value.forward(&state)?)?
                .iter()
                .map(|window| self.attend(window))
                .collect::<Result<Vec<_>>>()?;
            state = layer.attention_norm.of(&(layer.attention_output.forward(&Tensor::cat(&attended, 0)?)? + state)?)?;
            let fed = layer.down.forward(&Pointwise::Gelu.of(&layer.up.forward(&state)?)?)?;
            state = layer.output_norm.of(&(fed + state)?)?;
        }
        split(&state)
    }

    fn attend(&self, projected: &Tensor) -> Result<Tensor> {
        let (length, width) = projected.dims2()?;
        let size = width / 3 / self.heads;
        let parts = projected.reshape((length, 3, self.heads, size))?.permute((1, 2, 0, 3))?.contiguous()?;
        let mut scores = (parts.i(0)? / (size as f64).sqrt())?.matmul(&parts.i(1)?.t()?)?;
        if let Some(bias) = &self.distance_bias {
            let buckets = (0..length * length).map(|pair| distance_bucket(pair / length, pair % length));
            scores = (scores
                + bias
                    .index_select(&Tensor::from_iter(buckets, &Device::Cpu)?, 0)?
                    .t()?
                    .reshape((self.heads, length, length))?)?;
        }
        Pointwise::Softmax.of(&scores)?.matmul(&parts.i(2)?)?.transpose(0, 1)?.reshape((length, width / 3))
    }
}

/// Sixteen buckets in each direction: eight exact distances, then eight that grow up to 128.
fn distance_bucket(from: usize, to: usize) -> u32 {
    let distance = from.abs_diff(to) as u32;
    let bucket = if distance < 8 { distance } else { (8 + ((distance as f32 / 8.0).log2() * 2.0) as u32).min(15) };
    bucket + if to > from { 16 } else { 0 }
}

/// A sequence classifier's last two layers.
pub(super) struct Head {
    hidden: Linear,
    activation: fn(&Tensor) -> Result<Tensor>,
    output: Linear,
}

impl Head {
    pub fn load(weights: &Weights) -> Result<Self> {
        let (hidden, activation, output): (_, fn(&Tensor) -> Result<Tensor>, _) =
            if weights.has("pre_classifier.weight") {
                ("pre_classifier", Tensor::relu, "classifier")
            } else if weights.has("classifier.dense.weight") {
                ("classifier.dense", Tensor::tanh, "classifier.out_proj")
            } else {
                ("bert.pooler.dense", Tensor::tanh, "classifier")
            };
        Ok(Self { hidden: weights.linear("", &[hidden])?, activation, output: weights.linear("", &[output])? })
    }

    pub fn logits(&self, states: &Tensor) -> Result<Tensor> {
        self.output.forward(&(self.activation)(&self.hidden.forward(&states.narrow(0, 0, 1)?)?)?)?.squeeze(0)
    }
}
