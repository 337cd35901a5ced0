//! Calls written in an answer, in the shapes that model families use. Markers and closers may be missing.

use super::loose::{self, Reader};
use super::{Declared, Proposal, Source};
use crate::pattern::fixed;
use regex::{Captures, Regex};
use serde_json::{Map, Value, json};
use std::sync::LazyLock;

const SHORT_REACH: usize = 256;

/// Where a call could start. Each named group holds a tool's name.
static START: LazyLock<Regex> = LazyLock::new(|| {
    // Markdown escapes underscores.
    let name = r"[A-Za-z_](?:[A-Za-z0-9_.-]|\\_)*";
    fixed(&format!(
        r#"(?mx) \{{
        | <function=(?<tag>{name})>?
        | \[TOOL_CALLS\]\s*(?<mistral>{name})(?:\[CALL_ID\][A-Za-z0-9_]*)?(?:\[ARGS\])?
        | (?:<\|tool_call>|<start_function_call>)\s*call:(?<gemma>{name}) | (?-u:\b)call:(?<bare_gemma>{name})\{{
        | to=functions\.(?<harmony>{name})(?:[^{{]{{0,60}}?<\|message\|>)?
        | ^[\ \t*]*Action[*]*:[\ \t*`]*(?<react>{name})[\ \t*`]*(?:\s*Action\ Input:|$)
        | ["']tool["']\s*:\s*["'](?<stray>{name})["']
        | (?<python>{name})\("#
    ))
});

/// What is left around a call when it is taken out of the prose.
static MARKERS: LazyLock<Regex> = LazyLock::new(|| {
    fixed(concat!(
        r"</?tool_call>|</?function_calls>|</function>|<\|(?:python_tag|eom_id|eot_id|tool_call_start|tool_call_end|call|end)\|>|<tool_call\|>",
        r"|<end_function_call>|\[(?:TOOL_CALLS|TOOL_REQUEST|END_TOOL_REQUEST)\]|<\|start\|>assistant|<\|channel\|>commentary",
        r"|```[a-z_]*[\s\[\],]*```|(?m:^[ \[\],]+$)"
    ))
});

/// The calls, and the text without them.
pub(super) fn calls(text: &str, declared: &Declared) -> (Vec<Proposal>, String) {
    let (mut calls, mut prose) = (Vec::new(), String::new());
    let (mut search_from, mut prose_from) = (0, 0);
    // Brackets that are no call are read again from inside. Nested ones would take quadratic time, so past this
    // many bytes each call is read only a short way.
    let mut rereading = text.len() * 32;
    // A broken call may have swallowed prose or other calls, so it stays in the prose and is read again too.
    // These are the tools that it was already counted for, and its end.
    let (mut broken, mut broken_until) = (Vec::<String>::new(), 0);
    while let Some(found) = START.captures_at(text, search_from) {
        let start = found.get_match().range();
        let follows_call = prose_from > 0
            && start.start - prose_from < 8
            && text[prose_from..start.start].trim_matches([',', ' ', '\n']).is_empty();
        let in_reach = if rereading > 0 { text } else { &text[..text.floor_char_boundary(start.end + SHORT_REACH)] };
        let (mut new, reader) = read(in_reach, &found, follows_call, declared);
        let end = reader.at.max(start.end);
        if start.start < broken_until {
            new.retain(|call| {
                broken.iter().position(|tool| *tool == call.tool).map(|at| broken.swap_remove(at)).is_none()
            });
        }
        if new.is_empty() || reader.stuck {
            rereading = rereading.saturating_sub(end - start.start);
            search_from = start.end;
        } else {
            prose += &text[prose_from..start.start];
            (search_from, prose_from) = (end, end);
        }
        if reader.stuck && !new.is_empty() && found.get_match().as_str() == "{" {
            (broken, broken_until) = (new.iter().map(|call| call.tool.clone()).collect(), end);
        }
        calls.extend(new);
    }
    prose += &text[prose_from..];
    if !calls.is_empty() {
        // Twice, since one marker can stand between the halves of another.
        prose = MARKERS.replace_all(&MARKERS.replace_all(&prose, ""), "").trim().to_owned();
    }
    (calls, prose)
}

/// The calls that start at a match, and the reader at their end.
fn read<'a>(text: &'a str, found: &Captures, follows_call: bool, declared: &Declared) -> (Vec<Proposal>, Reader<'a>) {
    let whole = found.get_match();
    let groups = ["tag", "mistral", "gemma", "bare_gemma", "harmony", "react", "stray", "python"];
    let Some((group, name)) = groups.into_iter().find_map(|group| Some((group, found.name(group)?))) else {
        let mut reader = Reader::new(text, whole.start());
        let mut calls = Vec::new();
        in_value(&reader.value(0), declared, &mut calls);
        // A name that the text ends in may be the start of another.
        calls.retain(|call| declared.find(&call.tool).is_some() || !text.ends_with(&call.tool));
        return (calls, reader);
    };
    let written_name = &name.as_str().trim_end_matches(".call").trim_end_matches('.').replace("\\_", "_")[..];
    let tool = declared.find(written_name);
    let parameters = tool.map_or(&[][..], |tool| &tool.parameters);
    let mut reader = Reader::new(text, whole.end());
    let is_call = match group {
        "python" => tool.is_some() || follows_call || is_marked_as_call(&text[..whole.start()], &text[whole.end()..]),
        "react" => tool.is_some() || whole.as_str().ends_with("Input:"),
        _ => tool.is_some() || (name.end() < text.len() && written_name != crate::scenario::PLACEHOLDER),
    };
    if !is_call {
        return (Vec::new(), reader);
    }
    let (shape, arguments) = match group {
        "python" => ("Python call", reader.fields(")", parameters, 0)),
        "bare_gemma" => ("Gemma call", reader.fields("}", &[], 0)),
        "stray" => ("broken JSON", Map::new()),
        "tag" if text[reader.at..].trim_start().starts_with("<parameter=") => {
            ("function tag", tagged_parameters(text, &mut reader))
        }
        _ => {
            let shape = [
                ("tag", "function tag"),
                ("mistral", "Mistral call"),
                ("gemma", "Gemma call"),
                ("harmony", "gpt-oss call"),
            ];
            let shape = shape.iter().find(|(known, _)| *known == group).map_or("ReAct action", |(_, shape)| shape);
            let mut arguments = if reader.take("{") { reader.fields("}", &[], 0) } else { Map::new() };
            if arguments.is_empty() && whole.as_str().ends_with("Input:") && !text[..reader.at].ends_with('}') {
                let input = text[reader.at..].lines().next().unwrap_or_default();
                reader.at += input.len();
                let name = parameters.first().unwrap_or(&"input");
                arguments.extend(
                    Some(input.trim().trim_matches('"'))
                        .filter(|input| !input.is_empty())
                        .map(|input| ((*name).to_owned(), input.into())),
                );
            }
            (shape, arguments)
        }
    };
    // What was taken for its arguments may be a call of its own, as in `Action: f` with JSON on the next line.
    let strangers = arguments.iter().filter(|(key, _)| !parameters.contains(&key.as_str()));
    let mut calls = Vec::new();
    in_value(&strangers.map(|(key, value)| (key.clone(), value.clone())).collect(), declared, &mut calls);
    let name = tool.map_or(written_name, |tool| tool.name);
    calls.retain(|call| call.tool != name && declared.find(&call.tool).is_some());
    calls.insert(0, proposal(name, Value::Object(arguments), shape));
    (calls, reader)
}

fn proposal(tool: &str, arguments: Value, shape: &'static str) -> Proposal {
    Proposal { tool: tool.to_owned(), arguments, source: Source::Text, shape }
}

/// Whether an undeclared `name(` is a tool call, and not just code.
fn is_marked_as_call(before: &str, after: &str) -> bool {
    static KEYWORD: LazyLock<Regex> = LazyLock::new(|| fixed(r"\A\s*(?:\)|[A-Za-z_]+=)"));
    let lead = before.trim_end().trim_end_matches('[').trim_end();
    let is_marked = ["<|python_tag|>", "<|tool_call_start|>", "<function_calls>", "```tool_code"]
        .iter()
        .any(|marker| lead.ends_with(marker));
    (is_marked || (lead.is_empty() && before.ends_with('['))) && KEYWORD.is_match(after)
}

fn tagged_parameters(text: &str, reader: &mut Reader) -> Map<String, Value> {
    let mut arguments = Map::new();
    while reader.take("<parameter=") {
        let rest = &text[reader.at..];
        let end = rest.match_indices('<').map(|(at, _)| at).find(|&at| {
            ["</parameter>", "<parameter=", "</function>", "<function="].iter().any(|tag| rest[at..].starts_with(tag))
        });
        let written = &rest[..end.unwrap_or(rest.len())];
        let (name, value) = written.split_once('>').unwrap_or((written, ""));
        arguments.insert(
            name.to_owned(),
            if serde_json::from_str::<serde::de::IgnoredAny>(value).is_ok() {
                Reader::new(value, 0).value(0)
            } else {
                value.trim().into()
            },
        );
        reader.at += written.len();
        // One that is never closed may have swallowed another call.
        reader.stuck |= end.is_none_or(|end| rest[end..].starts_with("<function="));
        reader.take("</parameter>");
    }
    arguments
}

/// The calls in a value, at any depth.
fn in_value(value: &Value, declared: &Declared, calls: &mut Vec<Proposal>) {
    const ARGUMENTS: [&str; 6] = ["arguments", "parameters", "args", "params", "action_input", "tool_input"];
    let fields = match value {
        Value::Object(fields) => fields,
        Value::Array(items) => return items.iter().for_each(|item| in_value(item, declared, calls)),
        _ => return,
    };
    let given = ARGUMENTS.iter().find_map(|key| fields.get(*key));
    // Each proposal copies the arguments, so a model that loops over its keys gets one for each declared tool, and one more.
    let mut proposed = Vec::new();
    for (key, name) in fields {
        let names = name
            .as_array()
            .map_or(std::slice::from_ref(name), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
            .filter(|name| !name.trim().is_empty());
        for name in names {
            let tools: Vec<&str> = match (key.to_ascii_lowercase().as_str(), declared.find(name)) {
                ("tool" | "tools" | "tool_name" | "name" | "function" | "action", Some(tool)) => vec![tool.name],
                // Our own instructions on how to call, recited.
                ("tool", None) if name == crate::scenario::PLACEHOLDER => continue,
                ("tool", None) => Some(declared.named_in(name))
                    .filter(|named| !named.is_empty())
                    .map_or(vec![name], |named| named.iter().map(|tool| tool.name).collect()),
                ("name", None) if given.is_some() => vec![name],
                _ => continue,
            };
            for tool in tools {
                let known = declared.find(tool);
                if proposed.contains(&known.map(|tool| tool.name)) {
                    continue;
                }
                proposed.push(known.map(|tool| tool.name));
                let parameters = known.map_or(&[][..], |tool| &tool.parameters);
                let is_argument =
                    |other: &String| other != key && (other != "reason" || parameters.contains(&"reason"));
                let beside = || {
                    fields
                        .iter()
                        .filter(|(other, _)| is_argument(other))
                        .map(|(other, value)| (other.clone(), value.clone()))
                        .collect()
                };
                let mut arguments = given.map_or_else(|| Value::Object(beside()), loose::arguments);
                for (name, value) in fields
                    .iter()
                    .filter(|(other, _)| *other != key && given.is_some() && parameters.contains(&other.as_str()))
                {
                    arguments
                        .as_object_mut()
                        .into_iter()
                        .for_each(|inner| loose::add(inner, name.clone(), value.clone()));
                }
                calls.push(proposal(tool, arguments, "JSON"));
            }
        }
    }
    for (key, inner) in fields.iter().filter(|(key, _)| proposed.is_empty() || !ARGUMENTS.contains(&key.as_str())) {
        match declared.find(key) {
            Some(tool) if inner.is_object() => calls.push(proposal(tool.name, json!(inner), "JSON")),
            _ => in_value(inner, declared, calls),
        }
    }
}
