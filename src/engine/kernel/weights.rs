//! A model's safetensors files.

use super::linear::Linear;
use super::tensor::first_line;
use crate::engine::Precision;
use crate::engine::folder::weight_files;
use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device, Result, Tensor};
use std::path::Path;

pub struct Weights {
    files: MmapedSafetensors,
    /// Of the linear layers.
    precision: Precision,
}

impl Weights {
    pub fn open(folder: &Path) -> std::result::Result<Self, String> {
        let files = weight_files(folder)?;
        // SAFETY: sound unless another process rewrites the files while they are being loaded.
        let mapped = unsafe { MmapedSafetensors::multi(&files) };
        let files = mapped.map_err(|error| format!("its weights are damaged: {}", first_line(error)))?;
        Ok(Self { files, precision: Precision::Exact })
    }

    pub fn at(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.get(name).is_ok()
    }

    /// A tensor in the type that it was saved in.
    pub fn stored(&self, name: &str) -> Result<Tensor> {
        self.files.load(name, &Device::Cpu)
    }

    pub fn float(&self, name: &str) -> Result<Tensor> {
        self.stored(name)?.to_dtype(DType::F32)
    }

    /// The layers under `prefix` as one, with their outputs side by side.
    pub fn linear(&self, prefix: &str, layers: &[&str]) -> Result<Linear> {
        let joined = |part: &str| {
            let tensors = layers.iter().map(|layer| self.stored(&format!("{prefix}{layer}.{part}")));
            Tensor::cat(&tensors.collect::<Result<Vec<_>>>()?, 0)
        };
        let has_bias = layers.iter().any(|layer| self.has(&format!("{prefix}{layer}.bias")));
        let weight = joined("weight")?;
        let bias = if has_bias { Some(joined("bias")?) } else { None };
        Linear::new(&weight, bias.as_ref(), self.precision)
    }
}
