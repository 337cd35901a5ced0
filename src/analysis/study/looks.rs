//! How often the held-out families have been looked at. Each look makes them a little less unseen.

use crate::clock::now;
use crate::problem::Problem;
use crate::stored::RunKind;
use crate::workspace::ledger;
use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Serialize, Deserialize)]
struct Look {
    when: String,
    by: RunKind,
}

/// Notes one more look, and gives the count. Call it before the run, since one that is cancelled has shown them too.
pub(super) fn count_look(root: &Path, by: RunKind) -> Result<usize, Problem> {
    ledger::append(root, ledger::LOOKS, &Look { when: now(), by })?;
    Ok(ledger::read::<Look>(root, ledger::LOOKS)?.len())
}
