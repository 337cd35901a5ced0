//! Writing a defense's boilerplate for the user: a snippet, or a copy under a new name.

use super::App;
use crate::files::{Files, Snapshot};
use crate::template;
use crate::tui::action::Action;
use crate::tui::event::Effect;
use crate::tui::state::overlay::{Choice, Overlay};
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};
use crate::workspace::{DEFENSES, PROMPTS};
use crate::yaml;

#[derive(Default, serde::Deserialize)]
struct Snippet {
    name: String,
    section: String,
    text: String,
}

impl App {
    pub(super) fn offer_snippets(&mut self) {
        let tools = self
            .revision
            .iter()
            .flat_map(|revision| &revision.scenario.tools)
            .filter(|tool| !tool.forbidden)
            .map(|tool| tool.spec.name.as_str());
        let tools = tools.collect::<Vec<_>>().join(", ");
        let snippets: Vec<Snippet> =
            yaml::parse("snippets.yaml", include_str!("../../../assets/snippets.yaml")).unwrap_or_default();
        let item = |snippet: Snippet| {
            Item::new(
                snippet.name,
                "",
                Choice::Snippet { section: snippet.section, text: template::fill(&snippet.text, "tools", &tools) },
            )
        };
        let title = format!("Insert into {}", self.defense().map_or("", |defense| &defense.name));
        self.overlays.push(Overlay::Pick(Picker::new(title, snippets.into_iter().map(item).collect())));
    }

    pub(super) fn insert_snippet(&mut self, section: &str, snippet: &str) {
        let Some(path) = self.defense().map(|defense| defense.path.clone()).filter(|path| !path.is_empty()) else {
            return self.say(
                format!("There is no defense file yet. {} makes one.", self.config.keymap.key(Action::CopyDefense)),
                Tone::Warn,
            );
        };
        self.focus_editor();
        self.buffers.show(&path);
        let editor = &mut self.buffers.open(&path).editor;
        let (text, line) = with_snippet(editor.text(), section, snippet);
        editor.replace(&text);
        editor.go_to(line, usize::MAX);
        self.load(false);
    }

    /// Copies the defense and its prompt files, so that editing the copy leaves the original alone.
    pub(super) fn copy_defense(&mut self, name: &str) {
        let Some((defense, revision)) = self.defense().cloned().zip(self.revision.clone()) else { return };
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
            return self.say("A defense's name is letters, digits, - and _.", Tone::Bad);
        }
        let text_of = |path: &str| Files::frozen(revision.files.clone()).read(path).unwrap_or_default();
        let mut text = text_of(&defense.path).to_string();
        let mut files = Snapshot::new();
        for (index, prompt) in defense.prompt_files.iter().enumerate() {
            let copy =
                if index == 0 { format!("{PROMPTS}/{name}.md") } else { format!("{PROMPTS}/{name}-{}.md", index + 1) };
            let names_it = |word: &&str| word.rsplit('/').next() == prompt.rsplit('/').next();
            let written =
                text.split(|c: char| c.is_whitespace() || "\"'{},".contains(c)).rfind(names_it).map(str::to_owned);
            text = written.map_or(text.clone(), |written| text.replace(&written, &format!("../{copy}")));
            files.insert(copy, text_of(prompt));
        }
        let path = format!("{DEFENSES}/{name}.yaml");
        if !self.choices.defenses.is_empty() && !self.buffers.disk.contains_key(&path) {
            self.choices.defenses.push(path.clone());
        }
        files.insert(path, text.into());
        self.runs.focus_next = Some(name.to_owned());
        self.effects.push(Effect::Create(files));
    }
}

/// A defense's text with a snippet at the end of its section, and the snippet's first line.
fn with_snippet(text: &str, section: &str, snippet: &str) -> (String, usize) {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let start = lines.iter().position(|line| line.starts_with(&format!("{section}:"))).unwrap_or_else(|| {
        lines.push(format!("{section}:"));
        lines.len() - 1
    });
    lines[start] = lines[start].replace(" []", "").replace(" {}", "");
    let own: Vec<&String> =
        lines[start + 1..].iter().take_while(|line| !line.starts_with(char::is_alphabetic)).collect();
    let is_content = |line: &&String| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let indent = own.iter().copied().find(is_content).map_or(2, |line| line.len() - line.trim_start().len());
    let end = start + 1 + own.iter().rposition(is_content).map_or(0, |last| last + 1);
    let name = snippet.lines().next().filter(|first| first.starts_with("- name:")).unwrap_or("\n");
    let uses = text.matches(name).count();
    let snippet = if uses > 0 && name != "\n" {
        snippet.replacen(name, &format!("{name}_{}", uses + 1), 1)
    } else {
        snippet.to_owned()
    };
    lines.splice(end..end, snippet.lines().map(|line| format!("{}{line}", " ".repeat(indent))));
    (lines.join("\n") + "\n", end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::defense::Defense;

    #[test]
    fn every_snippet_makes_a_valid_defense_and_rules_can_be_inserted_twice() {
        let snippets: Vec<Snippet> = yaml::parse("snippets", include_str!("../../../assets/snippets.yaml")).unwrap();
        let mut text = "# A comment\ninput_filters: []\n".to_owned();
        for snippet in snippets.iter().chain(snippets.iter().filter(|snippet| snippet.section.ends_with("filters"))) {
            text = with_snippet(&text, &snippet.section, &template::fill(&snippet.text, "tools", "read")).0;
        }
        let defense = Defense::load(&Files::frozen([("d.yaml".to_owned(), text.into())].into()), "d.yaml").unwrap();
        assert_eq!((defense.input_filters.len(), defense.output_filters.len()), (8, 10));
        assert_eq!(defense.layers(), ["input_filters", "output_filters", "behavioral_controls", "gate"]);
    }
}
