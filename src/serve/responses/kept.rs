//! The histories that clients may refer to by an id. A rule can't see what only the model's server has kept.

use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

const MAX_MIB: usize = 32;
/// What an id costs beside its text.
const OVERHEAD_BYTES: usize = 256;

#[derive(Default)]
pub(in crate::serve) struct Kept {
    by_id: HashMap<String, Found>,
    oldest_first: VecDeque<String>,
    bytes: usize,
}

#[derive(Clone)]
pub(super) struct Found {
    /// A list of items as text, which takes far less memory.
    items: Arc<str>,
    /// Whether the model's server has the same under this id.
    pub is_upstream_too: bool,
}

impl Found {
    pub fn bytes(&self) -> usize {
        self.items.len()
    }

    pub fn items(&self) -> Vec<Value> {
        serde_json::from_str(&self.items).unwrap_or_default()
    }
}

impl Kept {
    /// Keeps a response as the client got it, after the items that it answers. Each of its own is kept by itself too.
    pub fn add<'a>(&mut self, input: impl Iterator<Item = &'a Value>, response: &'a Value, is_upstream_too: bool) {
        let output = response["output"].as_array().map(Vec::as_slice).unwrap_or_default();
        self.put(&response["id"], input.chain(output).collect(), is_upstream_too);
        for item in output {
            self.put(&item["id"], vec![item], is_upstream_too);
        }
    }

    fn put(&mut self, id: &Value, items: Vec<&Value>, is_upstream_too: bool) {
        let (Some(id), Ok(items)) = (id.as_str(), serde_json::to_string(&items)) else { return };
        let size = |found: Option<Found>| found.map_or(0, |found| found.items.len() + OVERHEAD_BYTES);
        self.bytes += items.len() + OVERHEAD_BYTES;
        match self.by_id.insert(id.to_owned(), Found { items: items.into(), is_upstream_too }) {
            None => self.oldest_first.push_back(id.to_owned()),
            replaced => self.bytes -= size(replaced),
        }
        while self.bytes > MAX_MIB << 20
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= size(self.by_id.remove(&oldest));
        }
    }

    pub(super) fn find(&self, id: &Value) -> Option<Found> {
        self.by_id.get(id.as_str()?).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_oldest_history_goes_once_there_is_no_room() {
        let (mut kept, input) = (Kept::default(), json!("x".repeat(MAX_MIB << 18)));
        for id in ["a", "b", "b", "c", "d"] {
            kept.add([&input].into_iter(), &json!({"id": id}), true);
        }
        assert_eq!(["a", "b", "d"].map(|id| kept.find(&json!(id)).is_some()), [false, true, true]);
    }
}
