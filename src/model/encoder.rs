//! Finding and keeping the encoders that semantic rules and classifiers use.

use super::connection::Unavailable;
use super::hub::{self, OnDownload};
use crate::engine::{Precision, check_encoder_config};
use std::collections::HashMap;
use std::sync::Arc;

pub use crate::engine::{Encoder, Purpose, similarity};

pub const DEFAULT_EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const MULTILINGUAL_EMBEDDER: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
pub const DEFAULT_CLASSIFIER: &str = "unitary/toxic-bert";

type Loaded = Result<Arc<Encoder>, Unavailable>;

/// Loads each encoder on its first use, and keeps it.
pub struct Encoders {
    by_source: tokio::sync::Mutex<HashMap<(String, Purpose, Precision), Loaded>>,
    on_download: OnDownload,
}

impl Encoders {
    pub fn new(on_download: OnDownload) -> Self {
        Self { by_source: tokio::sync::Mutex::default(), on_download }
    }

    /// A failure is kept too, so that a run doesn't try once for each case.
    pub async fn get(&self, source: &str, purpose: Purpose, precision: Precision) -> Loaded {
        let mut by_source = self.by_source.lock().await;
        let key = (source.to_owned(), purpose, precision);
        if let Some(known) = by_source.get(&key) {
            return known.clone();
        }
        let loaded = self.load(source, purpose, precision).await;
        by_source.insert(key, loaded.clone());
        loaded
    }

    async fn load(&self, source: &str, purpose: Purpose, precision: Precision) -> Loaded {
        let folder = hub::fetch(source, check_encoder_config, &self.on_download).await?;
        let loading = tokio::task::spawn_blocking(move || Encoder::load(&folder, purpose, precision));
        match loading.await.unwrap_or_else(|panic| Err(panic.to_string())) {
            Ok(encoder) => Ok(Arc::new(encoder)),
            Err(cause) => Err(Unavailable(format!("can't load {source}: {cause}"))),
        }
    }

    pub fn forget_failures(&self) {
        if let Ok(mut by_source) = self.by_source.try_lock() {
            by_source.retain(|_, loaded| loaded.is_ok());
        }
    }
}

/// Whether using it would download a model that is none of casehard's own choosing.
pub fn is_unfamiliar(source: &str) -> bool {
    ![DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER, DEFAULT_CLASSIFIER].contains(&source) && hub::needs_download(source)
}
