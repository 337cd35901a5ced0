//! A workspace's `logs/` as cases, for the workbench.

use super::layout::LOGS;
use super::settings::Settings;
use crate::files::{Files, Snapshot};
use crate::logs::{self, Logs, Mapping};
use crate::problem::Problem;
use crate::stored::Case;
use crate::wording::counted;
use std::path::Path;

/// Each keystroke scores all of them again, and each run saves them.
const MOST_CONVERSATIONS: usize = 2000;

/// The first conversations, and what the user should know of them.
pub(super) struct Loaded {
    pub cases: Vec<Case>,
    pub notes: Vec<String>,
    pub is_partial: bool,
}

pub(super) fn load(root: &Path, limit: Option<usize>) -> Result<Loaded, Problem> {
    if !root.join(LOGS).is_dir() {
        return Err(Problem::new(LOGS, "there is no such folder. Make it, and put logged conversations in it"));
    }
    let mut logs = Logs::open(&[root.join(LOGS)], Mapping::default())?;
    let (mut cases, mut notes) = (Vec::new(), Vec::new());
    while cases.len() <= MOST_CONVERSATIONS
        && let Some(batch) = logs.next_batch()
    {
        cases.extend(batch);
    }
    if cases.is_empty() {
        return Err(logs.unreadable.pop().unwrap_or_else(|| Problem::new(LOGS, "holds no conversation")));
    }
    if cases.len() > MOST_CONVERSATIONS {
        notes.push(format!("These are the first {MOST_CONVERSATIONS} conversations. `casehard audit` reads them all."));
    }
    let is_cut = cases.len() > MOST_CONVERSATIONS && limit.is_none_or(|limit| limit > MOST_CONVERSATIONS);
    let is_partial = is_cut || logs.broken_count > 0 || !logs.unreadable.is_empty();
    cases.truncate(limit.unwrap_or(usize::MAX).min(MOST_CONVERSATIONS));
    notes.extend(logs.unreadable.iter().map(Problem::to_string));
    notes.extend(
        logs.broken.first().map(|first| format!("{} couldn't be read. {first}", counted(logs.broken_count, "record"))),
    );
    notes.extend(logs.notes());
    Ok(Loaded { cases, notes, is_partial })
}

/// Whether a workspace has logs, and its settings name no model.
pub fn opens_on_logs(root: &Path) -> bool {
    logs::has_logs(&root.join(LOGS))
        && Settings::load(&Files::on_disk(root, Snapshot::new())).is_ok_and(|settings| settings.models.is_empty())
}
