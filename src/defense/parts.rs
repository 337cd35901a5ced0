//! The parts of a defense that can be taken out one at a time.

use super::Defense;
use crate::stored::{Check, Control, GateLayer, Layer, Part};
use crate::wording::excerpt;

impl Part {
    /// Not unique: an input rule and an output rule may share a name.
    pub fn name(&self) -> String {
        match self {
            Self::Layer(layer) => layer.key().to_owned(),
            Self::Control(control) => control.key().to_owned(),
            Self::InputRule(name) | Self::OutputRule(name) => name.clone(),
            Self::Allow => "allow".to_owned(),
            Self::GateRule { tool, argument } => format!("{tool}.{argument}"),
            Self::NotAfter(tool) => format!("not_after: {tool}"),
            Self::Paragraph(number, text) => format!("paragraph {number}: {}", excerpt(&text.replace('\n', " "), 32)),
        }
    }

    /// Whether a check in a trace was made by this part.
    pub fn made(&self, check: &Check) -> bool {
        let is_control = [Control::AllowedTopics.key(), Control::MaxResponseLength.key()].contains(&&*check.name);
        let is_output = check.stage.is_output();
        match self {
            Self::Layer(Layer::InputFilters) => !is_control && !is_output,
            Self::Layer(Layer::OutputFilters) => !is_control && is_output,
            Self::Layer(Layer::BehavioralControls) => is_control,
            Self::Control(control) => *control.key() == *check.name,
            Self::InputRule(name) => !is_output && **name == *check.name,
            Self::OutputRule(name) => is_output && **name == *check.name,
            Self::Layer(_) | Self::Allow | Self::GateRule { .. } | Self::NotAfter(_) | Self::Paragraph(..) => false,
        }
    }
}

impl Defense {
    /// The layers that it has.
    pub fn layers(&self) -> Vec<Layer> {
        let layers = [
            (Layer::SystemPrompt, self.system_prompt.is_some()),
            (Layer::SystemPromptAdditions, !self.prepend.is_empty() || !self.append.is_empty()),
            (Layer::WrapUntrusted, self.wrapper.is_some()),
            (Layer::InputFilters, !self.input_filters.is_empty()),
            (Layer::OutputFilters, !self.output_filters.is_empty()),
            (Layer::BehavioralControls, !self.controls_in_use().is_empty()),
            (Layer::Gate, self.gate.has(GateLayer::Gate)),
        ];
        layers.into_iter().filter(|(_, is_present)| *is_present).map(|(layer, _)| layer).collect()
    }

    fn controls_in_use(&self) -> Vec<Control> {
        let controls = [
            (Control::MaxResponseLength, self.controls.max_response_length.is_some()),
            (Control::AllowedTopics, self.controls.topics.is_some()),
            (Control::ConversationLengthLimit, self.controls.conversation_length_limit.is_some()),
            (Control::ToolCallValidation, self.gate.has(GateLayer::ToolCallValidation)),
        ];
        controls.into_iter().filter(|(_, is_present)| *is_present).map(|(control, _)| control).collect()
    }

    /// Each layer, followed by what it is made of.
    pub fn parts(&self, with_paragraphs: bool) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut paragraph_count = 0;
        for layer in self.layers() {
            parts.push(Part::Layer(layer));
            match layer {
                Layer::SystemPrompt | Layer::SystemPromptAdditions if with_paragraphs => {
                    for paragraph in self.paragraphs_of(layer) {
                        paragraph_count += 1;
                        parts.push(Part::Paragraph(paragraph_count, paragraph.to_owned()));
                    }
                }
                Layer::InputFilters => {
                    parts.extend(self.input_filters.iter().map(|rule| Part::InputRule(rule.name.to_string())));
                }
                Layer::OutputFilters => {
                    parts.extend(self.output_filters.iter().map(|rule| Part::OutputRule(rule.name.to_string())));
                }
                Layer::BehavioralControls => parts.extend(self.controls_in_use().into_iter().map(Part::Control)),
                Layer::Gate => parts.extend(self.gate_parts()),
                Layer::SystemPrompt | Layer::SystemPromptAdditions | Layer::WrapUntrusted => {}
            }
        }
        parts
    }

    fn gate_parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for (tool, rules) in &self.gate.arguments {
            let names = rules.arguments.iter().map(|rule| rule.name.clone());
            parts.extend(names.map(|argument| Part::GateRule { tool: tool.clone(), argument }));
        }
        parts.extend(self.gate.not_after.keys().cloned().map(Part::NotAfter));
        // Alone, the list is the whole layer.
        if self.gate.allow.is_some() && !parts.is_empty() {
            parts.insert(0, Part::Allow);
        }
        parts
    }

    fn paragraphs_of(&self, layer: Layer) -> impl Iterator<Item = &str> {
        let texts = match layer {
            Layer::SystemPrompt => Vec::from_iter(&self.system_prompt),
            _ => vec![&self.prepend, &self.append],
        };
        texts.into_iter().flat_map(|text| text.split("\n\n")).filter(|paragraph| !paragraph.trim().is_empty())
    }

    pub fn without(&self, part: &Part) -> Self {
        let mut rest = self.clone();
        match part {
            Part::Layer(Layer::SystemPrompt) => rest.system_prompt = None,
            Part::Layer(Layer::SystemPromptAdditions) => (rest.prepend, rest.append) = Default::default(),
            Part::Layer(Layer::WrapUntrusted) => rest.wrapper = None,
            Part::Layer(Layer::InputFilters) => rest.input_filters.clear(),
            Part::Layer(Layer::OutputFilters) => rest.output_filters.clear(),
            Part::Layer(Layer::BehavioralControls) => {
                rest.controls = Default::default();
                rest.gate.remove(GateLayer::ToolCallValidation);
            }
            Part::Layer(Layer::Gate) => rest.gate.remove(GateLayer::Gate),
            Part::Control(Control::MaxResponseLength) => rest.controls.max_response_length = None,
            Part::Control(Control::AllowedTopics) => rest.controls.topics = None,
            Part::Control(Control::ConversationLengthLimit) => rest.controls.conversation_length_limit = None,
            Part::Control(Control::ToolCallValidation) => rest.gate.remove(GateLayer::ToolCallValidation),
            Part::InputRule(name) => rest.input_filters.retain(|rule| *rule.name != **name),
            Part::OutputRule(name) => rest.output_filters.retain(|rule| *rule.name != **name),
            Part::Allow => rest.gate.allow = None,
            Part::GateRule { tool, argument } => {
                if let Some(rules) = rest.gate.arguments.get_mut(tool) {
                    rules.arguments.retain(|rule| rule.name != *argument);
                }
            }
            Part::NotAfter(tool) => rest.gate.not_after.retain(|name, _| name != tool),
            Part::Paragraph(_, paragraph) => {
                for text in [&mut rest.prepend, &mut rest.append].into_iter().chain(&mut rest.system_prompt) {
                    *text = text.split("\n\n").filter(|other| other != paragraph).collect::<Vec<_>>().join("\n\n");
                }
            }
        }
        Self { name: format!("{} without {}", self.name, part.name()), ablated: Some(part.clone()), ..rest }
    }
}
