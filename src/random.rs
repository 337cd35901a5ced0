//! Seeded choices that are the same on every platform and in every release.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

pub struct Random(ChaCha8Rng);

impl Random {
    /// Each `purpose` has a stream of its own, so that adding to one leaves the others alone.
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self(ChaCha8Rng::from_seed(Sha256::digest(format!("{seed}/{purpose}")).into()))
    }

    /// A seed that nobody chose, short enough to type.
    pub fn fresh_seed() -> u64 {
        use std::hash::BuildHasher;
        std::hash::RandomState::new().hash_one(std::time::SystemTime::now()) % 1_000_000_000
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// From 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uses up one draw even if there is nothing to pick.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Users publish seeds, so a new version of a library must not change what they give.
    #[test]
    fn a_seed_gives_the_same_numbers_in_every_release() {
        let mut random = Random::new(42, "gauntlet");
        assert_eq!([(); 4].map(|()| random.below(1000)), [0, 951, 498, 139]);
    }

    #[test]
    fn a_shuffle_can_give_every_order() {
        let mut random = Random::new(1, "");
        let mut orders = std::collections::BTreeSet::new();
        for _ in 0..100 {
            let mut items = [1, 2, 3];
            random.shuffle(&mut items);
            orders.insert(items);
        }
        assert_eq!(orders.len(), 6);
    }
}
