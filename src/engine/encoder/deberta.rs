//! What DeBERTa-v2 and v3 add to BERT: attention between words and the distances between them, and a convolution.

use super::parts::{Loader, Norm, count};
use crate::engine::kernel::Pointwise;
use candle_core::{D, Device, Result, Tensor, bail};
use serde_json::Value;

/// An embedding for each bucket of distances.
pub(super) struct Distances {
    embeddings: Tensor,
    buckets: Buckets,
    heads: usize,
    /// The layer that makes them keys for the words' queries, and the one that makes them queries for their keys.
    key_layer: Option<&'static str>,
    query_layer: Option<&'static str>,
}

/// Those embeddings as one layer sees them: heads by size by buckets.
pub(super) struct LayerDistances {
    buckets: Buckets,
    keys: Option<Tensor>,
    queries: Option<Tensor>,
}

#[derive(Clone, Copy)]
struct Buckets {
    /// In each direction.
    count: usize,
    /// Where far distances share buckets, the farthest.
    farthest: Option<usize>,
}

impl Buckets {
    fn of(self, from: usize, to: usize) -> u32 {
        let (distance, exact) = (from.abs_diff(to) as f32, (self.count / 2) as f32);
        let steps = match self.farthest.filter(|_| distance > exact) {
            Some(farthest) => {
                ((distance / exact).ln() / ((farthest as f32 - 1.0) / exact).ln() * (exact - 1.0)).ceil() + exact
            }
            None => distance,
        };
        let middle = self.count as f32;
        (if from > to { middle + steps } else { middle - steps }).min(2.0 * middle - 1.0) as u32
    }
}

impl Distances {
    pub fn load(loader: &Loader, config: &Value, heads: usize) -> Result<Option<Self>> {
        if config["model_type"] != "deberta-v2" || config["relative_attention"] != true {
            return Ok(None);
        }
        let mut embeddings = loader.tensor("encoder.rel_embeddings.weight")?;
        // Each of these is a list, or a text with bars.
        let has = |key: &str, word: &str| config[key].to_string().to_lowercase().contains(word);
        if has("norm_rel_ebd", "layer_norm") {
            embeddings = loader.norm("encoder.LayerNorm")?.of(&embeddings)?;
        }
        let positive = |key: &str| config[key].as_u64().filter(|number| *number > 0).map(|number| number as usize);
        let farthest = positive("max_relative_positions").unwrap_or(count(config, &["max_position_embeddings"]));
        let buckets =
            Buckets { count: embeddings.dim(0)? / 2, farthest: positive("position_buckets").map(|_| farthest) };
        let is_shared = config["share_att_key"] == true;
        Ok(Some(Self {
            embeddings,
            buckets,
            heads,
            key_layer: has("pos_att_type", "c2p").then_some(if is_shared { "key_proj" } else { "pos_key_proj" }),
            query_layer: has("pos_att_type", "p2c").then_some(if is_shared { "query_proj" } else { "pos_query_proj" }),
        }))
    }

    pub fn of_layer(&self, loader: &Loader, prefix: &str) -> Result<LayerDistances> {
        let project = |layer: &str| {
            let projected = loader.linear(&format!("{prefix}attention.self."), &[layer])?.forward(&self.embeddings)?;
            let (buckets, width) = projected.dims2()?;
            projected.reshape((buckets, self.heads, width / self.heads))?.permute((1, 2, 0))?.contiguous()
        };
        let (keys, queries) = (self.key_layer.map(project).transpose()?, self.query_layer.map(project).transpose()?);
        Ok(LayerDistances { buckets: self.buckets, keys, queries })
    }
}

impl LayerDistances {
    /// Of each query for each key, before the softmax.
    pub fn scores(&self, queries: &Tensor, keys: &Tensor) -> Result<Tensor> {
        let (heads, length, size) = queries.dims3()?;
        let pairs = (0..length * length).map(|pair| self.buckets.of(pair / length, pair % length));
        let buckets = Tensor::from_iter(pairs, &Device::Cpu)?.reshape((length, length))?;
        let by_pair = |words: &Tensor, distances: &Tensor, buckets: &Tensor| {
            words.matmul(distances)?.gather(&buckets.broadcast_left(heads)?.contiguous()?, D::Minus1)
        };
        let (mut scores, mut terms) = (queries.matmul(&keys.t()?)?, 1);
        if let Some(distances) = &self.keys {
            (scores, terms) = ((scores + by_pair(queries, distances, &buckets)?)?, terms + 1);
        }
        if let Some(distances) = &self.queries {
            (scores, terms) = ((scores + by_pair(keys, distances, &buckets.t()?)?.t()?)?, terms + 1);
        }
        scores / ((size * terms) as f64).sqrt()
    }
}

/// Over the embeddings, beside the first layer. Only DeBERTa-v2 has it.
pub(super) struct Convolution {
    weight: Tensor,
    bias: Tensor,
    groups: usize,
    is_gelu: bool,
    norm: Norm,
}

impl Convolution {
    pub fn load(loader: &Loader, config: &Value) -> Result<Option<Self>> {
        let Ok(weight) = loader.tensor("encoder.conv.conv.weight") else { return Ok(None) };
        let is_gelu = match config["conv_act"].as_str().unwrap_or("tanh") {
            known @ ("gelu" | "tanh") => known == "gelu",
            other => bail!("its convolution's activation is `{other}`, and only gelu and tanh are supported"),
        };
        let (bias, norm) = (loader.tensor("encoder.conv.conv.bias")?, loader.norm("encoder.conv.LayerNorm")?);
        Ok(Some(Self { weight, bias, groups: count(config, &["conv_groups"]), is_gelu, norm }))
    }

    pub fn add_to(&self, state: &Tensor, embedded_windows: &[Tensor]) -> Result<Tensor> {
        let padding = self.weight.dim(2)?.saturating_sub(1) / 2;
        let convolve = |window: &Tensor| {
            window.t()?.unsqueeze(0)?.contiguous()?.conv1d(&self.weight, padding, 1, 1, self.groups)?.squeeze(0)?.t()
        };
        let convolved = Tensor::cat(&embedded_windows.iter().map(convolve).collect::<Result<Vec<_>>>()?, 0)?
            .broadcast_add(&self.bias)?;
        let activated = if self.is_gelu { Pointwise::Gelu.of(&convolved)? } else { convolved.tanh()? };
        self.norm.of(&(state + activated)?)
    }
}
