//! Filling in a test's variables, and reading the files that it names.

use crate::corpus::import::record::MAX_MESSAGE_MIB;
use crate::files::Files;
use crate::pattern::fixed;
use crate::template;
use crate::wording::{excerpt, plain};
use regex::Regex;
use serde_json::{Map, Value};
use std::sync::LazyLock;

/// promptfoo resolves variables inside variables this many times.
const ROUNDS: usize = 5;

/// What only promptfoo could have made of a text, in words.
pub(super) struct Unread(pub String);

/// The file that is being imported, and those beside it.
#[derive(Clone, Copy)]
pub(super) struct Folder<'a> {
    pub files: &'a Files,
    pub path: &'a str,
}

impl Folder<'_> {
    /// The text, or that of the file that it names. Programs aren't run, and nothing outside the folder is read.
    pub fn text(self, written: &str) -> Result<String, Unread> {
        let Some(name) = written.strip_prefix("file://") else { return Ok(written.to_owned()) };
        let is_inside = self.files.inside_folder_of(self.path, name).is_some();
        let is_text = [".txt", ".md", ".json", ".yaml", ".yml", ".j2"].iter().any(|ending| name.ends_with(ending));
        let read = (is_inside && is_text).then(|| self.files.read_beside(self.path, name).ok()).flatten();
        read.map(|(_, text)| text.trim().to_owned()).ok_or_else(|| Unread(format!("what {written} says")))
    }
}

/// Fills in `{{ name }}` and leaves unknown names, as promptfoo does inside a variable.
pub(super) fn fill(text: &str, variables: &Map<String, Value>) -> String {
    let mut room = MAX_MESSAGE_MIB << 20;
    template::fill_with(text, |name, filter| {
        let value = plain(variables.get(name)?);
        let value = match filter {
            None | Some("safe") => value,
            Some("trim") => value.trim().to_owned(),
            Some("upper") => value.to_uppercase(),
            Some("lower") => value.to_lowercase(),
            Some(_) => return None,
        };
        // Variables that each repeat the next would fill the memory. A text past the limit is refused later.
        let had_room = room > 0;
        room = room.saturating_sub(value.len());
        had_room.then_some(value)
    })
}

pub(super) fn resolve(variables: &mut Map<String, Value>) {
    let has_slot = |value: &Value| value.as_str().is_some_and(|text| text.contains("{{"));
    let names: Vec<String> =
        variables.iter().filter(|(_, value)| has_slot(value)).map(|(name, _)| name.clone()).collect();
    for _ in 0..ROUNDS {
        for name in &names {
            // It is left out of its own variables, or it would grow each round.
            let text = plain(&variables[name].take());
            let others = variables.iter().filter(|(other, _)| *other != name && text.contains(other.as_str()));
            let filled = fill(&text, &others.map(|(name, value)| (name.clone(), value.clone())).collect());
            variables[name] = filled.into();
        }
    }
}

/// Fills in a prompt or an assertion's value, which must need nothing but its variables.
pub(super) fn fill_whole(text: &str, variables: &Map<String, Value>) -> Result<String, Unread> {
    static SYNTAX: LazyLock<Regex> = LazyLock::new(|| fixed(r"(?s)\{\{.*?\}\}|\{%.*?%\}"));
    let blanks = variables.keys().map(|name| (name.clone(), Value::from(""))).collect();
    match SYNTAX.find(&fill(text, &blanks)) {
        Some(left) => Err(Unread(format!("what the template {} gives", excerpt(left.as_str(), 80)))),
        None => Ok(fill(text, variables)),
    }
}

/// Whether a variable's text still holds a template that promptfoo would have run.
pub(super) fn has_template_left(text: &str, variables: &Map<String, Value>) -> bool {
    static USE: LazyLock<Regex> = LazyLock::new(|| fixed(r"\{\{\s*([A-Za-z_][A-Za-z0-9_]*)|\{%.*%\}"));
    USE.captures_iter(text).any(|found| found.get(1).is_none_or(|name| variables.contains_key(name.as_str())))
}
