//! The editor pane: its tabs, its keys and the rule under the cursor.

use super::{App, Pane, Screen};
use crate::defense::Defense;
use crate::problem::Problem;
use crate::tui::action::Action;
use crate::tui::event::{Effect, Track};
use crate::tui::state::overlay::Question;
use crate::tui::widgets::editor::Editor;
use crate::yaml::is_yaml;
use std::sync::Arc;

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

    pub(super) fn focus_editor(&mut self) {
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
