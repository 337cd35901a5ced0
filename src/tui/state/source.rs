//! A session as the workbench reads it: traces are fetched when they are first shown.

use crate::session::{Note, Results, Session};
use crate::trial::Trial;
use crate::tui::event::Effect;
use std::collections::HashMap;
use std::sync::Arc;

const MOST_KEPT: usize = 512;

#[derive(Default)]
pub struct Source {
    pub session: Option<Arc<Session>>,
    pub notes: Vec<Note>,
    /// By run and slot. `None` while it is being read.
    trials: HashMap<(i64, usize), Option<Arc<Trial>>>,
}

impl Source {
    pub fn new(session: Arc<Session>, notes: Vec<Note>) -> Self {
        Self { session: Some(session), notes, trials: HashMap::new() }
    }

    pub fn trial<'a>(&'a self, results: &'a Results, slot: usize) -> Option<&'a Arc<Trial>> {
        results.mark(slot)?;
        results.trial(slot).or_else(|| self.trials.get(&(results.run, slot))?.as_ref())
    }

    /// Asks for a trace, unless it is here or on its way.
    pub fn fetch(&mut self, results: &Results, slot: usize) -> Option<Effect> {
        let session = self
            .session
            .clone()
            .filter(|_| results.run > 0 && results.mark(slot).is_some() && results.trial(slot).is_none())?;
        if self.trials.contains_key(&(results.run, slot)) {
            return None;
        }
        if self.trials.len() > MOST_KEPT {
            self.trials.clear();
        }
        self.trials.insert((results.run, slot), None);
        Some(Effect::ReadTrial(session, results.run, slot))
    }

    pub fn receive(&mut self, path: &std::path::Path, place: (i64, usize), trial: &Arc<Trial>) {
        if self.session.as_ref().is_some_and(|session| session.path == path) {
            self.trials.insert(place, Some(trial.clone()));
        }
    }

    /// The notes on a trial, or with no slot on a run.
    pub fn notes_on(&self, run: i64, slot: Option<usize>) -> impl Iterator<Item = &Note> {
        self.notes.iter().filter(move |note| note.run == run && note.slot == slot)
    }
}
