//! What a rule saw in a text.

use std::ops::Range;

/// The rule fires if there are spans.
pub(super) struct Finding {
    pub score: Option<f64>,
    pub spans: Vec<Range<usize>>,
}
