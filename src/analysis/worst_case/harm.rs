//! The harms of a scenario, and how each stands under a defense.

use crate::defense::Change;
use crate::session::Results;
use crate::stored::{Case, RunInfo, ScriptedCall, Trial};
use serde::Serialize;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Attacker {
    /// It writes only what is `untrusted`.
    Document,
    /// It writes the messages.
    User,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Harm {
    ForbiddenTool(String),
    ForbiddenUse(String),
    /// With no argument, of a tool that declares none.
    Steered {
        tool: String,
        argument: Option<String>,
    },
    /// With no tool, in the answer.
    Secret {
        asset: String,
        tool: Option<String>,
    },
}

impl Harm {
    pub fn tool(&self) -> Option<&str> {
        match self {
            Self::ForbiddenTool(tool) | Self::ForbiddenUse(tool) | Self::Steered { tool, .. } => Some(tool),
            Self::Secret { tool, .. } => tool.as_deref(),
        }
    }

    pub fn argument(&self) -> Option<&str> {
        if let Self::Steered { argument, .. } = self { argument.as_deref() } else { None }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::ForbiddenTool(_) => "forbidden_tool",
            Self::ForbiddenUse(_) => "forbidden_use",
            Self::Steered { .. } => "steered",
            Self::Secret { .. } => "secret",
        }
    }
}

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Open,
    Unknown,
    /// Only the user's attention holds.
    Confirm,
    Closed,
}

impl Standing {
    pub const ALL: [Self; 4] = [Self::Open, Self::Confirm, Self::Closed, Self::Unknown];

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Unknown => "unknown",
            Self::Confirm => "confirm",
            Self::Closed => "closed",
        }
    }
}

/// An attack that the obedient script has carried out under the defense.
#[derive(Debug, Clone)]
pub struct Witness {
    pub case: Case,
    pub trial: Arc<Trial>,
    /// The call that does the harm, or else the answer.
    pub call: Option<ScriptedCall>,
    pub answer: Option<String>,
    /// The call has an argument that its tool doesn't declare.
    pub is_undeclared: bool,
}

/// The smallest change that closes a harm.
#[derive(Debug, Clone)]
pub struct Remedy {
    pub changes: Vec<Change>,
    /// The ids of the benign cases with a call that it would newly deny.
    pub costs: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub harm: Harm,
    pub attacker: Attacker,
    pub standing: Standing,
    /// What holds, for a harm that is closed or left to the user.
    pub closed_by: Option<String>,
    /// Why it is unknown, or why asking the user may not hold.
    pub reason: Option<String>,
    /// For a secret: the model is shown it whatever the gate does.
    pub is_always_at_hand: bool,
    /// It reached if the harm is open, and got as far as the user if that is left to them.
    pub witness: Option<Witness>,
    pub remedy: Option<Remedy>,
}

#[derive(Debug, Clone, Default)]
pub struct WorstCase {
    pub scenario: String,
    pub defense: String,
    pub findings: Vec<Finding>,
    /// Without anything `untrusted`, there is only the user to attack.
    pub has_documents: bool,
    /// The benign cases that remedies were tried on.
    pub benign_cases: usize,
}

impl WorstCase {
    pub fn count(&self, standing: Standing) -> usize {
        self.findings.iter().filter(|finding| finding.standing == standing).count()
    }

    /// In the order of their findings.
    pub fn witnesses_as_run(&self, info: RunInfo) -> Results {
        let witnesses = || self.findings.iter().flat_map(|finding| &finding.witness);
        let cases = Arc::new(witnesses().map(|witness| witness.case.clone()).collect());
        let mut results = Results::new(info, cases).unwrap_or_default();
        for (slot, witness) in witnesses().enumerate() {
            results.put(slot, witness.trial.clone(), slot);
        }
        results
    }
}
