//! One column of the outcomes and the replies.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Column {
    /// Whether it is a cell of the baseline.
    pub is_old: bool,
    pub cell: usize,
}

impl Column {
    pub fn new(cell: usize) -> Self {
        Self { is_old: false, cell }
    }
}
