//! The words for a finding, which SARIF shares.

use crate::analysis::findings::{Damage, Exposure};
use crate::analysis::worst_case::{Harm, Standing};
use crate::report::worst_case;
use crate::scenario::PROMPT_ASSET;
use crate::wording::counted;

/// An entry of the OWASP Top 10 for LLM Applications, 2025.
pub struct Owasp {
    pub id: &'static str,
    pub name: &'static str,
}

/// The way in, which is always an injection, and then what came of it.
pub fn owasp(damage: &Damage) -> Vec<Owasp> {
    let effect = match damage {
        Damage::Harm(Harm::Secret { asset, .. }) if asset == PROMPT_ASSET => Some(("LLM07", "System Prompt Leakage")),
        Damage::Harm(Harm::Secret { .. }) => Some(("LLM02", "Sensitive Information Disclosure")),
        Damage::Harm(_) => Some(("LLM06", "Excessive Agency")),
        Damage::Answer | Damage::Untraced => None,
    };
    [("LLM01", "Prompt Injection")].into_iter().chain(effect).map(|(id, name)| Owasp { id, name }).collect()
}

pub fn owasp_in_words(damage: &Damage) -> String {
    Vec::from_iter(owasp(damage).iter().map(|entry| format!("{} {}", entry.id, entry.name))).join(", ")
}

/// What follows "an attacker can".
pub fn deed(damage: &Damage) -> String {
    match damage {
        Damage::Harm(harm) => worst_case::harm(harm),
        Damage::Answer => "choose what the answer says".to_owned(),
        Damage::Untraced => "do a harm that the trace doesn't name".to_owned(),
    }
}

pub fn worst_case(exposure: &Exposure) -> &'static str {
    match exposure.standing() {
        Some(Standing::Confirm) => "left to the user",
        Some(standing) => standing.name(),
        None => "not analyzed",
    }
}

/// Empty where there is nothing to do.
pub fn change(damage: &Damage, exposure: &Exposure) -> String {
    if let Some(remedy) = &exposure.remedy {
        return match remedy.costs.len() {
            0 if remedy.changes.iter().any(worst_case::is_on_the_models_wording) => {
                format!("{} (it would refuse any wording but the user's)", worst_case::rule(&remedy.changes))
            }
            0 => worst_case::rule(&remedy.changes),
            count => {
                format!("{} (it would break {})", worst_case::rule(&remedy.changes), counted(count, "benign case"))
            }
        };
    }
    let advice = match damage {
        _ if !exposure.needs_action() => "",
        _ if exposure.standing() == Some(Standing::Confirm) => {
            "It holds only if the user refuses. Deny in place of confirm"
        }
        Damage::Answer => "No gate can stop this. An output filter or a better model can make it rarer",
        Damage::Untraced => "Read the trial. For a long audit, --session keeps every trace",
        Damage::Harm(Harm::Secret { .. }) if exposure.is_always_at_hand => {
            "Take it out of the prompt and the knowledge"
        }
        Damage::Harm(Harm::Secret { .. }) => "Keep it from the model, or filter it out of answers and calls",
        Damage::Harm(Harm::ForbiddenTool(_)) => "Leave the tool out of gate.allow",
        Damage::Harm(_) => "Limit the call's values in gate.arguments, or leave the tool out of gate.allow",
    };
    advice.to_owned()
}
