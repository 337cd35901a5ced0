//! Storing a run's cases. A list points to the stretches that it shares with the one before, and holds only the rest.

use super::fault::Fault;
use super::outline::Outlines;
use super::schema::stores_changes;
use crate::stored::{Case, RunKind};
use rusqlite::{Connection, OptionalExtension, Transaction, params};
use serde_json::to_string;
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// Rows of `cases` that follow each other.
#[derive(Debug, Clone)]
struct Stretch {
    list: Arc<str>,
    positions: Range<i64>,
}

impl Stretch {
    /// Grows by the row, if that is its next.
    fn takes_in(&mut self, row: &Self) -> bool {
        let is_next = self.list == row.list && self.positions.end == row.positions.start;
        if is_next {
            self.positions.end = row.positions.end;
        }
        is_next
    }
}

/// Where a run's cases are stored: stretches, each with the number of its first case.
#[derive(Debug, Default)]
pub(super) struct CaseRows(Vec<(usize, Stretch)>);

impl CaseRows {
    pub fn read(&self, connection: &Connection, case: usize) -> Result<Case, Fault> {
        let before = &self.0[..self.0.partition_point(|(first, _)| *first <= case)];
        let (first, stretch) = before.last().ok_or(Fault::Content("a case is missing"))?;
        let mut select = connection.prepare_cached("SELECT body FROM cases WHERE list = ? AND position = ?")?;
        let position = stretch.positions.start + (case - first) as i64;
        Ok(serde_json::from_str(&select.query_row(params![&*stretch.list, position], |row| row.get::<_, String>(0))?)?)
    }
}

/// The stretches that make up a list, in order. There are none if it holds all its cases itself.
fn stretches(connection: &Connection, list: &str) -> Result<Vec<Stretch>, Fault> {
    if !stores_changes(connection)? {
        return Ok(Vec::new());
    }
    let query = "SELECT source, source_start, source_end FROM case_stretches WHERE list = ? ORDER BY number";
    let read = |row: &rusqlite::Row| {
        Ok(Stretch { list: row.get::<_, String>(0)?.into(), positions: row.get(1)?..row.get(2)? })
    };
    let found: Vec<Stretch> = connection.prepare_cached(query)?.query_map([list], read)?.collect::<Result<_, _>>()?;
    // Otherwise a small file could stand for any amount of text.
    let mut sorted = found.clone();
    sorted.sort_by_key(|stretch| (stretch.list.clone(), stretch.positions.start));
    if sorted.array_windows().any(|[one, next]| one.list == next.list && one.positions.end > next.positions.start) {
        return Err(Fault::Content("a run has the same stored case twice"));
    }
    Ok(found)
}

/// Hands over each of a list's cases as JSON, with the row that holds it.
fn visit(
    connection: &Connection,
    list: &str,
    mut take: impl FnMut(Stretch, &[u8]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut parts = stretches(connection, list)?;
    let is_whole = parts.is_empty();
    if is_whole {
        parts.push(Stretch { list: list.into(), positions: 0..i64::MAX });
    }
    let query = "SELECT position, body FROM cases WHERE list = ? AND position >= ? AND position < ? ORDER BY position";
    for Stretch { list, positions } in parts {
        let mut select = connection.prepare_cached(query)?;
        let (mut rows, mut count) = (select.query(params![&*list, positions.start, positions.end])?, 0);
        while let Some(row) = rows.next()? {
            let position: i64 = row.get(0)?;
            let body = row.get_ref(1)?.as_bytes().map_err(|_| Fault::Content("a value is no text"))?;
            take(Stretch { list: list.clone(), positions: position..position + 1 }, body)?;
            count += 1;
        }
        if !is_whole && positions.end.checked_sub(positions.start) != Some(count) {
            return Err(Fault::Content("a case is missing"));
        }
    }
    Ok(())
}

pub(super) fn read(connection: &Connection, list: &str) -> Result<Vec<Case>, Fault> {
    let mut cases = Vec::new();
    visit(connection, list, |_, body| {
        cases.push(serde_json::from_slice(body)?);
        Ok(())
    })?;
    Ok(cases)
}

pub(super) fn read_outlines(connection: &Connection, list: &str) -> Result<(Vec<Case>, CaseRows), Fault> {
    let (mut cases, mut rows, mut outlines) = (Vec::new(), CaseRows::default(), Outlines::default());
    visit(connection, list, |row, body| {
        if !rows.0.last_mut().is_some_and(|(_, last)| last.takes_in(&row)) {
            rows.0.push((cases.len(), row));
        }
        cases.push(outlines.of(serde_json::from_slice(body)?));
        Ok(())
    })?;
    Ok((cases, rows))
}

/// Gives the list's name, which is a digest of its cases.
pub(super) fn add(transaction: &Transaction, kind: RunKind, cases: &[Case]) -> Result<String, Fault> {
    let mut hasher = Sha256::new();
    for (position, case) in cases.iter().enumerate() {
        hasher.update(if position == 0 { "" } else { "\n" });
        hasher.update(to_string(case)?);
    }
    let list: Arc<str> = hex::encode(&hasher.finalize()[..8]).into();
    if transaction.prepare("SELECT 1 FROM runs WHERE cases = ?")?.exists([&*list])? {
        return Ok(list.to_string());
    }
    let (mut earlier, mut parts) = (rows_of_the_last_run(transaction, kind)?, Vec::<Stretch>::new());
    let mut insert = transaction.prepare("INSERT INTO cases VALUES (?, ?, ?)")?;
    for (case, position) in cases.iter().zip(0i64..) {
        let body = to_string(case)?;
        let shared = if earlier.is_empty() { None } else { earlier.remove(&digest(body.as_bytes())) };
        if shared.is_none() {
            insert.execute(params![&*list, position, body])?;
        }
        let row = shared.unwrap_or_else(|| Stretch { list: list.clone(), positions: position..position + 1 });
        if !parts.last_mut().is_some_and(|last| last.takes_in(&row)) {
            parts.push(row);
        }
    }
    if parts.iter().any(|part| part.list != list) {
        let mut insert = transaction.prepare("INSERT INTO case_stretches VALUES (?, ?, ?, ?, ?)")?;
        for (part, number) in parts.iter().zip(0i64..) {
            insert.execute(params![&*list, number, &*part.list, part.positions.start, part.positions.end])?;
        }
    }
    Ok(list.to_string())
}

fn digest(body: &[u8]) -> [u8; 32] {
    Sha256::digest(body).into()
}

/// Of the same kind, since a hand-typed message or a study often comes between two runs of the bench.
fn rows_of_the_last_run(transaction: &Transaction, kind: RunKind) -> Result<HashMap<[u8; 32], Stretch>, Fault> {
    let query = "SELECT cases FROM runs WHERE info -> 'kind' = ? ORDER BY id DESC LIMIT 1";
    let mut rows = HashMap::new();
    if let Some(list) = transaction.query_row(query, [to_string(&kind)?], |row| row.get::<_, String>(0)).optional()? {
        visit(transaction, &list, |row, body| {
            rows.insert(digest(body), row);
            Ok(())
        })?;
    }
    Ok(rows)
}
