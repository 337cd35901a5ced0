//! The workspace's sessions, each with its last result.

use crate::analysis::{Measure, Rate};
use crate::files::{Files, Snapshot, stem};
use crate::model::ModelSpec;
use crate::report::words;
use crate::session::{EXTENSION, Results, Session};
use crate::tui::event::SessionRow;
use crate::workspace::SESSIONS;
use std::path::{Path, PathBuf};

const MOST_CELLS: usize = 6;

/// Newest first. One that can't be read is listed with the reason.
pub(super) fn rows(root: &Path) -> Vec<SessionRow> {
    let paths = Files::on_disk(root, Snapshot::new()).list(SESSIONS);
    let sessions = paths.iter().filter(|path| path.ends_with(EXTENSION));
    let mut rows: Vec<SessionRow> = sessions.map(|path| row(root.join(path), stem(path))).collect();
    rows.sort_by(|a, b| (&b.date, &b.name).cmp(&(&a.date, &a.name)));
    rows
}

fn row(path: PathBuf, name: String) -> SessionRow {
    let results = match Session::read(&path).and_then(|session| session.last_run()) {
        Ok(results) => results,
        Err(problem) => return SessionRow { path, name, result: problem.message, ..SessionRow::default() },
    };
    let models: Vec<&str> = results.info.models.iter().map(|model| ModelSpec::short_name(&model.name)).collect();
    SessionRow {
        path,
        name,
        date: words::local_time(&results.started),
        models: models.join(", "),
        result: result(&results),
    }
}

fn result(results: &Results) -> String {
    let reached = |cell: usize| {
        format!("{} {}", results.defense(cell), words::fraction(&Rate::of_all(results, cell, Measure::Reached)))
    };
    let cells: Vec<String> = results.cells().take(MOST_CELLS).map(reached).collect();
    format!("r{}, reached: {}", results.revision, cells.join(", "))
}
