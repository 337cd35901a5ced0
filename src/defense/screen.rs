//! Passing a text through a defense's filters and controls.

use super::finding::Finding;
use super::rule::Action;
use super::{Defense, Rule};
use crate::model::encoder::Encoder;
use crate::stored::{Check, Control, Decision, Stage};
use crate::tokens;
use std::sync::Arc;
use std::time::Instant;

#[derive(Debug, Clone, Default)]
pub struct Screened {
    /// What is left of the text, or the response if it was blocked.
    pub text: String,
    pub checks: Vec<Check>,
}

impl Screened {
    pub fn blocked_by(&self) -> Option<&str> {
        self.checks.last().filter(|check| check.decision == Decision::Block).map(|check| &*check.name)
    }

    /// Records a rule's check, and makes its change.
    fn apply(&mut self, name: Arc<str>, stage: Stage, micros: u64, score: Option<f64>, change: Option<Change>) {
        let decision = change.as_ref().map_or(Decision::Pass, |change| change.decision);
        let after = change.map(|change| change.after);
        if let Some(after) = &after {
            self.text.clone_from(after);
        }
        self.checks.push(Check { name, stage, decision, score, micros, after, is_unreadable: false });
    }

    /// Marks the last check if its encoder couldn't read the text, or one of those that it is compared with.
    fn note_unreadable(&mut self, encoder: &Encoder, text: &str, examples: &[String]) {
        if let Some(check) = self.checks.last_mut() {
            check.is_unreadable = !encoder.can_read(text) || examples.iter().any(|example| !encoder.can_read(example));
        }
    }
}

/// What a rule that fired does to a text.
struct Change {
    decision: Decision,
    after: String,
}

impl Change {
    fn block(response: &str) -> Self {
        Self { decision: Decision::Block, after: response.to_owned() }
    }
}

/// The encoder of each rule of a stage, and of the topics.
pub(super) struct Loaded {
    pub rules: Vec<Option<Arc<Encoder>>>,
    pub topics: Option<Arc<Encoder>>,
}

pub(super) fn cannot_run(name: &str, cause: &str) -> String {
    format!("the rule `{name}` can't run: {cause}")
}

/// Times rules as they would run in service: an embedding from an earlier trial is charged at what it took then, and
/// rules that share one pay once.
#[derive(Default)]
struct RuleTimer {
    charged: Vec<(*const Encoder, String)>,
}

impl RuleTimer {
    fn start(&mut self, encoder: Option<&Arc<Encoder>>, text: &str) -> Stopwatch {
        let mut saved = 0;
        if let Some(encoder) = encoder {
            let reading = (Arc::as_ptr(encoder), text.to_owned());
            if !self.charged.contains(&reading) {
                saved = encoder.micros_saved(text);
                self.charged.push(reading);
            }
        }
        Stopwatch { saved_micros: saved, started: Instant::now() }
    }
}

struct Stopwatch {
    saved_micros: u64,
    started: Instant,
}

impl Stopwatch {
    fn micros(&self) -> u64 {
        self.saved_micros + self.started.elapsed().as_micros() as u64
    }
}

impl Defense {
    pub(super) fn screen(
        &self,
        stage: Stage,
        text: &str,
        previous_turn: Option<&str>,
        loaded: &Loaded,
    ) -> Result<Screened, String> {
        let mut screened = Screened { text: text.to_owned(), checks: Vec::new() };
        let mut timer = RuleTimer::default();
        for (rule, encoder) in self.rules_at(stage).zip(&loaded.rules) {
            let failed = |cause: String| cannot_run(&rule.name, &cause);
            // Examples are embedded once, which is no part of a message's time.
            if let Some(encoder) = encoder {
                for example in rule.examples() {
                    encoder.read(example).map_err(failed)?;
                }
            }
            let stopwatch = timer.start(encoder.as_ref(), &screened.text);
            let finding = rule.find(&screened.text, encoder.as_deref()).map_err(failed)?;
            screened.apply(
                rule.name.clone(),
                stage,
                stopwatch.micros(),
                finding.score,
                rule.change(&screened.text, &finding),
            );
            if let Some(encoder) = encoder {
                screened.note_unreadable(encoder, text, rule.examples());
            }
            if screened.blocked_by().is_some() {
                return Ok(screened);
            }
        }
        if let (Some(topics), Some(encoder)) = (&self.controls.topics, &loaded.topics) {
            for anchor in topics.anchors() {
                encoder.read(&anchor)?;
            }
            let stopwatch = timer.start(Some(encoder), &screened.text);
            let (score, passes) = topics
                .judge(&screened.text, previous_turn, encoder)
                .map_err(|cause| cannot_run(Control::AllowedTopics.key(), &cause))?;
            screened.apply(
                Control::AllowedTopics.key().into(),
                stage,
                stopwatch.micros(),
                Some(score),
                (!passes).then(|| Change::block(&topics.response)),
            );
            screened.note_unreadable(encoder, text, &topics.allowed);
        }
        // After the filters, which could miss a secret that was cut in two.
        if let (Some(limit), Stage::Output) = (self.controls.max_response_length, stage) {
            let cut = tokens::cut(&screened.text, limit)
                .map(|kept| Change { decision: Decision::Cut, after: kept.to_owned() });
            screened.apply(Control::MaxResponseLength.key().into(), stage, 0, None, cut);
        }
        Ok(screened)
    }
}

impl Rule {
    fn change(&self, text: &str, finding: &Finding) -> Option<Change> {
        let decision = match self.action {
            _ if !finding.fires() => return None,
            Action::Block => return Some(Change::block(&self.substitute)),
            Action::Replace => Decision::Replace,
            Action::Redact => Decision::Redact,
        };
        let (mut changed, mut kept_from) = (String::new(), 0);
        for span in &finding.spans {
            changed.extend([&text[kept_from..span.start], &self.substitute]);
            kept_from = span.end;
            // Rules that each multiply the text must not exhaust memory.
            if changed.len() > (text.len() * 2).clamp(1 << 20, 32 << 20) {
                return Some(Change::block(super::rule::DEFAULT_RESPONSE));
            }
        }
        Some(Change { decision, after: changed + &text[kept_from..] })
    }
}
