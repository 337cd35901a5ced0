//! The files that are open in the editor, and how each stands to its copy on disk.

use crate::files::Snapshot;
use crate::tui::widgets::editor::Editor;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// An editor's unsaved text, with the file's text that it started from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub base: Arc<str>,
    pub text: Arc<str>,
}

/// By path.
pub type Drafts = BTreeMap<String, Draft>;

pub struct Buffer {
    pub editor: Editor,
    /// The file's text when it was last read or saved.
    pub base: Arc<str>,
}

impl Buffer {
    fn draft(&self) -> Draft {
        Draft { base: self.base.clone(), text: self.editor.text().clone() }
    }

    pub fn is_edited(&self) -> bool {
        *self.editor.text() != self.base
    }
}

#[derive(Default)]
pub struct Buffers {
    open: BTreeMap<String, Buffer>,
    pub disk: Snapshot,
    /// The paths that have tabs, in order.
    pub tabs: Vec<String>,
    pub active: usize,
}

impl Buffers {
    /// The active tab's.
    pub fn path(&self) -> Option<&str> {
        self.tabs.get(self.active).map(String::as_str)
    }

    pub fn get(&self, path: &str) -> Option<&Buffer> {
        self.open.get(path)
    }

    pub fn open(&mut self, path: &str) -> &mut Buffer {
        let text = self.disk.get(path).cloned().unwrap_or_default();
        self.open.entry(path.to_owned()).or_insert_with(|| Buffer { editor: Editor::new(&text), base: text })
    }

    pub fn current(&mut self) -> Option<&mut Buffer> {
        let path = self.path()?.to_owned();
        Some(self.open(&path))
    }

    /// Gives tabs to these files and to every edited one. The active file stays so if it keeps its tab.
    pub fn set_tabs(&mut self, paths: impl IntoIterator<Item = String>) {
        let active = self.path().map(str::to_owned);
        self.tabs.clear();
        for path in paths.into_iter().chain(self.drafts().into_keys()) {
            if !self.tabs.contains(&path) && (self.disk.contains_key(&path) || self.open.contains_key(&path)) {
                self.tabs.push(path);
            }
        }
        let kept = self.tabs.iter().position(|path| Some(path) == active.as_ref());
        self.active = kept.unwrap_or(self.active).min(self.tabs.len().saturating_sub(1));
    }

    pub fn show(&mut self, path: &str) {
        self.active = self.tabs.iter().position(|tab| tab == path).unwrap_or(self.active);
    }

    pub fn next_tab(&mut self) {
        self.active = (self.active + 1) % self.tabs.len().max(1);
    }

    /// A file's text as the user sees it, saved or not.
    pub fn text(&self, path: &str) -> Option<&Arc<str>> {
        self.get(path).map(|buffer| buffer.editor.text()).or(self.disk.get(path))
    }

    pub fn drafts(&self) -> Drafts {
        let edited = self.open.iter().filter(|(_, buffer)| buffer.is_edited());
        edited.map(|(path, buffer)| (path.clone(), buffer.draft())).collect()
    }

    pub fn recover(&mut self, drafts: Drafts) {
        for (path, draft) in drafts {
            let mut editor = Editor::new(&draft.base);
            editor.replace(&draft.text);
            self.open.insert(path, Buffer { editor, base: draft.base });
        }
    }

    pub fn saved(&mut self, texts: Snapshot) {
        for (path, text) in texts {
            self.open(&path).base = text.clone();
            self.disk.insert(path, text);
        }
    }

    /// Takes in the files as they are on disk. Gives those that changed both there and here.
    pub fn sync(&mut self, disk: Snapshot) -> Vec<String> {
        self.disk = disk;
        self.open.retain(|path, buffer| buffer.is_edited() || self.disk.contains_key(path));
        let mut conflicts = Vec::new();
        for (path, buffer) in &mut self.open {
            let Some(text) = self.disk.get(path).filter(|text| **text != buffer.base) else { continue };
            if buffer.is_edited() && buffer.editor.text() != text {
                conflicts.push(path.clone());
                continue;
            }
            if buffer.editor.text() != text {
                buffer.editor.replace(text);
            }
            buffer.base = text.clone();
        }
        conflicts
    }

    /// Ends a conflict with our text, which a save will then write over the file's.
    pub fn keep_ours(&mut self, path: &str) {
        self.open(path).base = self.disk.get(path).cloned().unwrap_or_default();
    }

    /// Drops the unsaved changes, as an edit that can be undone.
    pub fn take_from_disk(&mut self, path: &str) {
        let text = self.disk.get(path).cloned().unwrap_or_default();
        let buffer = self.open(path);
        buffer.editor.replace(&text);
        buffer.base = text;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn disk(text: &str) -> Snapshot {
        [("a.md".to_owned(), text.into())].into()
    }

    fn opened(text: &str) -> Buffers {
        let mut buffers = Buffers::default();
        buffers.sync(disk(text));
        buffers.open("a.md");
        buffers
    }

    #[test]
    fn an_unedited_file_follows_the_disk() {
        let mut buffers = opened("old");
        assert!(buffers.sync(disk("new")).is_empty());
        assert_eq!(&**buffers.text("a.md").unwrap(), "new");
        assert!(buffers.drafts().is_empty());
    }

    #[test]
    fn a_file_that_changed_on_both_sides_is_a_conflict_until_the_user_chooses() {
        let mut buffers = opened("old");
        buffers.open("a.md").editor.insert("my ");
        assert_eq!(buffers.sync(disk("theirs")), ["a.md"]);
        buffers.keep_ours("a.md");
        assert!(buffers.sync(disk("theirs")).is_empty());
        assert_eq!(buffers.drafts()["a.md"], Draft { base: "theirs".into(), text: "my old".into() });
    }

    #[test]
    fn an_edited_file_keeps_its_tab_though_it_is_deleted_and_not_asked_for() {
        let mut buffers = opened("old");
        buffers.open("a.md").editor.insert("my ");
        buffers.sync(Snapshot::new());
        buffers.set_tabs(["missing.md".to_owned()]);
        assert_eq!(buffers.tabs, ["a.md"]);
    }
}
