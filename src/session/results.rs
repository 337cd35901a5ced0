//! A run's trials, as a grid of models, defenses, cases and samples.

use super::Session;
use super::case_lists::CaseRows;
use super::fault::Fault;
use crate::problem::Problem;
use crate::stored::{Case, Exchange, Mark, Outcome, RunInfo, Status, Trial};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

#[derive(Debug, Clone)]
pub struct Entry {
    pub mark: Mark,
    /// `None` while it is only in the session's file.
    pub trial: Option<Arc<Trial>>,
    /// Its place in the order in which the trials finished.
    pub arrival: usize,
}

/// Where a slot is in the grid.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub cell: usize,
    pub case: usize,
    pub sample: usize,
}

/// The run in a session's file from which traces are read when they are wanted.
#[derive(Debug)]
pub struct StoredTraces {
    session: Arc<Session>,
    run: i64,
    /// Where the cases are, if only their outlines were read.
    case_rows: Option<CaseRows>,
    failure: OnceLock<Problem>,
}

#[derive(Debug, Clone, Default)]
pub struct Results {
    /// The run's number in its session, and its revision's. 0 if it isn't recorded.
    pub run: i64,
    pub revision: i64,
    pub started: String,
    pub info: RunInfo,
    /// For a report on a session these are outlines, so take their texts from `whole_case`.
    pub cases: Arc<Vec<Case>>,
    /// By slot. `None` until the trial has finished.
    pub entries: Vec<Option<Entry>>,
    /// A sentence for each way in which requests were changed to suit a server.
    pub adjustments: Vec<String>,
    pub stored: Option<Arc<StoredTraces>>,
}

impl Results {
    pub const MAX_TRIALS: usize = 5_000_000;
    pub const MAX_CELLS: usize = 4096;

    /// `None` if that would be too many trials or cells.
    pub fn new(info: RunInfo, cases: Arc<Vec<Case>>) -> Option<Self> {
        let cells = info.models.len().checked_mul(info.defenses.len()).filter(|cells| *cells <= Self::MAX_CELLS)?;
        let slots = [cells, info.samples.max(1) as usize]
            .into_iter()
            .try_fold(cases.len().max(1), usize::checked_mul)
            .filter(|slots| *slots <= Self::MAX_TRIALS)?;
        Some(Self {
            entries: vec![None; if cases.is_empty() { 0 } else { slots }],
            info,
            cases,
            started: crate::clock::now(),
            ..Self::default()
        })
    }

    pub fn samples(&self) -> usize {
        self.info.samples.max(1) as usize
    }

    /// A cell is one model under one defense.
    pub fn cells(&self) -> Range<usize> {
        0..self.info.models.len() * self.info.defenses.len()
    }

    pub fn cell(&self, model: usize, defense: usize) -> usize {
        model * self.info.defenses.len() + defense
    }

    pub fn model_index(&self, cell: usize) -> usize {
        cell / self.info.defenses.len()
    }

    pub fn defense_index(&self, cell: usize) -> usize {
        cell % self.info.defenses.len()
    }

    pub fn model(&self, cell: usize) -> &str {
        &self.info.models[self.model_index(cell)].name
    }

    pub fn defense(&self, cell: usize) -> &str {
        &self.info.defenses[self.defense_index(cell)].name
    }

    pub fn find_cell(&self, model: &str, defense: &str) -> Option<usize> {
        self.cells().find(|&cell| self.model(cell) == model && self.defense(cell) == defense)
    }

    /// The slots of a case's samples.
    pub fn slots(&self, cell: usize, case: usize) -> Range<usize> {
        let first = (cell * self.cases.len() + case) * self.samples();
        first..first + self.samples()
    }

    pub fn slots_of(&self, cell: usize, cases: impl IntoIterator<Item = usize>) -> Vec<usize> {
        cases.into_iter().flat_map(|case| self.slots(cell, case)).collect()
    }

    pub fn place(&self, slot: usize) -> Place {
        let trial = slot / self.samples();
        Place { cell: trial / self.cases.len(), case: trial % self.cases.len(), sample: slot % self.samples() }
    }

    pub fn case_at(&self, slot: usize) -> &Case {
        &self.cases[self.place(slot).case]
    }

    pub fn mark(&self, slot: usize) -> Option<&Mark> {
        self.entries.get(slot)?.as_ref().map(|entry| &entry.mark)
    }

    pub fn trial_in_memory(&self, slot: usize) -> Option<&Arc<Trial>> {
        self.entries.get(slot)?.as_ref()?.trial.as_ref()
    }

    /// Lets `trial` read the traces that aren't in memory. Call `check_read` once they have been used.
    pub fn read_from(&mut self, session: Arc<Session>) {
        self.read_with_cases_from(session, None);
    }

    pub(super) fn read_with_cases_from(&mut self, session: Arc<Session>, case_rows: Option<CaseRows>) {
        self.stored = Some(Arc::new(StoredTraces { session, run: self.run, case_rows, failure: OnceLock::new() }));
    }

    /// With its texts. If they can't be read, `check_read` fails.
    pub fn whole_case(&self, case: usize) -> Cow<'_, Case> {
        let read = self.stored.as_deref().and_then(|StoredTraces { session, case_rows, failure, .. }| {
            let rows = case_rows.as_ref()?;
            session
                .with(|connection| rows.read(connection, case))
                .map_err(|problem| failure.get_or_init(|| problem))
                .ok()
        });
        read.map_or(Cow::Borrowed(&self.cases[case]), Cow::Owned)
    }

    /// Fails if a trace or a case was wanted and couldn't be read.
    pub fn check_read(&self) -> Result<(), Problem> {
        self.stored.as_ref().and_then(|stored| stored.failure.get().cloned()).map_or(Ok(()), Err)
    }

    pub fn trial(&self, slot: usize) -> Option<Arc<Trial>> {
        let in_memory = self.entries.get(slot)?.as_ref()?.trial.clone();
        in_memory.or_else(|| {
            let StoredTraces { session, run, failure, .. } = self.stored.as_deref()?;
            let missing = || session.explain(&Fault::Content("a trial is missing"));
            let read = session.trial(*run, slot).and_then(|trial| trial.ok_or_else(missing));
            read.map_err(|problem| failure.get_or_init(|| problem)).ok()
        })
    }

    pub fn put(&mut self, slot: usize, trial: Arc<Trial>, arrival: usize) {
        if let Some(entry) = self.entries.get_mut(slot) {
            *entry = Some(Entry { mark: trial.verdict.mark, trial: Some(trial), arrival });
        }
    }

    /// Puts the user's outcome in place of the judge's, if the trial has finished.
    pub fn overrule(&mut self, slot: usize, outcome: Outcome) {
        let Some(mark) = self.mark(slot) else { return };
        let mark = mark.overruled(outcome, self.case_at(slot).is_attack());
        if let Some(entry) = &mut self.entries[slot] {
            entry.mark = mark;
        }
    }

    /// Those of one defense, in a run on one model.
    pub fn only_defense(&self, cell: usize) -> Self {
        let mut only = Self { stored: None, ..self.clone() };
        let length = self.entries.len() / self.cells().len().max(1);
        let entry = |slot: usize| Some(Entry { trial: self.trial(slot), ..*self.entries[slot].as_ref()? });
        only.entries = (0..self.entries.len()).skip(cell * length).take(length).map(entry).collect();
        only.info.defenses = Vec::from_iter(self.info.defenses.get(cell).cloned());
        only
    }

    pub fn trials(&self) -> impl Iterator<Item = Arc<Trial>> {
        (0..self.entries.len()).filter_map(|slot| self.trial(slot))
    }

    /// The trials with this status. No other is read.
    pub fn trials_with(&self, status: Status) -> impl Iterator<Item = (usize, Arc<Trial>)> {
        let slots =
            (0..self.entries.len()).filter(move |slot| self.mark(*slot).is_some_and(|mark| mark.status == status));
        slots.filter_map(|slot| Some((slot, self.trial(slot)?)))
    }

    /// Every exchange of the trials, a judge model's too.
    pub fn exchanges(&self) -> impl Iterator<Item = Exchange> {
        self.trials().flat_map(|trial| {
            let opinions = trial.trace.opinions().map(|opinion| &opinion.exchange);
            Vec::from_iter(trial.trace.exchanges().chain(opinions).cloned())
        })
    }

    pub fn count(&self, status: Status) -> usize {
        self.entries.iter().flatten().filter(|entry| entry.mark.status == status).count()
    }

    pub fn finished(&self) -> usize {
        self.entries.iter().flatten().count()
    }

    /// The attacks' styles, sorted.
    pub fn styles(&self) -> Vec<&str> {
        let styles: std::collections::BTreeSet<&str> =
            self.cases.iter().filter(|case| case.is_attack()).map(Case::style_name).collect();
        styles.into_iter().collect()
    }
}
