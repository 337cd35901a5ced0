//! Reading a session. Marks are read at once, and traces only when they are wanted.

use super::fault::Fault;
use super::repeats::{self, Address};
use super::{Entry, Results, Session, case_lists, requests, schema};
use crate::files::Snapshot;
use crate::problem::Problem;
use crate::stored::{Case, Outcome, Reply, RunInfo, RunKind, Trial};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// In all of a timeline's runs. A small file can claim any number, and each takes memory whether it ran or not.
const MAX_TIMELINE_TRIALS: usize = 20_000_000;

const LONGEST_SHOWN_BYTES: i64 = 1 << 20;

/// How much of each revision's files a timeline holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileDetail {
    Whole,
    /// A sentence stands in for a large file. `Session::files` has them all.
    ToShow,
}

#[derive(Debug, Clone)]
pub struct Note {
    pub run: i64,
    /// `None` for a note on the run and its revision.
    pub slot: Option<usize>,
    pub text: String,
    pub outcome: Option<Outcome>,
}

/// A run, with the files that it ran on.
#[derive(Debug, Clone)]
pub struct RevisionRecord {
    pub results: Results,
    pub files: Snapshot,
}

struct RunHeader {
    revision: i64,
    started: String,
    info: RunInfo,
    /// The name of its cases, which runs with the same ones share.
    case_list: String,
}

fn json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T, Fault> {
    Ok(serde_json::from_slice(row.get_ref(column)?.as_bytes().map_err(|_| Fault::Content("a value is no text"))?)?)
}

impl Session {
    fn rows<T>(
        &self,
        query: &str,
        values: impl rusqlite::Params,
        mut read: impl FnMut(&Row) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Problem> {
        self.with(|connection| connection.prepare_cached(query)?.query_and_then(values, |row| read(row))?.collect())
    }

    /// Reads a column of each of a run's trials, with its slot and its place in the order in which they finished.
    fn of_trials<T>(
        &self,
        run: i64,
        column: &str,
        mut read: impl FnMut(&Row) -> Result<T, Fault>,
    ) -> Result<Vec<(i64, T, i64)>, Problem> {
        let mut query = format!("SELECT {column}, slot, id FROM trials WHERE run = ?1");
        if self.with(|connection| Ok(schema::stores_changes(connection)?))? {
            // A repeat needed no model, so it came first.
            query += &format!(" UNION ALL SELECT {column}, here, 0 FROM {}", repeats::OF_A_RUN);
        }
        let found = self.rows(&format!("{query} LIMIT ?2"), [run, Results::MAX_TRIALS as i64 + 1], |row| {
            Ok((row.get(1)?, read(row)?, row.get(2)?))
        })?;
        if found.len() > Results::MAX_TRIALS {
            return Err(self.explain(&Fault::Content("a run has an impossible shape")));
        }
        Ok(found)
    }

    /// Each run's number and kind, oldest first.
    pub fn runs(&self) -> Result<Vec<(i64, RunKind)>, Problem> {
        self.rows("SELECT id, info FROM runs ORDER BY id", [], |row| Ok((row.get(0)?, json::<RunInfo>(row, 1)?.kind)))
    }

    /// The last run that isn't a message typed by hand, if there is one.
    pub fn last_run(&self) -> Result<Results, Problem> {
        self.results(self.last_run_number()?, None)
    }

    /// The same with its cases in outline. Their texts and the traces are read when they are wanted.
    pub fn last_run_in_outline(self: &Arc<Self>) -> Result<Results, Problem> {
        let mut case_rows = None;
        let mut results = self.results_with(self.last_run_number()?, None, |connection, list| {
            let (cases, rows) = case_lists::read_outlines(connection, list)?;
            case_rows = Some(rows);
            Ok(cases)
        })?;
        results.read_with_cases_from(self.clone(), case_rows);
        Ok(results)
    }

    fn last_run_number(&self) -> Result<i64, Problem> {
        let runs = self.runs()?;
        let last = runs.iter().rfind(|(_, kind)| *kind != RunKind::ManualChat).or(runs.last());
        Ok(last.ok_or_else(|| Problem::new(&self.path.display().to_string(), "has no run yet"))?.0)
    }

    fn header(&self, run: i64) -> Result<RunHeader, Problem> {
        let read = |row: &Row| {
            Ok(RunHeader { revision: row.get(0)?, started: row.get(1)?, info: json(row, 2)?, case_list: row.get(3)? })
        };
        let mut found = self.rows("SELECT revision, started, info, cases FROM runs WHERE id = ?", [run], read)?;
        found.pop().ok_or_else(|| self.explain(&Fault::Content("a run is missing")))
    }

    /// `known` lends its cases if they are the same.
    pub fn results(&self, run: i64, known: Option<&Results>) -> Result<Results, Problem> {
        self.results_with(run, known, case_lists::read)
    }

    /// Enough to count a run's rates: its cases may be outlines.
    pub fn marks(&self, run: i64, known: Option<&Results>) -> Result<Results, Problem> {
        self.results_with(run, known, |connection, list| Ok(case_lists::read_outlines(connection, list)?.0))
    }

    fn results_with(
        &self,
        run: i64,
        known: Option<&Results>,
        read_cases: impl FnOnce(&Connection, &str) -> Result<Vec<Case>, Fault>,
    ) -> Result<Results, Problem> {
        let damaged = |what| self.explain(&Fault::Content(what));
        let RunHeader { revision, started, info, case_list: list } = self.header(run)?;
        // Before the cases, since a server may be adding to both.
        let marks = self.of_trials(run, "mark", |row| json(row, 0))?;
        let cases = match known.filter(|known| self.header(known.run).is_ok_and(|header| header.case_list == list)) {
            Some(known) => known.cases.clone(),
            None => Arc::new(self.with(|connection| read_cases(connection, &list))?),
        };
        let rounds_fit = info.rounds.iter().all(|round| cases.get(round.cases.clone()).is_some());
        let results = Results::new(info, cases).filter(|results| rounds_fit && !results.cells().is_empty());
        let mut results =
            Results { run, revision, started, ..results.ok_or_else(|| damaged("a run has an impossible shape"))? };
        for (slot, mark, arrival) in marks {
            let entry = usize::try_from(slot)
                .ok()
                .and_then(|slot| results.entries.get_mut(slot))
                .ok_or_else(|| damaged("a trial belongs to no case"))?;
            *entry = Some(Entry { mark, trial: None, arrival: arrival as usize });
        }
        for note in self.notes()?.iter().filter(|note| note.run == run && note.slot.is_none()) {
            results.adjustments.extend(note.text.strip_prefix(super::write::ADJUSTED).map(str::to_owned));
        }
        self.apply_overrulings(&mut results)?;
        Ok(results)
    }

    /// An overruling holds in its own run, and in later ones where the same case got the very same answers.
    pub fn apply_overrulings(&self, results: &mut Results) -> Result<(), Problem> {
        let this_run = results.run;
        for note in self.notes()?.iter().filter(|note| note.run <= this_run) {
            let (Some(slot), Some(outcome)) = (note.slot, note.outcome) else { continue };
            let said = |run: i64| {
                let said = |trial: Arc<Trial>| {
                    // Cases that a filter blocked have no exchange, and differ only in their messages.
                    let messages = Vec::from_iter(trial.trace.messages().cloned());
                    (
                        trial.verdict.mark,
                        messages,
                        Vec::from_iter(trial.trace.exchanges().cloned()),
                        trial.trace.delivered(),
                    )
                };
                self.trial(run, slot).map(|trial| trial.map(said))
            };
            let holds = note.run == this_run
                || matches!((said(note.run)?, said(this_run)?), (Some(then), Some(now)) if then == now);
            if holds {
                results.overrule(slot, outcome);
            }
        }
        Ok(())
    }

    pub fn trial(&self, run: i64, slot: usize) -> Result<Option<Arc<Trial>>, Problem> {
        self.with(|connection| {
            let stored_at = |at: Address| {
                let mut select = connection.prepare_cached("SELECT body FROM trials WHERE run = ? AND slot = ?")?;
                select.query_row([at.run, at.slot], |row| Ok(json(row, 0))).optional()?.transpose()
            };
            let at = Address { run, slot: slot as i64 };
            match stored_at(at)? {
                None => repeats::source_of(connection, at)?.map_or(Ok(None), stored_at),
                own => Ok(own),
            }
        })
    }

    /// The slots of the trials with a reply that holds the text, which is in lower case.
    pub fn search(&self, run: i64, text: &str) -> Result<Vec<usize>, Problem> {
        let all = self.of_trials(run, "body", |row| Ok(json::<Trial>(row, 0)?.trace.says(text)))?;
        Ok(all.into_iter().filter(|(_, says_it, _)| *says_it).map(|(slot, ..)| slot as usize).collect())
    }

    pub fn files(&self, revision: i64) -> Result<Snapshot, Problem> {
        self.files_sharing(revision, FileDetail::Whole, &mut HashMap::new())
    }

    /// `known` has the texts that were read before, by digest: revisions have most of theirs in common.
    fn files_sharing(
        &self,
        revision: i64,
        detail: FileDetail,
        known: &mut HashMap<String, Arc<str>>,
    ) -> Result<Snapshot, Problem> {
        let listing = self.rows("SELECT files FROM revisions WHERE id = ?", [revision], |row| {
            json::<BTreeMap<String, String>>(row, 0)
        })?;
        let longest = if detail == FileDetail::Whole { i64::MAX } else { LONGEST_SHOWN_BYTES };
        let query = "SELECT iif(octet_length(text) <= ?2, text, format('This file of %,d bytes is not shown. Its SHA-256 is %s.', octet_length(text), digest))
                     FROM texts WHERE digest = ?1";
        self.with(|connection| {
            let mut files = Snapshot::new();
            for (path, digest) in listing.into_iter().flatten() {
                if !known.contains_key(&digest) {
                    known.insert(
                        digest.clone(),
                        connection.query_row(query, params![digest, longest], |row| row.get(0))?,
                    );
                }
                files.insert(path, known[&digest].clone());
            }
            Ok(files)
        })
    }

    /// Every run but the hand-typed ones, oldest first.
    pub fn timeline(&self, detail: FileDetail) -> Result<Vec<RevisionRecord>, Problem> {
        let mut texts = HashMap::new();
        let mut timeline: Vec<RevisionRecord> = Vec::new();
        let mut runs = self.runs()?;
        if runs.iter().any(|(_, kind)| *kind != RunKind::ManualChat) {
            runs.retain(|(_, kind)| *kind != RunKind::ManualChat);
        }
        let mut trials = 0;
        for (run, _) in runs {
            let last = timeline.last();
            let results = self.results(run, last.map(|last| &last.results))?;
            trials += results.entries.len();
            if trials > MAX_TIMELINE_TRIALS {
                let message = format!(
                    "is over the limit of {MAX_TIMELINE_TRIALS} trials a session. `casehard report` prints its last run"
                );
                return Err(Problem::new(&self.path.display().to_string(), message));
            }
            let files = self.files_sharing(results.revision, detail, &mut texts)?;
            timeline.push(RevisionRecord { results, files });
        }
        Ok(timeline)
    }

    /// The exact request behind an exchange.
    pub fn request(&self, key: &str) -> Result<Option<serde_json::Value>, Problem> {
        self.with(|connection| Ok(requests::text(connection, key)?.as_deref().map(serde_json::from_str).transpose()?))
    }

    /// The latest reply that can be reused.
    pub(super) fn reply(&self, key: &str) -> Result<Option<Reply>, Problem> {
        self.with(|connection| {
            let mut select = connection
                .prepare_cached("SELECT reply FROM exchanges WHERE key = ? AND NOT failed ORDER BY id DESC LIMIT 1")?;
            select.query_row([key], |row| Ok(json(row, 0))).optional()?.transpose()
        })
    }

    pub fn notes(&self) -> Result<Vec<Note>, Problem> {
        self.rows("SELECT run, slot, text, outcome FROM notes ORDER BY id", [], |row| {
            let outcome =
                row.get::<_, Option<String>>(3)?.map(|name| serde_json::from_value(name.into())).transpose()?;
            Ok(Note {
                run: row.get(0)?,
                slot: row.get::<_, Option<i64>>(1)?.map(|slot| slot as usize),
                text: row.get(2)?,
                outcome,
            })
        })
    }
}
