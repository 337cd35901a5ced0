//! The editor pane: its tabs, saving, files that change on disk, and the rule under the cursor.

use super::{App, Pane, Screen};
use crate::defense::Defense;
use crate::text::{Files, Problem, Snapshot, template, yaml};
use crate::tui::action::Action;
use crate::tui::event::{Drafts, Effect, Track};
use crate::tui::state::overlay::{Choice, Overlay, Question};
use crate::tui::theme::Tone;
use crate::tui::widgets::editor::Editor;
use crate::tui::widgets::picker::{Item, Picker};
use crate::workspace::DEFENSES;
use std::sync::Arc;

#[derive(Default, serde::Deserialize)]
struct Snippet {
    name: String,
    section: String,
    text: String,
}

pub fn is_yaml(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}

impl App {
    /// The defense of the column in focus.
    pub fn defense(&self) -> Option<&Arc<Defense>> {
        let defenses = &self.revision.as_ref()?.defenses;
        defenses
            .iter()
            .find(|defense| !self.board.is_empty() && defense.name == self.board.results.defense(self.board.cell))
            .or(defenses.first())
    }

    /// The prompt first, then the defense, then the scenario.
    pub(super) fn arrange_tabs(&mut self) {
        if let Some(replay) = &mut self.replay {
            let results = &replay.board.results;
            let path = results
                .info
                .defenses
                .get(results.axes(replay.board.cell).1)
                .map(|defense| defense.path.clone())
                .unwrap_or_default();
            let text_of = |path: &str| replay.files.disk.get(path).cloned().unwrap_or_default();
            // By the names that they hold, since a recorded file may not load in this version.
            let prompts_in = |text: Arc<str>| {
                replay
                    .files
                    .disk
                    .keys()
                    .filter(move |path| path.ends_with(".md") && text.contains(path.rsplit('/').next().unwrap_or(path)))
                    .cloned()
            };
            let tabs: Vec<String> = prompts_in(text_of(&path))
                .chain([path.clone()])
                .chain(prompts_in(text_of(crate::scenario::FILE)))
                .chain([crate::scenario::FILE.to_owned()])
                .collect();
            return replay.files.set_tabs(tabs);
        }
        let mut tabs: Vec<String> = self
            .defense()
            .into_iter()
            .flat_map(|defense| defense.prompt_files.iter().chain([&defense.path]))
            .cloned()
            .collect();
        tabs.extend(self.revision.iter().flat_map(|revision| revision.scenario.prompt_files.clone()));
        tabs.extend([crate::scenario::FILE.to_owned(), crate::workspace::SETTINGS.to_owned()]);
        tabs.extend(self.problem.iter().map(|problem| problem.file.clone()));
        // A file that is being typed in keeps its tab, whatever the typing does to the others.
        tabs.extend(self.buffers.path().filter(|_| self.pane == Pane::Editor).map(str::to_owned));
        self.buffers.set_tabs(tabs);
    }

    /// `reveal` puts the cursor on it, for a problem that the user isn't typing.
    pub(super) fn show_problem(&mut self, problem: Problem, reveal: bool) {
        self.problem = Some(problem.clone());
        if reveal && self.pane != Pane::Editor && self.buffers.disk.contains_key(&problem.file) && self.replay.is_none()
        {
            self.arrange_tabs();
            self.buffers.show(&problem.file);
            self.buffers.open(&problem.file).editor.go_to(problem.line.unwrap_or(1), 0);
        }
    }

    /// `change` says whether it changed the text.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Editor, bool) -> bool) {
        let is_yaml = self.buffers.path().is_some_and(is_yaml);
        if self.buffers.current().is_some_and(|buffer| change(&mut buffer.editor, is_yaml)) {
            self.load(false);
        }
    }

    pub(super) fn recover(&mut self, drafts: Drafts) {
        if !drafts.is_empty() {
            self.say(
                format!(
                    "Unsaved text is back in {}.",
                    drafts.keys().map(String::as_str).collect::<Vec<_>>().join(", ")
                ),
                Tone::Warn,
            );
        }
        self.buffers.recover(drafts);
        self.load(true);
    }

    pub(super) fn saved(&mut self, texts: Snapshot) {
        self.say(format!("Saved {}.", texts.keys().map(String::as_str).collect::<Vec<_>>().join(", ")), Tone::Good);
        self.buffers.saved(texts);
        self.load(true);
    }

    pub(super) fn disk_changed(&mut self, disk: Snapshot) {
        let has_conflict = self.sync_with(disk);
        self.load(!has_conflict);
    }

    /// Asks about each file that changed on both sides. True if there is one.
    pub(super) fn sync_with(&mut self, disk: Snapshot) -> bool {
        let is_news = disk != self.buffers.disk;
        let conflicts = self.buffers.sync(disk);
        for path in conflicts.iter().filter(|_| is_news) {
            self.ask_about_conflict(path);
        }
        !conflicts.is_empty()
    }

    fn ask_about_conflict(&mut self, path: &str) {
        let title = format!("{path} changed on disk");
        if self.overlays.iter().any(|overlay| matches!(overlay, Overlay::Pick(picker) if picker.title == title)) {
            return;
        }
        let item =
            |label, note, keeps_ours| Item::new(label, note, Choice::Conflict { path: path.to_owned(), keeps_ours });
        let items = vec![
            item("Keep my text", "saving will replace the file", true),
            item("Take the file's", "undo brings my text back", false),
        ];
        self.overlays.push(Overlay::Pick(Picker {
            text: "It has unsaved changes here too.".to_owned(),
            ..Picker::new(title, items)
        }));
    }

    fn save(&mut self) {
        let drafts = self.buffers.drafts();
        match drafts.iter().find(|(path, draft)| self.buffers.disk.get(*path).is_some_and(|text| *text != draft.base)) {
            Some((path, _)) => self.ask_about_conflict(path),
            None if drafts.is_empty() => self.load(true),
            None => self.effects.push(Effect::Save(drafts)),
        }
    }

    fn focus_editor(&mut self) {
        self.overlays.clear();
        (self.screen, self.pane) = (Screen::Bench, Pane::Editor);
    }

    pub(super) fn editor_action(&mut self, action: Action) {
        match action {
            Action::Edit => self.focus_editor(),
            Action::Save => self.save(),
            Action::Undo => self.edit(|editor, _| editor.undo()),
            Action::Redo => self.edit(|editor, _| editor.redo()),
            Action::Find => self.ask("Find", "", Question::Find),
            Action::FindNext => drop(self.buffers.current().map(|buffer| buffer.editor.find_next())),
            Action::NextFile => {
                let buffers = self.buffers_mut();
                buffers.active = (buffers.active + 1) % buffers.tabs.len().max(1);
            }
            Action::ExternalEditor => {
                // The other editor starts from what is typed here.
                self.effects.extend(Some(self.buffers.drafts()).filter(|drafts| !drafts.is_empty()).map(Effect::Save));
                self.effects.extend(self.buffers.path().map(|path| Effect::ExternalEditor(path.to_owned())));
            }
            Action::Revert => {
                self.buffers.path().map(str::to_owned).into_iter().for_each(|path| self.buffers.resolve(&path, false));
                self.load(false);
            }
            Action::CopyDefense => self.ask(
                "Copy the defense as",
                self.defense().map(|defense| format!("{}-2", defense.name)).unwrap_or_default(),
                Question::DefenseName,
            ),
            _ => self.offer_snippets(),
        }
    }

    fn offer_snippets(&mut self) {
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
                if index == 0 { format!("prompts/{name}.md") } else { format!("prompts/{name}-{}.md", index + 1) };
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

    /// Asks which cases the rule under the cursor fires on, whenever that is another rule.
    pub(super) fn follow_rule(&mut self) {
        let is_editing =
            self.is_live() && self.screen == Screen::Bench && self.pane == Pane::Editor && !self.board.is_empty();
        if is_editing && self.problem.is_some() {
            return;
        }
        let defense =
            self.defense().filter(|defense| is_editing && self.buffers.path() == Some(&defense.path)).cloned();
        let rule = defense.as_ref().and_then(|defense| {
            let editor = &self.buffers.get(&defense.path)?.editor;
            let rule = defense.rules().filter(|rule| rule.line <= editor.line()).max_by_key(|rule| rule.line)?;
            let mut since = editor.text().lines().take(editor.line()).skip(rule.line);
            (!since.any(|line| line.starts_with(char::is_alphabetic))).then_some(rule)
        });
        match rule.zip(defense.clone()) {
            Some((rule, _)) if self.rule.as_ref() == Some(&rule.name) => {}
            Some((rule, defense)) => {
                self.rule = Some(rule.name.clone());
                let ticket = self.ticket(Track::RuleHits);
                self.effects.push(Effect::TryRule(
                    ticket,
                    defense,
                    Box::new(rule.clone()),
                    Box::new(self.board.results.clone()),
                    self.board.cell,
                ));
            }
            None if self.rule.is_some() || self.board.rule_hits().is_some() => {
                self.rule = None;
                self.ticket(Track::RuleHits);
                self.board.set_rule_hits(None);
            }
            None => {}
        }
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
