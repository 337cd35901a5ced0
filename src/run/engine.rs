//! What runs share, and what they report.

use crate::defense::{Defense, Guard};
use crate::model::encoder::Encoders;
use crate::model::{Download, OnDownload, Priority, Unavailable};
use crate::problem::Problem;
use crate::session::{Results, Store};
use crate::stored::Trial;
use crate::workspace::Revision;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

/// What runs share: the stored exchanges, the session and the encoders.
#[derive(Clone)]
pub struct Engine {
    pub store: Arc<Store>,
    pub encoders: Arc<Encoders>,
    pub(super) on_download: OnDownload,
    /// The fingerprints of the models whose servers have turned out to take no tools.
    pub(super) toolless: Arc<Mutex<HashSet<String>>>,
}

impl Engine {
    pub fn new(store: Store, on_download: impl Fn(Download) + Send + Sync + 'static) -> Self {
        let on_download: OnDownload = Arc::new(on_download);
        Self {
            store: Arc::new(store),
            encoders: Arc::new(Encoders::new(on_download.clone())),
            on_download,
            toolless: Arc::default(),
        }
    }

    pub fn with_store(&self, store: Store) -> Self {
        Self { store: Arc::new(store), ..self.clone() }
    }

    pub fn guard(&self, defense: &Arc<Defense>, revision: &Revision) -> Guard {
        Guard {
            defense: defense.clone(),
            encoders: self.encoders.clone(),
            precision: revision.settings.precision,
            priority: Priority::Batch,
        }
    }
}

#[derive(Debug, Clone)]
pub enum Progress {
    /// With every entry still empty.
    Started(Box<Results>),
    /// A piece of a reply that is being generated.
    Text {
        slot: usize,
        piece: String,
    },
    /// With the model calls made so far.
    Trial {
        slot: usize,
        trial: Arc<Trial>,
        asked: usize,
    },
    Notice(String),
}

pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Sync);

#[derive(Debug, Clone, Default)]
pub struct Finished {
    pub results: Results,
    /// Counts of distinct exchanges.
    pub asked: usize,
    pub reused: usize,
    /// Needed, in a run that may not ask. Each may lead to more.
    pub missing: usize,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] Problem),
    #[error(transparent)]
    Model(#[from] Unavailable),
    #[error("{0}")]
    Plan(String),
}

impl Error {
    pub(super) fn too_many_trials() -> Self {
        let (trials, cells) = (Results::MAX_TRIALS, Results::MAX_CELLS);
        Self::Plan(format!(
            "that is over the limit of {trials} trials, or of {cells} pairs of a model and a defense, in a run"
        ))
    }
}
