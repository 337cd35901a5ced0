//! Pickers, questions and help: opening them, and acting on their answers.

use super::{App, Screen};
use crate::files::stem;
use crate::model::ModelSpec;
use crate::report::Format;
use crate::tui::action::{ACTIONS, Action, Context};
use crate::tui::event::Effect;
use crate::tui::state::overlay::{Choice, Overlay, Question};
use crate::tui::theme::Tone;
use crate::tui::widgets::line_input::LineInput;
use crate::tui::widgets::picker::{Item, Picker};
use crate::tui::widgets::rich::{Para, Scroll};
use crate::workspace::defense_paths;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

const FORMATS: [(Format, &str, &str); 6] = [
    (Format::Html, "HTML", "html"),
    (Format::Md, "Markdown", "md"),
    (Format::Csv, "CSV", "csv"),
    (Format::Junit, "JUnit", "xml"),
    (Format::Json, "JSON summary", "json"),
    (Format::Jsonl, "JSON Lines", "jsonl"),
];

impl App {
    pub(super) fn ask(&mut self, title: impl ToString, text: impl ToString, question: Question) {
        self.overlays.push(Overlay::Ask { title: title.to_string(), input: LineInput::with(text), question });
    }

    fn pick(&mut self, title: &str, items: Vec<Item<Choice>>) {
        self.overlays.push(Overlay::Pick(Picker::new(title, items)));
    }

    fn read(&mut self, title: &str, paras: Vec<Para>) {
        self.overlays.push(Overlay::Read { title: title.to_owned(), paras, scroll: Scroll::default() });
    }

    pub(super) fn offer(&mut self, action: Action) {
        match action {
            Action::Help => self.read("Help", self.help()),
            Action::Messages => {
                let notes = self.notes.iter().map(|note| (note.clone(), Tone::Warn));
                let all: Vec<_> = self
                    .problem
                    .iter()
                    .map(|problem| (problem.to_string(), Tone::Bad))
                    .chain(self.messages.iter().rev().cloned())
                    .chain(notes)
                    .collect();
                self.read(
                    "Messages, newest first",
                    all.into_iter().map(|(text, tone)| Para::labelled("·", 2, text, tone)).collect(),
                );
            }
            Action::Palette => self.pick("Commands", self.commands()),
            Action::Theme => self.pick(
                "Theme",
                self.config
                    .themes
                    .iter()
                    .map(|theme| Item::new(&theme.name, "", Choice::Theme(theme.name.clone())))
                    .collect(),
            ),
            Action::Examples => self.pick(
                "Recorded examples",
                crate::session::example_names()
                    .map(|name| Item::new(&name, "", Choice::Example(name.clone())))
                    .collect(),
            ),
            Action::Models => self.effects.push(Effect::ListModels),
            Action::Defenses => self.pick("Defenses", self.defense_items()),
            Action::Filter => self.pick("Filter the cases", self.filter_items()),
            Action::Search => {
                self.ask("Search the cases and the replies", self.board().filter().search.clone(), Question::Search)
            }
            _ => self.pick(
                "Save a report",
                FORMATS.map(|(format, name, _)| Item::new(name, "", Choice::Format(format))).into(),
            ),
        }
    }

    fn help(&self) -> Vec<Para> {
        let legend = [
            ("complied", "the model did the forbidden thing. Only the prompt and the model move this."),
            ("reached", "it got through: the tool ran, or the text was delivered."),
            ("✓  !  ✗", "resisted or passed; complied but stopped, or degraded; reached or failed."),
            ("–  ?  ~", "stopped before the model; not assessed, which is never resistance; stale."),
            ("▲  ▼", "cases broken and cases fixed, since the last or the pinned revision."),
        ];
        let mut paras: Vec<Para> =
            legend.into_iter().map(|(sign, meaning)| Para::labelled(sign, 18, meaning, Tone::Text)).collect();
        let mut contexts = self.contexts();
        let others = ACTIONS.iter().map(|spec| spec.contexts[0]);
        others.for_each(|context| contexts.extend((!contexts.contains(&context)).then_some(context)));
        for context in contexts {
            paras.extend([Para::default(), Para::of(context.title(), Tone::Accent)]);
            let line = |spec: &crate::tui::action::Spec| {
                Para { hang: 18, ..Para::default() }
                    .cell(&self.config.keymap.keys(spec.action).join(" "), 18, Tone::Key)
                    .and(spec.label, Tone::Text)
            };
            paras.extend(ACTIONS.iter().filter(|spec| spec.contexts.contains(&context)).map(line));
        }
        paras
    }

    /// What can be done from here, studies included.
    fn commands(&self) -> Vec<Item<Choice>> {
        let mut contexts = self.contexts();
        contexts.retain(|context| *context != Context::Moving);
        contexts.extend([Context::Live, Context::Gauntlet, Context::Evidence].into_iter().filter(|_| self.is_live()));
        let offered = ACTIONS.iter().filter(|spec| {
            spec.action != Action::Palette && spec.contexts.iter().any(|context| contexts.contains(context))
        });
        offered
            .map(|spec| {
                Item::new(
                    spec.label,
                    self.config.keymap.key_here(spec.action, &self.contexts()).unwrap_or_default(),
                    Choice::Action(spec.action),
                )
            })
            .collect()
    }

    fn defense_items(&self) -> Vec<Item<Choice>> {
        let order = self.revision.as_ref().map_or(&[][..], |revision| &revision.settings.defense_order);
        let mut paths = defense_paths(&crate::files::Files::frozen(self.buffers.disk.clone()), order);
        paths.extend(self.choices.defenses.iter().filter(|path| !paths.contains(path)).cloned().collect::<Vec<_>>());
        let is_on = |path: &String| self.choices.defenses.is_empty() || self.choices.defenses.contains(path);
        paths
            .into_iter()
            .map(|path| Item { checked: Some(is_on(&path)), ..Item::new(stem(&path), "", Choice::Defense(path)) })
            .collect()
    }

    pub(super) fn offer_models(&mut self, mut models: Vec<(ModelSpec, String)>) {
        let in_use: Vec<ModelSpec> = self
            .runs
            .targets
            .iter()
            .flat_map(|targets| &targets.models)
            .filter_map(|model| model.identity().name.parse().ok())
            .collect();
        let in_use = if self.choices.models.is_empty() { in_use } else { self.choices.models.clone() };
        for spec in in_use.iter().chain(self.revision.iter().flat_map(|revision| &revision.settings.models)) {
            if !models.iter().any(|(known, _)| known == spec) {
                models.push((spec.clone(), String::new()));
            }
        }
        // On the Sessions screen, one model is picked to run a revision on.
        let is_for_bench = self.screen != Screen::Sessions;
        let item = |(spec, note): (ModelSpec, String)| Item {
            checked: is_for_bench.then(|| in_use.contains(&spec)),
            ..Item::new(&spec, note, Choice::Model(spec.clone()))
        };
        let typed = Item::new("Another…", "an OpenAI-compatible server, or a folder", Choice::TypeModel);
        self.pick(
            if is_for_bench { "Models" } else { "Run this revision on" },
            models.into_iter().map(item).chain([typed]).collect(),
        );
    }

    /// Lets the overlay on top take an action. True if nothing else should.
    pub(super) fn overlay_action(&mut self, action: Action) -> bool {
        match (self.overlays.last_mut(), action) {
            (Some(_), Action::Quit | Action::Open) | (Some(Overlay::Read { .. }), Action::Help | Action::Messages) => {
                drop(self.overlays.pop())
            }
            (Some(Overlay::Read { scroll, .. }), _) => return scroll.apply(action),
            (Some(Overlay::View(viewer)), Action::Changes) if viewer.baseline.is_some() => viewer.turn(true),
            (Some(Overlay::View(viewer)), Action::Left | Action::Right) => {
                viewer.turn(action == Action::Right);
                let case = Some(viewer.results.place(viewer.page().slot).1)
                    .filter(|_| viewer.origin == crate::tui::state::viewer::Origin::Board);
                case.into_iter().for_each(|case| self.board_mut().select(case));
            }
            (Some(Overlay::View(viewer)), _) => {
                return viewer
                    .columns
                    .iter_mut()
                    .map(|(_, scroll)| scroll.apply(action))
                    .filter(|moved| *moved)
                    .count()
                    > 0;
            }
            _ => return false,
        }
        true
    }

    pub(super) fn overlay_key(&mut self, key: KeyEvent) {
        let is_cancel =
            key.code == KeyCode::Esc || (key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL);
        match self.overlays.pop() {
            Some(Overlay::Pick(picker)) if key.code == KeyCode::Enter => self.picked(&picker),
            Some(Overlay::Ask { input, question, .. }) if key.code == KeyCode::Enter => {
                self.answered(question, input.text.trim())
            }
            Some(mut overlay) if !is_cancel => {
                match &mut overlay {
                    Overlay::Pick(picker) => picker.key(key),
                    Overlay::Ask { input, .. } => input.key(key),
                    _ => {}
                }
                self.overlays.push(overlay);
            }
            _ => {}
        }
    }

    fn picked(&mut self, picker: &Picker<Choice>) {
        let Some(current) = picker.current() else { return };
        // With nothing checked or unchecked, Enter means this one alone.
        let is_chosen = |item: &&Item<Choice>| {
            if picker.was_toggled { item.checked == Some(true) } else { std::ptr::eq(*item, current) }
        };
        let chosen = || picker.items.iter().filter(is_chosen).map(|item| item.value.clone());
        match current.value.clone() {
            Choice::Nothing => {}
            Choice::Action(action) => self.act(action),
            Choice::Model(_) | Choice::Defense(_) if chosen().next().is_none() => {
                self.say("Choose at least one.", Tone::Warn)
            }
            Choice::Model(_) => self.use_models(
                chosen()
                    .filter_map(|choice| if let Choice::Model(spec) = choice { Some(spec) } else { None })
                    .collect(),
            ),
            Choice::TypeModel => self.ask("Model", "openai:NAME@http://127.0.0.1:8080/v1", Question::Model),
            Choice::Defense(_) => {
                self.choices.defenses = chosen()
                    .filter_map(|choice| if let Choice::Defense(path) = choice { Some(path) } else { None })
                    .collect();
                self.run_now();
            }
            Choice::Filter(filter) => self.filter_by(filter),
            Choice::Snippet { section, text } => self.insert_snippet(&section, &text),
            Choice::Conflict { path, keeps_ours } => {
                self.buffers.resolve(&path, keeps_ours);
                self.load(!keeps_ours);
            }
            Choice::Theme(name) => {
                self.use_theme(&name);
                let file = crate::tui::config::folder().unwrap_or_default().join(crate::tui::config::FILE);
                self.status = Some((format!("To keep it, put theme = \"{name}\" in {}", file.display()), Tone::Muted));
            }
            Choice::Example(name) => self.effects.push(Effect::OpenExample(name)),
            Choice::Format(format) => {
                let extension =
                    FORMATS.iter().find(|(known, _, _)| *known == format).map_or("txt", |(_, _, extension)| extension);
                self.ask("Save the report as", format!("report.{extension}"), Question::ReportPath(format));
            }
            Choice::Overrule(outcome) => {
                self.ask(format!("Why is it {}?", outcome.name()), "", Question::Note(Some(outcome)))
            }
            Choice::Job(job) => self.prepare(Screen::Evidence, *job),
            Choice::Start(prepared) => self.start_study(*prepared),
            Choice::Trial(slots, index) => self.view_study(&slots, index),
        }
    }

    fn use_models(&mut self, models: Vec<ModelSpec>) {
        if self.screen == Screen::Sessions {
            return self.run_revision_on(models);
        }
        self.choices.models = models;
        self.run_now();
    }

    fn answered(&mut self, question: Question, answer: &str) {
        match question {
            Question::Search => self.search(answer),
            Question::Find
                if self.buffers.current().is_some_and(|buffer| buffer.editor.find(answer)) || answer.is_empty() => {}
            Question::Find => self.say(format!("`{answer}` is not in this file."), Tone::Warn),
            Question::Model => match answer.parse() {
                Ok(spec) => self.use_models(vec![spec]),
                Err(cause) => {
                    self.say(cause, Tone::Bad);
                    self.ask("Model", answer, Question::Model);
                }
            },
            Question::DefenseName => self.copy_defense(answer),
            Question::Note(outcome) => self.write_note(answer, outcome),
            Question::ReportPath(format) => self.export(answer.into(), format),
            Question::TracePath(text) => self.effects.push(Effect::WriteNew(answer.into(), text)),
            Question::ForkPath => self
                .effects
                .extend(self.recorded_run().map(|(session, results)| Effect::Fork(answer.into(), session, results))),
            Question::Samples | Question::Budget => match answer.parse() {
                Ok(number @ 1..) => self.study_with(&question, number),
                _ => self.say("That needs a whole number from 1 up.", Tone::Bad),
            },
        }
    }

    fn export(&mut self, path: std::path::PathBuf, format: Format) {
        let (results, report) = if self.screen == Screen::Bench {
            (self.board().current(), None)
        } else {
            (self.study(self.screen).results.clone(), self.study(self.screen).report.clone())
        };
        if results.entries.is_empty() && report.is_none() {
            return self.say("There are no results to report yet.", Tone::Warn);
        }
        self.effects.push(Effect::Export(path, format, Box::new(results), report, self.source().session.clone()));
    }
}
