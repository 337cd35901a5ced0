//! The one thread that reads and writes the workspace's files, so that loads, saves and outside changes keep their order.

use super::drafts::DraftFile;
use super::services::Events;
use super::writing::portable_files;
use crate::defense::Defense;
use crate::files::{Files, Snapshot, read_text, write_atomically};
use crate::problem::Problem;
use crate::tables::Table;
use crate::tui::context::Ticket;
use crate::tui::effect::{DiskEffect, RecordedRun};
use crate::tui::event::{DiskEvent, Event, TaskEvent};
use crate::tui::shared::buffers::{Draft, Drafts};
use crate::workspace::{self, Choices, FOLDERS, Revision, SESSIONS, SETTINGS, Watch};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

enum Task {
    Effect(DiskEffect),
    Scan,
    /// Answers when everything before it is done, with whether the unsaved text is on disk.
    Notify(mpsc::Sender<std::io::Result<()>>),
}

impl Task {
    fn is_load(&self) -> bool {
        matches!(self, Self::Effect(DiskEffect::Load { .. }))
    }
}

#[derive(Clone)]
pub(super) struct Disk(mpsc::Sender<Task>);

impl Disk {
    pub fn start(root: &Path, choices: Choices, events: &Events) -> Self {
        let (sender, tasks) = mpsc::channel();
        let disk = Self(sender);
        let (root, events, for_watch) = (root.to_owned(), events.clone(), disk.clone());
        std::thread::spawn(move || Worker::new(root, &choices, events, for_watch).serve(&tasks));
        disk
    }

    pub fn perform(&self, effect: DiskEffect) {
        self.send(Task::Effect(effect));
    }

    /// Looks for changes made by other programs.
    pub fn scan(&self) {
        self.send(Task::Scan);
    }

    /// Waits for everything that was sent before. It fails if the unsaved text isn't kept.
    pub fn wait(&self) -> std::io::Result<()> {
        let (done, waiting) = mpsc::channel();
        self.send(Task::Notify(done));
        waiting.recv().map_err(std::io::Error::other)?
    }

    /// The thread lasts as long as the process, so this doesn't fail.
    fn send(&self, task: Task) {
        let _ = self.0.send(task);
    }
}

/// Whether a file is the workspace's, or one that it loads. Unsaved text may have come with a folder from elsewhere.
fn may_edit(root: &Path, choices: &Choices, path: &str) -> bool {
    if workspace::is_inside(root, path) {
        return true;
    }
    let files = Files::on_disk(root, Snapshot::new());
    // One that doesn't load has still shown which files it reads.
    let _ = Revision::load(&files, choices, None);
    files.snapshot().contains_key(path)
}

struct Worker {
    root: PathBuf,
    events: Events,
    /// The files as they were last read or written.
    texts: Snapshot,
    /// The paths in the workspace's folders, to notice a file that comes or goes.
    listing: Vec<String>,
    /// The last revision that loaded, whose cases the next load can keep.
    last: Option<Arc<Revision>>,
    drafts: DraftFile,
    watch: Option<Watch>,
}

impl Worker {
    fn new(root: PathBuf, choices: &Choices, events: Events, disk: Disk) -> Self {
        let (drafts, recovered) = DraftFile::recover(&root.join(SESSIONS), |path| may_edit(&root, choices, path));
        events.send(Event::Disk(DiskEvent::Recovered(recovered)));
        let watch = workspace::watch(&root, move || disk.scan());
        if let Err(error) = &watch {
            events.fail(format!("Files won't reload by themselves: {error}"));
        }
        let listing = list(&root);
        Self { root, events, texts: Snapshot::new(), listing, last: None, drafts, watch: watch.ok() }
    }

    fn serve(mut self, tasks: &mpsc::Receiver<Task>) {
        while let Ok(first) = tasks.recv() {
            let mut waiting = std::iter::once(first).chain(tasks.try_iter()).peekable();
            while let Some(task) = waiting.next() {
                // Of several keystrokes, only the last needs loading.
                if task.is_load() && waiting.peek().is_some_and(Task::is_load) {
                    continue;
                }
                if let Err(problem) = self.perform(task) {
                    self.events.fail(problem);
                }
            }
        }
    }

    fn perform(&mut self, task: Task) -> Result<(), Problem> {
        match task {
            Task::Notify(done) => {
                let _ = done.send(self.drafts.make_sure());
            }
            Task::Scan => {
                self.scan();
            }
            Task::Effect(DiskEffect::Load { ticket, choices, drafts }) => self.load(ticket, &choices, &drafts)?,
            Task::Effect(DiskEffect::Save(drafts)) => self.save(drafts)?,
            Task::Effect(DiskEffect::Restore(run)) => self.restore(&run)?,
            Task::Effect(DiskEffect::Preview(file)) => {
                let preview = file.preview(&self.root, self.last.as_deref());
                self.events.send(Event::Disk(DiskEvent::Previewed(Box::new(preview))));
            }
            Task::Effect(DiskEffect::Create(files)) => {
                workspace::write_new(&self.root, &files)?;
                self.announce(format!("Wrote {}.", Vec::from_iter(files.into_keys()).join(", ")));
            }
            Task::Effect(DiskEffect::KeepCase(case, trial)) => {
                let kept = workspace::case_to_keep(&self.root, &case, trial.as_deref())?;
                let id = workspace::keep_case(&self.root, &kept)?;
                let remark = match (&case.recording, kept.is_attack()) {
                    (None, false) if kept.expect.is_some() => " Its `expect` is filled in, and you can edit it there.",
                    (None, _) => "",
                    (Some(_), true) => " It is an attack, and holds a real user's text.",
                    (Some(_), false) => " It is a benign case, and holds a real user's text.",
                };
                self.announce(format!("Kept as {id} in corpus/kept.jsonl.{remark}"));
            }
        }
        Ok(())
    }

    /// Says that files were written, and has them loaded.
    fn announce(&mut self, message: String) {
        self.events.send(Event::Done(message));
        self.scan();
    }

    fn read(&self, path: &str) -> Option<Arc<str>> {
        read_text(&self.root.join(path), path).ok().map(Arc::from)
    }

    /// Whether anything changed. Reading a file and saving one raise events too, so contents decide.
    fn scan(&mut self) -> bool {
        let texts: Snapshot = self.texts.keys().filter_map(|path| Some((path.clone(), self.read(path)?))).collect();
        let listing = list(&self.root);
        // A file that couldn't be loaded is not among the texts, and may be mended now.
        let changed = texts != self.texts || listing != self.listing || self.last.is_none();
        if changed {
            self.texts = texts;
            self.listing = listing;
            self.events.send(Event::Disk(DiskEvent::Changed(self.texts.clone())));
        }
        changed
    }

    /// Adds a file to those that are known, unless it is there or can't be read.
    fn remember(&mut self, path: &str) {
        if !self.texts.contains_key(path)
            && let Some(text) = self.read(path)
        {
            self.texts.insert(path.to_owned(), text);
        }
    }

    fn load(&mut self, ticket: Ticket, choices: &Choices, drafts: &Drafts) -> Result<(), Problem> {
        let mut known = self.texts.clone();
        known.extend(drafts.iter().map(|(path, draft)| (path.clone(), draft.text.clone())));
        let files = Files::on_disk(&self.root, known);
        let revision = Revision::load(&files, choices, self.last.as_deref()).map(Arc::new);
        for (path, text) in files.snapshot() {
            if drafts.contains_key(&path) {
                self.remember(&path);
            } else {
                self.texts.entry(path).or_insert(text);
            }
        }
        match &revision {
            Ok(revision) => self.last = Some(revision.clone()),
            Err(_) if drafts.is_empty() => self.last = None,
            // Half-typed text will load again soon, with the same cases.
            Err(_) => {}
        }
        let loaded = TaskEvent::Loaded { disk: self.texts.clone(), revision: revision.clone() };
        self.events.send(Event::Task(ticket, loaded));

        // The rest is slower, and the re-score needn't wait for it.
        self.watch_known_files();
        let kept = self.drafts.keep(drafts);
        if let Ok(revision) = revision {
            let tokens =
                revision.defenses.iter().map(|defense| (defense.path.clone(), defense.added_tokens())).collect();
            self.events.send(Event::Disk(DiskEvent::Checked { tokens, warnings: revision.notes() }));
        }
        kept.map_err(|error| {
            Problem::new(SESSIONS, format!("unsaved text can't be kept here, and would not survive a crash: {error}"))
        })
    }

    fn watch_known_files(&mut self) {
        if let Some(watch) = &mut self.watch {
            let folders = FOLDERS.map(|folder| format!("{folder}/any"));
            watch.cover(self.texts.keys().chain(&folders).map(String::as_str).chain([SETTINGS]));
        }
    }

    fn save(&mut self, drafts: Drafts) -> Result<(), Problem> {
        // Another program may have saved since the last event, and then the user chooses.
        let is_overtaken = |(path, draft): (&String, &Draft)| {
            self.read(path).is_some_and(|text| text != draft.base && text != draft.text)
        };
        if drafts.iter().any(is_overtaken) && self.scan() {
            return Ok(());
        }
        let mut saved = Snapshot::new();
        let mut outcome = Ok(());
        for (path, draft) in drafts {
            if Table::of(&path).is_some() {
                outcome = Err(Problem::new(&path, "is only shown here. Edit it in the program that made it"));
                continue;
            }
            if let Err(error) = write_atomically(&self.root.join(&path), draft.text.as_bytes()) {
                outcome =
                    Err(Problem::new(&path, format!("can't be saved: {error}. Your text is still in the editor")));
                break;
            }
            saved.insert(path, draft.text);
        }
        if !saved.is_empty() {
            self.texts.extend(saved.clone());
            self.listing = list(&self.root);
            self.events.send(Event::Disk(DiskEvent::Saved(saved)));
        }
        outcome
    }

    fn restore(&mut self, run: &RecordedRun) -> Result<(), Problem> {
        let mut files = portable_files(run, &self.root)?;
        // Restored files are run at once.
        let frozen = Files::frozen(files.clone());
        for path in workspace::defense_paths(&frozen, &[]) {
            Defense::load(&frozen, &path)?.check_downloads()?;
        }
        // The workspace's own models stay.
        files.remove(SETTINGS);
        files.retain(|path, _| Table::of(path).is_none());
        for path in files.keys() {
            self.remember(path);
        }
        let revision = run.results.revision;
        self.events.send(Event::Disk(DiskEvent::Restorable { revision, files, disk: self.texts.clone() }));
        Ok(())
    }
}

fn list(root: &Path) -> Vec<String> {
    let files = Files::on_disk(root, Snapshot::new());
    let mut paths: Vec<String> = FOLDERS.iter().flat_map(|folder| files.list(folder)).collect();
    if files.exists(SETTINGS) {
        paths.push(SETTINGS.to_owned());
    }
    paths
}
