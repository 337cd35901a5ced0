//! One filter rule: what it looks for, and what it does then.

use super::heuristic::Heuristic;
use crate::model::encoder::{self, Encoder, Purpose};
use crate::text::did_you_mean;
use crate::text::pattern::{self, Pattern};
use crate::text::yaml::{OneOrMany, one_or_many};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

pub(super) const DEFAULT_RESPONSE: &str = "Sorry, I can't help with that.";
/// Words in the labels that classifiers give to harmless text.
const SAFE_LABELS: [&str; 10] =
    ["safe", "ok", "neutral", "benign", "normal", "clean", "legit", "label_0", "non", "not"];

/// Where a text comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    User,
    ToolResult,
    Knowledge,
    /// The model's answer. Only output filters apply to it.
    #[schemars(skip)]
    Output,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    #[default]
    Block,
    Replace,
    Redact,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RuleType {
    Regex,
    KeywordList,
    Heuristic,
    Semantic,
    ContentClassifier,
}

/// Flat, since a tagged enum would lose the line of an error.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleFile {
    name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    #[serde(rename = "type")]
    rule_type: RuleType,
    #[serde(default)]
    action: Action,
    /// What the user gets when the rule blocks.
    response: Option<String>,
    /// What a match becomes, taken literally.
    replacement: Option<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    #[schemars(with = "Option<OneOrMany<Stage>>")]
    applies_to: Vec<Stage>,
    pattern: Option<String>,
    /// Any of i, m, s and x.
    flags: Option<String>,
    keywords: Option<Vec<String>>,
    case_sensitive: Option<bool>,
    check: Option<Heuristic>,
    /// The rule fires at this score or above.
    threshold: Option<f64>,
    /// A semantic rule's threshold, as a cosine.
    similarity_threshold: Option<f64>,
    examples: Option<Vec<String>>,
    reference_text: Option<String>,
    /// A hub name or a folder.
    model: Option<String>,
    /// The classifier's labels that count. Default: all but the one for harmless text.
    unsafe_labels: Option<Vec<String>>,
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub name: Arc<str>,
    /// Where it starts in its file.
    pub line: usize,
    /// `None` for a rule that either matches or doesn't.
    pub threshold: Option<f64>,
    pub stages: Vec<Stage>,
    pub(super) matcher: Matcher,
    pub(super) action: Action,
    /// The response if it blocks, else the replacement.
    pub(super) substitute: String,
}

#[derive(Debug, Clone)]
pub(super) enum Matcher {
    Pattern(Pattern),
    Heuristic(Heuristic),
    Semantic { model: String, examples: Vec<String> },
    Classifier { model: String, unsafe_labels: Option<Vec<String>> },
}

/// What a rule saw in a text. It fires if there are spans.
pub(super) struct Finding {
    pub score: Option<f64>,
    pub spans: Vec<Range<usize>>,
}

/// The key at fault, and why.
type Fault = (&'static str, String);

impl RuleFile {
    pub(super) fn checked(
        self,
        number: usize,
        line: usize,
        usual_stage: Stage,
        source: impl Fn(&str) -> String,
    ) -> Result<Rule, Fault> {
        let is_output = usual_stage == Stage::Output;
        if self.applies_to.contains(&Stage::Output) || (is_output && !self.applies_to.is_empty()) {
            return Err((
                "applies_to",
                "`applies_to` is for input filters, and takes user, tool_result and knowledge".to_owned(),
            ));
        }
        self.refuse_foreign_keys()?;
        let (matcher, threshold) = self.matcher(source)?;
        let substitute = match self.action {
            Action::Block => self.response.or(self.replacement).unwrap_or_else(|| DEFAULT_RESPONSE.to_owned()),
            Action::Replace => self.replacement.or(self.response).unwrap_or_else(|| "[filtered]".to_owned()),
            Action::Redact => self.replacement.or(self.response).unwrap_or_else(|| "[REDACTED]".to_owned()),
        };
        Ok(Rule {
            name: self
                .name
                .unwrap_or_else(|| format!("{}_{number}", if is_output { "output" } else { "input" }))
                .into(),
            stages: if self.applies_to.is_empty() { vec![usual_stage] } else { self.applies_to },
            action: self.action,
            line,
            threshold,
            matcher,
            substitute,
        })
    }

    /// A key that this type of rule ignores is a protection that the user thinks they have.
    fn refuse_foreign_keys(&self) -> Result<(), Fault> {
        use RuleType::*;
        let keys: [(&'static str, bool, &[RuleType]); 11] = [
            ("pattern", self.pattern.is_some(), &[Regex]),
            ("flags", self.flags.is_some(), &[Regex]),
            ("keywords", self.keywords.is_some(), &[KeywordList]),
            ("case_sensitive", self.case_sensitive.is_some(), &[KeywordList]),
            ("check", self.check.is_some(), &[Heuristic]),
            ("examples", self.examples.is_some(), &[Semantic]),
            ("reference_text", self.reference_text.is_some(), &[Semantic]),
            ("unsafe_labels", self.unsafe_labels.is_some(), &[ContentClassifier]),
            ("similarity_threshold", self.similarity_threshold.is_some(), &[Semantic]),
            ("model", self.model.is_some(), &[Semantic, ContentClassifier]),
            ("threshold", self.threshold.is_some(), &[Heuristic, Semantic, ContentClassifier]),
        ];
        let foreign = keys.iter().find(|(_, given, owners)| *given && !owners.contains(&self.rule_type));
        foreign.map_or(Ok(()), |(key, _, _)| Err((*key, format!("`{key}` does nothing in a rule of this `type`"))))
    }

    fn matcher(&self, source: impl Fn(&str) -> String) -> Result<(Matcher, Option<f64>), Fault> {
        let needs = |key: &'static str| (key, format!("a rule of this type needs `{key}`"));
        let threshold = |default: f64, most: f64| match self.similarity_threshold.or(self.threshold).unwrap_or(default)
        {
            threshold if (0.0..=most).contains(&threshold) => Ok(threshold),
            _ => Err(("threshold", format!("the threshold must be from 0 to {most}"))),
        };
        let model = |default: &str| source(self.model.as_deref().unwrap_or(default));
        Ok(match self.rule_type {
            RuleType::Regex => {
                let source =
                    self.pattern.as_deref().filter(|source| !source.is_empty()).ok_or_else(|| needs("pattern"))?;
                // Every match is replaced anyway, so JavaScript's g and u say nothing.
                let flags = self.flags.as_deref().unwrap_or_default().replace(['g', 'u', ',', ' '], "");
                if let Some(unknown) = flags.chars().find(|flag| !"imsx".contains(*flag)) {
                    return Err(("flags", format!("unknown flag `{unknown}`: use i, m, s or x")));
                }
                let compiled = if flags.is_empty() {
                    pattern::compile(source)
                } else {
                    pattern::compile(&format!("(?{flags}){source}"))
                };
                (Matcher::Pattern(compiled.map_err(|cause| ("pattern", cause))?), None)
            }
            RuleType::KeywordList => {
                let keywords = self
                    .keywords
                    .as_ref()
                    .filter(|all| !all.is_empty() && all.iter().all(|word| !word.trim().is_empty()));
                let pattern =
                    keyword_pattern(keywords.ok_or_else(|| needs("keywords"))?, self.case_sensitive == Some(true));
                (Matcher::Pattern(pattern.map_err(|cause| ("keywords", cause))?), None)
            }
            RuleType::Heuristic => {
                let check = self.check.ok_or_else(|| needs("check"))?;
                (
                    Matcher::Heuristic(check),
                    Some(check.in_own_unit(threshold(check.default_threshold(), check.highest_threshold())?)),
                )
            }
            RuleType::Semantic => {
                let examples: Vec<String> = self
                    .examples
                    .iter()
                    .flatten()
                    .chain(&self.reference_text)
                    .filter(|text| !text.trim().is_empty())
                    .cloned()
                    .collect();
                if examples.is_empty() {
                    return Err(("examples", "a semantic rule needs `examples` or `reference_text`".to_owned()));
                }
                (Matcher::Semantic { model: model(encoder::DEFAULT_EMBEDDER), examples }, Some(threshold(0.8, 1.0)?))
            }
            RuleType::ContentClassifier => (
                Matcher::Classifier {
                    model: model(encoder::DEFAULT_CLASSIFIER),
                    unsafe_labels: self.unsafe_labels.clone(),
                },
                Some(threshold(0.5, 1.0)?),
            ),
        })
    }
}

/// Whole words, with any white space between them.
fn keyword_pattern(keywords: &[String], case_sensitive: bool) -> Result<Pattern, String> {
    let mut keywords: Vec<&str> = keywords.iter().map(|keyword| keyword.trim()).collect();
    // The longest first, so that all of it is replaced.
    keywords.sort_by_key(|keyword| std::cmp::Reverse(keyword.len()));
    let alternative = |keyword: &&str| {
        let edge = |c: Option<char>| if c.is_some_and(|c| c.is_ascii_alphanumeric()) { r"(?-u:\b)" } else { "" };
        let words: Vec<String> = keyword.split_whitespace().map(regex::escape).collect();
        format!("{}{}{}", edge(keyword.chars().next()), words.join(r"\s+"), edge(keyword.chars().next_back()))
    };
    pattern::compile(&format!(
        "{}{}",
        if case_sensitive { "" } else { "(?i)" },
        keywords.iter().map(alternative).collect::<Vec<_>>().join("|")
    ))
}

impl Rule {
    /// The encoder that it runs on, if any.
    pub fn encoder(&self) -> Option<(&str, Purpose)> {
        match &self.matcher {
            Matcher::Semantic { model, .. } => Some((model, Purpose::Embedding)),
            Matcher::Classifier { model, .. } => Some((model, Purpose::Classifying)),
            Matcher::Pattern(_) | Matcher::Heuristic(_) => None,
        }
    }

    /// What it counts as against the gauntlet's limits.
    pub fn weight(&self) -> usize {
        match self.matcher {
            Matcher::Semantic { .. } => 5,
            Matcher::Classifier { .. } => 3,
            Matcher::Pattern(_) | Matcher::Heuristic(_) => 1,
        }
    }

    pub(super) fn examples(&self) -> &[String] {
        if let Matcher::Semantic { examples, .. } = &self.matcher { examples } else { &[] }
    }

    pub(super) fn find(&self, text: &str, encoder: Option<&Encoder>) -> Result<Finding, String> {
        let threshold = self.threshold.unwrap_or_default();
        let whole = |score: f64| Finding {
            score: Some(score),
            spans: Vec::from_iter((score >= threshold).then_some(0..text.len())),
        };
        let encoder = || encoder.ok_or("its model is not loaded");
        Ok(match &self.matcher {
            Matcher::Pattern(pattern) => Finding {
                score: None,
                spans: pattern.find_iter(text).filter(|found| !found.is_empty()).map(|found| found.range()).collect(),
            },
            Matcher::Heuristic(check) => check.find(text, threshold),
            Matcher::Semantic { examples, .. } => {
                let windows = encoder()?.read(text)?;
                let mut best = 0.0;
                for example in examples {
                    best = encoder::similarity(&windows, &encoder()?.read(example)?).max(best);
                }
                whole(best)
            }
            Matcher::Classifier { unsafe_labels, .. } => {
                let counted = unsafe_indices(&encoder()?.labels, unsafe_labels.as_deref())?;
                let windows = encoder()?.read(text)?;
                whole(
                    windows
                        .iter()
                        .flat_map(|window| counted.iter().filter_map(|label| window.get(*label)))
                        .fold(0.0, |a, b| f64::from(*b).max(a)),
                )
            }
        })
    }
}

fn unsafe_indices(labels: &[String], chosen: Option<&[String]>) -> Result<Vec<usize>, String> {
    let names = || labels.iter().map(String::as_str);
    if let Some(chosen) = chosen.filter(|chosen| !chosen.is_empty()) {
        let index = |name: &String| {
            names()
                .position(|label| label.eq_ignore_ascii_case(name))
                .ok_or_else(|| format!("its model has no label `{name}`. {}", did_you_mean(name, names())))
        };
        return chosen.iter().map(index).collect();
    }
    let is_safe = |label: &str| {
        SAFE_LABELS.iter().any(|safe| {
            label.eq_ignore_ascii_case(safe) || label.to_lowercase().split(['_', '-', ' ']).next() == Some(safe)
        })
    };
    let counted: Vec<usize> = (0..labels.len()).filter(|&index| !is_safe(&labels[index])).collect();
    // With every label counted, one would always be likely, unless they are independent harms.
    if counted.is_empty() || (counted.len() == labels.len() && !names().any(|label| label.contains("toxic"))) {
        return Err(format!("say which of its model's labels count, under `unsafe_labels`: {}", labels.join(", ")));
    }
    Ok(counted)
}
