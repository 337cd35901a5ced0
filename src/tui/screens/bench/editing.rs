//! The editor pane: its keys, its tabs and the rule under the cursor.

use super::action::{BenchPane, BenchQuestion, EditorAction, Snippet};
use super::state::Bench;
use super::{snippets, suggestions};
use crate::defense::{Defense, Rule};
use crate::scenario;
use crate::tui::context::{Context, Request, Track};
use crate::tui::dialog::Question;
use crate::tui::effect::{DiskEffect, EngineEffect, RuleToTry, TerminalEffect};
use crate::tui::shared::buffers::Buffers;
use crate::tui::shared::workspace::Workspace;
use crate::tui::shared::workspace::action::WorkspaceAction;
use crate::tui::shared::workspace::action::WorkspaceQuestion;
use crate::tui::shared::{OpenSession, Shared};
use crate::tui::theme::Tone;
use crate::tui::widgets::editor::Editor;
use crate::workspace::SETTINGS;
use crate::yaml::is_yaml;
use crossterm::event::KeyEvent;
use std::sync::Arc;

impl Bench {
    pub fn act_in_editor(&mut self, action: EditorAction, shared: &mut Shared, cx: &mut Context) {
        let workspace = &mut shared.workspace;
        match action {
            EditorAction::Edit => self.focus_editor(cx),
            EditorAction::Undo => edit(workspace, cx, Editor::undo),
            EditorAction::Redo => edit(workspace, cx, Editor::redo),
            EditorAction::Find => cx.ask("Find", "", Question::Bench(BenchQuestion::FindInFile)),
            EditorAction::FindNext => {
                if let Some(buffer) = workspace.session.files.current() {
                    buffer.editor.find_next();
                }
            }
            EditorAction::NextFile => shared.shown_mut().files.next_tab(),
            EditorAction::InsertRule => cx.pick(snippets::picker(workspace)),
            EditorAction::Suggest if workspace.defense().is_some_and(|defense| defense.name == "none") => {
                let again = cx.key(EditorAction::Suggest);
                let title = format!("`none` stays the baseline. Name a copy, and press {again} again");
                cx.ask(title, "suggested", Question::Workspace(WorkspaceQuestion::NameOfCopy));
            }
            EditorAction::Suggest => {
                if let Some(defense) = defense_to_edit(workspace, cx) {
                    suggestions::ask(workspace, defense, cx);
                }
            }
            EditorAction::ExternalEditor => edit_elsewhere(&workspace.session.files, cx),
            EditorAction::Revert => revert(workspace, cx),
        }
    }

    pub fn type_in_editor(&self, key: KeyEvent, workspace: &mut Workspace, cx: &mut Context) {
        let keeps_indent = workspace.session.files.path().is_some_and(is_yaml);
        edit(workspace, cx, |editor| editor.key(key, keeps_indent));
    }

    pub fn paste_in_editor(&self, text: &str, workspace: &mut Workspace, cx: &mut Context) {
        edit(workspace, cx, |editor| editor.insert(text));
    }

    fn focus_editor(&mut self, cx: &mut Context) {
        self.pane = BenchPane::Editor;
        cx.request(Request::CloseOverlays);
        cx.request(Request::ReturnToBench);
    }

    pub(super) fn insert_snippet(&mut self, snippet: &Snippet, workspace: &mut Workspace, cx: &mut Context) {
        let Some(path) = defense_to_edit(workspace, cx).map(|defense| defense.path.clone()) else { return };
        let inserted = snippets::insert(snippet, workspace.session.files.open(&path).editor.text());
        self.rewrite(&path, &inserted.text, inserted.first_line, workspace, cx);
    }

    /// Gives a file a new text as one edit, and puts the cursor on a line of it.
    pub(super) fn rewrite(&mut self, path: &str, text: &str, line: usize, workspace: &mut Workspace, cx: &mut Context) {
        self.focus_editor(cx);
        workspace.session.files.show(path);
        let editor = &mut workspace.session.files.open(path).editor;
        let added = text.lines().count().saturating_sub(editor.text().lines().count());
        editor.replace(text);
        editor.reveal(line..=line + added);
        workspace.load(cx);
    }

    /// Puts the cursor on what is wrong with the files, unless the user is typing.
    pub fn reveal_problem(&self, shared: &mut Shared) {
        if self.pane == BenchPane::Editor || shared.replay.is_some() {
            return;
        }
        self.arrange_tabs(shared);
        let Workspace { problem, session, .. } = &mut shared.workspace;
        if let Some(problem) = problem
            && session.files.disk.contains_key(&problem.file)
        {
            session.files.show(&problem.file);
            session.files.open(&problem.file).editor.go_to(problem.line.unwrap_or(1), 0);
        }
    }

    /// Gives tabs to the files behind the column in focus: the prompt first, then the defense, then the scenario.
    pub fn arrange_tabs(&self, shared: &mut Shared) {
        let tabs = match &shared.replay {
            Some(replay) => recorded_tabs(&replay.session),
            None => self.live_tabs(&shared.workspace),
        };
        shared.shown_mut().files.set_tabs(tabs);
    }

    fn live_tabs(&self, workspace: &Workspace) -> Vec<String> {
        let mut tabs = Vec::new();
        if let (Some(defense), Some(revision)) = (workspace.defense(), &workspace.revision) {
            tabs.extend_from_slice(&defense.prompt_files);
            tabs.push(defense.path.clone());
            tabs.extend_from_slice(&revision.scenario.prompt_files);
        }
        tabs.extend([scenario::FILE.to_owned(), SETTINGS.to_owned()]);
        if let Some(problem) = &workspace.problem {
            tabs.push(problem.file.clone());
        }
        // A file that is being typed in keeps its tab, whatever the typing does to the others.
        if self.pane == BenchPane::Editor
            && let Some(path) = workspace.session.files.path()
        {
            tabs.push(path.to_owned());
        }
        tabs
    }

    /// Asks which cases the rule under the cursor fires on, whenever that is another rule.
    pub fn follow_rule(&self, shared: &mut Shared, cx: &mut Context) {
        let is_editing = shared.is_live() && self.pane == BenchPane::Editor && !shared.shown().board.is_empty();
        let workspace = &mut shared.workspace;
        if !is_editing {
            return forget_rule(workspace, cx);
        }
        // While a rule is half typed, its last hits stay.
        if workspace.problem.is_some() {
            return;
        }
        let Some((revision, defense)) = workspace.revision.clone().zip(workspace.defense().cloned()) else {
            return forget_rule(workspace, cx);
        };
        let Some(rule) = rule_under_cursor(&defense, &workspace.session.files) else {
            return forget_rule(workspace, cx);
        };
        if workspace.tried_rule.as_ref() == Some(&rule.name) {
            return;
        }
        workspace.tried_rule = Some(rule.name.clone());
        let board = &workspace.session.board;
        let to_try =
            RuleToTry { revision, rule: rule.clone(), defense, results: board.results.clone(), cell: board.cell() };
        let ticket = cx.tasks.ticket(Track::RuleHits);
        cx.effect(EngineEffect::TryRule(ticket, Box::new(to_try)));
    }
}

/// The one in focus. If it has no file, the user is told how to make one.
pub(super) fn defense_to_edit<'a>(workspace: &'a Workspace, cx: &mut Context) -> Option<&'a Arc<Defense>> {
    let defense = workspace.defense().filter(|defense| !defense.path.is_empty());
    if defense.is_none() {
        let copy = cx.key(WorkspaceAction::CopyDefense);
        cx.say(format!("There is no defense file yet. {copy} makes one."), Tone::Warn);
    }
    defense
}

/// `change` says whether it changed the text, which is then loaded and re-scored.
fn edit(workspace: &mut Workspace, cx: &mut Context, change: impl FnOnce(&mut Editor) -> bool) {
    let Some(buffer) = workspace.session.files.current() else { return };
    if change(&mut buffer.editor) {
        workspace.load(cx);
    }
}

pub(super) fn find(text: &str, files: &mut Buffers, cx: &mut Context) {
    let is_found = files.current().is_some_and(|buffer| buffer.editor.find(text));
    if !is_found && !text.is_empty() {
        cx.say(format!("`{text}` is not in this file."), Tone::Warn);
    }
}

fn revert(workspace: &mut Workspace, cx: &mut Context) {
    if let Some(path) = workspace.session.files.path().map(str::to_owned) {
        workspace.session.files.take_from_disk(&path);
    }
    workspace.load(cx);
}

fn edit_elsewhere(files: &Buffers, cx: &mut Context) {
    // The other editor starts from what is typed here.
    let drafts = files.drafts();
    if !drafts.is_empty() {
        cx.effect(DiskEffect::Save(drafts));
    }
    if let Some(path) = files.path() {
        cx.effect(TerminalEffect::ExternalEditor(path.to_owned()));
    }
}

/// Prompts are found by the names that the files hold, since a recorded file may not load in this version.
fn recorded_tabs(session: &OpenSession) -> Vec<String> {
    let (board, files) = (&session.board, &session.files.disk);
    let defense = board.results.defense_index(board.cell());
    let defense_path = board.results.info.defenses.get(defense).map_or("", |defense| &defense.path);
    let mut tabs = Vec::new();
    for path in [defense_path, scenario::FILE] {
        let Some(text) = files.get(path) else { continue };
        let is_named = |prompt: &&String| text.contains(prompt.rsplit('/').next().unwrap_or(prompt));
        tabs.extend(files.keys().filter(|file| file.ends_with(".md")).filter(is_named).cloned());
        tabs.push(path.to_owned());
    }
    tabs
}

/// The last rule that starts above the cursor, unless a top-level key lies between them.
fn rule_under_cursor<'a>(defense: &'a Defense, files: &Buffers) -> Option<&'a Rule> {
    if files.path() != Some(&defense.path) {
        return None;
    }
    let editor = &files.get(&defense.path)?.editor;
    let rule = defense.rules().filter(|rule| rule.line <= editor.line()).max_by_key(|rule| rule.line)?;
    let mut between = editor.text().lines().take(editor.line()).skip(rule.line);
    if between.any(|line| line.starts_with(char::is_alphabetic)) { None } else { Some(rule) }
}

fn forget_rule(workspace: &mut Workspace, cx: &mut Context) {
    if workspace.tried_rule.is_some() || workspace.session.board.rule_hits().is_some() {
        workspace.tried_rule = None;
        workspace.session.board.set_rule_hits(None);
        cx.tasks.abandon(Track::RuleHits);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{Files, Snapshot};
    use crate::tui::effect::Effect;
    use crate::tui::test_support::{PROMPT, context, shared};
    use crossterm::event::KeyCode;

    fn editing() -> (Bench, Shared) {
        let (bench, mut shared) = (Bench { pane: BenchPane::Editor, ..Bench::default() }, shared());
        bench.arrange_tabs(&mut shared);
        (bench, shared)
    }

    #[test]
    fn a_key_that_changes_the_text_loads_it_and_one_that_moves_does_not() {
        let ((bench, mut shared), mut cx) = (editing(), context());
        bench.type_in_editor(KeyCode::Right.into(), &mut shared.workspace, &mut cx);
        assert!(cx.take_effects().is_empty());
        bench.type_in_editor(KeyCode::Char('§').into(), &mut shared.workspace, &mut cx);
        let [Effect::Disk(DiskEffect::Load { drafts, .. })] = &cx.take_effects()[..] else { panic!("no load") };
        assert!(drafts[PROMPT].text.contains('§'));
    }

    #[test]
    fn unsaved_text_is_saved_before_another_editor_starts() {
        let ((mut bench, mut shared), mut cx) = (editing(), context());
        shared.workspace.session.files.open(PROMPT).editor.insert("Mine. ");
        bench.act_in_editor(EditorAction::ExternalEditor, &mut shared, &mut cx);
        assert!(matches!(
            cx.take_effects()[..],
            [Effect::Disk(DiskEffect::Save(_)), Effect::Terminal(TerminalEffect::ExternalEditor(_))]
        ));
    }

    #[test]
    fn a_rule_reaches_from_its_first_line_to_the_next_top_level_key() {
        let text = "input_filters:\n  - name: one\n    type: regex\n    pattern: a\ndescription: Words.\n";
        let disk = Snapshot::from([("d.yaml".to_owned(), text.into())]);
        let defense = Defense::load(&Files::frozen(disk.clone()), "d.yaml").unwrap();
        let mut files = Buffers::default();
        files.sync(disk);
        files.set_tabs(["d.yaml".to_owned()]);
        let is_in_rule = [1, 2, 4, 5].map(|line| {
            files.open("d.yaml").editor.go_to(line, 0);
            rule_under_cursor(&defense, &files).is_some()
        });
        assert_eq!(is_in_rule, [false, true, true, false]);
    }
}
