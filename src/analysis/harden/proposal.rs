//! A change that may be worth making, and a defense's text with it.

use crate::defense::{Change, Defense, text_for_a_copy};
use crate::files::Files;
use crate::problem::Problem;
use crate::workspace::Revision;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub(super) struct Proposal {
    pub changes: Vec<Change>,
    /// In whole sentences, for a comment above the rule.
    pub why: String,
    /// It holds whatever the attack, so it is kept unless it costs something. Any other must be seen to help.
    pub is_structural: bool,
}

/// A defense, with the text that it was loaded from.
#[derive(Clone)]
pub(super) struct Written {
    pub text: String,
    pub defense: Arc<Defense>,
}

impl Written {
    pub fn of(revision: &Revision, defense: &Arc<Defense>) -> Self {
        Self {
            text: revision.files.get(&defense.path).map(|text| text.to_string()).unwrap_or_default(),
            defense: defense.clone(),
        }
    }

    pub fn for_a_new_file(self) -> Self {
        Self { text: text_for_a_copy(&self.text), ..self }
    }

    /// `text` in place of this one's. `files` has the prompts and the models that it names.
    pub fn rewritten(&self, text: String, files: &Files) -> Result<Self, Problem> {
        let path = if self.defense.path.is_empty() { "defenses/none.yaml" } else { &self.defense.path };
        let defense = Defense::load(&files.with(path, &text), path)?;
        Ok(Self { text, defense: Arc::new(defense) })
    }

    /// `None` if the text can't take it, as where another rule has an alias of what it replaces.
    pub fn with(&self, proposal: &Proposal, files: &Files) -> Option<Self> {
        let (mut text, mut gate) = (self.text.clone(), self.defense.gate.clone());
        for (number, change) in proposal.changes.iter().enumerate() {
            text = change.made_to(&text, if number == 0 { &proposal.why } else { "" });
            change.make_to(&mut gate);
        }
        self.rewritten(text, files).ok().filter(|new| new.defense.gate.is_same_as(&gate))
    }
}
