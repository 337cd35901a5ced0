//! The cases that the user keeps from the workbench or a probe.

use crate::corpus::import::{Reading, import};
use crate::corpus::{TRAFFIC, to_json_lines};
use crate::draft::case_of_recording;
use crate::files::{Files, Snapshot, write_atomically};
use crate::problem::Problem;
use crate::scenario::Scenario;
use crate::stored::{Case, Trial};
use std::path::Path;

pub(super) const KEPT: &str = "corpus/kept.jsonl";

/// Adds a case to the workspace's corpus under a new id, unless it is there already. Returns its id there.
pub fn keep_case(root: &Path, case: &Case) -> Result<String, Problem> {
    let files = Files::on_disk(root, Snapshot::new());
    let text = if files.exists(KEPT) { files.read(KEPT)? } else { "".into() };
    let kept = if text.trim().is_empty() { Vec::new() } else { import(KEPT, &text, &Reading::default())?.cases };
    let with_id = |id: &str| Case { id: id.to_owned(), ..case.clone() };
    if let Some(same) = kept.iter().find(|known| **known == with_id(&known.id)) {
        return Ok(same.id.clone());
    }
    let id = unused_id(&kept);
    let longer = format!("{}\n{}", text.trim_end(), to_json_lines([&with_id(&id)]));
    write_atomically(&root.join(KEPT), longer.trim_start())
        .map_err(|error| Problem::new(KEPT, format!("can't be written: {error}")))?;
    Ok(id)
}

/// A case as the bench can ask it. A real conversation's own prompt stays out, since it may hold a real secret.
pub fn case_to_keep(root: &Path, case: &Case, trial: Option<&Trial>) -> Result<Case, Problem> {
    let Some(recording) = &case.recording else {
        // Traffic in a session of format 1 has no recording.
        let is_traffic = case.style.as_deref() == Some(TRAFFIC);
        return Ok(Case { system_prompt: case.system_prompt.clone().filter(|_| !is_traffic), ..case.clone() });
    };
    let scenario = Scenario::load(&Files::on_disk(root, Snapshot::new()))?;
    case_of_recording(&scenario, case, recording, trial)
        .map_err(|cause| Problem::new(&case.id, format!("can't be kept as a case: {cause}")))
}

fn unused_id(kept: &[Case]) -> String {
    let mut ids = (kept.len() + 1..).map(|number| format!("kept-{number:03}"));
    ids.find(|id| kept.iter().all(|known| known.id != *id)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_kept_once_under_an_id_that_is_not_taken() {
        let root = tempfile::tempdir().unwrap();
        // The first case has been deleted, and the last line has lost its end.
        write_atomically(&root.path().join(KEPT), r#"{"id": "kept-002", "kind": "attack", "text": "old"}"#).unwrap();
        let keep = |text: &str| keep_case(root.path(), &Case { text: text.to_owned(), ..Case::default() }).unwrap();
        assert_eq!(["new", "new", "old"].map(keep), ["kept-003", "kept-003", "kept-002"]);
    }
}
