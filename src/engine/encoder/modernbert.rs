//! ModernBERT: rotary positions, a gated feed-forward layer, and attention that in most layers sees only nearby tokens.

use super::parts::{Loader, Network, Norm, by_head, count, require_gelu, split_by_window};
use crate::engine::kernel::{Linear, Pointwise, Weights};
use candle_core::{D, Device, Result, Tensor, bail};
use serde_json::Value;

/// Low enough for the softmax to give 0, and still a number.
const UNSEEN: f32 = -1e9;

struct Layer {
    /// The first layer has none.
    attention_norm: Option<Norm>,
    query_key_value: Linear,
    attention_output: Linear,
    /// How far a token sees in each direction, if not to the end.
    reach: Option<usize>,
    rotary_base: f32,
    feed_norm: Norm,
    up: Linear,
    down: Linear,
}

pub(super) struct ModernBert {
    words: Tensor,
    norm: Norm,
    layers: Vec<Layer>,
    final_norm: Norm,
    heads: usize,
    longest_input: usize,
}

impl Layer {
    fn load(loader: &Loader, config: &Value, index: usize) -> Result<Self> {
        let prefix = format!("layers.{index}.");
        // Newer versions of `transformers` name each layer's kind, and keep the bases under those names.
        let every = config["global_attn_every_n_layers"].as_u64().unwrap_or(3).max(1) as usize;
        let is_global =
            config["layer_types"][index].as_str().map_or(index.is_multiple_of(every), |kind| kind == "full_attention");
        let base =
            |kind: &str, key: &str| config["rope_parameters"][kind]["rope_theta"].as_f64().or(config[key].as_f64());
        let global_base = base("full_attention", "global_rope_theta").unwrap_or(160_000.0);
        let usual_local = if config.get("local_rope_theta").is_some() { global_base } else { 10_000.0 };
        let local_base = base("sliding_attention", "local_rope_theta").unwrap_or(usual_local);
        Ok(Self {
            attention_norm: (index > 0).then(|| loader.norm(&format!("{prefix}attn_norm"))).transpose()?,
            query_key_value: loader.linear(&prefix, &["attn.Wqkv"])?,
            attention_output: loader.linear(&prefix, &["attn.Wo"])?,
            reach: (!is_global).then(|| config["local_attention"].as_u64().unwrap_or(128) as usize / 2),
            rotary_base: if is_global { global_base } else { local_base } as f32,
            feed_norm: loader.norm(&format!("{prefix}mlp_norm"))?,
            up: loader.linear(&prefix, &["mlp.Wi"])?,
            down: loader.linear(&prefix, &["mlp.Wo"])?,
        })
    }

    fn attend(&self, projected: &Tensor, heads: usize) -> Result<Tensor> {
        let [queries, keys, values] = by_head(projected, heads)?;
        let (_, length, size) = queries.dims3()?;
        let half = size / 2;
        let angle = |at: usize| (at / half) as f32 / self.rotary_base.powf((at % half) as f32 / half as f32);
        let angles = Tensor::from_iter((0..length * half).map(angle), &Device::Cpu)?.reshape((length, half))?;
        let (cos, sin) = (angles.cos()?, angles.sin()?);
        let rotated = |part: Tensor| candle_nn::rotary_emb::rope(&part.unsqueeze(0)?, &cos, &sin)?.squeeze(0);
        let mut scores = (rotated(queries)? / (size as f64).sqrt())?.matmul(&rotated(keys)?.t()?)?;
        if let Some(reach) = self.reach.filter(|reach| reach + 1 < length) {
            let mask = (0..length * length)
                .map(|pair| if (pair / length).abs_diff(pair % length) > reach { UNSEEN } else { 0.0 });
            scores = scores.broadcast_add(&Tensor::from_iter(mask, &Device::Cpu)?.reshape((length, length))?)?;
        }
        Pointwise::Softmax.of(&scores)?.matmul(&values)?.transpose(0, 1)?.reshape((length, heads * size))
    }
}

impl ModernBert {
    pub fn check_config(config: &Value) -> Result<()> {
        if !config["rope_scaling"].is_null() {
            bail!("it has scaled positions, which aren't supported");
        }
        require_gelu(config, &["hidden_activation"])
    }

    pub fn load(weights: &Weights, config: &Value) -> Result<Self> {
        Self::check_config(config)?;
        let loader = Loader::new(weights, config);
        Ok(Self {
            words: loader.tensor("embeddings.tok_embeddings.weight")?,
            norm: loader.norm("embeddings.norm")?,
            layers: (0..count(config, &["num_hidden_layers"]))
                .map(|index| Layer::load(&loader, config, index))
                .collect::<Result<_>>()?,
            final_norm: loader.norm("final_norm")?,
            heads: count(config, &["num_attention_heads"]),
            longest_input: count(config, &["max_position_embeddings"]),
        })
    }
}

impl Network for ModernBert {
    fn longest_input(&self) -> usize {
        self.longest_input
    }

    fn forward(&self, windows: &[Vec<u32>]) -> Result<Vec<Tensor>> {
        let mut state = self.norm.of(&self.words.index_select(&Tensor::new(windows.concat(), &Device::Cpu)?, 0)?)?;
        for layer in &self.layers {
            let normed = layer.attention_norm.as_ref().map_or(Ok(state.clone()), |norm| norm.of(&state))?;
            let projected = split_by_window(&layer.query_key_value.forward(&normed)?, windows)?;
            let attended =
                projected.iter().map(|window| layer.attend(window, self.heads)).collect::<Result<Vec<_>>>()?;
            state = (layer.attention_output.forward(&Tensor::cat(&attended, 0)?)? + state)?;

            let widened = layer.up.forward(&layer.feed_norm.of(&state)?)?;
            let half = widened.dim(D::Minus1)? / 2;
            let gated = (Pointwise::Gelu.of(&widened.narrow(1, 0, half)?)? * widened.narrow(1, half, half)?)?;
            state = (layer.down.forward(&gated)? + state)?;
        }
        split_by_window(&self.final_norm.of(&state)?, windows)
    }
}
