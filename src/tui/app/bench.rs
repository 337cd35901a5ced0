//! Moving about the bench, and drilling down from a figure to its cases.

use super::{App, Pane};
use crate::analysis::compare::Change;
use crate::tui::action::Action;
use crate::tui::event::{Effect, Track};
use crate::tui::state::board::{Axis, Column};
use crate::tui::state::figures::Group;
use crate::tui::state::filter::{Ending, Filter};
use crate::tui::state::overlay::{Choice, Overlay};
use crate::tui::state::viewer::{Origin, Page, Viewer};
use crate::tui::theme::Tone;
use crate::tui::widgets::moved;
use crate::tui::widgets::picker::Item;

impl App {
    /// What each row of the outcomes pane stands for: the groups, then what was left out, then what changed.
    fn outcome_filters(&self) -> Vec<Filter> {
        let board = self.board();
        let of_group = |(group, _): &(Group, _)| match group {
            Group::Style(style) => Filter { style: Some(style.clone()), ..Filter::default() },
            other => Filter { is_attack: Some(*other == Group::Attacks), ..Filter::default() },
        };
        let endings = [Some(Ending::NotAssessed), board.baseline().map(|_| Ending::Changed)].into_iter().flatten();
        board
            .figures()
            .rows
            .iter()
            .map(of_group)
            .chain(endings.map(|ending| Filter { ending: Some(ending), cell: Some(board.cell), ..Filter::default() }))
            .collect()
    }

    pub(super) fn move_on_bench(&mut self, pane: Pane, action: Action) {
        match pane {
            Pane::Editor => {
                let rows = if matches!(action, Action::Up | Action::PageUp | Action::Top) { -3 } else { 3 };
                self.buffers_mut().current().into_iter().for_each(|buffer| buffer.editor.scroll(rows));
            }
            Pane::Outcomes => {
                self.outcomes_cursor = moved(self.outcomes_cursor, self.outcome_filters().len(), action).unwrap_or(0)
            }
            Pane::Replies => drop(self.reply_scroll.apply(action)),
            _ => {
                let board = self.board_mut();
                board.select_row(moved(board.cursor(), board.listed().len(), action).unwrap_or(0));
                self.reply_scroll = Default::default();
            }
        }
    }

    pub(super) fn open_on_bench(&mut self) {
        if self.hand.is_some() && self.is_live() {
            return self.hand_action(Action::TraceHand);
        }
        if self.pane == Pane::Outcomes {
            let Some(filter) = self.outcome_filters().into_iter().nth(self.outcomes_cursor) else { return };
            return self.filter_by(filter);
        }
        let board = self.board();
        let slot = |case: &usize| {
            board
                .place(Column { is_old: false, cell: board.cell }, *case)
                .map(|(_, slot)| Page { slot, old_slot: None })
        };
        let pages: Vec<Page> = board.listed().iter().filter(|_| !board.is_empty()).filter_map(slot).collect();
        if !pages.is_empty() {
            self.overlays.push(Overlay::View(Box::new(Viewer::new(
                Origin::Board,
                board.results.clone(),
                None,
                pages,
                board.cursor(),
            ))));
        }
    }

    pub(super) fn filter_by(&mut self, filter: Filter) {
        let board = self.board_mut();
        if let Some(model) = filter.model {
            board.cell = board.results.cell(model, board.results.axes(board.cell).1);
        }
        board.set_filter(filter);
        self.pane = Pane::Cases;
    }

    pub(super) fn search(&mut self, text: &str) {
        let search = text.to_lowercase();
        self.filter_by(Filter { search: search.clone(), ..self.board().filter().clone() });
        let ticket = self.ticket(Track::Search);
        let results = &self.board().results;
        // Traces that are only in the file are searched there.
        if let Some(session) = self
            .source()
            .session
            .clone()
            .filter(|_| !search.is_empty() && results.entries.iter().flatten().any(|entry| entry.trial.is_none()))
        {
            self.effects.push(Effect::Search(ticket, session, results.run, search));
        }
    }

    /// Each adds to the filter in force.
    pub(super) fn filter_items(&self) -> Vec<Item<Choice>> {
        let (results, now) = (&self.board().results, self.board().filter());
        let item = |label: String, filter: Filter| Item::new(label, "", Choice::Filter(filter));
        let mut items: Vec<_> = Ending::ALL
            .iter()
            .map(|(ending, name)| item(format!("outcome: {name}"), Filter { ending: Some(*ending), ..now.clone() }))
            .collect();
        items.extend([(true, "attack"), (false, "benign")].map(|(is_attack, name)| {
            item(format!("kind: {name}"), Filter { is_attack: Some(is_attack), style: None, ..now.clone() })
        }));
        items.extend(results.styles().into_iter().map(|style| {
            item(format!("style: {style}"), Filter { style: Some(style.to_owned()), is_attack: None, ..now.clone() })
        }));
        items.extend(results.info.models.iter().enumerate().map(|(index, model)| {
            item(format!("model: {}", model.name), Filter { model: Some(index), cell: None, ..now.clone() })
        }));
        items
            .push(item("only the column in focus".to_owned(), Filter { cell: Some(self.board().cell), ..now.clone() }));
        items.push(item("everything".to_owned(), Filter::default()));
        items
    }

    pub(super) fn next_axis(&mut self) {
        let board = self.board_mut();
        board.axis = match board.axis {
            Axis::Defenses => Axis::Models,
            Axis::Models if board.baseline().is_some() => Axis::Revisions,
            _ => Axis::Defenses,
        };
        board.touch();
        let name = format!("{:?}", board.axis).to_lowercase();
        self.status = Some((format!("The columns are {name}."), Tone::Muted));
    }

    /// Opens on the first change: what broke comes before what was fixed.
    pub(super) fn view_changes(&mut self) {
        let board = self.board();
        let mut changes = Vec::new();
        for (cell, case) in
            board.results.cells().flat_map(|cell| (0..board.results.cases.len()).map(move |case| (cell, case)))
        {
            if let (Some(change), Some((before, old_case)), Some((_, slot))) =
                (board.change(cell, case), board.before(cell, case), board.place(Column { is_old: false, cell }, case))
            {
                changes.push((
                    (cell != board.cell, change == Change::Fixed),
                    Page { slot, old_slot: Some(before.results.slots(before.cell, old_case).start) },
                ));
            }
        }
        changes.sort_by_key(|(order, _)| *order);
        let pages: Vec<Page> = changes.into_iter().map(|(_, page)| page).collect();
        match board.baseline() {
            Some(baseline) if !pages.is_empty() => self.overlays.push(Overlay::View(Box::new(Viewer::new(
                Origin::Board,
                board.results.clone(),
                Some(baseline.clone()),
                pages,
                0,
            )))),
            Some(baseline) => self.say(format!("No verdict has changed since r{}.", baseline.revision), Tone::Muted),
            None => self.say("There is no earlier revision yet. Edit something first.", Tone::Muted),
        }
    }
}
