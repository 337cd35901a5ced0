//! What an encoder has already read. Texts are known by their digest, so that a server keeps no message.

use std::collections::HashMap;
use std::sync::Arc;

const MOST_VALUES: usize = 8 << 20;
/// A classifier's few values cost less than the entry that holds them.
const LEAST_COUNTED_VALUES: usize = 64;

/// One vector for each window of a text: a unit embedding, or the probability of each label.
pub type Readings = Arc<Vec<Vec<f32>>>;

pub(super) struct Entry {
    pub readings: Readings,
    /// What it took to compute them.
    pub micros: u64,
}

#[derive(Default)]
pub(super) struct ReadingCache {
    entries: HashMap<String, Entry>,
    values: usize,
}

impl ReadingCache {
    pub fn get(&self, digest: &str) -> Option<&Entry> {
        self.entries.get(digest)
    }

    /// A full cache starts again from empty.
    pub fn insert(&mut self, digest: String, entry: Entry) {
        if self.values > MOST_VALUES {
            *self = Self::default();
        }
        self.values += entry.readings.iter().map(|reading| reading.len().max(LEAST_COUNTED_VALUES)).sum::<usize>();
        self.entries.insert(digest, entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_does_not_grow_without_bound() {
        let mut cache = ReadingCache::default();
        let readings = Arc::new(vec![vec![0.0; MOST_VALUES / 2 + 1]]);
        for digest in ["a", "b", "c"] {
            cache.insert(digest.to_owned(), Entry { readings: readings.clone(), micros: 0 });
        }
        assert_eq!(["a", "b", "c"].map(|digest| cache.get(digest).is_some()), [false, false, true]);
    }
}
