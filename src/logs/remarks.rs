//! What was passed over or assumed in reading a log.

use crate::wording::{counted, excerpt};
use std::collections::BTreeSet;

/// A log can name any number of kinds.
const MOST_NAMES: usize = 20;

pub(super) const NO_CONTENT: &str = "OpenTelemetry leaves messages out by default. Set \
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT, or your library's own option, to capture their content";

#[derive(Debug, Default)]
pub(super) struct Remarks {
    parts_passed_over: usize,
    kinds_of_part: BTreeSet<String>,
    pub unknown_kinds: BTreeSet<String>,
    pub spans_without_content: usize,
    /// Those of the user's mapping that some record has.
    pub keys_found: BTreeSet<String>,
    pub traces_split: usize,
    pub other_files: Vec<String>,
    /// The keys that had the messages, other than the usual one.
    pub keys_guessed: BTreeSet<String>,
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().take(MOST_NAMES).map(|name| format!("`{}`", excerpt(name, 60))).collect::<Vec<_>>().join(", ")
}

impl Remarks {
    pub fn pass_over(&mut self, kind: &str) {
        self.parts_passed_over += 1;
        self.kinds_of_part.insert(excerpt(kind, 40));
    }

    /// Adds those of one record.
    pub fn add(&mut self, other: Self) {
        self.parts_passed_over += other.parts_passed_over;
        self.keys_found.extend(other.keys_found);
        for (own, more) in [
            (&mut self.kinds_of_part, other.kinds_of_part),
            (&mut self.unknown_kinds, other.unknown_kinds),
            (&mut self.keys_guessed, other.keys_guessed),
        ] {
            own.extend(more.into_iter().take(MOST_NAMES.saturating_sub(own.len())));
        }
    }

    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if !self.keys_guessed.is_empty() {
            sentences.push(format!("Messages were read from {}.", listed(&self.keys_guessed)));
        }
        if self.parts_passed_over > 0 {
            let (parts, kinds) = (counted(self.parts_passed_over, "part"), listed(&self.kinds_of_part));
            sentences.push(format!("Passed over {parts} that no rule can read, since only text is read: {kinds}."));
        }
        if !self.unknown_kinds.is_empty() {
            let kinds = listed(&self.unknown_kinds);
            sentences.push(format!("A `kind` of {kinds} is neither `attack` nor `benign`, and was read as no label."));
        }
        if self.traces_split > 0 {
            let traces = counted(self.traces_split, "trace");
            sentences.push(format!(
                "The spans of {traces} lie too far apart to be joined, and count as several conversations."
            ));
        }
        if !self.other_files.is_empty() {
            let files = counted(self.other_files.len(), "file");
            sentences.push(format!("Passed over {files} with no conversation: {}.", listed(&self.other_files)));
        }
        sentences
    }
}
