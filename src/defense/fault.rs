//! A mistake in a defense's file.

#[derive(Debug)]
pub(super) struct Fault {
    /// The key or value at fault, by which its line is found.
    pub near: String,
    pub message: String,
}

impl Fault {
    pub fn new(near: &str, message: impl ToString) -> Self {
        Self { near: near.to_owned(), message: message.to_string() }
    }
}
