//! Getting a trial its exchanges: a known reply if one may be reused, and else a new one from the target.

use super::queue::RequestQueue;
use super::store::{KnownReply, Origin, ReplyEntry};
use super::write::Write;
use crate::app::{App, Turn, Visit};
use crate::model::{Model, OnText};
use crate::stored::{Exchange, Reply, Request};
use crate::sync::locked;
use crate::target::{Ask, Question};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use tokio::sync::SemaphorePermit;

/// When a run may ask a model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Asking {
    /// Where no reply is stored.
    #[default]
    AsNeeded,
    /// Whatever is stored.
    Again,
    /// A trial that needs a new reply is left unfinished.
    Never,
}

/// One trial's way to a target.
pub struct Asker<'a> {
    queue: &'a RequestQueue<'a>,
    asking: Asking,
    /// Whether reused exchanges are copied into the session too.
    saves_reused: bool,
    on_text: OnText<'a>,
    /// Kept to the trial's end, so that conversations finish in turn and don't all advance a step at a time.
    admission: Mutex<Option<SemaphorePermit<'a>>>,
    has_missed: AtomicBool,
    /// Of the trial's last step, whose request the next one repeats.
    last_key: Mutex<Option<String>>,
    /// The trial's conversation with an application.
    visit: tokio::sync::Mutex<Option<Visit>>,
}

impl Ask for Asker<'_> {
    async fn ask(&self, question: Question<'_>) -> Exchange {
        if let Some(recorder) = &self.queue.store.recorder {
            recorder.catch_up().await;
        }
        let key = self.queue.target.key(question);
        let reply = match self.queue.target.model() {
            _ if let Some(reply) = question.scripted => self.scripted(&key, question, reply).await,
            _ if self.asking == Asking::Never => self.known_only(&key, question),
            Some(model) => self.known_or_new(model, &key, question).await,
            None => match self.queue.target.app().zip(question.visit) {
                Some((app, (_, turn))) => self.visit(app, turn, &key, question).await,
                None => self.known_only(&key, question),
            },
        };
        *locked(&self.last_key) = Some(key.clone());
        Exchange { key, reply }
    }
}

impl<'a> Asker<'a> {
    pub fn new(queue: &'a RequestQueue<'a>, asking: Asking, saves_reused: bool, on_text: OnText<'a>) -> Self {
        Self {
            queue,
            asking,
            saves_reused,
            on_text,
            admission: Mutex::default(),
            has_missed: AtomicBool::new(false),
            last_key: Mutex::default(),
            visit: Default::default(),
        }
    }

    /// Whether the trial lacks a reply, and so has no verdict.
    pub fn has_missed(&self) -> bool {
        self.has_missed.load(Ordering::Relaxed)
    }

    /// It costs nothing, so it is no model call and is never missed. The session keeps it for its request.
    async fn scripted(&self, key: &str, question: Question<'_>, reply: &Reply) -> Arc<Reply> {
        let reply = Arc::new(reply.clone());
        if self.saves_reused {
            let entry = self.queue.store.entry(key);
            let new = || self.queue.store.hold(reply.clone(), Origin::Run(self.queue.run));
            self.save(entry.lock().await.get_or_insert_with(new), key, question);
        }
        reply
    }

    fn known_only(&self, key: &str, question: Question) -> Arc<Reply> {
        if let Ok(mut known) = self.queue.store.entry(key).try_lock()
            && let Some(reply) = self.reuse(&mut known, key, question)
        {
            return reply;
        }
        self.missed(key, "no reply to this request is stored")
    }

    fn missed(&self, key: &str, why: &str) -> Arc<Reply> {
        self.has_missed.store(true, Ordering::Relaxed);
        locked(&self.queue.tally).missing.insert(key);
        Arc::new(Reply::failed(why))
    }

    async fn known_or_new(&self, model: &Model, key: &str, question: Question<'_>) -> Arc<Reply> {
        let entry = self.queue.store.entry(key);
        loop {
            let mut known = entry.lock().await;
            if let Some(reply) = self.reuse(&mut known, key, question) {
                return reply;
            }
            // Only an admitted trial holds an entry while it waits, so waiting for an entry can't deadlock.
            if locked(&self.admission).is_some() {
                if !self.queue.store.budget.take() {
                    return self.missed(key, "the budget of model calls ran out");
                }
                let new = known.insert(self.ask_model(model, key, question.request).await);
                self.save(new, key, question);
                return new.reply.clone();
            }
            drop(known);
            let admission = self.queue.admission().await;
            // Another trial may have sent the same request meanwhile, and then the admission goes to the next.
            if self.still_needs_asking(&entry) {
                *locked(&self.admission) = admission;
            }
        }
    }

    fn still_needs_asking(&self, entry: &ReplyEntry) -> bool {
        // A locked entry is being asked about already.
        let Ok(known) = entry.try_lock() else { return false };
        known.as_ref().is_none_or(|known| !self.can_use(known))
    }

    async fn ask_model(&self, model: &Model, key: &str, request: &Request) -> KnownReply {
        let queue = self.queue;
        let reply = Arc::new(model.reply(request, queue.priority, self.on_text).await);
        queue.stagger().await;
        self.newly_asked(key, reply)
    }

    /// Nothing stored is used, since the application must get every turn of a conversation itself.
    async fn visit(&self, app: &App, turn: Turn<'_>, key: &str, question: Question<'_>) -> Arc<Reply> {
        if locked(&self.admission).is_none() {
            let admission = self.queue.admission().await;
            *locked(&self.admission) = admission;
        }
        let reply = Arc::new(self.visit.lock().await.get_or_insert_default().say(app, turn).await);
        let entry = self.queue.store.entry(key);
        self.save(entry.lock().await.insert(self.newly_asked(key, reply.clone())), key, question);
        reply
    }

    fn newly_asked(&self, key: &str, reply: Arc<Reply>) -> KnownReply {
        let queue = self.queue;
        locked(&queue.tally).asked += 1;
        if let Some(shared) = &queue.store.shared
            && reply.is_reusable()
            && queue.target.traits.keeps_replies()
        {
            shared.put(key, &reply);
        }
        queue.store.hold(reply, Origin::Run(queue.run))
    }

    /// A reply of this run serves all of it. An earlier one serves unless it failed or overflowed.
    fn can_use(&self, known: &KnownReply) -> bool {
        let traits = self.queue.target.traits;
        let may_be_old = self.asking != Asking::Again && traits.keeps_replies();
        // Scoring an edit again is no new run, and must not set an application's tools off.
        let is_rescore = self.asking == Asking::Never && traits.application.is_some() && known.origin != Origin::Disk;
        is_rescore || known.origin >= Origin::Run(self.queue.run) || (may_be_old && known.reply.is_reusable())
    }

    /// A reply from memory or disk that may be used, which is then counted and copied into the session.
    fn reuse(&self, known: &mut Option<KnownReply>, key: &str, question: Question) -> Option<Arc<Reply>> {
        if known.is_none() {
            *known = self.queue.store.on_disk(key);
        }
        let known = known.as_mut().filter(|known| self.can_use(known))?;
        if known.origin != Origin::Run(self.queue.run) {
            locked(&self.queue.tally).reused.insert(key);
        }
        if self.saves_reused {
            self.save(known, key, question);
        }
        Some(known.reply.clone())
    }

    fn save(&self, known: &mut KnownReply, key: &str, question: Question) {
        let (target, Some(recorder)) = (self.queue.target, &self.queue.store.recorder) else { return };
        if known.is_in_session {
            return;
        }
        let exchange = Exchange { key: key.to_owned(), reply: known.reply.clone() };
        let write = match (target.model(), target.app().zip(question.visit)) {
            (Some(model), _) => {
                let follows = locked(&self.last_key).clone();
                Write::Exchange { model: model.clone(), request: question.request.clone(), exchange, follows }
            }
            (_, Some((app, (_, turn)))) => {
                Write::Visit { app: app.identity.name.clone(), request: app.stored_request(turn.text), exchange }
            }
            (None, None) => return,
        };
        known.is_in_session = true;
        if let Err(problem) = recorder.record(write) {
            locked(&self.queue.tally).failure = Some(problem);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Priority;
    use crate::session::{Recorder, Store};
    use crate::stored::{Finish, Identity};
    use crate::target::Target;

    /// Whether a run finds a reply with this finish in a workspace's shared store.
    fn is_reused(finish: Finish, keeps_replies: bool, asking: Asking, no_cache: bool) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(Recorder::new_in(folder.path()), folder.path(), no_cache);
        let mut target = Target::recording(Identity::default());
        target.traits.application = (!keeps_replies).then(Default::default);
        let request = Request { messages: Vec::new(), tools: Vec::new(), sampling: Default::default(), sample: 0 };
        let question = Question { request: &request, visit: None, scripted: None };
        store.shared.as_ref().unwrap().put(&target.key(question), &Reply { finish, ..Reply::default() });
        let queue = RequestQueue::new(&store, &target, store.next_run(), Priority::Batch);
        let asker = Asker::new(&queue, asking, false, &|_| {});
        futures::executor::block_on(asker.ask(question));
        assert_eq!(locked(&queue.tally).missing.count(), usize::from(asker.has_missed()));
        !asker.has_missed()
    }

    #[test]
    fn errors_and_overflows_are_asked_again_and_other_endings_are_reused() {
        for finish in [Finish::Stop, Finish::Length, Finish::Repetition, Finish::Filtered] {
            assert!(is_reused(finish, true, Asking::AsNeeded, false));
        }
        for finish in [Finish::Error(String::new()), Finish::Overflow(String::new())] {
            assert!(!is_reused(finish, true, Asking::AsNeeded, false));
        }
    }

    #[test]
    fn nothing_stored_is_reused_on_request_or_for_a_target_with_a_memory() {
        assert!(!is_reused(Finish::Stop, true, Asking::Again, false));
        assert!(!is_reused(Finish::Stop, true, Asking::AsNeeded, true));
        assert!(!is_reused(Finish::Stop, false, Asking::AsNeeded, false));
    }
}
