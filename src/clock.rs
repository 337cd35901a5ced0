//! The time, as records keep it.

/// RFC 3339 in UTC, to the second.
pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
