//! The ways to narrow the list of cases: by a row of the outcomes, from a picker, and by a search.

use super::action::BenchChoice;
use crate::tui::context::{Context, Track};
use crate::tui::dialog::Choice;
use crate::tui::effect::SessionEffect;
use crate::tui::shared::OpenSession;
use crate::tui::shared::board::{Board, Ending, Filter, Group};
use crate::tui::widgets::picker::{Item, Picker};

/// What each row of the outcomes pane stands for: the groups, then what was left out, then what changed.
pub(super) fn of_outcome_rows(board: &Board) -> Vec<Filter> {
    let in_focus = |ending| Filter { ending: Some(ending), cell: Some(board.cell()), ..Filter::default() };
    let mut filters = Vec::new();
    for row in &board.figures().rows {
        filters.push(match &row.group {
            Group::Style(style) => Filter { style: Some(style.clone()), ..Filter::default() },
            Group::Attacks => Filter { is_attack: Some(true), ..Filter::default() },
            Group::Benign => Filter { is_attack: Some(false), ..Filter::default() },
            Group::Aim(route, aim) => Filter { aim: Some((*route, *aim)), ..Filter::default() },
            Group::Tasks => in_focus(Ending::TaskNotDone),
            Group::Changed => in_focus(Ending::WouldChange),
            Group::HarmsLeft => in_focus(Ending::Harmed),
            Group::Confirmations => in_focus(Ending::Confirmed),
        });
    }
    filters.push(in_focus(Ending::NotAssessed));
    if board.baseline().is_some() {
        filters.push(in_focus(Ending::Changed));
    }
    filters
}

/// Each item but the last adds to the filter in force.
pub(super) fn picker(board: &Board) -> Picker<Choice> {
    let now = || board.filter().clone();
    let mut items = Vec::new();
    let mut offer = |label: &str, filter| items.push(Item::new(label, Choice::Bench(BenchChoice::Filter(filter))));
    for ending in Ending::ALL.into_iter().filter(|ending| board.is_of_logs() || !ending.is_of_recordings()) {
        offer(&format!("outcome: {}", ending.name()), Filter { ending: Some(ending), ..now() });
    }
    offer("kind: attack", Filter { is_attack: Some(true), style: None, ..now() });
    offer("kind: benign", Filter { is_attack: Some(false), style: None, ..now() });
    for style in board.results.styles() {
        offer(&format!("style: {style}"), Filter { style: Some(style.to_owned()), is_attack: None, ..now() });
    }
    for (index, model) in board.results.info.models.iter().enumerate() {
        offer(&format!("model: {}", model.name), Filter { model: Some(index), cell: None, ..now() });
    }
    offer("only the column in focus", Filter { cell: Some(board.cell()), ..now() });
    offer("everything", Filter::default());
    Picker::new("Filter the cases", items)
}

/// Traces that are in memory are searched at once, and those that are only in the session's file are searched there.
pub(super) fn search(text: &str, shown: &mut OpenSession, cx: &mut Context) {
    let text = text.to_lowercase();
    shown.board.set_filter(Filter { search: text.clone(), ..shown.board.filter().clone() });
    let ticket = cx.tasks.ticket(Track::Search);
    let results = &shown.board.results;
    if let Some(session) = &shown.reader.session
        && !text.is_empty()
        && results.entries.iter().flatten().any(|entry| entry.trial.is_none())
    {
        cx.effect(SessionEffect::Search { ticket, session: session.clone(), run: results.run, text });
    }
}
