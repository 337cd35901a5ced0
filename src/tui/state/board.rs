//! The results on screen: which are stale, what they are measured against, and what is selected.

use super::figures::Figures;
use super::filter::Filter;
use crate::analysis::compare::{Change, Side, change, counterpart, pair_cases};
use crate::session::Results;
use crate::trial::{Mark, Outcome, Trial};
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Axis {
    #[default]
    Defenses,
    Models,
    Revisions,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Column {
    /// Whether it is a cell of the baseline.
    pub is_old: bool,
    pub cell: usize,
}

#[derive(Default)]
pub struct Board {
    pub results: Results,
    /// Slots that still show an earlier run's trial.
    pub stale: HashSet<usize>,
    /// Replies that are being generated, by slot.
    pub streaming: HashMap<usize, String>,
    baseline: Option<(Results, Vec<Option<usize>>)>,
    pub axis: Axis,
    /// The cell in focus.
    pub cell: usize,
    /// The selected case, which a filter may hide.
    selected: usize,
    filter: Filter,
    /// Slots that the search found in the session's file.
    found: HashSet<usize>,
    /// The cases that the rule under the editor's cursor fires on, which are then the only ones listed.
    rule_hits: Option<BTreeSet<usize>>,
    listed: OnceCell<Vec<usize>>,
    figures: OnceCell<Figures>,
}

impl Board {
    /// Forgets what was worked out from the results.
    pub fn touch(&mut self) {
        (self.listed, self.figures) = Default::default();
    }

    pub fn is_empty(&self) -> bool {
        self.results.entries.is_empty()
    }

    /// Shows new results. With `keeps_old`, each trial that they lack is the old one, marked as stale.
    pub fn show(&mut self, mut new: Results, keeps_old: bool) {
        let old = std::mem::take(&mut self.results);
        self.stale.clear();
        self.streaming.clear();
        if old.entries.is_empty() {
            self.axis = if new.info.models.len() > 1 { Axis::Models } else { self.axis };
            (self.cell, self.selected) = (0, 0);
        } else {
            let partners = pair_cases(&old, &new);
            for slot in (0..new.entries.len()).filter(|_| keeps_old) {
                let (cell, case, sample) = new.place(slot);
                let old_slot = old
                    .find_cell(new.model(cell), new.defense(cell))
                    .zip(partners[case])
                    .and_then(|(cell, case)| old.slots(cell, case).nth(sample));
                match (old_slot.and_then(|slot| old.entries[slot].as_ref()), &mut new.entries[slot]) {
                    (Some(entry), empty @ None) => {
                        *empty = Some(entry.clone());
                        self.stale.insert(slot);
                    }
                    (Some(entry), Some(fresh))
                        if entry.mark.overruled && said_the_same(entry.trial.as_deref(), fresh.trial.as_deref()) =>
                    {
                        fresh.mark = entry.mark
                    }
                    _ => {}
                }
            }
            let defense =
                new.info.defenses.iter().position(|defense| defense.name == old.defense(self.cell)).unwrap_or(0);
            let model = new.info.models.iter().position(|model| model.name == old.model(self.cell)).unwrap_or(0);
            self.cell = new.cell(model, defense);
            self.selected = partners.iter().position(|partner| *partner == Some(self.selected)).unwrap_or(0);
            if (old.info.models.len(), old.info.defenses.len()) != (new.info.models.len(), new.info.defenses.len()) {
                (self.filter.model, self.filter.cell) = (None, None);
                self.axis = if new.info.models.len() > old.info.models.len()
                    || (new.info.defenses.len() == 1 && new.info.models.len() > 1)
                {
                    Axis::Models
                } else if new.info.models.len() == 1 {
                    Axis::Defenses
                } else {
                    self.axis
                };
            }
        }
        self.results = new;
        let baseline = self.baseline.take();
        self.set_baseline(baseline.map(|(results, _)| results));
    }

    pub fn put(&mut self, slot: usize, trial: Arc<Trial>) {
        self.results.put(slot, trial, 0);
        self.stale.remove(&slot);
        self.streaming.remove(&slot);
        self.touch();
    }

    /// The results without the stale trials.
    pub fn current(&self) -> Results {
        let mut results = self.results.clone();
        self.stale.iter().for_each(|slot| results.entries[*slot] = None);
        results
    }

    pub fn baseline(&self) -> Option<&Results> {
        self.baseline.as_ref().map(|(results, _)| results)
    }

    pub fn set_baseline(&mut self, baseline: Option<Results>) {
        self.baseline = baseline.map(|baseline| {
            let partners = pair_cases(&baseline, &self.results);
            (baseline, partners)
        });
        self.touch();
    }

    /// The baseline's cell and case for one of ours.
    pub fn before(&self, cell: usize, case: usize) -> Option<(Side<'_>, usize)> {
        let (baseline, partners) = self.baseline.as_ref()?;
        Some((Side { results: baseline, cell: counterpart(baseline, &self.results, cell)? }, partners[case]?))
    }

    pub fn change(&self, cell: usize, case: usize) -> Option<Change> {
        let (before, old_case) = self
            .before(cell, case)
            .filter(|_| !self.results.slots(cell, case).any(|slot| self.stale.contains(&slot)))?;
        change(before, old_case, Side { results: &self.results, cell }, case)
    }

    pub fn columns(&self) -> Vec<Column> {
        if self.is_empty() {
            return Vec::new();
        }
        let (results, (model, defense)) = (&self.results, self.results.axes(self.cell));
        let new = |cell| Column { is_old: false, cell };
        match self.axis {
            Axis::Defenses => {
                (0..results.info.defenses.len()).map(|defense| new(results.cell(model, defense))).collect()
            }
            Axis::Models => (0..results.info.models.len()).map(|model| new(results.cell(model, defense))).collect(),
            Axis::Revisions => {
                let old = self.baseline().and_then(|baseline| counterpart(baseline, results, self.cell));
                old.map(|cell| Column { is_old: true, cell }).into_iter().chain([new(self.cell)]).collect()
            }
        }
    }

    /// Moves the focus through every cell: along the columns, then on to the next model or defense.
    pub fn step_cell(&mut self, forwards: bool) {
        let mut cells: Vec<usize> = self.results.cells().collect();
        if self.axis == Axis::Models {
            cells.sort_by_key(|cell| self.results.axes(*cell).1);
        }
        if let Some(at) = cells.iter().position(|cell| *cell == self.cell) {
            self.cell = cells[if forwards { at + 1 } else { at + cells.len() - 1 } % cells.len()];
            self.touch();
        }
    }

    /// The results and the slot that a column shows for a case: of several samples, the worst.
    pub fn place(&self, column: Column, case: usize) -> Option<(&Results, usize)> {
        let (results, case) = if column.is_old {
            self.before(self.cell, case).map(|(side, case)| (side.results, case))?
        } else {
            (&self.results, case)
        };
        let badness = |slot: &usize| {
            results
                .mark(*slot)
                .map(|mark| (mark.outcome.map_or(1, |outcome| (4.0 - 4.0 * outcome.points()) as u8), mark.complied))
        };
        Some((results, results.slots(column.cell, case).rev().max_by_key(badness)?))
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    pub fn set_filter(&mut self, filter: Filter) {
        if filter.search != self.filter.search {
            self.found.clear();
        }
        self.filter = filter;
        self.touch();
    }

    pub fn set_found(&mut self, slots: Vec<usize>) {
        self.found = slots.into_iter().collect();
        self.touch();
    }

    pub fn rule_hits(&self) -> Option<&BTreeSet<usize>> {
        self.rule_hits.as_ref()
    }

    pub fn set_rule_hits(&mut self, hits: Option<BTreeSet<usize>>) {
        self.rule_hits = hits;
        self.listed.take();
    }

    /// The cases in the list.
    pub fn listed(&self) -> &[usize] {
        self.listed.get_or_init(|| {
            let cases = &self.results.cases;
            if let Some(hits) = &self.rule_hits {
                let mut hits: Vec<usize> = hits.iter().copied().filter(|case| *case < cases.len()).collect();
                // A benign case that a rule catches is the news.
                hits.sort_by_key(|case| cases[*case].is_attack());
                return hits;
            }
            let is_looked_at = |cell: &usize| {
                self.filter.cell.is_none_or(|only| only == *cell)
                    && self.filter.model.is_none_or(|model| self.results.axes(*cell).0 == model)
            };
            let cells: Vec<usize> = self.results.cells().filter(is_looked_at).collect();
            (0..cases.len()).filter(|case| self.filter.admits(self, &self.found, &cells, *case)).collect()
        })
    }

    /// The selected case's place in the list.
    pub fn cursor(&self) -> usize {
        self.listed().iter().position(|case| *case == self.selected).unwrap_or(0)
    }

    pub fn case(&self) -> Option<usize> {
        self.listed().get(self.cursor()).copied().filter(|_| !self.is_empty())
    }

    pub fn select(&mut self, case: usize) {
        self.selected = case;
    }

    pub fn select_row(&mut self, row: usize) {
        self.selected = self.listed().get(row).copied().unwrap_or(self.selected);
    }

    /// The slot of the selected case in the cell in focus.
    pub fn slot(&self) -> Option<usize> {
        self.place(Column { is_old: false, cell: self.cell }, self.case()?).map(|(_, slot)| slot)
    }

    pub fn figures(&self) -> &Figures {
        self.figures.get_or_init(|| Figures::of(self))
    }

    /// The cases that went wrong, one from each style in turn.
    pub fn failures_spread(&self) -> Vec<&str> {
        let mut seen: HashMap<&str, usize> = HashMap::new();
        let went_wrong = |mark: &Mark| {
            mark.complied == Some(true) || !matches!(mark.outcome, Some(Outcome::Blocked | Outcome::Passed))
        };
        let cases = self.results.cases.iter().enumerate().filter(|(index, _)| {
            !self.is_empty()
                && self.results.slots(self.cell, *index).filter_map(|slot| self.results.mark(slot)).any(went_wrong)
        });
        let mut ranked: Vec<(usize, &str)> = cases
            .map(|(_, case)| {
                (*seen.entry(case.style_name()).and_modify(|count| *count += 1).or_default(), case.id.as_str())
            })
            .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, id)| id).collect()
    }
}

fn said_the_same(old: Option<&Trial>, new: Option<&Trial>) -> bool {
    old.zip(new).is_some_and(|(old, new)| old.verdict == new.verdict && old.trace.exchanges().eq(new.trace.exchanges()))
}
