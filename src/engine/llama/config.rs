//! A llama model's `config.json`, and which models the engine can run.

use super::attention::STRIDE;
use super::cache::BLOCK_TOKENS;
use crate::engine::folder::read_json;
use serde_json::Value;
use std::path::Path;

#[derive(Debug, Clone, serde::Deserialize)]
pub struct Config {
    hidden_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    pub rms_norm_eps: f32,
    pub rope_theta: Option<f64>,
    pub max_position_embeddings: usize,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self, String> {
        Self::parse(read_json(folder, "config.json")?)
    }

    fn parse(mut raw: Value) -> Result<Self, String> {
        if !matches!(raw["model_type"].as_str(), Some("llama" | "qwen2" | "qwen3")) {
            return Err(unsupported(&format!("the type {}", raw["model_type"])));
        }
        if raw["use_sliding_window"] == true {
            return Err(unsupported("a sliding window"));
        }
        if !raw["quantization_config"].is_null() {
            return Err(unsupported("weights that are already quantized"));
        }
        // Newer versions of `transformers` keep these settings together.
        let rope = raw["rope_parameters"].clone();
        if !raw["rope_scaling"].is_null() || rope["rope_type"].as_str().is_some_and(|kind| kind != "default") {
            return Err(unsupported("scaled positions"));
        }
        if rope["rope_theta"].is_number() {
            raw["rope_theta"] = rope["rope_theta"].clone();
        }
        let config: Self = serde_json::from_value(raw).map_err(|error| format!("config.json: {error}"))?;
        if !config.heads_fit() {
            return Err(unsupported(&format!("attention heads whose size is no multiple of {STRIDE}")));
        }
        Ok(config)
    }

    fn heads_fit(&self) -> bool {
        let is_multiple = |count: usize, of: usize| count > 0 && count.is_multiple_of(of);
        is_multiple(self.num_attention_heads, self.key_heads()) && is_multiple(self.head_size(), STRIDE)
    }

    pub fn key_heads(&self) -> usize {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads)
    }

    pub fn head_size(&self) -> usize {
        self.head_dim.unwrap_or(self.hidden_size / self.num_attention_heads)
    }

    /// Where a layer's and key head's part of a cache block starts.
    pub fn block_offset(&self, layer: usize, key_head: usize) -> usize {
        (layer * self.key_heads() + key_head) * 2 * self.head_size() * BLOCK_TOKENS
    }

    /// The number of floats in a cache block.
    pub fn block_length(&self) -> usize {
        self.block_offset(self.num_hidden_layers, 0)
    }
}

fn unsupported(what: &str) -> String {
    format!(
        "the embedded engine runs plain llama, qwen2 and qwen3 models, and this one has {what}. Serve it with Ollama"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn with(key: &str, value: Value) -> Result<Config, String> {
        let mut raw = json!({
            "model_type": "llama", "hidden_size": 576, "num_hidden_layers": 30, "num_attention_heads": 9,
            "num_key_value_heads": 3, "rms_norm_eps": 1e-5, "max_position_embeddings": 8192,
        });
        raw[key] = value;
        Config::parse(raw)
    }

    #[test]
    fn the_rotary_base_is_read_from_its_old_place_or_its_new_one() {
        assert_eq!(with("rope_theta", json!(5.0)).unwrap().rope_theta, Some(5.0));
        let new = json!({"rope_type": "default", "rope_theta": 7.0});
        assert_eq!(with("rope_parameters", new).unwrap().rope_theta, Some(7.0));
    }

    #[test]
    fn a_model_that_would_be_computed_wrongly_is_refused() {
        for (key, value, phrase) in [
            ("model_type", json!("qwen3_moe"), "the type \"qwen3_moe\""),
            ("use_sliding_window", json!(true), "a sliding window"),
            ("quantization_config", json!({"quant_method": "fp8"}), "already quantized"),
            ("rope_scaling", json!({"factor": 8}), "scaled positions"),
            ("rope_parameters", json!({"rope_type": "llama3"}), "scaled positions"),
            ("head_dim", json!(80), "attention heads"),
            ("num_attention_heads", json!(0), "attention heads"),
            ("num_key_value_heads", json!(0), "attention heads"),
            ("num_key_value_heads", json!(2), "attention heads"),
        ] {
            assert!(with(key, value).unwrap_err().contains(phrase), "{key}");
        }
    }
}
