//! A sequence classifier's last two layers.

use crate::engine::kernel::{Linear, Weights};
use candle_core::{Result, Tensor};

type Activation = fn(&Tensor) -> Result<Tensor>;

pub(super) struct Head {
    hidden: Linear,
    activation: Activation,
    output: Linear,
}

impl Head {
    pub fn load(weights: &Weights) -> Result<Self> {
        let head = |hidden: &str, activation: Activation, output: &str| {
            Ok(Self { hidden: weights.linear("", &[hidden])?, activation, output: weights.linear("", &[output])? })
        };
        if weights.has("pre_classifier.weight") {
            // DistilBERT
            head("pre_classifier", Tensor::relu, "classifier")
        } else if weights.has("classifier.dense.weight") {
            // RoBERTa and MPNet
            head("classifier.dense", Tensor::tanh, "classifier.out_proj")
        } else {
            head("bert.pooler.dense", Tensor::tanh, "classifier")
        }
    }

    /// From the final states of a window's tokens.
    pub fn logits(&self, states: &Tensor) -> Result<Tensor> {
        let first_token = states.narrow(0, 0, 1)?;
        let hidden = (self.activation)(&self.hidden.forward(&first_token)?)?;
        self.output.forward(&hidden)?.squeeze(0)
    }
}
