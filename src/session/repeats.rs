//! Storing a trial once. Where a later run has the same one, it only points there, and neighbors point together.

use super::fault::Fault;
use super::schema::stores_changes;
use crate::stored::{Check, Event, Trial};
use rusqlite::{Connection, OptionalExtension, Transaction, params};
use sha2::{Digest, Sha256};

/// Filters whose times differ by less than this count as equally fast.
const TIME_STEP_MICROS: u64 = 10_000;

/// Each trial that a run repeats, as `here` and the row of `trials` that holds it.
pub(super) const OF_A_RUN: &str = "(SELECT repeats.slot + trials.slot - source_slot AS here, trials.* FROM repeats CROSS JOIN trials
    ON trials.run = source_run AND trials.slot >= source_slot AND trials.slot < source_slot + count WHERE repeats.run = ?1)";

/// A trial's place in a session.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    pub run: i64,
    pub slot: i64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Repeat {
    at: Address,
    source: Address,
}

/// Those of one transaction.
#[derive(Default)]
pub(super) struct Repeats(Vec<Repeat>);

/// Of all in it but the filters' exact times, which are never the same twice.
fn digest(trial: &Trial) -> Result<Vec<u8>, Fault> {
    let mut bytes = serde_json::to_vec(&(&trial.verdict, trial.trace.slowest_screening_micros() / TIME_STEP_MICROS))?;
    for event in &trial.trace.events {
        match event {
            Event::Check(check) => serde_json::to_writer(&mut bytes, &Check { micros: 0, ..check.clone() })?,
            other => serde_json::to_writer(&mut bytes, other)?,
        }
    }
    Ok(Sha256::digest(bytes)[..16].to_vec())
}

impl Repeats {
    /// Whether an earlier run has this trial. If none does, the caller must store it.
    pub fn take(&mut self, transaction: &Transaction, at: Address, trial: &Trial) -> Result<bool, Fault> {
        let digest = digest(trial)?;
        // The same slot first, since many cases can have one trace and only neighbors point together.
        let queries = [
            "SELECT run, slot FROM trial_digests WHERE digest = ?1 AND slot = ?2 LIMIT 1",
            "SELECT run, slot FROM trial_digests WHERE digest = ?1 AND slot != ?2 LIMIT 1",
        ];
        for query in queries.into_iter().filter(|_| at.run > 1) {
            let read = |row: &rusqlite::Row| Ok(Address { run: row.get(0)?, slot: row.get(1)? });
            let found = transaction.prepare_cached(query)?.query_row(params![digest, at.slot], read).optional()?;
            if let Some(source) = found {
                self.0.push(Repeat { at, source });
                return Ok(true);
            }
        }
        let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO trial_digests VALUES (?, ?, ?)")?;
        insert.execute(params![digest, at.slot, at.run])?;
        Ok(false)
    }

    pub fn write(mut self, transaction: &Transaction) -> Result<(), Fault> {
        let follows =
            |before: Address, next: Address| next.run == before.run && next.slot.checked_sub(before.slot) == Some(1);
        self.0.sort_unstable();
        for stretch in
            self.0.chunk_by(|before, next| follows(before.at, next.at) && follows(before.source, next.source))
        {
            let Repeat { at, source } = stretch[0];
            let mut insert = transaction.prepare_cached("INSERT OR REPLACE INTO repeats VALUES (?, ?, ?, ?, ?)")?;
            insert.execute(params![at.run, at.slot, stretch.len() as i64, source.run, source.slot])?;
        }
        Ok(())
    }
}

/// Where a trial is stored, if it is a repeat.
pub(super) fn source_of(connection: &Connection, at: Address) -> Result<Option<Address>, Fault> {
    if !stores_changes(connection)? {
        return Ok(None);
    }
    let query = "SELECT source_run, source_slot + ?2 - slot, ?2 - slot < count FROM repeats
                 WHERE run = ?1 AND slot <= ?2 ORDER BY slot DESC LIMIT 1";
    let read = |row: &rusqlite::Row| Ok((Address { run: row.get(0)?, slot: row.get(1)? }, row.get::<_, bool>(2)?));
    let nearest = connection.prepare_cached(query)?.query_row([at.run, at.slot], read).optional()?;
    Ok(nearest.and_then(|(source, covers_it)| covers_it.then_some(source)))
}
