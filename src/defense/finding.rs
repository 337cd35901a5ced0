//! What a rule saw in a text.

use std::ops::Range;

/// The rule fires if there are spans, which are in order and apart. A score alone does nothing.
pub struct Finding {
    pub score: Option<f64>,
    pub spans: Vec<Range<usize>>,
}

impl Finding {
    pub fn fires(&self) -> bool {
        !self.spans.is_empty()
    }
}
