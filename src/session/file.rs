//! Opening and creating a session's file. A session from someone else is untrusted.

use super::fault::{Fault, explain};
use super::schema::{self, APPLICATION_ID, FORMAT};
use crate::digest::digest;
use crate::problem::Problem;
use crate::sync::locked;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use tempfile::TempPath;

pub const EXTENSION: &str = "casehard";

#[derive(Debug)]
pub struct Session {
    pub path: PathBuf,
    connection: Mutex<Connection>,
}

pub(super) fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    // Absolute, so that a name like `file:x` or `:memory:` is only a name.
    let connection = Connection::open_with_flags(
        std::path::absolute(path).as_deref().unwrap_or(path),
        flags | OpenFlags::SQLITE_OPEN_READ_WRITE,
    )?;
    connection.busy_timeout(Duration::from_secs(30))?;
    connection.pragma_update(None, "trusted_schema", false)?;
    Ok(connection)
}

impl Session {
    /// Opens a session that nothing can change.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let session = Self::open(path)?;
        // Not SQLite's read-only mode, which couldn't undo a write that a crash cut short.
        session.with(|connection| Ok(connection.pragma_update(None, "query_only", true)?))?;
        Ok(session)
    }

    /// Opens a session to add to it. All of it is checked first, so that a damaged one is left as it is.
    pub(super) fn continued(path: &Path) -> Result<Self, Problem> {
        let session = Self::open(path)?;
        session.with(
            |connection| if is_whole(connection)? { Ok(()) } else { Err(Fault::Content("a page can't be read")) },
        )?;
        Ok(session)
    }

    /// One that lasts as long as this value, for what is too much to hold in memory.
    pub fn scratch() -> Result<Self, Problem> {
        let path = PathBuf::new();
        let connection = Connection::open(&path).map_err(|error| explain(&std::env::temp_dir(), &error.into()))?;
        Ok(Self { path, connection: Mutex::new(connection) })
    }

    fn open(path: &Path) -> Result<Self, Problem> {
        let name = path.display().to_string();
        if !path.is_file() {
            return Err(Problem::new(&name, "there is no such session. They are under the workspace's sessions/"));
        }
        let connection = connect(path, OpenFlags::empty()).map_err(|error| explain(path, &error.into()))?;
        let session = Self { path: path.to_owned(), connection: Mutex::new(connection) };
        let number =
            |query: &str| session.with(|connection| Ok(connection.query_row(query, [], |row| row.get::<_, i64>(0))?));
        if number("PRAGMA application_id")? != APPLICATION_ID {
            return Err(Problem::new(&name, "is not a casehard session"));
        }
        let newer = number("PRAGMA user_version")?;
        if newer > FORMAT {
            return Err(Problem::new(
                &name,
                format!(
                    "has format version {newer}, from a newer casehard; this one reads up to {FORMAT}. Upgrade to open it"
                ),
            ));
        }
        // A view or a trigger could run without end.
        if number(
            "SELECT count(*) FROM sqlite_schema WHERE type NOT IN ('table', 'index') OR sql LIKE '%virtual%' OR sql LIKE '% AS%'",
        )? > 0
        {
            return Err(Problem::new(&name, "holds code of its own, which no session does. It was not opened"));
        }
        Ok(session)
    }

    /// Creates a session, under a numbered name if `path` is taken. It appears whole or not at all.
    pub(super) fn create(path: &Path, may_rename: bool) -> Result<Self, Problem> {
        let unwritable = |error: std::io::Error| explain(path, &error.into());
        let mut draft = draft_beside(path).map_err(unwritable)?;
        lay_out(&draft).map_err(|fault| explain(path, &fault))?;
        let mut name = path.to_owned();
        for number in 2.. {
            match draft.persist_noclobber(&name) {
                Ok(()) => break,
                Err(failed) if failed.error.kind() != std::io::ErrorKind::AlreadyExists => {
                    return Err(unwritable(failed.error));
                }
                // An empty file is what `mktemp` leaves.
                Err(failed) if !may_rename && name.metadata().is_ok_and(|about| about.len() == 0) => {
                    failed.path.persist(&name).map_err(|failed| unwritable(failed.error))?;
                    break;
                }
                Err(_) if !may_rename => break,
                Err(failed) => draft = failed.path,
            }
            name = path.with_file_name(format!("{}-{number}.{EXTENSION}", crate::files::stem(&path.to_string_lossy())));
        }
        Self::open(&name)
    }

    /// Writes the file again if it was deleted, which can be done for as long as it is open.
    pub fn restore(&self) -> Result<(), Problem> {
        self.with(|connection| {
            if self.path.as_os_str().is_empty() || self.path.exists() {
                return Ok(());
            }
            let draft = draft_beside(&self.path)?;
            connection.execute("VACUUM INTO ?", [draft.to_string_lossy()])?;
            std::fs::File::open(&draft)?.sync_all()?;
            draft.persist_noclobber(&self.path).map_err(|failed| failed.error)?;
            *connection = connect(&self.path, OpenFlags::empty())?;
            Ok(())
        })
    }

    pub(super) fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T, Fault>) -> Result<T, Problem> {
        work(&mut locked(&self.connection)).map_err(|fault| self.explain(&fault))
    }

    pub(super) fn explain(&self, fault: &Fault) -> Problem {
        let is_scratch = self.path.as_os_str().is_empty();
        if is_scratch { explain(&std::env::temp_dir(), fault) } else { explain(&self.path, fault) }
    }

    /// Makes all of a change or none of it.
    pub(super) fn change(&self, work: impl FnOnce(&Transaction) -> Result<(), Fault>) -> Result<(), Problem> {
        self.restore()?;
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            schema::upgrade(&transaction)?;
            work(&transaction)?;
            Ok(transaction.commit()?)
        })
    }
}

fn draft_beside(path: &Path) -> std::io::Result<TempPath> {
    let folder = std::path::absolute(path)?.with_file_name("");
    std::fs::create_dir_all(&folder)?;
    Ok(tempfile::Builder::new().make_in(&folder, |draft| std::fs::File::create_new(draft))?.into_temp_path())
}

fn lay_out(draft: &Path) -> Result<(), Fault> {
    let mut connection = connect(draft, OpenFlags::empty())?;
    connection.execute_batch("PRAGMA journal_mode = OFF")?;
    let transaction = connection.transaction()?;
    schema::upgrade(&transaction)?;
    Ok(transaction.commit()?)
}

fn has_zero(bytes: &[u8]) -> bool {
    bytes.contains(&0)
}

fn is_whole(connection: &Connection) -> Result<bool, Fault> {
    if connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? != "ok" {
        return Ok(false);
    }
    // SQLite can't tell that the end of a long value was zeroed. JSON has no zero byte, and a text has its digest.
    let of_json = "SELECT body FROM trials UNION ALL SELECT request FROM exchanges UNION ALL SELECT reply FROM exchanges
                   UNION ALL SELECT body FROM cases UNION ALL SELECT info FROM runs UNION ALL SELECT files FROM revisions";
    let all = |query: &str, holds: fn(&rusqlite::Row) -> rusqlite::Result<bool>| {
        connection.prepare(query)?.query_map([], holds)?.try_fold(true, |so_far, one| one.map(|one| so_far && one))
    };
    Ok(all(of_json, |row| Ok(!has_zero(row.get_ref(0)?.as_bytes()?)))?
        && all("SELECT digest, text FROM texts", |row| {
            let text = row.get_ref(1)?.as_bytes()?;
            Ok(!has_zero(text) || row.get_ref(0)?.as_str()? == digest(text))
        })?)
}
