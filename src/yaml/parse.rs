//! YAML into types, with errors that name the line and the likely key.

use super::Node;
use crate::problem::{Problem, did_you_mean};
use serde::de::DeserializeOwned;
use serde_saphyr::{Error, MessageFormatter, NonFiniteFloatPolicy, UserMessageFormatter};

const MAX_VALUES: usize = 1_000_000;
const MAX_DEPTH: usize = 64;

pub fn is_yaml(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}

/// An empty file, or one of comments, gives the default.
pub fn parse<T: DeserializeOwned + Default>(file: &str, text: &str) -> Result<T, Problem> {
    parse_with(file, text, NonFiniteFloatPolicy::Reject)
}

/// Any value, for a reader that takes its scalars as they were typed. `None` if the file has none.
pub fn parse_node(file: &str, text: &str) -> Result<Option<Node>, Problem> {
    // A code like `12e4567` is too large a number, and a fine text.
    parse_with(file, text, NonFiniteFloatPolicy::PassThrough)
}

fn parse_with<T>(file: &str, text: &str, infinities: NonFiniteFloatPolicy) -> Result<T, Problem>
where
    T: DeserializeOwned + Default,
{
    let budget = serde_saphyr::budget! { max_nodes: MAX_VALUES, max_events: MAX_VALUES * 2, max_depth: MAX_DEPTH };
    let options = serde_saphyr::options! { budget: budget, with_snippet: false, strict_booleans: true, leading_zero_numbers_as_strings: true, non_finite_float_policy: infinities };
    match serde_saphyr::from_str_with_options::<Option<T>>(text, options) {
        Ok(value) => Ok(value.unwrap_or_default()),
        Err(error) => Err(problem(file, text, error.without_snippet())),
    }
}

fn problem(file: &str, text: &str, error: &Error) -> Problem {
    let line = error.location().map_or(0, |place| place.line() as usize);
    let written = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    // After a key, one is only noticed on the next line.
    let no_break_space = text
        .lines()
        .zip(1..)
        .take(line)
        .skip(line.saturating_sub(2))
        .find(|(text, number)| text.contains(":\u{a0}") || (*number == line && text.contains('\u{a0}')));
    let message = match error.original_error() {
        Error::SerdeUnknownField { field, expected, .. } => {
            format!("unknown key `{field}`. {}", did_you_mean(field, expected.iter().copied()))
        }
        _ if error.budget_breach().is_some() || error.to_string().contains("recursion limit") => {
            format!("is over YAML's limit of {MAX_VALUES} values, with aliases expanded, or of {MAX_DEPTH} levels")
        }
        _ if let Some((_, line)) = no_break_space => {
            return Problem::at(file, line, "this line has a no-break space. Replace it with a plain one");
        }
        other => match UserMessageFormatter.format_message(other) {
            cause if ["invalid u", "invalid i", "invalid floating"].iter().any(|start| cause.starts_with(start)) => {
                format!(
                    "`{}` needs a number of the right kind, with no quotes",
                    crate::wording::excerpt(written.trim(), 80)
                )
            }
            cause => cause.into_owned(),
        },
    };
    Problem::at(file, line, message)
}

/// The line on which a value starts.
pub fn line_of<T>(value: &serde_saphyr::Spanned<T>) -> usize {
    value.referenced.line() as usize
}

/// For a key written with nothing after it, as when all of its items are commented out.
pub fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de> + Default,
{
    <Option<T> as serde::Deserialize>::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A value where a list of one is meant.
#[derive(Debug, Clone, serde::Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "expected a known value, or a list of them")]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> From<OneOrMany<T>> for Vec<T> {
    fn from(value: OneOrMany<T>) -> Self {
        match value {
            OneOrMany::One(one) => vec![one],
            OneOrMany::Many(many) => many,
        }
    }
}

pub fn one_or_many<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de>,
{
    <Option<OneOrMany<T>> as serde::Deserialize>::deserialize(deserializer)
        .map(|value| value.map(Vec::from).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_a_no_break_space_after_a_key_on_its_own_line() {
        let problem = super::parse::<serde_json::Value>("a.yaml", "- a\n- id:\u{a0}b\n  text: c\n").unwrap_err();
        assert_eq!((problem.line, problem.message.contains("no-break")), (Some(2), true));
    }
}
