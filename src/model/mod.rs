//! Requests, replies and the back ends that turn one into the other. Knows nothing of trials.

mod connect;
mod embedded;
pub mod encoder;
mod exchange;
mod hub;
mod kernel;
mod server;
mod spec;

pub use connect::{Connection, Identity, Model, available_models, default_model};
pub use exchange::{Ask, Exchange, Finish, Message, NativeCall, Reply, Request, Role, Sampling, ToolSpec};
pub use hub::{Download, OnDownload};
pub use server::is_loopback;
pub use spec::ModelSpec;

/// Gets each piece of a reply as it is generated.
pub type OnText<'a> = &'a (dyn Fn(&str) + Sync);

/// A model that can't be used. The message says what to do next.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub String);

/// Whether somebody is waiting at the keyboard for this one reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Priority {
    #[default]
    Batch,
    Interactive,
}
