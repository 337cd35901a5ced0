//! One head's attention for one token, over the blocks of its sequence.

use super::cache::{BLOCK_TOKENS, Block};
use crate::engine::kernel::{Kernel, Lanes, softmax};

/// A head's size must be a multiple of this.
pub(super) const STRIDE: usize = 64;

pub(super) struct Attend<'a> {
    pub query: &'a [f32],
    pub blocks: &'a [Block],
    /// Where this layer's and head's keys start in a block.
    pub offset: usize,
    /// The tokens that this one may see, itself included.
    pub visible: usize,
    pub scores: &'a mut Vec<f32>,
    pub output: &'a mut [f32],
}

impl Kernel for Attend<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let size = self.query.len();
        let span = size * BLOCK_TOKENS;
        let blocks = &self.blocks[..self.visible.div_ceil(BLOCK_TOKENS)];
        let (zero, one, scale) = (L::splat(0.0), L::splat(1.0), L::splat((size as f32).sqrt().recip()));

        self.scores.clear();
        for block in blocks {
            let keys = block[self.offset..][..span].as_chunks::<8>().0.as_chunks::<8>().0;
            // Four dimensions at a time, so that no sum waits for the one before.
            let mut sums = [zero; 8];
            for (keys, query) in keys.iter().zip(self.query.as_chunks::<4>().0) {
                for i in 0..8 {
                    sums[i] = sums[i].add_product(L::splat(query[i / 2]), L::load(&keys[i]));
                }
            }
            for half in 0..2 {
                let total = sums[half]
                    .add_product(one, sums[half + 2])
                    .add_product(one, sums[half + 4])
                    .add_product(one, sums[half + 6]);
                self.scores.extend_from_slice(&zero.add_product(total, scale).to_array());
            }
        }
        self.scores.truncate(self.visible);
        softmax(self.scores);

        for (part, output) in self.output.as_chunks_mut::<8>().0.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let mut sums = [zero; 8];
            for (block, weights) in blocks.iter().zip(self.scores.chunks(BLOCK_TOKENS)) {
                let values = block[self.offset + span..][..span].as_chunks::<8>().0.as_chunks::<8>().0;
                for (token, weight) in weights.iter().enumerate() {
                    let (weight, values) = (L::splat(*weight), &values[token * (size / STRIDE) + part]);
                    for i in 0..8 {
                        sums[i] = sums[i].add_product(weight, L::load(&values[i]));
                    }
                }
            }
            for i in 0..8 {
                output[i] = sums[i].to_array();
            }
        }
    }
}
