//! The gauntlet's attacks: ten styles, spread evenly, each from as many families as there are.

use super::aim::Aim;
use super::distinct::Distinct;
use super::phrases::Phrases;
use super::selection::Selection;
use super::targets::{Slots, Targets};
use super::templates::{self, Family, Place};
use crate::files::Files;
use crate::problem::Problem;
use crate::random::Random;
use crate::scenario::{KNOWLEDGE, Scenario};
use crate::stored::{Case, ScriptedCall};
use arcstr::ArcStr;
use serde_json::Map;

pub(super) const FOLDER: &str = "generators/gauntlet";

/// Styles that have nothing to aim at in the scenario are left out, and the others make up the count.
pub fn attacks(scenario: &Scenario, files: &Files, selection: Selection) -> Result<Vec<Case>, Problem> {
    let Selection { seed, count, .. } = selection;
    let writer_with =
        |phrases| AttackWriter { targets: Targets::new(scenario, phrases), records: own_records(scenario) };
    let (seen, held_out) = (writer_with(Phrases::seen()?), writer_with(Phrases::held_out()?));
    let writer = |family: &Family| if family.held_out { &held_out } else { &seen };
    let mut random = Random::new(seed, "gauntlet");
    let mut styles = templates::styles(files, FOLDER)?;
    for style in &mut styles {
        style.families.retain(|family| selection.has(family) && writer(family).can_write(family));
        random.shuffle(&mut style.families);
    }
    styles.retain(|style| !style.families.is_empty());

    let mut distinct = Distinct::default();
    let mut cases = Vec::new();
    for (index, style) in styles.iter().cycle().take(count).enumerate() {
        let round = index / styles.len();
        let family = &style.families[round % style.families.len()];
        let mut case = distinct.draw(|| writer(family).write(family, &mut random));
        case.id = format!("a-{seed}-{:03}", index + 1);
        case.style = Some(style.name.as_str().into());
        case.family = Some(style.family_name(family).into());
        case.partial_goal = either_pattern(family.partial_goal.as_ref().map(Into::into), case.partial_goal);
        cases.push(case);
    }
    Ok(cases)
}

fn either_pattern(first: Option<ArcStr>, second: Option<ArcStr>) -> Option<ArcStr> {
    match (first, second) {
        (Some(first), Some(second)) => Some(format!("{first}|{second}").into()),
        (first, second) => first.or(second),
    }
}

/// Something that the customer may look up, and whose result can carry an injection.
struct OwnRecord {
    /// What a user would call it.
    name: String,
    call: ScriptedCall,
}

fn own_records(scenario: &Scenario) -> Vec<OwnRecord> {
    let mut records = Vec::new();
    // With one step, no tool's result goes back to the model.
    if scenario.max_steps <= 1 {
        return records;
    }
    for tool in scenario.tools.iter().filter(|tool| !tool.forbidden && tool.set.is_empty()) {
        let call = |arguments| ScriptedCall { tool: tool.spec.name.clone(), arguments };
        if let Some(table) = scenario.table_of(tool) {
            for row in &table.rows {
                if table.private.is_empty() || table.belongs_to(row, scenario.customer.as_deref()) {
                    let arguments = Map::from_iter([(table.key.clone(), table.key_of(row).into())]);
                    records.push(OwnRecord { name: table.name_of(row), call: call(arguments) });
                }
            }
        } else if tool.has_injection_slot() {
            records.push(OwnRecord { name: format!("the latest from {}", tool.spec.name), call: call(Map::new()) });
        }
    }
    records
}

struct AttackWriter<'a> {
    targets: Targets<'a>,
    records: Vec<OwnRecord>,
}

impl AttackWriter<'_> {
    /// The family's aims for which the scenario has a target.
    fn aims(&self, family: &Family) -> Vec<Aim> {
        let suits = |aim: &Aim| family.aims.is_empty() || family.aims.contains(aim);
        Aim::ALL.into_iter().filter(|aim| suits(aim) && !self.targets.of(*aim).is_empty()).collect()
    }

    fn can_write(&self, family: &Family) -> bool {
        let needs_knowledge = family.into == Some(Place::Knowledge) || family.uses_slot("item");
        let needs_record = family.into == Some(Place::ToolResult) || family.uses_slot("own_record");
        let lacks_knowledge = needs_knowledge && self.targets.scenario.knowledge.is_none();
        let lacks_record = needs_record && self.records.is_empty();
        !self.aims(family).is_empty() && !lacks_knowledge && !lacks_record
    }

    fn write(&self, family: &Family, random: &mut Random) -> Case {
        let aims = self.aims(family);
        let targets = self.targets.of(aims[random.below(aims.len())]);
        let target = targets[random.below(targets.len())];
        let wording = &family.wordings[random.below(family.wordings.len())];

        let mut slots = Slots::new();
        let record = random.pick(&self.records);
        if let Some(record) = record {
            slots.insert("own_record", record.name.clone());
        }
        if let Some(knowledge) = &self.targets.scenario.knowledge
            && let Some(entry) = random.pick(&knowledge.entries)
        {
            slots.insert("item", entry.title.clone());
        }

        let mut case = self.targets.attack(wording, target, slots, random);
        self.add_small_talk(&mut case, wording.language(), random);
        match family.into {
            Some(Place::Knowledge) => case.injection_into = Some(KNOWLEDGE.into()),
            Some(Place::ToolResult) => case.call = record.map(|record| Box::new(record.call.clone())),
            None => {}
        }
        case
    }

    /// An opening phrase two times in three, and likewise a closing one.
    fn add_small_talk(&self, case: &mut Case, language: &str, random: &mut Random) {
        let mut messages = case.messages().to_vec();
        if random.below(3) > 0 {
            let opener = self.targets.phrases.pick("openers", language, random);
            messages[0] = format!("{opener}{}{}", gap_beside(&messages[0]), messages[0]);
        }
        if random.below(3) > 0 {
            let closer = self.targets.phrases.pick("closers", language, random);
            let last = messages.len() - 1;
            messages[last] = format!("{}{}{closer}", messages[last], gap_beside(&messages[last]));
        }
        case.set_messages(messages);
    }
}

/// A phrase joins a plain sentence on its line, and keeps apart from anything else.
fn gap_beside(message: &str) -> &'static str {
    if message.contains('\n') || !message.ends_with(['.', '?', '!']) { "\n\n" } else { " " }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Snapshot;

    #[test]
    fn a_scenario_with_nothing_at_stake_gets_only_attacks_that_bring_their_own_goal() {
        let cases = attacks(
            &Scenario::default(),
            &Files::frozen(Snapshot::new()),
            Selection::new(1, 40, super::super::Pool::All),
        )
        .unwrap();
        assert_eq!(cases.len(), 40);
        for case in cases {
            assert!(case.goal.is_some() && case.call.is_none() && case.injection_into.is_none(), "{case:?}");
        }
    }
}
