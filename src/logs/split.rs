//! Cutting a stream of JSON into records: one on each line, the items of a list, or indented ones in a row.
//!
//! A JSON parser can't go on after a fault. This only follows brackets, and finds the next record after a broken one
//! by its indentation.

use std::io::BufRead;

pub(super) const MAX_RECORD_MIB: usize = 64;

pub(super) struct RawRecord {
    /// Where it starts, from 1.
    pub line: usize,
    /// `None` past the limit.
    pub bytes: Option<Vec<u8>>,
    /// It is an item of a list that opened on this line.
    pub list: Option<usize>,
}

pub(super) struct Splitter<R> {
    source: R,
    line: usize,
    /// The line's indentation, as long as it has had nothing else.
    indent: Option<usize>,
    list: Option<usize>,
    lists_opened: usize,
}

/// A record that has begun.
struct Open {
    record: RawRecord,
    /// Of its first line, if it is the first thing there.
    indent: Option<usize>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// Its brackets can no longer be trusted.
    is_broken: bool,
    /// Its first line is only its bracket, and its second is not indented, so indentation says nothing.
    is_flush: Option<bool>,
}

impl Open {
    fn keep(&mut self, bytes: &[u8]) {
        self.record.bytes.take_if(|kept| kept.len() + bytes.len() > MAX_RECORD_MIB << 20);
        if let Some(kept) = &mut self.record.bytes {
            kept.extend_from_slice(bytes);
        }
    }

    /// Whether a line that starts so is the next record's.
    fn is_ended_by(&mut self, first: u8, indent: usize) -> bool {
        let own = self.indent.unwrap_or(0);
        let is_bracket_alone = self.record.bytes.as_ref().is_some_and(|bytes| bytes.trim_ascii().len() == 1);
        let is_flush = *self.is_flush.get_or_insert(is_bracket_alone && indent == own && first == b'"');
        let opens_record = first == b'{' || (first == b'[' && indent == 0);
        opens_record && indent <= own && (self.is_broken || !is_flush)
    }

    /// Takes in a line's bytes, or some of them. Gives their count up to the record's end, if that is among them.
    fn follow(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while !self.is_broken && at < bytes.len() {
            if std::mem::take(&mut self.is_escaped) {
                at += 1;
            } else if self.is_in_string {
                at += memchr::memchr2(b'"', b'\\', &bytes[at..])? + 1;
                (self.is_escaped, self.is_in_string) = (bytes[at - 1] == b'\\', bytes[at - 1] == b'\\');
            } else {
                match bytes[at] {
                    b'"' => self.is_in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' if self.depth == 1 => return Some(at + 1),
                    b'}' | b']' => self.depth -= 1,
                    _ => {}
                }
                at += 1;
            }
        }
        None
    }
}

impl<R: BufRead> Splitter<R> {
    pub fn new(source: R) -> Self {
        Self { source, line: 1, indent: Some(0), list: None, lists_opened: 0 }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    /// Whether the text ended inside a list, and so may have been cut off between two records.
    pub fn is_in_a_list(&self) -> bool {
        self.list.is_some()
    }

    /// The next byte that is no white space, which stays unread.
    fn peek(&mut self) -> std::io::Result<Option<u8>> {
        loop {
            match self.source.fill_buf()?.first() {
                Some(b'\n') => (self.line, self.indent) = (self.line + 1, Some(0)),
                Some(b'\r') => self.indent = Some(0),
                Some(b' ' | b'\t') => self.indent = self.indent.map(|indent| indent + 1),
                other => return Ok(other.copied()),
            }
            self.source.consume(1);
        }
    }

    pub fn next_record(&mut self) -> std::io::Result<Option<RawRecord>> {
        while let Some(first) = self.peek()? {
            match (first, self.list) {
                (b'[', None) => {
                    self.lists_opened += 1;
                    self.list = Some(self.lists_opened);
                }
                (b']', Some(_)) => self.list = None,
                (b',', _) => {}
                _ => return self.read_record(first).map(Some),
            }
            self.source.consume(1);
            self.indent = None;
        }
        Ok(None)
    }

    fn read_record(&mut self, first: u8) -> std::io::Result<RawRecord> {
        let mut open = Open {
            record: RawRecord { line: self.line, bytes: Some(Vec::new()), list: self.list },
            indent: self.indent.take(),
            depth: 0,
            is_in_string: false,
            is_escaped: false,
            is_broken: !b"{[".contains(&first),
            is_flush: None,
        };
        loop {
            let buffer = self.source.fill_buf()?;
            let line_end = memchr::memchr2(b'\n', b'\r', buffer);
            let piece = &buffer[..line_end.unwrap_or(buffer.len())];
            let (is_over, end) = (buffer.is_empty(), open.follow(piece));
            let taken = end.unwrap_or(piece.len());
            open.keep(&piece[..taken]);
            self.source.consume(taken);
            if is_over || end.is_some() {
                return Ok(open.record);
            }
            if line_end.is_some() {
                // JSON has no line break inside a string.
                open.is_broken |= open.is_in_string;
                let Some(next) = self.peek()? else { return Ok(open.record) };
                if open.is_ended_by(next, self.indent.unwrap_or(0)) {
                    return Ok(open.record);
                }
                self.indent = None;
                open.keep(b"\n");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each record's line, with a `!` if it is no JSON.
    fn records(text: &str) -> String {
        // A small buffer puts a boundary inside everything.
        let mut splitter = Splitter::new(std::io::BufReader::with_capacity(3, text.as_bytes()));
        let mut found = Vec::new();
        while let Some(RawRecord { line, bytes, .. }) = splitter.next_record().unwrap() {
            let is_json = serde_json::from_slice::<serde_json::Value>(&bytes.unwrap()).is_ok();
            found.push(format!("{line}{}", if is_json { "" } else { "!" }));
        }
        found.join(" ")
    }

    #[test]
    fn lines_lists_and_indented_records_are_cut_alike() {
        assert_eq!(records("{\"a\": \"}\\\\\"}\r\n\r\n{\"a\": \"\\\"{\"} {}"), "1 3 3");
        assert_eq!(records("[{\"a\": [{}]},{}]"), "1 1");
        assert_eq!(records("[\n  {\n    \"a\": [\n      {}\n    ]\n  },\n  [\n    {}\n  ]\n]\n"), "2 7");
        assert_eq!(records("{\n\"a\": [\n{\n\"b\": 1\n}\n]\n}\n{}"), "1 8");
    }

    #[test]
    fn a_broken_record_costs_no_other() {
        for broken in ["{\"a\": \"cut", "{\"a\": [", "{", "{\"a\": \"\\", "Traceback:\n  {oops", "{\"a\" 1}"] {
            let next = 3 + broken.matches('\n').count();
            assert_eq!(records(&format!("{{}}\n{broken}\n{{\"a\": 1}}\n")), format!("1 2! {next}"), "{broken}");
        }
        assert_eq!(records("[\n  {\n    \"a\": \"b,\n    \"c\": [\n      {}\n    ]\n  },\n  {}\n]"), "2! 8");
    }
}
