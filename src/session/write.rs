//! Adding to a session. Nothing in one is ever changed or removed.

use super::fault::Fault;
use super::repeats::{Address, Repeats};
use super::requests::Exchanges;
use super::{Results, Session, case_lists};
use crate::clock::now;
use crate::digest::digest;
use crate::files::Snapshot;
use crate::model::Model;
use crate::problem::Problem;
use crate::stored::{Case, Exchange, Outcome, Reply, Request, Trial};
use rusqlite::{OptionalExtension, Transaction, params};
use serde_json::to_string;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone)]
pub enum Write {
    Exchange {
        model: Arc<Model>,
        request: Request,
        exchange: Exchange,
        /// The key of the trial's step before this one.
        follows: Option<String>,
    },
    /// With an application, whose request is stored as it is given here.
    Visit { app: String, request: serde_json::Value, exchange: Exchange },
    Trial {
        run: i64,
        slot: usize,
        trial: Arc<Trial>,
        /// Whether its filters' times are a finding. Otherwise an earlier trial that is the same stands for it.
        is_timed: bool,
    },
    /// One more case and its trial, for a run of one cell that grows.
    Traffic { run: i64, case: Box<Case>, trial: Box<Trial> },
    /// On a trial, or on the run and its revision. An outcome overrules the trial's verdict.
    Note { run: i64, slot: Option<usize>, text: String, outcome: Option<Outcome> },
}

/// Begins a note on a run that says how its requests were changed.
pub(super) const ADJUSTED: &str = "Adjusted for ";

impl Write {
    pub fn adjustment(run: i64, sentence: &str) -> Self {
        Self::Note { run, slot: None, text: format!("{ADJUSTED}{sentence}"), outcome: None }
    }

    /// Roughly the memory that it takes while it waits.
    pub(super) fn bytes(&self) -> usize {
        let of_trial =
            |trial: &Trial| trial.trace.events.len() * 200 + trial.trace.replies().map(Reply::bytes).sum::<usize>();
        match self {
            Self::Exchange { request, exchange, .. } => {
                let messages = request.messages.iter().map(|message| message.content.len() + 200);
                messages.sum::<usize>() + request.tools.len() * 1000 + exchange.reply.bytes()
            }
            Self::Visit { exchange, .. } => exchange.reply.bytes(),
            Self::Trial { trial, .. } => of_trial(trial),
            Self::Traffic { trial, .. } => of_trial(trial),
            Self::Note { text, .. } => text.len(),
        }
    }
}

impl Session {
    /// Records the start of a run, and gives `results` its numbers. Unchanged files stay the same revision.
    pub fn begin(&self, files: &Snapshot, results: &mut Results) -> Result<(), Problem> {
        self.change(|transaction| {
            results.revision = add_revision(transaction, files)?;
            results.run = transaction.query_row("SELECT coalesce(max(id), 0) + 1 FROM runs", [], |row| row.get(0))?;
            // An empty list is one that grows, and so can't be shared.
            let list = match results.cases.as_slice() {
                [] => format!("run {}", results.run),
                cases => case_lists::add(transaction, results.info.kind, cases)?,
            };
            transaction.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?)",
                params![results.run, results.revision, results.started, to_string(&results.info)?, list],
            )?;
            Ok(())
        })
    }

    pub fn write(&self, writes: &[Write]) -> Result<(), Problem> {
        self.change(|transaction| {
            let (mut exchanges, mut repeats) = (Exchanges::default(), Repeats::default());
            for write in writes {
                write.apply(transaction, &mut exchanges, &mut repeats)?;
            }
            repeats.write(transaction)
        })
    }
}

fn add_revision(transaction: &Transaction, files: &Snapshot) -> Result<i64, Fault> {
    let digests: BTreeMap<&String, String> = files.iter().map(|(path, text)| (path, digest(text.as_bytes()))).collect();
    let listing = to_string(&digests)?;
    let last = transaction
        .query_row("SELECT id, files FROM revisions ORDER BY id DESC LIMIT 1", [], |row| {
            Ok((row.get(0)?, row.get::<_, String>(1)?))
        })
        .optional()?;
    if let Some((id, _)) = last.filter(|(_, last)| *last == listing) {
        return Ok(id);
    }
    for (path, text) in files {
        if !transaction.prepare_cached("SELECT 1 FROM texts WHERE digest = ?")?.exists([&digests[path]])? {
            transaction.execute("INSERT INTO texts VALUES (?, ?)", params![digests[path], text])?;
        }
    }
    transaction.execute("INSERT INTO revisions (created, files) VALUES (?, ?)", params![now(), listing])?;
    Ok(transaction.last_insert_rowid())
}

fn add_trial(transaction: &Transaction, run: i64, slot: i64, trial: &Trial) -> Result<(), Fault> {
    let mut insert = transaction.prepare_cached("INSERT INTO trials (run, slot, mark, body) VALUES (?, ?, ?, ?)")?;
    insert.execute(params![run, slot, to_string(&trial.verdict.mark)?, to_string(trial)?])?;
    Ok(())
}

impl Write {
    fn apply(&self, transaction: &Transaction, exchanges: &mut Exchanges, repeats: &mut Repeats) -> Result<(), Fault> {
        match self {
            Self::Exchange { model, request, exchange, follows } => {
                let request = to_string(&model.body(request))?;
                exchanges.add(transaction, &model.identity.name, request, exchange, follows.as_deref())?;
            }
            Self::Visit { app, request, exchange } => {
                exchanges.add(transaction, app, to_string(request)?, exchange, None)?
            }
            Self::Trial { run, slot, trial, is_timed } => {
                let at = Address { run: *run, slot: *slot as i64 };
                if *is_timed || !repeats.take(transaction, at, trial)? {
                    add_trial(transaction, at.run, at.slot, trial)?;
                }
            }
            Self::Traffic { run, case, trial } => {
                let list = format!("run {run}");
                let position: i64 = transaction.query_row(
                    "SELECT coalesce(max(position) + 1, 0) FROM cases WHERE list = ?",
                    [&list],
                    |row| row.get(0),
                )?;
                transaction.execute("INSERT INTO cases VALUES (?, ?, ?)", params![list, position, to_string(case)?])?;
                add_trial(transaction, *run, position, trial)?;
            }
            Self::Note { run, slot, text, outcome } => {
                transaction.execute(
                    "INSERT INTO notes (created, run, slot, text, outcome) VALUES (?, ?, ?, ?, ?)",
                    params![now(), run, slot.map(|slot| slot as i64), text, outcome.map(Outcome::name)],
                )?;
            }
        }
        Ok(())
    }
}
