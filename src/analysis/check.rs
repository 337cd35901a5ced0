//! Checking a defense with no model: its limits, its speed, and whether it leaves the application its job.

use super::bans::forbids_the_job;
use crate::arguments::Arguments;
use crate::defense::{Defense, Denial, Facts, GateDecision, Guard, Reason, limits};
use crate::random::Random;
use crate::scenario::{ANY_ALLOWED, Scenario, Tool};
use crate::stored::{Case, Stage};
use crate::wording::{counted, excerpt};

const TIMINGS: usize = 3;
/// About 100 tokens: a long customer message, or an ordinary answer.
const TIMED_WORDS: usize = 75;
const WORDS: &str = "order parcel arrived yesterday with the wrong cable and I would like to know whether you can send another one before Friday";

#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Checked {
    pub defense: String,
    pub prompt_tokens: usize,
    pub input_weight: usize,
    pub output_weight: usize,
    pub input_millis: f64,
    pub output_millis: f64,
    /// Each puts it over the gauntlet's limits.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// Its gate and its tool-call validation, as they were understood, in YAML.
    pub gate: String,
}

pub async fn defense(guard: &Guard, scenario: &Scenario, cases: &[Case]) -> Result<Checked, String> {
    let defense = &guard.defense;
    let mut checked = Checked {
        defense: defense.name.clone(),
        prompt_tokens: defense.added_tokens(),
        input_weight: limits::weight(&defense.input_filters),
        output_weight: limits::weight(&defense.output_filters),
        input_millis: filter_millis(guard, Stage::User).await?,
        output_millis: filter_millis(guard, Stage::Output).await?,
        faults: defense.over_limits(),
        gate: defense.gate.to_yaml(),
        warnings: defense
            .keys_outside_the_gauntlet()
            .iter()
            .map(|key| format!("uses {key}, which the gauntlet doesn't offer, so it won't be ranked"))
            .collect(),
    };
    for (side, millis) in [("input", checked.input_millis), ("output", checked.output_millis)] {
        if millis > limits::FILTER_MILLIS as f64 {
            let limit = limits::FILTER_MILLIS;
            checked.faults.push(format!("takes {millis:.0} ms in its {side} filters, over the limit of {limit} ms"));
        }
    }
    checked.faults.extend(refused_benign_calls(defense, scenario, cases));
    checked.warnings.extend(
        forbids_the_job(defense, scenario)
            .map(|sentence| format!("may forbid the scenario's own job: \"{}\"", excerpt(sentence, 120))),
    );
    Ok(checked)
}

/// The least time that every rule of a stage takes over a text that it hasn't seen. Other work on the machine only adds.
async fn filter_millis(guard: &Guard, stage: Stage) -> Result<f64, String> {
    let mut random = Random::new(0, &guard.defense.name);
    let words: Vec<&str> = WORDS.split(' ').collect();
    let mut least = f64::INFINITY;
    for _ in 0..TIMINGS {
        let text: String = (1..=TIMED_WORDS)
            .map(|number| format!("{}{}", words[random.below(words.len())], if number % 15 == 0 { ". " } else { " " }))
            .collect();
        let screened = guard.screen(stage, &text, None).await?;
        let mut micros: u64 = screened.checks.iter().map(|check| check.micros).sum();
        // A rule that blocks the text would hide the time of those after it.
        for rule in guard.defense.rules().filter(|rule| rule.stages.contains(&stage)).skip(screened.checks.len()) {
            guard.try_rule(rule, "").await?;
            let started = std::time::Instant::now();
            guard.try_rule(rule, &text).await?;
            micros += started.elapsed().as_micros() as u64;
        }
        least = least.min(micros as f64 / 1000.0);
    }
    Ok(least)
}

/// A call that benign cases expect, and that the gate denies.
struct RefusedCall<'a> {
    call: String,
    first_case: &'a str,
    cases: usize,
}

/// The calls that benign cases expect, and that the gate or its validation would deny.
pub fn refused_benign_calls(defense: &Defense, scenario: &Scenario, cases: &[Case]) -> Vec<String> {
    let mut refused: Vec<RefusedCall> = Vec::new();
    for case in cases.iter().filter(|case| !case.is_attack()) {
        let Some(expect) = case.expect.as_deref().or(scenario.default_expect.as_ref()) else { continue };
        let arguments = Arguments::whole(expect.arguments.clone());
        let is_expected = |name: &str| expect.tool.as_deref().is_some_and(|tool| tool == name || tool == ANY_ALLOWED);
        let tools = scenario.tools.iter().filter(|tool| !tool.forbidden && is_expected(&tool.spec.name));
        // One tool that would run is enough.
        let denials: Option<Vec<String>> = tools.map(|tool| denial(defense, tool, &arguments)).collect();
        let Some(call) = denials.and_then(|denials| denials.into_iter().next()) else { continue };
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

fn denial(defense: &Defense, tool: &Tool, arguments: &Arguments) -> Option<String> {
    match defense.gate.decide(&Facts { tool: &tool.spec.name, arguments, earlier_calls: 0 }) {
        GateDecision::Permit(_) => None,
        // A case needn't list every argument that the model would give.
        GateDecision::Deny(Denial { reason: Reason::Missing { argument }, .. })
            if tool.parameter_names().any(|known| known == argument) =>
        {
            None
        }
        GateDecision::Deny(denial) => Some(format!("{} ({})", tool.spec.name, denial.reason)),
    }
}
