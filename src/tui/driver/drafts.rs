//! Unsaved text, kept on disk against a crash or a closed terminal.

use crate::files::write_atomically;
use crate::random::Random;
use crate::tui::shared::buffers::Drafts;
use std::fs::File;
use std::path::{Path, PathBuf};

const PREFIX: &str = ".unsaved-";

/// This instance's file. Its lock tells other instances that the text is still being edited.
pub(super) struct DraftFile {
    path: PathBuf,
    lock: Option<File>,
    wanted: Drafts,
    is_written: bool,
}

fn lock(path: &Path) -> std::io::Result<File> {
    let file = File::create(path.with_extension("lock"))?;
    file.try_lock()?;
    Ok(file)
}

fn remove(path: &Path) {
    // One that stays is only offered again.
    let _ = std::fs::remove_file(path).and(std::fs::remove_file(path.with_extension("lock")));
}

fn draft_files(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else { return Vec::new() };
    let is_draft = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
            && path.extension().is_some_and(|end| end == "json")
    };
    entries.flatten().map(|entry| entry.path()).filter(is_draft).collect()
}

impl DraftFile {
    /// Takes over the text that instances which are gone have left.
    pub fn recover(folder: &Path, may_edit: impl Fn(&str) -> bool) -> (Self, Drafts) {
        let mut own = Self {
            path: folder.join(format!("{PREFIX}{}.json", Random::fresh_seed())),
            lock: None,
            wanted: Drafts::new(),
            is_written: true,
        };
        let mut all = Drafts::new();
        for path in draft_files(folder) {
            let Ok(_abandoned) = lock(&path) else { continue };
            let drafts: Drafts =
                std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
            // A second text of the same file waits for the next time, and so does that of a file that isn't in use.
            if !drafts.is_empty() && drafts.keys().all(|file| !all.contains_key(file) && may_edit(file)) {
                all.extend(drafts);
                if own.keep(&all).is_ok() {
                    remove(&path);
                }
            }
        }
        (own, all)
    }

    pub fn keep(&mut self, drafts: &Drafts) -> std::io::Result<()> {
        if *drafts != self.wanted {
            (self.wanted, self.is_written) = (drafts.clone(), false);
        }
        self.make_sure()
    }

    /// Writes the text if it has changed, couldn't be written before, or was deleted since.
    pub fn make_sure(&mut self) -> std::io::Result<()> {
        let drafts = &self.wanted;
        if self.is_written && (drafts.is_empty() || self.path.exists()) {
            return Ok(());
        }
        if drafts.is_empty() {
            remove(&self.path);
            self.lock = None;
        } else {
            if self.lock.is_none() || !self.path.with_extension("lock").exists() {
                if let Some(folder) = self.path.parent() {
                    std::fs::create_dir_all(folder)?;
                }
                self.lock = Some(lock(&self.path)?);
            }
            write_atomically(&self.path, serde_json::to_vec(drafts)?)?;
        }
        self.is_written = true;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::shared::buffers::Draft;

    #[test]
    fn unsaved_text_comes_back_only_from_an_instance_that_is_gone_and_for_a_file_that_may_be_edited() {
        let folder = tempfile::tempdir().unwrap();
        let drafts = Drafts::from([("a.md".to_owned(), Draft { base: "old".into(), text: "new".into() })]);
        let (mut first, _) = DraftFile::recover(folder.path(), |_| true);
        first.keep(&drafts).unwrap();
        assert!(DraftFile::recover(folder.path(), |_| true).1.is_empty());
        first.lock.take().unwrap().unlock().unwrap();
        assert!(DraftFile::recover(folder.path(), |_| false).1.is_empty());
        assert_eq!(DraftFile::recover(folder.path(), |_| true).1, drafts);
    }
}
