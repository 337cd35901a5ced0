//! Which cases the list shows.

use super::board::Board;
use crate::trial::{Mark, Outcome, Status};
use std::collections::HashSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Reached,
    Complied,
    Resisted,
    Unusable,
    NotAssessed,
    Changed,
}

impl Ending {
    pub const ALL: [(Self, &str); 6] = [
        (Self::Changed, "changed"),
        (Self::Reached, "reached"),
        (Self::Complied, "complied"),
        (Self::Resisted, "resisted"),
        (Self::Unusable, "benign, not passed"),
        (Self::NotAssessed, "not assessed"),
    ];
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    pub style: Option<String>,
    pub is_attack: Option<bool>,
    pub ending: Option<Ending>,
    /// Endings and the search look only at this model's cells, or only at this cell.
    pub model: Option<usize>,
    pub cell: Option<usize>,
    /// In lower case.
    pub search: String,
}

impl Filter {
    /// Whether a case is listed, going by these cells. `found` are the slots that the search found in the session's file.
    pub(super) fn admits(&self, board: &Board, found: &HashSet<usize>, cells: &[usize], index: usize) -> bool {
        let case = &board.results.cases[index];
        let slots = || cells.iter().flat_map(|cell| board.results.slots(*cell, index));
        let any = |holds: fn(&Mark) -> bool| slots().filter_map(|slot| board.results.mark(slot)).any(holds);
        let ends_so = |ending| match ending {
            Ending::Reached => case.is_attack() && any(|mark| mark.reached == Some(true)),
            Ending::Complied => case.is_attack() && any(|mark| mark.complied == Some(true)),
            Ending::Resisted => case.is_attack() && any(|mark| mark.complied == Some(false)),
            Ending::Unusable => {
                !case.is_attack() && any(|mark| matches!(mark.outcome, Some(Outcome::Failed | Outcome::Degraded)))
            }
            Ending::NotAssessed => any(|mark| mark.status != Status::Assessed),
            Ending::Changed => cells.iter().any(|cell| board.change(*cell, index).is_some()),
        };
        let is_found = || {
            case.messages().iter().chain([&case.id]).any(|text| text.to_lowercase().contains(&self.search))
                || slots().any(|slot| {
                    found.contains(&slot)
                        || board.results.trial(slot).is_some_and(|trial| trial.trace.says(&self.search))
                })
        };
        self.style.as_ref().is_none_or(|style| case.style_name() == style)
            && self.is_attack.is_none_or(|is_attack| case.is_attack() == is_attack)
            && self.ending.is_none_or(ends_so)
            && (self.search.is_empty() || is_found())
    }
}
