//! The replies that a workspace's sessions share. Only replies fresh from a model enter it.

use super::file::{Fault, connect};
use crate::model::Reply;
use crate::text::locked;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};
use std::path::Path;
use std::sync::Mutex;

const FILE: &str = "exchanges.store";

pub(super) struct Shared(Mutex<Connection>);

impl Shared {
    /// An error is a sentence for the user. A run can do without the store.
    pub fn open(folder: &Path) -> Result<Self, String> {
        let path = folder.join(FILE);
        let unusable = |cause: &dyn std::fmt::Display| {
            format!(
                "Replies can't be reused across sessions, since {} can't be used: {cause}. It is safe to delete.",
                path.display()
            )
        };
        std::fs::create_dir_all(folder).map_err(|error| unusable(&error))?;
        let connection = connect(&path, OpenFlags::SQLITE_OPEN_CREATE).map_err(|error| unusable(&error))?;
        // Each reply is a transaction, so that a kill loses none. With no rowid, that is mostly one page.
        // A checkpoint stalls every request in flight, so they are rare.
        let prepare = || {
            connection.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8000;
                 CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL) WITHOUT ROWID;",
            )
        };
        // SQLite doesn't wait for another instance that is switching the journal mode.
        for _ in (0..100)
            .take_while(|_| prepare().is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)))
        {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        prepare().map_err(|error| unusable(&error))?;
        Ok(Self(Mutex::new(connection)))
    }

    pub fn get(&self, key: &str) -> Result<Option<Reply>, Fault> {
        let stored: Option<String> = locked(&self.0)
            .prepare_cached("SELECT reply FROM replies WHERE key = ?")?
            .query_row([key], |row| row.get(0))
            .optional()?;
        Ok(stored.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub fn put(&self, key: &str, reply: &Reply) -> Result<(), Fault> {
        locked(&self.0)
            .prepare_cached("INSERT OR REPLACE INTO replies VALUES (?, ?)")?
            .execute([key, &serde_json::to_string(reply)?])?;
        Ok(())
    }
}
