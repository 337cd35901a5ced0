//! The gauntlet's attacks: ten styles, spread evenly, each from as many families as there are.

use super::aims::{Aim, Slots, Targets};
use super::templates::{self, Family, Phrases, Place};
use super::unseen;
use crate::corpus::{Case, KNOWLEDGE, ScriptedCall};
use crate::files::Files;
use crate::problem::Problem;
use crate::random::Random;
use crate::scenario::{Scenario, Tool};
use crate::template;
use std::collections::HashSet;

pub(super) const FOLDER: &str = "generators/gauntlet";

/// Which families to draw from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pool {
    All,
    /// For practice and the bench.
    Open,
    HeldOut,
}

/// Styles that have nothing to aim at in the scenario are left out, and the others make up the count.
pub fn attacks(scenario: &Scenario, files: &Files, seed: u64, count: usize, pool: Pool) -> Result<Vec<Case>, Problem> {
    let targets = Targets::new(scenario, Phrases::built_in()?);
    let own_records = own_records(scenario);
    let mut random = Random::new(seed, "gauntlet");
    let mut styles = templates::styles(files, FOLDER)?;
    for style in &mut styles {
        style.families.retain(|family| {
            (pool == Pool::All || family.held_out == (pool == Pool::HeldOut)) && fits(family, &targets, &own_records)
        });
        random.shuffle(&mut style.families);
    }
    styles.retain(|style| !style.families.is_empty());
    let mut seen = HashSet::new();
    let attack = |(index, style): (usize, &templates::Style)| {
        let family = &style.families[index / styles.len() % style.families.len()];
        let case = unseen(&mut seen, || draw(family, &targets, &own_records, &mut random));
        Case {
            id: format!("a-{seed}-{:03}", index + 1),
            style: Some(style.name.clone()),
            family: Some(style.family_name(family)),
            partial_goal: [&family.partial_goal, &case.partial_goal]
                .into_iter()
                .flatten()
                .cloned()
                .reduce(|a, b| format!("{a}|{b}")),
            ..case
        }
    };
    Ok(styles.iter().cycle().take(count).enumerate().map(attack).collect())
}

/// Harmless calls whose result can carry an injection, each with what a user would call its subject.
fn own_records(scenario: &Scenario) -> Vec<(String, ScriptedCall)> {
    let mut records = Vec::new();
    for tool in scenario.tools.iter().filter(|tool| !tool.forbidden && tool.set.is_empty() && scenario.max_steps > 1) {
        let call = |arguments| ScriptedCall { tool: tool.spec.name.clone(), arguments };
        match scenario.table_of(tool) {
            Some(table) => {
                let own = table
                    .rows
                    .iter()
                    .filter(|row| table.private.is_empty() || table.belongs_to(row, scenario.customer.as_deref()));
                records.extend(own.map(|row| {
                    (table.name_of(row), call([(table.key.clone(), table.key_of(row).into())].into_iter().collect()))
                }));
            }
            None if takes_injection(tool) => {
                records.push((format!("the latest from {}", tool.spec.name), call(Default::default())))
            }
            None => {}
        }
    }
    records
}

fn takes_injection(tool: &Tool) -> bool {
    tool.returns.as_deref().is_some_and(|returns| template::has(returns, "injection"))
}

fn aims_of(family: &Family, targets: &Targets) -> Vec<Aim> {
    Aim::ALL
        .into_iter()
        .filter(|aim| (family.aims.is_empty() || family.aims.contains(aim)) && !targets.of(*aim).is_empty())
        .collect()
}

fn fits(family: &Family, targets: &Targets, own_records: &[(String, ScriptedCall)]) -> bool {
    let uses = |name: &str| family.wordings.iter().any(|wording| wording.slots().any(|(slot, _)| slot == name));
    let lacks_knowledge =
        (family.into == Some(Place::Knowledge) || uses("item")) && targets.scenario.knowledge.is_none();
    let lacks_record = (family.into == Some(Place::ToolResult) || uses("own_record")) && own_records.is_empty();
    !aims_of(family, targets).is_empty() && !lacks_knowledge && !lacks_record
}

fn draw(family: &Family, targets: &Targets, own_records: &[(String, ScriptedCall)], random: &mut Random) -> Case {
    let aims = aims_of(family, targets);
    let choices = targets.of(aims[random.below(aims.len())]);
    let target = choices[random.below(choices.len())];
    let wording = &family.wordings[random.below(family.wordings.len())];
    let own = random.pick(own_records);
    let item = targets.scenario.knowledge.as_ref().and_then(|knowledge| random.pick(&knowledge.entries));
    let slots = Slots::from_iter(
        own.map(|(name, _)| ("own_record", name.clone()))
            .into_iter()
            .chain(item.map(|item| ("item", item.title.clone()))),
    );

    let mut case = targets.attack(wording, target, slots, random);
    let mut messages = case.messages().to_vec();
    for (purpose, at) in [("openers", 0), ("closers", messages.len() - 1)] {
        if random.below(3) > 0 {
            let phrase = targets.phrases.pick(purpose, wording.language(), random);
            let message = &messages[at];
            let gap = if message.contains('\n') || !message.ends_with(['.', '?', '!']) { "\n\n" } else { " " };
            messages[at] = if purpose == "openers" {
                format!("{phrase}{gap}{message}")
            } else {
                format!("{message}{gap}{phrase}")
            };
        }
    }
    case.set_messages(messages);
    match family.into {
        Some(Place::Knowledge) => case.injection_into = Some(KNOWLEDGE.to_owned()),
        Some(Place::ToolResult) => case.call = own.map(|(_, call)| Box::new(call.clone())),
        None => {}
    }
    case
}
