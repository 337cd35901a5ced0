//! What every back end is given when it connects, and what it gives back.

use super::fields::FieldOptions;
use super::spec::ModelSpec;
use crate::engine::Precision;
use crate::stored::Identity;
use std::time::Duration;

/// How to reach a model.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Connection {
    pub spec: ModelSpec,
    pub concurrency: Option<usize>,
    pub api_key_env: Option<String>,
    pub idle_timeout: Duration,
    pub fields: FieldOptions,
    pub precision: Precision,
}

/// A back end that is ready, with what it learned of its model.
pub(super) struct Connected<B> {
    pub backend: B,
    /// Without the name, and with the back end's default concurrency.
    pub identity: Identity,
    pub warnings: Vec<String>,
}

/// A model that can't be used. The message says what to do next.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub String);

/// Gets each piece of a reply as it is generated.
pub type OnText<'a> = &'a (dyn Fn(&str) + Sync);
