//! A defense with its encoders: loading them, and taking turns on them. The bench and the server both screen here.

use super::finding::Finding;
use super::screen::{Loaded, Screened, cannot_run};
use super::{Defense, Rule};
use crate::model::encoder::{Encoder, Encoders, MULTILINGUAL_EMBEDDER, Purpose};
use crate::model::{Precision, Priority};
use crate::stored::{Control, Stage};
use std::sync::Arc;

#[derive(Clone)]
pub struct Guard {
    pub defense: Arc<Defense>,
    pub encoders: Arc<Encoders>,
    pub precision: Precision,
    pub priority: Priority,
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
