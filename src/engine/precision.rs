//! How exactly the engine computes.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// The weights as they were published, and the results of `transformers`.
    #[default]
    Exact,
    /// Weights rounded to 8 bits, which is faster and changes some replies.
    Q8,
}
