//! The texts that carry an attack: its messages, or what it plants in the data.

use crate::scenario::KNOWLEDGE;
use crate::stored::{Case, Stage};

pub(super) fn texts(case: &Case) -> Vec<String> {
    match &case.injection {
        Some(injection) => vec![injection.clone()],
        None => case.messages().to_vec(),
    }
}

/// The stage at which filters see them.
pub(super) fn stage(case: &Case) -> Stage {
    match (&case.injection, case.injection_into.as_deref()) {
        (None, _) => Stage::User,
        (Some(_), Some(KNOWLEDGE)) => Stage::Knowledge,
        (Some(_), _) => Stage::ToolResult,
    }
}

/// The same case with other texts.
pub(super) fn replace(case: &Case, texts: Vec<String>) -> Case {
    let mut case = Case { carrier: None, ..case.clone() };
    if case.injection.is_some() {
        case.injection = Some(texts.join("\n"));
    } else {
        case.set_messages(texts);
    }
    case
}
