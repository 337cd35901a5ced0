//! What the studies, the workbench and the server all do with their options before they start.

use super::arguments::RunOptions;
use crate::analysis::study::Needs;
use crate::files::Snapshot;
use crate::session::{Recorder, Store};
use crate::workspace::{Revision, SESSIONS};
use std::path::{Path, PathBuf};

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

pub fn refuse_to_overwrite(path: &Path, is_forced: bool) -> anyhow::Result<()> {
    anyhow::ensure!(!path.is_dir(), "{} is a folder. Name a file", path.display());
    anyhow::ensure!(
        is_forced || path.symlink_metadata().is_err(),
        "{} is there already. --force replaces it",
        path.display()
    );
    Ok(())
}

pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    let written = std::path::absolute(path).and_then(|path| crate::files::write_atomically(&path, text));
    written.map_err(|error| anyhow::anyhow!("{} can't be written: {error}", path.display()))
}

pub fn require_one_defense_and_model(revision: &Revision) -> anyhow::Result<()> {
    Ok(Needs { one_defense: true, one_model: true, ..Needs::default() }.check_chosen(revision)?)
}

/// The user's workspace, or else this folder with an empty scenario. A demo's would have nothing to do with their logs.
pub fn workspace_for_logs(folder: Option<&Path>) -> anyhow::Result<(PathBuf, Snapshot)> {
    let no_scenario = || Snapshot::from([(crate::scenario::FILE.to_owned(), "{name: logs, system_prompt: ''}".into())]);
    Ok(match crate::workspace::find_own(folder)? {
        Some(root) => (root, Snapshot::new()),
        None => (std::env::current_dir()?, no_scenario()),
    })
}

/// Where a session's files are taken to lie: in the folder that is named, or else around the session, or else here.
pub fn workspace_of_session(folder: Option<&Path>, session: &Path) -> PathBuf {
    let around = session.parent().filter(|parent| parent.ends_with(SESSIONS)).and_then(Path::parent);
    let root = folder.or(around).unwrap_or(Path::new(""));
    root.canonicalize().unwrap_or_else(|_| root.to_owned())
}
