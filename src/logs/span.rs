//! OpenTelemetry spans, with the messages that the GenAI conventions or OpenInference put in their attributes.

use super::item::Item;
use super::message::{UNSEEN_ARGUMENTS, first_of, read_all};
use super::remarks::Remarks;
use crate::stored::{NativeCall, ToolSpec};
use crate::wording::plain;
use serde_json::{Map, Value, json};

/// Keys that only a model's span has.
const OF_A_MODEL: [&str; 3] = ["gen_ai.request.model", "gen_ai.response.model", "llm.model_name"];
/// In a flat key, the most names and numbers that are followed.
const MAX_KEY_PARTS: usize = 12;

pub(super) struct Span {
    pub trace: String,
    /// As written, which sorts once it is padded.
    pub start: String,
    pub end: String,
    pub input: Vec<Item>,
    pub output: Vec<Item>,
    pub tools: Vec<ToolSpec>,
    /// For a tool's own span, the call and its result.
    pub executed: Option<(NativeCall, Option<String>)>,
}

fn lists<'a>(outer: &'a Value, keys: &[&str]) -> impl Iterator<Item = &'a Value> + use<'a> {
    first_of(outer, keys).as_array().into_iter().flatten()
}

/// `None` if the record is no export of spans. Those that say nothing of a conversation are left out.
pub(super) fn all_in(record: &Value, remarks: &mut Remarks) -> Option<Result<Vec<Span>, String>> {
    let resources = ["resourceSpans", "resource_spans", "resourceLogs", "resource_logs"];
    let is_one_span = record.get("attributes").is_some() && !trace_of(record).is_empty();
    if !is_one_span && !first_of(record, &resources).is_array() {
        return None;
    }
    let scopes =
        lists(record, &resources).flat_map(|one| lists(one, &["scopeSpans", "scope_spans", "scopeLogs", "scope_logs"]));
    let spans = scopes.flat_map(|scope| lists(scope, &["spans", "logRecords", "log_records"]));
    Some(spans.chain(is_one_span.then_some(record)).filter_map(|span| read(span, remarks).transpose()).collect())
}

fn trace_of(span: &Value) -> String {
    plain(span["context"].get("trace_id").unwrap_or(first_of(span, &["traceId", "trace_id"])))
}

/// OTLP's typed value as plain JSON.
fn untyped(typed: &Value) -> Value {
    let Some((kind, value)) = typed.as_object().and_then(|keys| keys.iter().next()) else { return Value::Null };
    match kind.as_str() {
        "arrayValue" | "array_value" => lists(value, &["values"]).map(untyped).collect(),
        "kvlistValue" | "kvlist_value" => attributes(&value["values"]).into(),
        "intValue" | "int_value" => serde_json::from_str(&plain(value)).unwrap_or_default(),
        _ => value.clone(),
    }
}

fn attributes(listed: &Value) -> Map<String, Value> {
    let pairs = listed.as_array().into_iter().flatten().map(|pair| (plain(&pair["key"]), untyped(&pair["value"])));
    listed.as_object().cloned().unwrap_or_else(|| pairs.collect())
}

/// A list, which most libraries write as JSON in a string.
fn structured(all: &Value, key: &str) -> Result<Vec<Value>, String> {
    match &all[key] {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) => Ok(items.clone()),
        text => serde_json::from_str(&plain(text)).map_err(|error| {
            format!("its `{key}` is no list in JSON, and may have been cut to a length limit: {error}")
        }),
    }
}

/// The list that flat keys such as `llm.input_messages.0.message.role` spell.
fn unflattened(all: &Value, prefix: &str) -> Vec<Value> {
    let mut tree = json!({});
    for (key, value) in all.as_object().into_iter().flatten() {
        let Some(rest) = key.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('.')) else { continue };
        // OpenInference names each item's type once more.
        let is_needed = |part: &&str| !["message", "tool_call", "message_content", "tool"].contains(part);
        let mut place = &mut tree;
        for part in rest.splitn(MAX_KEY_PARTS, '.').filter(is_needed) {
            if !place.is_object() {
                *place = json!({});
            }
            place = &mut place[if part == "contents" { "parts" } else { part }];
        }
        *place = value.clone();
    }
    if let Value::Array(items) = with_lists(tree) { items } else { Vec::new() }
}

/// Objects whose keys are all numbers become lists.
fn with_lists(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    if fields.keys().any(|key| key.parse::<u32>().is_err()) {
        return fields.into_iter().map(|(key, inner)| (key, with_lists(inner))).collect();
    }
    let mut items: Vec<(String, Value)> = fields.into_iter().collect();
    items.sort_by_key(|(key, _)| key.parse::<u32>().ok());
    items.into_iter().map(|(_, item)| with_lists(item)).collect()
}

/// `keys` are the conventions' own, OpenInference's, and the flat one that the conventions had before.
fn messages(all: &Value, keys: [&str; 3], remarks: &mut Remarks) -> Result<Vec<Item>, String> {
    let lists = [structured(all, keys[0])?, unflattened(all, keys[1]), unflattened(all, keys[2])];
    read_all(&lists.into_iter().find(|list| !list.is_empty()).unwrap_or_default(), remarks)
}

fn executed(all: &Value) -> Option<(NativeCall, Option<String>)> {
    let is_a_tools = all["gen_ai.operation.name"] == "execute_tool" || all["openinference.span.kind"] == "TOOL";
    let name = first_of(all, &["gen_ai.tool.name", "tool.name"]).as_str().filter(|_| is_a_tools)?.to_owned();
    let arguments = first_of(all, &["gen_ai.tool.call.arguments", "tool_arguments", "input.value"]);
    let result = first_of(all, &["gen_ai.tool.call.result", "tool_response", "output.value"]);
    let id = plain(first_of(all, &["gen_ai.tool.call.id", "tool.id"]));
    // With no content, its arguments can't be read, which is not the same as having none.
    let arguments = if arguments.is_null() { UNSEEN_ARGUMENTS.to_owned() } else { plain(arguments) };
    Some((NativeCall { id, name, arguments }, (!result.is_null()).then(|| plain(result))))
}

/// Whether a model wrote something in it.
fn is_of_a_model(all: &Value) -> bool {
    match first_of(all, &["gen_ai.operation.name", "openinference.span.kind"]).as_str() {
        Some(kind) => ["chat", "text_completion", "generate_content", "LLM"].contains(&kind),
        None => !first_of(all, &OF_A_MODEL).is_null(),
    }
}

fn read(span: &Value, remarks: &mut Remarks) -> Result<Option<Span>, String> {
    let mut all = attributes(&span["attributes"]);
    all.extend(lists(span, &["events"]).flat_map(|event| attributes(&event["attributes"])));
    let all = Value::Object(all);

    let prompt = structured(&all, "gen_ai.system_instructions")
        .unwrap_or_else(|_| vec![all["gen_ai.system_instructions"].clone()]);
    let mut input = read_all(&[json!({"role": "system", "parts": prompt})], remarks)?;
    input.extend(messages(&all, ["gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt"], remarks)?);
    let output = messages(&all, ["gen_ai.output.messages", "llm.output_messages", "gen_ai.completion"], remarks)?;
    let executed = executed(&all);
    let has_content = input.iter().chain(&output).any(Item::has_content);
    let has_failed =
        !all["error.type"].is_null() || ["2", "STATUS_CODE_ERROR"].contains(&&*plain(&span["status"]["code"]));
    if is_of_a_model(&all) && !has_failed && (!has_content || output.is_empty()) {
        remarks.spans_without_content += 1;
    }
    if !has_content && executed.is_none() {
        return Ok(None);
    }

    let mut tools = structured(&all, "gen_ai.tool.definitions").unwrap_or_default();
    let schemas = unflattened(&all, "llm.tools");
    tools.extend(schemas.iter().filter_map(|tool| serde_json::from_str(tool["json_schema"].as_str()?).ok()));
    let time = |keys: &[&str]| format!("{:0>32}", plain(first_of(span, keys)));
    Ok(Some(Span {
        trace: trace_of(span),
        start: time(&["startTimeUnixNano", "start_time_unix_nano", "start_time", "timeUnixNano"]),
        end: time(&["endTimeUnixNano", "end_time_unix_nano", "end_time", "timeUnixNano"]),
        tools: ToolSpec::all_in(&tools.into()),
        input,
        output,
        executed,
    }))
}

impl Item {
    /// With content switched off, some libraries still write the roles, or a mark in place of each text.
    fn has_content(&self) -> bool {
        match self {
            Self::System(_) | Self::Aside(_) => false,
            Self::User(text) | Self::Reply { text, .. } | Self::Result { text, .. }
                if !["", "__REDACTED__"].contains(&&**text) =>
            {
                true
            }
            Self::Reply { calls, .. } => calls.iter().any(|call| !call.arguments.is_empty()),
            Self::User(_) | Self::Result { .. } => false,
        }
    }
}

impl Span {
    pub fn has_result(&self) -> bool {
        matches!(self.executed, Some((_, Some(_))))
    }
}
