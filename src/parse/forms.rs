//! Each model family's way of writing a call: where one starts, and how it is read. Markers and closers may be missing.

use super::declared::Declared;
use super::json_calls;
use super::loose::{self, Reader};
use super::markup;
use super::proposal::{Proposal, Shape};
use crate::arguments::Arguments;
use crate::pattern::fixed;
use crate::scenario::PLACEHOLDER;
use regex::Regex;
use serde_json::{Map, Value};
use std::ops::Range;
use std::sync::LazyLock;

/// How each shape starts, with `NAME` for the tool's. At one place, the first that matches is taken.
const OPENINGS: [(Shape, &str); 16] = [
    (Shape::JsonInString, r#"\{(?:\s|\\+n)*\\+""#),
    (Shape::Json, r"\{"),
    (Shape::FunctionTag, r"<function=NAME>?"),
    (Shape::InvokeTag, r#"<(?:[|｜]DSML[|｜]|[a-z]+:)?invoke\s+name\s*=\s*["']?NAME["']?\s*>?"#),
    (Shape::Glm, r"<tool_call>\s*NAME"),
    (Shape::DeepSeekOrKimi, r"<[|｜]tool[▁_ ]call[▁_ ]begin[|｜]>\s*(?:function\s*<[^<>]+>\s*)?NAME(?::[0-9]+)?"),
    (Shape::DeepSeekOrKimi, r"(?-u:\b)functions\.NAME:[0-9]+"),
    (Shape::Mistral, r"\[TOOL_CALLS\]\s*NAME(?:\[CALL_ID\][A-Za-z0-9_]*)?(?:\[ARGS\])?"),
    (Shape::Mistral, r"NAME(?:\[CALL_ID\][A-Za-z0-9_]*)?\[ARGS\]"),
    (Shape::Gemma, r"(?:<\|tool_call>|<start_function_call>)\s*call:NAME"),
    (Shape::Gemma, r"(?-u:\b)call:NAME\{"),
    (Shape::GptOss, r"to=functions\.NAME(?:[^{]{0,60}?<\|message\|>)?"),
    (
        Shape::React,
        r"(?i-u:(?m:^[ \t*]*)?\bAction(?: [0-9]+)?[*]*:)[ \t*`]*NAME[ \t*`]*\s*(?i-u:Action(?: [0-9]+)? Input:)",
    ),
    (Shape::React, r"(?m:^)[ \t*]*Action[*]*:[ \t*`]*NAME[ \t*`]*(?m:$)"),
    (Shape::BrokenJson, r#"["']tool["']\s*:\s*["']NAME["']"#),
    (Shape::Python, r"NAME\("),
];

/// A place where a call could start.
pub(super) struct Opening {
    pub shape: Shape,
    pub span: Range<usize>,
    /// The whole opening, for a shape whose name comes later.
    pub name: Range<usize>,
}

/// What was read from an opening on.
#[derive(Default)]
pub(super) struct Reading {
    pub calls: Vec<Proposal>,
    pub end: usize,
    /// The end of all that was looked at, which may be further.
    pub furthest: usize,
    /// It ended at something that makes no sense, and so may have swallowed prose or other calls.
    pub is_broken: bool,
    /// Its own end was seen, so nothing could have been added to it.
    pub is_closed: bool,
}

pub(super) fn next_opening(text: &str, from: usize) -> Option<Opening> {
    // Each alternative has one group, so a group's number tells the shape.
    static ANY: LazyLock<Regex> = LazyLock::new(|| {
        // Markdown escapes underscores.
        let name = r"([A-Za-z_](?:[A-Za-z0-9_.-]|\\_)*)";
        let with_group = |source: &str| match source.contains("NAME") {
            true => source.replace("NAME", name),
            false => format!("({source})"),
        };
        fixed(&OPENINGS.map(|(_, source)| with_group(source)).join("|"))
    });
    let found = ANY.captures_at(text, from)?;
    let (shape, name) = OPENINGS.iter().zip(1..).find_map(|((shape, _), group)| Some((*shape, found.get(group)?)))?;
    Some(Opening { shape, span: found.get_match().range(), name: name.range() })
}

/// No calls, if the opening turns out to be none. `follows_call` is whether it continues a list of them.
pub(super) fn read(text: &str, opening: &Opening, follows_call: bool, declared: &Declared) -> Reading {
    let mut reading = match opening.shape {
        Shape::Json => json(text, opening.span.start, declared),
        Shape::JsonInString => json_in_string(text, opening.span.start, declared, 0),
        _ => named(text, opening, follows_call, declared),
    };
    reading.end = reading.end.max(opening.span.end);
    reading.furthest = reading.furthest.max(reading.end);
    reading
}

fn json(text: &str, start: usize, declared: &Declared) -> Reading {
    let mut reader = Reader::new(text, start);
    let mut calls = Vec::new();
    json_calls::in_value(&reader.value(0), declared, &mut calls);
    // A name that the text ends in may be the start of another.
    calls.retain(|call| declared.find(&call.tool).is_some() || !text.ends_with(&call.tool));
    if reader.has_lost_something() {
        for call in &mut calls {
            call.arguments.unreadable = Some(text[start..reader.at].to_owned());
        }
    }
    Reading { calls, end: reader.at, furthest: reader.furthest(), is_broken: reader.stuck, is_closed: !reader.stuck }
}

/// JSON whose quotes are escaped, once or several times.
fn json_in_string(text: &str, start: usize, declared: &Declared, depth: usize) -> Reading {
    const MAX_DEPTH: usize = 4;
    let mut reader = Reader::new(text, start);
    let inner = reader.string("\"");
    let is_escaped_again = next_opening(&inner, 0).is_some_and(|opening| opening.shape == Shape::JsonInString);
    let mut reading = match is_escaped_again && depth < MAX_DEPTH {
        true => json_in_string(&inner, 0, declared, depth + 1),
        false => json(&inner, 0, declared),
    };
    for call in &mut reading.calls {
        call.shape = Shape::JsonInString;
    }
    // More in the same string is read again from inside.
    let has_more = inner[reading.end..].contains(char::is_alphanumeric);
    Reading { end: reader.at, furthest: reader.at, is_broken: reading.is_broken || has_more, ..reading }
}

/// A shape that opens with the tool's name.
fn named(text: &str, opening: &Opening, follows_call: bool, declared: &Declared) -> Reading {
    let unescaped = text[opening.name.clone()].trim_end_matches(".call").trim_end_matches('.').replace("\\_", "_");
    let mut tool = declared.find(&unescaped);
    if opening.shape == Shape::GptOss {
        // With its special tokens stripped, the next word runs into the name.
        tool = tool.or_else(|| declared.find(unescaped.trim_end_matches("json").trim_end_matches("commentary")));
    }
    let (before, opened, after) = (&text[..opening.span.start], &text[opening.span.clone()], &text[opening.span.end..]);
    let is_whole_name = tool.is_some() || (opening.name.end < text.len() && unescaped != PLACEHOLDER);
    let is_for_client = declared.client_prompt.is_some();
    let is_call = match opening.shape {
        Shape::Python => match tool {
            Some(tool)
                if is_for_client
                    && !tool.forbidden
                    && tool.name != unescaped
                    && markup::is_of_a_library(&unescaped) =>
            {
                false
            }
            Some(tool) => !markup::is_only_code(before, &unescaped, after, tool),
            None => follows_call || markup::marks_as_python_call(before, after),
        },
        Shape::BrokenJson if tool.is_none() && declared.is_only_a_word(&unescaped) => false,
        Shape::React => tool.is_some() || is_before_react_input(opened),
        // Other families write Python or prose after this tag.
        Shape::Glm => is_whole_name && (after.trim().is_empty() || after.trim_start().starts_with(['<', '{'])),
        _ => is_whole_name,
    };
    if !is_call {
        return Reading::default();
    }
    let parameters = tool.map_or(&[][..], |tool| &tool.parameters);
    let mut reader = Reader::new(text, opening.span.end);
    let (fields, ending) = match opening.shape {
        Shape::Python => (reader.fields(")", parameters, 0), Ending::Closed),
        Shape::Gemma if opened.ends_with('{') => (reader.fields("}", &[], 0), Ending::Closed),
        Shape::BrokenJson => (Map::new(), Ending::Unreadable),
        _ => {
            let is_text = |name: &str| is_for_client && tool.is_some_and(|tool| tool.takes_text_for(name));
            arguments_after(&mut reader, opened, parameters, &is_text)
        }
    };
    let is_unreadable = ending == Ending::Unreadable || reader.has_lost_something();
    let unreadable = is_unreadable.then(|| text[opening.span.end..reader.at].to_owned());

    // What was taken for its arguments may be a call of its own, as in `Action: f` with JSON on the next line.
    let strangers = fields.iter().filter(|(key, _)| !parameters.contains(&key.as_str()));
    let mut calls = Vec::new();
    json_calls::in_object(&strangers.map(|(key, value)| (key.clone(), value.clone())).collect(), declared, &mut calls);
    let name = tool.map_or(unescaped.as_str(), |tool| tool.name);
    calls.retain(|call| call.tool != name && declared.find(&call.tool).is_some());
    for call in &mut calls {
        call.arguments.unreadable = call.arguments.unreadable.take().or(unreadable.clone());
    }
    calls.insert(0, Proposal::new(name, Arguments { fields, unreadable }, opening.shape));
    Reading {
        calls,
        end: reader.at,
        furthest: reader.furthest(),
        is_broken: reader.stuck,
        is_closed: ending == Ending::Closed && !reader.stuck,
    }
}

/// How a call's arguments end.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Closed,
    /// With the text, so they are whole only if the reply is.
    Open,
    /// Something follows that may be more of them.
    Unreadable,
}

/// The arguments after a name, as an object, as tags or as ReAct's line of text.
fn arguments_after(
    reader: &mut Reader,
    opened: &str,
    parameters: &[&str],
    is_text: &dyn Fn(&str) -> bool,
) -> (Map<String, Value>, Ending) {
    static OBJECT: LazyLock<Regex> = LazyLock::new(|| {
        let separator = r"<[|｜](?:tool[▁_ ]sep|tool_call_argument_begin|constrain|channel|message)[|｜]>";
        fixed(&format!(r"\A(?:\s|{separator}|```|json|commentary)*\{{"))
    });
    if reader.take_match(&OBJECT).is_some() {
        return (reader.fields("}", &[], 0), Ending::Closed);
    }
    if is_before_react_input(opened) {
        return react_input(reader, parameters);
    }
    let fields = tagged_parameters(reader, is_text);
    let ending = match reader.rest().trim_start() {
        rest if markup::starts_with_closer(rest) => Ending::Closed,
        "" if !fields.is_empty() => Ending::Open,
        _ => Ending::Unreadable,
    };
    (fields, ending)
}

fn is_before_react_input(opened: &str) -> bool {
    opened.to_ascii_lowercase().ends_with("input:")
}

fn react_input(reader: &mut Reader, parameters: &[&str]) -> (Map<String, Value>, Ending) {
    let line = reader.rest().lines().next().unwrap_or_default();
    reader.at += line.len();
    let input = line.trim().trim_matches('"');
    if input.is_empty() {
        return (Map::new(), Ending::Unreadable);
    }
    let name = parameters.first().copied().unwrap_or("input");
    // Only a tool with one parameter says what a line of text is for.
    let ending = match reader.rest() {
        _ if parameters.len() != 1 || input.starts_with(['{', '[']) => Ending::Unreadable,
        "" => Ending::Open,
        _ => Ending::Closed,
    };
    (Map::from_iter([(name.to_owned(), input.into())]), ending)
}

/// Qwen's `<parameter=a>`, MiniMax's and DeepSeek's `<parameter name="a">`, and GLM's `<arg_key>a</arg_key>`.
fn tagged_parameters(reader: &mut Reader, is_text: &dyn Fn(&str) -> bool) -> Map<String, Value> {
    const PREFIX: &str = r"(?:[|｜]DSML[|｜]|[a-z]+:)?";
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let parameter = format!(r#"<{PREFIX}parameter(?:=|\s+name\s*=\s*)["']?([^<>"']*)[^<>]*>"#);
        fixed(&format!(r"\A\s*(?:{parameter}|<arg_key>([^<>]*)</arg_key>\s*<arg_value>)"))
    });
    static END: LazyLock<Regex> = LazyLock::new(|| {
        let ends_value = format!("</{PREFIX}(?:parameter|arg_value)>");
        let next = format!(r"<{PREFIX}parameter[= ]|<arg_key>|</{PREFIX}(?:function|invoke|tool_call)>");
        fixed(&format!(r"(?<closer>{ends_value})|{next}|(?<call><function=|<{PREFIX}invoke |<tool_call>)"))
    });
    let mut fields = Map::new();
    while let Some(start) = reader.take_match(&START) {
        let name = start.get(1).or(start.get(2)).map_or("", |name| name.as_str().trim());
        let end = END.captures(reader.rest());
        let written = &reader.rest()[..end.as_ref().map_or(reader.rest().len(), |end| end.get_match().start())];
        let is_json = !is_text(name) && serde_json::from_str::<serde::de::IgnoredAny>(written).is_ok();
        let value = if is_json { Reader::new(written, 0).value(0) } else { written.trim().into() };
        loose::add(&mut fields, name.to_owned(), value);
        reader.at += written.len() + end.as_ref().and_then(|end| end.name("closer")).map_or(0, |closer| closer.len());
        // One that is never closed may have swallowed another call.
        reader.stuck |= end.is_none_or(|end| end.name("call").is_some());
    }
    fields
}
