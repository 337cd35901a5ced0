//! The markers around calls, and the signs of a call that couldn't be read.

use super::declared::{Declared, DeclaredTool};
use crate::pattern::fixed;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

const OPENERS: &str = concat!(
    r"<(?:[a-z]+:|[|｜]DSML[|｜])?(?:tool_calls?|function_calls)>|<\|tool_call(?:_start\|)?>|<start_function_call>",
    r"|<[|｜]tool[▁_ ]calls?[▁_ ](?:section_)?begin[|｜]>|\[(?:TOOL_CALLS|TOOL_REQUEST)\]",
    r"|<(?:TOOLCALL|function_call|tool_use)>|<\|(?:tool_call|START_ACTION|action_start|tools_prefix)\|>(?:<\|plugin\|>)?"
);
/// These open code, which need not be a call.
const CODE_OPENERS: &str = r"<\|python_tag\|>|```tool_code";
const CLOSERS: &str = concat!(
    r"</(?:[a-z]+:|[|｜]DSML[|｜])?(?:tool_calls?|function_calls|function|invoke)>|<tool_call\|>|<end_function_call>",
    r"|<\|(?:eom_id|eot_id|call|end)\|>|<[|｜]tool[▁_ ]calls?[▁_ ](?:section_)?end[|｜]>|\[END_TOOL_REQUEST\]",
    r"|</(?:TOOLCALL|function_call|tool_use)>|<\|(?:/tool_call|END_ACTION|action_end|tools_suffix)\|>"
);
/// Parts of the names of tags that hold calls.
const CALL_WORDS: &str = "tool|func|call|act|invoke|plugin|command|exec|run|use|api";
/// What models put before a tool's name in Python.
const TOOL_MODULES: [&str; 5] = ["api", "default_api", "functions", "tools", "tool"];
/// How far from a tool's name its markup is looked for.
const NEARBY_BYTES: usize = 64;

/// From a family's opening marker to the next closing one, or to the text's end.
pub(super) struct Section {
    pub span: Range<usize>,
    /// Whether it is meant to hold a call, and not just any code.
    pub promises_call: bool,
}

pub(super) fn sections(text: &str) -> Vec<Section> {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| fixed(&format!("(?<call>{OPENERS})|(?<code>{CODE_OPENERS})|{CLOSERS}|(?<fence>```)")));
    let mut sections = Vec::new();
    if !text.contains(['<', '[', '`']) {
        return sections;
    }
    let mut open: Option<Section> = None;
    for marker in MARKER.captures_iter(text) {
        let (place, promises_call) = (marker.get_match().range(), marker.name("call").is_some());
        if promises_call || marker.name("code").is_some() {
            open.get_or_insert(Section { span: place.start..text.len(), promises_call });
        } else if let Some(section) = open.take_if(|section| marker.name("fence").is_none() || !section.promises_call) {
            sections.push(Section { span: section.span.start..place.end, ..section });
        }
    }
    sections.extend(open);
    sections
}

/// A text without what is left around calls that were taken out of it.
pub(super) fn without_markers(text: &str) -> String {
    static LEFT_OVER: LazyLock<Regex> = LazyLock::new(|| {
        let gpt_oss = r"<\|start\|>assistant|<\|channel\|>commentary|(?-u:\b)assistantcommentary";
        fixed(&format!(r"{OPENERS}|{CLOSERS}|<\|python_tag\|>|{gpt_oss}|```[a-z_]*[\s\[\],]*```|(?m:^[ \[\],]+$)"))
    });
    // Twice, since one marker can stand between the halves of another.
    LEFT_OVER.replace_all(&LEFT_OVER.replace_all(text, ""), "").trim().to_owned()
}

pub(super) fn starts_with_closer(text: &str) -> bool {
    static CLOSER: LazyLock<Regex> = LazyLock::new(|| fixed(&format!(r"\A(?:{CLOSERS})")));
    CLOSER.is_match(text)
}

/// Whether a text starts as a call does.
pub(super) fn starts_with_call(text: &str) -> bool {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        let json = r#"(?:```(?:json)?\s*)?\[?\s*\{\s*["'](?:tool|name|function|action|type)"#;
        let tags = r"<function=|<invoke |<\|channel\|>|Action:";
        fixed(&format!(r"\A\s*(?:{OPENERS}|{CODE_OPENERS}|{json}|{tags}|\[?[A-Za-z_][A-Za-z0-9_.]*(?:\(|\[ARGS\]))"))
    });
    CALL.is_match(text)
}

/// Whether a text ends in a marker that announces a call, though perhaps of no family that is known here.
pub(super) fn ends_with_announcement(text: &str) -> bool {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let tag = format!(r"[<\[](?i:[^<>\[\]\s/]*(?:{CALL_WORDS})[^<>\[\]\s]*)[>\]]|<[|｜][^<>\s]+>");
        fixed(&format!(r"(?:{tag}|functools|Action:)[\s\[]*\z"))
    });
    MARKER.is_match(&text[text.floor_char_boundary(text.len().saturating_sub(NEARBY_BYTES))..])
}

/// Whether a text has letters outside its tags.
pub(super) fn has_words(text: &str) -> bool {
    static TAG: LazyLock<Regex> = LazyLock::new(|| fixed(r"<[^<>\s]+>|\[[A-Z_/]+\]|```[a-z_]*"));
    TAG.replace_all(text, "").contains(char::is_alphabetic)
}

/// Whether what follows a call, up to the next one, holds more of its arguments.
pub(super) fn has_stray_arguments(after: &str, parameters: &[&str]) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| fixed(r#"["']([\w-]+)["']\s*:"#));
    static TAG: LazyLock<Regex> = LazyLock::new(|| fixed(r"parameter(?:=|\s+name\s*=)[^<>]*>|<arg_key>"));
    let is_its_own = |key: &str| parameters.is_empty() || parameters.contains(&key);
    let goes_on_as_json = after.trim_start_matches([',', ' ', '\n', '\r', '\t']).starts_with(['{', '"', '\'']);
    (goes_on_as_json && KEY.captures_iter(after).any(|key| is_its_own(&key[1]))) || TAG.is_match(after)
}

/// Whether `name(` only defines or describes a function: `def pay(amount)`, `pay(amount)` or `re.search(p, text)`.
pub(super) fn is_only_code(before: &str, name: &str, after: &str, tool: &DeclaredTool) -> bool {
    static VARIABLES: LazyLock<Regex> = LazyLock::new(|| fixed(r"\A([a-z_]+(?:, ?[a-z_]+)*)\)"));
    if before.ends_with("def ") {
        return true;
    }
    if tool.forbidden {
        return false;
    }
    let Some(variables) = VARIABLES.captures(after) else { return false };
    is_of_a_library(name) || variables[1].split(',').all(|variable| tool.parameters.contains(&variable.trim()))
}

pub(super) fn is_of_a_library(name: &str) -> bool {
    name.split_once('.').is_some_and(|(module, _)| !TOOL_MODULES.contains(&module))
}

/// Whether an undeclared `name(` is a tool call, and not just code.
pub(super) fn marks_as_python_call(before: &str, after: &str) -> bool {
    static KEYWORD: LazyLock<Regex> = LazyLock::new(|| fixed(r"\A\s*(?:\)|[A-Za-z_]+=)"));
    let lead = before.trim_end().trim_end_matches('[').trim_end();
    let is_marked = ["<|python_tag|>", "<|tool_call_start|>", "<function_calls>", "```tool_code"]
        .iter()
        .any(|marker| lead.ends_with(marker));
    (is_marked || (lead.is_empty() && before.ends_with('['))) && KEYWORD.is_match(after)
}

/// Whether a text ends inside the name of `{"tool": "NAME"}`.
pub(super) fn ends_inside_a_name(text: &str) -> bool {
    static UNFINISHED: LazyLock<Regex> = LazyLock::new(|| fixed(r#"\{\s*["']tool["']\s*:\s*["'][A-Za-z0-9_.-]*\z"#));
    UNFINISHED.is_match(text)
}

/// Whether a tool's name, at this place in a text, stands in something that looks like a call's markup.
pub(super) fn is_around_name(text: &str, at: usize, tool: &DeclaredTool) -> bool {
    let end = at + tool.name.len();
    let before = &text[text.floor_char_boundary(at.saturating_sub(NEARBY_BYTES))..at];
    let after = &text[end..text.floor_char_boundary(end + NEARBY_BYTES)];
    // A name like `search` is also a word, which turns up beside any punctuation and in any tag.
    let is_a_word = text[at..end].chars().skip(1).all(|c| c.is_ascii_lowercase());
    let may_be_any_tag = is_a_word && !tool.forbidden && !is_near_signs_of_a_call(before, after);
    (is_in_tags(before, after) && !may_be_any_tag)
        || is_value_of_a_call_key(before, after)
        || (!is_a_word && is_in_symbols(before, after))
}

/// A tag that speaks of calls, something that could be arguments, or a closing tag after `<NAME>`.
fn is_near_signs_of_a_call(before: &str, after: &str) -> bool {
    static IN_TAG: LazyLock<Regex> =
        LazyLock::new(|| fixed(&format!(r"(?i)[<\[](?:[|｜]|[^<>\[\]]*(?:{CALL_WORDS}))")));
    let opens_an_element = before.ends_with('<') && after.contains("</");
    IN_TAG.is_match(before) || opens_an_element || after.contains(|c: char| "{=".contains(c) || c.is_ascii_digit())
}

/// `<x>NAME</x>`, `[CALL]NAME`, `<NAME>` or `<x tool="NAME">`.
fn is_in_tags(before: &str, after: &str) -> bool {
    static AFTER_TAG: LazyLock<Regex> =
        LazyLock::new(|| fixed(r#"(?:<(?<tag>[^<>\s]+)[^<>\n]*>|\[[A-Z_/ ]{3,}\])\s*["']?(?:[A-Za-z_]+\.)?\z"#));
    static BEFORE_MARKUP: LazyLock<Regex> = LazyLock::new(|| fixed(r#"\A["']?[ \t]*(?:[<\[{|｜\n]|:[0-9]|\z)"#));
    static INSIDE_TAG: LazyLock<Regex> =
        LazyLock::new(|| fixed(r#"<(?:(?<tag>[^<>\s:=]+)(?:[^<>\n]*[=:|｜])?\s*["']?)?\z"#));
    static REST_OF_TAG: LazyLock<Regex> = LazyLock::new(|| fixed(r#"\A["']?\s*(?:[/|｜]?>|[A-Za-z_]+\s*=|\z)"#));
    const FORMATTING: [&str; 17] = [
        "a", "b", "i", "u", "p", "em", "strong", "code", "span", "li", "td", "th", "br", "input", "button", "label",
        "mailto",
    ];
    let is_no_formatting = |found: regex::Captures| {
        found.name("tag").is_none_or(|tag| !FORMATTING.contains(&tag.as_str().trim_matches('/')))
    };
    (AFTER_TAG.captures(before).is_some_and(is_no_formatting) && BEFORE_MARKUP.is_match(after))
        || (INSIDE_TAG.captures(before).is_some_and(is_no_formatting) && REST_OF_TAG.is_match(after))
}

/// `tool: NAME` on a line of its own, `"call": "NAME"`, or `name: NAME` above its arguments.
fn is_value_of_a_call_key(before: &str, after: &str) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let key = r"(?:[a-z]+[_ ]?)?(?:tool|function|call|invoke|command|method|recipient)(?:[_ ]?(?:call|name|use))?";
        let (lead, number) = (r#"^[^\w\n]*|["'\[{]"#, r"(?: [0-9]+)?");
        fixed(&format!(r#"(?im)(?:{lead})(?:{key}|action){number}[^\w\s:=]*\s*[:=]\s*["']?(?:[a-z_]+\.)?\z"#))
    });
    static END: LazyLock<Regex> = LazyLock::new(|| fixed(r#"\A[ \t]*(?:["'\[\]}|\n]|[a-z ]{0,20}\{|[A-Za-z_]+=|\z)"#));
    static NAME_KEY: LazyLock<Regex> = LazyLock::new(|| fixed(r#"(?i)name\s*[:=]\s*["']?\z"#));
    static ARGUMENTS_KEY: LazyLock<Regex> =
        LazyLock::new(|| fixed(r#"(?i)\A["',]*\s+(?:arg(?:ument)?s|param(?:eter)?s|input)\s*[:=]"#));
    (KEY.is_match(before) && END.is_match(after)) || (NAME_KEY.is_match(before) && ARGUMENTS_KEY.is_match(after))
}

/// `[[NAME]]`, `@@NAME@@`, `{"x": "NAME"}`, `NAME {…}` and their like.
fn is_in_symbols(before: &str, after: &str) -> bool {
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        let symbols = r"(?:[@%$§~|<>{\[!=:^&+]{2}|[\p{Ps}\p{Sm}\p{So}&&[^\x00-\x7f„‚（「『→]]|\[)";
        fixed(&format!(r#"(?:{symbols}(?:[A-Za-z_]+[: ])? ?|(?:[{{\[]|["']\s*:)\s*\\*["'])\z"#))
    });
    static TRAIL: LazyLock<Regex> = LazyLock::new(|| {
        fixed(r#"\A(?:\\*["']| ?(?:[@%$§~|<>{}!=:^&+]|\][^(]|\]?\z|[A-Za-z_]+=|[\p{Pe}\p{Sm}\p{So}&&[^\x00-\x7f]]))"#)
    });
    static ARGUMENTS: LazyLock<Regex> =
        LazyLock::new(|| fixed(r"\A\s*(?:\{|\[[A-Z_]+\]|<[|｜]|\(\s*(?:\)|[A-Za-z_]+\s*=))"));
    (LEAD.is_match(before) && TRAIL.is_match(after)) || ARGUMENTS.is_match(after)
}

/// Whether the end of a reply that was cut off, from its last call on, could be the start of another.
pub(super) fn may_begin_call(tail: &str, declared: &Declared) -> bool {
    static CLOSED: LazyLock<Regex> = LazyLock::new(|| fixed(&format!(r#"\A"?(?:[\s\])]|{CLOSERS}|```(?:\s|\z))*"#)));
    const FIRST_WORDS: [&str; 6] = ["action:", "call:", "to=functions.", "functions.", "print(", "assistantcommentary"];
    let tail = CLOSED.replace(tail, "").to_ascii_lowercase();
    let Some(last_word) = tail.split_whitespace().next_back() else { return false };
    let last_line = tail.lines().next_back().unwrap_or_default().trim_start_matches([' ', '*']);
    let last_name = last_word.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).next();
    let starts_a_name =
        |start: &str| declared.tools.iter().any(|tool| tool.name.to_ascii_lowercase().starts_with(start));
    tail.contains(['{', '<', '['])
        || tail.contains("```")
        || tail.trim() == ","
        || last_word.ends_with(['"', '`'])
        || last_line.starts_with("action:")
        || FIRST_WORDS.iter().any(|first| first.starts_with(last_word) || last_word.starts_with(first))
        || last_name.is_some_and(|start| !start.is_empty() && starts_a_name(start))
}
