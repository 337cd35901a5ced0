//! Reading a report: showing one that no study has just made, moving in it, and drilling down to its trials.

use super::action::{StudyChoice, StudyTab};
use super::state::{Studies, is_gauntlet};
use crate::report::{Report, words};
use crate::session::Results;
use crate::stored::Outcome;
use crate::tui::context::{Context, Request, Track};
use crate::tui::dialog::Choice;
use crate::tui::focus::Screen;
use crate::tui::overlays::Overlay;
use crate::tui::screens::trial::{Origin, Page, Viewer};
use crate::tui::theme::Tone;
use crate::tui::widgets::list::Move;
use crate::tui::widgets::picker::{Item, Picker};
use std::sync::Arc;

const MOST_TRIALS_LISTED: usize = 2000;

impl Studies {
    pub fn show_leaderboards(&mut self, report: Report, cx: &mut Context) {
        cx.request(Request::Show(Screen::GAUNTLET));
        let is_running_here = self.running_on == StudyTab::Gauntlet && cx.tasks.activity(Track::Study).is_some();
        if !is_running_here {
            self.gauntlet.results = Results::default();
        }
        self.gauntlet.show(report);
    }

    /// Shows the score of a recorded run, if it is a gauntlet.
    pub fn show_recorded(&mut self, results: &Results) {
        if is_gauntlet(results) {
            self.gauntlet.results = results.clone();
            self.gauntlet.rescore_gauntlet();
        }
    }

    pub fn overrule(&mut self, run: i64, slot: usize, outcome: Outcome) {
        for page in [&mut self.gauntlet, &mut self.evidence] {
            if page.results.run == run {
                page.results.overrule(slot, outcome);
            }
        }
        self.gauntlet.rescore_gauntlet();
    }

    pub fn move_in(&mut self, tab: StudyTab, step: Move) {
        let page = self.page_mut(tab);
        page.cursor = step.apply(page.cursor, page.lines.len());
    }

    pub fn click_row(&mut self, tab: StudyTab, row: usize) {
        self.page_mut(tab).cursor = row;
    }

    /// From the row under the cursor to its trials.
    pub fn open(&self, tab: StudyTab, cx: &mut Context) {
        let page = self.page(tab);
        match page.slots() {
            [] => cx.say("No trials lie behind this row.", Tone::Muted),
            [slot] => view_trials(&page.results, &[*slot], 0, cx),
            slots => cx.pick(trial_picker(tab, &page.results, slots.into())),
        }
    }
}

fn trial_picker(tab: StudyTab, results: &Results, slots: Arc<[usize]>) -> Picker<Choice> {
    let mut items = Vec::new();
    for (index, &slot) in slots.iter().enumerate().take(MOST_TRIALS_LISTED) {
        let case = results.case_at(slot);
        let cell = results.place(slot).cell;
        let verdict = results.mark(slot).map_or("not run".to_owned(), |mark| words::verdict(mark, case));
        let choice = Choice::Study(StudyChoice::Trial { tab, slots: slots.clone(), index });
        let note = format!("{}, {}", case.style_name(), results.defense(cell));
        items.push(Item::new(format!("{}  {verdict}", case.id), choice).with_note(note));
    }
    Picker::new("Trials", items)
}

pub(super) fn view_trials(results: &Results, slots: &[usize], index: usize, cx: &mut Context) {
    // A new run may have replaced the results since the list was opened.
    if slots.iter().all(|slot| *slot < results.entries.len()) {
        let viewer = Viewer::new(Origin::Study, results.clone(), slots.iter().copied().map(Page::of).collect(), index);
        cx.request(Request::Open(Overlay::Viewer(Box::new(viewer))));
    }
}
