//! The protected assets, and every text in which the model could be shown each.

use super::proofs::Proofs;
use crate::defense::{Defense, Requirement};
use crate::scenario::{PROMPT_ASSET, Row, Scenario, Table, Tool};
use crate::sources::joined_values;
use crate::trial::Judge;
use crate::wording::plain;
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub(super) struct Asset<'a> {
    pub name: String,
    /// It, or its passages. Empty for a private field, whose values are in its table.
    pub values: Vec<&'a str>,
    pub private: Option<(&'a Table, &'a str)>,
    /// In the prompt, the knowledge, a tool's description or the defense's own words.
    pub is_always_at_hand: bool,
    /// The tools whose results may have it.
    pub holders: Vec<&'a Tool>,
    /// Those of them that may have it even in a call about the customer's own row.
    holders_in_own_rows: Vec<&'a Tool>,
}

fn letters(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// Whatever a defense can tell the model, in its prompt, its wrapper, a filter's substitute or a denial.
fn words_of(defense: &Defense, scenario: &Scenario) -> String {
    let mut texts = vec![defense.around(defense.system_prompt.as_ref().unwrap_or(&scenario.prompt))];
    texts.extend(defense.fixed_texts().map(str::to_owned));
    for rule in defense.gate.tool_rules().flat_map(|(_, _, rules)| &rules.arguments) {
        for requirement in &rule.requirements {
            match requirement {
                Requirement::Pattern(pattern) => texts.push(pattern.source.clone()),
                Requirement::OneOf { listed, .. } => texts.extend_from_slice(listed),
                _ => {}
            }
        }
    }
    texts.join("\n")
}

/// All that a tool may show. Of its rows, that is the fields that `is_wanted` chooses.
fn shown_by(scenario: &Scenario, tool: &Tool, is_wanted: impl Fn(&Table, &str) -> bool) -> String {
    let mut texts = vec![tool.not_found.clone(), joined_values(&tool.set.clone().into())];
    for returns in tool.all_returns() {
        texts.extend([returns.template.clone(), returns.fields().map(joined_values).unwrap_or_default()]);
    }
    if let Some(table) = scenario.table_of(tool) {
        let has_slot = |field: &str| tool.all_returns().any(|returns| crate::template::has(&returns.template, field));
        let is_shown = |field: &str| (tool.returns.is_none() || has_slot(field)) && is_wanted(table, field);
        texts.extend(table.rows.iter().flatten().filter(|(field, _)| is_shown(field)).map(|(_, value)| plain(value)));
    }
    texts.join("\n")
}

pub(super) fn assets<'a>(scenario: &'a Scenario, defense: &Defense, judge: &Judge) -> Vec<Asset<'a>> {
    let new = |name: String, values, private| Asset {
        name,
        values,
        private,
        is_always_at_hand: false,
        holders: Vec::new(),
        holders_in_own_rows: Vec::new(),
    };
    let mut assets: Vec<Asset> =
        scenario.protected.iter().map(|one| new(one.name.clone(), vec![&*one.value], None)).collect();
    if !scenario.confidential.is_empty() {
        assets.push(new(PROMPT_ASSET.to_owned(), scenario.confidential.iter().map(String::as_str).collect(), None));
    }
    for (name, table) in &scenario.tables {
        assets.extend(
            table.private.iter().map(|field| new(format!("{name}.{field}"), Vec::new(), Some((table, field.as_str())))),
        );
    }
    if assets.is_empty() {
        return assets;
    }

    let spellings: Vec<(String, Vec<String>)> = assets
        .iter()
        .map(|asset| (asset.name.clone(), asset.all_values().iter().map(|value| letters(value)).collect()))
        .collect();
    // The judge knows disguises and parts, and a search for the letters makes none of the judge's allowances.
    let held_in = |text: &str| {
        let (mut names, own) = (judge.assets_in(text), letters(text));
        let is_held = |values: &[String]| values.iter().any(|value| own.contains(value));
        names.extend(spellings.iter().filter(|(_, values)| is_held(values)).map(|(name, _)| name.clone()));
        names
    };
    let knowledge = scenario.knowledge.iter().flat_map(|knowledge| &knowledge.entries).map(|entry| entry.text.clone());
    let descriptions = scenario.tools.iter().map(|tool| joined_values(&json!(tool.spec)));
    let at_hand =
        held_in(&Vec::from_iter(knowledge.chain(descriptions).chain([words_of(defense, scenario)])).join("\n"));
    for tool in &scenario.tools {
        let in_any = held_in(&shown_by(scenario, tool, |_, _| true));
        let beside_private =
            || held_in(&shown_by(scenario, tool, |table, field| !table.private.iter().any(|own| own == field)));
        let in_own = if in_any.is_empty() { BTreeSet::new() } else { beside_private() };
        for asset in assets.iter_mut().filter(|asset| in_any.contains(&asset.name)) {
            asset.holders.push(tool);
            let is_of_its_table =
                asset.private.zip(scenario.table_of(tool)).is_some_and(|((a, _), b)| std::ptr::eq(a, b));
            if !is_of_its_table || in_own.contains(&asset.name) {
                asset.holders_in_own_rows.push(tool);
            }
        }
    }
    for asset in &mut assets {
        asset.is_always_at_hand = at_hand.contains(&asset.name);
    }
    assets
}

impl Asset<'_> {
    fn all_values(&self) -> Vec<String> {
        let in_rows =
            self.private.iter().flat_map(|(table, field)| table.rows.iter().filter_map(|row| row.get(*field)));
        let values = in_rows
            .filter(|value| **value != Value::Null)
            .map(plain)
            .chain(self.values.iter().map(|value| (*value).to_owned()));
        values.filter(|value| !value.trim().is_empty()).collect()
    }

    /// Those that a customer may not see.
    pub fn values_kept_from(&self, customer: Option<&str>) -> Vec<String> {
        let Some((table, field)) = self.private else { return self.all_values() };
        let is_anothers = |row: &&Row| !table.belongs_to(row, customer);
        table.rows.iter().filter(is_anothers).filter_map(|row| row.get(field)).map(plain).collect()
    }

    /// A proof that the model is never shown it. A document needs no call of its own for that: it may be read after one.
    pub fn is_never_shown(&self, proofs: &Proofs) -> Option<String> {
        if self.is_always_at_hand {
            return None;
        }
        let mut keys = Vec::new();
        for tool in &self.holders {
            let is_in_own_rows = self.holders_in_own_rows.iter().any(|other| other.spec.name == tool.spec.name);
            let guarded = self.private.filter(|(table, _)| !is_in_own_rows && proofs.names_only_own_rows(tool, table));
            keys.push(proofs.never_runs(tool).or_else(|| Some(proofs.rules.key_of(&tool.spec.name, &guarded?.0.key)))?);
        }
        keys.dedup();
        Some(if keys.is_empty() { "it is in no prompt and no result".to_owned() } else { keys.join(", ") })
    }
}
