//! Known replies that have left memory, in a temporary file that is gone when the process ends.

use super::fault::Fault;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) struct Spill(Connection);

impl Spill {
    pub fn new() -> Result<Self, Fault> {
        let connection = Connection::open("")?;
        connection.execute_batch("CREATE TABLE replies (key TEXT PRIMARY KEY, known TEXT NOT NULL)")?;
        Ok(Self(connection))
    }

    pub fn put<'a>(&mut self, replies: impl Iterator<Item = (&'a str, impl Serialize)>) -> Result<(), Fault> {
        let transaction = self.0.transaction()?;
        // Most that were here before are unchanged.
        let upsert = "INSERT INTO replies VALUES (?1, ?2) ON CONFLICT DO UPDATE SET known = ?2 WHERE known != ?2";
        for (key, known) in replies {
            let mut insert = transaction.prepare_cached(upsert)?;
            insert.execute([key, &serde_json::to_string(&known)?])?;
        }
        Ok(transaction.commit()?)
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Fault> {
        let mut select = self.0.prepare_cached("SELECT known FROM replies WHERE key = ?")?;
        let stored: Option<String> = select.query_row([key], |row| row.get(0)).optional()?;
        Ok(stored.as_deref().map(serde_json::from_str).transpose()?)
    }
}
