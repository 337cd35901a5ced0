//! The workspace's actions, and the answers to its questions.

use super::action::{WorkspaceAction, WorkspaceChoice, WorkspaceQuestion};
use super::adding;
use super::state::Workspace;
use crate::model::ModelSpec;
use crate::tui::context::Context;
use crate::tui::effect::{DiskEffect, EngineEffect};

impl Workspace {
    pub fn act(&mut self, action: WorkspaceAction, cx: &mut Context) {
        match action {
            WorkspaceAction::Save => self.save(cx),
            WorkspaceAction::Run => self.load_and_run(cx),
            WorkspaceAction::RunMode => self.toggle_run_mode(cx),
            WorkspaceAction::Logs => self.toggle_logs(cx),
            WorkspaceAction::Models => cx.effect(EngineEffect::ListModels),
            WorkspaceAction::Defenses => self.offer_defenses(cx),
            WorkspaceAction::AddCases => adding::ask_for_file(cx),
            WorkspaceAction::CopyDefense => self.ask_for_name_of_copy(cx),
        }
    }

    pub fn choose(&mut self, choice: WorkspaceChoice, cx: &mut Context) {
        match choice {
            WorkspaceChoice::Preview(file) => cx.effect(DiskEffect::Preview(file)),
            WorkspaceChoice::Column(file, column) => adding::offer_fields(&file, &column, cx),
            WorkspaceChoice::AddCases(files) => cx.effect(DiskEffect::Create(files)),
            WorkspaceChoice::KeepOurs(path) => {
                self.session.files.keep_ours(&path);
                self.load(cx);
            }
            WorkspaceChoice::TakeFromDisk(path) => {
                self.session.files.take_from_disk(&path);
                self.load_and_run(cx);
            }
        }
    }

    pub fn answer(&mut self, question: WorkspaceQuestion, answer: &str, cx: &mut Context) {
        match question {
            WorkspaceQuestion::CaseFile => adding::preview_path(answer, cx),
            WorkspaceQuestion::NameOfCopy => self.copy_defense(answer, cx),
        }
    }

    pub fn use_models(&mut self, models: Vec<ModelSpec>, cx: &mut Context) {
        self.choices.models = models;
        if self.shows_logs() {
            return self.toggle_logs(cx);
        }
        self.load_and_run(cx);
    }

    pub fn use_defenses(&mut self, paths: Vec<String>, cx: &mut Context) {
        self.choices.defenses = paths;
        self.load_and_run(cx);
    }
}
