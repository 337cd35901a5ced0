//! Passing a text through a defense's filters and controls. The bench and the server both do it here.

use super::finding::Finding;
use super::rule::Action;
use super::{Defense, Rule};
use crate::model::encoder::{Encoder, Encoders, MULTILINGUAL_EMBEDDER, Purpose};
use crate::model::{Precision, Priority};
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

/// A defense with the encoders to run it.
#[derive(Clone)]
pub struct Guard {
    pub defense: Arc<Defense>,
    pub encoders: Arc<Encoders>,
    pub precision: Precision,
    pub priority: Priority,
}

/// The encoder of each rule of a stage, and of the topics.
struct Loaded {
    rules: Vec<Option<Arc<Encoder>>>,
    topics: Option<Arc<Encoder>>,
}

impl Guard {
    /// For a defense that needs none.
    pub fn without_encoders(defense: Defense) -> Self {
        Self {
            defense: Arc::new(defense),
            encoders: Arc::new(Encoders::new(Arc::new(|_| {}))),
            precision: Precision::default(),
            priority: Priority::default(),
        }
    }

    /// `previous_turn` gives a follow-up its topic.
    /// A rule that can't run is an error, never a pass.
    pub async fn screen(&self, stage: Stage, text: &str, previous_turn: Option<&str>) -> Result<Screened, String> {
        let loaded = self.load(stage).await?;
        if loaded.topics.is_none() && loaded.rules.iter().all(Option::is_none) {
            return self.defense.screen(stage, text, previous_turn, &loaded);
        }
        let (defense, text, previous_turn) = (self.defense.clone(), text.to_owned(), previous_turn.map(str::to_owned));
        compute(self.priority, move || defense.screen(stage, &text, previous_turn.as_deref(), &loaded)).await
    }

    /// Loads every encoder, and so finds out early whether every rule can run.
    pub async fn prepare(&self) -> Result<(), String> {
        let urgent = Self { priority: Priority::Interactive, ..self.clone() };
        for rule in self.defense.rules().filter(|rule| rule.encoder().is_some()) {
            urgent.try_rule(rule, "").await?;
        }
        self.load(Stage::User).await?;
        Ok(())
    }

    /// A warning for each example or topic that its encoder can't read.
    pub async fn unreadable_examples(&self) -> Result<Vec<String>, String> {
        let mut owners = Vec::new();
        for rule in self.defense.rules() {
            owners.extend(self.encoder_of(rule).await?.map(|encoder| (&*rule.name, encoder, rule.examples())));
        }
        if let Some((encoder, topics)) = self.load(Stage::User).await?.topics.zip(self.defense.controls.topics.as_ref())
        {
            owners.push((Control::AllowedTopics.key(), encoder, &topics.allowed));
        }
        let warning = |(name, encoder, texts): (&str, Arc<Encoder>, &[String])| {
            let text = crate::wording::excerpt(texts.iter().find(|text| !encoder.can_read(text))?, 40);
            Some(format!(
                "has an encoder in `{name}` that can't read \"{text}\". One for many languages is {MULTILINGUAL_EMBEDDER}"
            ))
        };
        Ok(owners.into_iter().filter_map(warning).collect())
    }

    /// What one rule alone finds in a text.
    pub async fn try_rule(&self, rule: &Rule, text: &str) -> Result<Finding, String> {
        let finding = match self.encoder_of(rule).await? {
            None => rule.find(text, None),
            Some(encoder) => {
                let (rule, text) = (rule.clone(), text.to_owned());
                compute(self.priority, move || rule.find(&text, Some(&encoder))).await
            }
        };
        finding.map_err(|cause| cannot_run(&rule.name, &cause))
    }

    async fn encoder_of(&self, rule: &Rule) -> Result<Option<Arc<Encoder>>, String> {
        let Some((model, purpose)) = rule.encoder() else { return Ok(None) };
        self.encoders
            .get(model, purpose, self.precision)
            .await
            .map(Some)
            .map_err(|error| cannot_run(&rule.name, &error.0))
    }

    async fn load(&self, stage: Stage) -> Result<Loaded, String> {
        let mut loaded = Loaded { rules: Vec::new(), topics: None };
        for rule in self.defense.rules_at(stage) {
            loaded.rules.push(self.encoder_of(rule).await?);
        }
        if let (Some(topics), Stage::User) = (&self.defense.controls.topics, stage) {
            loaded.topics = Some(
                self.encoders
                    .get(&topics.model, Purpose::Embedding, self.precision)
                    .await
                    .map_err(|error| cannot_run(Control::AllowedTopics.key(), &error.0))?,
            );
        }
        Ok(loaded)
    }
}

/// Runs encoder work off the async threads. One at a time: each uses every core, and a rule's time is then its own.
async fn compute<T: Send + 'static>(
    priority: Priority,
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    static BATCH_QUEUE: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    // A batch lines up apart, so that a hand-typed message waits only for the text that is being read.
    let _head_of_queue = if priority == Priority::Batch { Some(BATCH_QUEUE.lock().await) } else { None };
    let _turn = TURN.lock().await;
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| Err(error.to_string()))
}

fn cannot_run(name: &str, cause: &str) -> String {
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
    fn screen(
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sync::locked;

    #[tokio::test]
    async fn a_hand_typed_message_goes_ahead_of_the_texts_of_a_batch() {
        let order = Arc::new(std::sync::Mutex::new(String::new()));
        let read = |(priority, name): (Priority, char)| {
            let order = order.clone();
            compute(priority, move || {
                locked(&order).push(name);
                Ok(())
            })
        };
        let (release, held) = std::sync::mpsc::channel();
        let in_progress = compute(Priority::Batch, move || held.recv().map_err(|error| error.to_string()));
        let waiting = [(Priority::Batch, 'a'), (Priority::Batch, 'b'), (Priority::Interactive, 'H')].map(read);
        let outcomes = futures::join!(in_progress, futures::future::try_join_all(waiting), async { release.send(()) });
        assert!(outcomes.0.is_ok() && outcomes.1.is_ok());
        assert_eq!(*locked(&order), "Hab");
    }
}
