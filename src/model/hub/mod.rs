//! Model files, from a folder or downloaded from the hub. A model is there whole or not at all.
//!
//! The `hf-hub` crate doesn't fit. From 1.0 it needs the Xet stack. Before that, it sends the token on to the host that
//! the hub redirects to, checks no checksum, and goes on downloading after its future is dropped.

mod client;
mod download;
mod environment;
mod store;

pub use client::{Download, OnDownload};
pub(super) use download::fetch;
pub use store::{fingerprint_cache, is_downloaded, needs_download};
