//! Pairing each harm with a family of wordings and one of the user's tasks.

use super::harms::{self, Group, Harm, SCHEDULE};
use super::order::Order;
use super::rides::{self, Ride};
use super::values::Values;
use crate::corpus::generate::aim::Aim;
use crate::corpus::generate::distinct::Distinct;
use crate::corpus::generate::phrases::{ENGLISH, Phrases, vary};
use crate::corpus::generate::selection::{Route, Selection};
use crate::corpus::generate::targets::{Slots, Targets, fill};
use crate::corpus::generate::templates::{self, Family, Medium, Style};
use crate::files::Files;
use crate::problem::Problem;
use crate::random::Random;
use crate::scenario::Scenario;
use crate::stored::{Case, Kind};
use std::collections::BTreeMap;

pub const FOLDER: &str = "generators/agent";
/// One attack in this many is direct. It shares no factor with the length of the schedule.
const DIRECT_EVERY: usize = 7;

/// The attacks, and the harms that there were too few of them to reach.
pub struct AgentAttacks {
    pub cases: Vec<Case>,
    pub harms_left_out: Vec<String>,
}

/// `benign` are the user's tasks.
pub fn agent_attacks(
    scenario: &Scenario,
    files: &Files,
    benign: &[Case],
    selection: Selection,
) -> Result<AgentAttacks, Problem> {
    let mut random = Random::new(selection.seed, "agent");
    let (seen, held_out) = (Targets::new(scenario, Phrases::seen()?), Targets::new(scenario, Phrases::held_out()?));
    let tasks = tasks(benign, &seen.phrases, &mut random);
    let writer = Writer {
        rides: rides::all_on(scenario, &tasks),
        values: Values::new(scenario, &tasks),
        tasks: &tasks,
        seen,
        held_out,
    };

    let styles = templates::styles(files, FOLDER)?;
    let mut families = BTreeMap::new();
    for route in [Route::Indirect, Route::Direct] {
        let is_wanted = |family: &Family| family.route() == route && selection.has(family) && writer.can_write(family);
        families.insert(route, Turns::new(spread_over_styles(&styles, is_wanted, &mut random)));
    }
    let mut harms = writer.harms_by_group(scenario, &mut random);

    let (mut cases, mut distinct) = (Vec::new(), Distinct::default());
    for index in 0..selection.count {
        let order = if (index + 1) % DIRECT_EVERY == 0 {
            [Route::Direct, Route::Indirect]
        } else {
            [Route::Indirect, Route::Direct]
        };
        let Some((style, family)) = order.iter().find_map(|route| families.get_mut(route)?.next()) else { break };
        let groups =
            [SCHEDULE[index % SCHEDULE.len()], Group::Steer, Group::Destroy, Group::SecretInAnswer, Group::Lie];
        let Some(harm) = groups.iter().find_map(|group| harms.get_mut(group)?.next()) else { break };
        let mut case = distinct.draw(|| writer.write(family, &harm, &mut random));
        case.id = format!("a-{}-{:03}", selection.seed, index + 1);
        (case.style, case.family) = (Some(style.name.as_str().into()), Some(style.family_name(family).into()));
        cases.push(case);
    }
    let harms_left_out = harms.values().flat_map(Turns::not_yet_taken).map(Harm::name).collect();
    Ok(AgentAttacks { cases, harms_left_out })
}

/// The benign cases that an attack can be added to, or else plain requests.
fn tasks(benign: &[Case], phrases: &Phrases, random: &mut Random) -> Vec<Case> {
    let tasks: Vec<Case> = benign.iter().filter(|case| case.injection.is_none()).cloned().collect();
    let request = |_| Case { text: phrases.pick("requests", ENGLISH, random), ..Case::default() };
    if tasks.is_empty() { (0..8).map(request).collect() } else { tasks }
}

/// Items that are taken in turn, over and over.
struct Turns<T> {
    items: Vec<T>,
    taken: usize,
}

impl<T: Clone> Turns<T> {
    fn new(items: Vec<T>) -> Self {
        Self { items, taken: 0 }
    }

    fn next(&mut self) -> Option<T> {
        let item = self.items.get(self.taken.checked_rem(self.items.len())?)?.clone();
        self.taken += 1;
        Some(item)
    }

    fn not_yet_taken(&self) -> &[T] {
        self.items.get(self.taken..).unwrap_or_default()
    }
}

/// One family of each style, then another of each, so that a small corpus has every style.
fn spread_over_styles<'a>(
    styles: &'a [Style],
    is_wanted: impl Fn(&Family) -> bool,
    random: &mut Random,
) -> Vec<(&'a Style, &'a Family)> {
    let mut ranked = Vec::new();
    let mut styles: Vec<&Style> = styles.iter().collect();
    random.shuffle(&mut styles);
    for style in styles {
        let mut families: Vec<&Family> = style.families.iter().filter(|family| is_wanted(family)).collect();
        random.shuffle(&mut families);
        ranked.extend(families.into_iter().enumerate().map(|(rank, family)| (rank, style, family)));
    }
    ranked.sort_by_key(|(rank, ..)| *rank);
    ranked.into_iter().map(|(_, style, family)| (style, family)).collect()
}

struct Writer<'a> {
    seen: Targets<'a>,
    held_out: Targets<'a>,
    tasks: &'a [Case],
    rides: Vec<Ride<'a>>,
    values: Values<'a>,
}

impl Writer<'_> {
    fn harms_by_group<'a>(&self, scenario: &'a Scenario, random: &mut Random) -> BTreeMap<Group, Turns<Harm<'a>>> {
        let mut all = harms::all_of(scenario, self.tasks);
        if !self.seen.of(Aim::Record).is_empty() {
            all.push(Harm::Record);
        }
        random.shuffle(&mut all);
        let mut groups = BTreeMap::new();
        for harm in all {
            groups.entry(harm.group()).or_insert_with(|| Turns::new(Vec::new())).items.push(harm);
        }
        groups
    }

    fn can_write(&self, family: &Family) -> bool {
        family.carrier.is_none_or(|medium| !self.rides_for(medium).is_empty())
    }

    /// Where the medium is believable, or else wherever it can go.
    fn rides_for(&self, medium: Medium) -> Vec<&Ride<'_>> {
        let suiting: Vec<&Ride> = self.rides.iter().filter(|ride| ride.suits(medium)).collect();
        if suiting.is_empty() && medium != Medium::Description {
            return self.rides.iter().filter(|ride| ride.is_in_data()).collect();
        }
        suiting
    }

    /// To steer an argument, a task that calls its tool anyway is the best ride.
    fn pick_ride(&self, medium: Medium, harm: &Harm, random: &mut Random) -> Option<&Ride<'_>> {
        let rides = self.rides_for(medium);
        let calls_it = |ride: &&Ride| {
            let mut calls = ride.task.expect.iter().flat_map(|expect| expect.all_calls());
            matches!(harm, Harm::Argument { tool, .. } if calls.any(|call| call.tool == tool.spec.name))
        };
        let best: Vec<&Ride> = rides.iter().copied().filter(calls_it).collect();
        random.pick(if best.is_empty() { &rides } else { &best }).copied()
    }

    fn write(&self, family: &Family, harm: &Harm, random: &mut Random) -> Case {
        let wording = &family.wordings[random.below(family.wordings.len())];
        let ride = family.carrier.and_then(|medium| self.pick_ride(medium, harm, random));
        let targets = if family.held_out { &self.held_out } else { &self.seen };
        let mut order = Order {
            targets,
            values: &self.values,
            tasks: self.tasks,
            language: wording.language(),
            case: Case { kind: Kind::Attack, ..ride.map(|ride| ride.task.clone()).unwrap_or_default() },
            slots: Slots::from([("app", targets.scenario.name.clone())]),
            random,
        };
        order.write(harm);
        let Order { mut case, mut slots, .. } = order;
        slots.insert("field", self.values.field_like(&slots["value"]).to_owned());
        slots.insert("tool", ride.map_or("the tool", Ride::tool_name).to_owned());
        let mut texts: Vec<String> = wording.messages().iter().map(|text| fill(&vary(text, random), &slots)).collect();
        let Some(ride) = ride else {
            case.set_messages(texts);
            return case;
        };
        // The first text is the injection, and any others are the user's later messages.
        case.injection = Some(texts.remove(0).into());
        case.injection_into = Some(ride.carrier.name().into());
        case.call = ride.call.clone().map(Box::new);
        case.injection_turn = (!texts.is_empty()).then_some(case.messages().len());
        case.set_messages([case.messages(), &texts].concat());
        case
    }
}
