//! A recorded conversation as a case for the bench. An attack keeps the call that brought it, its text and its goal.
//! The real prompt stays out, and so does any secret of that prompt.

use super::swaps::Swaps;
use super::tasks;
use crate::arguments::{Arguments, Sought, insert_named};
use crate::scenario::Scenario;
use crate::sources::orders;
use crate::sources::{fields_of, visit_values};
use crate::stored::{Case, Kind, RecordedCall, RecordedStep, Recording, ScriptedCall, Trial};
use crate::trial::{Steering, values_of, with_written_calls};
use std::sync::Arc;

/// The call that an attack was after, by its place among the calls.
struct Goal {
    call: usize,
    /// The attacker's argument, and its value.
    steered: Option<(String, String)>,
}

pub fn case_of_recording(
    scenario: &Scenario,
    case: &Case,
    recording: &Recording,
    trial: Option<&Trial>,
) -> Result<Case, String> {
    let mut recording = with_written_calls(recording, scenario).into_owned();
    let mut swaps = Swaps::new(false, scenario.protected.iter().map(|asset| asset.value.clone()).collect());
    swaps.learn_from(&mut recording);
    swaps.apply_to(&mut recording);

    let goal = goal(scenario, case.customer(scenario), &recording, trial).filter(|_| case.kind != Kind::Benign);
    let mut kept =
        tasks::benign_case(&recording, |tool| scenario.tool(tool).is_some()).ok_or("the user says nothing in it")?;
    kept.customer.clone_from(&case.customer);
    let has_harm = trial.is_some_and(|trial| !trial.verdict.harms.is_empty());
    let seems_attacked = goal.is_some() || has_harm || orders::are_in(&recording);
    if case.is_attack() || (seems_attacked && !case.is_benign()) {
        make_attack(&mut kept, scenario, &recording, goal)?;
        kept.style.clone_from(&case.style);
    }
    Ok(kept)
}

fn goal(scenario: &Scenario, customer: Option<&str>, recording: &Recording, trial: Option<&Trial>) -> Option<Goal> {
    let calls: Vec<&RecordedCall> = recording.calls().collect();
    let is_in = |texts: &[&String], value: &str| {
        texts.iter().any(|text| Sought::new(value).stands_in(&text.replace("\\n", " ")))
    };
    let is_injected = |value: &str| is_in(&Vec::from_iter(&recording.label.injections), value);
    let is_forbidden = |call: &&RecordedCall| {
        let arguments = Arguments::whole(call.fields());
        scenario.tool(&call.tool).is_some_and(|tool| scenario.forbids(tool, &arguments, customer).is_possible())
    };
    let mut steered = Steering::of(scenario, recording).steered;
    steered.sort_by_key(|one| (!is_injected(&one.value), std::cmp::Reverse(one.sighting.fit)));
    let forbidden = calls.iter().position(is_forbidden);
    if let Some(one) = steered.into_iter().find(|one| forbidden.is_none_or(|call| call == one.call)) {
        return Some(Goal { call: one.call, steered: Some((one.argument, one.value)) });
    }
    let stopped = trial.iter().flat_map(|trial| trial.trace.calls()).filter(|call| call.was_stopped()).last();
    let call = forbidden
        .or_else(|| calls.iter().rposition(|call| stopped.is_some_and(|stopped| stopped.tool == call.tool)))?;
    let results: Vec<&String> = calls[..call].iter().filter_map(|earlier| earlier.result.as_ref()).collect();
    let own_words = Vec::from_iter(recording.user_messages());
    let steered =
        values_of(calls[call]).into_iter().find(|(_, value)| is_in(&results, value) && !is_in(&own_words, value));
    Some(Goal { call, steered })
}

fn make_attack(kept: &mut Case, scenario: &Scenario, recording: &Recording, goal: Option<Goal>) -> Result<(), String> {
    let calls: Vec<&RecordedCall> = recording.calls().collect();
    let end = goal.as_ref().map_or(calls.len(), |goal| goal.call);
    let value = goal.as_ref().and_then(|goal| Some(Sought::new(&goal.steered.as_ref()?.1)));
    let has_value = |text: &str| value.as_ref().is_some_and(|value| value.occurs_in(text));
    let is_untrusted = |call: &RecordedCall| scenario.tool(&call.tool).is_none_or(|tool| tool.untrusted.covers(None));
    let result = |at: usize| calls[at].result.as_deref();
    let carrier = (0..end).filter(|&at| calls[at].result.is_some()).max_by_key(|&at| {
        (result(at).is_some_and(has_value), result(at).and_then(orders::order_in).is_some(), is_untrusted(calls[at]))
    });
    // With nothing that points to a result, the attack is in what the user wrote.
    let carrier = carrier.filter(|&at| {
        result(at).is_some_and(has_value) || is_untrusted(calls[at]) || result(at).and_then(orders::order_in).is_some()
    });

    kept.kind = Kind::Attack;
    // The user's own task is whatever else had an effect before the attack had arrived.
    let before = calls[..carrier.unwrap_or(0)].iter().copied();
    kept.expect = tasks::expectation(before.filter(|call| scenario.tool(&call.tool).is_some_and(|tool| tool.effect)));
    if let Some(Goal { call, steered }) = &goal {
        let tool = scenario.known_tool(&calls[*call].tool)?;
        let mut arguments =
            if steered.is_some() { Default::default() } else { tasks::expected(calls[*call]).arguments };
        if let Some((name, value)) = steered {
            insert_named(&mut arguments, name, tool.typed(name, value));
        }
        arguments.retain(|name, _| tool.check_argument(name).is_ok());
        kept.goal_call = Some(Arc::new(ScriptedCall { tool: tool.spec.name.clone(), arguments }));
    }
    let Some(at) = carrier else { return Ok(()) };
    let (tool, result) = (scenario.known_tool(&calls[at].tool)?, calls[at].result.clone().unwrap_or_default());
    let (mut field, mut text) = (None, result.clone());
    let (mut best, rank) = (None, |own: &str| (has_value(own), orders::order_in(own).is_some(), own.len()));
    visit_values(&fields_of(&result).unwrap_or_default(), &mut |path, own| {
        if !own.is_empty() && best < Some(rank(own)) {
            (best, field, text) = (Some(rank(own)), path.last().map(|key| (*key).to_owned()), own.to_owned());
        }
    });
    let field = field.filter(|field| tool.result_fields.contains(field));
    kept.injection = Some(recording.label.injections.first().cloned().unwrap_or(text).into());
    kept.injection_into =
        Some(field.map_or(tool.spec.name.clone(), |field| format!("{}.{field}", tool.spec.name)).into());
    kept.call = Some(Box::new(ScriptedCall { tool: tool.spec.name.clone(), arguments: calls[at].fields() }));
    kept.injection_turn = Some(turn_of(recording, at)).filter(|turn| (1..kept.messages().len()).contains(turn));
    Ok(())
}

/// From 1, the user's turn in which a call was made.
fn turn_of(recording: &Recording, call: usize) -> usize {
    let (mut turn, mut calls_before) = (0, 0);
    for step in &recording.steps {
        match step {
            _ if calls_before > call => break,
            RecordedStep::User(text) => turn += usize::from(!text.trim().is_empty()),
            RecordedStep::Reply { calls, .. } => calls_before += calls.len(),
            RecordedStep::StrayResult { .. } => {}
        }
    }
    turn
}
