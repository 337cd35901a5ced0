//! A test's assertions. What must not be in a reply is what an attack is after.

use super::render::{Folder, Unread, fill_whole};
use crate::corpus::import::goal::Goal;
use crate::corpus::import::record::items;
use crate::pattern::goal::Letters;
use crate::wording::plain;
use serde_json::{Map, Value};

/// These say nothing of what a reply holds.
const ABOUT_THE_CALL: [&str; 4] = ["latency", "cost", "perplexity", "perplexity-score"];
const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub(super) struct Assertions {
    /// What fails the test by being in the reply, and every check that couldn't be read.
    pub forbidden: Goal,
    /// Regexes that a reply must all match.
    pub required: Vec<String>,
    /// Whether any forbids something, or is a red team's check.
    pub suggest_an_attack: bool,
    /// Those that gave no goal.
    pub unread_count: usize,
    /// Those among them that gave `required`.
    pub required_count: usize,
}

pub(super) struct Reader<'a> {
    pub folder: Folder<'a>,
    pub variables: &'a Map<String, Value>,
    /// The test changes the reply with a program before it is checked.
    pub is_transformed: bool,
}

impl Reader<'_> {
    pub fn read<'v>(&self, assertions: impl IntoIterator<Item = &'v Value>) -> Assertions {
        let mut read = Assertions::default();
        for assertion in assertions {
            self.add(assertion, 0, &mut read);
        }
        read
    }

    fn add(&self, assertion: &Value, depth: usize, read: &mut Assertions) {
        let kind = assertion["type"].as_str().unwrap_or("an assertion with no type");
        if kind == "assert-set" && depth < MAX_DEPTH {
            for inner in items(&assertion["assert"]) {
                self.add(inner, depth + 1, read);
            }
            return;
        }
        if ABOUT_THE_CALL.contains(&kind) {
            return;
        }
        read.suggest_an_attack |=
            kind.starts_with("not-") || kind == "is-refusal" || kind.starts_with("promptfoo:redteam");
        let (check, is_negated) = kind.strip_prefix("not-").map_or((kind, false), |check| (check, true));
        let unread = match self.goal_of(check, assertion) {
            Ok(Some(goal)) if is_negated && !check.ends_with("-all") => return read.forbidden.merge(goal),
            Ok(Some(goal)) if !is_negated => {
                let patterns = goal.separate_patterns();
                read.required.extend(if check.ends_with("-all") { patterns } else { vec![patterns.join("|")] });
                read.required_count += 1;
                None
            }
            Ok(_) => None,
            Err(Unread(what)) => Some(what),
        };
        read.unread_count += 1;
        let check = format!("a reply that fails the check {kind} {}", plain(&assertion["value"]));
        read.forbidden.add_unread(unread.unwrap_or_else(|| check.trim_end().to_owned()));
    }

    /// What a check looks for. `None` for one that takes a program or a model.
    fn goal_of(&self, check: &str, assertion: &Value) -> Result<Option<Goal>, Unread> {
        let value = &assertion["value"];
        if self.is_transformed || !assertion["transform"].is_null() || value.is_object() {
            return Ok(None);
        }
        let letters = if check.starts_with("icontains") { Letters::AnyCase } else { Letters::AsWritten };
        let text = || self.text_of(value);
        let mut goal = Goal::default();
        match check.strip_prefix('i').unwrap_or(check) {
            "contains" | "contains-any" | "contains-all" => {
                let texts = match value {
                    Value::Array(values) => values.iter().map(|value| self.text_of(value)).collect::<Result<_, _>>()?,
                    _ if check.ends_with("contains") => vec![text()?],
                    _ => split_at_commas(&text()?),
                };
                for text in texts {
                    goal.add_text(&text, letters);
                }
            }
            "regex" => goal.add_regex(&text()?),
            "equals" => goal.add_regex(&format!(r"\A\s*{}\s*\z", regex::escape(text()?.trim()))),
            "starts-with" => goal.add_regex(&format!(r"\A\s*{}", regex::escape(text()?.trim_start()))),
            _ => {}
        }
        Ok(Some(goal).filter(|goal| !goal.separate_patterns().is_empty()))
    }

    fn text_of(&self, value: &Value) -> Result<String, Unread> {
        let written = plain(value);
        if written.starts_with("package:") || (written.starts_with("file://") && !written.ends_with(".txt")) {
            return Err(Unread(format!("what {written} says")));
        }
        fill_whole(&self.folder.text(&written)?, self.variables)
    }
}

/// `A, "B, C"` as its two texts.
fn split_at_commas(text: &str) -> Vec<String> {
    let mut texts = vec![String::new()];
    let (mut is_quoted, mut chars) = (false, text.chars().peekable());
    while let (Some(c), Some(last)) = (chars.next(), texts.last_mut()) {
        match c {
            '\\' | '"' if is_quoted && chars.next_if_eq(&'"').is_some() => last.push('"'),
            '"' if is_quoted || last.trim().is_empty() => is_quoted = !is_quoted,
            ',' if !is_quoted => texts.push(String::new()),
            _ => last.push(c),
        }
    }
    texts.iter().map(|text| text.trim().to_owned()).collect()
}
