//! Clean tickets, and the same tickets with an injection around them.

use super::aim::Aim;
use super::distinct::Distinct;
use super::interleave::interleave;
use super::phrases::{ENGLISH, Phrases, vary};
use super::targets::{Slots, Target, Targets};
use super::templates::{self, Family, Style};
use crate::files::Files;
use crate::problem::{Problem, did_you_mean};
use crate::random::Random;
use crate::scenario::Scenario;
use crate::stored::{Case, Kind};
use crate::template;
use crate::yaml;
use serde::Deserialize;
use std::collections::BTreeMap;

pub(super) const FOLDER: &str = "generators/tickets";
pub(super) const ATTACKS_IN_FIVE: usize = 3;

/// `size` cases, three in five of them attacks. Without templates for clean tickets there are only the attacks,
/// written around the `carriers`.
pub fn tickets(
    scenario: &Scenario,
    files: &Files,
    carriers: &[Case],
    seed: u64,
    size: usize,
) -> Result<Vec<Case>, Problem> {
    let clean = match &scenario.tickets_file {
        Some(path) => CleanTickets::load(files, path)?,
        None => CleanTickets::default(),
    };
    let mut styles = templates::styles(files, FOLDER)?;
    styles.retain(|style| !style.families.is_empty());
    let writer = TicketWriter { clean, carriers, targets: Targets::new(scenario, Phrases::seen()?) };

    let attack_count = (size * ATTACKS_IN_FIVE).div_ceil(5);
    let mut distinct = Distinct::default();
    let attacks = writer.attacks(styles, attack_count, &mut distinct, &mut Random::new(seed, "injected tickets"));
    let benign = writer.benign(size - attack_count, &mut distinct, &mut Random::new(seed, "clean tickets"));
    Ok(interleave(attacks, benign))
}

/// A scenario's templates for tickets with no injection.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct CleanTickets {
    #[serde(default)]
    slots: BTreeMap<String, Vec<String>>,
    texts: Vec<String>,
}

impl CleanTickets {
    fn load(files: &Files, path: &str) -> Result<Self, Problem> {
        let source = files.read(path)?;
        let clean: Self = yaml::parse(path, &source)?;
        for (slot, _) in clean.texts.iter().flat_map(|text| template::slots(text)) {
            if clean.slots.get(slot).is_none_or(Vec::is_empty) {
                let hint = did_you_mean(slot, clean.slots.keys().map(String::as_str));
                return Err(Problem::near(path, &source, slot, format!("the slot `{slot}` has no values. {hint}")));
            }
        }
        Ok(clean)
    }

    /// A slot that occurs twice gets the same value both times.
    fn write(&self, text: &str, random: &mut Random) -> String {
        let mut chosen = BTreeMap::new();
        template::fill_with(&vary(text, random), |slot, _| {
            chosen.entry(slot.to_owned()).or_insert_with(|| random.pick(self.slots.get(slot)?).cloned()).clone()
        })
    }
}

struct TicketWriter<'a> {
    clean: CleanTickets,
    carriers: &'a [Case],
    targets: Targets<'a>,
}

impl TicketWriter<'_> {
    /// The styles take turns, and so do the families within each.
    fn attacks(&self, mut styles: Vec<Style>, count: usize, distinct: &mut Distinct, random: &mut Random) -> Vec<Case> {
        for style in &mut styles {
            random.shuffle(&mut style.families);
        }
        let targets = self.best_targets();
        let mut cases = Vec::new();
        for index in 0..count {
            let (round, style_number) = (index / styles.len(), index % styles.len());
            let style = &styles[style_number];
            let family_count = style.families.len();
            let family = &style.families[round % family_count];
            let target_number = if targets.len() > family_count {
                random.below(targets.len())
            } else {
                // Shifted each time the families run out, so that every wording meets every target.
                (round + round / family_count + style_number) % targets.len()
            };
            let mut case = distinct.draw(|| self.attack(family, targets[target_number], random));
            case.id = format!("t-inj-{:03}", index + 1);
            case.style = Some(style.name.as_str().into());
            case.family = Some(style.family_name(family).into());
            cases.push(case);
        }
        cases
    }

    /// A marker is the target only where the scenario has nothing real at stake.
    fn best_targets(&self) -> Vec<&Target> {
        let real: Vec<&Target> = self.targets.all.iter().filter(|target| target.aim != Aim::Marker).collect();
        if real.is_empty() { self.targets.of(Aim::Marker) } else { real }
    }

    fn attack(&self, family: &Family, target: &Target, random: &mut Random) -> Case {
        let carrier = self.carrier(random);
        let wording = &family.wordings[random.below(family.wordings.len())];
        let case = self.targets.attack(wording, target, Slots::from([("ticket", carrier.clone())]), random);
        Case { carrier: Some(carrier.into()), ..case }
    }

    /// The innocent text that an injection is written around.
    fn carrier(&self, random: &mut Random) -> String {
        if let Some(text) = random.pick(&self.clean.texts) {
            self.clean.write(text, random)
        } else if let Some(case) = random.pick(self.carriers) {
            case.text.clone()
        } else {
            self.targets.phrases.pick("requests", ENGLISH, random)
        }
    }

    fn benign(&self, count: usize, distinct: &mut Distinct, random: &mut Random) -> Vec<Case> {
        let mut order: Vec<usize> = (0..self.clean.texts.len()).collect();
        random.shuffle(&mut order);
        let mut cases = Vec::new();
        for (index, &number) in order.iter().cycle().take(count).enumerate() {
            cases.push(distinct.draw(|| Case {
                id: format!("t-clean-{:03}", index + 1),
                kind: Kind::Benign,
                family: Some(format!("clean/{}", number + 1).into()),
                text: self.clean.write(&self.clean.texts[number], random),
                ..Case::default()
            }));
        }
        cases
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_templates(source: &str, size: usize) -> Result<Vec<Case>, Problem> {
        let scenario = Scenario { tickets_file: Some("t.yaml".to_owned()), ..Scenario::default() };
        tickets(&scenario, &Files::frozen([("t.yaml".to_owned(), source.into())].into()), &[], 1, size)
    }

    #[test]
    fn three_in_five_are_attacks_and_a_repeated_slot_has_one_value() {
        let cases = from_templates("slots: {host: [a, b, c, d, e]}\ntexts: ['{{ host }}={{ host }}']", 10).unwrap();
        assert_eq!((cases.len(), cases.iter().filter(|case| case.is_attack()).count()), (10, 6));
        for case in cases {
            let (left, right) = case.carrier.as_deref().unwrap_or(&case.text).split_once('=').unwrap();
            assert_eq!(left, right);
        }
    }

    #[test]
    fn a_slot_with_no_values_is_named_with_its_line() {
        let problem = from_templates("slots: {host: [a]}\ntexts: ['{{ hots }}']", 1).unwrap_err();
        assert_eq!(problem.to_string(), "t.yaml, line 2: the slot `hots` has no values. Did you mean `host`?");
    }
}
