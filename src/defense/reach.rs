//! What is left of a defense where it can't get inside: in front of a deployed application, or on a recording.

use super::Defense;
use crate::stored::{Control, GateLayer, Layer, Stage};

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

    /// Only its filters on messages and answers.
    pub fn seen_from_outside(&self) -> Self {
        let mut filters = Self { wrapper: None, system_prompt: None, gate: Default::default(), ..self.clone() };
        (filters.prepend, filters.append, filters.controls.conversation_length_limit) = Default::default();
        filters
    }
}
