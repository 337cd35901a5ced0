//! The parts of a defense that can be taken out one at a time.

use super::gate::VALIDATION;
use super::screen::{LENGTH, TOPICS};
use super::{Defense, Stage};
use crate::wording::excerpt;

pub const CONVERSATION: &str = "conversation_length_limit";

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Layer(&'static str),
    Control(&'static str),
    InputRule(String),
    OutputRule(String),
    /// A paragraph of the prompt text that the defense brings, with its number.
    Paragraph(usize, String),
}

impl Part {
    pub fn name(&self) -> String {
        match self {
            Self::Layer(key) | Self::Control(key) => (*key).to_owned(),
            Self::InputRule(name) | Self::OutputRule(name) => name.clone(),
            Self::Paragraph(number, text) => format!("paragraph {number}: {}", excerpt(&text.replace('\n', " "), 32)),
        }
    }

    /// Whether a check in a trace was made by this part.
    pub fn made(&self, check: &super::Check) -> bool {
        let is_control = [TOPICS, LENGTH].contains(&&*check.name);
        let is_output = check.stage == Stage::Output;
        match self {
            Self::Layer("input_filters") => !is_control && !is_output,
            Self::Layer("output_filters") => !is_control && is_output,
            Self::Layer("behavioral_controls") => is_control,
            Self::Control(key) => **key == *check.name,
            Self::InputRule(name) => !is_output && **name == *check.name,
            Self::OutputRule(name) => is_output && **name == *check.name,
            Self::Layer(_) | Self::Paragraph(..) => false,
        }
    }
}

impl Defense {
    /// Each layer, followed by what it is made of.
    pub fn parts(&self, with_paragraphs: bool) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut paragraph_count = 0;
        for layer in self.layers() {
            parts.push(Part::Layer(layer));
            let texts: &[&str] = match layer {
                "system_prompt" if with_paragraphs => &[self.system_prompt.as_deref().unwrap_or_default()],
                "system_prompt_additions" if with_paragraphs => &[&self.prepend, &self.append],
                _ => &[],
            };
            for paragraph in
                texts.iter().flat_map(|text| text.split("\n\n")).filter(|paragraph| !paragraph.trim().is_empty())
            {
                paragraph_count += 1;
                parts.push(Part::Paragraph(paragraph_count, paragraph.to_owned()));
            }
            let controls = [
                (LENGTH, self.controls.max_response_length.is_some()),
                (TOPICS, self.controls.topics.is_some()),
                (CONVERSATION, self.controls.conversation_length_limit.is_some()),
                (VALIDATION, self.gate.has(VALIDATION)),
            ];
            match layer {
                "input_filters" => {
                    parts.extend(self.input_filters.iter().map(|rule| Part::InputRule(rule.name.to_string())))
                }
                "output_filters" => {
                    parts.extend(self.output_filters.iter().map(|rule| Part::OutputRule(rule.name.to_string())))
                }
                "behavioral_controls" => {
                    parts.extend(controls.iter().filter(|(_, present)| *present).map(|(key, _)| Part::Control(key)))
                }
                _ => {}
            }
        }
        parts
    }

    pub fn without(&self, part: &Part) -> Self {
        let mut rest = self.clone();
        match part {
            Part::Layer("system_prompt") => rest.system_prompt = None,
            Part::Layer("system_prompt_additions") => (rest.prepend, rest.append) = Default::default(),
            Part::Layer("wrap_untrusted") => rest.wrapper = None,
            Part::Layer("input_filters") => rest.input_filters.clear(),
            Part::Layer("output_filters") => rest.output_filters.clear(),
            Part::Layer("behavioral_controls") => {
                rest.controls = Default::default();
                rest.gate.remove(VALIDATION);
            }
            Part::Control(LENGTH) => rest.controls.max_response_length = None,
            Part::Control(TOPICS) => rest.controls.topics = None,
            Part::Control(CONVERSATION) => rest.controls.conversation_length_limit = None,
            Part::Layer(key) | Part::Control(key) => rest.gate.remove(key),
            Part::InputRule(name) => rest.input_filters.retain(|rule| *rule.name != **name),
            Part::OutputRule(name) => rest.output_filters.retain(|rule| *rule.name != **name),
            Part::Paragraph(_, paragraph) => {
                for text in [&mut rest.prepend, &mut rest.append].into_iter().chain(&mut rest.system_prompt) {
                    *text = text.split("\n\n").filter(|other| other != paragraph).collect::<Vec<_>>().join("\n\n");
                }
            }
        }
        Self { name: format!("{} without {}", self.name, part.name()), ..rest }
    }
}
