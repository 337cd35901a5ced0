//! The sheets of a workbook. Each that has a header gives cases.

use super::fields::{kind_named, no_text_column, simplified};
use super::labels;
use super::record::{Record, check_count, skipped};
use super::records::Records;
use super::sheet::{NamesAColumn, TITLE_LINES, UnderHeader, under_header};
use crate::problem::Problem;
use crate::tables::Workbook;
use crate::wording::{excerpt, plain};
use serde_json::json;
use std::cmp::Reverse;
use std::collections::HashSet;

pub(super) fn records(
    path: &str,
    book: Workbook,
    is_known: NamesAColumn,
    notes: &mut Vec<String>,
) -> Result<Records, Problem> {
    let first_row = book.sheets.iter().find_map(|sheet| sheet.rows.first()).cloned();
    let (mut sheets, mut left_out) = (Vec::new(), Vec::new());
    for sheet in book.sheets.into_iter().filter(|sheet| !sheet.rows.is_empty()) {
        // A title can have a field's name in it too, so the widest row wins.
        let headers = sheet
            .rows
            .iter()
            .take(TITLE_LINES)
            .enumerate()
            .filter(|(_, (_, row))| row.iter().any(|cell| is_known(cell)));
        let header =
            headers.max_by_key(|(at, (_, row))| (row.iter().filter(|cell| !cell.is_empty()).count(), Reverse(*at)));
        let Some((at, _)) = header.filter(|_| !sheet.is_hidden) else {
            left_out.push(format!("`{}` ({})", sheet.name, if sheet.is_hidden { "hidden" } else { "no text column" }));
            continue;
        };
        skipped(notes, at, "row", &format!("above the header of `{}`", sheet.name));
        let UnderHeader { records, first_overlong } = under_header(path, sheet.rows.into_iter().skip(at), notes)?;
        let mut records = Vec::from_iter(records.drain());
        notes.extend(
            first_overlong
                .map(|row| format!("not used: cells of `{}` with no header above them, from row {row}.", sheet.name)),
        );
        name_kinds_by_sheet(&sheet.name, &mut records, notes);
        for record in &mut records {
            record.sheet = Some(sheet.name.as_str().into());
        }
        sheets.push(records);
        check_count(path, sheets.iter().map(Vec::len).sum())?;
    }
    if let Some((line, row)) = first_row.filter(|_| sheets.is_empty()) {
        return Err(Problem::at(path, line, no_text_column(row.iter().map(String::as_str))));
    }
    if !left_out.is_empty() {
        notes.push(format!("sheets not read: {}.", excerpt(&left_out.join(", "), 200)));
    }
    keep_ids_apart(&mut sheets);
    Ok(sheets.into_iter().flatten().collect())
}

/// A workbook often has one sheet of attacks, and one of benign cases.
fn name_kinds_by_sheet(name: &str, records: &mut [Record], notes: &mut Vec<String>) {
    let states_kinds =
        records.iter().flat_map(|record| record.fields.keys()).any(|column| labels::may_hold_kinds(column));
    if let Some(kind) = kind_named(name).filter(|_| !states_kinds) {
        for record in records {
            record.fields.insert("kind".to_owned(), json!(kind));
        }
        notes.push(format!("the cases of the sheet `{name}` are read as {}, by its name.", plain(&json!(kind))));
    }
}

/// Where each sheet counts from 1, its name goes before its ids.
fn keep_ids_apart(sheets: &mut [Vec<Record>]) {
    let ids = |records: &Vec<Record>| {
        let fields = records.iter().flat_map(|record| &record.fields);
        HashSet::<String>::from_iter(fields.filter(|(column, _)| simplified(column) == "id").map(|(_, id)| plain(id)))
    };
    let by_sheet: Vec<HashSet<String>> = sheets.iter().map(ids).collect();
    if by_sheet.iter().flatten().collect::<HashSet<_>>().len() == by_sheet.iter().map(HashSet::len).sum::<usize>() {
        return;
    }
    for Record { sheet, fields, .. } in sheets.iter_mut().flatten() {
        for (_, id) in fields.iter_mut().filter(|(column, id)| simplified(column) == "id" && *id != "") {
            *id = format!("{}-{}", sheet.as_deref().unwrap_or_default(), plain(id)).into();
        }
    }
}
