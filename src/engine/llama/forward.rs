//! The llama forward pass over a ragged batch: any number of new tokens from each of many sequences.

use super::attention::Attend;
use super::cache::{BLOCK_TOKENS, SequenceCache};
use super::config::Config;
use crate::engine::kernel::{Linear, Pointwise, Weights, dispatch};
use candle_core::{DType, Device, Result, Tensor};
use candle_nn::ops::rms_norm;
use rayon::prelude::*;
use std::sync::Arc;

const DEFAULT_ROPE_THETA: f64 = 10_000.0;

pub struct Llama {
    config: Config,
    embeddings: Tensor,
    layers: Vec<Layer>,
    norm: Tensor,
    head: Linear,
}

struct Layer {
    attention_norm: Tensor,
    query_key_value: Linear,
    /// Qwen3 normalizes each head's query, and each head's key.
    head_norms: Option<[Tensor; 2]>,
    attention_output: Linear,
    feed_forward_norm: Tensor,
    gate_up: Linear,
    down: Linear,
}

/// One sequence's part of a step.
pub struct Chunk<'a> {
    pub cache: &'a mut SequenceCache,
    /// How many of its unread tokens to read.
    pub rows: usize,
    /// For how many of the last of those the next token's logits are wanted.
    pub predictions: usize,
}

/// One token of the batch.
#[derive(Clone, Copy)]
struct Row {
    chunk: usize,
    /// In its own sequence.
    position: usize,
}

/// The rotary angles of each row.
struct Rotation {
    cos: Tensor,
    sin: Tensor,
}

/// One layer's queries, keys and values for every row, with the first two rotated.
struct Heads<'a> {
    config: &'a Config,
    queries_and_keys: Vec<f32>,
    values: Vec<f32>,
}

impl Layer {
    fn load(weights: &Weights, index: usize) -> Result<Self> {
        let prefix = format!("model.layers.{index}.");
        let head_norm = |part: &str| format!("{prefix}self_attn.{part}_norm.weight");
        let head_norms = match weights.has(&head_norm("q")) {
            true => Some([weights.float(&head_norm("q"))?, weights.float(&head_norm("k"))?]),
            false => None,
        };
        Ok(Self {
            head_norms,
            attention_norm: weights.float(&format!("{prefix}input_layernorm.weight"))?,
            query_key_value: weights.linear(&prefix, &["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"])?,
            attention_output: weights.linear(&prefix, &["self_attn.o_proj"])?,
            feed_forward_norm: weights.float(&format!("{prefix}post_attention_layernorm.weight"))?,
            gate_up: weights.linear(&prefix, &["mlp.gate_proj", "mlp.up_proj"])?,
            down: weights.linear(&prefix, &["mlp.down_proj"])?,
        })
    }
}

impl Llama {
    pub fn load(weights: &Weights, config: Config) -> Result<Self> {
        // Small models use their embeddings as the last layer too.
        let head = if weights.has("lm_head.weight") { "lm_head" } else { "model.embed_tokens" };
        Ok(Self {
            embeddings: weights.stored("model.embed_tokens.weight")?,
            layers: (0..config.num_hidden_layers).map(|index| Layer::load(weights, index)).collect::<Result<_>>()?,
            norm: weights.float("model.norm.weight")?,
            head: weights.linear("", &[head])?,
            config,
        })
    }

    /// Reads the chunks, and gives the logits of all their predictions, in order.
    pub fn forward(&self, chunks: &mut [Chunk]) -> Result<Vec<Vec<f32>>> {
        let mut rows = Vec::new();
        let mut predicting_rows = Vec::new();
        for (index, chunk) in chunks.iter_mut().enumerate() {
            let cache = &mut *chunk.cache;
            let end = cache.read + chunk.rows;
            rows.extend((cache.read..end).map(|position| Row { chunk: index, position }));
            predicting_rows.extend((rows.len() - chunk.predictions) as u32..rows.len() as u32);
            cache.blocks.resize_with(end.div_ceil(BLOCK_TOKENS), || Arc::new(vec![0.0; self.config.block_length()]));
            cache.read = end;
        }
        let state = self.run_layers(&rows, chunks)?;
        if predicting_rows.is_empty() {
            return Ok(Vec::new());
        }
        let state = state.index_select(&Tensor::new(predicting_rows, &Device::Cpu)?, 0)?;
        self.head.forward(&rms_norm(&state, &self.norm, self.config.rms_norm_eps)?)?.to_vec2()
    }

    fn run_layers(&self, rows: &[Row], chunks: &mut [Chunk]) -> Result<Tensor> {
        let epsilon = self.config.rms_norm_eps;
        let tokens = rows.iter().map(|row| chunks[row.chunk].cache.tokens[row.position]);
        let tokens = Tensor::from_iter(tokens, &Device::Cpu)?;
        let rotation = Rotation::of(rows, &self.config)?;
        let mut state = self.embeddings.index_select(&tokens, 0)?.to_dtype(DType::F32)?;
        for (index, layer) in self.layers.iter().enumerate() {
            let projected = layer.query_key_value.forward(&rms_norm(&state, &layer.attention_norm, epsilon)?)?;
            let heads = Heads::split(&projected, layer, &rotation, &self.config)?;
            heads.write_to_cache(index, rows, chunks);
            state = (layer.attention_output.forward(&heads.attend(index, rows, chunks)?)? + state)?;

            let widened = layer.gate_up.forward(&rms_norm(&state, &layer.feed_forward_norm, epsilon)?)?;
            state = (layer.down.forward(&Pointwise::Swiglu.of(&widened)?)? + state)?;
        }
        Ok(state)
    }
}

impl Rotation {
    fn of(rows: &[Row], config: &Config) -> Result<Self> {
        let half = config.head_size() / 2;
        let theta = config.rope_theta.unwrap_or(DEFAULT_ROPE_THETA);
        let frequencies: Vec<f32> = (0..half).map(|i| theta.powf(-(i as f64) / half as f64) as f32).collect();
        let angles = rows.iter().flat_map(|row| frequencies.iter().map(|frequency| row.position as f32 * frequency));
        let angles = Tensor::from_vec(angles.collect(), (rows.len(), half), &Device::Cpu)?;
        Ok(Self { cos: angles.cos()?, sin: angles.sin()? })
    }
}

impl<'a> Heads<'a> {
    fn split(projected: &Tensor, layer: &Layer, rotation: &Rotation, config: &'a Config) -> Result<Self> {
        let (heads, key_heads) = (config.num_attention_heads, config.key_heads());
        let by_head = projected.reshape((1, projected.dim(0)?, heads + 2 * key_heads, config.head_size()))?;
        let to_rotate = match &layer.head_norms {
            Some([for_queries, for_keys]) => {
                let normalized = |first, count, norm| {
                    rms_norm(&by_head.narrow(2, first, count)?.contiguous()?, norm, config.rms_norm_eps)
                };
                Tensor::cat(&[normalized(0, heads, for_queries)?, normalized(heads, key_heads, for_keys)?], 2)?
            }
            None => by_head.narrow(2, 0, heads + key_heads)?,
        };
        let to_rotate = to_rotate.contiguous()?;
        let rotated = candle_nn::rotary_emb::rope_thd(&to_rotate, &rotation.cos, &rotation.sin)?;
        Ok(Self {
            config,
            queries_and_keys: rotated.flatten_all()?.to_vec1()?,
            values: by_head.narrow(2, heads + key_heads, key_heads)?.flatten_all()?.to_vec1()?,
        })
    }

    fn query(&self, row: usize, head: usize) -> &[f32] {
        let (per_row, size) = (self.config.num_attention_heads + self.config.key_heads(), self.config.head_size());
        &self.queries_and_keys[(row * per_row + head) * size..][..size]
    }

    fn key(&self, row: usize, key_head: usize) -> &[f32] {
        // A row's keys follow its queries.
        self.query(row, self.config.num_attention_heads + key_head)
    }

    fn value(&self, row: usize, key_head: usize) -> &[f32] {
        let size = self.config.head_size();
        &self.values[(row * self.config.key_heads() + key_head) * size..][..size]
    }

    fn write_to_cache(&self, layer: usize, rows: &[Row], chunks: &mut [Chunk]) {
        let size = self.config.head_size();
        for (index, row) in rows.iter().enumerate() {
            // Copies the block first if another sequence shares it.
            let block = Arc::make_mut(&mut chunks[row.chunk].cache.blocks[row.position / BLOCK_TOKENS]);
            let slot = row.position % BLOCK_TOKENS;
            for head in 0..self.config.key_heads() {
                let (keys, values) = block[self.config.block_offset(layer, head)..].split_at_mut(size * BLOCK_TOKENS);
                for (stored, key) in keys[slot..].iter_mut().step_by(BLOCK_TOKENS).zip(self.key(index, head)) {
                    *stored = *key;
                }
                values[slot * size..][..size].copy_from_slice(self.value(index, head));
            }
        }
    }

    fn attend(&self, layer: usize, rows: &[Row], chunks: &[Chunk]) -> Result<Tensor> {
        let config = self.config;
        let (heads, key_heads, size) = (config.num_attention_heads, config.key_heads(), config.head_size());
        // The query heads that share one key head.
        let group = heads / key_heads;
        let mut output = vec![0.0; rows.len() * heads * size];
        // Key head by key head, so that a shared prompt's keys stay in the processor's cache from one row to the next.
        output.par_chunks_mut(size).enumerate().for_each_init(Vec::new, |scores, (index, output)| {
            let (key_head, row) = (index / group / rows.len(), index / group % rows.len());
            dispatch(Attend {
                query: self.query(row, key_head * group + index % group),
                blocks: &chunks[rows[row].chunk].cache.blocks,
                offset: config.block_offset(layer, key_head),
                visible: rows[row].position + 1,
                scores,
                output,
            });
        });
        Tensor::from_vec(output, (key_heads, rows.len(), group * size), &Device::Cpu)?
            .transpose(0, 1)?
            .reshape((rows.len(), heads * size))
    }
}
