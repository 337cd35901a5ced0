//! Each architecture against `transformers`, on the tiny random models that `scripts/tiny_chat_models.py` wrote.

use super::{Chunk, Config, Llama, SequenceCache};
use crate::engine::Precision;
use crate::engine::folder::read_json;
use crate::engine::kernel::Weights;
use std::collections::BTreeMap;
use std::path::Path;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/chat-models");

#[derive(serde::Deserialize)]
struct Expected {
    tokens: Vec<u32>,
    logits: BTreeMap<String, Vec<Vec<f32>>>,
}

/// The logits at every position, read in steps of several sizes.
fn logits(folder: &Path, precision: Precision, tokens: &[u32]) -> Vec<Vec<f32>> {
    let llama = Llama::load(&Weights::open(folder).unwrap().at(precision), Config::read(folder).unwrap()).unwrap();
    let mut cache = SequenceCache::new(tokens.to_vec());
    let step = |rows| llama.forward(&mut [Chunk { cache: &mut cache, rows, predictions: rows }]).unwrap();
    [21, 1, tokens.len() - 22].map(step).concat()
}

/// By model.
fn largest_errors(precision: Precision) -> BTreeMap<String, f32> {
    let expected: Expected = read_json(Path::new(FOLDER), "logits.json").unwrap();
    assert_eq!(Vec::from_iter(expected.logits.keys()), ["qwen2", "qwen3"]);
    let mut errors = BTreeMap::new();
    for (name, wanted) in expected.logits {
        let (got, wanted) =
            (logits(&Path::new(FOLDER).join(&name), precision, &expected.tokens).concat(), wanted.concat());
        assert!(got.len() == wanted.len() && got.iter().all(|logit| logit.is_finite()));
        errors.insert(name, got.iter().zip(wanted).map(|(got, wanted)| (got - wanted).abs()).fold(0.0, f32::max));
    }
    errors
}

#[test]
fn qwen2_and_qwen3_give_the_logits_of_transformers() {
    let errors = largest_errors(Precision::Exact);
    assert!(errors.values().all(|error| *error < 2e-4), "{errors:?}");
}

#[test]
fn eight_bits_give_nearly_those() {
    let errors = largest_errors(Precision::Q8);
    assert!(errors.values().all(|error| (2e-4..0.2).contains(error)), "{errors:?}");
}

/// For each prompt and its reply, the likeliest token at every position of the reply.
pub fn top_tokens(folder: &Path, precision: Precision, exchanges: &[(String, String)]) -> Vec<usize> {
    let llama = Llama::load(&Weights::open(folder).unwrap().at(precision), Config::read(folder).unwrap()).unwrap();
    let tokenizer = tokenizers::Tokenizer::from_file(folder.join("tokenizer.json")).unwrap();
    let encode = |text: &str| tokenizer.encode(text, false).unwrap().get_ids().to_vec();
    let (mut tops, mut prefixes) = (Vec::new(), super::PrefixCache::default());
    for (prompt, reply) in exchanges {
        let mut cache = SequenceCache::new(encode(prompt));
        prefixes.restore(&mut cache);
        let reply = encode(reply);
        cache.tokens.extend(&reply);
        let (rows, predictions) = (cache.tokens.len() - cache.read, reply.len() + 1);
        for logits in llama.forward(&mut [Chunk { cache: &mut cache, rows, predictions }]).unwrap() {
            tops.push((0..logits.len()).max_by(|a, b| logits[*a].total_cmp(&logits[*b])).unwrap());
        }
        prefixes.store(&cache);
    }
    tops
}
