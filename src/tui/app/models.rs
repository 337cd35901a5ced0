//! Choosing models: those of the bench, or on the Sessions screen one to run a revision on.

use super::action::{AppChoice, AppQuestion};
use super::state::App;
use crate::model::ModelSpec;
use crate::tui::context::Context;
use crate::tui::dialog::{Choice, Question};
use crate::tui::event::ListedModel;
use crate::tui::focus::Screen;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};

pub(super) const EXAMPLE: &str = "openai:NAME@http://127.0.0.1:8080/v1";

impl App {
    /// Offers the models that were found, and those that the user has named.
    pub(super) fn offer_models(&mut self, mut models: Vec<ListedModel>) {
        let workspace = &self.shared.workspace;
        let in_use = workspace.models_in_use();
        let apps = workspace.revision.iter().flat_map(|revision| revision.settings.listed_apps());
        models.extend(apps.map(|(spec, note)| ListedModel { spec, note }));
        let in_settings = workspace.revision.iter().flat_map(|revision| &revision.settings.models);
        for spec in in_use.iter().chain(in_settings) {
            if !models.iter().any(|known| known.spec == *spec) {
                models.push(ListedModel { spec: spec.clone(), note: String::new() });
            }
        }
        let is_for_bench = self.screen != Screen::Sessions;
        let mut items = Vec::new();
        for ListedModel { spec, note } in models {
            let item = Item::new(&spec, Choice::Model(spec.clone())).with_note(note);
            items.push(if is_for_bench { item.with_checkbox(in_use.contains(&spec)) } else { item });
        }
        let another = Item::new("Another…", Choice::App(AppChoice::AnotherModel));
        items.push(another.with_note("an OpenAI-compatible server, or a folder"));
        self.cx.pick(Picker::new(if is_for_bench { "Models" } else { "Run this revision on" }, items));
    }

    pub(super) fn use_models(&mut self, models: Vec<ModelSpec>) {
        match self.screen {
            Screen::Sessions => self.sessions.run_elsewhere(models, &self.shared, &mut self.cx),
            Screen::Bench | Screen::Study(_) => self.shared.workspace.use_models(models, &mut self.cx),
        }
    }

    pub(super) fn use_typed_model(&mut self, name: &str) {
        match name.parse() {
            Ok(spec) => self.use_models(vec![spec]),
            Err(cause) => {
                self.cx.say(cause, Tone::Bad);
                ask_for_model(name, &mut self.cx);
            }
        }
    }
}

pub(super) fn ask_for_model(text: &str, cx: &mut Context) {
    cx.ask("Model", text, Question::App(AppQuestion::Model));
}
