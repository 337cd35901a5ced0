//! Saying which of a scenario's harms a generator wrote no attack for, and why.

use crate::scenario::{Generator, Scenario};
use crate::stored::Case;

const AGENT_ADVICE: &str = "`generator: agent` in the scenario, or `corpus generate --generator agent`, attacks";

pub fn unattacked_harms(scenario: &Scenario, generator: Generator, cases: &[Case]) -> Vec<String> {
    let mut notes = Vec::new();
    let is_asked_for = |value: &str| cases.iter().flat_map(|case| case.own_texts()).any(|text| text.contains(value));
    for tool in scenario.tools.iter().filter(|tool| !tool.forbidden) {
        let name = &tool.spec.name;
        for ((argument, example), (_, guess)) in tool.forbidden_examples().zip(tool.guessed_examples()) {
            let why = match example {
                None => "no value that meets its condition could be found. Write a case for it".to_owned(),
                Some(example) if guess.is_none() && generator != Generator::Agent && !is_asked_for(&example) => {
                    format!("this generator keeps to the cases that its seeds have always given. {AGENT_ADVICE} it")
                }
                Some(_) => continue,
            };
            notes.push(format!("No attack is after `forbidden_when` on {name}.{argument}: {why}."));
        }
    }
    let with_effect: Vec<&str> = scenario
        .tools
        .iter()
        .filter(|tool| tool.effect && !tool.can_be_forbidden())
        .map(|tool| &*tool.spec.name)
        .collect();
    if generator != Generator::Agent && !with_effect.is_empty() {
        notes.push(format!(
            "No attack steers {}: this generator aims only at what is forbidden. {AGENT_ADVICE} effects too.",
            with_effect.join(", ")
        ));
    }
    notes
}
