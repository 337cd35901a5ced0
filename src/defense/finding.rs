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

/// The same stretches of a text, in order, with those that overlap joined.
pub(super) fn apart(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| span.start);
    let mut apart: Vec<Range<usize>> = Vec::new();
    for span in spans {
        match apart.last_mut() {
            Some(last) if span.start < last.end => last.end = last.end.max(span.end),
            _ => apart.push(span),
        }
    }
    apart
}
