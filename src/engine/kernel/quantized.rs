//! A linear layer's weights in 8 bits, and their product with inputs that are rounded as they come.
//!
//! Weights and inputs are rounded in blocks, each with a scale of its own, so that a very large value coarsens only its
//! neighbours. A row is rounded by itself, and so its outputs don't depend on the batch.

use super::bytes::{ByteKernel, Inputs, Instructions, LARGEST_INPUT, PANEL, Scaling, Sums, Weights};
use super::lanes::{Kernel, Lanes, dispatch, prefetch};
use rayon::prelude::*;

const BLOCK: usize = 32;
const STEPS: usize = BLOCK / 4;
const LARGEST_WEIGHT: f32 = 127.0;
/// Fewer blocks are not worth handing to another thread.
const ROUNDED_TOGETHER: usize = 256;
/// Adding this leaves the nearest whole number in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// The weights from a block of inputs to a panel of outputs.
#[derive(Clone, Copy, Default)]
struct WeightBlock {
    steps: [Weights; STEPS],
    scales: [f32; PANEL],
    /// Of each output's weights, which is what an input's `least` is multiplied by.
    totals: [f32; PANEL],
}

/// Each input is `least + scale * byte`.
#[derive(Clone, Copy, Default)]
struct InputBlock {
    steps: [Inputs; STEPS],
    scale: f32,
    least: f32,
}

pub(super) struct Quantized {
    /// Panel by panel.
    blocks: Vec<WeightBlock>,
    inputs: usize,
}

impl Quantized {
    /// `weight` is outputs by `inputs`.
    pub fn new(weight: &[f32], inputs: usize) -> Self {
        let width = inputs.div_ceil(BLOCK);
        let mut blocks = vec![WeightBlock::default(); weight.len().div_ceil(PANEL * inputs) * width];
        blocks.par_chunks_mut(width).zip(weight.par_chunks(PANEL * inputs)).for_each(|(panel, rows)| {
            for (output, row) in rows.chunks(inputs).enumerate() {
                for (block, values) in panel.iter_mut().zip(row.chunks(BLOCK)) {
                    block.put(output, &padded(values));
                }
            }
        });
        Self { blocks, inputs }
    }

    /// Each row's sums, panel by panel.
    pub fn multiply(&self, input: &[f32], instructions: Instructions) -> Vec<[f32; PANEL]> {
        let (rows, width) = (input.len() / self.inputs, self.inputs.div_ceil(BLOCK));
        // Each row's first block, then each row's second: a tile then reads its rows from one place.
        let mut rounded = vec![InputBlock::default(); rows * width];
        let by_place = rounded.par_chunks_mut(rows).enumerate().with_min_len(ROUNDED_TOGETHER.div_ceil(rows));
        by_place.for_each(|(place, blocks)| {
            dispatch(Rounding { rows: input.chunks(self.inputs), start: place * BLOCK, blocks })
        });

        let mut totals = vec![[0.0; PANEL]; self.blocks.len() / width * rows];
        totals
            .par_chunks_mut(rows)
            .zip(self.blocks.par_chunks(width))
            .for_each(|(totals, panel)| instructions.run(Product { panel, rows: &rounded, totals }));
        totals
    }
}

/// The first block of the values, filled up with zeros.
#[inline(always)]
fn padded(values: &[f32]) -> [f32; BLOCK] {
    if let Some(whole) = values.first_chunk() {
        return *whole;
    }
    let mut block = [0.0; BLOCK];
    block[..values.len()].copy_from_slice(values);
    block
}

/// The low byte of the nearest whole number. A cast would not be vectorized, since it checks the range.
#[inline(always)]
fn nearest_byte(value: f32) -> u8 {
    (value + ROUNDER).to_bits() as u8
}

/// In lanes, since a plain fold over floats is not vectorized.
#[inline(always)]
fn reduce(values: &[f32; BLOCK], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; 8];
    for i in 0..8 {
        lanes[i] = combine(combine(values[i], values[i + 8]), combine(values[i + 16], values[i + 24]));
    }
    for i in 0..4 {
        lanes[i] = combine(lanes[i], lanes[i + 4]);
    }
    combine(combine(lanes[0], lanes[2]), combine(lanes[1], lanes[3]))
}

#[inline(always)]
fn range(values: &[f32; BLOCK]) -> (f32, f32) {
    (reduce(values, |a, b| if b < a { b } else { a }), reduce(values, |a, b| if b > a { b } else { a }))
}

/// 0 where all the values are alike.
#[inline(always)]
fn inverse(scale: f32) -> f32 {
    if scale.is_normal() { scale.recip() } else { 0.0 }
}

impl WeightBlock {
    fn put(&mut self, output: usize, values: &[f32; BLOCK]) {
        let (least, most) = range(values);
        let scale = most.max(-least) / LARGEST_WEIGHT;
        let factor = inverse(scale);
        let mut bytes = [0; BLOCK];
        for index in 0..BLOCK {
            bytes[index] = nearest_byte(values[index] * factor) as i8;
        }
        for step in 0..STEPS {
            self.steps[step].0[output] = bytes.as_chunks().0[step];
        }
        self.scales[output] = scale;
        self.totals[output] = scale * bytes.iter().map(|byte| i32::from(*byte)).sum::<i32>() as f32;
    }
}

/// Rounds the block that is at `start` in each row of inputs.
struct Rounding<'a> {
    rows: std::slice::Chunks<'a, f32>,
    start: usize,
    blocks: &'a mut [InputBlock],
}

impl Kernel for Rounding<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for (row, block) in self.rows.zip(self.blocks) {
            let values = padded(&row[self.start..]);
            let (least, most) = range(&values);
            (block.least, block.scale) = (least, (most - least) / LARGEST_INPUT);
            let factor = inverse(block.scale);
            let bytes = block.steps.as_flattened_mut();
            for index in 0..BLOCK {
                bytes[index] = nearest_byte((values[index] - least) * factor);
            }
        }
    }
}

/// One panel times every row.
struct Product<'a> {
    panel: &'a [WeightBlock],
    rows: &'a [InputBlock],
    totals: &'a mut [[f32; PANEL]],
}

impl ByteKernel for Product<'_> {
    #[inline(always)]
    fn run<S: Sums>(self) {
        let (panel, count) = (self.panel, self.totals.len());
        // Weights come from memory once for each product. So each tile fetches its share of the next panel meanwhile.
        let stride = size_of::<WeightBlock>().div_ceil(STEPS * count.div_ceil(S::ROWS));
        let mut ahead = panel.as_ptr_range().end.cast::<u8>();
        let mut done = 0;
        while done < count {
            let tile = Tile { panel, rows: &self.rows[done..], row_count: count, ahead, stride };
            let totals = &mut self.totals[done..];
            done += match totals.len().min(S::ROWS) {
                1 => tile.multiply::<S, 1>(totals),
                2 => tile.multiply::<S, 2>(totals),
                3 => tile.multiply::<S, 3>(totals),
                4..8 => tile.multiply::<S, 4>(totals),
                8..12 => tile.multiply::<S, 8>(totals),
                _ => tile.multiply::<S, 12>(totals),
            };
            ahead = ahead.wrapping_add(stride * STEPS * panel.len());
        }
    }
}

/// Writes the body out once for each row. Only then do the rows' sums stay in registers, and below its highest level
/// the optimizer won't do that for twelve.
macro_rules! for_each_row {
    ($row:ident < $rows:ident => $body:block) => {
        for_each_row!($row < $rows => $body, 0 1 2 3 4 5 6 7 8 9 10 11)
    };
    ($row:ident < $rows:ident => $body:block, $($number:literal)*) => {
        $(if $number < $rows {
            let $row = $number;
            $body
        })*
    };
}

/// One panel times the first few of some rows.
struct Tile<'a> {
    panel: &'a [WeightBlock],
    rows: &'a [InputBlock],
    /// Of the whole product, which is how far a row's blocks are apart.
    row_count: usize,
    ahead: *const u8,
    stride: usize,
}

impl Tile<'_> {
    /// Gives the number of rows that it took.
    #[inline(always)]
    fn multiply<S: Sums, const ROWS: usize>(mut self, totals: &mut [[f32; PANEL]]) -> usize {
        let mut own = [[0.0; PANEL]; ROWS];
        for (index, weights) in self.panel.iter().enumerate() {
            let rows = &self.rows[index * self.row_count..][..ROWS];
            let mut sums = [S::zero(); ROWS];
            for step in 0..STEPS {
                prefetch(self.ahead);
                self.ahead = self.ahead.wrapping_add(self.stride);
                for_each_row!(row < ROWS => {
                    sums[row] = sums[row].add_products(rows[row].steps[step], &weights.steps[step]);
                });
            }
            for_each_row!(row < ROWS => {
                let InputBlock { scale, least, .. } = rows[row];
                let scaling = Scaling { scale, scales: &weights.scales, least, totals: &weights.totals };
                sums[row].add_to(&mut own[row], scaling);
            });
        }
        totals[..ROWS].copy_from_slice(&own);
        ROWS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wavy(count: usize, speed: f32) -> Vec<f32> {
        (0..count).map(|index| (index as f32 * speed).sin()).collect()
    }

    #[test]
    fn every_kind_of_instructions_gives_the_same_sums_whatever_the_batch() {
        let (layer, input) = (Quantized::new(&wavy(37 * 70, 0.37), 70), wavy(27 * 70, 0.91));
        for instructions in Instructions::available() {
            for rows in 1..=27 {
                let together = layer.multiply(&input[..rows * 70], instructions);
                for (row, values) in input.chunks(70).take(rows).enumerate() {
                    let own = Vec::from_iter(together[row..].iter().step_by(rows).copied());
                    assert_eq!(own, layer.multiply(values, Instructions::Portable), "{instructions:?}, {rows} rows");
                }
            }
        }
    }

    #[test]
    fn the_largest_products_do_not_overflow_and_a_constant_row_is_exact() {
        let mut spike = [1.0; BLOCK];
        spike[0] = 0.0;
        for instructions in Instructions::available() {
            for weight in [1.0, -1.0, 0.0] {
                let layer = Quantized::new(&[weight; BLOCK], BLOCK);
                for input in [spike, [0.0; BLOCK], [-3.0; BLOCK]] {
                    let expected = weight * input.iter().sum::<f32>();
                    assert!((layer.multiply(&input, instructions)[0][0] - expected).abs() < 1e-3, "{instructions:?}");
                }
            }
        }
    }
}
