//! Choosing the defenses to run, and copying one under a new name.

use super::action::WorkspaceQuestion;
use super::state::Workspace;
use crate::defense::{Defense, text_for_a_copy};
use crate::files::{Files, Snapshot, stem};
use crate::tui::context::Context;
use crate::tui::dialog::{Choice, Question};
use crate::tui::effect::DiskEffect;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};
use crate::workspace::{DEFENSES, PROMPTS, defense_paths};

impl Workspace {
    pub(super) fn offer_defenses(&self, cx: &mut Context) {
        let chosen = &self.choices.defenses;
        let order = self.revision.as_ref().map_or(&[][..], |revision| &revision.settings.defense_order);
        let mut paths = defense_paths(&Files::frozen(self.session.files.disk.clone()), order);
        for path in chosen {
            if !paths.contains(path) {
                paths.push(path.clone());
            }
        }
        let item = |path: String| {
            let is_in_use = chosen.is_empty() || chosen.contains(&path);
            Item::new(stem(&path), Choice::Defense(path)).with_checkbox(is_in_use)
        };
        cx.pick(Picker::new("Defenses", paths.into_iter().map(item)));
    }

    pub(super) fn ask_for_name_of_copy(&self, cx: &mut Context) {
        let name = self.defense().map(|defense| format!("{}-2", defense.name)).unwrap_or_default();
        cx.ask("Copy the defense as", name, Question::Workspace(WorkspaceQuestion::NameOfCopy));
    }

    pub(super) fn copy_defense(&mut self, name: &str, cx: &mut Context) {
        let (Some(defense), Some(revision)) = (self.defense(), &self.revision) else { return };
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
            return cx.say("A defense's name is letters, digits, - and _.", Tone::Bad);
        }
        cx.effect(DiskEffect::Create(files_of_copy(defense, &revision.frozen(), name)));
        let path = path_of_copy(name);
        if !self.choices.defenses.is_empty() && !self.session.files.disk.contains_key(&path) {
            self.choices.defenses.push(path);
        }
        self.defense_to_focus = Some(name.to_owned());
    }
}

fn path_of_copy(name: &str) -> String {
    format!("{DEFENSES}/{name}.yaml")
}

/// The defense and its prompt files, so that editing the copy leaves the original alone.
fn files_of_copy(defense: &Defense, originals: &Files, name: &str) -> Snapshot {
    let text_of = |path: &str| originals.read(path).unwrap_or_default();
    let mut text = text_for_a_copy(&text_of(&defense.path));
    let mut files = Snapshot::new();
    for (prompt, number) in defense.prompt_files.iter().zip(1..) {
        let copy = if number == 1 { format!("{PROMPTS}/{name}.md") } else { format!("{PROMPTS}/{name}-{number}.md") };
        if let Some(written) = as_written(&text, prompt) {
            text = text.replace(written, &format!("../{copy}"));
        }
        files.insert(copy, text_of(prompt));
    }
    files.insert(path_of_copy(name), text.into());
    files
}

/// The word by which a defense's text names a file, which is a path from the defense's own folder.
fn as_written<'a>(text: &'a str, path: &str) -> Option<&'a str> {
    let mut words = text.split(|c: char| c.is_whitespace() || "\"'{},".contains(c));
    words.rfind(|word| word.rsplit('/').next() == path.rsplit('/').next())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::effect::Effect;
    use crate::tui::test_support::{context, workspace};

    #[test]
    fn a_copy_has_prompt_files_of_its_own() {
        let (mut workspace, mut cx) = (workspace(), context());
        workspace.copy_defense("mine", &mut cx);
        let Some(Effect::Disk(DiskEffect::Create(files))) = cx.take_effects().pop() else { panic!("nothing written") };
        let copy = Defense::load(&Files::frozen(files), "defenses/mine.yaml").unwrap();
        assert_eq!(copy.prompt_files, ["prompts/mine.md"]);
        assert_eq!(copy.append, workspace.defense().unwrap().append);
    }

    #[test]
    fn a_name_that_is_a_path_writes_nothing() {
        let mut cx = context();
        workspace().copy_defense("../mine", &mut cx);
        assert!(cx.take_effects().is_empty());
        assert_eq!(cx.messages.status().unwrap().tone, Tone::Bad);
    }
}
