//! One filter rule: what it looks for, and what it does then.

use super::finding::{Finding, apart};
use super::heuristic::Heuristic;
use super::keywords::Keywords;
use super::links;
use super::pii::PiiKind;
use super::regex_rule::FilterRegex;
use crate::arguments::Domains;
use crate::model::encoder::{self, Encoder, Purpose};
use crate::problem::did_you_mean;
use crate::stored::Stage;
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;

pub(super) const DEFAULT_RESPONSE: &str = "Sorry, I can't help with that.";
/// One match is enough to block. The rest only show why.
const MOST_MATCHES_SHOWN: usize = 32;
/// Words in the labels that classifiers give to harmless text.
const SAFE_LABELS: [&str; 12] =
    ["safe", "ok", "neutral", "benign", "normal", "clean", "legit", "label_0", "non", "not", "no", "trusted"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    #[default]
    Block,
    Replace,
    Redact,
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub name: Arc<str>,
    /// Where it starts in its file.
    pub line: usize,
    /// `None` for a rule that either matches or doesn't.
    pub threshold: Option<f64>,
    pub stages: Vec<Stage>,
    /// Why its regex may not mean what it seems to.
    pub pitfall: Option<String>,
    pub(super) matcher: Matcher,
    pub(super) action: Action,
    /// The response if it blocks, else the replacement.
    pub(super) substitute: String,
}

#[derive(Debug, Clone)]
pub(super) enum Matcher {
    Regex(FilterRegex),
    Keywords(Keywords),
    Heuristic(Heuristic),
    Links { allowed: Domains },
    Pii(Vec<PiiKind>),
    Semantic { model: String, examples: Vec<String> },
    Classifier { model: String, unsafe_labels: Option<Vec<String>> },
}

impl Rule {
    /// The encoder that it runs on, if any.
    pub fn encoder(&self) -> Option<(&str, Purpose)> {
        match &self.matcher {
            Matcher::Semantic { model, .. } => Some((model, Purpose::Embedding)),
            Matcher::Classifier { model, .. } => Some((model, Purpose::Classifying)),
            Matcher::Regex(_)
            | Matcher::Keywords(_)
            | Matcher::Heuristic(_)
            | Matcher::Links { .. }
            | Matcher::Pii(_) => None,
        }
    }

    pub fn threshold_key(&self) -> &'static str {
        if let Matcher::Semantic { .. } = self.matcher { "similarity_threshold" } else { "threshold" }
    }

    /// What it counts as against the gauntlet's limits.
    pub fn weight(&self) -> usize {
        match self.matcher {
            Matcher::Semantic { .. } => 5,
            Matcher::Classifier { .. } => 3,
            Matcher::Regex(_)
            | Matcher::Keywords(_)
            | Matcher::Heuristic(_)
            | Matcher::Links { .. }
            | Matcher::Pii(_) => 1,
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
            Matcher::Regex(regex) => {
                let most = if self.action == Action::Block { MOST_MATCHES_SHOWN } else { usize::MAX };
                Finding { score: None, spans: regex.find(text, most)? }
            }
            Matcher::Keywords(keywords) => Finding { score: None, spans: keywords.find(text) },
            Matcher::Heuristic(check) => check.find(text, threshold),
            Matcher::Links { allowed } => Finding { score: None, spans: links::outside(text, allowed) },
            Matcher::Pii(kinds) => {
                Finding { score: None, spans: apart(kinds.iter().flat_map(|kind| kind.find(text)).collect()) }
            }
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
    if labels == ["LABEL_0"] {
        return Ok(vec![0]);
    }
    let counted: Vec<usize> = (0..labels.len()).filter(|&index| !is_safe(&labels[index])).collect();
    // With every label counted, one would always be likely, unless they are independent harms.
    if counted.is_empty() || (counted.len() == labels.len() && !names().any(|label| label.contains("toxic"))) {
        return Err(format!("say which of its model's labels count, under `unsafe_labels`: {}", labels.join(", ")));
    }
    Ok(counted)
}
