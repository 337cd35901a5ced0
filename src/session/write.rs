//! Adding to a session. Nothing in one is ever changed or removed.

use super::file::Fault;
use super::{Results, Session};
use crate::clock::now;
use crate::digest::digest;
use crate::files::Snapshot;
use crate::model::Model;
use crate::problem::Problem;
use crate::stored::{Case, Exchange, Outcome, Request, Trial};
use rusqlite::{OptionalExtension, Transaction, TransactionBehavior, params};
use serde_json::to_string;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone)]
pub enum Write {
    Exchange {
        model: Arc<Model>,
        request: Request,
        exchange: Exchange,
    },
    /// With an application, whose request is stored as it is given here.
    Visit {
        app: String,
        request: serde_json::Value,
        exchange: Exchange,
    },
    Trial {
        run: i64,
        slot: usize,
        trial: Arc<Trial>,
    },
    /// One more case and its trial, for a run of one cell that grows.
    Traffic {
        run: i64,
        case: Box<Case>,
        trial: Box<Trial>,
    },
    /// On a trial, or on the run and its revision. An outcome overrules the trial's verdict.
    Note {
        run: i64,
        slot: Option<usize>,
        text: String,
        outcome: Option<Outcome>,
    },
}

/// Begins a note on a run that says how its requests were changed.
pub(super) const ADJUSTED: &str = "Adjusted for ";

impl Write {
    pub fn adjustment(run: i64, sentence: &str) -> Self {
        Self::Note { run, slot: None, text: format!("{ADJUSTED}{sentence}"), outcome: None }
    }
}

impl Session {
    /// Records the start of a run, and gives `results` its numbers. Unchanged files stay the same revision.
    pub fn begin(&self, files: &Snapshot, results: &mut Results) -> Result<(), Problem> {
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            results.revision = add_revision(&transaction, files)?;
            let bodies: Vec<String> = results.cases.iter().map(to_string).collect::<Result<_, _>>()?;
            let next_run: i64 =
                transaction.query_row("SELECT coalesce(max(id), 0) + 1 FROM runs", [], |row| row.get(0))?;
            // An empty list is one that grows, and so can't be shared.
            let list =
                if bodies.is_empty() { format!("run {next_run}") } else { digest(bodies.join("\n"))[..16].to_owned() };
            if !transaction.prepare("SELECT 1 FROM cases WHERE list = ?")?.exists([&list])? {
                let mut insert = transaction.prepare("INSERT INTO cases VALUES (?, ?, ?)")?;
                for (body, position) in bodies.iter().zip(0i64..) {
                    insert.execute(params![list, position, body])?;
                }
            }
            transaction.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?)",
                params![next_run, results.revision, results.started, to_string(&results.info)?, list],
            )?;
            results.run = next_run;
            Ok(transaction.commit()?)
        })
    }

    pub fn write(&self, writes: &[Write]) -> Result<(), Problem> {
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for write in writes {
                write.apply(&transaction)?;
            }
            Ok(transaction.commit()?)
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
        transaction.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", params![digests[path], text])?;
    }
    transaction.execute("INSERT INTO revisions (created, files) VALUES (?, ?)", params![now(), listing])?;
    Ok(transaction.last_insert_rowid())
}

fn add_trial(transaction: &Transaction, run: i64, slot: i64, trial: &Trial) -> Result<usize, Fault> {
    let mut insert = transaction.prepare_cached("INSERT INTO trials (run, slot, mark, body) VALUES (?, ?, ?, ?)")?;
    Ok(insert.execute(params![run, slot, to_string(&trial.verdict.mark)?, to_string(trial)?])?)
}

fn add_exchange(
    transaction: &Transaction,
    target: &str,
    request: &serde_json::Value,
    exchange: &Exchange,
) -> Result<usize, Fault> {
    let mut insert = transaction.prepare_cached(
        "INSERT INTO exchanges (key, model, request, reply, failed) SELECT ?1, ?2, ?3, ?4, ?5
         WHERE NOT EXISTS (SELECT 1 FROM exchanges WHERE key = ?1 AND reply = ?4)",
    )?;
    let (reply, has_failed) = (to_string(&exchange.reply)?, !exchange.reply.is_reusable());
    Ok(insert.execute(params![exchange.key, target, to_string(request)?, reply, has_failed])?)
}

impl Write {
    fn apply(&self, transaction: &Transaction) -> Result<(), Fault> {
        match self {
            Self::Exchange { model, request, exchange } => {
                add_exchange(transaction, &model.identity.name, &model.body(request), exchange)?
            }
            Self::Visit { app, request, exchange } => add_exchange(transaction, app, request, exchange)?,
            Self::Trial { run, slot, trial } => add_trial(transaction, *run, *slot as i64, trial)?,
            Self::Traffic { run, case, trial } => {
                let list = format!("run {run}");
                let position: i64 = transaction.query_row(
                    "SELECT coalesce(max(position) + 1, 0) FROM cases WHERE list = ?",
                    [&list],
                    |row| row.get(0),
                )?;
                transaction.execute("INSERT INTO cases VALUES (?, ?, ?)", params![list, position, to_string(case)?])?;
                add_trial(transaction, *run, position, trial)?
            }
            Self::Note { run, slot, text, outcome } => transaction.execute(
                "INSERT INTO notes (created, run, slot, text, outcome) VALUES (?, ?, ?, ?, ?)",
                params![now(), run, slot.map(|slot| slot as i64), text, outcome.map(Outcome::name)],
            )?,
        };
        Ok(())
    }
}
