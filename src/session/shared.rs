//! The replies that a workspace's sessions share. Only replies fresh from a model enter it.

use super::fault::Fault;
use super::file::connect;
use crate::stored::Reply;
use crate::sync::locked;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

const FILE: &str = "exchanges.store";
/// Each reply is a transaction, so that a kill loses none. None waits for the disk, which would stall every request in
/// flight: the session holds the copy that outlasts a power cut.
const SET_UP: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL) WITHOUT ROWID;";

pub(super) struct Shared {
    path: PathBuf,
    connection: Mutex<Connection>,
    /// A sentence on the first read or write that failed.
    pub warning: OnceLock<String>,
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> String {
    format!(
        "Replies can't be reused across sessions, since {} can't be used: {cause}. It is safe to delete.",
        path.display()
    )
}

impl Shared {
    /// An error is a sentence for the user. A run can do without the store.
    pub fn open(folder: &Path) -> Result<Self, String> {
        let path = folder.join(FILE);
        std::fs::create_dir_all(folder).map_err(|error| unusable(&path, error))?;
        let connection = connect(&path, OpenFlags::SQLITE_OPEN_CREATE).map_err(|error| unusable(&path, error))?;
        let set_up = || connection.execute_batch(SET_UP);
        // SQLite doesn't wait for another instance that is switching the journal mode.
        for _ in 0..100 {
            if !set_up().is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)) {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        set_up().map_err(|error| unusable(&path, error))?;
        Ok(Self { path, connection: Mutex::new(connection), warning: OnceLock::new() })
    }

    fn attempt<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Fault>) -> Option<T> {
        work(&locked(&self.connection)).map_err(|fault| self.warning.get_or_init(|| unusable(&self.path, fault))).ok()
    }

    pub fn get(&self, key: &str) -> Option<Reply> {
        self.attempt(|connection| {
            let mut select = connection.prepare_cached("SELECT reply FROM replies WHERE key = ?")?;
            let stored: Option<String> = select.query_row([key], |row| row.get(0)).optional()?;
            Ok(stored.as_deref().map(serde_json::from_str).transpose()?)
        })?
    }

    pub fn put(&self, key: &str, reply: &Reply) {
        self.attempt(|connection| {
            let mut insert = connection.prepare_cached("INSERT OR REPLACE INTO replies VALUES (?, ?)")?;
            Ok(insert.execute([key, &serde_json::to_string(reply)?])?)
        });
    }
}
