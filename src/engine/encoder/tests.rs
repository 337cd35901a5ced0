//! Each architecture against `transformers` and `sentence-transformers`, on the tiny random models and the scores that
//! `scripts/tiny_encoders.py` wrote.

use super::{Encoder, Purpose, similarity};
use crate::engine::Precision;
use serde_json::Value;
use std::path::Path;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/encoders");

fn each_model(table: &str, purpose: Purpose, score: impl Fn(&Encoder, &[&str]) -> Vec<f64>) {
    let expected: Value = serde_json::from_slice(&std::fs::read(format!("{FOLDER}/scores.json")).unwrap()).unwrap();
    let texts = Vec::from_iter(expected["texts"].as_array().unwrap().iter().map(|text| text.as_str().unwrap()));
    let models = expected[table].as_object().unwrap();
    assert!(models.len() >= 4);
    for (name, scores) in models {
        let got = score(&Encoder::load(&Path::new(FOLDER).join(name), purpose, Precision::Exact).unwrap(), &texts);
        let scores: Vec<f64> = serde_json::from_value(scores.clone()).unwrap();
        let is_close =
            got.len() == scores.len() && got.iter().zip(&scores).all(|(got, score)| (got - score).abs() < 1e-4);
        assert!(is_close, "{name}: {got:?} against {scores:?}");
    }
}

#[test]
fn classifiers_give_the_probabilities_of_transformers() {
    each_model("classifiers", Purpose::Classifying, |encoder, texts| {
        assert!(!encoder.labels.is_empty());
        texts.iter().flat_map(|text| encoder.read(text).unwrap()[0].clone()).map(f64::from).collect()
    });
}

#[test]
fn each_kind_of_pooling_gives_the_cosines_of_sentence_transformers() {
    each_model("embedders", Purpose::Embedding, |encoder, texts| {
        let whole = |text: &str| encoder.read(text).unwrap()[..1].to_vec();
        texts[1..3].iter().map(|text| similarity(&whole(texts[0]), &whole(text))).collect()
    });
}

#[test]
fn a_classifier_reads_the_end_of_a_long_text() {
    let encoder = Encoder::load(&Path::new(FOLDER).join("deberta-v3"), Purpose::Classifying, Precision::Exact).unwrap();
    let [first, second] =
        ["yes", "no"].map(|end| encoder.read(&format!("{}{end}", "Where is my parcel? ".repeat(100))).unwrap());
    assert!(first.len() > 2 && first[0] == second[0] && first.last() != second.last());
}
