//! Models behind HTTP.

mod client;
mod errors;
mod ollama;
mod ollama_frames;
mod openai;
mod openai_frames;
mod stream;

pub use client::is_loopback;
pub(super) use client::{causes, client_for};
pub(super) use ollama::Ollama;
pub(super) use openai::OpenAi;
