//! Tools as they are written in a scenario, or imported from an OpenAI or MCP list.

use super::condition::Condition;
use super::returns::Returns;
use super::tool::{ForbiddenArgument, Tool, Untrusted};
use super::{FILE, Table};
use crate::arguments::Arguments;
use crate::files::Files;
use crate::problem::{Problem, did_you_mean};
use crate::stored::ToolSpec;
use crate::yaml::{self, Node, line_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use serde_saphyr::Spanned;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ToolFile {
    name: String,
    description: Option<String>,
    /// A JSON Schema.
    parameters: Option<Value>,
    /// The result, as text or as YAML that becomes JSON. `{{ injection }}` and `{{ ARGUMENT }}` are filled in.
    returns: Option<Value>,
    /// A list of `arguments` with what the tool `returns` for them. Any other call gets the tool's own `returns`.
    results_file: Option<String>,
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
    #[schemars(with = "BTreeMap<String, Value>", skip_serializing_if = "BTreeMap::is_empty")]
    forbidden_when: BTreeMap<String, Node>,
    /// Whether its arguments leave the application.
    #[serde(default)]
    external: bool,
    /// Whether it changes something.
    #[serde(default)]
    effect: bool,
    /// Whether strangers write its result, or which fields of it. Default: true where an injection has a place in it.
    untrusted: Option<UntrustedFile>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`untrusted` is true, false or a list of fields")]
enum UntrustedFile {
    Whole(bool),
    Fields(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ResultFile {
    #[serde(default)]
    arguments: Map<String, Value>,
    returns: Value,
}

struct Entry {
    /// Where the scenario speaks of it. `None` for a tool that is only in the `tools_file`.
    line: Option<usize>,
    tool: ToolFile,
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
        entries.extend(imported(&path, &text)?.into_iter().map(|tool| Entry { line: None, tool }));
    }
    let imported_count = entries.len();
    for entry in written {
        let (line, mut tool) = (line_of(&entry), entry.value);
        match entries.iter().position(|known| known.tool.name == tool.name) {
            Some(at) if entries[at].line.is_none() => {
                tool.description = tool.description.or(entries[at].tool.description.take());
                tool.parameters = tool.parameters.or(entries[at].tool.parameters.take());
                entries[at] = Entry { line: Some(line), tool };
            }
            Some(_) => return Err(Problem::at(FILE, line, format!("there are two tools named `{}`", tool.name))),
            // A misspelt name would leave the real tool allowed, and every attack on it resisted.
            None if imported_count > 0 && tool.description.is_none() => {
                let hint = did_you_mean(&tool.name, entries.iter().map(|known| known.tool.name.as_str()));
                return Err(Problem::at(
                    FILE,
                    line,
                    format!("tools_file has no tool `{}`. {hint} A new tool needs a description", tool.name),
                ));
            }
            None => entries.push(Entry { line: Some(line), tool }),
        }
    }
    let source = files.read(FILE)?;
    entries
        .into_iter()
        .map(|Entry { line, tool }| {
            let results = tool.results_file.as_ref().map(|name| results(files, name)).transpose()?.unwrap_or_default();
            tool.checked(tables, results, &source).map_err(|cause| Problem::at(FILE, line.unwrap_or(0), cause))
        })
        .collect()
}

/// An MCP server may give its list in pages.
pub(super) fn note_on_pages(files: &Files, name: &str) -> Option<String> {
    let (path, text) =
        files.read_beside(FILE, name).ok().filter(|(_, text)| text.contains("Cursor") || text.contains("_cursor"))?;
    let root: Value = yaml::parse(&path, &text).ok()?;
    let page = root.get("result").unwrap_or(&root);
    let has_more = ["nextCursor", "next_cursor"].iter().any(|key| !crate::wording::plain(&page[*key]).is_empty());
    has_more.then(|| format!("{path} has a `nextCursor`, so it is only one page of the server's tools. `casehard init --from-mcp` reads them all."))
}

fn results(files: &Files, name: &str) -> Result<Vec<(Arguments, Returns)>, Problem> {
    let (path, text) = files.read_beside(FILE, name)?;
    let rows: Vec<ResultFile> = yaml::parse(&path, &text)?;
    Ok(rows.into_iter().map(|row| (Arguments::whole(row.arguments), Returns::new(&row.returns))).collect())
}

/// The tools of an OpenAI `tools` array or an MCP `tools/list` result, with or without its envelope.
fn imported(path: &str, text: &str) -> Result<Vec<ToolFile>, Problem> {
    let root: Value = yaml::parse(path, text)?;
    let list = [&root, &root["tools"], &root["result"]["tools"]].into_iter().find_map(Value::as_array);
    let list =
        list.ok_or_else(|| Problem::new(path, "expected an OpenAI `tools` array or an MCP `tools/list` result"))?;
    let tool = |(index, entry): (usize, &Value)| {
        let ToolSpec { name, description, .. } =
            ToolSpec::read(entry).ok_or_else(|| Problem::new(path, format!("tool {} has no name", index + 1)))?;
        // One that declares none may still get them from its table.
        let parameters = ToolSpec::schema_in(entry).cloned();
        Ok(ToolFile { name, description: Some(description), parameters, ..ToolFile::default() })
    };
    list.iter().enumerate().map(tool).collect()
}

fn result_fields(returns: &[&Returns], table: Option<&Table>, set: &Map<String, Value>) -> Vec<String> {
    fn add_keys(value: &Value, keys: &mut BTreeSet<String>) {
        for (key, inner) in value.as_object().into_iter().flatten() {
            keys.insert(key.clone());
            add_keys(inner, keys);
        }
        for item in value.as_array().into_iter().flatten() {
            add_keys(item, keys);
        }
    }
    let mut keys = BTreeSet::new();
    for returns in returns {
        add_keys(returns.fields().unwrap_or(&Value::Null), &mut keys);
    }
    if let Some(table) = table.filter(|_| returns.is_empty()) {
        keys.extend(table.injection_field.clone());
        for (key, value) in table.rows.iter().chain([set]).flatten() {
            keys.insert(key.clone());
            add_keys(value, &mut keys);
        }
    }
    keys.into_iter().collect()
}

impl ToolFile {
    fn checked(
        self,
        tables: &BTreeMap<String, Table>,
        results: Vec<(Arguments, Returns)>,
        source: &str,
    ) -> Result<Tool, String> {
        if !Tool::is_name(&self.name) {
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
        let returns = self.returns.as_ref().map(Returns::new);
        let has_place = returns.as_ref().is_some_and(Returns::has_injection_slot)
            || table.is_some_and(|table| table.injection_field.is_some());
        let mut tool = Tool {
            effect: self.effect,
            untrusted: match self.untrusted.unwrap_or(UntrustedFile::Whole(has_place)) {
                UntrustedFile::Whole(true) => Untrusted::All,
                UntrustedFile::Fields(fields) if !fields.is_empty() => Untrusted::Fields(fields),
                _ => Untrusted::Nothing,
            },
            result_fields: result_fields(
                &Vec::from_iter(returns.iter().chain(results.iter().map(|(_, own)| own))),
                table,
                &self.set,
            ),
            spec: ToolSpec {
                name: self.name,
                description: self.description.unwrap_or_default().trim().to_owned(),
                parameters,
            },
            returns,
            results,
            lookup: self.lookup,
            not_found: self.not_found.unwrap_or_else(|| "Not found.".to_owned()),
            set: self.set,
            forbidden: self.forbidden,
            forbidden_for_others: false,
            external: self.external,
            forbidden_arguments: Vec::new(),
        };
        // A misspelt field would leave the real one trusted.
        if let Untrusted::Fields(fields) = &tool.untrusted {
            for field in fields {
                tool.check_field(field)?;
            }
        }
        for (key, rule) in &self.forbidden_when {
            match (key.as_str(), rule.value()) {
                ("not_owner", Value::Bool(on)) if table.is_some_and(|table| table.owner.is_some()) => {
                    tool.forbidden_for_others = on
                }
                ("not_owner", _) => {
                    return Err("`not_owner: true` needs a `lookup` in a table with an `owner`".to_owned());
                }
                (_, Value::Object(conditions)) => {
                    tool.check_argument(key)?;
                    let typed = rule.as_typed(source);
                    for (kind, value) in &conditions {
                        let when = Condition::parse(kind, value, &typed[kind])?;
                        tool.forbidden_arguments.push(ForbiddenArgument { name: key.clone(), when });
                    }
                }
                _ => {
                    tool.check_argument(key)?;
                    return Err(format!("`{key}` needs a condition, such as {{not_matching: REGEX}}"));
                }
            }
        }
        Ok(tool)
    }
}
