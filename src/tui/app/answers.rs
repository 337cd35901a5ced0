//! Passing what was picked or typed to the part that asked for it.

use super::action::{AppChoice, AppQuestion};
use super::state::App;
use super::{export, models};
use crate::tui::dialog::{Choice, Question};
use crate::tui::effect::SessionEffect;
use crate::tui::overlays::Overlay;
use crate::tui::screens::trial;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::Picker;

impl App {
    /// Closes the picker or the question on top, and acts on its answer.
    pub(super) fn accept_dialog(&mut self) {
        match self.overlays.close_top() {
            Some(Overlay::Picker(picker)) => self.on_picked(&picker),
            Some(Overlay::Prompt(prompt)) => self.on_answer(prompt.question, prompt.input.text().trim()),
            Some(Overlay::Form(_) | Overlay::Text(_) | Overlay::Viewer(_)) | None => {}
        }
    }

    fn on_picked(&mut self, picker: &Picker<Choice>) {
        let Some(item) = picker.current() else { return };
        let chosen = picker.chosen();
        let (shared, cx) = (&mut self.shared, &mut self.cx);
        if chosen.is_empty() {
            return cx.say("Choose at least one.", Tone::Warn);
        }
        match item.value.clone() {
            Choice::Action(action) => self.act(action),
            Choice::Model(_) => self.use_models(chosen.into_iter().filter_map(Choice::model).collect()),
            Choice::Defense(_) => {
                shared.workspace.use_defenses(chosen.into_iter().filter_map(Choice::defense).collect(), cx)
            }
            Choice::Delete(paths) if paths.is_empty() => {}
            Choice::Delete(paths) => cx.effect(SessionEffect::Delete(paths)),
            Choice::App(choice) => self.on_app_choice(choice),
            Choice::Workspace(choice) => shared.workspace.choose(choice, cx),
            Choice::Bench(choice) => self.bench.choose(choice, shared, cx),
            Choice::Study(choice) => self.studies.choose(choice, cx),
            Choice::Trial(choice) => trial::choose(choice, cx),
        }
    }

    fn on_app_choice(&mut self, choice: AppChoice) {
        let cx = &mut self.cx;
        match choice {
            AppChoice::Theme(name) => self.settings.pick_theme(&name, cx),
            AppChoice::Example(name) => cx.effect(SessionEffect::ReplayExample(name)),
            AppChoice::ReportFormat { format, extension } => export::ask_for_path(format, extension, cx),
            AppChoice::AnotherModel => models::ask_for_model(models::EXAMPLE, cx),
        }
    }

    fn on_answer(&mut self, question: Question, answer: &str) {
        let (shared, cx) = (&mut self.shared, &mut self.cx);
        match question {
            Question::App(AppQuestion::Model) => self.use_typed_model(answer),
            Question::App(AppQuestion::PathOfReport(format)) => self.export(answer.into(), format),
            Question::Workspace(question) => shared.workspace.answer(question, answer, cx),
            Question::Bench(question) => self.bench.answer(question, answer, shared, cx),
            Question::Study(question) => self.studies.answer(question, answer, shared, cx),
            Question::Sessions(question) => self.sessions.answer(question, answer, shared, cx),
            Question::Trial(question) => {
                trial::answer(question, answer, &mut shared.workspace, cx);
                // The drill-down shows a trial's notes.
                self.invalidate_viewers();
            }
        }
    }
}
