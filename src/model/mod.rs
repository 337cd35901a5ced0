//! The back ends that turn a request into a reply. Knows nothing of trials.

mod catalog;
mod connect;
mod connection;
mod embedded;
pub mod encoder;
mod fields;
mod hub;
mod server;
mod spec;

pub use crate::engine::{Precision, Priority};
pub use crate::http::is_loopback;
pub use catalog::{available_models, default_model};
pub use connect::Model;
pub use connection::{Connection, OnText, Unavailable};
pub use fields::FieldOptions;
pub use hub::{Download, OnDownload, is_downloaded};
pub use server::{ChatReader, Endpoint, RelayFault, RelayedFrames, refuses_tools};
pub use spec::ModelSpec;
