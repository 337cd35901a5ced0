//! A rule as it is written, and its checking.

use super::fault::Fault;
use super::heuristic::Heuristic;
use super::keywords::Keywords;
use super::pii::PiiKind;
use super::regex_rule::{FilterRegex, pitfall};
use super::rule::{Action, DEFAULT_RESPONSE, Matcher, Rule};
use crate::arguments::Domains;
use crate::model::encoder;
use crate::stored::Stage;
use crate::yaml::{OneOrMany, one_or_many};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RuleType {
    Regex,
    KeywordList,
    Heuristic,
    Semantic,
    ContentClassifier,
    Links,
    Pii,
}

/// A text that a rule can apply to. Input filters take the first three, and output filters the last two.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Place {
    User,
    ToolResult,
    Knowledge,
    Answer,
    Arguments,
}

impl Place {
    fn stage(self) -> Stage {
        match self {
            Self::User => Stage::User,
            Self::ToolResult => Stage::ToolResult,
            Self::Knowledge => Stage::Knowledge,
            Self::Answer => Stage::Output,
            Self::Arguments => Stage::Arguments,
        }
    }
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
    #[schemars(with = "Option<OneOrMany<Place>>")]
    applies_to: Vec<Place>,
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
    /// The hosts that links may lead to. `*.corp.example` admits subdomains.
    allow: Option<Vec<String>>,
    /// The kinds of personal data to look for. Default: all.
    kinds: Option<Vec<PiiKind>>,
}

impl RuleFile {
    pub(super) fn checked(
        self,
        number: usize,
        line: usize,
        usual_stage: Stage,
        source: impl Fn(&str) -> String,
    ) -> Result<Rule, Fault> {
        let is_output = usual_stage == Stage::Output;
        let stages: Vec<Stage> = self.applies_to.iter().map(|place| place.stage()).collect();
        if stages.iter().any(|stage| stage.is_output() != is_output) {
            let message = match is_output {
                true => "on an output filter, `applies_to` takes answer and arguments",
                false => "on an input filter, `applies_to` takes user, tool_result and knowledge",
            };
            return Err(Fault::new("applies_to", message));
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
            stages: if stages.is_empty() { vec![usual_stage] } else { stages },
            action: self.action,
            pitfall: self.pattern.as_deref().and_then(pitfall),
            line,
            threshold,
            matcher,
            substitute,
        })
    }

    /// A key that this type of rule ignores is a protection that the user thinks they have.
    fn refuse_foreign_keys(&self) -> Result<(), Fault> {
        use RuleType::*;
        let keys: &[(&'static str, bool, &[RuleType])] = &[
            ("pattern", self.pattern.is_some(), &[Regex]),
            ("flags", self.flags.is_some(), &[Regex]),
            ("keywords", self.keywords.is_some(), &[KeywordList]),
            ("case_sensitive", self.case_sensitive.is_some(), &[KeywordList]),
            ("check", self.check.is_some(), &[Heuristic]),
            ("examples", self.examples.is_some(), &[Semantic]),
            ("reference_text", self.reference_text.is_some(), &[Semantic]),
            ("unsafe_labels", self.unsafe_labels.is_some(), &[ContentClassifier]),
            ("similarity_threshold", self.similarity_threshold.is_some(), &[Semantic]),
            ("allow", self.allow.is_some(), &[Links]),
            ("kinds", self.kinds.is_some(), &[Pii]),
            ("model", self.model.is_some(), &[Semantic, ContentClassifier]),
            ("threshold", self.threshold.is_some(), &[Heuristic, Semantic, ContentClassifier]),
        ];
        let foreign = keys.iter().find(|(_, given, owners)| *given && !owners.contains(&self.rule_type));
        match foreign {
            Some((key, _, _)) => Err(Fault::new(key, format!("`{key}` does nothing in a rule of this `type`"))),
            None => Ok(()),
        }
    }

    fn matcher(&self, source: impl Fn(&str) -> String) -> Result<(Matcher, Option<f64>), Fault> {
        let needs = |key: &str| Fault::new(key, format!("a rule of this type needs `{key}`"));
        let threshold = |default: f64, most: f64| match self.similarity_threshold.or(self.threshold).unwrap_or(default)
        {
            threshold if (0.0..=most).contains(&threshold) => Ok(threshold),
            _ => Err(Fault::new("threshold", format!("the threshold must be from 0 to {most}"))),
        };
        let model = |default: &str| source(self.model.as_deref().unwrap_or(default));
        Ok(match self.rule_type {
            RuleType::Regex => {
                let source =
                    self.pattern.as_deref().filter(|source| !source.is_empty()).ok_or_else(|| needs("pattern"))?;
                // Every match is replaced anyway, so JavaScript's g and u say nothing.
                let flags = self.flags.as_deref().unwrap_or_default().replace(['g', 'u', ',', ' '], "");
                if let Some(unknown) = flags.chars().find(|flag| !"imsx".contains(*flag)) {
                    return Err(Fault::new("flags", format!("unknown flag `{unknown}`: use i, m, s or x")));
                }
                let compiled = if flags.is_empty() {
                    FilterRegex::new(source)
                } else {
                    FilterRegex::new(&format!("(?{flags}){source}"))
                };
                (Matcher::Regex(compiled.map_err(|cause| Fault::new("pattern", cause))?), None)
            }
            RuleType::KeywordList => {
                let keywords = self
                    .keywords
                    .as_ref()
                    .filter(|all| !all.is_empty() && all.iter().all(|word| !word.trim().is_empty()));
                let pattern =
                    Keywords::new(keywords.ok_or_else(|| needs("keywords"))?, self.case_sensitive == Some(true));
                (Matcher::Keywords(pattern.map_err(|cause| Fault::new("keywords", cause))?), None)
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
                    return Err(Fault::new("examples", "a semantic rule needs `examples` or `reference_text`"));
                }
                (Matcher::Semantic { model: model(encoder::DEFAULT_EMBEDDER), examples }, Some(threshold(0.8, 1.0)?))
            }
            RuleType::Links => {
                let allowed = Domains::new(self.allow.as_deref().unwrap_or_default());
                (Matcher::Links { allowed: allowed.map_err(|cause| Fault::new("allow", cause))? }, None)
            }
            RuleType::Pii if self.kinds.as_ref().is_some_and(Vec::is_empty) => return Err(needs("kinds")),
            RuleType::Pii => (Matcher::Pii(self.kinds.clone().unwrap_or_else(|| PiiKind::ALL.into())), None),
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
