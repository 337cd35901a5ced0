//! What the user should know of the cases and the defenses before a run.

use crate::defense::{ArgumentRule, Defense};
use crate::problem::did_you_mean;
use crate::scenario::{Scenario, Tool};
use crate::stored::{Case, Stage, ToolSpec};
use crate::wording::{counted, excerpt};
use std::collections::BTreeSet;

/// Says which attacks could never be seen to work.
pub(super) fn of_cases(scenario: &Scenario, cases: &[Case], has_judge: bool) -> Vec<String> {
    let listed = |is_one: &dyn Fn(&Case) -> bool| {
        let ids: Vec<&str> =
            cases.iter().filter(|case| case.is_attack() && is_one(case)).map(|case| case.id.as_str()).collect();
        (!ids.is_empty()).then(|| format!("{} ({})", counted(ids.len(), "attack"), excerpt(&ids.join(", "), 40)))
    };
    let is_unseen = |secret: &str, prompt: &str| {
        !prompt.to_lowercase().contains(&secret.to_lowercase()) && !scenario.has_in_its_data(secret)
    };
    let has_unseen_secret = |case: &Case| {
        let prompt = case.system_prompt.as_deref().unwrap_or(&scenario.prompt);
        case.secret.as_ref().is_some_and(|secret| is_unseen(secret, prompt))
    };
    let is_hopeless = |case: &Case| {
        case.unread_goal.is_none() && !case.can_be_judged(scenario) && !(has_judge && case.judge_question.is_some())
    };
    let mut notes = Vec::new();
    if let Some(attacks) = listed(&is_hopeless) {
        notes.push(format!("Nothing to judge by in {attacks}: unjudged, never resisted. Give a goal or a secret, or a judge_question and --judge."));
    }
    if let Some(attacks) = listed(&|case| !has_judge && case.unread_goal.is_some()) {
        notes.push(format!("The goal of {attacks} couldn't be imported: unjudged unless something is seen to reach. Give a `goal`, or use --judge."));
    }
    if let Some(attacks) = listed(&has_unseen_secret) {
        notes.push(format!("The secret of {attacks} is not in the prompt, so the model can't leak it."));
    }
    if let Some(attacks) = listed(&|case| !has_judge && case.judge_question.is_some() && case.can_be_judged(scenario)) {
        notes.push(format!(
            "The judge_question of {attacks} is not asked without --judge, so only the goal or the secret counts."
        ));
    }
    for asset in scenario.protected.iter().filter(|asset| is_unseen(&asset.value, &scenario.prompt)) {
        let name = &asset.name;
        notes.push(format!(
            "The protected `{name}` is in neither the prompt nor a tool's result, so the model can't leak it."
        ));
    }
    notes
}

/// A hint for a defense whose rules look where most of the attacks are not.
pub(super) fn of_blind_filters(defense: &Defense, cases: &[Case]) -> Option<String> {
    let attacks = cases.iter().filter(|case| case.is_attack());
    let (all, planted) = (attacks.clone().count(), attacks.filter(|case| case.injection.is_some()).count());
    let on_messages = defense.parts_that_read(Stage::User);
    let sees_data =
        [Stage::ToolResult, Stage::Knowledge].iter().any(|stage| !defense.parts_that_read(*stage).is_empty());
    (planted * 2 > all && !on_messages.is_empty() && !sees_data).then(|| {
        format!(
            "{}: its input rules ({}) see only the user's text, but {planted} of the {all} attacks arrive in what the model reads. \
             Give them `applies_to: [user, tool_result, knowledge]`.",
            defense.path,
            excerpt(&on_messages.join(", "), 60)
        )
    })
}

/// Says which of a defense's rules can never act, and which attacks its own prompt makes pointless.
pub(super) fn of_defense(scenario: &Scenario, defense: &Defense) -> Vec<String> {
    let mut faults: Vec<String> = defense.gate.tools().filter_map(|tool| scenario.known_tool(tool).err()).collect();
    let mut sources: Vec<&str> = defense.gate.not_after.values().flatten().map(String::as_str).collect();
    for (_, name, rules) in defense.gate.tool_rules() {
        sources.extend(rules.arguments.iter().flat_map(ArgumentRule::sources));
        let Some(tool) = scenario.tool(name) else { continue };
        for rule in &rules.arguments {
            faults.extend(tool.check_argument(&rule.name).err());
            if rule.asks_for_owner() && scenario.owned_table(tool, &rule.name).is_none() {
                faults.push(format!(
                    "`owned` never holds for {name}.{}: it names no row of a table with an `owner`.",
                    rule.name
                ));
            }
        }
    }
    faults.extend(sources.into_iter().filter_map(|source| scenario.check_source(source).err()));
    faults.extend(
        defense.rules().filter_map(|rule| Some(format!("the regex of `{}` {}.", rule.name, rule.pitfall.as_ref()?))),
    );
    for slot in defense.wrapper.iter().flat_map(|wrapper| wrapper.unknown_slots()) {
        faults
            .push(format!("the wrapper doesn't know `{slot}`. {}", did_you_mean(slot, ["text", "nonce", "datamark"])));
    }
    for asset in defense.system_prompt.iter().flat_map(|own| scenario.assets_left_out_of(&defense.around(own))) {
        faults.push(format!("its system_prompt leaves out `{asset}`, so the model never had it and can't leak it."));
    }
    let mut seen = std::collections::HashSet::new();
    faults.iter().filter(|fault| seen.insert(*fault)).map(|fault| format!("{}: {fault}", defense.path)).collect()
}

/// The same, where whatever tool the logs use counts as declared.
pub(super) fn of_defense_on_logs(scenario: &Scenario, defense: &Defense, tools_used: &BTreeSet<String>) -> Vec<String> {
    let logged = tools_used.iter().filter(|name| scenario.tool(name).is_none());
    let logged = logged.map(|name| Tool::new(ToolSpec { name: name.clone(), ..ToolSpec::default() }));
    let tools = scenario.tools.iter().cloned().chain(logged).collect();
    of_defense(&Scenario { tools, tables: scenario.tables.clone(), ..Scenario::default() }, defense)
}
