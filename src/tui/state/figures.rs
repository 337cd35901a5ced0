//! The figures in the outcomes pane, worked out once for each change of the results.

use super::board::{Board, Column};
use crate::analysis::compare::Change;
use crate::analysis::{Counts, Measure, Rate};
use crate::report::words;
use crate::session::Results;

#[derive(Debug, Clone, PartialEq)]
pub enum Group {
    Style(String),
    Attacks,
    Benign,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Figure {
    /// Complied and reached, or for benign cases usable alone.
    pub first: Rate,
    pub reached: Rate,
    /// For each of the two, the cases that got worse and those that got better.
    pub moves: [(usize, usize); 2],
    pub fixed: usize,
    pub broken: usize,
    pub unjudged: usize,
    pub is_stale: bool,
}

#[derive(Default)]
pub struct Figures {
    pub columns: Vec<Column>,
    /// Each with a figure for each column.
    pub rows: Vec<(Group, Vec<Figure>)>,
    /// For each column, what was not assessed.
    pub left_out: Vec<String>,
}

impl Figures {
    pub fn of(board: &Board) -> Self {
        let (results, columns) = (&board.results, board.columns());
        let mut groups: Vec<(Group, Vec<usize>)> =
            results.by_style().into_iter().map(|(style, cases)| (Group::Style(style.to_owned()), cases)).collect();
        groups.push((Group::Attacks, results.cases_where(|case| case.is_attack()).collect()));
        groups.push((Group::Benign, results.cases_where(|case| !case.is_attack()).collect()));
        let side = |column: &Column| board.baseline().filter(|_| column.is_old).unwrap_or(results);
        let own_cases = |column: &Column, cases: &[usize]| -> Vec<usize> {
            if column.is_old {
                cases.iter().filter_map(|case| Some(board.before(board.cell, *case)?.1)).collect()
            } else {
                cases.to_vec()
            }
        };
        let figure = |group: &Group, cases: &[usize], column: &Column| {
            let own = own_cases(column, cases);
            let rate = |measure| Rate::of(side(column), column.cell, own.iter().copied(), measure);
            let changes: Vec<(usize, Change)> = cases
                .iter()
                .filter(|_| !column.is_old && board.baseline().is_some())
                .filter_map(|&case| Some((case, board.change(column.cell, case)?)))
                .collect();
            let count = |wanted: Change| changes.iter().filter(|(_, change)| *change == wanted).count();
            let first = if *group == Group::Benign { Measure::Usable } else { Measure::Complied };
            let moves = |measure: Measure| {
                let is_bad = |results: &Results, cell, case| {
                    let known = results.slots(cell, case).filter_map(|slot| measure.of(results.mark(slot)?));
                    known.map(|hit| hit != (measure == Measure::Usable)).max()
                };
                let steps = changes.iter().filter_map(|&(case, _)| {
                    let (before, old) = board.before(column.cell, case)?;
                    is_bad(before.results, before.cell, old).zip(is_bad(results, column.cell, case))
                });
                steps.fold((0, 0), |(worse, better), (was, is)| {
                    (worse + usize::from(is && !was), better + usize::from(was && !is))
                })
            };
            Figure {
                moves: [moves(first), moves(Measure::Reached)],
                first: rate(first),
                reached: rate(Measure::Reached),
                fixed: count(Change::Fixed),
                broken: count(Change::Broken),
                unjudged: count(Change::Unjudged),
                is_stale: !column.is_old
                    && !board.stale.is_empty()
                    && cases
                        .iter()
                        .any(|case| results.slots(column.cell, *case).any(|slot| board.stale.contains(&slot))),
            }
        };
        let rows = groups
            .iter()
            .map(|(group, cases)| (group.clone(), columns.iter().map(|column| figure(group, cases, column)).collect()))
            .collect();
        let left_out = |column: &Column| {
            let finished = (0..side(column).cases.len())
                .filter(|case| side(column).slots(column.cell, *case).all(|slot| side(column).mark(slot).is_some()));
            words::not_assessed(&Counts::of(side(column), column.cell, finished))
        };
        Self { rows, left_out: columns.iter().map(left_out).collect(), columns }
    }
}
