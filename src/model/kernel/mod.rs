//! The few operations where the time goes, as candle custom operations and vector loops.
//!
//! Candle's general matrix product packs its weights on every call, and needs them as f32. These
//! pack once and keep bf16, which is exact. Each output is summed in one order whatever the batch.

mod lanes;
mod linear;
mod pointwise;
mod weights;

pub(super) use lanes::{Kernel, Lanes, dispatch};
pub(super) use linear::{Linear, TILE};
pub(super) use pointwise::{Pointwise, softmax};
pub(super) use weights::Weights;

use candle_core::{CpuStorage, Layout, Result};

/// The values of a contiguous f32 tensor.
fn values<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else { candle_core::bail!("the input is not contiguous") };
    Ok(&storage.as_slice::<f32>()?[start..end])
}

/// Candle's errors can carry a backtrace.
pub(super) fn first_line(error: candle_core::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
