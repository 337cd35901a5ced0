//! A file's records. Parsed, a small one takes ten times its size, so those of a long file wait as JSON text.

use super::record::Record;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

/// An ordinary file has no more, and so is parsed only once.
pub(super) const MOST_PARSED: usize = 5000;

#[derive(Default)]
pub(super) struct Records {
    first: Vec<Record>,
    rest: Vec<Packed>,
    columns: BTreeSet<String>,
}

struct Packed {
    line: usize,
    sheet: Option<Arc<str>>,
    fields: Box<str>,
}

impl Packed {
    fn unpacked(&self) -> Record {
        // We wrote the text, and a record with no fields would be refused for having no text.
        let fields = serde_json::from_str(&self.fields).unwrap_or_default();
        Record { line: self.line, sheet: self.sheet.clone(), fields }
    }
}

impl Records {
    pub fn push(&mut self, record: Record) {
        for column in record.fields.keys() {
            if !self.columns.contains(column) {
                self.columns.insert(column.clone());
            }
        }
        if self.first.len() < MOST_PARSED {
            self.first.push(record);
        } else {
            let Record { line, sheet, fields } = record;
            self.rest.push(Packed { line, sheet, fields: Value::Object(fields).to_string().as_str().into() });
        }
    }

    pub fn len(&self) -> usize {
        self.first.len() + self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    /// The names of the fields that any of them has.
    pub fn columns(&self) -> BTreeSet<&String> {
        self.columns.iter().collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, Record>> {
        self.first.iter().map(Cow::Borrowed).chain(self.rest.iter().map(|packed| Cow::Owned(packed.unpacked())))
    }

    /// Frees each as it is handed over.
    pub fn drain(self) -> impl Iterator<Item = Record> {
        self.first.into_iter().chain(self.rest.into_iter().map(|packed| packed.unpacked()))
    }
}

impl FromIterator<Record> for Records {
    fn from_iter<I: IntoIterator<Item = Record>>(all: I) -> Self {
        let mut records = Self::default();
        for record in all {
            records.push(record);
        }
        records
    }
}
