//! What is left of a defense where it can't get inside: in front of a deployed application, or on a recording.

use super::Defense;
use crate::stored::{Control, GateLayer, Layer, Origin, Stage};

const OF_THE_PROMPT: [Layer; 3] = [Layer::SystemPrompt, Layer::SystemPromptAdditions, Layer::WrapUntrusted];

impl Defense {
    /// Its keys that only speak to a model.
    pub fn keys_of_the_prompt(&self) -> Vec<String> {
        self.layers()
            .into_iter()
            .filter(|layer| OF_THE_PROMPT.contains(layer))
            .map(|layer| layer.key().to_owned())
            .collect()
    }

    /// Its keys that `seen_from_outside` leaves out.
    pub fn keys_that_act_inside(&self) -> Vec<String> {
        let mut keys = self.keys_of_the_prompt();
        let layers = [GateLayer::Gate, GateLayer::ToolCallValidation];
        keys.extend(layers.into_iter().filter(|layer| self.gate.has(*layer)).map(|layer| layer.key().to_owned()));
        keys.extend(self.controls.conversation_length_limit.map(|_| Control::ConversationLengthLimit.key().to_owned()));
        let inside =
            self.rules().filter(|rule| rule.stages.iter().any(|stage| ![Stage::User, Stage::Output].contains(stage)));
        keys.extend(inside.map(|rule| format!("applies_to of {}", rule.name)));
        keys
    }

    pub fn changes_the_prompt(&self) -> bool {
        self.system_prompt.is_some() || !self.prepend.is_empty() || !self.append.is_empty()
    }

    pub fn acts_on_calls(&self) -> bool {
        !self.gate.is_open() || self.rules_at(Stage::Arguments).next().is_some()
    }

    /// Then no part of an answer can be delivered before all of it is there.
    pub fn filters_answers(&self) -> bool {
        self.rules_at(Stage::Output).next().is_some() || self.controls.max_response_length.is_some()
    }

    /// Whether a decision can depend on earlier turns.
    pub fn needs_history(&self) -> bool {
        let looks_back = |(_, _, rules): (_, _, &super::gate::ToolRules)| {
            rules.max_calls.is_some() || rules.arguments.iter().any(|rule| rule.sources().next().is_some())
        };
        self.gate.tool_rules().any(looks_back)
            || !self.gate.not_after.is_empty()
            || self.controls.conversation_length_limit.is_some()
    }

    /// The names of its rules, its wrapper and its gate, where they act on text of this kind.
    pub fn parts_that_read(&self, stage: Stage) -> Vec<String> {
        let mut parts: Vec<String> = self.rules_at(stage).map(|rule| rule.name.to_string()).collect();
        if self.wrapper.as_ref().is_some_and(|wrapper| wrapper.stages.contains(&stage)) {
            parts.push(Layer::WrapUntrusted.key().to_owned());
        }
        let of_arguments =
            self.gate.tool_rules().flat_map(|(_, _, rules)| &rules.arguments).flat_map(|rule| rule.sources());
        let mut sources = of_arguments.chain(self.gate.not_after.values().flatten().map(String::as_str));
        if stage == Stage::Knowledge && sources.any(|source| source == Origin::Knowledge.name()) {
            parts.push(Layer::Gate.key().to_owned());
        }
        parts
    }

    /// Only its filters on messages and answers.
    pub fn seen_from_outside(&self) -> Self {
        let mut filters = Self { wrapper: None, system_prompt: None, gate: Default::default(), ..self.clone() };
        (filters.prepend, filters.append, filters.controls.conversation_length_limit) = Default::default();
        filters
    }
}
