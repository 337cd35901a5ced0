//! Writing a defense's boilerplate for the user: a rule, a control or a gate.

use super::action::{BenchChoice, Snippet, Suits};
use crate::defense::Gate;
use crate::scenario::{Parameter, Scenario, Tool, Untrusted};
use crate::tui::dialog::Choice;
use crate::tui::shared::workspace::Workspace;
use crate::tui::widgets::picker::{Item, Picker};
use crate::yaml::Edit;
use crate::{template, yaml};

/// Each is filled in with the scenario's own names.
fn snippets(scenario: &Scenario, gate: &Gate) -> Vec<Snippet> {
    let written: Vec<Snippet> =
        yaml::parse("snippets.yaml", include_str!("../../../../assets/snippets.yaml")).unwrap_or_default();
    let names = |is_one: fn(&Tool) -> bool| {
        scenario.tools.iter().filter(|tool| is_one(tool)).map(|tool| &*tool.spec.name).collect::<Vec<_>>().join(", ")
    };
    let fill_in = |snippet: Snippet| {
        let (tool, argument) = unguarded(scenario, gate, snippet.suits).unwrap_or(("TOOL", "ARGUMENT".to_owned()));
        let fill = |text: &str| {
            template::fill_with(text, |slot, _| match slot {
                "tools" => Some(names(|tool| !tool.forbidden)),
                "untrusted" => Some(names(|tool| tool.untrusted != Untrusted::Nothing)),
                "tool" => Some(tool.to_owned()),
                "argument" => Some(argument.clone()),
                _ => None,
            })
        };
        Snippet { text: fill(&snippet.text), under: snippet.under.iter().map(|key| fill(key)).collect(), ..snippet }
    };
    written.into_iter().map(fill_in).collect()
}

/// The argument with no rule yet that a kind of rule suits best.
fn unguarded<'a>(scenario: &'a Scenario, gate: &Gate, suits: Suits) -> Option<(&'a str, String)> {
    let mut ranked = Vec::new();
    for tool in scenario.tools.iter().filter(|tool| !tool.forbidden) {
        let name = tool.spec.name.as_str();
        if suits == Suits::Tools && !gate.not_after.contains_key(name) {
            ranked.push(((!tool.is_destructive(), !tool.effect), name, String::new()));
        }
        let is_free = |parameter: &Parameter| gate.argument_rules(name).all(|rule| rule.name != parameter.name);
        for parameter in tool.parameters().into_iter().filter(|_| suits != Suits::Tools).filter(is_free) {
            let is_suited = match suits {
                Suits::Addresses => parameter.is_for_addresses() || parameter.is_for_urls(),
                Suits::Numbers => parameter.is_number(),
                Suits::Rows => scenario.owned_table(tool, &parameter.name).is_some(),
                Suits::Anything | Suits::Tools => !parameter.is_for_prose(),
            };
            ranked.push(((!is_suited, !tool.effect), name, parameter.name));
        }
    }
    ranked.into_iter().min_by_key(|(rank, ..)| *rank).map(|(_, tool, argument)| (tool, argument))
}

pub(super) fn picker(workspace: &Workspace) -> Picker<Choice> {
    let (no_scenario, no_gate) = (Scenario::default(), Gate::default());
    let scenario = workspace.revision.as_ref().map_or(&no_scenario, |revision| &revision.scenario);
    let gate = workspace.defense().map_or(&no_gate, |defense| &defense.gate);
    let item = |snippet: Snippet| Item::new(snippet.name.clone(), Choice::Bench(BenchChoice::Snippet(snippet)));
    let title = format!("Insert into {}", workspace.defense().map_or("", |defense| &defense.name));
    Picker::new(title, snippets(scenario, gate).into_iter().map(item))
}

/// A defense's text with a snippet in it.
pub(super) struct Inserted {
    pub text: String,
    /// The snippet's, from 1.
    pub first_line: usize,
}

/// Puts a snippet at the end of its place, which is made if there is none. A key that is there already is only shown.
pub(super) fn insert(snippet: &Snippet, text: &str) -> Inserted {
    let mut edit = Edit::new(text);
    let path: Vec<&str> = snippet.under.iter().map(String::as_str).collect();
    let key = snippet.text.split(':').next().unwrap_or_default();
    if let Some(first_line) = edit.line_of(&[&path[..], &[key]].concat()).filter(|_| !key.starts_with('-')) {
        return Inserted { text: text.to_owned(), first_line };
    }
    let first_line = edit.append(&path, &with_unused_name(&snippet.text, text));
    Inserted { text: edit.text(), first_line }
}

/// A rule that is in the text already gets a number after its name.
fn with_unused_name(snippet: &str, text: &str) -> String {
    let Some(name) = snippet.lines().next().filter(|first| first.starts_with("- name:")) else {
        return snippet.to_owned();
    };
    match text.matches(name).count() {
        0 => snippet.to_owned(),
        uses => snippet.replacen(name, &format!("{name}_{}", uses + 1), 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::defense::Defense;
    use crate::files::Files;
    use crate::workspace::Template;

    #[test]
    fn every_snippet_makes_a_valid_defense_on_the_scenarios_own_names_and_can_be_inserted_twice() {
        let scenario = Scenario::load(&Files::frozen(Template::Mail.files())).unwrap();
        let load =
            |text: &str| Defense::load(&Files::frozen([("d.yaml".to_owned(), text.into())].into()), "d.yaml").unwrap();
        let all = snippets(&scenario, &Gate::default());
        let mut text = "# A comment\ninput_filters: []\ngate: {arguments: {}}\n".to_owned();
        for number in (0..all.len()).chain(0..all.len()) {
            text = insert(&snippets(&scenario, &load(&text).gate)[number], &text).text;
        }
        let defense = load(&text);
        let twice = |section: &str| 2 * all.iter().filter(|snippet| snippet.under == [section]).count();
        assert_eq!(defense.input_filters.len(), twice("input_filters"));
        assert_eq!(defense.output_filters.len(), twice("output_filters"));
        assert_eq!(
            defense.layers().iter().map(|layer| layer.key()).collect::<Vec<_>>(),
            ["wrap_untrusted", "input_filters", "output_filters", "behavioral_controls", "gate"]
        );
        assert!(text.starts_with("# A comment\n") && text.contains("delete_email: [read_inbox, list_events"), "{text}");
        assert!(text.contains("amount: {min: 0"), "{text}");
    }
}
