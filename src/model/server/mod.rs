//! Models behind HTTP.
//!
//! A request goes out through `client`, which asks `retry` whether to try again. The response's body is cut into
//! payloads by `framing`, and `stream` gathers those into a reply with the `frames` of the server's API.

mod client;
mod errors;
mod framing;
mod ollama;
mod openai;
mod quirks;
mod relay;
mod retry;
mod stream;
#[cfg(test)]
mod stream_tests;

pub use errors::refuses_tools;
pub(super) use ollama::{ListedModel, Ollama};
pub(super) use openai::OpenAi;
pub use openai::frames::ChatReader;
pub use relay::{Endpoint, RelayFault, RelayedFrames};
