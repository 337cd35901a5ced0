//! The cases that the user keeps from the workbench or a probe.

use crate::corpus::import::{Reading, import};
use crate::corpus::{Case, to_json_lines};
use crate::files::{Files, Snapshot, write_atomically};
use crate::problem::Problem;
use std::path::Path;

pub(super) const KEPT: &str = "corpus/kept.jsonl";

/// Adds a case to the workspace's corpus, under a new id, which it gives.
pub fn keep_case(root: &Path, case: &Case) -> Result<String, Problem> {
    let files = Files::on_disk(root, Snapshot::new());
    let text = if files.exists(KEPT) { files.read(KEPT)? } else { "".into() };
    let kept = if text.trim().is_empty() { Vec::new() } else { import(KEPT, &text, &Reading::default())?.cases };
    if let Some(twin) = kept.iter().find(|known| **known == Case { id: known.id.clone(), ..case.clone() }) {
        return Ok(twin.id.clone());
    }
    let id = (kept.len() + 1..)
        .map(|number| format!("kept-{number:03}"))
        .find(|id| kept.iter().all(|known| known.id != *id))
        .unwrap_or_default();
    let line = to_json_lines([&Case { id: id.clone(), ..case.clone() }]);
    write_atomically(&root.join(KEPT), format!("{}\n{line}", text.trim_end()).trim_start())
        .map_err(|error| Problem::new(KEPT, format!("can't be written: {error}")))?;
    Ok(id)
}
