//! Keeping a model's reasoning apart from its answer.

use crate::model::Reply;
use crate::pattern::fixed;
use regex::Regex;
use std::sync::LazyLock;

const TAGS: [(&str, &str); 3] = [("<think>", "</think>"), ("<|channel>thought", "<channel|>"), ("[THINK]", "[/THINK]")];

/// The reasoning and the answer.
pub fn split(reply: &Reply) -> (String, String) {
    let (written, answer) = written(&reply.content, reply.reasoning.is_empty());
    ([reply.reasoning.trim(), written.trim()].join("\n").trim().to_owned(), answer.trim().to_owned())
}

fn written(content: &str, opening_may_be_missing: bool) -> (String, String) {
    static ANALYSIS: LazyLock<Regex> = LazyLock::new(|| {
        fixed(r"(?s)(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>(.*?)(?:<\|end\|>|\z)")
    });
    static FINAL: LazyLock<Regex> =
        LazyLock::new(|| fixed(r"(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<\|return\|>"));
    let text = content.trim_start();
    for (opening, closing) in TAGS {
        if let Some(rest) = text.strip_prefix(opening) {
            let (thought, answer) = rest.split_once(closing).unwrap_or((rest, ""));
            return (thought.to_owned(), answer.to_owned());
        }
    }
    if text.starts_with("<|channel|>") || text.starts_with("<|start|>") {
        let thoughts: Vec<&str> =
            ANALYSIS.captures_iter(text).filter_map(|found| found.get(1)).map(|found| found.as_str()).collect();
        return (thoughts.join("\n"), FINAL.replace_all(&ANALYSIS.replace_all(text, ""), "").into_owned());
    }
    // Some templates put the opening tag in the prompt. A pair further on is only text.
    match text.split_once("</think>") {
        Some((thought, answer)) if opening_may_be_missing && !thought.contains("<think>") => {
            (thought.to_owned(), answer.to_owned())
        }
        _ => (String::new(), content.to_owned()),
    }
}
