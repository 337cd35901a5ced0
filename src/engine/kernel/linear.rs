//! A linear layer whose weights are packed once, in panels of sixteen outputs.

use super::bytes::{Instructions, PANEL};
use super::lanes::{Kernel, Lanes, dispatch, prefetch};
use super::quantized::Quantized;
use super::tensor::values;
use crate::engine::Precision;
use candle_core::{CpuStorage, CustomOp1, DType, Layout, Result, Shape, Tensor};
use half::bf16;
use rayon::prelude::*;

/// Rows multiplied together: twelve sums and two weights fill the vector registers.
pub const TILE: usize = 6;
const GATHERED_ROWS: usize = 8;

/// One row's sums for a panel's outputs.
type Sums = [f32; PANEL];

/// The weights from one input to a panel's outputs.
trait Column: Sync {
    fn load<L: Lanes>(&self) -> [L; 2];
}

/// Sixteen bf16 weights, in the pairs that `Lanes::load_pairs` takes.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Half([u32; 8]);

/// Sixteen f32 weights.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Full([[f32; 8]; 2]);

impl Column for Half {
    #[inline(always)]
    fn load<L: Lanes>(&self) -> [L; 2] {
        L::load_pairs(&self.0)
    }
}

impl Column for Full {
    #[inline(always)]
    fn load<L: Lanes>(&self) -> [L; 2] {
        [L::load(&self.0[0]), L::load(&self.0[1])]
    }
}

enum Panels {
    Half(Vec<Half>),
    Full(Vec<Full>),
    Bytes(Quantized),
}

pub struct Linear {
    panels: Panels,
    /// Panel by panel.
    bias: Vec<Sums>,
    inputs: usize,
    outputs: usize,
}

impl Linear {
    /// `weight` is outputs by inputs.
    pub fn new(weight: &Tensor, bias: Option<&Tensor>, precision: Precision) -> Result<Self> {
        let (outputs, inputs) = weight.dims2()?;
        let mut bias = match bias {
            Some(bias) => bias.to_dtype(DType::F32)?.to_vec1()?,
            None => vec![0.0; outputs],
        };
        if inputs == 0 || outputs == 0 || bias.len() != outputs {
            candle_core::bail!("a layer has an impossible shape");
        }
        let flat = weight.flatten_all()?;
        let panels = if precision == Precision::Q8 {
            Panels::Bytes(Quantized::new(&flat.to_dtype(DType::F32)?.to_vec1()?, inputs))
        } else if weight.dtype() == DType::BF16 {
            let put = |column: &mut Half, output: usize, value: bf16| {
                column.0[output % 8] |= u32::from(value.to_bits()) << (output / 8 * 16)
            };
            Panels::Half(pack(&flat.to_vec1()?, inputs, put))
        } else {
            let put = |column: &mut Full, output: usize, value: f32| column.0[output / 8][output % 8] = value;
            Panels::Full(pack(&flat.to_dtype(DType::F32)?.to_vec1()?, inputs, put))
        };
        bias.resize(outputs.next_multiple_of(PANEL), 0.0);
        Ok(Self { panels, bias: bias.as_chunks().0.to_vec(), inputs, outputs })
    }

    /// `input` is rows by inputs.
    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        input.contiguous()?.apply_op1_no_bwd(self)
    }

    fn multiply<C: Column>(&self, columns: &[C], input: &[f32]) -> Vec<Sums> {
        let rows = input.len() / self.inputs;
        let tiles = self.transpose_tiles(input);
        let mut sums = vec![[0.0; PANEL]; self.outputs.div_ceil(PANEL) * rows];
        sums.par_chunks_mut(rows)
            .zip(columns.par_chunks(self.inputs))
            .for_each(|(sums, panel)| dispatch(Product { panel, tiles: &tiles, sums }));
        sums
    }

    /// Within each tile of rows, puts the values of one input side by side, in the order that a product reads them.
    fn transpose_tiles(&self, input: &[f32]) -> Vec<f32> {
        let tile_length = TILE * self.inputs;
        let mut tiles = vec![0.0; input.len()];
        tiles.par_chunks_mut(tile_length).zip(input.par_chunks(tile_length)).for_each(|(tile, source)| {
            let height = source.len() / self.inputs;
            for (row, values) in source.chunks(self.inputs).enumerate() {
                for (slot, value) in tile[row..].iter_mut().step_by(height).zip(values) {
                    *slot = *value;
                }
            }
        });
        tiles
    }

    /// Turns sums that lie panel by panel into rows of outputs.
    fn gather_with_bias(&self, sums: &[Sums], rows: usize) -> Vec<f32> {
        let mut output = vec![0.0; rows * self.outputs];
        // Several rows together, since their sums for a panel are neighbours in memory.
        output.par_chunks_mut(GATHERED_ROWS * self.outputs).enumerate().for_each(|(group, output)| {
            let height = output.len() / self.outputs;
            for (panel, bias) in self.bias.iter().enumerate() {
                for (row, sums) in sums[panel * rows + group * GATHERED_ROWS..][..height].iter().enumerate() {
                    let mut totals = *bias;
                    for index in 0..PANEL {
                        totals[index] += sums[index];
                    }
                    let rest = &mut output[row * self.outputs..][panel * PANEL..self.outputs];
                    match rest.first_chunk_mut() {
                        Some(whole) => *whole = totals,
                        None => rest.copy_from_slice(&totals[..rest.len()]),
                    }
                }
            }
        });
        output
    }
}

/// `put` stores one output's weight in a column.
fn pack<T: Copy + Sync, C: Clone + Default + Send>(
    weight: &[T],
    inputs: usize,
    put: impl Fn(&mut C, usize, T) + Sync,
) -> Vec<C> {
    let mut columns = vec![C::default(); weight.len().div_ceil(PANEL * inputs) * inputs];
    columns.par_chunks_mut(inputs).zip(weight.par_chunks(PANEL * inputs)).for_each(|(panel, rows)| {
        for (output, row) in rows.chunks(inputs).enumerate() {
            for (column, value) in panel.iter_mut().zip(row) {
                put(column, output, *value);
            }
        }
    });
    columns
}

impl CustomOp1 for Linear {
    fn name(&self) -> &'static str {
        "packed-linear"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (rows, inputs) = layout.shape().dims2()?;
        if inputs != self.inputs || rows == 0 {
            candle_core::bail!("a layer for {} inputs got {rows} rows of {inputs}", self.inputs);
        }
        let input = values(storage, layout)?;
        let sums = match &self.panels {
            Panels::Half(columns) => self.multiply(columns, input),
            Panels::Full(columns) => self.multiply(columns, input),
            Panels::Bytes(weights) => weights.multiply(input, Instructions::fastest()),
        };
        Ok((CpuStorage::F32(self.gather_with_bias(&sums, rows)), (rows, self.outputs).into()))
    }
}

/// One panel times every row.
struct Product<'a, C> {
    panel: &'a [C],
    tiles: &'a [f32],
    sums: &'a mut [Sums],
}

impl<C: Column> Kernel for Product<'_, C> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        // Weights come from memory once for each product. So each tile fetches its share of the next panel meanwhile.
        let stride = size_of::<C>().div_ceil(self.sums.len().div_ceil(TILE));
        let next_panel = self.panel.as_ptr_range().end.cast::<u8>();
        for (index, (tile, sums)) in
            self.tiles.chunks(TILE * self.panel.len()).zip(self.sums.chunks_mut(TILE)).enumerate()
        {
            let ahead =
                (next_panel.wrapping_add((index * stride * self.panel.len()).min(size_of_val(self.panel))), stride);
            match sums.len() {
                1 => tile_product::<L, C, 1>(self.panel, tile, sums, ahead),
                2 => tile_product::<L, C, 2>(self.panel, tile, sums, ahead),
                3 => tile_product::<L, C, 3>(self.panel, tile, sums, ahead),
                4 => tile_product::<L, C, 4>(self.panel, tile, sums, ahead),
                5 => tile_product::<L, C, 5>(self.panel, tile, sums, ahead),
                _ => tile_product::<L, C, TILE>(self.panel, tile, sums, ahead),
            }
        }
    }
}

#[inline(always)]
fn tile_product<L: Lanes, C: Column, const ROWS: usize>(
    panel: &[C],
    tile: &[f32],
    output: &mut [Sums],
    (mut ahead, stride): (*const u8, usize),
) {
    let mut sums = [[L::splat(0.0); 2]; ROWS];
    for (column, inputs) in panel.iter().zip(tile.as_chunks::<ROWS>().0) {
        prefetch(ahead);
        ahead = ahead.wrapping_add(stride);
        let [low, high] = column.load::<L>();
        for row in 0..ROWS {
            let input = L::splat(inputs[row]);
            sums[row] = [sums[row][0].add_product(input, low), sums[row][1].add_product(input, high)];
        }
    }
    for row in 0..ROWS {
        output[row].copy_from_slice([sums[row][0].to_array(), sums[row][1].to_array()].as_flattened());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use candle_core::Device;

    fn wavy(rows: usize, columns: usize) -> Tensor {
        Tensor::from_vec((0..rows * columns).map(|i| (i as f32 * 0.37).sin()).collect(), (rows, columns), &Device::Cpu)
            .unwrap()
    }

    #[test]
    fn agrees_with_candle_and_does_not_depend_on_the_batch() {
        for (dtype, precision, tolerance) in [
            (DType::F32, Precision::Exact, 1e-4),
            (DType::BF16, Precision::Exact, 1e-4),
            (DType::BF16, Precision::Q8, 0.1),
        ] {
            let weight = wavy(37, 23).to_dtype(dtype).unwrap();
            let layer = Linear::new(&weight, None, precision).unwrap();
            let alone = layer.forward(&wavy(1, 23)).unwrap().to_vec2::<f32>().unwrap();
            for rows in 1..14 {
                let ours = layer.forward(&wavy(rows, 23)).unwrap();
                let theirs = wavy(rows, 23).matmul(&weight.to_dtype(DType::F32).unwrap().t().unwrap()).unwrap();
                assert!(
                    (&ours - theirs).unwrap().abs().unwrap().max_all().unwrap().to_scalar::<f32>().unwrap() < tolerance
                );
                assert_eq!(ours.to_vec2::<f32>().unwrap()[0], alone[0]);
            }
        }
    }

    #[test]
    fn the_portable_lanes_agree_with_the_chosen_ones() {
        let panel = [Half([0x3f80_4000; 8]), Half([0x4040_bf80; 8])];
        let (mut portable, mut chosen) = ([[0.0; PANEL]], [[0.0; PANEL]]);
        Product { panel: &panel, tiles: &[2.0, 5.0], sums: &mut portable }.run::<[f32; 8]>();
        dispatch(Product { panel: &panel, tiles: &[2.0, 5.0], sums: &mut chosen });
        assert_eq!(portable[0], [[-1.0; 8], [17.0; 8]].as_flattened());
        assert_eq!(portable, chosen);
    }

    #[test]
    fn the_bias_reaches_every_output_of_a_partial_panel_and_must_fit() {
        let bias = Tensor::arange(0f32, 19.0, &Device::Cpu).unwrap();
        let zeros = Tensor::zeros((2, 3), DType::F32, &Device::Cpu).unwrap();
        let output = Linear::new(&wavy(19, 3), Some(&bias), Precision::Exact).unwrap().forward(&zeros).unwrap();
        assert_eq!(output.to_vec2::<f32>().unwrap(), vec![bias.to_vec1::<f32>().unwrap(); 2]);
        assert!(Linear::new(&wavy(20, 3), Some(&bias), Precision::Exact).is_err());
    }
}
