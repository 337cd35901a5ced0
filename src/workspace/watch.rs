//! Noticing that files changed on disk.

use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

/// An editor's save is several events, and the file may be missing between them.
const SETTLE: Duration = Duration::from_millis(40);
/// So that a busy folder can't put a reload off for ever.
const MOST_EVENTS_A_BURST: usize = 25;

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
        // An error may mean that events were lost, so it counts as a change.
        if !event.is_ok_and(|event| is_noise(&event, &sessions)) {
            // The receiver outlives the watcher.
            let _ = sender.send(());
        }
    })?;
    std::thread::spawn(move || {
        while events.recv().is_ok() {
            for _ in 0..MOST_EVENTS_A_BURST {
                if events.recv_timeout(SETTLE).is_err() {
                    break;
                }
            }
            changed();
        }
    });
    Ok(Watch { watcher, root: root.to_owned(), folders: BTreeSet::new() })
}

/// Reading a file raises an event too, and a run writes its session all the time.
fn is_noise(event: &notify::Event, sessions: &Path) -> bool {
    matches!(event.kind, EventKind::Access(_)) || event.paths.iter().all(|path| path.starts_with(sessions))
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
