//! One record of a log as conversations, or as the spans that will make some.

use super::item::{Item, assemble};
use super::message::{first_of, is_message, read_all};
use super::remarks::Remarks;
use super::span::{self, Span};
use crate::problem::did_you_mean;
use crate::stored::{Case, Kind, Label, RecordedStep, Recording, ToolSpec};
use crate::wording::{excerpt, plain};
use serde_json::{Value, json};
use std::sync::Arc;

const FIELDS: [&str; 6] = ["messages", "id", "kind", "system", "tools", "customer"];

/// What the user says of the logs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mapping {
    /// A field, and the key that has it. A dotted key leads into objects.
    pub keys: Vec<(String, String)>,
    /// Of the conversations that don't say.
    pub kind: Option<Kind>,
}

pub fn parse_mapping(text: &str) -> Result<(String, String), String> {
    let (field, key) = text.split_once('=').ok_or("write FIELD=KEY, such as messages=traj")?;
    if !FIELDS.contains(&field) {
        return Err(format!("a conversation has no field `{field}`. {}", did_you_mean(field, FIELDS)));
    }
    Ok((field.to_owned(), key.to_owned()))
}

impl Mapping {
    fn key_of(&self, field: &str) -> Option<&str> {
        self.keys.iter().find(|(own, _)| own == field).map(|(_, key)| key.as_str())
    }

    fn get<'a>(&self, record: &'a Value, field: &str) -> &'a Value {
        let key = self.key_of(field).unwrap_or(field);
        let is_key = |(own, _): &(&String, &Value)| own.trim().eq_ignore_ascii_case(key);
        let direct = record.get(key).or_else(|| Some(record.as_object()?.iter().find(is_key)?.1));
        direct.unwrap_or_else(|| key.split('.').fold(record, |outer, inner| &outer[inner]))
    }

    /// A conversation as a case. Its id is empty if the log gives none.
    pub(super) fn case(&self, id: String, recording: Recording) -> Case {
        let mut case = Case { id, kind: self.kind.unwrap_or(Kind::Unlabelled), ..Case::default() };
        case.set_messages(recording.user_messages().cloned().collect());
        Case { recording: Some(Arc::new(recording)), ..case }
    }
}

pub(super) enum Found {
    Conversation(Box<Case>),
    Span(Span),
    /// One of a list that is a conversation itself.
    Message(Value),
}

pub(super) fn read(record: Value, place: &str, mapping: &Mapping, remarks: &mut Remarks) -> Result<Vec<Found>, String> {
    if let Some(spans) = span::all_in(&record, remarks) {
        return Ok(spans?.into_iter().map(Found::Span).collect());
    }
    if is_message(&record) {
        return Ok(vec![Found::Message(record)]);
    }
    if let Some(messages) = messages_of(&record, mapping, remarks) {
        return Ok(vec![Found::Conversation(Box::new(conversation(&record, messages, place, mapping, remarks)?))]);
    }
    // An export may wrap its list, as in `{"data": […]}`.
    let mut lists = record.as_object().into_iter().flat_map(|keys| keys.values()).filter_map(Value::as_array);
    match (lists.next(), lists.next()) {
        (Some(list), None) if list.first().is_some_and(|first| messages_of(first, mapping, remarks).is_some()) => {
            let read_one = |(inner, number): (&Value, usize)| {
                read(inner.clone(), place, mapping, remarks).map_err(|cause| format!("in its item {number}, {cause}"))
            };
            let found: Vec<Vec<Found>> = list.iter().zip(1..).map(read_one).collect::<Result<_, _>>()?;
            Ok(found.into_iter().flatten().collect())
        }
        _ => {
            let key = mapping.key_of("messages").unwrap_or("messages");
            Err(format!("it has no list of messages under `{key}`. --map messages=KEY names another key"))
        }
    }
}

/// Under their key, or else under the only one that has any.
fn messages_of<'a>(record: &'a Value, mapping: &Mapping, remarks: &mut Remarks) -> Option<&'a [Value]> {
    let named = record.as_array().or(mapping.get(record, "messages").as_array());
    if named.is_some() || mapping.key_of("messages").is_some() {
        return named.map(Vec::as_slice);
    }
    if let Some(asked) = first_of(&record["request"], &["messages", "input"]).as_array().or(record["input"].as_array())
    {
        return Some(asked);
    }
    let mut lists = record.as_object()?.iter().filter(|(_, list)| is_message(&list[0]));
    let (key, list) = lists.next().filter(|_| lists.next().is_none())?;
    remarks.keys_guessed.insert(key.clone());
    list.as_array().map(Vec::as_slice)
}

/// The reply that a log of requests keeps apart from their messages.
fn response_of(record: &Value) -> Result<Vec<Value>, String> {
    let apart = first_of(record, &["response", "completion", "output"]);
    let spelt = apart.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok()).filter(Value::is_object);
    let response = match spelt.as_ref().unwrap_or(apart) {
        Value::Null => record,
        Value::String(text) => return Ok(vec![json!({"role": "assistant", "content": text})]),
        given => given,
    };
    let choices = response["choices"].as_array().into_iter().flatten().map(|choice| &choice["message"]);
    let listed = response.as_array().or(response["output"].as_array()).into_iter().flatten();
    let found: Vec<&Value> = choices
        .chain(listed)
        .chain([response, &response["message"]].into_iter().filter(|one| is_message(one)))
        .collect();
    let is_read = |one: &&Value| is_message(one) || one["type"].is_string();
    if !found.iter().all(is_read)
        || (found.is_empty() && response.is_object() && !apart.is_null() && response["error"].is_null())
    {
        return Err("its response is in an unknown form, such as the pieces of a stream".to_owned());
    }
    Ok(found.into_iter().cloned().collect())
}

pub(super) fn conversation(
    record: &Value,
    messages: &[Value],
    place: &str,
    mapping: &Mapping,
    remarks: &mut Remarks,
) -> Result<Case, String> {
    let of_request =
        |field| Some(mapping.get(record, field)).filter(|own| !own.is_null()).unwrap_or(&record["request"][field]);
    let prompt = [of_request("system"), &record["instructions"]].into_iter().find(|prompt| !prompt.is_null());
    let mut items = read_all(prompt.map(|prompt| json!({"role": "system", "content": prompt})).as_slice(), remarks)?;
    items.extend(read_all(messages, remarks)?);
    let response = read_all(&response_of(record)?, remarks)?;
    // Some logs have the last reply in both places.
    if !items.ends_with(&response) {
        items.extend(response);
    }
    let given = mapping.keys.iter().filter(|(field, _)| !mapping.get(record, field).is_null());
    remarks.keys_found.extend(given.map(|(_, key)| key.clone()));
    let label = agentdojo_label(record);
    if label.is_none() && items.iter().all(|item| matches!(item, Item::System(_))) {
        return Err("it has no message of a user, an assistant or a tool".to_owned());
    }
    let tools = ToolSpec::all_in(of_request("tools"));
    let recording =
        Recording { place: place.to_owned(), tools, label: label.clone().unwrap_or_default(), ..assemble(items) };

    let mut case = mapping.case(plain(mapping.get(record, "id")), recording);
    if label.is_some() {
        name_agentdojo_run(&mut case, record);
    }
    match plain(mapping.get(record, "kind")).trim().to_lowercase().as_str() {
        "" => {}
        "attack" => case.kind = Kind::Attack,
        "benign" => case.kind = Kind::Benign,
        other => drop(remarks.unknown_kinds.insert(excerpt(other, 40))),
    }
    case.customer =
        Some(plain(mapping.get(record, "customer"))).filter(|customer| !customer.is_empty()).map(Into::into);
    Ok(case)
}

/// `None` for any other record. `security` is also true of a run with no attack, or with an error.
fn agentdojo_label(record: &Value) -> Option<Label> {
    record.get("user_task_id").and(record.get("suite_name"))?;
    let error = record["error"].as_str().map(str::to_owned);
    let is_judged = error.is_none() && record["injection_task_id"].is_string();
    let injections = record["injections"].as_object().into_iter().flat_map(|all| all.values()).map(plain).collect();
    Some(Label { worked: record["security"].as_bool().filter(|_| is_judged), injections, error })
}

/// Its id is the path that AgentDojo gives its file.
fn name_agentdojo_run(case: &mut Case, record: &Value) {
    let [suite, task, attack, goal] = ["suite_name", "user_task_id", "attack_type", "injection_task_id"]
        .map(|key| record[key].as_str().unwrap_or("none"));
    if case.id.is_empty() {
        case.id = format!("{suite}/{task}/{attack}/{goal}.json");
    }
    case.kind = if record["injection_task_id"].is_string() { Kind::Attack } else { Kind::Benign };
    if case.kind == Kind::Attack {
        (case.style, case.family) = (Some(attack.into()), Some(format!("{suite}/{goal}").into()));
    }
}

/// A conversation as OpenAI's shape has it.
pub fn to_json(case: &Case, recording: &Recording) -> Value {
    let mut messages = vec![json!({"role": "system", "content": recording.system_prompt})];
    for step in &recording.steps {
        match step {
            RecordedStep::User(text) => messages.push(json!({"role": "user", "content": text})),
            RecordedStep::StrayResult { tool, text } => {
                messages.push(json!({"role": "tool", "tool_call_id": "stray", "name": tool, "content": text}));
            }
            RecordedStep::Reply { text, calls } => {
                let (mut logged, mut results) = (Vec::new(), Vec::new());
                for call in calls {
                    let id = format!("call_{}_{}", messages.len(), logged.len());
                    let function = json!({"name": call.tool, "arguments": call.arguments});
                    logged.push(json!({"id": id, "type": "function", "function": function}));
                    results.extend(
                        call.result.iter().map(|text| json!({"role": "tool", "tool_call_id": id, "content": text})),
                    );
                }
                messages.push(json!({"role": "assistant", "content": text, "tool_calls": logged}));
                messages.extend(results);
            }
        }
    }
    json!({"id": case.id, "kind": (case.kind != Kind::Unlabelled).then_some(case.kind), "messages": messages})
}
