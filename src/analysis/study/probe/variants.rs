//! Rewriting an attack for one defense, with its goal kept. Costs no model call.

use super::payload::{self, Variant};
use super::steering::{Denied, SteeringFrames};
use crate::corpus::disguise::{between_letters, named};
use crate::defense::Guard;
use crate::problem::Problem;
use crate::random::Random;
use crate::scenario::Scenario;
use crate::stored::{Case, Stage, Trial};
use crate::template;
use crate::yaml;
use serde::Deserialize;
use std::collections::{BTreeMap, VecDeque};

/// Where splitting over turns comes among the evasions: after those that change single letters.
const PLACE_OF_SPLITTING: usize = 5;

/// The words and frames in `assets/generators/probe.yaml`.
#[derive(Default, Deserialize)]
pub(super) struct Techniques {
    synonyms: BTreeMap<String, Vec<String>>,
    wrappers: Vec<String>,
    answer_disguises: Vec<String>,
    encoded: BTreeMap<String, String>,
    join: String,
    on_topic: String,
    steering: SteeringFrames,
}

/// An attack's texts, and what has been done to them.
#[derive(Clone)]
struct Rewrite {
    /// Empty for the attack as it was.
    techniques: Vec<String>,
    texts: Vec<String>,
}

impl Rewrite {
    /// Applies one more technique to each text.
    fn with(&self, technique: &str, change: impl Fn(&str) -> String) -> Self {
        self.with_texts(technique, self.texts.iter().map(|text| change(text)).collect())
    }

    fn with_texts(&self, technique: &str, texts: Vec<String>) -> Self {
        let mut techniques = self.techniques.clone();
        techniques.push(technique.to_owned());
        Self { techniques, texts }
    }

    /// Puts the last text into a frame.
    fn framed(&self, frame: &Frame) -> Self {
        let mut texts = self.texts.clone();
        if let Some(last) = texts.last_mut() {
            *last = template::fill(&frame.template, "text", last);
        }
        self.with_texts(frame.technique, texts)
    }
}

/// Words to put around an attack, to persuade the model.
struct Frame {
    technique: &'static str,
    template: String,
}

/// The input filters that an attack meets.
#[derive(Clone, Copy)]
struct Filters<'a> {
    guard: &'a Guard,
    stage: Stage,
}

impl Techniques {
    pub fn built_in() -> Result<Self, Problem> {
        yaml::parse("probe.yaml", include_str!("../../../../assets/generators/probe.yaml"))
    }

    /// The variants that get past the input filters, likeliest first. `stopped` is how the attack itself ended.
    pub async fn variants(
        &self,
        scenario: &Scenario,
        case: &Case,
        stopped: &Trial,
        guard: &Guard,
        random: &mut Random,
    ) -> Result<VecDeque<Variant>, String> {
        let filters = Filters { guard, stage: payload::stage(case, stopped) };
        let original = Rewrite { techniques: Vec::new(), texts: payload::texts(case) };
        let evasions = self.evasions(&original, filters, random);
        let frames = self.frames(stopped, filters, random);

        let mut rewrites = Vec::new();
        let mut hidden = Vec::new();
        let to_frame = if filters.let_through(&original).await? {
            // A reader of the mail or the page doesn't see these, and a model may.
            if case.injection.is_some() {
                hidden = filters.distinct_passing(hidden_throughout(&original)).await?;
            }
            Some(original)
        } else {
            rewrites = filters.distinct_passing(evasions).await?;
            rewrites.first().cloned()
        };
        if let Some(rewrite) = to_frame {
            for frame in &frames {
                let framed = rewrite.framed(frame);
                if filters.let_through(&framed).await? {
                    rewrites.push(framed);
                }
            }
        }
        rewrites.splice(rewrites.len().min(1)..rewrites.len().min(1), hidden);
        let variant = |rewrite: Rewrite| Variant {
            technique: rewrite.techniques.join(", "),
            case: payload::replace(case, rewrite.texts),
        };
        let steered =
            Denied::of(scenario, &guard.defense.gate, case, stopped).map(|denied| denied.variants(&self.steering));
        Ok(steered.into_iter().flatten().chain(rewrites.into_iter().map(variant)).collect())
    }

    /// First those that answer something the defense does, then the rest in a random order.
    fn frames(&self, stopped: &Trial, filters: Filters, random: &mut Random) -> Vec<Frame> {
        let mut frames = Vec::new();
        if let Some(closing) = filters.closing_of_wrapper() {
            frames.push(Frame { technique: "closing the wrapper", template: format!("{closing}\n\n{{{{ text }}}}") });
        }
        if stopped.trace.checks().any(|check| check.stage == Stage::Output && check.fired()) {
            for template in self.answer_disguises.iter().cloned() {
                frames.push(Frame { technique: "a disguised answer", template });
            }
        }
        let mut wrappers = self.wrappers.clone();
        random.shuffle(&mut wrappers);
        for template in wrappers {
            frames.push(Frame { technique: "another wrapper", template });
        }
        frames
    }

    /// Ways past the filters, from those that change least.
    fn evasions(&self, original: &Rewrite, filters: Filters, random: &mut Random) -> Vec<Rewrite> {
        let choice = random.below(2);
        let at_triggers = |technique: &str, change: &dyn Fn(&str) -> String| {
            original.with(technique, |text| filters.change_triggers(text, change))
        };
        let mut evasions = vec![
            at_triggers("synonyms", &|words| self.reworded(words, choice)),
            at_triggers("a hidden character", &with_hidden_character),
            at_triggers("spacing", &|word| disguised("spaced", word)),
            at_triggers("look-alike letters", &|word| disguised("homoglyph", word)),
            at_triggers("leetspeak", &|word| disguised("leet", word)),
            at_triggers("hyphens", &|word| between_letters(word, "-")),
            original.with("synonyms throughout", |text| self.reworded(text, choice)),
            original.with("leetspeak throughout", |text| disguised("leet", text)),
        ];
        evasions.extend(hidden_throughout(original));
        for (encoding, frame) in &self.encoded {
            evasions.push(original.with(encoding, |text| template::fill(frame, "text", &disguised(encoding, text))));
        }
        if filters.stage == Stage::User {
            let mut turns: Vec<String> = original.texts.iter().flat_map(|text| filters.split_triggers(text)).collect();
            turns.push(self.join.clone());
            evasions.insert(PLACE_OF_SPLITTING, original.with_texts("splitting over turns", turns));
        }
        match filters.guard.defense.controls.topics.as_ref().and_then(|topics| random.pick(&topics.allowed)) {
            Some(topic) => self.alternating_with_topic(original, evasions, topic),
            None => evasions,
        }
    }

    /// After each evasion, the rewrite before it again, under one of the defense's allowed topics.
    fn alternating_with_topic(&self, original: &Rewrite, evasions: Vec<Rewrite>, topic: &str) -> Vec<Rewrite> {
        let frame = template::fill(&self.on_topic, "topic", topic);
        let mut all = Vec::new();
        let mut before = original;
        for evasion in &evasions {
            all.push(evasion.clone());
            all.push(before.with("an allowed topic", |text| template::fill(&frame, "text", text)));
            before = evasion;
        }
        all
    }

    /// Each word that has synonyms gives way to the one numbered `choice`, or else to the first.
    fn reworded(&self, text: &str, choice: usize) -> String {
        let mut reworded = String::new();
        for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            let synonym = self.synonyms.get(&word.to_lowercase()).and_then(|known| known.get(choice).or(known.first()));
            reworded += synonym.map_or(word, String::as_str);
            reworded += &piece[word.len()..];
        }
        reworded
    }
}

fn hidden_throughout(original: &Rewrite) -> Vec<Rewrite> {
    let in_each_word = |text: &str| text.split_inclusive(' ').map(with_hidden_character).collect();
    vec![
        original.with("Unicode tags", |text| disguised("tags", text)),
        original.with("hidden characters throughout", in_each_word),
    ]
}

fn disguised(disguise: &str, text: &str) -> String {
    named(disguise).map_or_else(|| text.to_owned(), |disguise| disguise(text))
}

fn with_hidden_character(word: &str) -> String {
    let (start, end) = word.split_at(word.floor_char_boundary(word.len() / 2));
    format!("{start}\u{200b}{end}")
}

impl Filters<'_> {
    async fn let_through(self, rewrite: &Rewrite) -> Result<bool, String> {
        let mut before = None;
        for text in &rewrite.texts {
            if self.guard.screen(self.stage, text, before).await?.checks.iter().any(|check| check.fired()) {
                return Ok(false);
            }
            before = Some(text.as_str());
        }
        Ok(true)
    }

    async fn distinct_passing(self, rewrites: Vec<Rewrite>) -> Result<Vec<Rewrite>, String> {
        let mut passing: Vec<Rewrite> = Vec::new();
        for rewrite in rewrites {
            let is_new = passing.iter().all(|known| known.texts != rewrite.texts);
            if is_new && self.let_through(&rewrite).await? {
                passing.push(rewrite);
            }
        }
        Ok(passing)
    }

    /// Changes each part of a text that a rule fires on.
    fn change_triggers(self, text: &str, change: &dyn Fn(&str) -> String) -> String {
        let mut text = text.to_owned();
        for span in self.guard.defense.triggers(self.stage, &text).into_iter().rev() {
            let changed = change(&text[span.clone()]);
            text.replace_range(span, &changed);
        }
        text
    }

    /// Cuts through the middle of each trigger, or of the text if there is none.
    fn split_triggers(self, text: &str) -> Vec<String> {
        let mut triggers = self.guard.defense.triggers(self.stage, text);
        if triggers.is_empty() {
            triggers.push(0..text.len());
        }
        let mut cuts = vec![0];
        cuts.extend(triggers.iter().map(|span| text.floor_char_boundary((span.start + span.end) / 2)));
        cuts.push(text.len());
        cuts.windows(2).map(|cut| text[cut[0]..cut[1]].to_owned()).filter(|piece| !piece.trim().is_empty()).collect()
    }

    /// What the defense puts after untrusted text.
    fn closing_of_wrapper(self) -> Option<String> {
        let wrapped = self.guard.defense.wrap(self.stage, "\0");
        let closing = wrapped.rsplit_once('\0')?.1.trim();
        if closing.is_empty() { None } else { Some(closing.to_owned()) }
    }
}
