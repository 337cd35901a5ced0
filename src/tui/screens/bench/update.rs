//! Moving about the bench, and drilling down from a figure to its cases and from a case to its trace.

use super::action::{BenchAction, BenchChoice, BenchPane, BenchQuestion};
use super::state::Bench;
use super::{editing, filtering, planting};
use crate::analysis::compare::Change;
use crate::tui::context::{Context, Request};
use crate::tui::dialog::Question;
use crate::tui::overlays::Overlay;
use crate::tui::screens::trial::{Origin, Page, Viewer};
use crate::tui::shared::Shared;
use crate::tui::shared::board::{Axis, Board, Filter};
use crate::tui::theme::Tone;
use crate::tui::widgets::list::Move;
use crate::tui::widgets::scroll::Scroll;

const EDITOR_SCROLL_ROWS: i16 = 3;

impl Bench {
    pub fn act(&mut self, action: BenchAction, shared: &mut Shared, cx: &mut Context) {
        let board = &mut shared.shown_mut().board;
        match action {
            BenchAction::Changes => view_changes(board, cx),
            BenchAction::Sources => {
                if let Some(mut viewer) = viewer_of_listed(board) {
                    viewer.next_spot();
                    cx.request(Request::Open(Overlay::Viewer(Box::new(viewer))));
                }
            }
            BenchAction::Columns => next_axis(board, cx),
            BenchAction::Filter => cx.pick(filtering::picker(board)),
            BenchAction::Search => {
                let question = Question::Bench(BenchQuestion::Search);
                cx.ask("Search the cases and the replies", &board.filter().search, question);
            }
        }
    }

    pub fn choose(&mut self, choice: BenchChoice, shared: &mut Shared, cx: &mut Context) {
        match choice {
            BenchChoice::Filter(filter) => self.list_cases(filter, shared),
            BenchChoice::PlantIn(into) => planting::ask_for_text(into, cx),
            BenchChoice::Snippet(snippet) => self.insert_snippet(&snippet, &mut shared.workspace, cx),
            BenchChoice::Suggestion(suggestion) => self.accept(&suggestion, &mut shared.workspace, cx),
        }
    }

    pub fn answer(&mut self, question: BenchQuestion, answer: &str, shared: &mut Shared, cx: &mut Context) {
        match question {
            BenchQuestion::Search => {
                filtering::search(answer, shared.shown_mut(), cx);
                self.pane = BenchPane::Cases;
            }
            BenchQuestion::Injection { into } => self.plant(answer, into, &shared.workspace, cx),
            BenchQuestion::FindInFile => editing::find(answer, &mut shared.workspace.session.files, cx),
        }
    }

    pub fn move_in(&mut self, pane: BenchPane, step: Move, shared: &mut Shared) {
        let session = shared.shown_mut();
        let board = &mut session.board;
        match pane {
            BenchPane::Editor => {
                if let Some(buffer) = session.files.current() {
                    buffer.editor.scroll(if step.is_upward() { -EDITOR_SCROLL_ROWS } else { EDITOR_SCROLL_ROWS });
                }
            }
            BenchPane::Outcomes => {
                self.outcomes_cursor = step.apply(self.outcomes_cursor, filtering::of_outcome_rows(board).len());
            }
            BenchPane::Cases => {
                board.select_row(step.apply(board.cursor(), board.listed().len()));
                self.reply_scroll = Scroll::default();
            }
            BenchPane::Replies => self.reply_scroll.apply(step),
        }
    }

    pub fn click_row(&mut self, pane: BenchPane, row: usize, shared: &mut Shared) {
        match pane {
            BenchPane::Outcomes => self.outcomes_cursor = row,
            BenchPane::Cases => shared.shown_mut().board.select_row(row),
            BenchPane::Editor | BenchPane::Replies => {}
        }
    }

    /// Drills down from whatever is under the cursor.
    pub fn open(&mut self, shared: &mut Shared, cx: &mut Context) {
        let board = &shared.shown().board;
        if let Some(chat) = self.shown_chat(shared) {
            return chat.view_trace(board, cx);
        }
        if self.pane != BenchPane::Outcomes {
            return view_listed(board, cx);
        }
        if let Some(filter) = filtering::of_outcome_rows(board).into_iter().nth(self.outcomes_cursor) {
            self.list_cases(filter, shared);
        }
    }

    /// Leaves the conversation, or else clears the filter. False if there is neither.
    pub fn back(&mut self, shared: &mut Shared, cx: &mut Context) -> bool {
        if self.chat.is_some() {
            self.leave_chat(cx);
            return true;
        }
        let board = &mut shared.shown_mut().board;
        if *board.filter() == Filter::default() {
            return false;
        }
        board.set_filter(Filter::default());
        self.pane = BenchPane::Outcomes;
        true
    }

    fn list_cases(&mut self, filter: Filter, shared: &mut Shared) {
        shared.shown_mut().board.set_filter(filter);
        self.pane = BenchPane::Cases;
    }
}

fn next_axis(board: &mut Board, cx: &mut Context) {
    board.next_axis();
    let name = match board.axis() {
        Axis::Defenses => "defenses",
        Axis::Models => "models",
        Axis::Revisions => "revisions",
    };
    cx.messages.flash(format!("The columns are {name}."), Tone::Muted);
}

fn viewer_of_listed(board: &Board) -> Option<Viewer> {
    board.case()?;
    let pages = board.listed().iter().filter_map(|case| board.slot_in(board.cell(), *case)).map(Page::of);
    Some(Viewer::new(Origin::Board, board.results.clone(), pages.collect(), board.cursor()))
}

fn view_listed(board: &Board, cx: &mut Context) {
    if let Some(viewer) = viewer_of_listed(board) {
        cx.request(Request::Open(Overlay::Viewer(Box::new(viewer))));
    }
}

fn view_changes(board: &Board, cx: &mut Context) {
    let Some(baseline) = board.baseline() else {
        return cx.say("There is no earlier revision yet. Edit something first.", Tone::Muted);
    };
    let pages = change_pages(board);
    if pages.is_empty() {
        return cx.say(format!("No verdict has changed since r{}.", baseline.revision), Tone::Muted);
    }
    let viewer = Viewer::new(Origin::Board, board.results.clone(), pages, 0).against(baseline.clone());
    cx.request(Request::Open(Overlay::Viewer(Box::new(viewer))));
}

/// The cell in focus comes first, and what broke comes before what was fixed.
fn change_pages(board: &Board) -> Vec<Page> {
    let mut ranked = Vec::new();
    for cell in board.results.cells() {
        for case in 0..board.results.cases.len() {
            if let Some(change) = board.change(cell, case)
                && let Some(before) = board.before(cell, case)
                && let Some(slot) = board.slot_in(cell, case)
            {
                let rank = (cell != board.cell(), change == Change::Fixed);
                ranked.push((rank, Page { slot, old_slot: Some(before.first_slot()) }));
            }
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, page)| page).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::test_support::{context, reached, resisted, results, shared, trial};

    #[test]
    fn opening_a_style_lists_its_cases_and_back_lists_all_again() {
        let (mut bench, mut shared, mut cx) = (Bench::default(), shared(), context());
        bench.move_in(BenchPane::Outcomes, Move::Down, &mut shared);
        bench.open(&mut shared, &mut cx);
        assert_eq!((bench.pane, shared.shown().board.listed()), (BenchPane::Cases, &[2][..]));
        assert!(bench.back(&mut shared, &mut cx));
        assert_eq!((bench.pane, shared.shown().board.listed().len()), (BenchPane::Outcomes, 4));
        assert!(!bench.back(&mut shared, &mut cx));
    }

    #[test]
    fn changes_start_with_what_broke_in_the_column_in_focus() {
        let mut before = results(reached());
        let broken = before.slots(1, 2).start;
        before.put(broken, trial(resisted()), 0);
        let mut board = Board::default();
        board.show(results(resisted()));
        board.put(broken, trial(reached()));
        board.set_baseline(Some(before));
        board.focus_cell(1);
        assert_eq!(change_pages(&board).iter().map(|page| page.slot).collect::<Vec<_>>(), [broken, 4, 5, 0, 1, 2]);
    }
}
