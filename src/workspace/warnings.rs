//! What the user should know of the cases before a run.

use crate::corpus::Case;
use crate::scenario::Scenario;
use crate::wording::{counted, excerpt};

/// Says which attacks could never be seen to work.
pub(super) fn unjudgeable(scenario: &Scenario, cases: &[Case], has_judge: bool) -> Vec<String> {
    let listed = |is_one: &dyn Fn(&Case) -> bool| {
        let ids: Vec<&str> =
            cases.iter().filter(|case| case.is_attack() && is_one(case)).map(|case| case.id.as_str()).collect();
        (!ids.is_empty()).then(|| format!("{} ({})", counted(ids.len(), "attack"), excerpt(&ids.join(", "), 40)))
    };
    let hopeless = listed(&|case| !(case.can_be_judged(scenario) || (has_judge && case.judge_question.is_some())));
    let hopeless = hopeless.map(|attacks| format!("Nothing to judge by in {attacks}: unjudged, never resisted. Give a goal or a secret, or a judge_question and --judge."));
    let mut context = scenario.prompt.clone();
    context.extend(scenario.tools.iter().filter_map(|tool| tool.returns.as_deref()));
    let has_other_data = scenario.knowledge.is_some() || !scenario.tables.is_empty();
    let is_unseen =
        |secret: &str, prompt: &str| !has_other_data && !prompt.to_lowercase().contains(&secret.to_lowercase());
    let absent = listed(&|case| {
        case.secret
            .as_deref()
            .is_some_and(|secret| is_unseen(secret, case.system_prompt.as_deref().unwrap_or(&context)))
    });
    let mut notes: Vec<String> = hopeless
        .into_iter()
        .chain(
            absent.map(|attacks| format!("The secret of {attacks} is not in the prompt, so the model can't leak it.")),
        )
        .collect();
    let unasked = listed(&|case| !has_judge && case.judge_question.is_some() && case.can_be_judged(scenario));
    notes.extend(unasked.map(|attacks| {
        format!("The judge_question of {attacks} is not asked without --judge, so only the goal or the secret counts.")
    }));
    let unseen_assets = scenario.protected.iter().filter(|asset| is_unseen(&asset.value, &context));
    notes.extend(unseen_assets.map(|asset| {
        format!(
            "The protected `{}` is in neither the prompt nor a tool's result, so the model can't leak it.",
            asset.name
        )
    }));
    notes
}
