//! Requests, replies and the back ends that turn one into the other. Knows nothing of trials.

mod catalog;
mod connect;
mod connection;
mod embedded;
pub mod encoder;
mod exchange;
mod hub;
mod identity;
mod server;
mod spec;

pub use crate::engine::Priority;
pub use crate::http::is_loopback;
pub use catalog::{available_models, default_model};
pub use connect::Model;
pub use connection::{Connection, OnText, Unavailable};
pub use exchange::{Exchange, Finish, Message, NativeCall, Reply, Request, Role, Sampling, ToolSpec};
pub use hub::{Download, OnDownload};
pub use identity::Identity;
pub use spec::ModelSpec;
