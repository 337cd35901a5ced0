//! A session's tables, and bringing an older file up to them.

use super::fault::Fault;
use rusqlite::{Connection, Transaction};

/// What each format added to the one before. A new entry needs a fixture of the format before it.
const ADDED_BY_FORMAT: [&str; 2] = [
    "CREATE TABLE texts (digest TEXT PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE revisions (id INTEGER PRIMARY KEY, created TEXT NOT NULL, files TEXT NOT NULL);
    CREATE TABLE cases (list TEXT NOT NULL, position INTEGER NOT NULL, body TEXT NOT NULL);
    CREATE UNIQUE INDEX cases_in_order ON cases (list, position);
    CREATE TABLE runs (id INTEGER PRIMARY KEY, revision INTEGER NOT NULL, started TEXT NOT NULL, info TEXT NOT NULL, cases TEXT NOT NULL);
    CREATE TABLE trials (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, slot INTEGER NOT NULL, mark TEXT NOT NULL, body TEXT NOT NULL);
    CREATE INDEX marks ON trials (run, slot, mark);
    CREATE TABLE exchanges (id INTEGER PRIMARY KEY, key TEXT NOT NULL, model TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL, failed INTEGER NOT NULL);
    CREATE INDEX exchanges_by_key ON exchanges (key);
    CREATE TABLE notes (id INTEGER PRIMARY KEY, created TEXT NOT NULL, run INTEGER NOT NULL, slot INTEGER, text TEXT NOT NULL, outcome TEXT);",
    "CREATE TABLE repeats (run INTEGER, slot INTEGER, count INTEGER NOT NULL, source_run INTEGER NOT NULL, source_slot INTEGER NOT NULL, PRIMARY KEY (run, slot)) WITHOUT ROWID;
    CREATE TABLE trial_digests (digest BLOB, slot INTEGER, run INTEGER, PRIMARY KEY (digest, slot, run)) WITHOUT ROWID;
    CREATE TABLE case_stretches (list TEXT, number INTEGER, source TEXT NOT NULL, source_start INTEGER NOT NULL, source_end INTEGER NOT NULL, PRIMARY KEY (list, number)) WITHOUT ROWID;
    CREATE TABLE request_edits (exchange INTEGER PRIMARY KEY, base INTEGER NOT NULL, head INTEGER NOT NULL, tail INTEGER NOT NULL);",
];

pub(super) const FORMAT: i64 = ADDED_BY_FORMAT.len() as i64;
/// "CHRD"
pub(super) const APPLICATION_ID: i64 = 0x4348_5244;

pub(super) fn format(connection: &Connection) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Whether the file may point to trials, cases and requests. Asked each time, since another process may upgrade it.
pub(super) fn stores_changes(connection: &Connection) -> rusqlite::Result<bool> {
    Ok(format(connection)? >= 2)
}

/// Part of a write's own transaction, so a session that is only read stays as it was. An empty file is format 0.
pub(super) fn upgrade(transaction: &Transaction) -> Result<(), Fault> {
    let found = usize::try_from(format(transaction)?).ok();
    let missing =
        found.and_then(|found| ADDED_BY_FORMAT.get(found..)).ok_or(Fault::Content("its format is unknown"))?;
    if !missing.is_empty() {
        transaction.execute_batch(&missing.concat())?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
    }
    Ok(())
}
