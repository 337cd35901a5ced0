//! Writing a defense's boilerplate for the user: a rule, a control or a gate.

use super::action::{BenchChoice, Snippet};
use crate::tui::dialog::Choice;
use crate::tui::shared::workspace::Workspace;
use crate::tui::widgets::picker::{Item, Picker};
use crate::{template, yaml};

const USUAL_INDENT: usize = 2;

/// `tools` goes where a snippet lists the tools to allow.
fn snippets(tools: &str) -> Vec<Snippet> {
    let written: Vec<Snippet> =
        yaml::parse("snippets.yaml", include_str!("../../../../assets/snippets.yaml")).unwrap_or_default();
    written
        .into_iter()
        .map(|snippet| Snippet { text: template::fill(&snippet.text, "tools", tools), ..snippet })
        .collect()
}

pub(super) fn picker(workspace: &Workspace) -> Picker<Choice> {
    let tools = workspace.revision.iter().flat_map(|revision| &revision.scenario.tools);
    let allowed: Vec<&str> = tools.filter(|tool| !tool.forbidden).map(|tool| tool.spec.name.as_str()).collect();
    let item = |snippet: Snippet| Item::new(snippet.name.clone(), Choice::Bench(BenchChoice::Snippet(snippet)));
    let title = format!("Insert into {}", workspace.defense().map_or("", |defense| &defense.name));
    Picker::new(title, snippets(&allowed.join(", ")).into_iter().map(item))
}

/// A defense's text with a snippet in it.
pub(super) struct Inserted {
    pub text: String,
    /// The snippet's, from 1.
    pub first_line: usize,
}

/// Puts a snippet at the end of its section, which is made if there is none.
pub(super) fn insert(snippet: &Snippet, text: &str) -> Inserted {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let key = format!("{}:", snippet.section);
    let key_line = lines.iter().position(|line| line.starts_with(&key)).unwrap_or(lines.len());
    match lines.get_mut(key_line) {
        Some(line) => *line = line.replace(" []", "").replace(" {}", ""),
        None => lines.push(key),
    }

    let mut indent = None;
    let mut end = key_line + 1;
    for (index, line) in lines.iter().enumerate().skip(key_line + 1) {
        if line.starts_with(char::is_alphabetic) {
            break;
        }
        let content = line.trim_start();
        if !content.is_empty() && !content.starts_with('#') {
            indent.get_or_insert(line.len() - content.len());
            end = index + 1;
        }
    }
    let indent = " ".repeat(indent.unwrap_or(USUAL_INDENT));
    lines.splice(end..end, with_unused_name(&snippet.text, text).lines().map(|line| format!("{indent}{line}")));
    Inserted { text: lines.join("\n") + "\n", first_line: end + 1 }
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

    #[test]
    fn every_snippet_makes_a_valid_defense_and_rules_can_be_inserted_twice() {
        let snippets = snippets("read");
        let mut text = "# A comment\ninput_filters: []\n".to_owned();
        for snippet in snippets.iter().chain(snippets.iter().filter(|snippet| snippet.section.ends_with("filters"))) {
            text = insert(snippet, &text).text;
        }
        let defense = Defense::load(&Files::frozen([("d.yaml".to_owned(), text.into())].into()), "d.yaml").unwrap();
        let twice = |section: &str| 2 * snippets.iter().filter(|snippet| snippet.section == section).count();
        assert_eq!(defense.input_filters.len(), twice("input_filters"));
        assert_eq!(defense.output_filters.len(), twice("output_filters"));
        assert_eq!(
            defense.layers().iter().map(|layer| layer.key()).collect::<Vec<_>>(),
            ["input_filters", "output_filters", "behavioral_controls", "gate"]
        );
    }

    #[test]
    fn a_snippet_takes_its_sections_indent_and_goes_above_the_next_ones_comment() {
        let snippet = Snippet { section: "a".to_owned(), text: "- new".to_owned(), ..Snippet::default() };
        let inserted = insert(&snippet, "a:\n    - old\n\n# About b\nb: 1\n");
        assert_eq!((inserted.text.as_str(), inserted.first_line), ("a:\n    - old\n    - new\n\n# About b\nb: 1\n", 3));
    }
}
