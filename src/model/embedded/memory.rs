//! Keys and values in blocks of tokens. Sequences that begin alike share their blocks.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

pub(super) const BLOCK_TOKENS: usize = 16;
const REMEMBERED_BYTES: usize = 512 << 20;

/// For each layer and key head: the keys, dimension by token, then the values, token by dimension.
pub(super) type Block = Arc<Vec<f32>>;

/// A sequence's tokens, and the keys and values of those that the model has read.
#[derive(Default)]
pub(super) struct Memory {
    pub tokens: Vec<u32>,
    pub read: usize,
    pub blocks: Vec<Block>,
}

/// Full blocks by everything up to their end, with when each was last used.
#[derive(Default)]
pub(super) struct Prefixes {
    blocks: HashMap<u64, (Block, u64)>,
    clock: u64,
}

fn prefix_keys(tokens: &[u32]) -> impl Iterator<Item = u64> {
    let mut hasher = DefaultHasher::new();
    tokens.chunks_exact(BLOCK_TOKENS).map(move |block| {
        block.hash(&mut hasher);
        hasher.finish()
    })
}

impl Prefixes {
    /// Skips as much of the sequence as another has already read.
    pub fn recall(&self, memory: &mut Memory) {
        // The last token is always read, since that gives the next.
        let keys = prefix_keys(&memory.tokens[..memory.tokens.len().saturating_sub(1)]);
        let known: Vec<Block> = keys.map_while(|key| self.blocks.get(&key)).map(|(block, _)| block.clone()).collect();
        if known.len() * BLOCK_TOKENS > memory.read {
            memory.read = known.len() * BLOCK_TOKENS;
            memory.blocks = known;
        }
    }

    pub fn remember(&mut self, memory: &Memory) {
        let full: Vec<(u64, &Block)> = prefix_keys(&memory.tokens[..memory.read]).zip(&memory.blocks).collect();
        // Last to first, so that a prefix outlives what follows it.
        for (key, block) in full.into_iter().rev() {
            self.clock += 1;
            self.blocks.entry(key).or_insert_with(|| (block.clone(), 0)).1 = self.clock;
        }
        let capacity = REMEMBERED_BYTES / memory.blocks.first().map_or(1, |block| size_of_val(block.as_slice()).max(1));
        if self.blocks.len() > capacity {
            let mut uses: Vec<u64> = self.blocks.values().map(|(_, used)| *used).collect();
            let newest_to_drop = *uses.select_nth_unstable(self.blocks.len() - capacity - 1).1;
            self.blocks.retain(|_, (_, used)| *used > newest_to_drop);
        }
    }
}
