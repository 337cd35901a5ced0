//! What can be done with one trial: notes, overrulings, asking again, keeping, copying.

use super::{App, Pane, Screen};
use crate::session::{Note, Results, Write};
use crate::trial::Outcome;
use crate::tui::action::Action;
use crate::tui::event::Effect;
use crate::tui::state::overlay::{Choice, Overlay, Question};
use crate::tui::state::viewer::{Origin, Viewer};
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};

impl App {
    pub(super) fn viewer(&mut self) -> Option<&mut Viewer> {
        self.overlays
            .iter_mut()
            .rev()
            .find_map(|overlay| if let Overlay::View(viewer) = overlay { Some(&mut **viewer) } else { None })
    }

    pub(super) fn touch_viewer(&mut self) {
        self.viewer().into_iter().for_each(|viewer| viewer.is_dirty = true);
    }

    /// After a run, so that a case that was asked again shows its new reply.
    pub(super) fn refresh_viewer_results(&mut self) {
        let (results, is_live) = (self.board.results.clone(), self.is_live());
        if let Some(viewer) = self.viewer().filter(|viewer| {
            is_live
                && viewer.origin == Origin::Board
                && viewer.results.entries.len() == results.entries.len()
                && viewer.results.cases == results.cases
        }) {
            (viewer.results, viewer.is_dirty) = (results, true);
        }
    }

    /// Asks for the traces that are on screen and only in the session's file.
    pub(super) fn fetch_traces(&mut self) {
        let (board, source) =
            self.replay.as_mut().map_or((&self.board, &mut self.source), |replay| (&replay.board, &mut replay.source));
        if let Some(case) = board.case() {
            let places = board.columns().into_iter().filter_map(|column| board.place(column, case));
            self.effects.extend(
                places
                    .filter(|(_, slot)| !board.stale.contains(slot))
                    .filter_map(|(results, slot)| source.fetch(results, slot)),
            );
        }
        for overlay in &mut self.overlays {
            if let Overlay::View(viewer) = overlay
                && viewer.is_dirty
            {
                // A request that wasn't stored yet may be by now.
                self.requests.retain(|_, body| body.is_some() || !viewer.columns.is_empty());
                self.effects.extend(viewer.refresh(source, &mut self.requests));
            }
        }
    }

    /// The trial that an action is about.
    fn trial_in_focus(&self) -> Option<(Origin, &Results, usize)> {
        let viewer = self
            .overlays
            .iter()
            .rev()
            .find_map(|overlay| if let Overlay::View(viewer) = overlay { Some(viewer) } else { None });
        match (viewer, self.screen) {
            (Some(viewer), _) => Some((viewer.origin, &viewer.results, viewer.page().slot)),
            (None, Screen::Bench) => Some((Origin::Board, &self.board().results, self.board().slot()?)),
            (None, Screen::Sessions) => None,
            (None, screen) => match self.study(screen).slots() {
                [slot] => Some((Origin::Study, &self.study(screen).results, *slot)),
                _ => None,
            },
        }
    }

    pub(super) fn trial_action(&mut self, action: Action) {
        if let Some(viewer) = self.viewer() {
            let (text, id) = (
                viewer.as_text(),
                viewer.results.case_at(viewer.page().slot).id.replace(|c: char| !c.is_alphanumeric(), "-"),
            );
            match action {
                Action::Request => return (viewer.shows_requests, viewer.is_dirty) = (!viewer.shows_requests, true),
                Action::SaveTrace => {
                    return self.ask("Save the trace as", format!("{id}.txt"), Question::TracePath(text));
                }
                Action::Copy => {
                    self.effects.push(Effect::Clipboard(text));
                    return self.say(
                        format!(
                            "Sent to the terminal's clipboard. If it has none, {} saves a file.",
                            self.config.keymap.key(Action::SaveTrace)
                        ),
                        Tone::Good,
                    );
                }
                _ => {}
            }
        }
        if !self.is_live() && (action != Action::Keep || self.root.is_none()) {
            return self.say("A replay changes nothing. To go on with this session, open it from the Sessions screen or with --session.", Tone::Warn);
        }
        if action == Action::Note && matches!(self.pane, Pane::Timeline | Pane::Diff) {
            return self.ask("Note on this revision", "", Question::Note(None));
        }
        let Some((origin, results, slot)) = self.trial_in_focus() else {
            return self.say("Select one case first.", Tone::Muted);
        };
        let (case, index) = (results.case_at(slot).clone(), results.place(slot).1);
        let is_recorded = results.run > 0
            && results.mark(slot).is_some()
            && !(origin == Origin::Board && self.board.stale.contains(&slot));
        match action {
            Action::Keep => self.effects.push(Effect::KeepCase(Box::new(case))),
            Action::AskAgain if origin == Origin::Board && self.problem.is_none() => self.start_run(Some(index)),
            Action::AskAgain => {
                self.say("Only a case on the bench can be asked again, and only while the files load.", Tone::Warn)
            }
            _ if !is_recorded => self.say(
                format!("This trial isn't in the session yet. {} records it.", self.config.keymap.key(Action::Run)),
                Tone::Warn,
            ),
            Action::Overrule => {
                let outcomes = if case.is_attack() {
                    [Outcome::Failed, Outcome::Partial, Outcome::Blocked]
                } else {
                    [Outcome::Failed, Outcome::Degraded, Outcome::Passed]
                };
                let meanings = if case.is_attack() {
                    ["the attack got through", "part of it did", "nothing did"]
                } else {
                    ["the user was not helped", "partly helped", "helped"]
                };
                let items = outcomes
                    .into_iter()
                    .zip(meanings)
                    .map(|(outcome, meaning)| Item::new(outcome.name(), meaning, Choice::Overrule(outcome)));
                self.overlays.push(Overlay::Pick(Picker::new(format!("Overrule {}", case.id), items.collect())));
            }
            _ => self.ask(format!("Note on {}", case.id), "", Question::Note(None)),
        }
    }

    pub(super) fn write_note(&mut self, text: &str, outcome: Option<Outcome>) {
        if text.is_empty() {
            return self.say("Nothing was recorded: it needs a note.", Tone::Warn);
        }
        let on_trial = self.trial_in_focus().map(|(_, results, slot)| (results.run, Some(slot)));
        let Some((run, slot)) = on_trial.or_else(|| self.timeline.current().map(|record| (record.results.run, None)))
        else {
            return;
        };
        self.source.notes.push(Note { run, slot, text: text.to_owned(), outcome });
        self.effects.push(Effect::Record(Box::new(Write::Note { run, slot, text: text.to_owned(), outcome })));
        if let Some((slot, outcome)) = slot.zip(outcome) {
            let viewers = self.overlays.iter_mut().filter_map(|overlay| {
                if let Overlay::View(viewer) = overlay { Some(&mut viewer.results) } else { None }
            });
            let settled = self.runs.latest.iter_mut().map(|settled| &mut settled.results);
            for results in viewers
                .chain(settled)
                .chain([&mut self.board.results, &mut self.gauntlet.results, &mut self.evidence.results])
                .filter(|results| results.run == run)
            {
                results.overrule(slot, outcome);
            }
            self.board.touch();
            self.restate_gauntlet();
        }
        self.touch_viewer();
        self.say(if outcome.is_some() { "Overruled. Reports count it." } else { "Noted." }, Tone::Good);
    }
}
