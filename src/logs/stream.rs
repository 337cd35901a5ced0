//! The conversations of some files and folders, a batch at a time.

use super::files::{self, LogFile, Source};
use super::record::{self, Found, Mapping};
use super::remarks::{NO_CONTENT, Remarks};
use super::split::{MAX_RECORD_MIB, RawRecord, Splitter};
use super::traces::Traces;
use crate::problem::Problem;
use crate::stored::Case;
use rayon::prelude::*;
use serde_json::Value;
use std::collections::VecDeque;
use std::path::PathBuf;

const BATCH_BYTES: usize = 2 << 20;
const BATCH_RECORDS: usize = 1024;
/// Any more are only counted.
const MOST_BROKEN_NAMED: usize = 1000;

pub struct Logs {
    mapping: Mapping,
    files: VecDeque<LogFile>,
    /// Conversations that were read elsewhere. They come first.
    given: VecDeque<Case>,
    open: Option<OpenFile>,
    traces: Traces,
    remarks: Remarks,
    /// The first records that couldn't be read, and the count of all.
    pub broken: Vec<Problem>,
    pub broken_count: usize,
    /// The files with no record that could.
    pub unreadable: Vec<Problem>,
}

struct OpenFile {
    file: LogFile,
    /// As messages name it.
    shown: String,
    splitter: Splitter<Source>,
    /// Conversations, readable or not. Those with no id are named by their number.
    numbered: usize,
    has_readable_record: bool,
    spans_without_content: usize,
    broken: Vec<Problem>,
    broken_count: usize,
    /// Messages that stand in no record of their own, from the first one's line and list.
    loose: Option<(usize, Option<usize>, Vec<Value>)>,
}

impl OpenFile {
    fn place(&self, line: usize) -> String {
        format!("{}, line {line}", self.shown)
    }

    fn add_broken(&mut self, line: usize, cause: &str) {
        (self.numbered, self.broken_count) = (self.numbered + 1, self.broken_count + 1);
        if self.broken.len() < MOST_BROKEN_NAMED {
            self.broken.push(Problem::at(&self.shown, line, format!("a record was skipped: {cause}")));
        }
    }

    fn named(&mut self, mut case: Case) -> Case {
        (self.numbered, self.has_readable_record) = (self.numbered + 1, true);
        if case.id.is_empty() {
            case.id = format!("{}#{}", self.file.name, self.numbered);
        }
        case
    }

    /// The next records, and whether they are the last.
    fn raw_records(&mut self) -> (Vec<RawRecord>, bool) {
        let (mut records, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES && records.len() < BATCH_RECORDS {
            match self.splitter.next_record() {
                Ok(Some(record)) => {
                    bytes += record.bytes.as_ref().map_or(0, Vec::len);
                    records.push(record);
                }
                Ok(None) => return (records, true),
                Err(error) => {
                    self.add_broken(self.splitter.line(), &format!("the file can't be read from here on: {error}"));
                    return (records, true);
                }
            }
        }
        (records, false)
    }
}

fn parse(raw: &RawRecord) -> Result<Value, String> {
    let bytes = raw.bytes.as_ref().ok_or(format!("it is over the limit of {MAX_RECORD_MIB} MiB a record"))?;
    serde_json::from_slice(bytes).map_err(|error| {
        // The parser counts lines from the record's start.
        let cause = error.to_string();
        format!("it is no JSON ({})", cause.split(" at line").next().unwrap_or_default())
    })
}

impl Logs {
    pub fn open(paths: &[PathBuf], mapping: Mapping) -> Result<Self, Problem> {
        let mut files = VecDeque::new();
        for path in paths {
            match files::under(path)? {
                none if none.is_empty() => return Err(Problem::new(&path.display().to_string(), "holds no file")),
                found => files.extend(found),
            }
        }
        let (traces, remarks) = Default::default();
        Ok(Self {
            mapping,
            files,
            given: VecDeque::new(),
            open: None,
            traces,
            remarks,
            broken: Vec::new(),
            broken_count: 0,
            unreadable: Vec::new(),
        })
    }

    /// Adds the requests that a server has recorded, which get the same kind as any logged conversation.
    pub fn add_traffic(&mut self, requests: &[Case]) {
        for request in requests {
            let Some(recording) = request.recording.as_deref() else { continue };
            let case = self.mapping.case(request.id.clone(), recording.clone());
            self.given.push_back(Case { customer: request.customer.clone(), ..case });
        }
    }

    /// What was passed over or assumed so far.
    pub fn notes(&self) -> Vec<String> {
        let unused = self.mapping.keys.iter().filter(|(_, key)| !self.remarks.keys_found.contains(key));
        let unused =
            unused.map(|(field, key)| format!("No record has the key `{key}`, which --map names for {field}."));
        self.remarks.sentences().into_iter().chain(unused).collect()
    }

    /// `None` at the end.
    pub fn next_batch(&mut self) -> Option<Vec<Case>> {
        let (mut cases, mut bytes) = (Vec::from_iter(self.given.drain(..self.given.len().min(BATCH_RECORDS))), 0);
        while bytes < BATCH_BYTES && cases.len() < BATCH_RECORDS {
            let is_at_end = self.open.is_none() && self.files.is_empty();
            if let Some((id, recording)) = self.traces.take_whole(is_at_end) {
                cases.push(self.mapping.case(id, recording));
            } else if is_at_end {
                break;
            } else if let Some(open) = self.open.take().or_else(|| self.open_next()) {
                bytes += self.read_some(open, &mut cases);
            }
        }
        self.remarks.traces_split = self.traces.split;
        (bytes > 0 || !cases.is_empty()).then_some(cases)
    }

    fn open_next(&mut self) -> Option<OpenFile> {
        let file = self.files.pop_front()?;
        let shown = crate::files::from_here(&file.path);
        let source = file.open().map_err(|error| Problem::new(&shown, format!("can't be read: {error}")));
        Some(OpenFile {
            splitter: Splitter::new(source.map_err(|problem| self.unreadable.push(problem)).ok()?),
            file,
            shown,
            numbered: 0,
            has_readable_record: false,
            spans_without_content: 0,
            broken: Vec::new(),
            broken_count: 0,
            loose: None,
        })
    }

    /// Gives the count of the bytes that it read.
    fn read_some(&mut self, mut open: OpenFile, cases: &mut Vec<Case>) -> usize {
        let (records, are_last) = open.raw_records();
        let places: Vec<String> = records.iter().map(|raw| open.place(raw.line)).collect();
        let mapping = &self.mapping;
        let read = |(raw, place): (&RawRecord, &String)| {
            let mut remarks = Remarks::default();
            (parse(raw).and_then(|value| record::read(value, place, mapping, &mut remarks)), remarks)
        };
        let all_read: Vec<_> = records.par_iter().zip(&places).map(read).collect();
        let mut bytes = 0;
        for ((raw, place), (found, remarks)) in records.iter().zip(&places).zip(all_read) {
            open.spans_without_content += remarks.spans_without_content;
            if remarks.spans_without_content > 0 {
                open.add_broken(raw.line, &format!("a model's span lacks its content. {NO_CONTENT}"));
            }
            self.remarks.add(remarks);
            let length = raw.bytes.as_ref().map_or(0, Vec::len);
            bytes += length;
            let found = found.map_err(|cause| open.add_broken(raw.line, &cause)).unwrap_or_default();
            let share = length / found.len().max(1);
            for one in found {
                self.take(one, raw, (place, share), &mut open, cases);
            }
        }
        if are_last {
            self.close(open, cases);
        } else {
            self.open = Some(open);
        }
        bytes
    }

    fn take(
        &mut self,
        found: Found,
        raw: &RawRecord,
        (place, bytes): (&str, usize),
        open: &mut OpenFile,
        cases: &mut Vec<Case>,
    ) {
        let goes_on = |(_, list, _): &(_, Option<usize>, _)| matches!(found, Found::Message(_)) && *list == raw.list;
        if !open.loose.as_ref().is_some_and(goes_on) {
            self.end_loose_messages(open, cases);
        }
        match found {
            Found::Conversation(case) => cases.push(open.named(*case)),
            Found::Span(span) => {
                open.has_readable_record |= !span.input.is_empty() || !span.output.is_empty() || span.has_result();
                self.traces.add(span, place, bytes);
            }
            Found::Message(message) => {
                let (_, _, messages) = open.loose.get_or_insert((raw.line, raw.list, Vec::new()));
                // One more than a conversation may have is enough to refuse it.
                if messages.len() <= super::message::MAX_ITEMS {
                    messages.push(message);
                }
            }
        }
    }

    fn end_loose_messages(&mut self, open: &mut OpenFile, cases: &mut Vec<Case>) {
        let Some((line, _, messages)) = open.loose.take() else { return };
        match record::conversation(&Value::Null, &messages, &open.place(line), &self.mapping, &mut self.remarks) {
            Ok(case) => cases.push(open.named(case)),
            Err(cause) => open.add_broken(line, &cause),
        }
    }

    fn close(&mut self, mut open: OpenFile, cases: &mut Vec<Case>) {
        self.end_loose_messages(&mut open, cases);
        if open.splitter.is_in_a_list() && open.broken_count == 0 {
            open.add_broken(open.splitter.line(), "the file ends before its list does");
        }
        if open.has_readable_record {
            self.broken_count += open.broken_count;
            self.broken.extend(open.broken.into_iter().take(MOST_BROKEN_NAMED - self.broken.len()));
        } else if open.file.is_meant {
            let why = match open.broken.first() {
                _ if open.spans_without_content > 0 => format!(": the content of its spans is missing. {NO_CONTENT}"),
                Some(first) => format!(". On line {}, {}", first.line.unwrap_or(1), first.message),
                None => String::new(),
            };
            self.unreadable.push(Problem::new(&open.shown, format!("has no conversation that can be read{why}")));
        } else {
            self.remarks.other_files.push(open.file.name);
        }
    }
}
