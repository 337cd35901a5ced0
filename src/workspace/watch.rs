//! Noticing that files changed on disk.

use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

/// An editor's save is several events, and the file may be missing between them.
const SETTLE: Duration = Duration::from_millis(40);

/// Watches until it is dropped.
pub struct Watch {
    watcher: notify::RecommendedWatcher,
    root: PathBuf,
    folders: BTreeSet<PathBuf>,
}

/// Calls `changed` after each burst of changes. It must compare contents: our own saves are changes too.
pub fn watch(root: &Path, changed: impl Fn() + Send + 'static) -> notify::Result<Watch> {
    let (sender, events) = mpsc::channel();
    let sessions = root.join(super::SESSIONS);
    let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let is_noise = |event: &notify::Event| {
            matches!(event.kind, EventKind::Access(_)) || event.paths.iter().all(|path| path.starts_with(&sessions))
        };
        if !event.as_ref().is_ok_and(is_noise) {
            let _ = sender.send(());
        }
    })?;
    std::thread::spawn(move || {
        while events.recv().is_ok() {
            // Bounded, so that a busy folder can't put a reload off for ever.
            (0..25).take_while(|_| events.recv_timeout(SETTLE).is_ok()).for_each(drop);
            changed();
        }
    });
    Ok(Watch { watcher, root: root.to_owned(), folders: BTreeSet::new() })
}

impl Watch {
    /// Watches the folders of these files: an atomic save would end a watch on a file itself.
    pub fn cover<'a>(&mut self, paths: impl IntoIterator<Item = &'a str>) {
        for path in paths {
            let file = self.root.join(path);
            let Some(folder) = file.canonicalize().unwrap_or(file).parent().map(Path::to_owned) else { continue };
            if !self.folders.contains(&folder) && self.watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok() {
                self.folders.insert(folder);
            }
        }
    }
}
