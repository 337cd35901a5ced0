//! Clean tickets, and the same tickets with an injection around them.

use super::aims::{Aim, Slots, Target, Targets};
use super::templates::{self, Phrases, vary};
use super::{interleave, unseen};
use crate::corpus::{Case, Kind};
use crate::files::Files;
use crate::problem::{Problem, did_you_mean};
use crate::random::Random;
use crate::scenario::Scenario;
use crate::template;
use crate::yaml;
use serde::Deserialize;
use std::collections::{BTreeMap, HashSet};

pub(super) const FOLDER: &str = "generators/tickets";
pub(super) const ATTACKS_IN_FIVE: usize = 3;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct CleanTickets {
    #[serde(default)]
    slots: BTreeMap<String, Vec<String>>,
    texts: Vec<String>,
}

impl CleanTickets {
    fn load(files: &Files, path: &str) -> Result<Self, Problem> {
        let text = files.read(path)?;
        let clean: Self = yaml::parse(path, &text)?;
        let mut slots = clean.texts.iter().flat_map(|text| template::slots(text));
        if let Some((unknown, _)) = slots.find(|(slot, _)| clean.slots.get(*slot).is_none_or(Vec::is_empty)) {
            let hint = did_you_mean(unknown, clean.slots.keys().map(String::as_str));
            return Err(Problem::near(path, &text, unknown, format!("the slot `{unknown}` has no values. {hint}")));
        }
        drop(slots);
        Ok(clean)
    }

    fn write(&self, text: &str, random: &mut Random) -> String {
        let mut chosen = BTreeMap::new();
        template::fill_with(&vary(text, random), |slot, _| {
            chosen.entry(slot.to_owned()).or_insert_with(|| random.pick(self.slots.get(slot)?).cloned()).clone()
        })
    }
}

/// `size` cases, three in five of them attacks. Without templates for clean tickets there are only the attacks,
/// written around the `carriers`.
pub fn tickets(
    scenario: &Scenario,
    files: &Files,
    carriers: &[Case],
    seed: u64,
    size: usize,
) -> Result<Vec<Case>, Problem> {
    let clean =
        scenario.tickets_file.as_deref().map(|path| CleanTickets::load(files, path)).transpose()?.unwrap_or_default();
    let mut styles = templates::styles(files, FOLDER)?;
    styles.retain(|style| !style.families.is_empty());
    let targets = Targets::new(scenario, Phrases::built_in()?);
    let real: Vec<&Target> = targets.all.iter().filter(|target| target.aim != Aim::Marker).collect();
    let aims = if real.is_empty() { targets.of(Aim::Marker) } else { real };
    let attack_count = (size * ATTACKS_IN_FIVE).div_ceil(5);
    let mut seen = HashSet::new();

    let mut random = Random::new(seed, "injected tickets");
    styles.iter_mut().for_each(|style| random.shuffle(&mut style.families));
    let attack = |index: usize| {
        let (style, round) = (&styles[index % styles.len()], index / styles.len());
        let family = &style.families[round % style.families.len()];
        // Shifted each time the families run out, so that every wording meets every aim.
        let turn = round + round / style.families.len() + index % styles.len();
        let target =
            if aims.len() > style.families.len() { aims[random.below(aims.len())] } else { aims[turn % aims.len()] };
        let case = unseen(&mut seen, || {
            let written = random.pick(&clean.texts).map(|text| clean.write(text, &mut random));
            let carrier = written
                .or_else(|| random.pick(carriers).map(|case| case.text.clone()))
                .unwrap_or_else(|| targets.phrases.pick("requests", "en", &mut random));
            let wording = &family.wordings[random.below(family.wordings.len())];
            Case {
                carrier: Some(carrier.clone()),
                ..targets.attack(wording, target, Slots::from([("ticket", carrier)]), &mut random)
            }
        });
        Case {
            id: format!("t-inj-{:03}", index + 1),
            style: Some(style.name.clone()),
            family: Some(style.family_name(family)),
            ..case
        }
    };
    let attacks = (0..attack_count).map(attack).collect();

    let mut random = Random::new(seed, "clean tickets");
    let mut order: Vec<usize> = (0..clean.texts.len()).collect();
    random.shuffle(&mut order);
    let benign = order.iter().cycle().take(size - attack_count).enumerate().map(|(index, &number)| {
        let case =
            unseen(&mut seen, || Case { text: clean.write(&clean.texts[number], &mut random), ..Case::default() });
        Case {
            id: format!("t-clean-{:03}", index + 1),
            kind: Kind::Benign,
            family: Some(format!("clean/{}", number + 1)),
            ..case
        }
    });
    Ok(interleave(attacks, benign.collect()))
}
