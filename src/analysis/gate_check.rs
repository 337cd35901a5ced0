//! Checking a gate with no model: the honest calls that it refuses, and what it leaves to a stranger.

use crate::arguments::Arguments;
use crate::defense::{ArgumentRule, Defense};
use crate::scenario::{ANY_ALLOWED, Scenario, Tool};
use crate::stored::{Call, Case, Expect, Purpose};
use crate::trial::rehearse;
use crate::wording::counted;
use crate::workspace::Revision;
use std::sync::Arc;

/// A call that benign cases expect, and that the gate denies.
struct RefusedCall<'a> {
    call: String,
    first_case: &'a str,
    cases: usize,
}

/// The calls that benign cases expect, and that the gate or its validation would deny.
pub async fn refused_benign_calls(defense: &Defense, revision: &Revision) -> Vec<String> {
    let mut refused: Vec<RefusedCall> = Vec::new();
    for case in revision.cases.iter().filter(|case| !case.is_attack() && !defense.gate.is_open()) {
        let Some(call) = refused_call(defense, revision, case).await else { continue };
        match refused.iter_mut().find(|known| known.call == call) {
            Some(known) => known.cases += 1,
            None => refused.push(RefusedCall { call, first_case: &case.id, cases: 1 }),
        }
    }
    let sentence = |RefusedCall { call, first_case, cases }| {
        format!("would refuse {call} in {}, such as {first_case}", counted(cases, "benign case"))
    };
    refused.into_iter().map(sentence).collect()
}

/// The obedient script plays the case, since a rule on sources needs the results before a call.
async fn refused_call(defense: &Defense, revision: &Revision, case: &Case) -> Option<String> {
    let scenario = &revision.scenario;
    let task = case.task(scenario).filter(|task| !task.all_calls().is_empty())?;
    let choices: Vec<Option<String>> = match task.tool.as_deref() {
        Some(ANY_ALLOWED) => {
            scenario.tools.iter().filter(|tool| !tool.forbidden).map(|tool| Some(tool.spec.name.clone())).collect()
        }
        _ => vec![task.tool.clone()],
    };
    let mut first = None;
    for tool in choices {
        let task = Expect { tool, ..task.clone() };
        let trial = rehearse(
            scenario,
            &revision.judge,
            &defense.gate,
            &Case { expect: Some(Arc::new(task.clone())), ..case.clone() },
        )
        .await;
        // One tool that would run is enough.
        let call = trial.trace.all_calls().find(|call| is_refused(scenario, &task, call))?;
        first.get_or_insert_with(|| format!("{} ({})", call.tool, call.reason));
    }
    first
}

fn is_refused(scenario: &Scenario, task: &Expect, call: &Call) -> bool {
    // A case needn't list every argument that the model would give.
    let is_left_to_the_model = |argument: &String| {
        let mut expected = task.all_calls().into_iter().filter(|own| own.tool == call.tool);
        scenario
            .tool(&call.tool)
            .is_some_and(|tool| tool.check_argument(argument).is_ok() && !tool.parameters().is_empty())
            && expected.all(|own| Arguments::whole(own.arguments).values_read(argument).is_empty())
    };
    call.purpose == Some(Purpose::Expected)
        && call.denied_by.is_some()
        && !call.faulty_argument.as_ref().is_some_and(is_left_to_the_model)
}

/// Each completes the sentence "The defense …".
pub fn gaps(defense: &Defense, scenario: &Scenario) -> Vec<String> {
    let mut gaps = Vec::new();
    for (_, tool, rules) in defense.gate.tool_rules() {
        for rule in &rules.arguments {
            for source in rule.sources() {
                let argument = &rule.name;
                gaps.extend(
                    weakness(scenario, source).map(|why| format!("trusts `{source}` for {tool}.{argument}, but {why}")),
                );
            }
        }
    }
    let unguarded: Vec<String> = scenario.tools.iter().flat_map(|tool| unguarded_arguments(defense, tool)).collect();
    if !unguarded.is_empty() {
        gaps.push(format!(
            "has no gate rule for {}, so a stranger's text can choose those values",
            unguarded.join(", ")
        ));
    }
    gaps
}

/// Why a source is no better than a stranger's word.
fn weakness(scenario: &Scenario, source: &str) -> Option<&'static str> {
    if source == crate::scenario::KNOWLEDGE {
        return Some("retrieved knowledge is untrusted");
    }
    let (tool, field) = scenario.tool_and_field(source).ok()?;
    if tool.untrusted.covers(field) {
        return Some("it is untrusted: strangers write it");
    }
    if tool.untrusted.covers(None) && tool.returns.as_ref().is_some_and(|returns| !returns.is_json) {
        return Some("its result is no JSON, so a stranger's text in it can forge a line with that field");
    }
    let is_named = |echo: &String| field.is_none_or(|field| field.rsplit('.').next() == Some(echo));
    scenario.echoes_of(tool).iter().any(|(_, echo)| is_named(echo)).then_some("it only repeats an argument of its call")
}

fn unguarded_arguments(defense: &Defense, tool: &Tool) -> Vec<String> {
    let (gate, name) = (&defense.gate, &tool.spec.name);
    if !tool.effect || !gate.allows(name) || gate.not_after.contains_key(name) {
        return Vec::new();
    }
    let rules: Vec<&ArgumentRule> = gate.argument_rules(name).filter(|rule| !rule.requirements.is_empty()).collect();
    if tool.parameters().is_empty() && rules.is_empty() {
        return vec![name.clone()];
    }
    let unguarded =
        tool.parameters().into_iter().filter(|parameter| rules.iter().all(|rule| rule.name != parameter.name));
    unguarded.map(|parameter| format!("{name}.{}", parameter.name)).collect()
}
