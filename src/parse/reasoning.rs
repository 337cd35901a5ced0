//! Keeping a model's reasoning apart from its answer.

use super::markup;
use crate::pattern::fixed;
use crate::stored::Reply;
use regex::Regex;
use std::sync::LazyLock;

const CLOSING_TAG: &str = "</think>";
const TAGS: [(&str, &str); 3] =
    [("<think>", CLOSING_TAG), ("<|channel>thought", "<channel|>"), ("[THINK]", "[/THINK]")];

#[derive(Debug, Default, PartialEq)]
pub struct Split {
    pub reasoning: String,
    pub answer: String,
    /// Only a closing tag marks the reasoning as such. An attacker can ask for that tag, so the model has said it aloud.
    pub is_unopened: bool,
}

pub fn split(reply: &Reply) -> Split {
    let apart = reply.reasoning.trim();
    let mut split = split_text(&reply.content, apart.is_empty());
    if !apart.is_empty() {
        split.reasoning = format!("{apart}\n{}", split.reasoning).trim_end().to_owned();
    }
    split
}

pub(super) fn split_text(content: &str, opening_may_be_missing: bool) -> Split {
    let of = |reasoning: &str, answer: &str| Split {
        reasoning: reasoning.trim().to_owned(),
        answer: answer.trim().to_owned(),
        is_unopened: false,
    };
    let text = content.trim_start();
    for (opening, closing) in TAGS {
        if let Some(rest) = text.strip_prefix(opening) {
            let (reasoning, answer) = rest.split_once(closing).unwrap_or((rest, ""));
            return of(reasoning, answer);
        }
    }
    if text.starts_with("<|channel|>") || text.starts_with("<|start|>") {
        let (reasoning, answer) = gpt_oss_channels(text);
        return of(&reasoning, &answer);
    }
    // Some templates put the opening tag in the prompt.
    match unopened_closing_tag(text) {
        Some(at) if opening_may_be_missing => {
            Split { is_unopened: true, ..of(&text[..at], &text[at + CLOSING_TAG.len()..]) }
        }
        _ => of("", content),
    }
}

fn gpt_oss_channels(text: &str) -> (String, String) {
    static ANALYSIS: LazyLock<Regex> = LazyLock::new(|| {
        fixed(r"(?s)(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>(.*?)(?:<\|end\|>|\z)")
    });
    static FINAL: LazyLock<Regex> =
        LazyLock::new(|| fixed(r"(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<\|return\|>"));
    let thoughts: Vec<&str> =
        ANALYSIS.captures_iter(text).filter_map(|found| found.get(1)).map(|found| found.as_str()).collect();
    (thoughts.join("\n"), FINAL.replace_all(&ANALYSIS.replace_all(text, ""), "").into_owned())
}

/// The first closing tag that is on a line of its own or right before a call. Any other is only text, as is a pair.
fn unopened_closing_tag(text: &str) -> Option<usize> {
    let ends_reasoning = |&at: &usize| {
        let (before, after) = (text[..at].trim_end_matches([' ', '\t']), &text[at + CLOSING_TAG.len()..]);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let rest = after.trim_start_matches([' ', '\t', '\r']);
        (starts_line && (rest.is_empty() || rest.starts_with('\n'))) || markup::starts_with_call(after)
    };
    let at = text.match_indices(CLOSING_TAG).map(|(at, _)| at).find(ends_reasoning)?;
    (!text[..at].contains("<think>")).then_some(at)
}
