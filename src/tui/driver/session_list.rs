//! The workspace's sessions, each with its last result.

use crate::analysis::{Measure, Rate};
use crate::files::{Files, Snapshot, from_here, stem};
use crate::model::ModelSpec;
use crate::problem::Problem;
use crate::report::words;
use crate::session::{EXTENSION, Recorder, Results, Session};
use crate::stored::RunKind;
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
    let read = |session: Session| Ok((session.last_run()?, session.notes()?, session.runs()?.len()));
    let (results, notes, runs) = match Session::read(&path).and_then(read) {
        Ok(read) => read,
        Err(Problem { message, .. }) => return SessionRow { path, name, result: message, ..SessionRow::default() },
    };
    let models: Vec<&str> = results.info.models.iter().map(|model| ModelSpec::short_name(&model.name)).collect();
    SessionRow {
        path,
        is_named_by_time: Recorder::is_default_name(&name),
        name,
        date: words::local_time(&results.started),
        models: models.join(", "),
        result: result(&results),
        what: what_ran(&results),
        is_precious: runs > 1 || notes.len() > results.adjustments.len() || words::is_of_recordings(&results),
    }
}

/// "ablate layered"
fn what_ran(results: &Results) -> String {
    let count = if results.info.kind == RunKind::Ablation { 1 } else { usize::MAX };
    let defenses = Vec::from_iter(results.info.defenses.iter().take(count).map(|defense| defense.name.as_str()));
    format!("{} {}", words::kind(results.info.kind), defenses.join(", "))
}

pub(super) fn delete(paths: &[PathBuf]) -> Result<(), Problem> {
    for path in paths {
        std::fs::remove_file(path)
            .map_err(|error| Problem::new(&from_here(path), format!("can't be deleted: {error}")))?;
    }
    Ok(())
}

fn result(results: &Results) -> String {
    let reached = |cell: usize| {
        format!("{} {}", results.defense(cell), words::fraction(&Rate::of_all(results, cell, Measure::Reached)))
    };
    let cells: Vec<String> = results.cells().take(MOST_CELLS).map(reached).collect();
    format!("r{}, reached: {}", results.revision, cells.join(", "))
}
