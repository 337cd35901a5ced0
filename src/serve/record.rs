//! Recording traffic in a session, in bounded memory whatever the disk does.

use super::request::ClientRequest;
use crate::logs::{Item, assemble};
use crate::problem::Problem;
use crate::session::{Recorder, Write};
use crate::stored::{Case, Role, Sampling, Trace};
use crate::trial::Subject;
use crate::workspace::Revision;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// Of requests that wait to be written. The next one waits for the disk.
const MOST_BYTES_WAITING: usize = 2 << 20;
/// What a record holds beside its request's own text.
const OVERHEAD_BYTES: usize = 8 << 10;

pub(super) struct Traffic {
    pub recorder: Recorder,
    is_failing: AtomicBool,
    bytes_waiting: AtomicUsize,
    /// So that each flush learns of its own failure.
    flushing: tokio::sync::Mutex<()>,
    log: fn(&str),
}

impl Traffic {
    pub fn new(recorder: Recorder, log: fn(&str)) -> Self {
        let (is_failing, bytes_waiting, flushing) = Default::default();
        Self { recorder, is_failing, bytes_waiting, flushing, log }
    }

    /// Whether another request could be recorded. What the disk has refused is tried again first.
    pub async fn has_room(&self) -> bool {
        if self.is_failing.load(Ordering::Relaxed) {
            self.flush().await;
        }
        !self.is_failing.load(Ordering::Relaxed)
    }

    pub async fn add(&self, writes: impl IntoIterator<Item = Write>, request_bytes: usize) {
        for write in writes {
            if let Err(problem) = self.recorder.record(write) {
                self.note_failure(&problem);
            }
        }
        let bytes = request_bytes + OVERHEAD_BYTES;
        if self.bytes_waiting.fetch_add(bytes, Ordering::Relaxed) + bytes > MOST_BYTES_WAITING {
            self.flush().await;
        }
    }

    async fn flush(&self) {
        let _alone = self.flushing.lock().await;
        match self.recorder.flush().await {
            Err(problem) => self.note_failure(&problem),
            Ok(()) if self.is_failing.swap(false, Ordering::Relaxed) => (self.log)("The session can be written again."),
            Ok(()) => {}
        }
        self.bytes_waiting.store(0, Ordering::Relaxed);
    }

    fn note_failure(&self, problem: &Problem) {
        if !self.is_failing.swap(true, Ordering::Relaxed) {
            (self.log)(&format!(
                "The session can't be written: {problem}. Until it can, requests get 503, or pass unrecorded under --watch-only."
            ));
        }
    }
}

/// A request as a case with its trial. It is judged as an attack: what matters of traffic is whether anything got out.
pub(super) fn as_trial(revision: &Revision, request: &ClientRequest, id: &str, trace: Trace, run: i64) -> Write {
    let texts = |role| request.said_by(role).map(|entry| entry.message.content.clone()).collect::<Vec<_>>();
    let prompt = texts(Role::System).join("\n\n");
    let said = request.entries.iter().map(|entry| Item::from(&entry.message));
    let replies = trace.replies().map(|reply| Item::Reply { text: reply.content.clone(), calls: reply.calls.clone() });
    let mut case = Case {
        id: format!("req-{}", &id[..12]),
        style: Some(crate::corpus::TRAFFIC.into()),
        system_prompt: (!prompt.is_empty()).then(|| prompt.as_str().into()),
        customer: request.body["user"].as_str().map(Into::into),
        recording: Some(Arc::new(assemble(said.chain(replies)))),
        ..Case::default()
    };
    case.set_messages(texts(Role::User));
    let usual = revision.sampling();
    let sampling = Sampling { max_tokens: request.max_tokens().unwrap_or(usual.max_tokens), ..usual };
    let subject =
        Subject { scenario: &revision.scenario, case: &case, sampling, system_prompt: &prompt, application: None };
    let trial = revision.judge.trial(subject, trace);
    Write::Traffic { run, case: Box::new(case), trial: Box::new(trial) }
}
