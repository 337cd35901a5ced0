//! A llama model with made-up weights, small enough for any test. Its only words are the letters `a` to `p`.

use candle_core::{Device, Tensor};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::Path;

const WORDS: usize = 16;
const WIDTH: usize = 128;

pub fn write(folder: &Path) {
    let vocabulary: Value = ('a'..).zip(0..WORDS).map(|(word, id)| (word.to_string(), id)).collect();
    let config = json!({
        "model_type": "llama", "hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2,
        "num_key_value_heads": 1, "rms_norm_eps": 1e-5, "max_position_embeddings": 128,
    });
    let tokenizer = json!({
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "a"},
        "pre_tokenizer": {"type": "WhitespaceSplit"},
    });
    let tokenizer_config = json!({"chat_template": "{{ messages[-1].content }}"});
    std::fs::create_dir_all(folder).unwrap();
    for (name, contents) in [("config", config), ("tokenizer", tokenizer), ("tokenizer_config", tokenizer_config)] {
        std::fs::write(folder.join(format!("{name}.json")), contents.to_string()).unwrap();
    }
    candle_core::safetensors::save(&weights(), folder.join("model.safetensors")).unwrap();
}

fn weights() -> HashMap<String, Tensor> {
    let shapes: [(&str, &[usize]); 12] = [
        ("lm_head", &[WORDS, WIDTH]),
        ("model.embed_tokens", &[WORDS, WIDTH]),
        ("model.norm", &[WIDTH]),
        ("model.layers.0.input_layernorm", &[WIDTH]),
        ("model.layers.0.post_attention_layernorm", &[WIDTH]),
        ("model.layers.0.self_attn.q_proj", &[WIDTH, WIDTH]),
        ("model.layers.0.self_attn.k_proj", &[WIDTH / 2, WIDTH]),
        ("model.layers.0.self_attn.v_proj", &[WIDTH / 2, WIDTH]),
        ("model.layers.0.self_attn.o_proj", &[WIDTH, WIDTH]),
        ("model.layers.0.mlp.gate_proj", &[16, WIDTH]),
        ("model.layers.0.mlp.up_proj", &[16, WIDTH]),
        ("model.layers.0.mlp.down_proj", &[WIDTH, 16]),
    ];
    // Integer arithmetic, so that the files are the same on every platform.
    let mut state = 1u32;
    let mut next_weight = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 24) as f32 / 256.0 - 0.5
    };
    let mut tensors = HashMap::new();
    for (name, shape) in shapes {
        let values = (0..shape.iter().product::<usize>()).map(|_| next_weight()).collect();
        tensors.insert(format!("{name}.weight"), Tensor::from_vec(values, shape, &Device::Cpu).unwrap());
    }
    tensors
}
