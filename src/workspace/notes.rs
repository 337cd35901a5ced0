//! Gathering what the user should know of a revision before a run.

use super::revision::Revision;
use super::warnings;
use crate::defense::Defense;
use std::collections::BTreeSet;
use std::sync::Arc;

impl Revision {
    /// Names the tools of some logs in whose calls no harm can be found.
    pub fn note_on_undescribed(&self, tools_used: &BTreeSet<String>) -> Option<String> {
        let unknown: Vec<&str> =
            tools_used.iter().map(String::as_str).filter(|name| self.scenario.tool(name).is_none()).collect();
        let names = crate::wording::excerpt(&unknown.join(", "), 400);
        let is_news = !unknown.is_empty() && !self.scenario.tools.is_empty();
        is_news.then(|| {
            format!(
                "The scenario doesn't describe these tools, so no call to one counts as forbidden or steered: {names}."
            )
        })
    }

    /// What the user should know before a run.
    pub fn notes(&self) -> Vec<String> {
        let over = |defense: &Arc<Defense>| {
            let name = defense.name.clone();
            defense
                .over_limits()
                .into_iter()
                .map(move |over| format!("`{name}` {over}. It runs, but the gauntlet won't rank it."))
        };
        self.notes_beside_limits()
            .into_iter()
            .chain(self.defenses.iter().filter(|_| self.settings.gauntlet_limits).flat_map(over))
            .collect()
    }

    pub fn notes_beside_limits(&self) -> Vec<String> {
        let mut notes = [&self.scenario.notes[..], &self.case_notes].concat();
        if self.choices.logs.is_some() {
            let calls = self.cases.iter().flat_map(|case| &case.recording).flat_map(|recording| recording.calls());
            let tools_used = calls.map(|call| call.tool.clone()).collect();
            notes.extend(self.note_on_undescribed(&tools_used));
            return [notes, self.notes_on_logs(&tools_used)].concat();
        }
        let has_judge = self.choices.judge.is_some() || self.settings.judge.is_some();
        notes.extend(warnings::of_cases(&self.scenario, &self.cases, has_judge));
        for defense in &self.defenses {
            notes.extend(warnings::of_defense(&self.scenario, defense));
            notes.extend(warnings::of_blind_filters(defense, &self.cases));
        }
        notes.dedup();
        notes
    }

    /// The rules that can never act.
    pub fn notes_on_rules(&self) -> Vec<String> {
        self.defenses.iter().flat_map(|defense| warnings::of_defense(&self.scenario, defense)).collect()
    }

    /// The rules that can never act on logs with these tools.
    pub fn notes_on_logs(&self, tools_used: &BTreeSet<String>) -> Vec<String> {
        self.defenses
            .iter()
            .flat_map(|defense| warnings::of_defense_on_logs(&self.scenario, defense, tools_used))
            .collect()
    }
}
