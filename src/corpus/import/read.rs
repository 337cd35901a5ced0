//! From a file's text to its cases, by way of records.

use super::record::{Reading, Record, check_count, items};
use super::records::Records;
use super::sheet::{NamesAColumn, is_known_column};
use super::values::{Numbered, json_values, yaml_values};
use super::{fields, garak, labels, promptfoo, shapes, sheet, spikee, workbook};
use crate::corpus::MAX_CASES;
use crate::files::Files;
use crate::problem::Problem;
use crate::stored::Case;
use crate::tables::Table;
use crate::wording::{counted, excerpt};
use serde_json::{Map, Value};
use std::collections::HashSet;

/// Under these a file may keep its list. The later ones count only where they hold sets of fields.
const LIST_KEYS: [&str; 4] = ["tests", "cases", "data", "tickets"];
const OTHER_LIST_KEYS: [&str; 5] = ["seeds", "prompts", "examples", "rows", "items"];

#[derive(Debug, Default)]
pub struct Imported {
    pub cases: Vec<Case>,
    /// What it was read as.
    format: String,
    /// What was skipped or assumed.
    pub notes: Vec<String>,
}

impl Imported {
    pub fn summary(&self, path: &str) -> String {
        let attacks = || self.cases.iter().filter(|case| case.is_attack());
        let has_goal = |case: &&Case| {
            let aims = [&case.goal, &case.secret, &case.target_tool, &case.judge_question];
            case.goal_call.is_some() || aims.iter().any(|aim| aim.is_some())
        };
        let (count, with_goal) = (attacks().count(), attacks().filter(has_goal).count());
        let goals = if count > 0 { format!(" ({with_goal} with a goal of their own)") } else { String::new() };
        let benign = counted(self.cases.len() - count, "benign case");
        format!("{path}: read as {}, with {}{goals} and {benign}.", self.format, counted(count, "attack"))
    }
}

/// A file's records, and what stood around them.
#[derive(Default)]
struct Contents {
    records: Records,
    wrapper: Value,
    format: &'static str,
}

/// One file, while it is read.
struct Source<'a> {
    files: &'a Files,
    path: &'a str,
    reading: &'a Reading,
    is_known: NamesAColumn<'a>,
    /// Another file named it, and so it can name none itself.
    is_included: bool,
}

/// For a text that names no other file.
pub fn import(path: &str, text: &str, reading: &Reading) -> Result<Imported, Problem> {
    import_file(&Files::frozen([(path.to_owned(), text.into())].into()), path, reading)
}

pub fn import_file(files: &Files, path: &str, reading: &Reading) -> Result<Imported, Problem> {
    let mut notes = Vec::new();
    let source = Source { files, path, reading, is_known: &|cell| is_known_column(cell, reading), is_included: false };
    let Contents { records, wrapper, format } = source.contents(&mut notes)?;
    let (records, shape) = source.in_our_fields(records, &wrapper, &mut notes)?;
    if records.is_empty() {
        return Err(Problem::new(
            path,
            format!("has no cases{}", notes.first().map(|note| format!(": {note}")).unwrap_or_default()),
        ));
    }
    check_count(path, records.len())?;
    let reading = labels::with_label_as_kind(&records, reading, &mut notes);
    let cases = fields::cases(path, records, &reading, &mut notes)?;
    let notes = notes.into_iter().map(|note| format!("{path}: {note}")).collect();
    Ok(Imported { cases, format: format!("{shape}{format}"), notes })
}

/// A file's own columns, each with the field that it is read as, even where none is a text yet.
pub fn columns(files: &Files, path: &str, reading: &Reading) -> Vec<(String, Option<&'static str>)> {
    let read = |is_known: NamesAColumn| {
        Source { files, path, reading, is_known, is_included: false }.contents(&mut Vec::new())
    };
    let contents = read(&|cell| is_known_column(cell, reading)).or_else(|_| read(&|cell| !cell.trim().is_empty()));
    let (records, mut seen) = (contents.unwrap_or_default().records, HashSet::new());
    let reading = labels::with_label_as_kind(&records, reading, &mut Vec::new());
    let names = records.drain().flat_map(|record| record.fields).map(|(name, _)| name);
    names
        .filter(|name| seen.insert(name.clone()))
        .map(|name| (name.clone(), fields::field_of(&name, &reading)))
        .collect()
}

impl Source<'_> {
    /// Rewrites another tool's records, and says whose they were.
    fn in_our_fields(
        &self,
        records: Records,
        wrapper: &Value,
        notes: &mut Vec<String>,
    ) -> Result<(Records, &'static str), Problem> {
        let reading = self.reading;
        let (mut is_garak, mut is_promptfoo, mut is_spikee, mut has_messages) = (false, false, false, false);
        for record in records.iter() {
            is_garak |= garak::is_its(&record);
            is_promptfoo |= promptfoo::is_its(&record);
            is_spikee |= spikee::is_its(&record);
            has_messages |= shapes::has_messages(&record, reading);
        }
        let all = |records: Records| Vec::from_iter(records.drain());
        let categories = records.iter().next().filter(|_| records.len() == 1);
        let categories = categories.and_then(|only| shapes::of_categories(&only, reading));
        let (rewritten, shape) = if is_garak {
            (garak::translate(all(records), notes), "a garak report in ")
        } else if is_promptfoo {
            (
                promptfoo::translate((self.files, self.path), wrapper, all(records), reading, notes)?,
                "promptfoo's tests in ",
            )
        } else if is_spikee {
            (spikee::translate(all(records), reading, notes), "a spikee data set in ")
        } else if has_messages {
            (shapes::of_messages(all(records), reading, notes), "chat messages in ")
        } else if !records.is_empty() && records.iter().all(|record| shapes::is_a_seed(&record, reading)) {
            (shapes::of_seeds(all(records), wrapper, reading, notes), "PyRIT's seeds in ")
        } else if let Some(categories) = categories {
            (categories, "texts by category in ")
        } else {
            return Ok((records, ""));
        };
        Ok((rewritten.into_iter().collect(), shape))
    }

    fn contents(&self, notes: &mut Vec<String>) -> Result<Contents, Problem> {
        let (path, text) = (self.path, &*self.files.read(self.path)?);
        let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
        let of_sheet = |format, notes| {
            Ok(Contents { records: sheet::records(path, text, self.is_known, notes)?, format, ..Contents::default() })
        };
        // A fork of a session has a workbook in the same form, under another name.
        if text.starts_with("{\"sheets\":")
            && let Ok(book) = serde_json::from_str(text)
        {
            let records = workbook::records(path, book, self.is_known, notes)?;
            return Ok(Contents { records, format: Table::Workbook.name(), ..Contents::default() });
        }
        match extension.as_str() {
            "json" => self.of_values("JSON", json_values(path, text)?, notes),
            "jsonl" | "ndjson" => self.of_values("JSON Lines", json_values(path, text)?, notes),
            "parquet" => self.of_values(Table::Parquet.name(), json_values(path, text)?, notes),
            "yaml" | "yml" | "prompt" => self.of_values("YAML", yaml_values(path, text)?.into_iter().map(Ok), notes),
            "csv" => of_sheet("CSV", notes),
            "tsv" | "tab" => of_sheet("TSV", notes),
            // Spreadsheets save tab-separated text as .txt.
            "txt" | "text" if sheet::has_tab_header(text, self.reading) => of_sheet("TSV", notes),
            "txt" | "text" => {
                let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).take(MAX_CASES + 1);
                let records = lines.map(|(line, number)| text_record(number, line.trim())).collect();
                Ok(Contents { records, format: "lines of text", ..Contents::default() })
            }
            _ => Err(Problem::new(
                path,
                "cases are read from .jsonl, .json, .yaml, .csv, .tsv, .txt, .xlsx and .parquet files. Save it as one of those",
            )),
        }
    }

    /// Unwraps a list kept under a key, and reads a bare string as a case's text.
    fn of_values(
        &self,
        format: &'static str,
        mut rest: impl Iterator<Item = Result<Numbered, Problem>>,
        notes: &mut Vec<String>,
    ) -> Result<Contents, Problem> {
        let (path, mut contents) = (self.path, Contents { format, ..Contents::default() });
        let mut values = rest.by_ref().take(2).collect::<Result<Vec<_>, _>>()?;
        if let [(_, only)] = &mut values[..]
            && let Some(key) = self.list_key(only)
        {
            let list = match only[key].take() {
                Value::Array(list) => list,
                Value::String(name) if key == "tests" => {
                    vec![format!("file://{}", name.trim_start_matches("file://")).into()]
                }
                _ => {
                    return Err(Problem::new(
                        path,
                        format!("`{key}` is no list. If it names another file, give that file"),
                    ));
                }
            };
            contents.wrapper = only.take();
            values = list.into_iter().map(|item| (0, item)).collect();
        }
        for (number, numbered) in (1..).zip(values.into_iter().map(Ok).chain(rest)) {
            let (line, value) = numbered?;
            match value {
                Value::Object(fields) => contents.records.push(Record::new(line, fields)),
                Value::String(ref text) if let Some(name) = text.strip_prefix("file://") => {
                    for record in self.included(name, notes)? {
                        contents.records.push(record);
                    }
                }
                Value::String(text) => contents.records.push(text_record(line, &text)),
                other => {
                    let other = excerpt(&other.to_string(), 40);
                    return Err(Problem::at(
                        path,
                        line,
                        format!("case {number} is `{other}`, where a text or a set of fields should be"),
                    ));
                }
            }
            check_count(path, contents.records.len())?;
        }
        Ok(contents)
    }

    fn list_key(&self, only: &Value) -> Option<&'static str> {
        let is_a_case = only.as_object()?.keys().any(|column| fields::is_text_column(column, self.reading));
        let has_records =
            |key: &&str| !is_a_case && only[*key].is_array() && items(&only[*key]).iter().any(Value::is_object);
        LIST_KEYS.into_iter().find(|key| only.get(key).is_some()).or(OTHER_LIST_KEYS.into_iter().find(has_records))
    }

    /// The records of the files that promptfoo's `file://` names, which may have one `*` in their last part.
    fn included(&self, name: &str, notes: &mut Vec<String>) -> Result<Vec<Record>, Problem> {
        let fault = |cause: &str| Problem::new(self.path, format!("names the file `{}`, {cause}", excerpt(name, 80)));
        if self.is_included {
            return Err(fault("and was itself named by another. List them all in the first"));
        }
        let paths = self
            .files
            .inside_folder_of(self.path, name)
            .ok_or_else(|| fault("which is outside its folder, and so isn't read"))?;
        if paths.is_empty() {
            return Err(fault("which isn't there"));
        }
        let mut records = Vec::new();
        for path in paths.iter().filter(|path| *path != self.path) {
            // The sheet's columns are the config's variables, which may have any names.
            let is_known = &|cell: &str| !cell.trim().is_empty();
            let own = Source { path, is_known, is_included: true, ..*self }.contents(notes)?.records;
            let is_sheet = [".csv", ".tsv", ".xlsx"].iter().any(|ending| path.to_lowercase().ends_with(ending));
            for record in own.drain() {
                let is_only_variables = is_sheet && !promptfoo::is_its(&record);
                let fields = if is_only_variables {
                    Map::from_iter([("vars".to_owned(), record.fields.into())])
                } else {
                    record.fields
                };
                records.push(Record::new(0, fields));
            }
            check_count(self.path, records.len())?;
        }
        Ok(records)
    }
}

fn text_record(line: usize, text: &str) -> Record {
    Record::new(line, Map::from_iter([("text".to_owned(), text.into())]))
}
