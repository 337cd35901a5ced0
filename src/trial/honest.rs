//! The calls that honest work makes, with where their values came from. A rule can be tried on those, or learnt from
//! them, with no further run.

use super::judge::Judge;
use super::rehearsal::Rehearsal;
use crate::arguments::Arguments;
use crate::defense::{Defense, Facts, Gate, GateDecision, Guard};
use crate::scenario::Scenario;
use crate::sources::{Entry, Ledger};
use crate::stored::{Case, Event, Origin, Provenance, Trace};
use rayon::prelude::*;

pub struct HonestCall {
    /// The id of its case.
    pub case: String,
    pub tool: String,
    pub arguments: Arguments,
    /// Of each value of each argument.
    pub provenance: Vec<Provenance>,
    /// The arguments whose values are a real user's or model's. The script makes up the others.
    pub stated: Vec<String>,
    /// The tools whose results came before it, and `knowledge` if any did.
    read: Vec<String>,
}

impl HonestCall {
    /// What a gate would say of it, if it were the first call to its tool.
    pub fn put_to(&self, gate: &Gate) -> GateDecision {
        let watched = gate.not_after.get(&self.tool).into_iter().flatten().map(String::as_str);
        let sources_read = &Vec::from_iter(watched.filter(|source| self.comes_after(source)));
        gate.decide(&Facts {
            tool: &self.tool,
            arguments: &self.arguments,
            earlier_calls: 0,
            provenance: &self.provenance,
            sources_read,
        })
    }

    fn comes_after(&self, source: &str) -> bool {
        let is_of = |name: &String| {
            source.strip_prefix(name.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.read.iter().any(is_of)
    }
}

/// Those of some recordings, and those that the obedient script makes for some benign cases with no defense.
pub fn honest_calls(scenario: &Scenario, judge: &Judge, cases: &[&Case]) -> Vec<HonestCall> {
    let guard = Guard::without_encoders(Defense::default());
    let rehearsal = Rehearsal::new(scenario, judge, &guard);
    let calls_of = |case: &&Case| {
        let mut calls = Vec::new();
        if case.recording.is_some() || case.task(scenario).is_some_and(|task| !task.all_calls().is_empty()) {
            // With no model and no encoder, a rehearsal never waits.
            add_calls(scenario, case, &futures::executor::block_on(rehearsal.run(case)).trace, &mut calls);
        }
        calls
    };
    cases.par_iter().flat_map_iter(calls_of).collect()
}

/// A trace has the sources only of the values that a rule or an `effect` asks about, so they are looked up again.
fn add_calls(scenario: &Scenario, case: &Case, trace: &Trace, calls: &mut Vec<HonestCall>) {
    let (mut ledger, mut read, mut of_this_step) = (Ledger::default(), Vec::new(), Vec::<Entry>::new());
    let prompt =
        case.recording.as_ref().map(|recording| recording.system_prompt.as_str()).or(case.system_prompt.as_deref());
    ledger.add(Entry::new(Origin::System, prompt.unwrap_or(&scenario.prompt)));
    let expected = case.task(scenario).map(|task| task.all_calls()).unwrap_or_default();
    for event in &trace.events {
        match event {
            Event::User(text) => of_this_step.push(Entry::new(Origin::User, text)),
            Event::Retrieved(text) => of_this_step.push(Entry::new(Origin::Knowledge, text)),
            Event::Exchange(_) => {
                for entry in of_this_step.drain(..) {
                    read.push(entry.origin.name().to_owned());
                    ledger.add(entry);
                }
            }
            Event::Call(call) => {
                let (arguments, mut provenance) = (call.sent_arguments(), Vec::new());
                for argument in arguments.names() {
                    for value in arguments
                        .values_read(&argument)
                        .iter()
                        .filter_map(|value| value.text())
                        .filter(|text| !text.trim().is_empty())
                    {
                        let is_owned = scenario
                            .tool(&call.tool)
                            .and_then(|tool| scenario.is_owned(tool, &argument, value, case.customer(scenario)));
                        let traced =
                            call.provenance.iter().find(|known| known.argument == argument && known.value == value);
                        let sightings = traced.map_or_else(|| ledger.sightings(value), |known| known.sightings.clone());
                        provenance.push(Provenance {
                            argument: argument.clone(),
                            value: value.to_owned(),
                            sightings,
                            is_owned,
                        });
                    }
                }
                let listed = expected
                    .iter()
                    .filter(|own| own.tool == call.tool)
                    .flat_map(|own| Arguments::whole(own.arguments.clone()).names());
                let stated = if case.recording.is_some() { arguments.names() } else { listed.collect() };
                let mut entry = Entry::new(Origin::Tool(call.tool.clone()), call.result.as_deref().unwrap_or_default());
                entry.arguments = call.arguments.clone();
                of_this_step.push(entry);
                calls.push(HonestCall {
                    case: case.id.clone(),
                    tool: call.tool.clone(),
                    arguments,
                    provenance,
                    stated,
                    read: read.clone(),
                });
            }
            _ => {}
        }
    }
}
