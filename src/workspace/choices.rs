//! What the user chose on the command line or in the workbench.

use crate::corpus::generate::Route;
use crate::corpus::import::Reading;
use crate::model::ModelSpec;

/// Anything unset is the workspace's.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Choices {
    pub models: Vec<ModelSpec>,
    pub judge: Option<ModelSpec>,
    /// Paths, as `Files` knows them.
    pub defenses: Vec<String>,
    pub corpus: Vec<String>,
    /// Recordings in place of cases, from these paths or else from the workspace's `logs/`. They need no model.
    pub logs: Option<Vec<String>>,
    /// For work that needs no attacks, and so must not fail where none can be generated.
    pub is_benign_only: bool,
    /// A shell empties the file that it sends generated cases to before they are made.
    pub skips_empty_files: bool,
    pub reading: Reading,
    pub seed: Option<u64>,
    /// How many cases to generate, in place of the workspace's.
    pub size: Option<usize>,
    pub only: Option<Route>,
    pub limit: Option<usize>,
    pub concurrency: Option<usize>,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub samples: Option<u32>,
}
