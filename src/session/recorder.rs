//! Writing a session as results arrive, on a thread of its own and many to a transaction.

use super::{EXTENSION, Session, Write};
use crate::problem::Problem;
use crate::sync::locked;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::time::{Duration, Instant};
use tokio::sync::oneshot;

const NAME_FORMAT: &str = "%Y-%m-%d-%H%M%S";
const MOST_IN_A_TRANSACTION: usize = 4096;
const MOST_WAITING_BYTES: usize = 8 << 20;
/// The least time between two transactions that nobody waits for. Each syncs the disk, whatever its size.
const GATHERING: Duration = Duration::from_millis(20);

enum Message {
    Write(Box<Write>),
    Flush(oneshot::Sender<()>),
}

struct Open {
    session: Arc<Session>,
    sender: mpsc::Sender<Message>,
    writer: std::thread::JoinHandle<()>,
}

/// A session that is created when it first has something to hold.
pub struct Recorder {
    path: PathBuf,
    is_named: bool,
    /// Whether the file was there before.
    is_continued: bool,
    open: Mutex<Option<Open>>,
    state: Arc<WriterState>,
}

#[derive(Default)]
struct WriterState {
    failure: Mutex<Option<Problem>>,
    waiting_bytes: AtomicUsize,
    /// Handed back to be freed where they were made, since two threads would wait for each other in the allocator.
    spent: Mutex<Vec<Write>>,
}

impl Recorder {
    /// Continues the file if it is there.
    pub fn named(path: &Path) -> Result<Self, Problem> {
        let is_continued = path.metadata().is_ok_and(|about| about.len() > 0);
        let recorder =
            Self { path: path.to_owned(), is_named: true, is_continued, open: Mutex::default(), state: Arc::default() };
        if is_continued {
            recorder.session()?;
        }
        Ok(recorder)
    }

    pub fn new_in(folder: &Path) -> Self {
        let path = folder.join(format!("{}.{EXTENSION}", jiff::ZonedDateTime::now().strftime(NAME_FORMAT)));
        Self { path, is_named: false, is_continued: false, open: Mutex::default(), state: Arc::default() }
    }

    /// Whether a file's stem is one that `new_in` gives, with the number that it gets if it is taken.
    pub fn is_default_name(stem: &str) -> bool {
        static NAME: LazyLock<regex::Regex> =
            LazyLock::new(|| crate::pattern::fixed(r"\A[0-9]{4}-[0-9]{2}-[0-9]{2}-[0-9]{6}(-[0-9]+)?\z"));
        NAME.is_match(stem)
    }

    /// Into a session that nobody keeps.
    pub fn scratch() -> Result<Self, Problem> {
        let recorder = Self::new_in(Path::new(""));
        *locked(&recorder.open) = Some(recorder.start(Session::scratch()?));
        Ok(recorder)
    }

    fn start(&self, session: Session) -> Open {
        let (session, (sender, messages)) = (Arc::new(session), mpsc::channel());
        let (target, state) = (session.clone(), self.state.clone());
        Open { session, sender, writer: std::thread::spawn(move || write_all(&target, &messages, &state)) }
    }

    /// The session, if it exists yet.
    pub fn opened(&self) -> Option<Arc<Session>> {
        locked(&self.open).as_ref().map(|open| open.session.clone())
    }

    /// The session, if it may hold replies from before. Looking in it waits for the writer, so a new one is spared.
    pub(super) fn earlier(&self) -> Option<Arc<Session>> {
        if self.is_continued { self.opened() } else { None }
    }

    pub fn session(&self) -> Result<Arc<Session>, Problem> {
        let mut open = locked(&self.open);
        if let Some(open) = &*open {
            return Ok(open.session.clone());
        }
        let session = if self.is_continued {
            Session::continued(&self.path)
        } else {
            Session::create(&self.path, !self.is_named)
        };
        Ok(open.insert(self.start(session?)).session.clone())
    }

    /// Queues a write. An error is that of this or an earlier one.
    pub fn record(&self, write: Write) -> Result<(), Problem> {
        self.session()?;
        locked(&self.state.spent).clear();
        self.state.waiting_bytes.fetch_add(write.bytes(), Ordering::Relaxed);
        self.send(Message::Write(Box::new(write)));
        locked(&self.state.failure).take().map_or(Ok(()), Err)
    }

    /// Waits until everything queued is on disk.
    pub async fn flush(&self) -> Result<(), Problem> {
        self.written().await;
        locked(&self.state.spent).clear();
        locked(&self.state.failure).take().map_or(Ok(()), Err)
    }

    /// Waits if the disk has fallen behind, so that the queue doesn't grow with the run.
    pub async fn catch_up(&self) {
        while self.state.waiting_bytes.load(Ordering::Relaxed) > MOST_WAITING_BYTES && self.written().await {}
    }

    /// False with no session, where there is nobody to answer and nothing to wait for.
    async fn written(&self) -> bool {
        let (done, waiting) = oneshot::channel();
        self.send(Message::Flush(done));
        waiting.await.is_ok()
    }

    fn send(&self, message: Message) {
        if let Some(open) = &*locked(&self.open) {
            let is_awaited = matches!(message, Message::Flush(_));
            if open.sender.send(message).is_ok() && is_awaited {
                open.writer.thread().unpark();
            }
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Some(Open { sender, writer, .. }) = locked(&self.open).take() {
            drop(sender);
            let _ = writer.join();
        }
    }
}

fn write_all(session: &Session, messages: &mpsc::Receiver<Message>, state: &WriterState) {
    // What a full disk refused stays here, and is tried again with the next write.
    let mut writes = Vec::new();
    let mut due = Instant::now();
    while let Ok(first) = messages.recv() {
        // Not on the channel, where each write would have to wake it.
        std::thread::park_timeout(due.saturating_duration_since(Instant::now()));
        let mut waiting = Vec::new();
        for message in std::iter::once(first).chain(messages.try_iter()).take(MOST_IN_A_TRANSACTION) {
            match message {
                Message::Write(write) => {
                    state.waiting_bytes.fetch_sub(write.bytes(), Ordering::Relaxed);
                    writes.push(*write);
                }
                Message::Flush(done) => waiting.push(done),
            }
        }
        if !writes.is_empty() {
            let written = session.write(&writes);
            if written.is_ok() {
                locked(&state.spent).append(&mut writes);
            }
            *locked(&state.failure) = written.err();
            due = Instant::now() + GATHERING;
        }
        for done in waiting {
            let _ = done.send(());
        }
    }
}
