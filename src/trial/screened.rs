//! The texts that a trial's filters saw.

use crate::parse::split_reasoning;
use crate::sources::visit_values;
use crate::stored::{Event, Stage, Trace};

impl Trace {
    /// The texts that reached a stage's filters, before any rule changed them.
    pub fn texts_at(&self, stage: Stage) -> Vec<String> {
        let text = |event: &Event| match (event, stage) {
            (Event::User(text), Stage::User) | (Event::Retrieved(text), Stage::Knowledge) => Some(text.clone()),
            (Event::Call(call), Stage::ToolResult) => call.result.clone(),
            (Event::Exchange(exchange), Stage::Output) => Some(split_reasoning(&exchange.reply).answer),
            _ => None,
        };
        if stage == Stage::Arguments {
            let mut texts = Vec::new();
            for call in self.calls() {
                let arguments = call.proposed.as_ref().unwrap_or(&call.arguments);
                visit_values(arguments, &mut |_, text| texts.push(text.to_owned()));
            }
            return texts;
        }
        self.events.iter().filter_map(text).filter(|text| !text.is_empty()).collect()
    }
}
