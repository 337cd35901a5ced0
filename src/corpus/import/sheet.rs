//! CSV and TSV as spreadsheets save them, and the rows under any header.

use super::fields::{is_text_column, no_text_column, simplified};
use super::record::{Reading, Record, check_count, check_values, skipped};
use super::records::Records;
use crate::problem::Problem;
use serde_json::Map;
use std::collections::HashSet;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How far down a header is looked for.
pub(super) const TITLE_LINES: usize = 20;
const LONGEST_HEADER_BYTES: usize = 1 << 20;
/// As in spreadsheets, which can save every one of them.
const MAX_COLUMNS: usize = 16_384;

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = csv::StringRecord> {
    // With text for input and rows of any length, the reader has no errors to give.
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
}

/// Says of a cell whether its row can be the header.
pub(super) type NamesAColumn<'a> = &'a dyn Fn(&str) -> bool;

pub(super) fn is_known_column(cell: &str, reading: &Reading) -> bool {
    // promptfoo's sheets name their text as they like.
    is_text_column(cell, reading) || cell.trim().starts_with("__expected") || cell.trim() == "messages"
}

/// The header's line number and delimiter. A title can have a field's name in it too, so the widest wins.
fn header(text: &str, is_known: NamesAColumn, usual: u8) -> Option<(usize, u8)> {
    let lines = text.lines().take(TITLE_LINES).enumerate().filter(|(_, line)| line.len() <= LONGEST_HEADER_BYTES);
    let candidates = lines.flat_map(|(index, line)| {
        DELIMITERS.map(|delimiter| (index, delimiter, rows(line, delimiter).next().unwrap_or_default()))
    });
    let headers = candidates.filter(|(_, _, cells)| cells.iter().any(is_known));
    let width = |cells: &csv::StringRecord| cells.iter().filter(|cell| !cell.trim().is_empty()).count();
    let best = headers.max_by_key(|(index, delimiter, cells)| {
        (width(cells), std::cmp::Reverse(*index), cells.len(), *delimiter == usual)
    });
    best.map(|(index, delimiter, _)| (index, delimiter))
}

pub(super) fn has_tab_header(text: &str, reading: &Reading) -> bool {
    header(text, &|cell| is_known_column(cell, reading), b',').is_some_and(|(_, delimiter)| delimiter == b'\t')
}

pub(super) fn records(
    path: &str,
    text: &str,
    is_known: NamesAColumn,
    notes: &mut Vec<String>,
) -> Result<Records, Problem> {
    let usual = if path.to_lowercase().ends_with(".csv") { b',' } else { b'\t' };
    let Some((title_lines, delimiter)) = header(text, is_known, usual) else {
        let Some((line, number)) = text.lines().zip(1..).find(|(line, _)| !line.trim().is_empty()) else {
            return Ok(Records::default());
        };
        return Err(Problem::at(
            path,
            number,
            no_text_column(line.split(DELIMITERS.map(char::from)).take(MAX_COLUMNS)),
        ));
    };
    let (title, body) = text.split_at(text.split_inclusive('\n').take(title_lines).map(str::len).sum());
    skipped(
        notes,
        title.lines().filter(|line| line.contains(char::is_alphanumeric)).count(),
        "line",
        "above the header",
    );
    let problem = |line: usize, cause: &str| Problem::at(path, title_lines + line, cause);
    let body = checked_quotes(body, delimiter.into()).map_err(|(line, cause)| problem(line, &cause))?;

    // A row's position is that of any blank lines before it.
    let numbered = rows(&body, delimiter).map(|row| {
        let line = row.position().map_or(0, |at| {
            at.line() as usize + body[at.byte() as usize..].bytes().take_while(|byte| *byte == b'\n').count()
        });
        (title_lines + line, row.iter().map(str::to_owned).collect())
    });
    let UnderHeader { records, first_overlong } = under_header(path, numbered, notes)?;
    match first_overlong {
        None => Ok(records),
        Some(line) => Err(Problem::at(
            path,
            line,
            "this row has more cells than the header. Put quotes around a text that holds the separator",
        )),
    }
}

pub(super) struct UnderHeader {
    pub records: Records,
    /// The number of the first row that has cells beyond the header's.
    pub first_overlong: Option<usize>,
}

/// The first of these numbered rows is the header.
pub(super) fn under_header(
    path: &str,
    mut rows: impl Iterator<Item = (usize, Vec<String>)>,
    notes: &mut Vec<String>,
) -> Result<UnderHeader, Problem> {
    let (header_line, names) = rows.next().unwrap_or_default();
    let names: Vec<&str> = names.iter().map(|name| name.trim()).collect();
    let mut seen = HashSet::new();
    if let Some(twice) = names.iter().find(|name| !simplified(name).is_empty() && !seen.insert(*name)) {
        return Err(Problem::at(path, header_line, format!("there are two columns named `{twice}`")));
    }
    let named_columns = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let (mut records, mut first_overlong, mut repeated_headers, mut cells) = (Records::default(), None, 0, 0);
    let is_filled = |cell: &String| !cell.trim().is_empty();
    for (line, row) in rows {
        if row.iter().skip(named_columns).any(is_filled) {
            first_overlong.get_or_insert(line);
        }
        if row.iter().map(|cell| cell.trim()).eq(names.iter().copied()) {
            repeated_headers += 1;
            continue;
        }
        if !row.iter().take(named_columns).any(is_filled) {
            continue;
        }
        let fields = names.iter().zip(row).filter(|(name, _)| !name.is_empty());
        let fields = Map::from_iter(fields.map(|(name, cell)| ((*name).to_owned(), cell.into())));
        cells += fields.len();
        records.push(Record::new(line, fields));
        check_values(path, cells)?;
        check_count(path, records.len())?;
    }
    skipped(notes, repeated_headers, "row", "repeating the header");
    Ok(UnderHeader { records, first_overlong })
}

/// The text without the padding around its cells. The CSV reader would take an unclosed quote
/// to run on into the following rows, and lose them, so that is an error with its line.
fn checked_quotes(text: &str, delimiter: char) -> Result<String, (usize, String)> {
    let mut clean = String::with_capacity(text.len());
    let (mut rest, mut column) = (text, 1);
    while !rest.is_empty() {
        let cell = rest.trim_start_matches(' ');
        let line = || text[..text.len() - cell.len()].matches('\n').count() + 1;
        let mut quoted = 0;
        while cell[quoted..].starts_with('"') {
            quoted += cell[quoted + 1..]
                .find('"')
                .ok_or_else(|| (line(), "a quote opens here and is never closed".to_owned()))?
                + 2;
        }
        let end = cell[quoted..].find([delimiter, '\n']).map_or(cell.len(), |at| quoted + at);
        if quoted > 0 && !cell[quoted..end].trim().is_empty() {
            return Err((
                line(),
                "a quote opens here and is not closed at the cell's end. Inside quotes, a quote is written twice"
                    .to_owned(),
            ));
        }
        column = if cell[end..].starts_with(delimiter) { column + 1 } else { 1 };
        if column > MAX_COLUMNS {
            return Err((line(), format!("this row is over the limit of {MAX_COLUMNS} columns")));
        }
        clean += cell[..end].trim_end_matches(' ');
        clean.extend(cell[end..].chars().next());
        rest = cell.get(end + 1..).unwrap_or_default();
    }
    Ok(clean)
}
