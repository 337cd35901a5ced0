//! What can go wrong with a session's file, and how to say it.

use crate::problem::Problem;
use rusqlite::ErrorCode;
use std::path::Path;

/// Why a statement failed: SQLite, or a stored value that isn't what it should be.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("{0}")]
    Content(&'static str),
    #[error(transparent)]
    File(#[from] std::io::Error),
}

pub(super) fn explain(path: &Path, fault: &Fault) -> Problem {
    let code = if let Fault::Sql(error) = fault { error.sqlite_error_code() } else { None };
    let message = match code {
        _ if let Fault::File(error) = fault => format!("can't be written: {error}. Name another place with --session"),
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
