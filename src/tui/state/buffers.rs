//! The files that are open in the editor, and how each stands to its copy on disk.

use crate::files::Snapshot;
use crate::tui::event::{Draft, Drafts};
use crate::tui::widgets::editor::Editor;
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct Buffer {
    pub editor: Editor,
    /// The file's text when it was last read or saved.
    pub base: Arc<str>,
}

impl Buffer {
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

    pub fn drafts(&self) -> Drafts {
        let edited = self.open.iter().filter(|(_, buffer)| buffer.is_edited());
        edited
            .map(|(path, buffer)| {
                (path.clone(), Draft { base: buffer.base.clone(), text: buffer.editor.text().clone() })
            })
            .collect()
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

    /// Settles a file against its copy on disk, keeping our text or taking that one.
    pub fn resolve(&mut self, path: &str, keeps_ours: bool) {
        let text = self.disk.get(path).cloned().unwrap_or_default();
        let buffer = self.open(path);
        if !keeps_ours {
            buffer.editor.replace(&text);
        }
        buffer.base = text;
    }
}
