//! Saving what a screen shows as a report.

use super::action::{AppChoice, AppQuestion};
use super::state::App;
use crate::report::Format;
use crate::tui::context::Context;
use crate::tui::dialog::{Choice, Question};
use crate::tui::effect::{Export, SessionEffect};
use crate::tui::focus::Screen;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};
use std::path::PathBuf;

pub(super) fn format_picker() -> Picker<Choice> {
    let item = |name, format, extension| Item::new(name, Choice::App(AppChoice::ReportFormat { format, extension }));
    let items = [
        item("HTML", Format::Html, "html"),
        item("Markdown", Format::Md, "md"),
        item("SARIF", Format::Sarif, "sarif"),
        item("CSV", Format::Csv, "csv"),
        item("JUnit", Format::Junit, "xml"),
        item("JSON summary", Format::Json, "json"),
        item("JSON Lines", Format::Jsonl, "jsonl"),
    ];
    Picker::new("Save a report", items)
}

pub(super) fn ask_for_path(format: Format, extension: &str, cx: &mut Context) {
    cx.ask("Save the report as", format!("report.{extension}"), Question::App(AppQuestion::PathOfReport(format)));
}

impl App {
    pub(super) fn export(&mut self, path: PathBuf, format: Format) {
        let shown = self.shared.shown();
        let (results, report) = match self.screen {
            Screen::Study(tab) => (self.studies.page(tab).results.clone(), self.studies.page(tab).report.clone()),
            Screen::Bench | Screen::Sessions => (shown.board.fresh_results(), None),
        };
        if results.entries.is_empty() && report.is_none() {
            return self.cx.say("There are no results to report yet.", Tone::Warn);
        }
        let session = shown.reader.session.clone();
        // Results that no run has recorded are of the files as they are being edited.
        let live = self.shared.workspace.revision.as_ref().filter(|_| self.shared.is_live() && results.run == 0);
        let files = live.map(|revision| revision.files.clone());
        self.cx.effect(SessionEffect::Export(Box::new(Export { path, format, results, report, session, files })));
    }
}
