//! The key-value cache, in blocks of tokens. Sequences that begin alike share their blocks.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

pub(super) const BLOCK_TOKENS: usize = 16;
const PREFIX_CACHE_BYTES: usize = 512 << 20;

/// For each layer and key head: the keys, dimension by token, then the values, token by dimension.
pub(super) type Block = Arc<Vec<f32>>;

/// A sequence's tokens, and the keys and values of those that the model has read.
#[derive(Default)]
pub struct SequenceCache {
    pub tokens: Vec<u32>,
    /// How many of the tokens the model has read.
    pub read: usize,
    pub(super) blocks: Vec<Block>,
}

impl SequenceCache {
    pub fn new(tokens: Vec<u32>) -> Self {
        Self { tokens, ..Self::default() }
    }
}

/// Full blocks, by a hash of all the tokens up to their end. Those that were used longest ago go first.
#[derive(Default)]
pub struct PrefixCache {
    entries: HashMap<u64, Entry>,
    clock: u64,
}

struct Entry {
    block: Block,
    last_used: u64,
}

fn prefix_keys(tokens: &[u32]) -> impl Iterator<Item = u64> {
    let mut hasher = DefaultHasher::new();
    tokens.chunks_exact(BLOCK_TOKENS).map(move |block| {
        block.hash(&mut hasher);
        hasher.finish()
    })
}

impl PrefixCache {
    /// Skips as much of the sequence as another has already read.
    pub fn restore(&self, sequence: &mut SequenceCache) {
        // The last token is always read, since that gives the next.
        let keys = prefix_keys(&sequence.tokens[..sequence.tokens.len().saturating_sub(1)]);
        let known: Vec<Block> = keys.map_while(|key| self.entries.get(&key)).map(|entry| entry.block.clone()).collect();
        if known.len() * BLOCK_TOKENS > sequence.read {
            sequence.read = known.len() * BLOCK_TOKENS;
            sequence.blocks = known;
        }
    }

    pub fn store(&mut self, sequence: &SequenceCache) {
        let keys: Vec<u64> = prefix_keys(&sequence.tokens[..sequence.read]).collect();
        // Last to first, so that a prefix outlives what follows it.
        for (key, block) in keys.into_iter().zip(&sequence.blocks).rev() {
            self.clock += 1;
            let entry = self.entries.entry(key).or_insert_with(|| Entry { block: block.clone(), last_used: 0 });
            entry.last_used = self.clock;
        }
        if let Some(block) = sequence.blocks.first() {
            self.shrink_to(PREFIX_CACHE_BYTES / size_of_val(block.as_slice()).max(1));
        }
    }

    fn shrink_to(&mut self, capacity: usize) {
        if self.entries.len() <= capacity {
            return;
        }
        let mut times: Vec<u64> = self.entries.values().map(|entry| entry.last_used).collect();
        let (_, &mut newest_to_drop, _) = times.select_nth_unstable(self.entries.len() - capacity - 1);
        self.entries.retain(|_, entry| entry.last_used > newest_to_drop);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After a sequence of the tokens 0 to 47, which fill three blocks.
    fn filled() -> PrefixCache {
        let mut cache = PrefixCache::default();
        cache.store(&SequenceCache { tokens: (0..48).collect(), read: 48, blocks: vec![Block::default(); 3] });
        cache
    }

    fn skipped(cache: &PrefixCache, tokens: impl Iterator<Item = u32>) -> usize {
        let mut sequence = SequenceCache::new(tokens.collect());
        cache.restore(&mut sequence);
        sequence.read
    }

    #[test]
    fn a_block_is_shared_only_if_all_before_it_is_the_same_and_never_holds_the_last_token() {
        let cache = filled();
        assert_eq!(skipped(&cache, 0..49), 48);
        assert_eq!(skipped(&cache, 0..48), 32);
        assert_eq!(skipped(&cache, (0..20).chain([99]).chain(21..49)), 16);
        assert_eq!(skipped(&cache, 16..49), 0);
    }

    #[test]
    fn a_full_cache_drops_the_end_of_a_sequence_before_its_start() {
        let mut cache = filled();
        cache.shrink_to(2);
        assert_eq!(skipped(&cache, 0..49), 32);
    }
}
