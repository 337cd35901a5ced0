//! Small helpers around candle's types.

use candle_core::{CpuStorage, Layout, Result};

/// The values of a contiguous f32 tensor.
pub(super) fn values<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else { candle_core::bail!("the input is not contiguous") };
    Ok(&storage.as_slice::<f32>()?[start..end])
}

/// Candle's errors can carry a backtrace.
pub fn first_line(error: candle_core::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
