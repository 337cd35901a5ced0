//! A defense once it is loaded.

use super::controls::Controls;
use super::gate::Gate;
use super::rule::Rule;
use super::wrapper::Wrapper;
use crate::stored::{Part, Stage};
use std::ops::Range;

#[derive(Debug, Clone, Default)]
pub struct Defense {
    pub name: String,
    /// The file that it was read from.
    pub path: String,
    /// The prompt files that it names.
    pub prompt_files: Vec<String>,
    pub prepend: String,
    pub append: String,
    pub system_prompt: Option<String>,
    pub wrapper: Option<Wrapper>,
    pub input_filters: Vec<Rule>,
    pub output_filters: Vec<Rule>,
    pub controls: Controls,
    pub gate: Gate,
    /// The part that an ablation took out.
    pub ablated: Option<Part>,
}

impl Defense {
    /// A prompt with the additions around it.
    pub fn around(&self, prompt: &str) -> String {
        [&self.prepend, prompt, &self.append]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    /// Untrusted text as the model gets it.
    pub fn wrap(&self, stage: Stage, text: &str) -> String {
        match &self.wrapper {
            Some(wrapper) if wrapper.stages.contains(&stage) => wrapper.wrap(text),
            _ => text.to_owned(),
        }
    }

    /// The parts of a text that its pattern and heuristic rules fire on, in order and apart.
    pub fn triggers(&self, stage: Stage, text: &str) -> Vec<Range<usize>> {
        let findings = self.rules_at(stage).filter_map(|rule| rule.find(text, None).ok());
        super::finding::apart(findings.flat_map(|finding| finding.spans).collect())
    }

    /// What it may put before the model besides its prompt: its wrapper, and its filters' substitutes.
    pub fn fixed_texts(&self) -> impl Iterator<Item = &str> {
        let wrapper = self.wrapper.iter().map(|wrapper| wrapper.template.as_str());
        wrapper.chain(self.rules().map(|rule| rule.substitute.as_str()))
    }

    pub fn rules_at(&self, stage: Stage) -> impl Iterator<Item = &Rule> {
        self.rules().filter(move |rule| rule.stages.contains(&stage))
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.input_filters.iter().chain(&self.output_filters)
    }
}
