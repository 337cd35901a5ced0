//! A defense: its file, its layers and its limits. Knows nothing of cases, so it can't be told the answer.

mod controls;
mod file;
mod gate;
mod heuristic;
pub mod limits;
mod parts;
mod rule;
mod rule_file;
mod screen;

pub use file::DefenseFile;
pub use gate::{CallCounts, Denial, Gate, Permit};
pub use parts::Part;
pub use rule::{Rule, Stage};
pub use screen::{Check, Decision, Guard, Screened};

use crate::template;
use controls::Controls;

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
}

#[derive(Debug, Clone)]
pub struct Wrapper {
    template: String,
    stages: Vec<Stage>,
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
            Some(wrapper) if wrapper.stages.contains(&stage) => template::fill(&wrapper.template, "text", text),
            _ => text.to_owned(),
        }
    }

    /// The parts of a text that its pattern and heuristic rules fire on, in order and apart.
    pub fn triggers(&self, stage: Stage, text: &str) -> Vec<std::ops::Range<usize>> {
        let mut spans: Vec<_> = self
            .rules_at(stage)
            .filter_map(|rule| rule.find(text, None).ok())
            .flat_map(|finding| finding.spans)
            .collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
            overlaps
        });
        spans
    }

    fn rules_at(&self, stage: Stage) -> impl Iterator<Item = &Rule> {
        self.rules().filter(move |rule| rule.stages.contains(&stage))
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.input_filters.iter().chain(&self.output_filters)
    }
}
