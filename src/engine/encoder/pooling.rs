//! From the states of a window's tokens to one embedding, as sentence-transformers has saved it.

use crate::engine::folder::read_optional_json;
use crate::engine::kernel::{Linear, Weights, first_line};
use crate::wording::plain;
use candle_core::{Device, Result, Tensor};
use serde_json::Value;
use std::path::Path;

#[derive(Clone, Copy)]
enum Mode {
    FirstToken,
    Max,
    Mean,
    SumOverRoot,
    LaterTokensMore,
    LastToken,
}

/// In the order in which several are joined, each with its name and the older flag for it.
const MODES: [(Mode, &str, &str); 6] = [
    (Mode::FirstToken, "cls", "pooling_mode_cls_token"),
    (Mode::Max, "max", "pooling_mode_max_tokens"),
    (Mode::Mean, "mean", "pooling_mode_mean_tokens"),
    (Mode::SumOverRoot, "mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens"),
    (Mode::LaterTokensMore, "weightedmean", "pooling_mode_weightedmean_tokens"),
    (Mode::LastToken, "lasttoken", "pooling_mode_lasttoken"),
];

pub(super) struct Pooling {
    modes: Vec<Mode>,
    /// Each with whether a tanh follows it.
    dense_layers: Vec<(Linear, bool)>,
}

impl Pooling {
    /// A plain `transformers` model gets the mean.
    pub fn load(folder: &Path) -> std::result::Result<Self, String> {
        let mut pooling =
            Self { modes: modes(&read_optional_json(folder, "1_Pooling/config.json"))?, dense_layers: Vec::new() };
        for module in read_optional_json(folder, "modules.json").as_array().into_iter().flatten() {
            let (kind, path) = (plain(&module["type"]), plain(&module["path"]));
            let is_inside = path.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let config = || read_optional_json(folder, &format!("{path}/config.json"));
            match kind.rsplit('.').next().unwrap_or_default() {
                "Transformer" | "Normalize" => {}
                "Pooling" if is_inside => pooling.modes = modes(&config())?,
                "Dense" if is_inside => {
                    let activation = plain(&config()["activation_function"]);
                    if !activation.ends_with("Tanh") && !activation.ends_with("Identity") {
                        return Err(format!("its dense layer's activation is `{activation}`, which isn't supported"));
                    }
                    let layer = Weights::open(&folder.join(&path))?.linear("", &["linear"]).map_err(first_line)?;
                    pooling.dense_layers.push((layer, activation.ends_with("Tanh")));
                }
                _ => return Err(format!("it has a module `{kind}`, which isn't supported")),
            }
        }
        Ok(pooling)
    }

    /// Of unit length.
    pub fn of(&self, states: &Tensor) -> Result<Tensor> {
        let length = states.dim(0)?;
        let pool = |mode: &Mode| match mode {
            Mode::FirstToken => states.narrow(0, 0, 1),
            Mode::Max => states.max_keepdim(0),
            Mode::Mean => states.mean_keepdim(0),
            Mode::SumOverRoot => states.sum_keepdim(0)? / (length as f64).sqrt(),
            Mode::LaterTokensMore => {
                let weights = Tensor::arange(1.0, length as f32 + 1.0, &Device::Cpu)?.unsqueeze(1)?;
                states.broadcast_mul(&weights)?.sum_keepdim(0)? / (length * (length + 1) / 2) as f64
            }
            Mode::LastToken => states.narrow(0, length.saturating_sub(1), 1),
        };
        let mut vector = Tensor::cat(&self.modes.iter().map(pool).collect::<Result<Vec<_>>>()?, 1)?;
        for (layer, has_tanh) in &self.dense_layers {
            vector = layer.forward(&vector)?;
            if *has_tanh {
                vector = vector.tanh()?;
            }
        }
        vector.broadcast_div(&vector.sqr()?.sum_keepdim(1)?.sqrt()?)?.squeeze(0)
    }
}

fn modes(config: &Value) -> std::result::Result<Vec<Mode>, String> {
    let names = match &config["pooling_mode"] {
        Value::Null => {
            let flagged =
                Vec::from_iter(MODES.iter().filter(|(_, _, flag)| config[flag] == true).map(|(mode, ..)| *mode));
            return Ok(if flagged.is_empty() { vec![Mode::Mean] } else { flagged });
        }
        Value::Array(names) => names.iter().map(plain).collect(),
        name => vec![plain(name)],
    };
    let mode =
        |name: &String| MODES.iter().find(|(_, known, _)| name.eq_ignore_ascii_case(known)).map(|(mode, ..)| *mode);
    names
        .iter()
        .map(|name| mode(name).ok_or_else(|| format!("its pooling is `{name}`, which isn't supported")))
        .collect()
}
