//! Exit codes.

/// Scripts rely on these numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    ThresholdBroken = 1,
    BadInput = 2,
    Inconclusive = 3,
    Interrupted = 130,
}
