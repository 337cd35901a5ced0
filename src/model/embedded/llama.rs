//! The llama forward pass over a ragged batch: any number of new tokens from each of many sequences.

use super::attention::{Attend, STRIDE};
use super::memory::{BLOCK_TOKENS, Memory};
use crate::model::hub;
use crate::model::kernel::{Linear, Pointwise, Weights, dispatch};
use candle_core::{DType, Device, Result, Tensor};
use candle_nn::ops::rms_norm;
use rayon::prelude::*;
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, serde::Deserialize)]
pub(super) struct Config {
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    rms_norm_eps: f32,
    rope_theta: Option<f64>,
    pub max_position_embeddings: usize,
}

impl Config {
    pub fn read(folder: &Path) -> std::result::Result<Self, String> {
        let mut raw: Value = hub::read_json(folder, "config.json")?;
        let unsupported = |what: String| {
            Err(format!(
                "the embedded engine runs plain llama models such as SmolLM2, and this one has {what}. Serve it with Ollama"
            ))
        };
        if raw["model_type"] != "llama" {
            return unsupported(format!("the type {}", raw["model_type"]));
        }
        let rope = raw["rope_parameters"].clone();
        if !raw["rope_scaling"].is_null() || rope["rope_type"].as_str().is_some_and(|kind| kind != "default") {
            return unsupported("scaled positions".to_owned());
        }
        if rope["rope_theta"].is_number() {
            raw["rope_theta"] = rope["rope_theta"].clone();
        }
        let config: Self = serde_json::from_value(raw).map_err(|error| format!("config.json: {error}"))?;
        let heads_fit = config.key_heads() > 0
            && config.num_attention_heads > 0
            && config.num_attention_heads.is_multiple_of(config.key_heads());
        if !heads_fit || config.head_size() == 0 || !config.head_size().is_multiple_of(STRIDE) {
            return unsupported(format!("attention heads whose size is no multiple of {STRIDE}"));
        }
        Ok(config)
    }

    fn key_heads(&self) -> usize {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads)
    }

    fn head_size(&self) -> usize {
        self.head_dim.unwrap_or(self.hidden_size / self.num_attention_heads)
    }

    /// Where a layer's and key head's part of a block starts.
    fn offset(&self, layer: usize, key_head: usize) -> usize {
        (layer * self.key_heads() + key_head) * 2 * self.head_size() * BLOCK_TOKENS
    }
}

struct Layer {
    attention_norm: Tensor,
    query_key_value: Linear,
    attention_output: Linear,
    feed_norm: Tensor,
    gate_up: Linear,
    down: Linear,
}

pub(super) struct Llama {
    config: Config,
    embeddings: Tensor,
    layers: Vec<Layer>,
    norm: Tensor,
    head: Linear,
}

/// One sequence's part of a step.
pub(super) struct Piece<'a> {
    pub memory: &'a mut Memory,
    /// How many of its unread tokens to read.
    pub rows: usize,
    /// For how many of the last of those the next token's logits are wanted.
    pub predictions: usize,
}

impl Llama {
    pub fn load(weights: &Weights, config: Config) -> Result<Self> {
        let layer = |index: usize| {
            let prefix = format!("model.layers.{index}.");
            Ok(Layer {
                attention_norm: weights.float(&format!("{prefix}input_layernorm.weight"))?,
                query_key_value: weights
                    .linear(&prefix, &["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"])?,
                attention_output: weights.linear(&prefix, &["self_attn.o_proj"])?,
                feed_norm: weights.float(&format!("{prefix}post_attention_layernorm.weight"))?,
                gate_up: weights.linear(&prefix, &["mlp.gate_proj", "mlp.up_proj"])?,
                down: weights.linear(&prefix, &["mlp.down_proj"])?,
            })
        };
        Ok(Self {
            embeddings: weights.stored("model.embed_tokens.weight")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            norm: weights.float("model.norm.weight")?,
            head: weights
                .linear("", &[if weights.has("lm_head.weight") { "lm_head" } else { "model.embed_tokens" }])?,
            config,
        })
    }

    /// Reads the pieces, and gives the logits of all their predictions, in order.
    pub fn forward(&self, pieces: &mut [Piece]) -> Result<Vec<Vec<f32>>> {
        let config = &self.config;
        // Each row's piece and position.
        let mut rows = Vec::new();
        let mut last_rows = Vec::new();
        for (index, Piece { memory, rows: count, predictions }) in pieces.iter_mut().enumerate() {
            let end = memory.read + *count;
            rows.extend((memory.read..end).map(|position| (index, position)));
            memory
                .blocks
                .resize_with(end.div_ceil(BLOCK_TOKENS), || Arc::new(vec![0.0; config.offset(self.layers.len(), 0)]));
            memory.read = end;
            last_rows.extend((rows.len() - *predictions) as u32..rows.len() as u32);
        }
        let tokens = Tensor::from_iter(
            rows.iter().map(|&(piece, position)| pieces[piece].memory.tokens[position]),
            &Device::Cpu,
        )?;
        let rotation = self.rotation(&rows)?;
        let mut state = self.embeddings.index_select(&tokens, 0)?.to_dtype(DType::F32)?;
        for (index, layer) in self.layers.iter().enumerate() {
            let projected =
                layer.query_key_value.forward(&rms_norm(&state, &layer.attention_norm, config.rms_norm_eps)?)?;
            state =
                (layer.attention_output.forward(&self.attend(index, &projected, &rotation, &rows, pieces)?)? + state)?;
            let widened = layer.gate_up.forward(&rms_norm(&state, &layer.feed_norm, config.rms_norm_eps)?)?;
            state = (layer.down.forward(&Pointwise::Swiglu.of(&widened)?)? + state)?;
        }
        if last_rows.is_empty() {
            return Ok(Vec::new());
        }
        let last = state.index_select(&Tensor::new(last_rows, &Device::Cpu)?, 0)?;
        self.head.forward(&rms_norm(&last, &self.norm, config.rms_norm_eps)?)?.to_vec2()
    }

    /// The cosines and sines of each row's rotary angles.
    fn rotation(&self, rows: &[(usize, usize)]) -> Result<(Tensor, Tensor)> {
        let half = self.config.head_size() / 2;
        let theta = self.config.rope_theta.unwrap_or(10_000.0);
        let frequencies: Vec<f32> = (0..half).map(|i| theta.powf(-(i as f64) / half as f64) as f32).collect();
        let angles =
            rows.iter().flat_map(|&(_, position)| frequencies.iter().map(move |frequency| position as f32 * frequency));
        let angles = Tensor::from_vec(angles.collect(), (rows.len(), half), &Device::Cpu)?;
        Ok((angles.cos()?, angles.sin()?))
    }

    fn attend(
        &self,
        layer: usize,
        projected: &Tensor,
        (cos, sin): &(Tensor, Tensor),
        rows: &[(usize, usize)],
        pieces: &mut [Piece],
    ) -> Result<Tensor> {
        let config = &self.config;
        let (heads, key_heads, size) = (config.num_attention_heads, config.key_heads(), config.head_size());
        let by_head = projected.reshape((1, rows.len(), heads + 2 * key_heads, size))?;
        let rotated =
            candle_nn::rotary_emb::rope_thd(&by_head.narrow(2, 0, heads + key_heads)?.contiguous()?, cos, sin)?;
        let rotated: Vec<f32> = rotated.flatten_all()?.to_vec1()?;
        let values: Vec<f32> = by_head.narrow(2, heads + key_heads, key_heads)?.flatten_all()?.to_vec1()?;
        let rotated_head = |row: usize, head: usize| &rotated[(row * (heads + key_heads) + head) * size..][..size];

        for (row, &(piece, position)) in rows.iter().enumerate() {
            let block = Arc::make_mut(&mut pieces[piece].memory.blocks[position / BLOCK_TOKENS]);
            let slot = position % BLOCK_TOKENS;
            for head in 0..key_heads {
                let (keys, stored_values) = block[config.offset(layer, head)..].split_at_mut(size * BLOCK_TOKENS);
                keys[slot..]
                    .iter_mut()
                    .step_by(BLOCK_TOKENS)
                    .zip(rotated_head(row, heads + head))
                    .for_each(|(slot, key)| *slot = *key);
                stored_values[slot * size..][..size]
                    .copy_from_slice(&values[(row * key_heads + head) * size..][..size]);
            }
        }

        // Head by head, so that a shared prompt's keys stay in the cache from one row to the next.
        let group = heads / key_heads;
        let pieces = &*pieces;
        let mut output = vec![0.0; rows.len() * heads * size];
        output.par_chunks_mut(size).enumerate().for_each_init(Vec::new, |scores, (index, output)| {
            let (key_head, row) = (index / group / rows.len(), index / group % rows.len());
            let (piece, position) = rows[row];
            let query = rotated_head(row, key_head * group + index % group);
            dispatch(Attend {
                query,
                blocks: &pieces[piece].memory.blocks,
                offset: config.offset(layer, key_head),
                visible: position + 1,
                scores,
                output,
            });
        });
        Tensor::from_vec(output, (key_heads, rows.len(), group * size), &Device::Cpu)?
            .transpose(0, 1)?
            .reshape((rows.len(), heads * size))
    }
}
