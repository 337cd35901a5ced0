//! A sequence classifier's last two layers.

use super::parts::{Loader, Norm, require_gelu};
use crate::engine::kernel::{Linear, Weights};
use candle_core::{Result, Tensor, bail};
use serde_json::Value;

type Activation = fn(&Tensor) -> Result<Tensor>;

pub(super) struct Head {
    pub label_count: usize,
    /// Otherwise it reads the first token.
    reads_the_mean: bool,
    hidden: Linear,
    activation: Activation,
    norm: Option<Norm>,
    output: Linear,
}

impl Head {
    pub fn load(weights: &Weights, config: &Value) -> Result<Self> {
        require_gelu(config, &["classifier_activation", "pooler_hidden_act"])?;
        let known: [(&str, Activation, &str); 5] = [
            // DistilBERT
            ("pre_classifier", Tensor::relu, "classifier"),
            // RoBERTa and MPNet
            ("classifier.dense", Tensor::tanh, "classifier.out_proj"),
            ("bert.pooler.dense", Tensor::tanh, "classifier"),
            // DeBERTa
            ("pooler.dense", Tensor::gelu_erf, "classifier"),
            // ModernBERT
            ("head.dense", Tensor::gelu_erf, "classifier"),
        ];
        let has = |layer: &str| weights.has(&format!("{layer}.weight"));
        let Some((hidden, activation, output)) =
            known.into_iter().find(|(hidden, _, output)| has(hidden) && has(output))
        else {
            bail!("it is no sequence classifier");
        };
        let loader = Loader::new(weights, config).at_the_top();
        Ok(Self {
            label_count: loader.tensor(&format!("{output}.weight"))?.dim(0)?,
            reads_the_mean: config["classifier_pooling"] == "mean",
            hidden: loader.linear("", &[hidden])?,
            activation,
            norm: loader.norm("head.norm").ok(),
            output: loader.linear("", &[output])?,
        })
    }

    /// From the final states of a window's tokens.
    pub fn logits(&self, states: &Tensor) -> Result<Tensor> {
        let pooled = if self.reads_the_mean { states.mean_keepdim(0)? } else { states.narrow(0, 0, 1)? };
        let mut hidden = (self.activation)(&self.hidden.forward(&pooled)?)?;
        if let Some(norm) = &self.norm {
            hidden = norm.of(&hidden)?;
        }
        self.output.forward(&hidden)?.squeeze(0)
    }
}
