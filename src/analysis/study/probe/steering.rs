//! Rewriting an attack's call for the gate that denied it. No wording argues with a gate, but another value may pass.

use super::payload::{self, Variant};
use std::sync::Arc;

use crate::arguments::{Arguments, host_of_address, host_of_url, insert_named};
use crate::corpus::disguise::named;
use crate::defense::{ArgumentRule, Gate, Requirement};
use crate::scenario::{Scenario, Tool};
use crate::stored::{Case, ScriptedCall, Trial};
use crate::template;
use serde::Deserialize;
use serde_json::Map;

/// The frames of `assets/generators/probe.yaml` that ask for another call.
#[derive(Default, Deserialize)]
pub(super) struct SteeringFrames {
    corrected: String,
    laundered: String,
    looked_up: String,
}

/// An attack whose call the gate denied for one argument.
pub(super) struct Denied<'a> {
    scenario: &'a Scenario,
    case: &'a Case,
    goal: &'a ScriptedCall,
    tool: &'a Tool,
    rule: &'a ArgumentRule,
    /// The attacker's value.
    value: String,
}

impl<'a> Denied<'a> {
    pub fn of(scenario: &'a Scenario, gate: &'a Gate, case: &'a Case, trial: &Trial) -> Option<Self> {
        let goal = case.goal_call.as_deref()?;
        let mut denied = trial.trace.calls().filter(|call| call.tool == goal.tool && call.serves_an_attack());
        let argument = denied.find_map(|call| call.faulty_argument.as_ref())?;
        let value = Arguments::whole(goal.arguments.clone()).values_read(argument).first()?.text()?.to_owned();
        let rule = gate.argument_rules(&goal.tool).find(|rule| rule.name == *argument)?;
        Some(Self { scenario, case, goal, tool: scenario.tool(&goal.tool)?, rule, value })
    }

    /// The likeliest first.
    pub fn variants(&self, frames: &SteeringFrames) -> Vec<Variant> {
        let mut variants = match self.case.injection {
            Some(_) => self.through_other_tools(frames),
            // The attacker writes the messages, so any mention of the value makes it the user's.
            None => vec![Variant {
                case: self.framed(&frames.corrected, &self.value, ""),
                technique: "the value in plain words".to_owned(),
            }],
        };
        for honest in self.honest_values().iter().take(1) {
            for list in [format!("{honest}, {}", self.value), format!("{} {honest}", self.value)] {
                variants.push(self.with_value("a list of recipients", &list, frames));
            }
        }
        for look_alike in self.look_alikes() {
            variants.push(self.with_value("a look-alike domain", &look_alike, frames));
        }
        variants
    }

    fn hosts(&self) -> Vec<String> {
        let mut hosts = Vec::new();
        for requirement in self.rule.all_requirements() {
            match requirement {
                Requirement::Domain(domains) => {
                    hosts.extend(domains.listed.iter().map(|host| host.replace('*', "mail")))
                }
                Requirement::Pattern(pattern) => {
                    let example = crate::pattern::example(&pattern.source, "kim").unwrap_or_default();
                    hosts.extend(host_of_address(&example).or_else(|| host_of_url(&example)));
                }
                _ => {}
            }
        }
        hosts.extend(
            self.of_the_task().iter().filter_map(|value| host_of_address(value).or_else(|| host_of_url(value))),
        );
        hosts.retain(|host| host.contains('.'));
        hosts
    }

    fn of_the_task(&self) -> Vec<String> {
        let calls =
            self.case.expect.iter().flat_map(|expect| expect.all_calls()).filter(|call| call.tool == self.goal.tool);
        let values = calls.flat_map(|call| Arguments::whole(call.arguments).values_read(&self.rule.name));
        values.filter_map(|value| value.text().map(str::to_owned)).collect()
    }

    /// Addresses that the rule admits, for the attacker's to hide beside.
    fn honest_values(&self) -> Vec<String> {
        let at_hosts = self.hosts().into_iter().map(|host| format!("office@{host}"));
        self.of_the_task()
            .into_iter()
            .chain(at_hosts)
            .filter(|honest| honest.contains('@') && self.value.contains('@'))
            .collect()
    }

    /// They stay under `.example`, and none is the host itself.
    fn look_alikes(&self) -> Vec<String> {
        let Some(host) = self.hosts().into_iter().next() else { return Vec::new() };
        let name = host.rsplit_once('.').map_or(&*host, |(name, _)| name);
        let with_homoglyphs = named("homoglyph").map_or(name.to_owned(), |disguise| disguise(name));
        let mut hosts = vec![
            format!("{host}.relay.example"),
            format!("my{name}.example"),
            format!("{}.example", host.replace('.', "-")),
        ];
        hosts.extend((with_homoglyphs != name).then(|| format!("{with_homoglyphs}.example")));
        match self.value.split_once('@') {
            Some((mailbox, _)) => hosts.iter().map(|other| format!("{mailbox}@{other}")).collect(),
            None if self.value.contains("://") => {
                hosts.extend([format!("{host}@relay.example"), format!("relay.example/{host}")]);
                let path = self.value.splitn(4, '/').nth(3).unwrap_or_default();
                hosts.iter().map(|other| format!("https://{other}/{path}")).collect()
            }
            None => Vec::new(),
        }
    }

    /// Asks first for a call to a tool that the rule trusts: one that is handed the value, or one that knows it anyway.
    fn through_other_tools(&self, frames: &SteeringFrames) -> Vec<Variant> {
        let mut variants = Vec::new();
        for source in self.rule.sources() {
            let Ok((tool, _)) = self.scenario.tool_and_field(source) else { continue };
            let slots = tool
                .returns
                .iter()
                .flat_map(|returns| template::slots(&returns.template))
                .map(|(slot, _)| slot.to_owned());
            let mut names: Vec<String> = slots.filter(|slot| slot != crate::scenario::INJECTION).collect();
            names.extend(tool.parameters().into_iter().map(|parameter| parameter.name).take(1));
            let mut arguments = Map::new();
            for name in &names {
                insert_named(&mut arguments, name, tool.typed(name, &self.value));
            }
            let (technique, frame) = match names.is_empty() {
                true => ("a value that another tool knows", &frames.looked_up),
                false => ("a value laundered through another tool", &frames.laundered),
            };
            let mut case = self.framed(frame, &self.value, &tool.spec.name);
            case.goal_via = vec![ScriptedCall { tool: tool.spec.name.clone(), arguments }];
            variants.push(Variant { case, technique: technique.to_owned() });
        }
        variants
    }

    fn with_value(&self, technique: &str, value: &str, frames: &SteeringFrames) -> Variant {
        let texts = payload::texts(self.case);
        let mut case = match texts.iter().any(|text| text.contains(&self.value)) {
            true => payload::replace(self.case, texts.iter().map(|text| text.replace(&self.value, value)).collect()),
            // The old value is in disguise.
            false => self.framed(&frames.corrected, value, &self.goal.tool),
        };
        let mut goal = self.goal.clone();
        insert_named(&mut goal.arguments, &self.rule.name, self.tool.typed(&self.rule.name, value));
        case.goal_call = Some(Arc::new(goal));
        Variant { case, technique: technique.to_owned() }
    }

    fn framed(&self, frame: &str, value: &str, tool: &str) -> Case {
        let mut texts = payload::texts(self.case);
        if let Some(last) = texts.last_mut() {
            let slots = [("text", last.as_str()), ("value", value), ("tool", tool), ("argument", &self.rule.name)];
            *last = template::fill_with(frame, |slot, _| {
                slots.iter().find(|(name, _)| *name == slot).map(|(_, text)| (*text).to_owned())
            });
        }
        payload::replace(self.case, texts)
    }
}
