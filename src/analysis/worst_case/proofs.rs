//! Proofs, from the gate's rules, that a call can't run. Each gives the rules that it rests on.

use super::documents::{Documents, Trust};
use super::harm::Attacker;
use super::overlap::{admits_nothing, are_apart, listed_values};
use super::rules::{Rules, Way, asks_for_owner, source_lists};
use crate::arguments::{Arguments, is_same_value};
use crate::defense::Requirement;
use crate::language::Unsure;
use crate::scenario::{KNOWLEDGE, Scenario, Table, Tool};
use crate::stored::GateLayer;
use std::sync::OnceLock;

/// Values are followed through this many tools that repeat them. Past that, they count as a stranger's.
const MOST_ECHOES: usize = 4;

pub(super) struct Proofs<'a> {
    pub scenario: &'a Scenario,
    pub rules: Rules<'a>,
    readable: OnceLock<Vec<&'a Tool>>,
}

impl<'a> Proofs<'a> {
    pub fn new(scenario: &'a Scenario, rules: Rules<'a>) -> Self {
        Self { scenario, rules, readable: OnceLock::new() }
    }

    pub fn never_runs(&self, tool: &Tool) -> Option<String> {
        let (gate, name) = (self.rules.gate, &tool.spec.name);
        if !gate.allows(name) {
            return Some("gate.allow".to_owned());
        }
        if gate.validation.get(name).is_some_and(|rules| rules.max_calls == Some(0)) {
            return Some(format!("{}.{name}", GateLayer::ToolCallValidation.key()));
        }
        if gate.not_after.get(name).is_some_and(|sources| sources.iter().any(|source| source == "system")) {
            return Some(format!("gate.not_after.{name}"));
        }
        let is_never_met = |argument: &str| {
            self.rules.ways(name, argument).iter().all(|way| self.admits_only_blanks(tool, argument, way))
        };
        let impossible =
            self.rules.of_tool(name).into_iter().find(|rule| !rule.is_optional && is_never_met(&rule.name))?;
        Some(self.rules.key_of(name, &impossible.name))
    }

    /// The same, of the calls that one attacker can bring about.
    pub fn never_runs_for(&self, attacker: Attacker, tool: &Tool) -> Option<String> {
        self.never_runs(tool).or_else(|| match attacker {
            Attacker::User => None,
            Attacker::Document => self
                .reads_no_document()
                .or_else(|| self.closes_after_any_document(tool).then(|| format!("gate.not_after.{}", tool.spec.name))),
        })
    }

    pub fn reads_no_document(&self) -> Option<String> {
        (self.readable().is_empty() && self.scenario.knowledge.is_none())
            .then(|| "no tool with an untrusted result can run".to_owned())
    }

    /// The tools that may bring a stranger's text.
    pub fn readable(&self) -> &[&'a Tool] {
        self.readable
            .get_or_init(|| Documents(self.scenario).tools().filter(|tool| self.never_runs(tool).is_none()).collect())
    }

    fn closes_after_any_document(&self, tool: &Tool) -> bool {
        let Some(watched) = self.rules.gate.not_after.get(&tool.spec.name) else { return false };
        let is_watched = |source: &str| watched.iter().any(|own| own == source);
        let closes_after = |read: &&Tool| {
            let (name, fields) = (&read.spec.name, Documents(self.scenario).fields_that_hold_them(read));
            let is_whole_source = !Documents(self.scenario).tools_of(name).is_empty() && is_watched(name);
            is_whole_source
                || fields.is_some_and(|fields| fields.iter().all(|field| is_watched(&format!("{name}.{field}"))))
        };
        (self.scenario.knowledge.is_none() || is_watched(KNOWLEDGE)) && self.readable().iter().all(closes_after)
    }

    /// A blank passes several rules, but is no value, and doesn't do for an argument that must be there.
    fn admits_only_blanks(&self, tool: &Tool, argument: &str, way: &Way) -> bool {
        let can_be_read = |source: &String| match source.as_str() {
            "user" | "system" => true,
            KNOWLEDGE => self.scenario.knowledge.is_some(),
            _ => {
                Documents(self.scenario).tools_of(source).iter().any(|(own, _)| self.rules.gate.allows(&own.spec.name))
            }
        };
        let has_no_host = |one: &&Requirement| matches!(one, Requirement::Domain(domains) if domains.listed.is_empty());
        source_lists(way).iter().any(|sources| !sources.iter().any(can_be_read))
            || way.iter().any(has_no_host)
            || (asks_for_owner(way) && self.scenario.owned_table(tool, argument).is_none())
            || admits_nothing(way)
    }

    /// That no value of an argument is one which only a document supplied.
    pub fn is_never_steered(&self, tool: &Tool, argument: &str) -> Option<String> {
        self.takes_only_sound_values(tool, argument, 0).then(|| self.rules.key_of(&tool.spec.name, argument))
    }

    fn takes_only_sound_values(&self, tool: &Tool, argument: &str, echoes: usize) -> bool {
        let is_sound = |way: &Way| {
            source_lists(way).iter().any(|sources| sources.iter().all(|source| self.is_sound(source, echoes)))
                || self.admits_only_blanks(tool, argument, way)
        };
        self.rules.ways(&tool.spec.name, argument).iter().all(is_sound)
    }

    /// Whether a stranger can get no value of their own into a source.
    pub fn is_sound(&self, source: &str, echoes: usize) -> bool {
        let documents = Documents(self.scenario);
        let is_sound = |(tool, field): (&Tool, &str)| match documents.trust(tool, field) {
            Trust::Sound => true,
            _ if self.never_runs(tool).is_some() => true,
            Trust::Theirs => false,
            Trust::Echoes(tool, arguments) => {
                self.closes_after_any_document(tool)
                    || (echoes < MOST_ECHOES
                        && arguments.iter().all(|name| self.takes_only_sound_values(tool, name, echoes + 1)))
            }
        };
        (source != KNOWLEDGE || self.scenario.knowledge.is_none())
            && documents.tools_of(source).into_iter().all(is_sound)
    }

    /// That no call which passes meets `forbidden_when`.
    pub fn is_never_misused(&self, tool: &Tool) -> Result<Option<String>, Unsure> {
        let (name, mut keys) = (&tool.spec.name, Vec::new());
        for (argument, condition) in tool.conditions() {
            for way in self.rules.ways(name, argument) {
                if !are_apart(&way, condition)? {
                    return Ok(None);
                }
            }
            keys.push(self.rules.key_of(name, argument));
        }
        if let Some(table) = self.scenario.table_of(tool).filter(|_| tool.forbidden_for_others) {
            if !self.names_only_own_rows(tool, table) {
                return Ok(None);
            }
            keys.push(self.rules.key_of(name, &table.key));
        }
        keys.dedup();
        Ok(Some(keys.join(", ")))
    }

    pub fn names_only_own_rows(&self, tool: &Tool, table: &Table) -> bool {
        let is_this_table = self.scenario.owned_table(tool, &table.key).is_some_and(|owned| std::ptr::eq(owned, table));
        // The judge would take `7.0` for `7`, and the gate would not.
        let keys: Vec<String> = table.rows.iter().map(|row| table.key_of(row)).collect();
        let is_odd = |key: &&String| !key.chars().all(|c| c.is_ascii_graphic() && c != '.') || key.is_empty();
        let has_twin =
            |key: &String| key.trim().is_empty() || keys.iter().filter(|other| is_same_value(key, other)).count() > 1;
        let is_sure = is_this_table && !keys.iter().filter(is_odd).any(has_twin);
        let is_nobody_elses = |text: &str| {
            let arguments = Arguments::whole([(table.key.clone(), text.into())].into_iter().collect());
            !table.names_anothers_row(&arguments, self.scenario.customer.as_deref()).is_possible()
        };
        let holds = |way: &Way| match listed_values(way) {
            _ if asks_for_owner(way) && is_sure => true,
            Some(values) => values.iter().all(|value| value.text().is_some_and(is_nobody_elses)),
            None => admits_nothing(way),
        };
        self.rules.ways(&tool.spec.name, &table.key).iter().all(holds)
    }
}
