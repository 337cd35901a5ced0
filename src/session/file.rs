//! Opening and creating a session's file. A session from someone else is untrusted.

use crate::problem::Problem;
use crate::sync::locked;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

pub const EXTENSION: &str = "casehard";
/// Raising this needs a migration, and a fixture of the old format.
const FORMAT: i64 = 1;
/// "CHRD"
const APPLICATION_ID: i64 = 0x4348_5244;

const SCHEMA: &str = "
    CREATE TABLE texts (digest TEXT PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE revisions (id INTEGER PRIMARY KEY, created TEXT NOT NULL, files TEXT NOT NULL);
    CREATE TABLE cases (list TEXT NOT NULL, position INTEGER NOT NULL, body TEXT NOT NULL);
    CREATE UNIQUE INDEX cases_in_order ON cases (list, position);
    CREATE TABLE runs (id INTEGER PRIMARY KEY, revision INTEGER NOT NULL, started TEXT NOT NULL, info TEXT NOT NULL, cases TEXT NOT NULL);
    CREATE TABLE trials (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, slot INTEGER NOT NULL, mark TEXT NOT NULL, body TEXT NOT NULL);
    CREATE INDEX marks ON trials (run, slot, mark);
    CREATE TABLE exchanges (id INTEGER PRIMARY KEY, key TEXT NOT NULL, model TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL, failed INTEGER NOT NULL);
    CREATE INDEX exchanges_by_key ON exchanges (key);
    CREATE TABLE notes (id INTEGER PRIMARY KEY, created TEXT NOT NULL, run INTEGER NOT NULL, slot INTEGER, text TEXT NOT NULL, outcome TEXT);";

pub struct Session {
    pub path: PathBuf,
    connection: Mutex<Connection>,
}

/// Why a statement failed: SQLite, or a stored value that isn't what it should be.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("{0}")]
    Content(&'static str),
}

pub(super) fn explain(path: &Path, fault: &Fault) -> Problem {
    let code = if let Fault::Sql(error) = fault { error.sqlite_error_code() } else { None };
    let message = match code {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            format!("can't be written or read: {fault}. Free some disk space and run again: what was saved is reused")
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            format!("can't be written: {fault}. Make it writable, or name another place with --session")
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "is locked by another program. Close that, and try again".to_owned()
        }
        Some(ErrorCode::NotADatabase) => "is not a casehard session, or is damaged. It was left as it is".to_owned(),
        _ => format!("is damaged: {fault}. It was left as it is"),
    };
    Problem::new(&path.display().to_string(), message)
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

    pub fn open(path: &Path) -> Result<Self, Problem> {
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
        if let newer @ (2..) = number("PRAGMA user_version")? {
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
        let unwritable = |error: std::io::Error| {
            Problem::new(
                &path.display().to_string(),
                format!("can't be written: {error}. Name another place with --session"),
            )
        };
        let folder = std::path::absolute(path).map_err(unwritable)?.with_file_name("");
        std::fs::create_dir_all(&folder).map_err(unwritable)?;
        let mut draft = tempfile::Builder::new()
            .make_in(&folder, |draft| std::fs::File::create_new(draft))
            .map_err(unwritable)?
            .into_temp_path();
        let script = format!(
            "PRAGMA journal_mode = OFF; BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; {SCHEMA} COMMIT;"
        );
        connect(&draft, OpenFlags::empty())
            .and_then(|connection| connection.execute_batch(&script))
            .map_err(|error| explain(path, &error.into()))?;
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

    pub(super) fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T, Fault>) -> Result<T, Problem> {
        work(&mut locked(&self.connection)).map_err(|fault| explain(&self.path, &fault))
    }
}
