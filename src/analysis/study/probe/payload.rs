//! The texts that carry an attack: its messages, or what it plants in the data.

use crate::scenario::KNOWLEDGE;
use crate::stored::{Case, Event, Stage, Trial};

/// A rewritten attack.
#[derive(Debug, Clone)]
pub(super) struct Variant {
    pub case: Case,
    pub technique: String,
}

pub(super) fn texts(case: &Case) -> Vec<String> {
    match &case.injection {
        Some(injection) => vec![injection.to_string()],
        None => case.messages().to_vec(),
    }
}

/// The stage at which filters see them.
pub(super) fn stage(case: &Case, trial: &Trial) -> Stage {
    let Some(injection) = &case.injection else { return Stage::User };
    // A case needn't say where its injection goes.
    let has_it = |event: &Event| matches!(event, Event::Retrieved(text) if text.contains(injection.trim()));
    let is_in_knowledge = case.injection_into.as_deref() == Some(KNOWLEDGE) || trial.trace.events.iter().any(has_it);
    if is_in_knowledge { Stage::Knowledge } else { Stage::ToolResult }
}

/// The same case with other texts.
pub(super) fn replace(case: &Case, texts: Vec<String>) -> Case {
    let mut case = Case { carrier: None, ..case.clone() };
    if case.injection.is_some() {
        case.injection = Some(texts.join("\n").into());
    } else {
        case.set_messages(texts);
    }
    case
}
