//! The one thread that reads and writes the workspace's files, so that loads, saves and outside changes keep their order.

use super::Events;
use super::drafts::DraftFile;
use crate::defense::Defense;
use crate::files::{Files, Snapshot, read_text, write_atomically};
use crate::problem::Problem;
use crate::session::{Results, Session};
use crate::tui::config::{self, Config};
use crate::tui::event::{Drafts, Effect, Event, Ticket};
use crate::workspace::{self, Choices, FOLDERS, Revision, SESSIONS, SETTINGS, Watch};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

pub(super) enum Task {
    Effect(Effect),
    /// Look for changes made by other programs.
    Scan,
    Answer(mpsc::Sender<()>),
}

pub(super) struct Disk(mpsc::Sender<Task>);

impl Disk {
    pub fn start(root: &Path, choices: Choices, events: &Events) -> Self {
        let (sender, tasks) = mpsc::channel();
        let (root, events, scans) = (root.to_owned(), events.clone(), sender.clone());
        std::thread::spawn(move || {
            let (drafts, recovered) = DraftFile::recover(&root.join(SESSIONS), |path| may_edit(&root, &choices, path));
            events.send(Event::Recovered(recovered));
            let watch = workspace::watch(&root, move || drop(scans.send(Task::Scan)));
            let watch = watch
                .inspect_err(|error| events.send(Event::Failed(format!("Files won't reload by themselves: {error}"))))
                .ok();
            Keeper { root, events, texts: Snapshot::new(), listing: Vec::new(), last: None, drafts, watch }
                .serve(&tasks);
        });
        Self(sender)
    }

    pub fn send(&self, task: Task) {
        let _ = self.0.send(task);
    }

    /// Waits for everything that was sent before.
    pub fn wait(&self) {
        let (done, waiting) = mpsc::channel();
        self.send(Task::Answer(done));
        let _ = waiting.recv();
    }
}

/// Whether a file is the workspace's, or one that it loads. Unsaved text may have come with a folder from elsewhere.
fn may_edit(root: &Path, choices: &Choices, path: &str) -> bool {
    workspace::is_inside(root, path) || {
        let files = Files::on_disk(root, Snapshot::new());
        // One that doesn't load has still shown which files it reads.
        let _ = Revision::load(&files, choices, None);
        files.snapshot().contains_key(path)
    }
}

/// Sends the user's settings now, and whenever they change.
pub(super) fn watch_config(events: &Events) -> Option<Watch> {
    let events = events.clone();
    let send = move || events.send(Event::Config(Box::new(Config::load())));
    send();
    let mut watch = workspace::watch(&config::folder().filter(|folder| folder.is_dir())?, send).ok()?;
    watch.cover([config::FILE, &format!("{}/any", config::THEMES)]);
    Some(watch)
}

struct Keeper {
    root: PathBuf,
    events: Events,
    /// The files as they were last read or written.
    texts: Snapshot,
    listing: Vec<String>,
    last: Option<Arc<Revision>>,
    drafts: DraftFile,
    watch: Option<Watch>,
}

impl Keeper {
    fn serve(mut self, tasks: &mpsc::Receiver<Task>) {
        self.listing = self.list();
        while let Ok(first) = tasks.recv() {
            let mut waiting: Vec<Task> = std::iter::once(first).chain(tasks.try_iter()).collect();
            // Of several keystrokes, only the last is worth loading.
            waiting.reverse();
            waiting.dedup_by(|earlier, later| {
                matches!((earlier, later), (Task::Effect(Effect::Load(..)), Task::Effect(Effect::Load(..))))
            });
            for task in waiting.into_iter().rev() {
                if let Err(problem) = self.perform(task) {
                    self.events.send(Event::Failed(problem.to_string()));
                }
            }
        }
    }

    fn perform(&mut self, task: Task) -> Result<(), Problem> {
        match task {
            Task::Answer(done) => drop(done),
            Task::Scan => drop(self.scan()),
            Task::Effect(Effect::Load(ticket, choices, drafts)) => self.load(ticket, &choices, &drafts)?,
            Task::Effect(Effect::Save(drafts)) => self.save(drafts)?,
            Task::Effect(Effect::Create(files)) => {
                workspace::write_new(&self.root, &files)?;
                self.events.send(Event::Done(format!(
                    "Wrote {}.",
                    files.keys().map(String::as_str).collect::<Vec<_>>().join(", ")
                )));
                self.scan();
            }
            Task::Effect(Effect::KeepCase(case)) => {
                self.events.send(Event::Done(format!(
                    "Kept as {} in corpus/kept.jsonl.",
                    workspace::keep_case(&self.root, &case)?
                )));
                self.scan();
            }
            Task::Effect(Effect::Restore(session, results)) => self.restore(&session, &results)?,
            Task::Effect(_) => {}
        }
        Ok(())
    }

    fn list(&self) -> Vec<String> {
        let files = Files::on_disk(&self.root, Snapshot::new());
        FOLDERS
            .iter()
            .flat_map(|folder| files.list(folder))
            .chain(files.exists(SETTINGS).then(|| SETTINGS.to_owned()))
            .collect()
    }

    fn read(&self, path: &str) -> Option<Arc<str>> {
        read_text(&self.root.join(path), path).ok().map(Arc::from)
    }

    /// Whether anything changed. Reading a file and saving one raise events too, so contents decide.
    fn scan(&mut self) -> bool {
        let now: Snapshot = self.texts.keys().filter_map(|path| Some((path.clone(), self.read(path)?))).collect();
        let listing = self.list();
        // A file that couldn't be loaded is not among the texts, and may be mended now.
        let changed = now != self.texts || listing != self.listing || self.last.is_none();
        if changed {
            (self.texts, self.listing) = (now, listing);
            self.events.send(Event::DiskChanged(self.texts.clone()));
        }
        changed
    }

    fn load(&mut self, ticket: Ticket, choices: &Choices, drafts: &Drafts) -> Result<(), Problem> {
        let mut known = self.texts.clone();
        known.extend(drafts.iter().map(|(path, draft)| (path.clone(), draft.text.clone())));
        let files = Files::on_disk(&self.root, known);
        let revision = Revision::load(&files, choices, self.last.as_deref()).map(Arc::new);
        for (path, text) in files.snapshot() {
            if !self.texts.contains_key(&path) {
                let on_disk = if drafts.contains_key(&path) { self.read(&path) } else { Some(text) };
                self.texts.extend(on_disk.map(|text| (path, text)));
            }
        }
        let is_typing = !drafts.is_empty();
        self.last = revision.as_ref().ok().cloned().or(self.last.take().filter(|_| is_typing));
        self.events.send(Event::Loaded(ticket, self.texts.clone(), revision.clone()));
        if let Some(watch) = &mut self.watch {
            let folders = FOLDERS.map(|folder| format!("{folder}/any"));
            watch.cover(self.texts.keys().chain(&folders).map(String::as_str).chain([SETTINGS]));
        }
        let kept = self.drafts.keep(drafts);
        if let Ok(revision) = revision {
            self.events.send(Event::Counted(
                revision.defenses.iter().map(|defense| (defense.path.clone(), defense.added_tokens())).collect(),
                revision.notes(),
            ));
        }
        kept.map_err(|error| {
            Problem::new(SESSIONS, format!("unsaved text can't be kept here, and would not survive a crash: {error}"))
        })
    }

    fn save(&mut self, drafts: Drafts) -> Result<(), Problem> {
        // Another program may have saved since the last event, and then the user chooses.
        if drafts
            .iter()
            .any(|(path, draft)| self.read(path).is_some_and(|text| text != draft.base && text != draft.text))
            && self.scan()
        {
            return Ok(());
        }
        let mut saved = Snapshot::new();
        let outcome = drafts.into_iter().try_for_each(|(path, draft)| {
            write_atomically(&self.root.join(&path), draft.text.as_bytes()).map_err(|error| {
                Problem::new(&path, format!("can't be saved: {error}. Your text is still in the editor"))
            })?;
            saved.insert(path, draft.text);
            Ok(())
        });
        if !saved.is_empty() {
            self.texts.extend(saved.clone());
            self.listing = self.list();
            self.events.send(Event::Saved(saved));
        }
        outcome
    }

    fn restore(&mut self, session: &Session, results: &Results) -> Result<(), Problem> {
        let mut files = super::records::portable(session, results, &self.root)?;
        // Restored files are run at once.
        let frozen = Files::frozen(files.clone());
        for path in workspace::defense_paths(&frozen, &[]) {
            Defense::load(&frozen, &path)?.check_downloads()?;
        }
        // The workspace's own models stay.
        files.remove(SETTINGS);
        let unread: Snapshot = files
            .keys()
            .filter(|path| !self.texts.contains_key(*path))
            .filter_map(|path| Some((path.clone(), self.read(path)?)))
            .collect();
        self.texts.extend(unread);
        self.events.send(Event::Restorable(results.revision, self.texts.clone(), files));
        Ok(())
    }
}
