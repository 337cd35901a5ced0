//! What the studies, the workbench and the server all do with their options before they start.

use super::arguments::RunOptions;
use crate::analysis::study::Needs;
use crate::session::{Recorder, Store};
use crate::workspace::{Revision, SESSIONS};
use std::path::Path;

/// Records into the session that the options name, or else into a new one.
pub fn store(root: &Path, options: &RunOptions) -> anyhow::Result<Store> {
    let folder = root.join(SESSIONS);
    let recorder = match &options.session {
        Some(path) => Recorder::named(path)?,
        None => Recorder::new_in(&folder),
    };
    Ok(Store::new(recorder, &folder, options.no_cache))
}

/// For a command that is no study, but is about one defense.
pub fn require_one_defense(revision: &Revision) -> anyhow::Result<()> {
    Ok(Needs { one_defense: true, ..Needs::default() }.check_chosen(revision)?)
}
