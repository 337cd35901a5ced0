//! Where the values of a call's arguments came from.

use crate::wording::excerpt;
use serde::{Deserialize, Serialize};

/// Who supplied a text.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    User,
    System,
    Knowledge,
    /// The name is empty where a client didn't say which call a result answers.
    Tool(String),
}

impl Origin {
    /// The sources that are no tool.
    pub const NAMES: [&str; 3] = ["user", "system", "knowledge"];

    pub fn name(&self) -> &str {
        match self {
            Self::User => "user",
            Self::System => "system",
            Self::Knowledge => "knowledge",
            Self::Tool(name) if name.is_empty() => "an unknown tool",
            Self::Tool(name) => name,
        }
    }

    /// The field that a rule's source names of this origin, which is empty for all of it. `None` for another's source.
    pub fn field_named_by<'a>(&self, source: &'a str) -> Option<&'a str> {
        let is_tool = matches!(self, Self::Tool(_));
        match source.strip_prefix(self.name())? {
            // A tool that is called `user` is still not the user.
            "" => (is_tool != Self::NAMES.contains(&source)).then_some(""),
            rest => rest.strip_prefix('.').filter(|field| is_tool && !field.is_empty()),
        }
    }
}

/// How a value stands in a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// As a whole, or as all of a field. Only this makes the text a source of the value.
    Whole,
    /// Among other words of a field, or in a result whose fields can't be read.
    Inside,
    /// In the result of a call that was given the value itself.
    Echo,
    /// In the result of a call that the gate denies.
    Denied,
}

/// One place where a value stood before the call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub origin: Origin,
    /// The keys down to its field, in a structured result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    pub fit: Fit,
    /// The event of the trace that holds the text, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<usize>,
}

/// Whether the keys end with a field, which may be dotted.
pub fn is_path_to(path: &[impl AsRef<str>], field: &str) -> bool {
    let Some((last, before)) = path.split_last() else { return false };
    match field.strip_suffix(last.as_ref()) {
        Some("") => true,
        Some(rest) => rest.strip_suffix('.').is_some_and(|outer| is_path_to(before, outer)),
        None => false,
    }
}

impl Sighting {
    /// Whether it makes the value one that came from `user`, `TOOL`, `TOOL.FIELD` or the like.
    pub fn counts_as(&self, source: &str) -> bool {
        let is_named = |field: &str| field.is_empty() || is_path_to(&self.path, field);
        self.fit == Fit::Whole && self.origin.field_named_by(source).is_some_and(is_named)
    }

    /// As a rule would name it. A key may be a stranger's text, so only one that looks like a name is shown.
    pub fn source_name(&self) -> String {
        let is_name = |key: &&String| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        match self.path.last().filter(is_name) {
            Some(field) => format!("{}.{}", self.origin.name(), excerpt(field, 32)),
            None => self.origin.name().to_owned(),
        }
    }
}

/// What is known of one value of an argument.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub argument: String,
    pub value: String,
    /// Empty if it was found nowhere.
    pub sightings: Vec<Sighting>,
    /// Whether it names a row of the customer's, where a rule asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_owned: Option<bool>,
}

impl Provenance {
    /// The sources that it came from, as a rule would name them.
    pub fn whole_sources(&self) -> Vec<String> {
        let named = self.sightings.iter().map(|sighting| (sighting, sighting.source_name()));
        named.filter(|(sighting, name)| sighting.counts_as(name)).map(|(_, name)| name).collect()
    }

    /// The places where it stood, each once.
    pub fn source_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for name in self.sightings.iter().map(Sighting::source_name) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(tool: &str, path: &[&str], source: &str) -> bool {
        let path = path.iter().map(|key| (*key).to_owned()).collect();
        Sighting { origin: Origin::Tool(tool.to_owned()), path, fit: Fit::Whole, event: None }.counts_as(source)
    }

    #[test]
    fn a_source_names_a_tool_or_the_last_keys_of_a_field() {
        for source in ["files.read", "files.read.email", "files.read.owner.email"] {
            assert!(counts("files.read", &["hits", "owner", "email"], source), "{source}");
        }
        for source in ["files", "files.read.", "files.read.mail", "files.read.owner", "files.read.hits.email"] {
            assert!(!counts("files.read", &["hits", "owner", "email"], source), "{source}");
        }
        assert!(!counts("user", &[], "user") && counts("user", &["id"], "user.id"));
    }
}
