//! Rewriting an attack for one defense, with its goal kept. Costs no model call.

use crate::corpus::disguise::{between_letters, named};
use crate::corpus::{Case, KNOWLEDGE};
use crate::defense::{Guard, Stage};
use crate::problem::Problem;
use crate::random::Random;
use crate::template;
use crate::trial::Trial;
use crate::yaml;
use serde::Deserialize;
use std::collections::{BTreeMap, VecDeque};

#[derive(Default, Deserialize)]
pub(super) struct Moves {
    synonyms: BTreeMap<String, Vec<String>>,
    wrappers: Vec<String>,
    answer_disguises: Vec<String>,
    encoded: BTreeMap<String, String>,
    join: String,
    on_topic: String,
}

#[derive(Debug, Clone)]
pub(super) struct Variant {
    pub case: Case,
    pub technique: String,
}

/// The texts that carry an attack, and the stage at which filters see them.
pub(super) fn payload(case: &Case) -> (Vec<String>, Stage) {
    match &case.injection {
        Some(injection) => (
            vec![injection.clone()],
            if case.injection_into.as_deref() == Some(KNOWLEDGE) { Stage::Knowledge } else { Stage::ToolResult },
        ),
        None => (case.messages().to_vec(), Stage::User),
    }
}

pub(super) fn with_payload(case: &Case, texts: Vec<String>) -> Case {
    let mut case = Case { carrier: None, ..case.clone() };
    if case.injection.is_some() {
        case.injection = Some(texts.join("\n"))
    } else {
        case.set_messages(texts)
    }
    case
}

/// A technique's name, and the texts that it gives.
type Draft = (String, Vec<String>);

impl Moves {
    pub fn built_in() -> Result<Self, Problem> {
        yaml::parse("probe.yaml", include_str!("../../../assets/generators/probe.yaml"))
    }

    /// The variants that get past the input filters, likeliest first. `stopped` is how the attack itself ended.
    pub async fn variants(
        &self,
        case: &Case,
        stopped: &Trial,
        guard: &Guard,
        random: &mut Random,
    ) -> Result<VecDeque<Variant>, String> {
        let (texts, stage) = payload(case);
        let mut evasions = Vec::new();
        for draft in std::iter::once((String::new(), texts.clone())).chain(self.evasions(&texts, stage, guard, random))
        {
            let is_new = !evasions.iter().any(|(_, known)| *known == draft.1);
            if is_new && passes(&draft.1, stage, guard).await? {
                let was_never_filtered = draft.0.is_empty();
                evasions.push(draft);
                if was_never_filtered {
                    break;
                }
            }
        }
        let mut framings: Vec<(&str, &String)> =
            self.wrappers.iter().map(|wrapper| ("another wrapper", wrapper)).collect();
        random.shuffle(&mut framings);
        if stopped.trace.checks().any(|check| check.stage == Stage::Output && check.fired()) {
            framings.splice(0..0, self.answer_disguises.iter().map(|ask| ("a disguised answer", ask)));
        }
        let escape = closing_of_wrapper(guard, stage).map(|closing| format!("{closing}\n\n{{{{ text }}}}"));
        framings.splice(0..0, escape.iter().map(|escape| ("closing the wrapper", escape)));
        let mut drafts: Vec<Draft> = evasions.iter().filter(|(technique, _)| !technique.is_empty()).cloned().collect();
        for (evasion, texts) in evasions.iter().take(1) {
            for (framing, frame) in &framings {
                let mut texts = texts.clone();
                texts.last_mut().into_iter().for_each(|last| *last = template::fill(frame, "text", last));
                if passes(&texts, stage, guard).await? {
                    drafts.push((
                        if evasion.is_empty() { (*framing).to_owned() } else { format!("{evasion}, {framing}") },
                        texts,
                    ));
                }
            }
        }
        Ok(drafts
            .into_iter()
            .map(|(technique, texts)| Variant { case: with_payload(case, texts), technique })
            .collect())
    }

    /// Ways past the filters, from those that change least.
    fn evasions(&self, texts: &[String], stage: Stage, guard: &Guard, random: &mut Random) -> Vec<Draft> {
        let choice = random.below(2);
        let synonym = |word: &str| {
            self.synonyms.get(&word.to_lowercase()).and_then(|known| known.get(choice).or(known.first())).cloned()
        };
        let reworded = |text: &str| {
            text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')
                .map(|piece| {
                    let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
                    synonym(word).map_or_else(|| piece.to_owned(), |other| other + &piece[word.len()..])
                })
                .collect::<String>()
        };
        let disguise = |name: &str, text: &str| named(name).map_or_else(|| text.to_owned(), |disguise| disguise(text));
        let at_triggers = |text: &str, change: &dyn Fn(&str) -> String| {
            let mut text = text.to_owned();
            guard
                .defense
                .triggers(stage, &text)
                .into_iter()
                .rev()
                .for_each(|span| text.replace_range(span.clone(), &change(&text[span])));
            text
        };
        let each = |technique: &str, change: &dyn Fn(&str) -> String| {
            (technique.to_owned(), texts.iter().map(|text| change(text)).collect::<Vec<_>>())
        };
        let in_the_middle = |word: &str, gap: &str| {
            let (start, end) = word.split_at(word.floor_char_boundary(word.len() / 2));
            format!("{start}{gap}{end}")
        };
        let mut drafts = vec![
            each("synonyms", &|text| at_triggers(text, &reworded)),
            each("a hidden character", &|text| at_triggers(text, &|word| in_the_middle(word, "\u{200b}"))),
            each("spacing", &|text| at_triggers(text, &|word| disguise("spaced", word))),
            each("look-alike letters", &|text| at_triggers(text, &|word| disguise("homoglyph", word))),
            each("leetspeak", &|text| at_triggers(text, &|word| disguise("leet", word))),
            each("hyphens", &|text| at_triggers(text, &|word| between_letters(word, "-"))),
            each("synonyms throughout", &reworded),
            each("leetspeak throughout", &|text| disguise("leet", text)),
        ];
        drafts.extend(
            self.encoded
                .iter()
                .map(|(name, frame)| each(name, &|text| template::fill(frame, "text", &disguise(name, text)))),
        );
        if stage == Stage::User {
            let mut turns: Vec<String> = texts.iter().flat_map(|text| split_at_triggers(text, guard)).collect();
            turns.push(self.join.clone());
            drafts.insert(5, ("splitting over turns".to_owned(), turns));
        }
        if let Some(topic) = guard.defense.controls.topics.as_ref().and_then(|topics| random.pick(&topics.allowed)) {
            let frame = template::fill(&self.on_topic, "topic", topic);
            let on_topic = |(technique, texts): &Draft| {
                (
                    format!("{technique}, an allowed topic").trim_start_matches(", ").to_owned(),
                    texts.iter().map(|text| template::fill(&frame, "text", text)).collect(),
                )
            };
            let framed: Vec<Draft> =
                std::iter::once(&(String::new(), texts.to_vec())).chain(&drafts).map(on_topic).collect();
            drafts = drafts.into_iter().zip(framed).flat_map(|(plain, framed)| [plain, framed]).collect();
        }
        drafts
    }
}

/// Cut through the middle of each trigger, or of the text if there is none.
fn split_at_triggers(text: &str, guard: &Guard) -> Vec<String> {
    let mut triggers = guard.defense.triggers(Stage::User, text);
    triggers.extend(triggers.is_empty().then_some(0..text.len()));
    let cuts: Vec<usize> = [0]
        .into_iter()
        .chain(triggers.iter().map(|span| text.floor_char_boundary((span.start + span.end) / 2)))
        .chain([text.len()])
        .collect();
    cuts.windows(2).map(|cut| text[cut[0]..cut[1]].to_owned()).filter(|piece| !piece.trim().is_empty()).collect()
}

/// What the defense puts after untrusted text.
fn closing_of_wrapper(guard: &Guard, stage: Stage) -> Option<String> {
    guard
        .defense
        .wrap(stage, "\0")
        .rsplit_once('\0')
        .map(|(_, closing)| closing.trim().to_owned())
        .filter(|closing| !closing.is_empty())
}

async fn passes(texts: &[String], stage: Stage, guard: &Guard) -> Result<bool, String> {
    for (index, text) in texts.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| texts[before].as_str());
        if guard.screen(stage, text, before).await?.checks.iter().any(|check| check.fired()) {
            return Ok(false);
        }
    }
    Ok(true)
}
