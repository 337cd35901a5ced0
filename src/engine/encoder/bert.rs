//! The forward pass that BERT, DistilBERT, RoBERTa, MPNet and DeBERTa share. They differ mostly in their tensors' names.

use super::deberta::{Convolution, Distances, LayerDistances};
use super::parts::{Loader, Network, Norm, by_head, count, require_gelu, split_by_window};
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

const DEBERTA: Names = Names {
    query_key_value: ["attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"],
    ..BERT
};

struct Layer {
    query_key_value: Linear,
    distances: Option<LayerDistances>,
    attention_output: Linear,
    attention_norm: Norm,
    up: Linear,
    down: Linear,
    output_norm: Norm,
}

pub(super) struct Bert {
    words: Tensor,
    /// From the first real position on. DeBERTa-v3 has none.
    positions: Option<Tensor>,
    first_segment: Option<Tensor>,
    /// Where the embeddings are narrower than the layers.
    widening: Option<Linear>,
    norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
    longest_input: usize,
    /// MPNet's bias for each bucket of distances between two tokens.
    distance_bias: Option<Tensor>,
    convolution: Option<Convolution>,
}

impl Layer {
    fn load(loader: &Loader, names: &Names, index: usize, distances: Option<&Distances>) -> Result<Self> {
        let prefix = format!("{}.{index}.", names.layers);
        Ok(Self {
            query_key_value: loader.linear(&prefix, &names.query_key_value)?,
            distances: distances.map(|distances| distances.of_layer(loader, &prefix)).transpose()?,
            attention_output: loader.linear(&prefix, &[names.attention_output])?,
            attention_norm: loader.norm(&format!("{prefix}{}", names.attention_norm))?,
            up: loader.linear(&prefix, &[names.up])?,
            down: loader.linear(&prefix, &[names.down])?,
            output_norm: loader.norm(&format!("{prefix}{}", names.output_norm))?,
        })
    }
}

/// The names of its weights, and the position of its first token.
fn architecture(config: &Value) -> Result<(Names, usize)> {
    require_gelu(config, &["hidden_act", "activation"])?;
    Ok(match config["model_type"].as_str().unwrap_or_default() {
        "bert" => (BERT, 0),
        "distilbert" => (DISTILBERT, 0),
        "roberta" | "xlm-roberta" | "camembert" => (BERT, 2),
        "mpnet" => (MPNET, 2),
        "deberta-v2" => (DEBERTA, 0),
        other => bail!(
            "its type is `{other}`, and encoders are bert, distilbert, roberta, xlm-roberta, mpnet, deberta-v2 (which is v3's too) or modernbert"
        ),
    })
}

impl Bert {
    pub fn check_config(config: &Value) -> Result<()> {
        architecture(config).map(|_| ())
    }

    pub fn load(weights: &Weights, config: &Value) -> Result<Self> {
        let (names, first_position) = architecture(config)?;
        let (loader, heads) = (Loader::new(weights, config), count(config, &["num_attention_heads", "n_heads"]));
        let positions = match config["position_biased_input"] == false {
            true => None,
            false => Some(loader.tensor("embeddings.position_embeddings.weight")?.i(first_position..)?),
        };
        let distances = Distances::load(&loader, config, heads)?;
        let layer = |index| Layer::load(&loader, &names, index, distances.as_ref());
        Ok(Self {
            words: loader.tensor("embeddings.word_embeddings.weight")?,
            longest_input: positions
                .as_ref()
                .map_or(Ok(count(config, &["max_position_embeddings"])), |all| all.dim(0))?,
            positions,
            first_segment: loader.tensor("embeddings.token_type_embeddings.weight").and_then(|all| all.get(0)).ok(),
            widening: loader.linear("embeddings.", &["embed_proj"]).ok(),
            norm: loader.norm("embeddings.LayerNorm")?,
            layers: (0..count(config, &["num_hidden_layers", "n_layers"])).map(layer).collect::<Result<_>>()?,
            heads,
            distance_bias: loader.tensor("encoder.relative_attention_bias.weight").ok(),
            convolution: Convolution::load(&loader, config)?,
        })
    }

    fn embed(&self, windows: &[Vec<u32>]) -> Result<Tensor> {
        let mut embedded = self.words.index_select(&Tensor::new(windows.concat(), &Device::Cpu)?, 0)?;
        if let Some(positions) = &self.positions {
            let places = Tensor::from_iter(windows.iter().flat_map(|window| 0..window.len() as u32), &Device::Cpu)?;
            embedded = (embedded + positions.index_select(&places, 0)?)?;
        }
        if let Some(segment) = &self.first_segment {
            embedded = embedded.broadcast_add(segment)?;
        }
        if let Some(widening) = &self.widening {
            embedded = widening.forward(&embedded)?;
        }
        self.norm.of(&embedded)
    }

    fn attend(&self, layer: &Layer, projected: &Tensor) -> Result<Tensor> {
        let [queries, keys, values] = by_head(projected, self.heads)?;
        let (_, length, size) = queries.dims3()?;
        let mut scores = match &layer.distances {
            Some(distances) => distances.scores(&queries, &keys)?,
            None => (queries / (size as f64).sqrt())?.matmul(&keys.t()?)?,
        };
        if let Some(table) = &self.distance_bias {
            let buckets = (0..length * length).map(|pair| distance_bucket(pair / length, pair % length));
            let bias = table.index_select(&Tensor::from_iter(buckets, &Device::Cpu)?, 0)?;
            scores = (scores + bias.t()?.reshape((self.heads, length, length))?)?;
        }
        Pointwise::Softmax.of(&scores)?.matmul(&values)?.transpose(0, 1)?.reshape((length, self.heads * size))
    }
}

impl Network for Bert {
    fn longest_input(&self) -> usize {
        self.longest_input
    }

    fn forward(&self, windows: &[Vec<u32>]) -> Result<Vec<Tensor>> {
        let embedded = self.embed(windows)?;
        let mut state = embedded.clone();
        for (index, layer) in self.layers.iter().enumerate() {
            let projected = split_by_window(&layer.query_key_value.forward(&state)?, windows)?;
            let attended = projected.iter().map(|window| self.attend(layer, window)).collect::<Result<Vec<_>>>()?;
            let attended = layer.attention_output.forward(&Tensor::cat(&attended, 0)?)?;
            state = layer.attention_norm.of(&(attended + state)?)?;

            let widened = Pointwise::Gelu.of(&layer.up.forward(&state)?)?;
            state = layer.output_norm.of(&(layer.down.forward(&widened)? + state)?)?;
            if let Some(convolution) = self.convolution.as_ref().filter(|_| index == 0) {
                state = convolution.add_to(&state, &split_by_window(&embedded, windows)?)?;
            }
        }
        split_by_window(&state, windows)
    }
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
