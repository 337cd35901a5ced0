//! Activations and softmax, written so that the compiler vectorizes their exponentials.

use super::lanes::{Kernel, Lanes, dispatch};
use super::tensor::values;
use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Tensor};
use rayon::prelude::*;

/// An operation on each row of the last dimension.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointwise {
    /// `silu(first half) * second half`
    Swiglu,
    Gelu,
    Softmax,
}

impl Pointwise {
    pub fn of(self, input: &Tensor) -> Result<Tensor> {
        input.contiguous()?.apply_op1_no_bwd(&self)
    }
}

impl CustomOp1 for Pointwise {
    fn name(&self) -> &'static str {
        "pointwise"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let mut shape = layout.dims().to_vec();
        let Some(width) = shape.pop().filter(|&width| width > 1) else { candle_core::bail!("a row is too short") };
        let output_width = if *self == Self::Swiglu { width / 2 } else { width };
        let input = values(storage, layout)?;
        let mut output = vec![0.0; input.len() / width * output_width];
        let rows = output.par_chunks_mut(output_width).zip(input.par_chunks(width));
        rows.with_min_len(4).for_each(|(output, input)| dispatch(Row { operation: *self, input, output }));
        shape.push(output_width);
        Ok((CpuStorage::F32(output), shape.into()))
    }
}

struct Row<'a> {
    operation: Pointwise,
    input: &'a [f32],
    output: &'a mut [f32],
}

impl Kernel for Row<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        match self.operation {
            Pointwise::Swiglu => {
                let (gates, values) = self.input.split_at(self.output.len());
                for ((slot, gate), value) in self.output.iter_mut().zip(gates).zip(values) {
                    *slot = gate / (1.0 + exp(-gate)) * value;
                }
            }
            Pointwise::Gelu => {
                for (slot, x) in self.output.iter_mut().zip(self.input) {
                    *slot = 0.5 * x * (1.0 + erf(x * std::f32::consts::FRAC_1_SQRT_2));
                }
            }
            Pointwise::Softmax => {
                self.output.copy_from_slice(self.input);
                softmax(self.output);
            }
        }
    }
}

#[inline(always)]
pub fn softmax(scores: &mut [f32]) {
    let largest = fold_in_lanes(scores, f32::MIN, |a, b| if b > a { b } else { a });
    for score in scores.iter_mut() {
        *score = exp(*score - largest);
    }
    let scale = 1.0 / fold_in_lanes(scores, 0.0, |a, b| a + b);
    for score in scores {
        *score *= scale;
    }
}

/// A plain fold over floats may not be reordered, and so is not vectorized.
#[inline(always)]
fn fold_in_lanes(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut lanes = [start; 8];
    for chunk in chunks {
        for i in 0..8 {
            lanes[i] = combine(lanes[i], chunk[i]);
        }
    }
    lanes.iter().chain(rest).fold(start, |a, b| combine(a, *b))
}

/// `2^n * e^r` with `r` near zero, where a short series is as exact as an f32.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // Below the lower bound, products would be subnormal numbers, which are slow.
    let x = x.clamp(-60.0, 80.0);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let n = rounded - ROUNDER;
    let r = x - n * 0.693_359_4 + n * 2.121_944_4e-4;
    let series = 1.0
        + r * (1.0
            + r * (0.5
                + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0 + r * (1.0 / 5040.0)))))));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// Formula 7.1.26 of Abramowitz and Stegun.
#[inline(always)]
fn erf(x: f32) -> f32 {
    let t = 1.0 / (1.0 + 0.327_591_1 * x.abs());
    let series = t * (0.254_829_6 + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4))));
    (1.0 - series * exp(-x * x)).copysign(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_candle() {
        let input =
            Tensor::from_vec((-200..200).map(|i| i as f32 / 9.0).collect(), (4, 100), &candle_core::Device::Cpu)
                .unwrap();
        for (ours, theirs) in [
            (Pointwise::Gelu, input.gelu_erf()),
            (Pointwise::Swiglu, candle_nn::ops::swiglu(&input)),
            (Pointwise::Softmax, candle_nn::ops::softmax_last_dim(&input)),
        ] {
            let gap = (ours.of(&input).unwrap() - theirs.unwrap()).unwrap().abs().unwrap().max_all().unwrap();
            assert!(gap.to_scalar::<f32>().unwrap() < 1e-4);
        }
    }
}
