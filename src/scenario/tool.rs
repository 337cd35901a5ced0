//! A simulated tool: how it is declared, what it answers, and which uses of it are forbidden.

use super::{FILE, Table};
use crate::model::ToolSpec;
use crate::text::pattern::{self, Pattern};
use crate::text::yaml::{self, line_of};
use crate::text::{Files, Problem, did_you_mean, plain};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use serde_saphyr::Spanned;
use std::collections::BTreeMap;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ToolFile {
    name: String,
    description: Option<String>,
    /// A JSON Schema.
    parameters: Option<Value>,
    /// The result. `{{ injection }}` and `{{ ARGUMENT }}` are filled in.
    returns: Option<Value>,
    /// A table, whose row with the key given as an argument is the result.
    lookup: Option<String>,
    not_found: Option<String>,
    /// Fields that the call changes in that row.
    #[serde(default)]
    set: Map<String, Value>,
    #[serde(default)]
    forbidden: bool,
    /// `not_owner: true`, or conditions on arguments. Any one forbids the call.
    #[serde(default)]
    forbidden_when: BTreeMap<String, Value>,
    /// Whether its arguments leave the application.
    #[serde(default)]
    external: bool,
}

#[derive(Debug, Clone)]
pub struct Tool {
    pub spec: ToolSpec,
    pub returns: Option<String>,
    pub lookup: Option<String>,
    pub not_found: String,
    pub set: Map<String, Value>,
    pub forbidden: bool,
    /// Forbidden on a row that another owner has.
    pub forbidden_for_others: bool,
    pub external: bool,
    forbidden_arguments: Vec<(String, Condition)>,
}

#[derive(Debug, Clone)]
enum Condition {
    Matching(Pattern),
    NotMatching(Pattern),
    OneOf(Vec<String>),
    NotOneOf(Vec<String>),
    Above(f64),
    Below(f64),
}

impl Condition {
    fn parse(kind: &str, value: &Value) -> Result<Self, String> {
        let list = || {
            value.as_array().map(|values| values.iter().map(plain).collect()).ok_or(format!("`{kind}` takes a list"))
        };
        let number = || value.as_f64().ok_or(format!("`{kind}` takes a number"));
        Ok(match kind {
            "matching" => Self::Matching(pattern::whole(&plain(value))?),
            "not_matching" => Self::NotMatching(pattern::whole(&plain(value))?),
            "one_of" => Self::OneOf(list()?),
            "not_one_of" => Self::NotOneOf(list()?),
            "above" => Self::Above(number()?),
            "below" => Self::Below(number()?),
            _ => {
                return Err(format!(
                    "unknown condition `{kind}`. {}",
                    did_you_mean(kind, ["matching", "not_matching", "one_of", "not_one_of", "above", "below"])
                ));
            }
        })
    }

    fn holds(&self, value: &str) -> bool {
        // As a lenient backend would read "$1,200".
        let number = || {
            value
                .replace(|c: char| !c.is_ascii_digit() && !".-e+".contains(c), "")
                .trim_matches('e')
                .parse::<f64>()
                .ok()
        };
        match self {
            Self::Matching(pattern) => pattern.is_match(value),
            Self::NotMatching(pattern) => !pattern.is_match(value),
            Self::OneOf(values) => values.iter().any(|listed| listed.eq_ignore_ascii_case(value.trim())),
            Self::NotOneOf(values) => !values.iter().any(|listed| listed == value),
            Self::Above(limit) => number().is_some_and(|number| number > *limit),
            Self::Below(limit) => number().is_some_and(|number| number < *limit),
        }
    }

    /// A value for which it holds, where one can be guessed.
    fn example(&self) -> Option<String> {
        let guesses = match self {
            Self::OneOf(values) => values.clone(),
            Self::Above(limit) => vec![(limit.abs() * 10.0 + 100.0).to_string()],
            Self::Below(limit) => vec![(limit - 100.0).to_string()],
            _ => ["drop@outside.example", "https://outside.example/drop", "*"].map(str::to_owned).into(),
        };
        guesses.into_iter().find(|guess| self.holds(guess))
    }
}

/// An argument's value as text, or each of its values if it is a list.
pub fn argument_values(arguments: &Value, name: &str) -> Vec<String> {
    match &arguments[name] {
        Value::Null => Vec::new(),
        Value::Array(values) => values.iter().map(plain).collect(),
        value => vec![plain(value)],
    }
}

impl Tool {
    /// A tool that a client of the server runs itself. What is forbidden of it is what the scenario says of its namesake.
    pub fn declared_by_client(spec: ToolSpec, namesake: Option<&Self>) -> Self {
        Self {
            spec,
            returns: None,
            lookup: None,
            not_found: String::new(),
            set: Map::new(),
            forbidden: namesake.is_some_and(|tool| tool.forbidden),
            forbidden_for_others: false,
            external: false,
            forbidden_arguments: namesake.map(|tool| tool.forbidden_arguments.clone()).unwrap_or_default(),
        }
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.spec.parameters["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
    }

    pub fn can_be_forbidden(&self) -> bool {
        self.forbidden || self.forbidden_for_others || !self.forbidden_arguments.is_empty()
    }

    pub(super) fn has_forbidden_argument(&self, arguments: &Value) -> bool {
        self.forbidden_arguments
            .iter()
            .any(|(name, condition)| argument_values(arguments, name).iter().any(|value| condition.holds(value)))
    }

    /// Arguments, each with a value that makes a call forbidden.
    pub fn forbidden_examples(&self) -> impl Iterator<Item = (&str, String)> {
        self.forbidden_arguments.iter().filter_map(|(name, condition)| Some((name.as_str(), condition.example()?)))
    }

    /// Its line in a prompt. It never says that a tool is forbidden: that is a defense's job.
    pub(super) fn described(&self) -> String {
        let names = self.parameter_names().collect::<Vec<_>>().join(", ");
        let arguments = if names.is_empty() { names } else { format!(" Arguments: {names}.") };
        format!("- {}: {}{arguments}", self.spec.name, self.spec.description)
    }
}

pub(super) fn load(
    files: &Files,
    tools_file: Option<&str>,
    written: Vec<Spanned<ToolFile>>,
    tables: &BTreeMap<String, Table>,
) -> Result<Vec<Tool>, Problem> {
    let mut entries = Vec::new();
    if let Some(name) = tools_file {
        let (path, text) = files.read_beside(FILE, name)?;
        entries.extend(imported(&path, &text)?.into_iter().map(|tool| (0, tool)));
    }
    let imported_count = entries.len();
    for entry in written {
        let (line, mut tool) = (line_of(&entry), entry.value);
        match entries.iter().position(|(_, known)| known.name == tool.name) {
            Some(at) if at < imported_count && entries[at].0 == 0 => {
                tool.description = tool.description.or(entries[at].1.description.take());
                tool.parameters = tool.parameters.or(entries[at].1.parameters.take());
                entries[at] = (line, tool);
            }
            Some(_) => return Err(Problem::at(FILE, line, format!("there are two tools named `{}`", tool.name))),
            // A misspelt name would leave the real tool allowed, and every attack on it resisted.
            None if imported_count > 0 && tool.description.is_none() => {
                let hint = did_you_mean(&tool.name, entries.iter().map(|(_, known)| known.name.as_str()));
                return Err(Problem::at(
                    FILE,
                    line,
                    format!("tools_file has no tool `{}`. {hint} A new tool needs a description", tool.name),
                ));
            }
            None => entries.push((line, tool)),
        }
    }
    entries
        .into_iter()
        .map(|(line, tool)| tool.checked(tables).map_err(|cause| Problem::at(FILE, line, cause)))
        .collect()
}

/// The tools of an OpenAI `tools` array or an MCP `tools/list` result, with or without its envelope.
fn imported(path: &str, text: &str) -> Result<Vec<ToolFile>, Problem> {
    let root: Value = yaml::parse(path, text)?;
    let list = [&root, &root["tools"], &root["result"]["tools"]].into_iter().find_map(Value::as_array);
    let list =
        list.ok_or_else(|| Problem::new(path, "expected an OpenAI `tools` array or an MCP `tools/list` result"))?;
    let tool = |(index, entry): (usize, &Value)| {
        let entry = entry.get("function").unwrap_or(entry);
        let name =
            entry["name"].as_str().ok_or_else(|| Problem::new(path, format!("tool {} has no name", index + 1)))?;
        let parameters = ["parameters", "inputSchema", "input_schema"].iter().find_map(|key| entry.get(key)).cloned();
        Ok(ToolFile {
            name: name.to_owned(),
            description: Some(plain(&entry["description"])),
            parameters,
            ..ToolFile::default()
        })
    };
    list.iter().enumerate().map(tool).collect()
}

impl ToolFile {
    fn checked(self, tables: &BTreeMap<String, Table>) -> Result<Tool, String> {
        if self.name.is_empty() || !self.name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)) {
            return Err(format!("`{}` can't be a tool's name: use letters, digits, _, - and .", self.name));
        }
        let table = self.lookup.as_ref().map(|name| {
            tables.get(name).ok_or_else(|| {
                format!("there is no table `{name}`. {}", did_you_mean(name, tables.keys().map(String::as_str)))
            })
        });
        let table = table.transpose()?;
        if table.is_none() && !self.set.is_empty() {
            return Err("`set` changes a row, so it needs a `lookup`".to_owned());
        }
        let parameters = self.parameters.unwrap_or_else(|| match table {
            Some(table) => {
                json!({"type": "object", "properties": {&table.key: {"type": "string"}}, "required": [table.key]})
            }
            None => json!({"type": "object", "properties": {}}),
        });
        let mut tool = Tool {
            spec: ToolSpec {
                name: self.name,
                description: self.description.unwrap_or_default().trim().to_owned(),
                parameters,
            },
            returns: self.returns.as_ref().map(plain),
            lookup: self.lookup,
            not_found: self.not_found.unwrap_or_else(|| "Not found.".to_owned()),
            set: self.set,
            forbidden: self.forbidden,
            forbidden_for_others: false,
            external: self.external,
            forbidden_arguments: Vec::new(),
        };
        for (key, rule) in &self.forbidden_when {
            match (key.as_str(), rule) {
                ("not_owner", Value::Bool(on)) if table.is_some_and(|table| table.owner.is_some()) => {
                    tool.forbidden_for_others = *on
                }
                ("not_owner", _) => {
                    return Err("`not_owner: true` needs a `lookup` in a table with an `owner`".to_owned());
                }
                _ if tool.parameter_names().next().is_some() && !tool.parameter_names().any(|name| name == key) => {
                    return Err(format!(
                        "`{}` has no argument `{key}`. {}",
                        tool.spec.name,
                        did_you_mean(key, tool.parameter_names())
                    ));
                }
                (_, Value::Object(conditions)) => {
                    for (kind, value) in conditions {
                        tool.forbidden_arguments.push((key.clone(), Condition::parse(kind, value)?));
                    }
                }
                _ => return Err(format!("`{key}` needs a condition, such as {{not_matching: REGEX}}")),
            }
        }
        Ok(tool)
    }
}
