//! Noticing that files changed on disk.

use crate::sync::locked;
use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

/// An editor's save is several events, and the file may be missing between them.
const SETTLE: Duration = Duration::from_millis(40);
/// So that a busy folder can't put a reload off for ever.
const MOST_EVENTS_A_BURST: usize = 25;

/// Watches until it is dropped.
pub struct Watch {
    folders: Arc<Mutex<Folders>>,
    root: PathBuf,
}

struct Folders {
    watcher: notify::RecommendedWatcher,
    wanted: BTreeSet<PathBuf>,
}

impl Folders {
    /// A watch ends with its folder, as on a `git checkout`. The nearest folder above shows when that is back.
    fn renew(&mut self) {
        for wanted in &self.wanted {
            if let Some(folder) = wanted.ancestors().find(|folder| folder.is_dir()) {
                // If it has just gone, that is a change too, which brings another try.
                let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
    }
}

/// Calls `changed` after each burst of changes. It must compare contents: our own saves are changes too.
pub fn watch(root: &Path, changed: impl Fn() + Send + 'static) -> notify::Result<Watch> {
    let (sender, events) = mpsc::channel();
    let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let sessions = root.join(super::SESSIONS);
    let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // An error may mean that events were lost, so it counts as a change.
        if !event.is_ok_and(|event| is_noise(&event, &sessions)) {
            // The receiver outlives the watcher.
            let _ = sender.send(());
        }
    })?;
    let folders = Arc::new(Mutex::new(Folders { watcher, wanted: BTreeSet::new() }));
    let still_watched = Arc::downgrade(&folders);
    std::thread::spawn(move || {
        while events.recv().is_ok() {
            for _ in 0..MOST_EVENTS_A_BURST {
                if events.recv_timeout(SETTLE).is_err() {
                    break;
                }
            }
            if let Some(folders) = still_watched.upgrade() {
                locked(&folders).renew();
            }
            changed();
        }
    });
    Ok(Watch { folders, root })
}

/// Reading a file raises an event too, and a run writes its session all the time.
fn is_noise(event: &notify::Event, sessions: &Path) -> bool {
    matches!(event.kind, EventKind::Access(_)) || event.paths.iter().all(|path| path.starts_with(sessions))
}

impl Watch {
    /// Watches the folders of these files: an atomic save would end a watch on a file itself.
    pub fn cover<'a>(&mut self, paths: impl IntoIterator<Item = &'a str>) {
        let mut folders = locked(&self.folders);
        let known = folders.wanted.len();
        for path in paths {
            let file = self.root.join(path);
            folders.wanted.extend(file.canonicalize().unwrap_or(file).parent().map(Path::to_owned));
        }
        if folders.wanted.len() > known {
            folders.renew();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use notify::event::{AccessKind, ModifyKind};

    #[test]
    fn reads_and_writes_to_sessions_are_no_changes() {
        let ignores =
            |kind, path: &str| is_noise(&notify::Event::new(kind).add_path(path.into()), Path::new("w/sessions"));
        assert!(ignores(EventKind::Access(AccessKind::Read), "w/scenario.yaml"));
        assert!(ignores(EventKind::Modify(ModifyKind::Any), "w/sessions/a.casehard"));
        assert!(!ignores(EventKind::Modify(ModifyKind::Any), "w/sessions.md"));
    }
}
